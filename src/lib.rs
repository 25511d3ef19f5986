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
//! | count on other machines | [`Journal`], [`Worker`] |
//! | add up, watch and audit checkpoints | [`Checkpoints`], [`Audit`] |
//! | get solutions | [`List`], [`solve`], [`Board::complete`] |
//! | check a board, or watch a search | [`Board::check`], [`Board::trace`] |
//! | read and write boards | [`notation`] |
//! | compare with the literature | [`published`], [`Report::differences`], [`Verification`] |
//!
//! With the `serde` feature, boards, solutions, verdicts, the named choices and the reports can be
//! serialized, `benchmark` measures how a machine scales, and `stress` looks for a bad core.
//!
//! The library never prints, and never exits the process. Rows and columns count from 0 here, and
//! from 1 in all text unless another [`Numbering`] is asked for.

#[cfg(feature = "cli")]
extern crate self as queens;

#[cfg(feature = "serde")]
pub mod benchmark;
mod board;
mod campaign;
mod checkpoint;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod count;
mod error;
mod estimate;
#[cfg(feature = "serde")]
mod fields;
mod lists;
mod method;
pub mod notation;
mod numbering;
mod platform;
mod progress;
pub mod published;
mod report;
mod request;
mod run;
mod search;
mod solve;
mod statistics;
#[cfg(feature = "serde")]
pub mod stress;
mod units;
mod verify;

pub use board::{Board, MAX_BOARD_N, MAX_N, MAX_POSITION_N, Solution, Square, Turn, Variant, Verdict};
pub use campaign::{
    Audit, AuditReport, Checkpoints, Evidence, Merge, Recount, Route, ShardState, ShardStatus, Status,
    SymmetryCheck,
};
pub use checkpoint::{Conflict, LedgerEntry, Run};
pub use count::{Count, count};
pub use error::{Error, ErrorKind};
pub use estimate::Estimate;
pub use numbering::Numbering;
pub use platform::{
    cancel::Cancel,
    device::{Device, DeviceTime, Survey},
    devices::Devices,
    machine::Machine,
    resources::Setup,
    simd::Kernel,
    threads::MAX_THREADS,
};
pub use progress::Event;
pub use report::{Branch, Comparison, Report, Scope, Sequence, Span, Squares, Symmetric};
pub use request::Goal;
pub use run::{Bundle, Journal, Worker};
pub use search::trace::{Action, TraceStep};
pub use solve::{List, Solutions, solve};
pub use units::{Method, Shard, Split};
pub use verify::{Trial, Verification};

/// The plumbing that the program shares with the library. It is no part of the library's interface.
#[doc(hidden)]
pub mod plumbing {
    pub use crate::lists::distinct;
    pub use crate::platform::{
        address_space::require as require_address_space,
        files::{StagedFile, if_found, is_ordinary_file},
        fork::has_inherited_drivers,
    };
    pub use crate::progress::span;
}

/// Runs the README's Rust examples as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
