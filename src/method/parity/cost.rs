//! What the parity method's work costs, by formula. No count depends on this.

use crate::units::parity::{Part, Tiles};

/// The time for one tuple with 256-bit vectors, fitted to sampled tasks from N = 19 to 28.
pub(crate) fn seconds_per_tuple(part: &Part) -> f64 {
    let n = f64::from(part.n);
    let lopsided = 1.0 + f64::from(part.imbalance()) * (28.0 - n).max(0.0) / 50.0;
    1e-9 * (3.7 * 1.72f64.powf(n - 20.0)).max(1.0) * lopsided
}

/// The seconds that `unit` takes on one core.
pub(crate) fn seconds(tiles: &Tiles, unit: usize) -> f64 {
    let (part, tile) = tiles.get(unit);
    tile.tuples() as f64 * seconds_per_tuple(part)
}

/// How many times slower a scalar search of each colour is.
pub(crate) const SCALAR_SLOWDOWN: f64 = 60.0;

/// About how many ways there are to put `queens` on given rows of a quarter, with a choice of
/// `columns`, were attacks independent. That errs on the high side.
pub(super) fn placements(n: u32, queens: u32, columns: u32) -> f64 {
    let side = f64::from(n.div_ceil(2).max(4));
    let pair_attacks = 2.0 * (2.0 * side - 1.0) / (3.0 * side * (side - 1.0));
    let arrangements: f64 = (0..queens).map(|placed| f64::from(columns - placed)).product();
    arrangements * (1.0 - pair_attacks).powi((queens * queens.saturating_sub(1) / 2) as i32)
}
