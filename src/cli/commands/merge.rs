//! `queens merge` adds up the checkpoints of one count, or says what is still missing.
//!
//! A count is cut into *units*, and a checkpoint has a *record* of the subtotal of each finished one. The
//! units can be dealt to *shards*, which are counted apart, each into a checkpoint of its own.
//! docs/long-counts.md follows such a count from start to end.

use std::{io, path::PathBuf};

use anyhow::{bail, ensure};
use clap::Args;
use queens::{Checkpoints, CrossCheck, Goal, Merge, Shard, ShardState, Split, Variant};

use super::cross_check;
use crate::cli::{
    args::{OutputOptions, ProgressOption},
    bfile::{TermsFormat, TermsOutput},
    checkpoints::{self, tell_conflicts, tell_warnings},
    exit::Exit,
    output::{
        Block, Printout, Rows, print,
        streams::tell,
        words::{distinct, number_ranges, percent, position_size, span},
    },
    parse,
    plot::{breakdown, file::PlotOptions},
    tables,
};

/// Add up the checkpoints of one count
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens merge shards/*.ckpt
  queens merge shards/*.ckpt --output all.ckpt --unique
  queens merge by-shapes/*.ckpt by-parity/*.ckpt

Counts of one board by different methods are compared with each other.
The status is 3 while units are missing, and 1 if records conflict or methods differ.")]
pub struct MergeCommand {
    /// Checkpoints in any order, from any mix of shard counts
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also write all the records to this one checkpoint; if it exists, it is merged too
    #[arg(long = "output", value_name = "FILE")]
    output_file: Option<PathBuf>,
    /// Leave out the records that give these units these subtotals, which `queens audit` has found wrong
    #[arg(long, value_name = "UNIT=SUBTOTAL", value_parser = parse_wrong_record, value_delimiter = ',')]
    drop: Vec<WrongRecord>,
    /// Print the table of branches of a count that was split
    #[arg(long, value_name = "1|2", value_parser = parse::split, group = "table")]
    branches: Option<Split>,
    /// Print the table of squares of a count that was started with --squares
    #[arg(long, group = "table")]
    squares: bool,
    /// Also count the solutions that are distinct under the eight symmetries
    #[arg(long, group = "table")]
    unique: bool,
    #[command(flatten)]
    plotting: PlotOptions,
    #[command(flatten)]
    output: OutputOptions<TermsFormat>,
    #[command(flatten)]
    progress: ProgressOption,
}

/// A record that `--drop` names.
#[derive(Clone, Copy, Debug, PartialEq)]
struct WrongRecord {
    unit: usize,
    subtotal: u128,
}

/// Parses `UNIT=SUBTOTAL`.
fn parse_wrong_record(text: &str) -> Result<WrongRecord, &'static str> {
    let record = text.split_once('=').and_then(|(unit, subtotal)| {
        Some(WrongRecord { unit: unit.parse().ok()?, subtotal: subtotal.parse().ok()? })
    });
    record.ok_or("write a unit's number, =, and its wrong subtotal, as in 12=3456")
}

impl MergeCommand {
    /// Merges the checkpoints. The file of `--output` is written even if units are missing, but not if
    /// records conflict.
    pub fn run(&self) -> anyhow::Result<Exit> {
        let writes_a_file = self.output_file.is_some() || self.plotting.plot.is_some();
        ensure!(writes_a_file || !self.plotting.overwrite, "--overwrite is given, but no file is written");
        let checkpoints = match self.read_checkpoints() {
            Ok(checkpoints) => checkpoints,
            // Files by several methods are not of one count, but they can still be set against each other.
            Err(refusal) => return self.compare_methods(refusal),
        };
        let goal = self.goal();
        checkpoints.check_goal(goal)?;
        let output = self.output.choose(checkpoints.sequence(goal), checkpoints.board().n())?;
        let checkpoint_files = self.files.iter().chain(&self.output_file).cloned().collect();
        let plot = self.plotting.claim(goal, checkpoint_files)?;
        if tell_conflicts(&checkpoints) {
            return Ok(Exit::CheckFailed);
        }
        self.write_output_file(&checkpoints)?;

        // The only part of a merge that counts anything, and so shows progress, is that for `--unique`.
        let mut progress = self.progress.start(self.output.quiet);
        let merge = progress
            .watch("The symmetric solutions".to_owned(), |observe| checkpoints.merge(goal, observe))?;
        let Some(report) = &merge.report else {
            if let TermsOutput::Usual(OutputOptions { format, quiet: false }) = output {
                print(&merge, format);
            }
            tell_what_is_missing(&checkpoints);
            return Ok(Exit::Incomplete);
        };

        let plotted = plot.map_or(Ok(()), |plot| plot.save(breakdown::draw(report)?.as_bytes()));
        match output {
            TermsOutput::Usual(options) => options.print(&merge, tables::quiet_answer(report)),
            TermsOutput::Bfile(mut bfile) => bfile.add(report),
        }
        Ok(Exit::after_checks(tables::tell_differences(report), plotted.err()))
    }

    /// Compares the counts in the files if they are by several methods, and otherwise fails with the `refusal` to merge
    /// them.
    fn compare_methods(&self, refusal: anyhow::Error) -> anyhow::Result<Exit> {
        let Some(counts) = CrossCheck::read(&self.files)? else { return Err(refusal) };
        let needs_one_count = self.output_file.is_some()
            || !self.drop.is_empty()
            || self.goal() != Goal::Solutions
            || self.plotting.plot.is_some();
        let first = &counts.counts[0];
        match self.output.choose(first.sequence(Goal::Solutions), first.board().n())? {
            TermsOutput::Usual(output) if !needs_one_count => cross_check::run(&counts, output, refusal),
            _ => bail!(
                "these files are by several methods, so only their totals can be compared; for anything more, merge each method's files alone"
            ),
        }
    }

    /// Reads the files, and that of `--output` if it is a checkpoint already. The records of `--drop` are
    /// left out.
    fn read_checkpoints(&self) -> anyhow::Result<Checkpoints> {
        let mut checkpoints = match &self.output_file {
            Some(path) => Checkpoints::read_with_output(&self.files, path).inspect(tell_warnings)?,
            None => checkpoints::read(&self.files)?,
        };
        for record in distinct(&self.drop) {
            checkpoints.discard(record.unit, record.subtotal)?;
        }
        Ok(checkpoints)
    }

    fn goal(&self) -> Goal {
        if let Some(split) = self.branches {
            Goal::Branches(split)
        } else if self.squares {
            Goal::Squares
        } else if self.unique {
            Goal::Unique
        } else {
            Goal::Solutions
        }
    }

    /// Writes all the records to the file of `--output`, if there is one.
    fn write_output_file(&self, checkpoints: &Checkpoints) -> anyhow::Result<()> {
        let Some(path) = &self.output_file else { return Ok(()) };
        if Checkpoints::is_part_of_one(path)? {
            // A checkpoint needs no `--overwrite`. It was read with the others, so it loses no record that
            // `--drop` does not name.
            checkpoints.save(path)?;
        } else {
            let claim = self.plotting.protection(self.files.clone()).claim(path)?;
            claim.save(checkpoints.to_text()?.as_bytes())?;
        }
        Ok(())
    }
}

/// Tells the user how far an unfinished count has come, and how to finish it.
fn tell_what_is_missing(checkpoints: &Checkpoints) {
    let done = percent(checkpoints.share_done());
    let mut message = format!("incomplete: {done} done; still to finish: {}", shards_to_finish(checkpoints));
    if let Some(method) = checkpoints.unusual_method() {
        message += &format!("; a shard without a file needs --method {method}");
    }
    tell(message);
    tell(
        "note: to divide what is left among new shards, merge with --output FILE, and count them with --skip FILE",
    );
}

/// One way in which the files deal a count's units to shards. They may have several, such as 8 shards and 3.
struct Sharding {
    /// Shard 0, which also tells how many shards there are and whether they own whole tiles.
    first: Shard,
    /// The number of units that `--skip` left out before the rest were dealt.
    skipped_units: Option<usize>,
    /// The indices of the shards that have work left.
    unfinished: Vec<usize>,
}

impl Sharding {
    /// Names the unfinished shards, as in "shards 0,3-5 of 8".
    fn describe_unfinished(&self) -> String {
        let shards = self.first.of();
        let mut text = if shards == 1 {
            "the unsharded count".to_owned()
        } else {
            let noun = if self.unfinished.len() == 1 { "shard" } else { "shards" };
            let tiles = if self.first.owns_tiles() { ":tiles" } else { "" };
            format!("{noun} {} of {shards}{tiles}", number_ranges(&self.unfinished))
        };
        if let Some(units) = self.skipped_units {
            text += &format!(" with {units} units skipped");
        }
        text
    }
}

/// Names the shards that would finish the count, with an alternative for each [`Sharding`] in the files.
pub(super) fn shards_to_finish(checkpoints: &Checkpoints) -> String {
    let mut shardings: Vec<Sharding> = Vec::new();
    // The shards come one sharding after another, each from its shard 0.
    for status in checkpoints.status().shards() {
        if status.shard.index() == 0 {
            shardings.push(Sharding {
                first: status.shard,
                skipped_units: status.skipped,
                unfinished: Vec::new(),
            });
        }
        let sharding = shardings.last_mut().expect("one that began with shard 0");
        if status.state != ShardState::Done {
            sharding.unfinished.push(status.shard.index() as usize);
        }
    }
    let alternatives: Vec<String> = shardings
        .iter()
        .filter(|sharding| !sharding.unfinished.is_empty())
        .map(Sharding::describe_unfinished)
        .collect();
    // If every shard is done, the missing units must be among those that were never dealt.
    if alternatives.is_empty() {
        "the units that were skipped".to_owned()
    } else {
        alternatives.join(", or ")
    }
}

impl Printout for Merge<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let checkpoints = self.checkpoints;
        let mut facts = describe_what_is_counted(checkpoints);
        if let Some(report) = &self.report {
            facts.extend(tables::counts(report));
            facts.extend(tables::verdicts(report));
        } else {
            facts.push(("done", percent(checkpoints.share_done())));
            facts.push(("to finish", shards_to_finish(checkpoints)));
        }
        let cpu_seconds = checkpoints.cpu().as_secs_f64();
        let twice = percent(self.evidence.counted_twice);
        let apart = percent(self.evidence.counted_apart);
        facts.extend([
            ("method", checkpoints.method().to_string()),
            ("units", format!("{} of {}", checkpoints.units_done(), checkpoints.units())),
            ("counted twice", format!("{twice} of the units, and {apart} on different hardware")),
            ("core-hours", format!("{:.3} ({}, over all runs)", cpu_seconds / 3600.0, span(cpu_seconds))),
            ("digest", checkpoints.digest()),
        ]);

        let mut blocks = self.report.as_ref().map(tables::breakdown).unwrap_or_default();
        blocks.push(Block::Facts(facts));
        blocks
    }

    /// Adds the table of branches or squares if there is one, and otherwise the one row of the JSON.
    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        match &self.report {
            Some(report) if tables::has_breakdown(report) => tables::add_rows(report, rows),
            _ => rows.add([&serde_json::to_value(self)?["results"][0]]),
        }
    }
}

/// Returns the size of the board, and whatever makes the count differ from that of all its plain solutions.
pub(super) fn describe_what_is_counted(checkpoints: &Checkpoints) -> Vec<(&'static str, String)> {
    let board = checkpoints.board();
    let mut facts = Vec::new();
    if board.is_empty() {
        facts.push(("N", board.n().to_string()));
    } else {
        facts.push(("N", format!("{}, from a position", board.n())));
        facts.push(("position", position_size(board.queens().len(), board.blocked().len())));
    }
    if board.variant() != Variant::Plain {
        facts.push(("variant", board.variant().to_string()));
    }
    if let Some(turn) = checkpoints.turn() {
        facts.push(("symmetric", turn.to_string()));
    }
    facts
}
