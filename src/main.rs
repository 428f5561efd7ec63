//! The `tallygram` command.

#[global_allocator]
static ALLOCATOR: tallygram::program::Allocator = tallygram::program::Allocator;

fn main() -> std::process::ExitCode {
    tallygram::cli::main()
}
