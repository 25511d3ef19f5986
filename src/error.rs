//! The library's one error type.

use std::{fmt, io, path::Path};

/// Why a request was refused or failed. The message names the cause and, if there is one, the remedy.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The kinds of [`Error`] that a caller may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A size, board, option or combination of options that makes no sense or is past a limit.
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
    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, message }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    #[cfg(feature = "opencl")]
    pub(crate) fn device(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    pub(crate) fn mismatch(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Mismatch, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "stopped before the end")
    }

    pub(crate) fn checkpoint(path: &Path, problem: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Checkpoint, format!("{}: {problem}", path.display()))
    }

    pub(crate) fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action} {}: {cause}", path.display()))
    }
}
