//! The checkpoint file: a header line, then one checksummed line for each finished unit.
//! docs/checkpoints.md defines the format.

mod activity;
mod contents;
mod header;
mod journal;
mod ledger;
mod line;
mod lock;
pub(crate) mod runs;

pub(crate) use activity::Activity;
pub(crate) use contents::Contents;
pub(crate) use header::Header;
pub(crate) use journal::{Journal, Locked};
pub(crate) use ledger::Ledger;
pub(crate) use line::{Record, Tally};
pub use runs::Run;
