//! The `tallygram` command.

#[global_allocator]
static ALLOCATOR: tallygram::Allocator = tallygram::Allocator;

fn main() -> std::process::ExitCode {
    tallygram::cli_main()
}
