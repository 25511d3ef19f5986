//! The sliced quarter.

pub(super) mod lanes;
pub(super) mod layer;
pub(crate) mod placements;
pub(super) mod source;
