//! Takes a request to its total: chooses the units and the back end, runs the tasks, and keeps the
//! checkpoint and the progress. It is written once, for every method.

mod audit;
mod branches;
mod choice;
mod estimate;
mod merge;
mod progress;
mod report;
mod request;
mod run;
mod sampling;
mod schedule;
mod self_check;
mod spread;
mod squares;
mod status;
mod strata;
mod tables;
#[cfg(test)]
mod tests;
mod wide;
mod work;

pub use audit::{Audit, AuditReport, Recount, Route, SymmetryCheck};
pub use branches::Branch;
pub use estimate::Goal;
pub use merge::Checkpoints;
pub use progress::Event;
pub use report::{Report, Scope};
#[cfg(feature = "cli")]
pub(crate) use request::Benchmark;
pub use request::Count;
pub use sampling::Estimate;
#[cfg(feature = "cli")]
pub use schedule::Span;
pub use squares::Squares;
pub use status::{ShardState, ShardStatus, Status};
pub use tables::Symmetric;

/// Q(`n`), by the fastest method on every usable core, and compared with the published value
/// if there is a confirmed one.
///
/// ```
/// assert_eq!(queens::count(8)?, 92);
/// # Ok::<(), queens::Error>(())
/// ```
///
/// # Errors
/// If `n` is over [`MAX_N`](crate::MAX_N), or the count differs from that value.
pub fn count(n: u32) -> Result<u128, crate::Error> {
    Count::new(n).run()?.checked_solutions()
}
