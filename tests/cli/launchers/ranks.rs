//! A launch that cannot work is refused. The launchers' variables are mocks, unless a test runs `mpirun`.

use crate::sandbox::Sandbox;

const REMEDY: &str = if cfg!(feature = "mpi") { "another MPI's" } else { "built without MPI" };
const COUNT: &str = "tallygram count $ROOT/samples -o out";

#[test]
fn ranks_that_cannot_reach_each_other_refuse_to_run() {
    let sandbox = Sandbox::new();
    for launcher in ["SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=0", "OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_RANK=0"] {
        sandbox.shell(&format!("{launcher} {COUNT}")).fails(1, &["4 ranks", REMEDY, "--features mpi"]);
        assert_eq!(sandbox.names("."), [""; 0]);
    }
}

#[test]
fn ranks_that_know_only_their_number_do_not_each_run_the_whole_job() {
    let sandbox = Sandbox::new();
    for launcher in ["PMI_ID=2", "PMIX_RANK=2", "PALS_RANKID=2", "PALS_RANKID=0 PALS_LOCAL_SIZE=3"] {
        sandbox.shell(&format!("{launcher} {COUNT}")).fails(1, &["at least 3 ranks", REMEDY]);
        sandbox.shell(&format!("{launcher} tallygram top out")).fails(2, &["several ranks"]);
        assert_eq!(sandbox.names("."), [""; 0]);
    }
}

#[test]
fn a_launch_of_one_rank_runs_every_command() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "word");
    for launcher in [
        "PMI_ID=0",
        "PMIX_RANK=0",
        "PALS_RANKID=0",
        "PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.2.0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1",
        // A batch script.
        "SLURM_PROCID=0 SLURM_NTASKS=16",
        "mpirun -np 1",
    ] {
        let commands = format!("{launcher} tallygram count in.txt -o out --overwrite && {launcher} tallygram top out");
        assert!(sandbox.shell(&commands).ok().contains("word"), "{launcher}");
    }
}

#[cfg(not(feature = "mpi"))]
#[test]
fn mpirun_fails_with_one_message_on_a_build_without_mpi() {
    Sandbox::new().shell(&format!("mpirun -np 3 {COUNT}")).fails(1, &["built without MPI"]);
}

#[cfg(feature = "mpi")]
#[test]
fn mpi_gives_the_size_that_the_launcher_does_not() {
    let sandbox = Sandbox::new();
    let is_mpich = sandbox.shell("mpirun --version").ok().contains("HYDRA");
    // That leaves PMI_ID under MPICH, and PMIX_RANK under Open MPI.
    let rank_only = if is_mpich { "-pmi-port" } else { "env -u OMPI_COMM_WORLD_SIZE -u OMPI_COMM_WORLD_RANK" };
    sandbox.shell(&format!("mpirun -np 3 {rank_only} {COUNT}")).ok();
    assert_eq!(sandbox.manifest("out")["ranks"].as_array().unwrap().len(), 3);
}

#[cfg(feature = "mpi")]
#[test]
fn a_command_in_a_launched_script_is_a_rank() {
    let sandbox = Sandbox::new();
    sandbox.write("script.sh", format!("timeout 100 {COUNT} && true"));
    sandbox.shell("mpirun -np 2 bash script.sh").ok();
    assert_eq!(sandbox.manifest("out")["ranks"].as_array().unwrap().len(), 2);
}

#[cfg(feature = "mpi")]
#[test]
fn a_rank_does_not_wait_for_ever_for_one_that_never_starts_mpi() {
    Sandbox::new()
        .shell(&format!("TALLYGRAM_STARTUP=2 mpirun -np 1 {COUNT} : -np 1 sleep 100"))
        .fails(1, &["MPI did not start within 2 s", "TALLYGRAM_STARTUP"]);
}

#[cfg(all(feature = "mpi", target_os = "linux"))]
#[test]
fn an_mpi_without_thread_support_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "single.c",
        "#include <mpi.h>
        int MPI_Init_thread(int *count, char ***arguments, int wanted, int *granted) {
            int code = PMPI_Init_thread(count, arguments, wanted, granted);
            *granted = MPI_THREAD_SINGLE;
            return code;
        }",
    );
    sandbox.shell("mpicc -shared -fPIC single.c -o single.so").ok();
    sandbox.shell(&format!("mpirun -np 2 env LD_PRELOAD=$PWD/single.so {COUNT}")).fails(1, &["MPI_THREAD_SINGLE"]);
}
