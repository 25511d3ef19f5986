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
//! | count on a GPU | [`Count::devices`], [`Device::all`] |
//! | add up, watch and audit checkpoints | [`Checkpoints`] |
//! | get solutions | [`List`], [`solve`], [`Board::complete`] |
//! | check a board | [`Board::check`] |
//! | read and write boards | [`notation`] |
//! | compare with the literature | [`published`] |
//!
//! With the `serde` feature, boards, solutions, verdicts and the named choices can be serialized.
//!
//! The library never prints, and never exits the process. Rows and columns count from 0 here, and
//! from 1 in all text.

mod board;
mod checkpoint;
mod count;
mod error;
mod method;
mod names;
pub mod notation;
mod platform;
pub mod published;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(missing_docs)]
pub mod scaling;
mod search;
mod solve;
mod time_span;
mod units;

pub use board::{Board, MAX_BOARD_N, MAX_N, MAX_POSITION_N, Solution, Square, Variant, Verdict};
pub use checkpoint::Run;
pub use count::{
    Audit, AuditReport, Branch, Checkpoints, Count, Estimate, Event, Goal, Recount, Report, Route, Scope,
    ShardState, ShardStatus, Squares, Status, Symmetric, SymmetryCheck, count,
};
pub use error::{Error, ErrorKind};
pub use method::Method;
/// For the `queens` program alone, like `scaling`.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use platform::address_space::{ARENAS_VARIABLE, arenas_to_allow};
pub use platform::simd::Kernel;
pub use platform::{
    cancel::Cancel,
    devices::{Device, DeviceTime, Devices},
    threads::MAX_THREADS,
};
pub use solve::{List, Solutions, Turn, solve};
/// For the `queens` program alone, like `scaling`.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use time_span::span;
pub use units::{Shard, Split};

/// Runs the README's Rust examples as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
