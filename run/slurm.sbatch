#!/usr/bin/env bash
# A tallygram job under Slurm. Submit it from the checkout, after a build with MPI:
#
#   cargo build --release --features mpi
#   sbatch run/slurm.sbatch count /shared/corpus -o /shared/counts
#
# Flags such as --nodes and --time go before the script's name. A job that reaches its time limit
# resumes from its finished parts when it is submitted again, or when Slurm requeues it.
#
# The job's exit status says whether it succeeded. A manifest in the folder does not: under --overwrite,
# the old result stays there until the new one is complete.
#
#SBATCH --job-name=tallygram
#SBATCH --nodes=16
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=02:00:00
#SBATCH --requeue
set -uo pipefail

program=${TALLYGRAM_PROGRAM:-${SLURM_SUBMIT_DIR:-.}/target/release/tallygram}
# In Open MPI's recovery modes, mpirun exits with 0 after a failure. Turn them off, even if the site enables them.
export OMPI_MCA_orte_enable_recovery=0 OMPI_MCA_mpi_ft_enable=0
# mpirun takes the hosts from Slurm. With no binding, each rank uses all the cores of its node.
exec mpirun -np "${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}" --bind-to none "$program" "$@"
