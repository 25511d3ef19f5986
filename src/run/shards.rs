//! Which units belong to which shard. This is fixed by the checkpoint format.

use std::cmp::Reverse;

use crate::{Shard, method::Work};

/// The units, in the order in which they are dealt.
pub(super) struct Deck(Vec<usize>);

impl Deck {
    pub fn new(work: &dyn Work) -> Deck {
        let mut units: Vec<usize> = (0..work.units()).collect();
        units.sort_by_cached_key(|&unit| {
            let rank = work.rank(unit);
            (rank.class, Reverse(rank.size))
        });
        Deck(units)
    }

    /// Each unit with the index of its shard. They are dealt back and forth, so that a shard which
    /// gets the largest unit of one round gets the smallest of the next.
    pub fn deal(&self, shards: u32) -> impl Iterator<Item = (usize, u32)> + '_ {
        self.0.iter().copied().zip((0..shards).chain((0..shards).rev()).cycle())
    }
}

/// The units of `shard`, in order.
pub(super) fn units_of(work: &dyn Work, shard: Shard) -> Vec<usize> {
    if shard == Shard::WHOLE {
        return (0..work.units()).collect();
    }
    let deck = Deck::new(work);
    let mut units: Vec<usize> =
        deck.deal(shard.of()).filter(|&(_, owner)| owner == shard.index()).map(|(unit, _)| unit).collect();
    units.sort_unstable();
    units
}
