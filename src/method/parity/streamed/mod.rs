//! The streamed quarter.

pub(super) mod cache;
pub(super) mod plan;
pub(super) mod program;
