//! How the program is started: by a launcher, by `run/cluster`, and under a shell's limits.

mod hostfiles;
mod limits;
mod ranks;
mod script;
