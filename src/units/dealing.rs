//! Which units belong to which shard.

use std::cmp::Reverse;

use super::shard::Shard;

/// Units are dealt class by class, and within a class from the largest down.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rank {
    pub class: u32,
    pub size: u64,
}

/// The units, in the order in which they are dealt.
pub(crate) struct Dealing(Vec<usize>);

impl Dealing {
    /// From the rank of each unit.
    pub(super) fn new(ranks: impl Iterator<Item = Rank>) -> Dealing {
        let mut ranked: Vec<_> = ranks.map(|rank| (rank.class, Reverse(rank.size))).zip(0..).collect();
        ranked.sort_unstable();
        Dealing(ranked.into_iter().map(|(_, unit)| unit).collect())
    }

    /// Each unit with the index of its shard. They are dealt back and forth, so that a shard which
    /// gets the largest unit of one round gets the smallest of the next.
    pub fn deal(&self, shards: u32) -> impl Iterator<Item = (usize, u32)> + '_ {
        self.0.iter().copied().zip((0..shards).chain((0..shards).rev()).cycle())
    }

    /// In order.
    pub fn units_of(&self, shard: Shard) -> Vec<usize> {
        let owned = self.deal(shard.of()).filter(|&(_, owner)| owner == shard.index());
        let mut units: Vec<usize> = owned.map(|(unit, _)| unit).collect();
        units.sort_unstable();
        units
    }
}
