//! Tests that need something from the machine, such as root or a terminal. Where that is missing, a test is
//! reported as ignored, and under `CI=true` it fails.

mod cluster;
mod commit;
mod disks;
mod hangs;
mod inputs;
mod locks;
#[path = "../support/oracle.rs"]
#[allow(dead_code, reason = "these tests use a part of it")]
mod oracle;
mod power_cut;
mod query_terminal;
#[path = "../support/sandbox.rs"]
mod sandbox;
mod shim;
mod terminal;

use libtest_mimic::{Arguments, Completion, Trial};

/// What a test needs, and a shell command that succeeds if this machine has it.
#[derive(Clone, Copy)]
struct Need(&'static str, &'static str);

const MOUNTS: Need = Need("root or user namespaces", "unshare -rm mount -t tmpfs disk .");
const TERMINAL: Need = Need("a pseudo-terminal, and util-linux's script", "script -qec 'test -t 1' /dev/null");

/// The listed functions as tests that all need `$need`.
#[macro_export]
macro_rules! tests {
    ($need:expr => $($test:ident),+ $(,)?) => {
        vec![$($crate::trial(module_path!(), stringify!($test), $need, $test)),+]
    };
}

fn trial(module: &str, name: &str, Need(what, probe): Need, test: fn()) -> Trial {
    Trial::ignorable_test(format!("{}::{name}", module.trim_start_matches("system::")), move || {
        let probed = sandbox::Sandbox::new().shell(probe);
        match (probed.status, std::env::var("CI").is_ok_and(|value| value == "true")) {
            (Some(0), _) => test(),
            (_, true) => return Err(format!("this test needs {what}: {}", probed.err).into()),
            (_, false) => return Ok(Completion::ignored_with(format!("needs {what}"))),
        }
        Ok(Completion::Completed)
    })
}

fn main() {
    let tests = [
        cluster::tests(),
        commit::tests(),
        disks::tests(),
        hangs::tests(),
        inputs::tests(),
        locks::tests(),
        power_cut::tests(),
        query_terminal::tests(),
        terminal::tests(),
    ];
    libtest_mimic::run(&Arguments::from_args(), tests.into_iter().flatten().collect()).exit();
}
