//! The table: a colour's placements for each tuple of a tile, by the heavy colour's sliced row set,
//! its streamed row set, `y` and lane.

pub(super) mod cell;
pub(super) mod weights;
