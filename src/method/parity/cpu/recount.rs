//! Counts a piece of a tile by itself, to check a device against.

use std::sync::Mutex;

use super::{
    join::{Joiner, Widths, widening},
    task::Task,
    tuning::Tuning,
};
use crate::{
    Cancel, Error,
    method::parity::streamed::{PlanCache, Stretch},
    platform::simd::{Isa, Simd, with_simd},
    units::{
        cases::Case,
        parity::{Part, Tile, pieces},
    },
};

/// The sum over `tile` for one `case`, without the case's weight, and for one `stretch` of the
/// heavy colour's plan.
pub(crate) fn recount(
    part: &Part,
    tile: &Tile,
    case: &Case,
    stretch: Stretch,
    isa: Isa,
    stop: &Cancel,
) -> Result<u128, Error> {
    // Only the dense join has plans to take a stretch of.
    let usual = Tuning::fastest(part, isa.bytes(), f64::INFINITY);
    let tuning = Tuning { sparse: usual.sparse && stretch.of == 1, only: Some(stretch), ..usual };
    with_simd!(isa, simd => recount_with(simd, part, tile, case, &tuning, stop))
}

fn recount_with<S: Simd>(
    simd: S,
    part: &Part,
    tile: &Tile,
    case: &Case,
    tuning: &Tuning,
    stop: &Cancel,
) -> Result<u128, Error> {
    let (mut joiner, cache, widths) =
        (Joiner::new(simd, 0), PlanCache::new(u64::MAX, 0), Mutex::new(Widths::NARROWEST));
    let count = |xs| {
        let tile = Tile { xs, ..tile.clone() };
        let task = Task::new(part, &tile, tuning, &[case], &cache, stop);
        Ok(widening(&widths, |widths| joiner.count(&task, widths))?[0])
    };
    pieces(&tile.xs, S::BYTES).map(count).sum()
}
