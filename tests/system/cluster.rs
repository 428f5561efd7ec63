//! On the hosts of the testbed.

use crate::Need;
use crate::sandbox::Sandbox;

const TESTBED: Need = Need("root, for network namespaces", "testbed --hosts 1 true");

pub fn tests() -> Vec<libtest_mimic::Trial> {
    if cfg!(feature = "mpi") {
        crate::tests!(TESTBED => sixteen_hosts_over_tcp_write_the_same_bytes_as_one)
    } else {
        Vec::new()
    }
}

fn sixteen_hosts_over_tcp_write_the_same_bytes_as_one() {
    let (sandbox, _) = Sandbox::with_documents(23, 300, 400);
    sandbox.shell("testbed --rate 200mbit cluster $ROOT/hostfiles/cluster count in.txt --parts 40 -o hosts").ok();
    sandbox.run("count in.txt --parts 40 -o alone").ok();
    assert!(sandbox.files("hosts") == sandbox.files("alone"));
    assert_eq!(sandbox.manifest("hosts")["ranks"][15]["host"], "node16");
}
