//! `queens count`.

mod report;

use std::{ffi::OsString, time::Duration};

use anyhow::ensure;
use clap::Args;
use queens::{Board, Count, ErrorKind, Event, Goal, MAX_N, Method, Report, Scope};
use report::CountReport;

use crate::cli::{
    args::{self, Reporting, Watching},
    bfile::{TermsFormat, TermsOutput},
    exit::Exit,
    output::{
        print,
        streams::tell,
        words::{arguments, percent, shell_words, span},
    },
    plot::{breakdown, file::Plotting},
    progress::Progress,
    request::CountOptions,
    stop::Stop,
    tables,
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
  queens count 30 --symmetric
  queens count 0..49 --symmetric quarter --format bfile
  queens count 19 --variant toroidal
  queens count 24 --device gpu
  queens count 8 --queen a1 --block c2
  queens count 24 --shard 0/16 --checkpoint 0.ckpt --time-limit 90m")]
pub struct CountCommand {
    #[command(flatten)]
    reporting: Reporting<TermsFormat>,
    #[command(flatten)]
    watching: Watching,
    #[command(flatten)]
    plotting: Plotting,
    /// Stop and save after this long, as in 90m, with status 3
    #[arg(long, value_name = "TIME", value_parser = args::duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    request: CountOptions,
}

impl CountCommand {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Exit> {
        let (sizes, position) = self.request.boards()?;
        if self.plotting.plot.is_some() {
            sizes.single("a plot")?;
            ensure!(
                self.request.shard.is_none() && self.request.skip.is_empty(),
                "a shard has no table to plot; `queens merge` plots the whole count's"
            );
        }
        ensure!(
            self.plotting.plot.is_some() || !self.plotting.overwrite,
            "--overwrite is for a plot, and none is drawn"
        );
        let plot = self.plotting.claim(self.request.goal(), self.request.files())?;
        self.time_limit.map(|limit| stop.after(limit)).transpose()?;
        let request = |n| self.request.count(n, position.clone(), stop.graceful());
        let mut output = self.reporting.output(request(sizes.largest()).sequence(), sizes.largest())?;
        let mut progress = self.watching.start(self.reporting.quiet);
        let can_be_saved = !sizes.is_range && request(sizes.largest()).can_be_saved();
        progress.long_work = Some((
            request(sizes.largest()).long_forecast(),
            advice_on_long_work(position.as_ref(), can_be_saved),
        ));
        if sizes.is_range {
            // Whatever the last board would be refused for, or warned of, comes before the first.
            progress.warn_if_long(request(sizes.largest()).forecast()?);
        }

        let mut results = Vec::new();
        let counted = sizes.range.clone().try_for_each(|n| {
            let report = self.count(&request(n), can_be_saved, &mut progress, stop)?;
            // The plot comes first, so that a reader who holds up the report does not hold it up too.
            let plotted = plot.iter().try_for_each(|plot| plot.save(breakdown::draw(&report)?.as_bytes()));
            match &mut output {
                TermsOutput::Usual(reporting) => reporting.answer(&sizes, n, tables::answer(&report)),
                TermsOutput::Bfile(bfile) => bfile.add(&report),
            }
            results.push(report);
            plotted
        });
        if let TermsOutput::Usual(Reporting { format, quiet: false }) = output
            && !results.is_empty()
        {
            print(&CountReport { results: &results }, format);
        }
        let differing = results.iter().filter(|report| tables::tell_differences(report)).count();
        Exit::of_checks(differing > 0, counted.err())
    }

    fn count(
        &self,
        request: &Count,
        can_be_saved: bool,
        progress: &mut Progress,
        stop: &Stop,
    ) -> Result<Report, queens::Error> {
        let (n, shard) = (request.n(), self.request.shard);
        let name = shard.map_or_else(|| format!("N = {n}"), |shard| format!("shard {shard} of N = {n}"));
        let mut stopped = None;
        let counted = progress.watch(name.clone(), |observe| {
            request.run_with(|event| match event {
                Event::Stopped { saved_units, unit_time, .. } => stopped = Some((saved_units, unit_time)),
                other => observe(other),
            })
        });
        match &counted {
            Ok(report) => self.tell_notes(report),
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                tell(format_args!(
                    "{name} is {} done; {}",
                    percent(progress.done),
                    self.what_is_saved(stopped, can_be_saved, stop)
                ));
            }
            Err(_) => {}
        }
        counted
    }

    fn what_is_saved(&self, stopped: Option<(usize, Duration)>, can_be_saved: bool, stop: &Stop) -> String {
        let saved = match (&self.request.checkpoint, stopped) {
            (None, _) => {
                return format!(
                    "nothing is saved{}",
                    if can_be_saved { " without --checkpoint FILE" } else { "" }
                );
            }
            (Some(_), Some((0, unit_time))) => format!(
                "this run saved nothing, since it finished no unit; one needs roughly {} on these threads, so allow more than that",
                span(unit_time.as_secs_f64().ceil())
            ),
            (Some(path), Some(_)) => format!("the finished units are saved in {}", path.display()),
            (Some(path), None) => {
                format!("the total is saved in {}, and the symmetric counts start afresh", path.display())
            }
        };
        let mut words = arguments().to_vec();
        if let (Some(limit), Some((0, unit_time))) = (self.time_limit, stopped) {
            // A unit's time is only roughly known, and a limit that has just run out was too short whatever
            // it says.
            let has_run_out = stop.elapsed() >= limit;
            let enough =
                unit_time.saturating_mul(3).max(if has_run_out { limit.saturating_mul(2) } else { limit });
            if enough > limit {
                replace_time_limit(&mut words, enough);
            }
        }
        format!("{saved}; to resume, run again: queens {}", shell_words(words))
    }

    fn tell_notes(&self, report: &Report) {
        if report.method != Method::Naive {
            self.request.rules.tell_if_ruled_out(report.n);
        }
        if let Some(note) =
            self.request.checkpoint.as_ref().and_then(|path| report.note_if_was_complete(path))
        {
            tell(format_args!("note: {note}"));
        }
        // Even a quiet shard says where the classes that were asked for come from.
        if let Scope::Shard(shard) = report.scope
            && (!self.reporting.quiet || report.goal == Goal::Unique)
        {
            let options: String =
                self.request.merge_options().iter().map(|word| format!(" {word}")).collect();
            tell(format_args!(
                "shard {shard} is done; `queens merge{options} FILE...` adds it to the others"
            ));
        }
    }
}

/// Gives `--time-limit` among the program's `arguments` a new value, in whole seconds.
fn replace_time_limit(arguments: &mut [OsString], limit: Duration) {
    let value = format!("{}s", limit.as_secs_f64().ceil());
    for at in 0..arguments.len() {
        if arguments[at].as_encoded_bytes().starts_with(b"--time-limit=") {
            arguments[at] = format!("--time-limit={value}").into();
        } else if at > 0 && arguments[at - 1] == "--time-limit" {
            arguments[at] = value.clone().into();
        }
    }
}

/// What follows the warning that a count will take long.
fn advice_on_long_work(position: Option<&Board>, can_be_saved: bool) -> String {
    if position.is_some_and(|board| board.n() > MAX_N) {
        return format!(
            ", and nothing is saved if it is stopped: past N = {MAX_N} solutions are counted one by one, which suits only crowded positions"
        );
    }
    let saving = if can_be_saved { ", and --checkpoint and --shard" } else { "" };
    format!("; see `queens estimate`{saving}")
}
