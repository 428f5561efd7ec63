//! A launch that cannot work is refused.

use crate::sandbox::Sandbox;

#[test]
fn ranks_that_cannot_reach_each_other_refuse_to_run() {
    let sandbox = Sandbox::new();
    let remedy = if cfg!(feature = "mpi") { "another MPI's" } else { "built without MPI" };
    for launcher in ["SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0", "OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_RANK=0"] {
        sandbox
            .shell(&format!("{launcher} tallygram count $ROOT/samples -o out"))
            .fails(1, &["4 ranks", remedy, "--features mpi"]);
        assert_eq!(sandbox.names("."), [""; 0]);
    }
}

#[cfg(not(feature = "mpi"))]
#[test]
fn mpirun_fails_with_one_message_on_a_build_without_mpi() {
    Sandbox::new().shell("mpirun -np 3 tallygram count $ROOT/samples -o out").fails(1, &["built without MPI"]);
}
