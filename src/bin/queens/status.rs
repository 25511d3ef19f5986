//! Exit statuses.

use std::io;

use queens::ErrorKind;

use crate::output::streams::{stdout_failure, tell};

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    CheckFailed = 1,
    Refused = 2,
    Incomplete = 3,
}

impl Status {
    pub fn of_check(passed: bool) -> Status {
        if passed { Status::Done } else { Status::CheckFailed }
    }

    /// Tells the user if the report could not be written. That fails a command which did not fail otherwise.
    pub fn with_stdout(self) -> Status {
        let Some(failure) = stdout_failure() else { return self };
        tell(format_args!("error: cannot write the output: {failure}"));
        if self == Status::Done { Status::Refused } else { self }
    }

    /// Tells the user of `error`, unless it is only that the reader of a list of boards has gone.
    pub fn of_error(error: &anyhow::Error) -> Status {
        // The library's errors tell of their own sources, none of which is stdout.
        let told =
            error.chain().position(|cause| cause.is::<queens::Error>()).map_or(usize::MAX, |at| at + 1);
        let causes = || error.chain().take(told);
        let mut io_errors = causes().filter_map(|cause| cause.downcast_ref::<io::Error>());
        if io_errors.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return Status::Done;
        }
        let (status, label) = match error.downcast_ref::<queens::Error>().map(queens::Error::kind) {
            Some(ErrorKind::Mismatch) => (Status::CheckFailed, "error"),
            Some(ErrorKind::Cancelled) => (Status::Incomplete, "incomplete"),
            _ => (Status::Refused, "error"),
        };
        let message = causes().map(ToString::to_string).collect::<Vec<_>>().join(": ");
        let mark = error.downcast_ref::<queens::Error>().and_then(queens::Error::doubtful_mark);
        let options = mark.map(|mark| {
            format!(" with --mark '{mark}=queen', --mark '{mark}=blocked' or --mark '{mark}=empty'")
        });
        tell(format_args!("{label}: {message}{}", options.unwrap_or_default()));
        status
    }
}
