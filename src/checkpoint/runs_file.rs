//! Reads `NAME.runs`, which lists the runs of a checkpoint of format 1 or 2 by the lines of their records.

use std::{fs::File, io::Read, path::Path};

use serde_json::Value;

use super::{
    record::Record,
    run::{Run, RunId},
};

const MAGIC: &str = "queens-runs format=1";

/// Whether the file at `path` is such a list, and so no checkpoint.
pub(crate) fn is_runs_file(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    // Reading from a pipe would take the start of a checkpoint out of it.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC.as_bytes()
}

/// Gives the runs that are listed beside `checkpoint`, and names them in its old `records`, each with its line.
pub(super) fn attribute(checkpoint: &Path, records: &mut [(usize, Record)]) -> Vec<Run> {
    let path = checkpoint.canonicalize().unwrap_or_default().with_added_extension("runs");
    let text =
        if is_runs_file(&path) { std::fs::read_to_string(path).unwrap_or_default() } else { String::new() };
    let (mut runs, mut records) = (Vec::new(), records);
    for (first_line, run) in text.lines().rev().filter_map(parse) {
        let (earlier, own) = records.split_at_mut(records.partition_point(|&(line, _)| line < first_line));
        // In those formats a record has the wall time of all the runs so far.
        let before = earlier.iter().map(|(_, record)| record.wall).max().unwrap_or_default();
        // Such a run only copied records from other files.
        let run = Some(run).filter(|run| run.counter != "merge");
        for (_, record) in own {
            (record.wall, record.run) = (record.wall.saturating_sub(before), run.as_ref().map(|run| run.id));
        }
        runs.extend(run);
        records = earlier;
    }
    runs
}

fn parse(line: &str) -> Option<(usize, Run)> {
    let fields: Value = serde_json::from_str(line).ok()?;
    // Every copy of the list gives a run the same name.
    let id = RunId(crc32fast::hash(line.as_bytes()).into());
    Some((fields["first_line"].as_u64()?.try_into().ok()?, Run::from_fields(id, &fields)?))
}
