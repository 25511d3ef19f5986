//! `queens count`.

pub(super) mod branches;
mod entry;
mod levels;
pub(super) mod totals;

use std::{path::PathBuf, time::Duration};

use anyhow::Context;
use clap::Args;
use entry::Entry;
use queens::{Board, Count, ErrorKind, Scope, Shard, Split};
use totals::Totals;

use crate::{
    Status,
    args::{self, Algorithm, Maybe, Reporting, Sizes, Threads, Watching},
    boards::Position,
    output::{command_line, percent, say, tell},
    progress::Progress,
    stop::Stop,
};

/// Count the solutions for N, or for each N in a range
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens count 20
  queens count 1..16 --format csv
  queens count 12 --branches 1
  queens count 14 --unique
  queens count 8 --queen a1 --block c2
  queens count 24 --shard 0/16 --checkpoint 0.ckpt --time-limit 90m")]
pub struct Command {
    /// The board size from 0 to 32, or an inclusive range A..B
    #[arg(value_name = "N", allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    #[command(flatten)]
    algorithm: Algorithm,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    watching: Watching,
    /// Print the table of branches, by the queens of the first one or two rows
    #[arg(long, value_name = "1|2", value_parser = args::split, group = "table", help_heading = "Other counts")]
    branches: Option<Split>,
    /// Also count the solutions that are distinct under the eight symmetries
    #[arg(long, group = "table", help_heading = "Other counts")]
    unique: bool,
    /// Count the nodes at each level of the plain row-by-row tree
    #[arg(long, group = "table", help_heading = "Other counts")]
    levels: bool,
    /// Count the solutions whose white queens are in exactly these rows; bit 0 is the top row
    #[arg(long, value_name = "0xMASK", value_parser = row_set, group = "table", help_heading = "Other counts")]
    rowset: Option<u32>,
    /// Save each finished unit in FILE, and resume from it
    #[arg(long, value_name = "FILE", help_heading = "Long counts")]
    checkpoint: Option<PathBuf>,
    /// Count only shard I of K, with I from 0; `queens merge` adds the shards up
    #[arg(long, value_name = "I/K", requires = "checkpoint", help_heading = "Long counts")]
    shard: Option<Shard>,
    /// Stop and save after this long, as in 90m, with status 3
    #[arg(long, value_name = "TIME", value_parser = args::duration, help_heading = "Long counts")]
    time_limit: Option<Duration>,
    #[command(flatten)]
    position: Position,
}

fn row_set(text: &str) -> Result<u32, String> {
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let mask = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    mask.ok_or_else(|| "a row set is a hexadecimal mask of at most 32 rows, as in 0x1b99".to_owned())
}

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let (sizes, position) = self.boards()?;
        let cancel = stop.graceful();
        if let Some(limit) = self.time_limit {
            stop.after(limit)?;
        }
        let request = |n| self.request(n, position.clone()).cancel(cancel.clone());
        let mut progress = self.watching.start(self.reporting.quiet);
        if self.levels {
            return levels::run(&sizes, request, &self.reporting, &mut progress);
        }
        if sizes.is_range {
            // Whatever the last board would be refused for, or warned of, comes before the first.
            progress.warn_if_long(request(sizes.largest()).forecast()?);
        }
        if self.unique && position.is_some() {
            anyhow::bail!("--unique counts symmetry classes of the empty board, not of a position");
        }

        let mut entries = Vec::new();
        let counted = sizes.range.clone().try_for_each(|n| {
            let entry = self.count(n, &request(n), &mut progress)?;
            if self.reporting.quiet {
                say(if sizes.is_range { format!("{n} {}", entry.answer()) } else { entry.answer() })?;
            }
            entries.push(entry);
            anyhow::Ok(())
        });
        if !self.reporting.quiet && !entries.is_empty() {
            entry::figures(&entries, self.branches).print(self.reporting.format)?;
        }
        let agreed = entries
            .iter()
            .filter_map(|entry| entry.totals.as_ref())
            .filter(|totals| !totals.agree_or_tell())
            .count()
            == 0;
        // A wrong count matters more than whatever stopped the range.
        counted.or_else(|error| if agreed { Err(error) } else { Ok(()) })?;
        Ok(Status::of_check(agreed))
    }

    /// The sizes to count, and the position if there is one.
    fn boards(&self) -> anyhow::Result<(Sizes, Option<Board>)> {
        let for_one_board = [
            (self.position.is_given(), "a position"),
            (self.checkpoint.is_some(), "a checkpoint"),
            (self.rowset.is_some(), "a row set"),
        ];
        let n = match (&self.sizes, for_one_board.iter().find(|(given, _)| *given)) {
            (Some(sizes), None) => return Ok((sizes.clone(), None)),
            (Some(sizes), Some((_, what))) => Some(sizes.single(what)?),
            (None, _) => None,
        };
        let (n, position) = self.position.read(n)?;
        Ok((Sizes::one(n), position))
    }

    fn request(&self, n: u32, position: Option<Board>) -> Count {
        (self.algorithm.count(n))
            .maybe(self.threads.threads, Count::threads)
            .maybe(self.branches, Count::branches)
            .maybe(self.rowset, Count::row_set)
            .maybe(self.checkpoint.clone(), Count::checkpoint)
            .maybe(self.shard, Count::shard)
            .maybe(position, Count::position)
    }

    fn count(&self, n: u32, request: &Count, progress: &mut Progress) -> anyhow::Result<Entry> {
        let report = match progress.watch(format!("N = {n}"), |observe| request.run_with(observe)) {
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                let advice = match &self.checkpoint {
                    Some(path) => format!(
                        "the finished units are saved in {}; to resume, run again: {}",
                        path.display(),
                        command_line()
                    ),
                    None => "nothing is saved without --checkpoint FILE".to_owned(),
                };
                tell(format_args!("N = {n} is {} done; {advice}", percent(progress.done)));
                return Err(error.into());
            }
            other => other?,
        };
        if let Scope::Shard(shard) = report.scope {
            let option = match self.branches {
                Some(split) => format!(" --branches {}", split.rows()),
                None => if self.unique { " --unique" } else { "" }.to_owned(),
            };
            if !self.reporting.quiet {
                tell(format_args!(
                    "shard {shard} is done; `queens merge{option} FILE...` adds it to the others"
                ));
            }
            return Ok(Entry { report, totals: None });
        }
        let totals = Totals::new(n, report.solutions, report.scope == Scope::Board);
        let totals = if self.unique {
            totals.with_classes(request).context("counting the symmetric solutions")?
        } else {
            totals
        };
        Ok(Entry { report, totals: Some(totals) })
    }
}
