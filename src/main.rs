//! The `tallygram` command.

mod cli;

#[global_allocator]
static ALLOCATOR: tallygram::program::Allocator = tallygram::program::Allocator;

fn main() -> std::process::ExitCode {
    cli::main()
}
