//! How each shard of a count is doing.

use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

use super::{Checkpoints, progress::seconds};
use crate::{Run, Shard, checkpoint::Activity, names::named};

/// Whether a shard is being counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShardState {
    /// It has work left, and no file.
    Unstarted,
    /// A live process is writing its file.
    Running,
    /// It has a file and work left, but its process has ended or hangs.
    Stalled,
    /// Every one of its units has a record, in some file.
    Done,
}

named!(ShardState, "state", Unstarted = "unstarted", Running = "running", Stalled = "stalled", Done = "done");

/// One shard, as the files show it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShardStatus {
    /// Which it is.
    pub shard: Shard,
    /// Whether it is being counted.
    pub state: ShardState,
    /// From 0 to 1, weighted by cost.
    pub share_done: f64,
    /// The CPU time of its recorded units.
    pub cpu: Duration,
    /// The CPU time of the others, at the pace of all the count's records; `None` before there is one.
    pub cpu_left: Option<Duration>,
    /// When its file last got a record.
    pub last_record: Option<SystemTime>,
    /// The runs on its file, in order, as far as they were recorded.
    pub runs: Vec<Run>,
}

/// A count that may be under way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// Every shard of each dealing among the files, with a file or not.
    pub shards: Vec<ShardStatus>,
    /// The CPU time that the whole count still needs, as for a shard.
    pub cpu_left: Option<Duration>,
    /// The wall time that it still needs, if as many shards keep running as do now. `None` while no
    /// running shard has finished a unit.
    pub time_left: Option<Duration>,
}

/// The modelled cost of some units that have a record and of those that have none, and the former's CPU time.
#[derive(Clone, Copy, Default)]
struct Work {
    done: f64,
    left: f64,
    units_left: usize,
    cpu: Duration,
}

impl Checkpoints {
    /// How each shard was doing when the files were read.
    pub fn status(&self) -> Status {
        let add = |work: &mut Work, unit: usize| match self.ledger.get(unit) {
            Some(record) => {
                (work.done, work.cpu) = (work.done + self.costs[unit], work.cpu + record.tally.cpu)
            }
            None => (work.left, work.units_left) = (work.left + self.costs[unit], work.units_left + 1),
        };
        let mut whole = Work::default();
        (0..self.units()).for_each(|unit| add(&mut whole, unit));
        let cpu_left = |work: &Work| match work.units_left {
            0 => Some(Duration::ZERO),
            _ => (whole.done > 0.0).then(|| seconds(work.left * whole.cpu.as_secs_f64() / whole.done)),
        };
        // Of several files for one shard, such as a copy, the one that is running or was written last.
        let mut files: Vec<&Activity> = self.files.iter().collect();
        files.sort_by_key(|file| (file.is_running, file.last_record));
        let files: BTreeMap<Shard, &Activity> = files.into_iter().map(|file| (file.shard, file)).collect();

        let (mut shards, mut rate, mut slowest) = (Vec::new(), 0.0, 0f64);
        for first in &self.dealings {
            let mut works = vec![Work::default(); first.of() as usize];
            self.units
                .dealing(first.owns_tiles())
                .deal(first.of())
                .for_each(|(unit, index)| add(&mut works[index as usize], unit));
            for (shard, work) in (0..).map(|index| first.sibling(index)).zip(works) {
                let file = files.get(&shard);
                let state = match file {
                    _ if work.units_left == 0 => ShardState::Done,
                    None => ShardState::Unstarted,
                    Some(file) if file.is_running => ShardState::Running,
                    Some(_) => ShardState::Stalled,
                };
                if let Some(Activity { recent: (units, elapsed), .. }) =
                    file.filter(|_| state == ShardState::Running)
                {
                    let own_rate =
                        units.iter().map(|&unit| self.costs[unit]).sum::<f64>() / elapsed.as_secs_f64();
                    if own_rate.is_normal() {
                        (rate, slowest) = (rate + own_rate, slowest.max(work.left / own_rate));
                    }
                }
                shards.push(ShardStatus {
                    shard,
                    state,
                    share_done: if work.units_left == 0 { 1.0 } else { work.done / (work.done + work.left) },
                    cpu: work.cpu,
                    cpu_left: cpu_left(&work),
                    last_record: file.and_then(|file| file.last_record),
                    runs: file.map_or_else(Vec::new, |file| file.runs.clone()),
                });
            }
        }
        // Shards do not help each other, so the count ends no sooner than its slowest.
        let time_left = if whole.units_left == 0 {
            Some(Duration::ZERO)
        } else {
            (rate > 0.0).then(|| seconds(slowest.max(whole.left / rate)))
        };
        Status { shards, cpu_left: cpu_left(&whole), time_left }
    }
}
