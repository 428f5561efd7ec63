//! Detects a process that has a launcher's variables, but is not one of its ranks.
//!
//! `mpirun -np 2 bash script.sh` runs the script twice, so a command in it is a rank. `srun -n2 --pty bash`
//! sets the same kind of variables, but a command that is typed into that shell runs only once. So does
//! a batch script that was submitted from there, to which `sbatch` passes the shell's variables.
//!
//! This reads Linux's `/proc`. Where there is none, every process with the variables is a rank.

use std::os::unix::ffi::OsStrExt;

/// Whether the values of `variables` came to this process through an interactive shell or a batch script.
pub fn is_only_inherited(variables: &[&str]) -> bool {
    let own = Process(std::process::id());
    let ancestors = || std::iter::successors(Some(own), |process| process.parent());
    // A command that was left running in the background may have lost its parent, but not its session.
    let shells = ancestors().skip(1).chain(own.session_leader()).filter(|process| process.is_interactive_shell());
    let scripts = ancestors().filter(|process| process.is_batch_script());
    shells.chain(scripts).any(|process| process.started_with_our(variables))
}

#[derive(Clone, Copy)]
struct Process(u32);

impl Process {
    fn read(self, file: &str) -> Option<Vec<u8>> {
        std::fs::read(format!("/proc/{}/{file}", self.0)).ok()
    }

    fn status(self, field: &str) -> Option<String> {
        let status = self.read("status")?;
        let status = String::from_utf8_lossy(&status);
        Some(status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.to_owned())
    }

    fn parent(self) -> Option<Self> {
        self.status("PPid:")?.parse().ok().map(Self)
    }

    fn session_leader(self) -> Option<Self> {
        self.status("NSsid:")?.parse().ok().map(Self)
    }

    /// An interactive shell reads from a terminal, and ignores Ctrl-Z so that only its commands stop.
    fn is_interactive_shell(self) -> bool {
        let input = std::fs::read_link(format!("/proc/{}/fd/0", self.0)).unwrap_or_default();
        let is_terminal = ["/dev/pts/", "/dev/tty"].iter().any(|start| input.to_string_lossy().starts_with(start));
        let ignored = || u64::from_str_radix(&self.status("SigIgn:")?, 16).ok();
        is_terminal && ignored().is_some_and(|signals| signals & (1 << (libc::SIGTSTP - 1)) != 0)
    }

    /// The parent of a batch script has a title such as `slurmstepd: [1234.batch]`.
    fn is_batch_script(self) -> bool {
        let title = self.parent().and_then(|parent| parent.read("cmdline")).unwrap_or_default();
        title.starts_with(b"slurmstepd") && String::from_utf8_lossy(&title).contains(".batch")
    }

    fn started_with_our(self, variables: &[&str]) -> bool {
        let Some(environment) = self.read("environ") else { return false };
        variables.iter().all(|name| {
            let mut entries = environment.split(|&byte| byte == 0);
            let value = entries.find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="));
            value == std::env::var_os(name).as_deref().map(OsStrExt::as_bytes)
        })
    }
}
