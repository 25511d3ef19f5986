//! Which units belong to which shard. This is fixed by the checkpoint format.

use std::cmp::Reverse;

use super::shard::Shard;
use crate::method::Work;

/// The units, in the order in which they are dealt.
pub(crate) struct Deck(Vec<usize>);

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
pub(crate) fn units_of(work: &dyn Work, shard: Shard) -> Vec<usize> {
    if shard == Shard::WHOLE {
        return (0..work.units()).collect();
    }
    let deck = Deck::new(work);
    let mut units: Vec<usize> =
        deck.deal(shard.of()).filter(|&(_, owner)| owner == shard.index()).map(|(unit, _)| unit).collect();
    units.sort_unstable();
    units
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Count, Method, Split,
        count::request::{Resources, divide},
    };

    /// The sample checkpoints are of small boards. This holds the units and shards of the large ones still.
    #[test]
    fn format_1_keeps_its_units_and_shards() {
        let by_parity = (0..=32).map(|n| Count::new(n).method(Method::Parity));
        let by_edges = [1, 12, 17, 22].map(|n| Count::new(n).method(Method::Backtrack));
        let by_rows = [1, 12, 17, 22].map(|n| Count::new(n).split(Split::OneRow));
        let mut digests = String::new();
        for count in by_parity.chain(by_edges).chain(by_rows) {
            let subject = count.subject(None).unwrap();
            let resources = Resources { threads: 1, memory: u64::MAX, ..count.resources().unwrap() };
            let work = divide(&subject, None, resources).unwrap();
            let mut digest = crc32fast::Hasher::new();
            for (unit, shard) in Deck::new(&*work).deal(1000) {
                [unit as u64, shard.into(), work.rank(unit).size]
                    .iter()
                    .for_each(|word| digest.update(&word.to_le_bytes()));
            }
            digests += &format!("{subject} units={} {:08x}\n", work.units(), digest.finalize());
        }
        let expected = include_str!("../../tests/data/format-1/digests.txt");
        assert!(digests.lines().eq(expected.lines()), "{digests}");
    }
}
