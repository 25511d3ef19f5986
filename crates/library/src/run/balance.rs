//! Says how evenly the work of a count falls to its shards, by the cost model.
//!
//! A *shard* is one of several shares of a count, which can run on machines of their own. A count's units are
//! dealt to the shards in *lots*, which are never divided (see "Shards" in docs/checkpoints.md). With too few
//! lots, some shards get much more work than others, or none.

use queens_engine::{
    method,
    units::{Shard, Share, Units},
};

/// The most that the largest shard's work may be, as a multiple of the mean, without a warning.
const MAX_RATIO_TO_MEAN: f64 = 1.25;

/// How evenly some shards divide their work.
pub(crate) struct ShardBalance {
    /// The shard that has the most work.
    pub largest: Shard,
    /// The fraction of all the shards' work that the largest has.
    pub largest_fraction: f64,
    /// The number of lots that there are to deal.
    lots: usize,
}

impl ShardBalance {
    /// Returns the balance among `share` and its siblings, which are the other shards of the same dealing.
    pub fn new(units: &Units, share: &Share) -> ShardBalance {
        let unit_seconds = method::modelled_seconds(units);
        let dealing = units.dealing(share);
        // The shards beyond the last lot get nothing, so they need no entry.
        let mut shard_seconds = vec![0.0; dealing.lot_count().min(share.shard.of() as usize)];
        for (unit, shard_index) in dealing.deal() {
            shard_seconds[shard_index as usize] += unit_seconds[unit];
        }

        let mut largest_index = 0;
        let mut largest_seconds = 0.0;
        for (index, &seconds) in (0..).zip(&shard_seconds) {
            if seconds > largest_seconds {
                largest_index = index;
                largest_seconds = seconds;
            }
        }
        let all_seconds: f64 = shard_seconds.iter().sum();
        ShardBalance {
            largest: share.shard.sibling(largest_index),
            largest_fraction: largest_seconds / all_seconds.max(f64::MIN_POSITIVE),
            lots: dealing.lot_count(),
        }
    }

    /// Returns a warning for the user if the units of this board, of size `n`, are too few to be dealt
    /// evenly.
    pub fn warning(&self, n: u32) -> Option<String> {
        let shards = self.largest.of() as usize;
        let lots = self.lots;
        let idle_shards = shards.saturating_sub(lots.max(1));
        let ratio_to_mean = self.largest_fraction * shards as f64;
        let outcome = if idle_shards > 0 {
            format!("{idle_shards} get no work")
        } else if ratio_to_mean <= MAX_RATIO_TO_MEAN {
            return None;
        } else {
            format!("the largest has {ratio_to_mean:.1} times the mean work")
        };
        Some(format!(
            "N = {n} has too few units for {shards} shards (only {lots} to share out), so {outcome}; use fewer shards with more \
             threads"
        ))
    }
}
