//! Runs the program with the mock faults of `shim.c`.

use crate::Need;
use crate::sandbox::Sandbox;

pub const PRELOAD: Need = Need("Linux, and a C compiler", "test -d /proc/self/fd && cc --version");

/// Goes before `tallygram` in a command, after the shim's settings.
pub const SHIM: &str = "LD_PRELOAD=$PWD/shim.so";

pub fn build(sandbox: &Sandbox) {
    sandbox.shell("cc -shared -fPIC -o shim.so $ROOT/tests/system/shim.c -ldl -lpthread").ok();
}
