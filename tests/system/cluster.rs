//! On the hosts of the testbed, and in the environment that a scheduler gives a job.

mod memory;
mod shells;

use crate::Need;
use crate::sandbox::{Sandbox, signal};

const TESTBED: Need = Need("root, for network namespaces", "testbed --hosts 1 true");
const RECOVERY: Need =
    Need("Open MPI, and root or user namespaces", "mpirun --version | grep Open && unshare -rm mount -t tmpfs disk .");

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let mut tests: Vec<_> = memory::tests().into_iter().chain(shells::tests()).collect();
    if cfg!(feature = "mpi") {
        tests.extend(crate::tests!(TESTBED =>
            sixteen_hosts_over_tcp_write_the_same_bytes_as_one,
            the_real_mpirun_logs_in_with_the_user_and_the_port_of_the_hostfile,
        ));
        tests.extend(crate::tests!(RECOVERY => a_job_in_passes_is_finished_when_a_rank_dies));
    }
    tests
}

fn sixteen_hosts_over_tcp_write_the_same_bytes_as_one() {
    let (sandbox, _) = Sandbox::with_documents(23, 300, 400);
    sandbox.shell("testbed --rate 200mbit cluster $ROOT/hostfiles/cluster count in.txt --parts 40 -o hosts").ok();
    sandbox.run("count in.txt --parts 40 -o alone").ok();
    assert!(sandbox.files("hosts") == sandbox.files("alone"));
    assert_eq!(sandbox.manifest("hosts")["ranks"][15]["host"], "node16");
}

fn the_real_mpirun_logs_in_with_the_user_and_the_port_of_the_hostfile() {
    let sandbox = Sandbox::new();
    sandbox.write("hosts", "node01 cpu = 2 username=ann port=2222\nbob@node02\n");
    sandbox.write("logged", "#!/bin/sh\necho \"$*\" >>logins\nexec \"$TESTBED/ssh\" \"$@\"\n");
    let cluster = "env TALLYGRAM_SSH=$PWD/logged cluster hosts count $ROOT/samples -o out";
    sandbox.shell(&format!("chmod +x logged; testbed --hosts 2 {cluster}")).ok();
    assert_eq!(sandbox.manifest("out")["ranks"].as_array().unwrap().len(), 3);
    let logins = sandbox.read("logins");
    let count = |words: &[&str]| logins.lines().filter(|line| words.iter().all(|word| line.contains(word))).count();
    // One login checks that the host answers, and the other is mpirun's.
    assert_eq!((count(&["node01", "ann", "-p 2222"]), count(&["node02", "bob"])), (2, 2), "{logins}");
}

fn a_job_in_passes_is_finished_when_a_rank_dies() {
    const COUNT: &str = "count in.txt --pretokenized -n 1-4 --parts 32";
    let (sandbox, _) = Sandbox::with_documents(24, 800, 400);
    sandbox.run(&format!("{COUNT} -o clean")).ok();
    sandbox.write("rank", "#!/bin/sh\necho $$ >pid.$OMPI_COMM_WORLD_RANK\nexec tallygram \"$@\"\n");
    // The first moment is while the job changes to passes, and the second is within the first full pass.
    for moment in ["again in passes", "wrote part-"] {
        let mut job = sandbox.start(&format!(
            "rm -rf out; mkdir -p small; chmod +x rank; TALLYGRAM_PROGRAM=./rank unshare -rm bash -c \
             'mount -t tmpfs -o size=12m disk small && \
             timeout 200 cluster $ROOT/hostfiles/localhost {COUNT} -o out --memory 2M --tmp small --patience 2 -v'"
        ));
        assert!(job.until(moment), "{}", job.finish().err);
        signal("-KILL", sandbox.read("pid.2"));
        let ran = job.finish();
        assert_eq!(ran.status, Some(0), "{}", ran.err);
        let manifest = sandbox.manifest("out");
        // The abandoned first pass counts too.
        assert!(manifest["passes"].as_u64() > Some(2) && manifest["ranks"][2]["lost"].is_string(), "{}", ran.err);
        assert!(sandbox.files("out") == sandbox.files("clean"), "{moment}");
        assert_eq!(manifest["input"], sandbox.manifest("clean")["input"]);
    }
}
