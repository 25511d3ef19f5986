//! The `queens` program: arguments in, the library's results out, and an exit status.

mod args;
mod boards;
mod commands;
mod devices;
mod machine;
mod output;
mod plot;
mod progress;
mod request;
mod saved;
mod status;
mod stop;
mod tables;

use std::process::ExitCode;

use clap::Parser;

use crate::{commands::Cli, status::Status, stop::Stop};

fn main() -> ExitCode {
    let cli = Cli::parse();
    #[cfg(unix)]
    restart_with_fewer_arenas();
    let status = match Stop::watch() {
        Ok(stop) => {
            let status = cli.run(&stop).unwrap_or_else(|error| Status::of_error(&error));
            let status = status.with_stdout();
            stop.end_if_interrupted();
            status
        }
        Err(error) => Status::of_error(&error),
    };
    ExitCode::from(status as u8)
}

/// Under `ulimit -v`, glibc's arenas would take the address space that a count needs. Only a new process
/// reads their cap. If this one cannot be replaced, the library refuses what does not fit.
#[cfg(unix)]
fn restart_with_fewer_arenas() {
    use std::{env, os::unix::process::CommandExt, process::Command};

    if let (Some(arenas), Ok(program)) = (queens::arenas_to_allow(), env::current_exe()) {
        let _ = Command::new(program)
            .args(env::args_os().skip(1))
            .env(queens::ARENAS_VARIABLE, arenas.to_string())
            .exec();
    }
}
