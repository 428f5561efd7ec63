//! Tests through the real binary and the real `mpirun`, compared with a simple reference algorithm.

mod damage;
mod documents;
mod exact;
mod examples;
mod forms;
mod inputs;
mod launchers;
mod library;
mod manual;
#[cfg(feature = "mpi")]
mod mpi;
#[path = "../support/oracle.rs"]
mod oracle;
mod overwrite;
mod queries;
mod resume;
mod rows;
mod safety;
#[path = "../support/sandbox.rs"]
mod sandbox;
mod sums;
mod words;
