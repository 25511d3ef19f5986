//! Counts, lists and checks the ways to put N non-attacking queens on an N x N board.
//!
//! ```
//! assert_eq!(queens::count(12)?, 14_200);
//! # Ok::<(), queens::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | count with options, progress, cancelling or a checkpoint | [`Count`] |
//! | add up and audit checkpoints | [`Checkpoints`] |
//! | get solutions | [`List`], [`solve`], [`Board::complete`] |
//! | check a board | [`Board::check`] |
//! | read and write boards | [`notation`] |
//! | compare with the literature | [`published`] |
//!
//! The library never prints, and never exits the process. Rows and columns count from 0 here, and
//! from 1 in all text.

mod board;
mod error;
mod machine;
mod method;
mod names;
pub mod notation;
pub mod published;
mod record;
mod run;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(missing_docs)]
pub mod scaling;
mod search;
mod simd;
mod solve;
mod workers;

pub use board::{Board, MAX_BOARD_N, MAX_N, Solution, Square, Verdict};
pub use error::{Error, ErrorKind};
pub use method::{
    Method,
    backtrack::{Branch, Split},
};
pub use record::Shard;
pub use run::{
    Audit, AuditReport, Checkpoints, Count, Estimate, Event, Recount, Report, Route, Scope, Symmetric,
    SymmetryCheck, count,
};
pub use simd::Kernel;
pub use solve::{List, solve};
pub use workers::{Cancel, MAX_THREADS};

/// Runs the README's Rust examples as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
