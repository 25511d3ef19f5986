//! `queens merge`.

use std::{io, path::PathBuf};

use anyhow::bail;
use clap::Args;
use queens::{Checkpoints, Count, Shard, Split, Variant};
use serde::Serialize;

use crate::{
    args::{self, Reporting},
    output::{
        Block, Decimal, Report, Rows, print,
        streams::tell,
        words::{percent, runs_of, span},
    },
    plot::{breakdown, file::Plotting},
    status::Status,
    tables::{
        branches::BranchTable,
        breakdown::Breakdown,
        squares::SquareTable,
        totals::{TableFields, TotalFields, Totals},
    },
};

/// Add up the checkpoints of one count
#[derive(Args, Debug)]
#[command(group = clap::ArgGroup::new("written").multiple(true), after_help = "\
Examples:
  queens merge shards/*.ckpt
  queens merge shards/*.ckpt --output all.ckpt --unique

The status is 3 while units are missing, and 1 if records conflict.")]
pub struct Command {
    /// Checkpoints in any order, from any mix of shard counts
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also write all the records to this one checkpoint
    #[arg(long, value_name = "FILE", group = "written")]
    output: Option<PathBuf>,
    /// Print the table of branches of a count that was split
    #[arg(long, value_name = "1|2", value_parser = args::split, group = "table")]
    branches: Option<Split>,
    /// Print the table of squares of a count that was started with --squares
    #[arg(long, group = "table")]
    squares: bool,
    /// Also count the solutions that are distinct under the eight symmetries
    #[arg(long, group = "table")]
    unique: bool,
    #[command(flatten)]
    plotting: Plotting,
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
        let variant = checkpoints.board().variant();
        if self.unique {
            variant.check_has_classes()?;
        }
        let checkpoint_paths = [&self.files[..], self.output.as_slice()].concat();
        let plot = self.plotting.claim(self.squares || self.branches.is_some(), checkpoint_paths)?;
        let breakdown = self.breakdown(&checkpoints)?;
        if let Some(path) = &self.output {
            match Checkpoints::is_part_of_one(path) {
                true => checkpoints.save(path)?,
                false => self
                    .plotting
                    .protection(self.files.clone())
                    .claim(path)?
                    .save_by(|new| checkpoints.save(new))?,
            }
        }
        let mut plotted = Ok(());
        let mut totals =
            checkpoints.solutions().map(|solutions| Totals::new(n, solutions, whole_board).of(variant));
        if let Some(totals) = &mut totals {
            if let Some(breakdown) = &breakdown {
                totals.compare_first_row(&breakdown.first_row());
                plotted = plot.map_or(Ok(()), |plot| plot.save(breakdown::draw(breakdown)?.as_bytes()));
            }
            if self.unique {
                totals.add_classes(Count::new(n).variant(variant).symmetric()?)?;
            }
        }

        let report = MergeReport::new(&checkpoints, totals.as_ref(), breakdown);
        let Some(totals) = totals else {
            if !self.reporting.quiet {
                print(&report, self.reporting.format);
            }
            tell(format_args!(
                "incomplete: {} done; still to finish: {}",
                percent(checkpoints.share_done()),
                report.to_finish
            ));
            return Ok(Status::Incomplete);
        };
        self.reporting.print(&report, totals.answer());
        if totals.agree_or_tell() { plotted.map(|()| Status::Done) } else { Ok(Status::CheckFailed) }
    }

    /// The table that is asked for, once the count is complete.
    fn breakdown(&self, checkpoints: &Checkpoints) -> Result<Option<Breakdown>, queens::Error> {
        if let Some(split) = self.branches {
            let table = |branches: Vec<_>| BranchTable::new(checkpoints.board().n(), split, &branches);
            return Ok(checkpoints.branches(split)?.map(table).map(Breakdown::Branches));
        }
        // A table of squares is checked even where only its total is wanted.
        let squares = if self.squares || checkpoints.has_squares() { checkpoints.squares()? } else { None };
        Ok(squares.filter(|_| self.squares).map(|squares| Breakdown::Squares(SquareTable::new(&squares))))
    }
}

/// Such as "shards 0,3-5 of 8", with an alternative for each number of shards in the files.
fn shards_to_rerun(unfinished: &[Shard]) -> String {
    let describe = |shards: &[Shard]| {
        let indices: Vec<usize> = shards.iter().map(|shard| shard.index() as usize).collect();
        let dealing = if shards[0].owns_tiles() { ":tiles" } else { "" };
        match (shards[0].of(), indices.len()) {
            (1, _) => "the unsharded count".to_owned(),
            (of, 1) => format!("shard {} of {of}{dealing}", indices[0]),
            (of, _) => format!("shards {} of {of}{dealing}", runs_of(&indices)),
        }
    };
    unfinished
        .chunk_by(|a, b| (a.of(), a.owns_tiles()) == (b.of(), b.owns_tiles()))
        .map(describe)
        .collect::<Vec<_>>()
        .join(", or ")
}

#[derive(Serialize)]
struct MergeReport {
    #[serde(flatten)]
    state: State,
    unfinished_shards: Vec<String>,
    #[serde(flatten)]
    breakdown: Option<Breakdown>,
    #[serde(flatten)]
    table: TableFields,
    /// The same again, as the one row that every report has there.
    results: [Row; 1],
    variant: Variant,
    /// The unfinished shards, in words.
    #[serde(skip)]
    to_finish: String,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    state: State,
    #[serde(flatten)]
    table: TableFields,
    variant: Variant,
}

#[derive(Clone, Serialize)]
struct State {
    n: u32,
    solutions: Option<Decimal>,
    method: &'static str,
    scope: &'static str,
    complete: bool,
    share_done: f64,
    units_done: usize,
    units: usize,
    cpu_seconds: f64,
    #[serde(flatten)]
    total: TotalFields,
}

impl MergeReport {
    fn new(checkpoints: &Checkpoints, totals: Option<&Totals>, breakdown: Option<Breakdown>) -> MergeReport {
        let state = State {
            n: checkpoints.board().n(),
            solutions: totals.map(|totals| Decimal(totals.solutions)),
            method: checkpoints.method().name(),
            scope: if checkpoints.board().is_empty() { "board" } else { "position" },
            complete: totals.is_some(),
            share_done: checkpoints.share_done(),
            units_done: checkpoints.units_done(),
            units: checkpoints.units(),
            cpu_seconds: checkpoints.cpu().as_secs_f64(),
            total: totals.map(Totals::fields).unwrap_or_default(),
        };
        let unfinished = checkpoints.unfinished_shards();
        let table = totals.map(Totals::table_fields).unwrap_or_default();
        MergeReport {
            results: [Row {
                state: state.clone(),
                table: table.clone(),
                variant: checkpoints.board().variant(),
            }],
            variant: checkpoints.board().variant(),
            state,
            unfinished_shards: unfinished.iter().map(Shard::to_string).collect(),
            breakdown,
            table,
            to_finish: shards_to_rerun(&unfinished),
        }
    }
}

impl Report for MergeReport {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let state = &self.state;
        let mut facts = vec![(
            "N",
            format!("{}{}", state.n, if state.scope == "board" { "" } else { ", from a position" }),
        )];
        facts.extend((self.variant != Variant::Plain).then(|| ("variant", self.variant.to_string())));
        match state.solutions {
            Some(solutions) => {
                facts.push(("solutions", solutions.to_string()));
                facts.extend(state.total.class_facts());
                facts.push(("published", state.total.verdict()));
                facts.extend(state.total.has_classes().then(|| ("classes", self.table.verdict())));
            }
            None => {
                facts.extend([("done", percent(state.share_done)), ("to finish", self.to_finish.clone())])
            }
        }
        facts.extend([
            ("method", state.method.to_owned()),
            ("units", format!("{} of {}", state.units_done, state.units)),
            (
                "core-hours",
                format!("{:.3} ({}, over all runs)", state.cpu_seconds / 3600.0, span(state.cpu_seconds)),
            ),
        ]);
        let breakdown = self.breakdown.as_ref().zip(state.solutions);
        breakdown
            .into_iter()
            .flat_map(|(breakdown, total)| breakdown.blocks(total.0, &self.table))
            .chain([Block::Facts(facts)])
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        match &self.breakdown {
            Some(breakdown) => breakdown.rows(rows),
            None => rows.add(&self.results),
        }
    }
}
