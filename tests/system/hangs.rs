//! A rank 0 that hangs inside MPI (a mock).

use crate::sandbox::Sandbox;
use crate::shim::{self, PRELOAD, SHIM};

pub fn tests() -> Vec<libtest_mimic::Trial> {
    if cfg!(feature = "mpi") {
        crate::tests!(PRELOAD => a_launch_that_hangs_inside_mpi_ends_and_is_launched_again)
    } else {
        Vec::new()
    }
}

fn a_launch_that_hangs_inside_mpi_ends_and_is_launched_again() {
    let sandbox = Sandbox::new();
    shim::build(&sandbox);
    sandbox.write("in.txt", "a");
    let hang_once = format!(
        "[ ${{OMPI_COMM_WORLD_RANK:-$PMI_RANK}} = 0 ] && mkdir hung 2>/dev/null && export SHIM_MPI=hang {SHIM}"
    );
    sandbox.write("rank", format!("#!/bin/sh\n{hang_once}\nexec tallygram \"$@\"\n"));
    let ran = sandbox.shell("chmod +x rank; TALLYGRAM_PROGRAM=./rank timeout 100 cluster $ROOT/hostfiles/localhost count in.txt -o out --patience 1");
    assert!(ran.err.contains("MPI hangs") && ran.err.contains("launching again"), "{}", ran.err);
    ran.ok();
    assert_eq!(sandbox.lines("out"), "a\t1\n");
}
