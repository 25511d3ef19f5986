//! The one error type of the engine and the library.
//!
//! An [`Error`] is a finished message for the user, with an [`ErrorKind`] for callers to branch on. Its
//! constructors are public only because the library crate needs them, so they are hidden from the
//! documentation.

use std::{fmt, io, panic::AssertUnwindSafe, path::Path};

use crate::numbering::Numbering;

/// Why a request was refused or failed. The message names the cause and, if there is one, the remedy.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    /// The message, with any rows and columns counted from 1. It does not include the `place`.
    message: String,
    /// The message with rows and columns counted from 0, if it names any.
    message_from_zero: Option<Box<str>>,
    /// The line and the column of the text at which a board could not be read, both counted from 1.
    place: Option<(usize, usize)>,
    /// The character of a drawing whose meaning the reader could not tell, if that is the cause.
    doubtful_mark: Option<char>,
    /// The system's error behind an [`ErrorKind::Io`]. The wrapper keeps `Error` unwind-safe, which is sound
    /// because the value is never changed, so a panic cannot leave it half updated.
    source: Option<AssertUnwindSafe<io::Error>>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.place {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    /// Returns the system's error behind an [`ErrorKind::Io`]. The message already includes its text.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_ref().map(|source| &source.0 as _)
    }
}

/// The kinds of [`Error`] that a caller may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A size, board, option or combination of options makes no sense or is past a limit.
    Invalid,
    /// This machine lacks the kernel, memory or threads that the request needs.
    Unsupported,
    /// A checkpoint is damaged, in use, or for another count.
    Checkpoint,
    /// A file could not be read or written.
    Io,
    /// Two results that must agree do not: conflicting records, or a failed self-check.
    Mismatch,
    /// The work was cancelled, and there is no partial result to give.
    Cancelled,
    /// An OpenCL device or its driver failed. The units that were finished before are saved.
    Device,
}

impl Error {
    /// Returns what kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns the message, with the rows and columns of squares in the given `numbering`. The lines and
    /// columns of a text always count from 1.
    pub fn message(&self, numbering: Numbering) -> String {
        match &self.message_from_zero {
            Some(message) if numbering == Numbering::FromZero && self.place.is_none() => message.to_string(),
            _ => self.to_string(),
        }
    }

    /// Returns the line of the text, counted from 1, at which a board could not be read. It is `None` for any
    /// other error.
    pub fn line(&self) -> Option<usize> {
        self.place.map(|(line, _)| line)
    }

    /// Returns the column of the text, in characters from 1, at which a board could not be read. It is `None`
    /// for any other error.
    pub fn column(&self) -> Option<usize> {
        self.place.map(|(_, column)| column)
    }

    /// Returns the character of a drawing whose meaning the reader could not tell, if that is the cause.
    /// [`Reader::mark`](crate::notation::Reader::mark) gives it a meaning.
    pub fn doubtful_mark(&self) -> Option<char> {
        self.doubtful_mark
    }

    /// Adds the place in a text at which reading failed, and the `doubtful_mark` if one was the cause.
    pub(crate) fn at(self, line_and_column: (usize, usize), doubtful_mark: Option<char>) -> Self {
        Self { place: Some(line_and_column), doubtful_mark, ..self }
    }

    fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message, message_from_zero: None, place: None, doubtful_mark: None, source: None }
    }

    /// Returns the error for a request or an input that makes no sense, or is past a limit.
    #[doc(hidden)]
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// Returns the error for invalid input whose message names rows or columns. `message` is called once for
    /// each numbering, so that [`Error::message`] can give either.
    pub(crate) fn invalid_squares(message: impl Fn(Numbering) -> String) -> Self {
        let message_from_zero = Some(message(Numbering::FromZero).into());
        Self { message_from_zero, ..Self::invalid(message(Numbering::FromOne)) }
    }

    /// Returns the error for a request that this machine cannot meet.
    #[doc(hidden)]
    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    /// Returns the error for a failure of an OpenCL device or its driver.
    #[cfg(feature = "opencl")]
    pub(crate) fn device(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    /// Returns the error for two results that must agree and do not.
    #[doc(hidden)]
    pub fn mismatch(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Mismatch, message)
    }

    /// Returns the error for work that was told to stop before its end.
    #[doc(hidden)]
    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "stopped before the end")
    }

    /// Returns the error for work that did not fit its time limit.
    #[doc(hidden)]
    pub fn out_of_time(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Cancelled, message)
    }

    /// Returns the error for a `problem` with the checkpoint at `path`.
    #[doc(hidden)]
    pub fn checkpoint(path: &Path, problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Checkpoint, format!("{}: {problem}", path.display()))
    }

    /// Returns the error for a failed operation on the file at `path`. The `action` is a verb such as `read`,
    /// which the message puts between "cannot" and the path.
    #[doc(hidden)]
    pub fn io(action: &str, path: &Path, cause: io::Error) -> Self {
        let message = format!("cannot {action} {}: {cause}", path.display());
        Self { source: Some(AssertUnwindSafe(cause)), ..Self::new(ErrorKind::Io, message) }
    }
}

/// Returns the error for a `text` that names no variant of the enum `T`. The message lists the valid names.
pub(crate) fn unknown_name<T: strum::VariantArray + fmt::Display>(text: &str) -> Error {
    let names: Vec<String> = T::VARIANTS.iter().map(T::to_string).collect();
    Error::invalid(format!("{text:?} is none of: {}", names.join(", ")))
}
