//! What `top`, `lookup` and `info` show on a terminal.

pub fn tests() -> Vec<libtest_mimic::Trial> {
    Vec::new()
}
