//! The sliced quarter's placements on their way into bits: listed (`placements`, `lister`), cut down
//! to the `survivors` of a prefix, arranged in `lanes`, turned into a `layer`, and combined in `slots`.

pub(super) mod lanes;
pub(super) mod layer;
pub(super) mod lister;
pub(super) mod placements;
pub(super) mod slots;
pub(super) mod survivors;
