//! The `queens` program: arguments in, the library's results out, and an exit status.

mod args;
mod benchmarks;
mod boards;
mod commands;
mod exit;
mod machine;
mod output;
mod plot;
mod progress;
mod request;
mod stop;
mod tables;

use std::process::ExitCode;

use clap::Parser;

use crate::{commands::Cli, exit::Exit, stop::Stop};

fn main() -> ExitCode {
    let cli = Cli::parse();
    let status = match Stop::watch() {
        Ok(stop) => {
            let status = cli.run(&stop).unwrap_or_else(|error| Exit::of_error(&error));
            let status = status.with_stdout();
            stop.end_if_interrupted();
            status
        }
        Err(error) => Exit::of_error(&error),
    };
    ExitCode::from(status as u8)
}
