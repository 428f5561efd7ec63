//! A command that only inherits a launcher's variables is not a rank.
//! Slurm is a mock, which has only its variables and the title of its daemon.

use crate::TERMINAL;
use crate::sandbox::Sandbox;

const STEP: &str = "SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0 PMI_SIZE=2 PMI_RANK=0";
const COMMANDS: &str = "tallygram count in.txt -o out && tallygram top out >top";

pub fn tests() -> Vec<libtest_mimic::Trial> {
    let mut tests = crate::tests!(TERMINAL =>
        a_command_in_an_interactive_shell_of_a_step_is_alone,
        a_command_in_a_batch_script_that_was_submitted_from_a_step_is_alone,
        a_script_that_a_step_runs_on_a_terminal_is_a_rank,
    );
    if cfg!(feature = "mpi") {
        tests.extend(crate::tests!(TERMINAL => mpirun_in_an_interactive_shell_of_a_step_starts_ranks));
    }
    tests
}

/// Runs a command that runs `script.sh`, on a terminal and with the variables of `srun -n2`.
fn in_step(command: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "word");
    sandbox.write("script.sh", script);
    sandbox.write("step.sh", command);
    sandbox.shell(&format!("SHELL=bash timeout 100 script -qec '{STEP} exec bash step.sh' /dev/null"));
    sandbox
}

fn a_command_in_an_interactive_shell_of_a_step_is_alone() {
    for shell in ["bash --norc -ic '. ./script.sh; true'", "sh -ic 'bash script.sh; true'"] {
        assert!(in_step(shell, COMMANDS).read("top").contains("word"), "{shell}");
    }
}

fn a_command_in_a_batch_script_that_was_submitted_from_a_step_is_alone() {
    let daemon = "exec -a 'slurmstepd: [7.batch]' bash -c 'bash script.sh; true'";
    assert!(in_step(daemon, COMMANDS).read("top").contains("word"));
}

fn a_script_that_a_step_runs_on_a_terminal_is_a_rank() {
    assert!(in_step("bash script.sh", "tallygram top out 2>error; true").read("error").contains("several ranks"));
}

fn mpirun_in_an_interactive_shell_of_a_step_starts_ranks() {
    let sandbox = in_step("bash --norc -ic '. ./script.sh; true'", "mpirun -np 2 tallygram count in.txt -o out");
    assert_eq!(sandbox.manifest("out")["ranks"].as_array().unwrap().len(), 2);
}
