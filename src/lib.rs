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
//! | approximate a count that is out of reach | [`Approximate`] |
//! | get solutions, in order or at random | [`List`], [`solve`], [`Board::complete`] |
//! | check a board, or watch a search | [`Board::check`], [`Board::trace`] |
//! | read and write boards | [`notation`] |
//! | compare with the literature | [`published`], [`Report::differences`], [`Verification`] |
//!
//! With the `serde` feature, boards, solutions, verdicts, the named choices and the reports can be
//! serialized, `benchmark` measures how a machine scales, and `stress` looks for a bad core.
//!
//! The library never prints, and never exits the process. Rows and columns count from 0 here, and
//! from 1 in all text unless another [`Numbering`] is asked for.

// The program names the library as any other user does.
#[cfg(feature = "cli")]
extern crate self as queens;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use queens_engine::{
    approximate::MAX_APPROXIMATE_N,
    board::{
        Board, MAX_BOARD_N, MAX_N, MAX_POSITION_N, MAX_TORUS_N, Solution, Square, Turn, Variant, Verdict,
    },
    error::{Error, ErrorKind},
    notation,
    numbering::Numbering,
    platform::{
        cancel::Cancel,
        device::{Device, DeviceTime, Survey},
        devices::Devices,
        resources::Setup,
        simd::Kernel,
        threads::MAX_THREADS,
    },
    search::trace::{Action, TraceStep},
    solve::{List, Solutions, solve},
    units::{Method, Shard, Split},
};
pub use queens_library::{
    approximate::{Approximate, Approximation, Interval},
    campaign::{
        Audit, AuditReport, AuditScope, Checkpoints, CrossCheck, CrossMerge, Evidence, Merge, PartTotals,
        Recount, Route, ShardState, ShardStatus, Status,
    },
    checkpoint::{Conflict, LedgerEntry, Run},
    count::{Count, count},
    estimate::Estimate,
    machine::Machine,
    progress::Event,
    published,
    report::{Answer, Branch, Comparison, Report, Scope, Sequence, Span, Squares, Symmetric, ThisRun},
    request::Goal,
    run::{Bundle, Journal, Worker},
    verify::{Trial, Verification},
};
#[cfg(feature = "serde")]
pub use queens_library::{benchmark, stress};

/// The helpers that the program and the Python binding share with the library. They are no part of the
/// library's interface.
#[doc(hidden)]
pub mod plumbing {
    pub use queens_engine::platform::{
        address_space::require as require_address_space, fork::has_inherited_drivers, limits::memory_allowed,
        process::status_field as process_status_field,
    };
    #[cfg(feature = "serde")]
    pub use queens_library::fields::Breakdown;
    pub use queens_library::{
        files::{StagedFile, if_found, is_ordinary_file},
        lists::distinct,
        progress::span,
    };
}

/// Runs the README's Rust examples as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
