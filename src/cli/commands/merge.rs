//! `queens merge`.

use std::{io, path::PathBuf};

use anyhow::ensure;
use clap::Args;
use queens::{Checkpoints, Goal, Merge, ShardState, ShardStatus, Split, Variant};

use crate::cli::{
    args::{self, Reporting, Watching},
    bfile::{TermsFormat, TermsOutput},
    exit::Exit,
    output::{
        Block, Printout, Rows, print,
        streams::tell,
        words::{distinct, percent, position_size, runs_of, span},
    },
    plot::{breakdown, file::Plotting},
    tables,
};

/// Add up the checkpoints of one count
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens merge shards/*.ckpt
  queens merge shards/*.ckpt --output all.ckpt --unique

The status is 3 while units are missing, and 1 if records conflict.")]
pub struct MergeCommand {
    /// Checkpoints in any order, from any mix of shard counts
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also write all the records to this one checkpoint; if it exists, it is merged too
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave out the records that give these units these subtotals, which `queens audit` has found wrong
    #[arg(long, value_name = "UNIT=SUBTOTAL", value_parser = record, value_delimiter = ',')]
    drop: Vec<(usize, u128)>,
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
    reporting: Reporting<TermsFormat>,
    #[command(flatten)]
    watching: Watching,
}

fn record(text: &str) -> Result<(usize, u128), &'static str> {
    let parsed =
        text.split_once('=').and_then(|(unit, subtotal)| unit.parse().ok().zip(subtotal.parse().ok()));
    parsed.ok_or("write a unit's number, =, and its wrong subtotal, as in 12=3456")
}

/// Reads `files`, and passes their warnings on.
pub fn read(files: &[PathBuf]) -> anyhow::Result<Checkpoints> {
    Ok(Checkpoints::read(files).inspect(tell_warnings)?)
}

fn tell_warnings(checkpoints: &Checkpoints) {
    for warning in checkpoints.warnings() {
        tell(format_args!("warning: {warning}"));
    }
}

/// Names every conflict, and says whether there is any.
pub fn tell_conflicts(checkpoints: &Checkpoints) -> bool {
    let conflicts = checkpoints.conflicts();
    conflicts.iter().for_each(|conflict| tell(format_args!("error: {conflict}")));
    conflicts
        .iter()
        .take(1)
        .for_each(|_| tell("note: `queens audit` on these files says which records are right"));
    !conflicts.is_empty()
}

impl MergeCommand {
    pub fn run(&self) -> anyhow::Result<Exit> {
        let writes = self.output.is_some() || self.plotting.plot.is_some();
        ensure!(writes || !self.plotting.overwrite, "--overwrite is given, but no file is written");
        let mut checkpoints = match &self.output {
            Some(output) => Checkpoints::read_with_output(&self.files, output).inspect(tell_warnings)?,
            None => read(&self.files)?,
        };
        distinct(&self.drop)
            .into_iter()
            .try_for_each(|&(unit, subtotal)| checkpoints.discard(unit, subtotal))?;
        let flagged = if self.squares {
            Goal::Squares
        } else if self.unique {
            Goal::Unique
        } else {
            Goal::Solutions
        };
        let goal = self.branches.map_or(flagged, Goal::Branches);
        checkpoints.check_goal(goal)?;
        let output = self.reporting.output(checkpoints.sequence(goal), checkpoints.board().n())?;
        let plot = self.plotting.claim(goal, [&self.files[..], self.output.as_slice()].concat())?;
        if tell_conflicts(&checkpoints) {
            return Ok(Exit::CheckFailed);
        }
        match &self.output {
            // A checkpoint needs no --overwrite, since it loses no record that --drop does not name.
            Some(path) if Checkpoints::is_part_of_one(path)? => checkpoints.save(path)?,
            Some(path) => {
                let claim = self.plotting.protection(self.files.clone()).claim(path)?;
                claim.save(checkpoints.to_text()?.as_bytes())?;
            }
            None => {}
        }
        let label = "The symmetric solutions".to_owned();
        let merge = self
            .watching
            .start(self.reporting.quiet)
            .watch(label, |observe| checkpoints.merge(goal, observe))?;
        let Some(report) = &merge.report else {
            if let TermsOutput::Usual(Reporting { format, quiet: false }) = output {
                print(&merge, format);
            }
            let method = checkpoints
                .unusual_method()
                .map(|method| format!("; a shard without a file needs --method {method}"));
            let (done, rest) = (percent(checkpoints.share_done()), shards_to_rerun(&checkpoints));
            tell(format_args!(
                "incomplete: {done} done; still to finish: {rest}{}",
                method.unwrap_or_default()
            ));
            tell(
                "note: to deal what is left afresh, merge with --output FILE, and count new shards with --skip FILE",
            );
            return Ok(Exit::Incomplete);
        };
        let plotted = plot.map_or(Ok(()), |plot| plot.save(breakdown::draw(report)?.as_bytes()));
        match output {
            TermsOutput::Usual(reporting) => reporting.print(&merge, tables::answer(report)),
            TermsOutput::Bfile(mut bfile) => bfile.add(report),
        }
        Exit::of_checks(tables::tell_differences(report), plotted.err())
    }
}

/// Such as "shards 0,3-5 of 8", with an alternative for each dealing in the files.
fn shards_to_rerun(checkpoints: &Checkpoints) -> String {
    let status = checkpoints.status();
    let mut dealings: Vec<(_, Vec<usize>)> = Vec::new();
    for ShardStatus { shard, skipped, state, .. } in status.shards() {
        dealings.extend((shard.index() == 0).then(|| ((shard, skipped), Vec::new())));
        let (_, unfinished) = dealings.last_mut().expect("one that began with shard 0");
        unfinished.extend((state != ShardState::Done).then_some(shard.index() as usize));
    }
    let alternatives =
        dealings.iter().filter(|(_, indices)| !indices.is_empty()).map(|((first, skipped), indices)| {
            let tiles = if first.owns_tiles() { ":tiles" } else { "" };
            let shards = match (first.of(), indices.len()) {
                (1, _) => "the unsharded count".to_owned(),
                (of, 1) => format!("shard {} of {of}{tiles}", indices[0]),
                (of, _) => format!("shards {} of {of}{tiles}", runs_of(indices)),
            };
            shards + &skipped.map(|units| format!(" with {units} units skipped")).unwrap_or_default()
        });
    let alternatives = Vec::from_iter(alternatives);
    if alternatives.is_empty() {
        "the units that were skipped".to_owned()
    } else {
        alternatives.join(", or ")
    }
}

impl Printout for Merge<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let (checkpoints, board) = (self.checkpoints, self.checkpoints.board());
        let mut facts =
            vec![("N", format!("{}{}", board.n(), if board.is_empty() { "" } else { ", from a position" }))];
        if !board.is_empty() {
            facts.push(("position", position_size(board.queens().len(), board.blocked().len())));
        }
        facts.extend((board.variant() != Variant::Plain).then(|| ("variant", board.variant().to_string())));
        facts.extend(checkpoints.turn().map(|turn| ("symmetric", turn.to_string())));
        facts.extend(match &self.report {
            Some(report) => [tables::counts(report), tables::verdicts(report)].concat(),
            None => {
                vec![("done", percent(checkpoints.share_done())), ("to finish", shards_to_rerun(checkpoints))]
            }
        });
        let cpu = checkpoints.cpu().as_secs_f64();
        let [twice, apart] = [self.evidence.counted_twice, self.evidence.counted_apart].map(percent);
        facts.extend([
            ("method", checkpoints.method().to_string()),
            ("units", format!("{} of {}", checkpoints.units_done(), checkpoints.units())),
            ("counted twice", format!("{twice} of the units, and {apart} on different hosts or back ends")),
            ("core-hours", format!("{:.3} ({}, over all runs)", cpu / 3600.0, span(cpu))),
        ]);
        self.report.iter().flat_map(tables::breakdown).chain([Block::Facts(facts)])
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        match self.report.as_ref().filter(|report| tables::has_breakdown(report)) {
            Some(report) => tables::rows(report, rows),
            None => rows.add([&serde_json::to_value(self)?["results"][0]]),
        }
    }
}
