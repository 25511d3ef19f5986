//! Takes a request to its total: chooses the method, orders the units, runs their tasks, and keeps
//! the checkpoint and the progress. It is written once, for every method.

mod audit;
mod branches;
mod estimate;
mod merge;
mod progress;
mod report;
pub(crate) mod request;
mod run;
mod schedule;
mod self_check;
mod tables;

pub use audit::{Audit, AuditReport, Recount, Route, SymmetryCheck};
pub use branches::{Branch, Split};
pub use estimate::Estimate;
pub use merge::Checkpoints;
pub use progress::Event;
pub use report::{Report, Scope};
pub use request::Count;
#[cfg(feature = "cli")]
pub use schedule::Span;
pub use tables::Symmetric;

/// Q(`n`), by the fastest method on every usable core.
///
/// ```
/// assert_eq!(queens::count(8)?, 92);
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// If `n` is over [`MAX_N`](crate::MAX_N).
pub fn count(n: u32) -> Result<u128, crate::Error> {
    Ok(Count::new(n).run()?.solutions)
}
