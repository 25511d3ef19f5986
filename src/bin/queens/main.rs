//! The `queens` program: arguments in, the library's results out, and an exit status.

mod args;
mod boards;
mod commands;
mod output;
mod progress;
mod stop;

use std::{io, process::ExitCode};

use clap::Parser;
use queens::ErrorKind;

use crate::{commands::Cli, output::tell, stop::Stop};

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done = 0,
    CheckFailed = 1,
    Refused = 2,
    Incomplete = 3,
}

impl Status {
    fn of_check(passed: bool) -> Status {
        if passed { Status::Done } else { Status::CheckFailed }
    }

    /// Tells the user of `error`, unless it is only that the reader of the output has gone.
    fn of_error(error: &anyhow::Error) -> Status {
        let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
        if io_errors.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return Status::Done;
        }
        let (status, label) = match error.downcast_ref::<queens::Error>().map(queens::Error::kind) {
            Some(ErrorKind::Mismatch) => (Status::CheckFailed, "error"),
            Some(ErrorKind::Cancelled) => (Status::Incomplete, "incomplete"),
            _ => (Status::Refused, "error"),
        };
        tell(format_args!("{label}: {error:#}"));
        status
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let status = match Stop::watch() {
        Ok(stop) => {
            let status = cli.run(&stop).unwrap_or_else(|error| Status::of_error(&error));
            stop.end_if_interrupted();
            status
        }
        Err(error) => Status::of_error(&error),
    };
    ExitCode::from(status as u8)
}
