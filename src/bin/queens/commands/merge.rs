//! `queens merge`.

use std::path::PathBuf;

use anyhow::bail;
use clap::Args;
use queens::{Checkpoints, Count, Split};
use serde_json::{Value, json};

use super::count::{branches, totals::Totals};
use crate::{
    Status,
    args::{self, Reporting},
    output::{Figures, facts, joined, percent, runs_of, say, span, tell},
};

/// Add up the checkpoints of one count, or see how far it has come
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens merge shards/*.ckpt
  queens merge shards/*.ckpt --output all.ckpt --unique

The status is 3 while units are missing, and 1 if records conflict.")]
pub struct Command {
    /// Checkpoints in any order, from any mix of shard counts
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also write all the records to this one checkpoint
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the table of branches of a count that was split
    #[arg(long, value_name = "1|2", value_parser = args::split)]
    branches: Option<Split>,
    /// Also count the solutions that are distinct under the eight symmetries
    #[arg(long, conflicts_with = "branches")]
    unique: bool,
    #[command(flatten)]
    reporting: Reporting,
}

/// Reads `files`, and passes their warnings on.
pub fn read(files: &[PathBuf]) -> anyhow::Result<Checkpoints> {
    let checkpoints = Checkpoints::read(files)?;
    checkpoints.warnings().iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    Ok(checkpoints)
}

impl Command {
    pub fn run(&self) -> anyhow::Result<Status> {
        let checkpoints = read(&self.files)?;
        let (n, whole_board) = (checkpoints.board().n(), checkpoints.board().is_empty());
        if self.unique && !whole_board {
            bail!(
                "--unique counts symmetry classes of the empty board, and these checkpoints are of a position"
            );
        }
        let branches = self.branches.map(|split| checkpoints.branches(split)).transpose()?.flatten();
        if let Some(path) = &self.output {
            checkpoints.save(path)?;
        }
        let mut totals = checkpoints.solutions().map(|solutions| Totals::new(n, solutions, whole_board));
        if self.unique {
            totals = totals.map(|totals| totals.with_classes(&Count::new(n))).transpose()?;
        }

        let rerun = shards_to_rerun(&checkpoints);
        let mut figures = figures(&checkpoints, totals.as_ref(), &rerun);
        if let Some((split, branches)) = self.branches.zip(branches) {
            let branches = branches::figures(n, split, &branches);
            figures.table = format!("{}\n\n{}", branches.table, figures.table);
            (figures.json["branches"], figures.rows) = (branches.json, branches.rows);
        }
        match (&totals, self.reporting.quiet) {
            (_, false) => figures.print(self.reporting.format)?,
            (Some(totals), true) => say(totals.answer())?,
            (None, true) => {}
        }
        let Some(totals) = totals else {
            tell(format_args!(
                "incomplete: {} done; still to finish: {rerun}",
                percent(checkpoints.share_done())
            ));
            return Ok(Status::Incomplete);
        };
        Ok(Status::of_check(totals.agree_or_tell()))
    }
}

/// Such as "shards 0,3-5 of 8", with an alternative for each number of shards in the files.
fn shards_to_rerun(checkpoints: &Checkpoints) -> String {
    let describe = |shards: &[queens::Shard]| {
        let indices: Vec<usize> = shards.iter().map(|shard| shard.index() as usize).collect();
        match (shards[0].of(), indices.len()) {
            (1, _) => "the unsharded count".to_owned(),
            (of, 1) => format!("shard {} of {of}", indices[0]),
            (of, _) => format!("shards {} of {of}", runs_of(&indices)),
        }
    };
    checkpoints
        .unfinished_shards()
        .chunk_by(|a, b| a.of() == b.of())
        .map(describe)
        .collect::<Vec<_>>()
        .join(", or ")
}

fn figures(checkpoints: &Checkpoints, totals: Option<&Totals>, rerun: &str) -> Figures {
    let (board, cpu) = (checkpoints.board(), checkpoints.cpu().as_secs_f64());
    let mut lines =
        vec![("N", format!("{}{}", board.n(), if board.is_empty() { "" } else { ", from a position" }))];
    match totals {
        Some(totals) => {
            lines.push(("solutions", totals.solutions.to_string()));
            lines.extend(totals.class_facts());
            lines.push(("published", totals.verdict()));
        }
        None => lines.extend([("done", percent(checkpoints.share_done())), ("to finish", rerun.to_owned())]),
    }
    lines.extend([
        ("method", checkpoints.method().to_string()),
        ("units", format!("{} of {}", checkpoints.units_done(), checkpoints.units())),
        ("core-hours", format!("{:.3} ({}, over all runs)", cpu / 3600.0, span(cpu))),
    ]);
    let state = json!({
        "n": board.n(),
        "solutions": totals.map(|totals| totals.solutions.to_string()),
        "method": checkpoints.method().name(),
        "scope": if board.is_empty() { "board" } else { "position" },
        "complete": totals.is_some(),
        "share_done": checkpoints.share_done(),
        "units_done": checkpoints.units_done(),
        "units": checkpoints.units(),
        "cpu_seconds": cpu,
    });
    let row = joined(state, Totals::fields(totals));
    let shards: Vec<Value> =
        checkpoints.unfinished_shards().iter().map(|shard| shard.to_string().into()).collect();
    Figures {
        table: facts(&lines),
        json: joined(row.clone(), json!({ "unfinished_shards": shards })),
        rows: vec![row],
    }
}
