//! The table.

pub(super) mod cell;
pub(super) mod weights;
