//! The checkpoint file: a header line, then one checksummed line for each finished unit.
//! docs/checkpoints.md defines the format.

mod contents;
mod header;
mod journal;
mod line;

pub(crate) use contents::{Contents, Ledger};
pub(crate) use header::{Header, Subject};
pub(crate) use journal::{Journal, Locked};
pub(crate) use line::Record;
