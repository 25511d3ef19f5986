//! `queens count`.

mod each_size;
mod levels;
mod report;
mod symmetric;

use std::time::Duration;

use anyhow::{Context, bail};
use clap::Args;
use queens::{Count, ErrorKind, MAX_N, Method, Scope};
use report::{CountReport, Counted};

use crate::{
    args::{self, Reporting, Watching},
    output::{
        streams::tell,
        words::{command_line, percent},
    },
    plot::{breakdown, file::Plotting},
    progress::Progress,
    request::Request,
    status::Status,
    stop::Stop,
    tables::{branches::BranchTable, breakdown::Breakdown, squares::SquareTable, totals::Totals},
};

/// Count the solutions for N, or for each N in a range
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens count 20
  queens count 1..16 --format csv
  queens count 18 --branches 1
  queens count 12 --squares --plot squares.svg
  queens count 14 --unique
  queens count 24 --symmetric
  queens count 19 --variant toroidal
  queens count 24 --device gpu
  queens count 8 --queen a1 --block c2
  queens count 24 --shard 0/16 --checkpoint 0.ckpt --time-limit 90m")]
pub struct Command {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    watching: Watching,
    #[command(flatten)]
    plotting: Plotting,
    /// Stop and save after this long, as in 90m, with status 3
    #[arg(long, value_name = "TIME", value_parser = args::duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    request: Request,
}

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let (sizes, position) = self.request.boards()?;
        if self.plotting.plot.is_some() {
            sizes.single("a plot")?;
            if self.request.shard.is_some() {
                bail!("a shard has no table to plot; give --plot to `queens merge`");
            }
        }
        let mut plot = self
            .plotting
            .claim(self.request.squares || self.request.branches.is_some(), self.request.files())?;
        let cancel = stop.graceful();
        if let Some(limit) = self.time_limit {
            stop.after(limit)?;
        }
        let request = |n| self.request.count(n, position.clone()).cancel(cancel.clone());
        let mut progress = self.watching.start(self.reporting.quiet);
        if self.request.levels {
            return levels::run(&sizes, request, &self.reporting, &mut progress);
        }
        if self.request.symmetric {
            return symmetric::run(
                &sizes,
                self.request.rules.variant,
                request,
                &self.reporting,
                &mut progress,
            );
        }
        if self.request.algorithm.method != Method::Naive && sizes.largest() <= MAX_N {
            self.request.rules.tell_if_ruled_out(sizes.range.clone());
        }
        if sizes.largest() > MAX_N {
            // The library warns of such a count itself, and shards are no remedy for it.
            progress.warned_of_length = true;
        } else if sizes.is_range {
            // Whatever the last board would be refused for, or warned of, comes before the first.
            progress.warn_if_long(request(sizes.largest()).forecast()?);
        }

        let mut plotted = Ok(());
        let count = |n| {
            let counted = self.count(n, &request(n), &mut progress)?;
            let breakdown = self.breakdown(&counted);
            let totals = self.totals(&counted, breakdown.as_ref(), &request(n), &mut progress)?;
            // The plot comes first, so that a reader who holds up the report does not hold it up too.
            if let Some((plot, breakdown)) = plot.take().zip(breakdown.as_ref()) {
                plotted = breakdown::draw(breakdown).and_then(|svg| plot.save(svg.as_bytes()));
            }
            let answer = totals.as_ref().map_or_else(
                || format!("subtotal {}", counted.solutions),
                |totals| totals.answer().to_string(),
            );
            Ok((Counted::new(&counted, totals.as_ref(), breakdown), totals, answer))
        };
        match each_size::run(&sizes, &self.reporting, |results| CountReport { results }, count)? {
            Status::Done => plotted.map(|()| Status::Done),
            // A wrong count matters more than a plot that could not be saved.
            failed => Ok(failed),
        }
    }

    fn count(&self, n: u32, request: &Count, progress: &mut Progress) -> anyhow::Result<queens::Report> {
        let name = self
            .request
            .shard
            .map_or_else(|| format!("N = {n}"), |shard| format!("shard {shard} of N = {n}"));
        let counted = progress.watch(name.clone(), |observe| request.run_with(observe));
        let report = match counted {
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                let advice = match &self.request.checkpoint {
                    Some(path) => format!(
                        "the finished units are saved in {}; to resume, run again: {}",
                        path.display(),
                        command_line()
                    ),
                    None if n > MAX_N => "nothing is saved".to_owned(),
                    None => "nothing is saved without --checkpoint FILE".to_owned(),
                };
                tell(format_args!("{name} is {} done; {advice}", percent(progress.done)));
                return Err(error.into());
            }
            other => other?,
        };
        if let (Scope::Shard(shard), false) = (report.scope, self.reporting.quiet) {
            let option = match self.request.branches {
                Some(split) => format!(" --branches {}", split.rows()),
                None if self.request.squares => " --squares".to_owned(),
                None if self.request.unique => " --unique".to_owned(),
                None => String::new(),
            };
            tell(format_args!("shard {shard} is done; `queens merge{option} FILE...` adds it to the others"));
        }
        Ok(report)
    }

    fn breakdown(&self, report: &queens::Report) -> Option<Breakdown> {
        let branches = self.request.branches.zip(report.branches.as_ref());
        let branches = branches
            .map(|(split, branches)| Breakdown::Branches(BranchTable::new(report.n, split, branches)));
        branches.or_else(|| Some(Breakdown::Squares(SquareTable::new(report.squares.as_ref()?))))
    }

    /// `None` for a shard.
    fn totals(
        &self,
        report: &queens::Report,
        breakdown: Option<&Breakdown>,
        request: &Count,
        progress: &mut Progress,
    ) -> anyhow::Result<Option<Totals>> {
        if let Scope::Shard(_) = report.scope {
            return Ok(None);
        }
        let mut totals =
            Totals::new(report.n, report.solutions, report.scope == Scope::Board).of(report.variant);
        if let Some(breakdown) = breakdown {
            totals.compare_first_row(&breakdown.first_row());
        }
        if self.request.unique {
            let label = format!("The symmetric solutions of N = {}", report.n);
            let symmetric = progress.watch(label, |observe| request.symmetric_with(observe));
            symmetric
                .and_then(|symmetric| totals.add_classes(symmetric))
                .context("counting the symmetric solutions")?;
        }
        Ok(Some(totals))
    }
}
