//! Reads the checkpoints of a long count, to add them up, to watch them, and to audit them.
//!
//! A *campaign* is one count that is spread over many runs, shards and files. docs/long-counts.md follows one
//! from start to end. Everything here starts from [`Checkpoints`], and needs nothing but the files.
//!
//! | Module | What it does |
//! |---|---|
//! | `checkpoints` | Reads the files, and saves their records as one file |
//! | `merge` | Adds up the records, and says how much of the count is confirmed |
//! | `cross_check` | Sets the counts of one board by different methods against each other |
//! | `status` | Says how each shard is doing, and how long the count still needs |
//! | `activity` | Tells for `status` whether a shard is running, and how fast |
//! | `audit` | Recounts a sample of the recorded units in another way |

mod activity;
mod audit;
mod checkpoints;
mod cross_check;
mod merge;
mod status;

pub use audit::{Audit, AuditReport, AuditScope, Recount, Route};
pub use checkpoints::Checkpoints;
pub use cross_check::{CrossCheck, CrossMerge, PartTotals};
pub use merge::{Evidence, Merge};
pub use status::{ShardState, ShardStatus, Status};
