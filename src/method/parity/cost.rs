//! What the parity method's work costs in time and memory, by formula. No count depends on this.

use super::{cpu::tuning::Tuning, geometry::Colour};
use crate::units::parity::part::{Part, lines};

/// The time for one tuple with 256-bit vectors, fitted to sampled tasks from N = 19 to 28.
pub(crate) fn seconds_per_tuple(part: &Part) -> f64 {
    let n = f64::from(part.n);
    let lopsided = 1.0 + f64::from(part.imbalance()) * (28.0 - n).max(0.0) / 50.0;
    1e-9 * (3.7 * 1.72f64.powf(n - 20.0)).max(1.0) * lopsided
}

/// How many times slower a scalar search of each colour is.
pub(crate) const SCALAR_SLOWDOWN: f64 = 60.0;

/// About how many ways there are to put `queens` on given rows of a quarter, with a choice of
/// `columns`, were attacks independent. That errs on the high side.
fn placements(part: &Part, queens: u32, columns: u32) -> f64 {
    let side = f64::from(lines(part.n).0.len().max(4));
    let pair_attacks = 2.0 * (2.0 * side - 1.0) / (3.0 * side * (side - 1.0));
    let arrangements: f64 = (0..queens).map(|placed| f64::from(columns - placed)).product();
    arrangements * (1.0 - pair_attacks).powi((queens * queens.saturating_sub(1) / 2) as i32)
}

/// A bound on the bytes of a plan for `row_sets` sets of `queens` rows, and `ys` column sets.
pub(crate) fn plan_bytes(part: &Part, queens: u32, suffix: usize, row_sets: usize, ys: usize) -> u64 {
    /// An entry, its share of a group, and a margin for row sets that attack less than most.
    const PER_ENTRY: f64 = 8.0;
    let side = lines(part.n).1.len();
    let prefixes = placements(part, queens.saturating_sub(suffix as u32), side);
    let per_prefix = f64::from(400 + 3 * side * side);
    let entries = placements(part, queens, queens) * ys as f64;
    (row_sets as f64 * (entries * PER_ENTRY + prefixes * per_prefix)) as u64
}

/// The colours that have plans, the heavy one first.
fn planned(part: &Part, tuning: &Tuning) -> impl Iterator<Item = Colour> + use<> {
    let heavy = Colour::heavy(part);
    [heavy, heavy.other()].into_iter().skip(usize::from(tuning.search))
}

/// A bound on the bytes of one tile's plans, for white and for black.
pub(crate) fn tile_plan_bytes(part: &Part, tuning: &Tuning) -> [u64; 2] {
    let mut bytes = [0; 2];
    for colour in planned(part, tuning) {
        let row_sets = if colour == Colour::White { tuning.vs } else { tuning.us };
        bytes[colour as usize] = plan_bytes(part, colour.queens(part).1, tuning.suffix, row_sets, tuning.ys);
    }
    bytes
}

/// A bound on the bytes of one thread's working space.
pub(crate) fn thread_bytes(part: &Part, tuning: &Tuning, lanes: usize) -> u64 {
    /// A placement's survivors at each depth, its bits in layers, and a margin.
    const PER_PLACEMENT: f64 = 80.0;
    const WIDEST_CELL: usize = 4;
    let sliced = planned(part, tuning).map(|colour| colour.queens(part).0).max().unwrap_or(0);
    let lists = placements(part, sliced, sliced) * lanes as f64 * PER_PLACEMENT;
    let tables = (tuning.us * tuning.vs + tuning.us.max(tuning.vs)) * tuning.ys * lanes * WIDEST_CELL;
    let weights = 2 * tuning.us * tuning.ys * lanes;
    let builder = 256 * tuning.ys;
    let slots_and_stacks = 4096 * lanes + (320 << 10);
    lists as u64 + (tables + weights + builder + slots_and_stacks) as u64
}
