//! What a checkpoint and the files beside it say of the work on its shard.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use super::{Contents, Run, lock::has_writer, runs};
use crate::Shard;

pub(crate) struct Activity {
    pub shard: Shard,
    pub is_running: bool,
    pub last_record: Option<SystemTime>,
    pub runs: Vec<Run>,
    /// The units of its last run, and how long that has been going.
    pub recent: (Vec<usize>, Duration),
}

impl Activity {
    pub fn read(path: &Path, shard: Shard, contents: &Contents) -> Activity {
        let runs = runs::read(path);
        let first_line = runs.last().map_or(0, |run| run.first_line);
        let units = contents
            .records
            .iter()
            .filter(|(line, _)| *line >= first_line)
            .map(|(_, record)| record.unit)
            .collect();
        // A file of release 1.0.0 has no list of runs, but its records have the time of them all.
        let of_all_runs = || contents.records.iter().map(|(_, record)| record.wall).max().unwrap_or_default();
        let elapsed = runs.last().map_or_else(of_all_runs, |run| run.started.elapsed().unwrap_or_default());
        let last_record =
            path.metadata().and_then(|found| found.modified()).ok().filter(|_| !contents.records.is_empty());
        Activity { shard, is_running: has_writer(path), last_record, runs, recent: (units, elapsed) }
    }
}
