//! How `run/cluster` reads a hostfile. `mpirun` and `ssh` are mocks, so no host is contacted.

use super::script::{MOCKED, OPEN_MPI, with_mpirun};
use crate::sandbox::{Ran, Sandbox};

/// This `mpirun` prints its `-np` and its hostfile, and logs in to the host `b` if it is given a program for that.
fn launch(version: &str, hostfile: &str) -> (Ran, Sandbox) {
    let sandbox = with_mpirun(
        version,
        r#"while (($#)); do
            case $1 in -np) echo $2 ;; --hostfile | -f) cat $2 ;; -launcher-exec) $2 -x b start ;; esac; shift
        done; succeed"#,
    );
    sandbox.write("bin/mock-ssh", "#!/bin/sh\necho \"$*\" >>logins\n");
    sandbox.write("hosts", hostfile);
    (sandbox.shell(&format!("{MOCKED} TALLYGRAM_SSH=mock-ssh cluster hosts count in.txt -o out")), sandbox)
}

#[test]
fn every_way_to_give_slots_is_read() {
    for hostfile in [
        "a slots=3",
        "a cpu=3",
        "a count=3",
        "\ta\tslots = 3 # three\n\n",
        "a:3 binding=user:0,1",
        "a max_slots=3",
        "a slots=3 max-slots=8",
        "a\na:2",
        "\u{feff}a\r\na\r\na\r\n",
        "rank 0=a slot=0\nrank 1=a slot=1\nrank 2=a slot=2",
        "// b\n/* c\nd */ a /* e */ slots=3\nf slots=0\ng\n^g",
    ] {
        assert_eq!(launch(OPEN_MPI, hostfile).0.ok(), "3\na slots=3\n", "{hostfile}");
    }
    assert_eq!(launch(OPEN_MPI, "fd00::1 slots=2").0.ok(), "2\nfd00::1 slots=2\n");
}

#[test]
fn users_and_ports_reach_ssh_and_mpirun() {
    let hostfile = "ann@a\nb username=bob port=2222 slots=2\nc:3 user=cy";
    let (ran, sandbox) = launch(OPEN_MPI, hostfile);
    assert_eq!(ran.ok(), "6\nann@a slots=1\nbob@b slots=2 port=2222\ncy@c slots=3\n");
    assert!(
        ["10 -- ann@a", "-p 2222 -- bob@b", "10 -- cy@c"].iter().all(|login| sandbox.read("logins").contains(login))
    );
    let (ran, sandbox) = launch("HYDRA build details", hostfile);
    assert_eq!(ran.ok(), "6\na:1 user=ann\nb:2 user=bob\nc:3 user=cy\n");
    assert!(sandbox.read("logins").ends_with("-p 2222 -x b start\n"));
}

#[test]
fn a_line_that_is_not_understood_is_named() {
    for (line, cause) in [
        ("b slots=many", "whole number"),
        ("b:", "whole number"),
        ("b solts=2", "'solts=2' is not a known setting"),
        ("b c", "'c' is not a known setting"),
        ("b slots=4 max_slots=2", "more than max_slots"),
        ("-b", "not a host name"),
        ("a port=23", "another port"),
    ] {
        let (ran, sandbox) = launch(OPEN_MPI, &format!("a port=22\n{line}\n"));
        assert!(ran.status == Some(1) && ran.err.contains("hosts:2: ") && ran.err.contains(cause), "{}", ran.err);
        assert!(!sandbox.path("launches").exists());
    }
}
