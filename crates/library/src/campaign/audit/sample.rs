//! Draws the units that an audit recounts.

use crate::checkpoint::Record;

/// One unit in this many is drawn evenly, and the others by their weight in the total. A wrong subtotal may be
/// zero, and would then have no weight.
const EVENLY_ONE_IN: usize = 4;

/// Returns the units of these `records` in the order in which they are drawn. So any first few are a sample, and a
/// larger sample with the same `seed` only adds to them.
pub(super) fn draw_order(records: impl Iterator<Item = Record>, seed: u64) -> Vec<usize> {
    /// The weight of a unit whose subtotal is zero, which keeps its key finite.
    const MIN_WEIGHT: f64 = 1e-9;
    let mut random = fastrand::Rng::with_seed(seed);
    // Each unit gets a random key from the exponential distribution whose rate is its weight. The units with the
    // least keys are then a draw by weight, without repeats (Efraimidis and Spirakis, 2006).
    let key_of =
        |record: Record| (-(1.0 - random.f64()).ln() / (record.subtotal as f64).max(MIN_WEIGHT), record.unit);
    let mut by_weight: Vec<(f64, usize)> = records.map(key_of).collect();
    by_weight.sort_by(|(a, _), (b, _)| a.total_cmp(b));

    // Both ways of drawing go through places in that list, and pass over those that the other has taken.
    let units = by_weight.len();
    let mut shuffled: Vec<usize> = (0..units).collect();
    random.shuffle(&mut shuffled);
    let mut even_places = shuffled.into_iter();
    let mut weighted_places = 0..units;
    let mut is_taken = vec![false; units];
    let mut order = Vec::with_capacity(units);
    for draw in 1..=units {
        let is_free = |&place: &usize| !is_taken[place];
        let place =
            if draw % EVENLY_ONE_IN == 0 { even_places.find(is_free) } else { weighted_places.find(is_free) };
        let place = place.expect("a unit for each draw");
        is_taken[place] = true;
        order.push(by_weight[place].1);
    }
    order
}
