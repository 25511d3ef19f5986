//! Which units belong to which shard.

use std::cmp::Reverse;

use super::shard::Shard;

/// Units are dealt class by class, and within a class from the largest down.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rank {
    pub class: usize,
    pub size: u64,
    /// Whether it shares work with the unit before it, and so goes to the same shard.
    pub follows: bool,
}

/// The units, in the order in which they are dealt, each with whether it follows the last.
pub(crate) struct Dealing(Vec<(usize, bool)>);

impl Dealing {
    /// From the rank of each unit.
    pub(super) fn new(ranks: impl Iterator<Item = Rank>) -> Dealing {
        let mut ranked: Vec<_> =
            ranks.zip(0..).map(|(rank, unit)| (rank.class, Reverse(rank.size), unit, rank.follows)).collect();
        ranked.sort_unstable();
        Dealing(ranked.into_iter().map(|(.., unit, follows)| (unit, follows)).collect())
    }

    /// Each unit with the index of its shard. They are dealt back and forth, so that a shard which
    /// gets the largest unit of one round gets the smallest of the next.
    pub fn deal(&self, shards: u32) -> impl Iterator<Item = (usize, u32)> + '_ {
        let bundles = self.0.chunk_by(|_, &(_, follows)| follows);
        let owners = (0..shards).chain((0..shards).rev()).cycle();
        bundles.zip(owners).flat_map(|(units, owner)| units.iter().map(move |&(unit, _)| (unit, owner)))
    }

    /// In order.
    pub fn units_of(&self, shard: Shard) -> Vec<usize> {
        let owned = self.deal(shard.of()).filter(|&(_, owner)| owner == shard.index());
        let mut units: Vec<usize> = owned.map(|(unit, _)| unit).collect();
        units.sort_unstable();
        units
    }
}
