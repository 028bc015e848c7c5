//! The `asmcanon` command.

fn main() -> std::process::ExitCode {
    asmcanon::cli::main()
}
