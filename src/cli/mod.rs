//! The `queens` program: arguments in, the library's results out, and an exit status.
//!
//! It lives here so that the Python package can carry it too. It uses only the public names of the library.

mod args;
mod benchmarks;
mod bfile;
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

use std::{ffi::OsString, sync::OnceLock};

use clap::Parser;

use crate::cli::{commands::Cli, exit::Exit, stop::Stop};

/// Those after the program's name.
static ARGUMENTS: OnceLock<Vec<OsString>> = OnceLock::new();

/// Runs the program, and gives its status. It takes over the signals and may exit, so it must be all that a process does.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let cli = Cli::parse_from([&"queens".into()].into_iter().chain(ARGUMENTS.get_or_init(|| arguments)));
    let status = match Stop::watch() {
        Ok(stop) => {
            let status = cli.run(&stop).unwrap_or_else(|error| Exit::of_error(&error));
            let status = status.with_stdout();
            stop.end_if_interrupted();
            status
        }
        Err(error) => Exit::of_error(&error),
    };
    status as u8
}
