//! What is counted.

pub(crate) mod dealing;
pub(crate) mod parity;
pub(crate) mod seeds;
mod shard;

pub use shard::Shard;
