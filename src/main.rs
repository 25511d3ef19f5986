//! The `queens` program.

fn main() -> std::process::ExitCode {
    queens::cli::main(std::env::args_os().skip(1).collect()).into()
}
