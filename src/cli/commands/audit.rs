//! `queens audit` recounts a random sample of the units in some checkpoints, and compares.
//!
//! A *unit* is a piece of a count, and a checkpoint has a *record* of the subtotal of each finished one. The
//! *route* of a recount is either one that shares no counting code with the count, or the count's
//! own method on a chosen kernel or device. See "Audit" in docs/long-counts.md.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use queens::{Audit, AuditReport, AuditScope, Devices, Event, Kernel, Recount, Route, Setup};

use crate::cli::{
    args::{DeviceOption, OutputOptions, ProgressOption, ThreadsOption},
    checkpoints,
    exit::Exit,
    output::{
        Block, Printout,
        streams::tell,
        words::{agreement, busy, outcome, percent, printable, shell_words, span, two_digit_percent},
    },
    parse,
    stop::Stop,
};

/// The number of units that are drawn if the user does not say what to recount.
const USUAL_SAMPLE: usize = 4;

/// Recount some units of checkpoints by another route, and compare
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens audit shards/*.ckpt --sample 8
  queens audit all.ckpt --time-limit 10m --format json
  queens audit all.ckpt --unit 4711,815
  queens audit all.ckpt --sample 100 --kernel portable --seed 7
  queens audit all.ckpt --sample 100 --device gpu

The status is 1 if anything differs, even if the audit is stopped.")]
pub struct AuditCommand {
    /// Checkpoints of one count, finished or not
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How many random units to recount, beside those whose records conflict [default: 4; or as many as fit in
    /// --time-limit; or with only --unit, none]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Recount the units with these numbers
    #[arg(long = "unit", value_name = "UNIT", value_delimiter = ',')]
    units: Vec<usize>,
    // `cli::run_command` finds this option by the name of its field, to limit the time that drivers take to load.
    /// Recount as many units as fit in this time, as in 10m, and report on those
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    time_limit: Option<Duration>,
    /// Draw the sample with this seed [default: a random one, which is reported]
    #[arg(long)]
    seed: Option<u64>,
    /// Recount by the count's own method on this kernel: much faster, but it shares the method's code
    #[arg(long, ignore_case = true, value_parser = parse::choice::<Kernel>())]
    kernel: Option<Kernel>,
    /// Recount by a plain scalar search, however long that takes
    #[arg(long, conflicts_with = "kernel")]
    scalar: bool,
    #[command(flatten)]
    device: DeviceOption,
    /// Cap the memory of a recount by a kernel or a device, as in 512M
    #[arg(long, value_name = "BYTES", value_parser = parse::bytes)]
    memory: Option<u64>,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    progress: ProgressOption,
}

impl AuditCommand {
    /// Runs the audit, and reports what it has found even if it is stopped.
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Exit> {
        let checkpoints = checkpoints::read(&self.files)?;
        if checkpoints.units_done() == 0 && checkpoints.units() > 0 {
            tell("incomplete: no unit is finished yet, so there is nothing to audit");
            return Ok(Exit::Incomplete);
        }
        let setup = Setup {
            kernel: self.kernel.unwrap_or_default(),
            devices: self.device.devices.clone(),
            threads: self.threads.threads,
            memory: self.memory,
            cpus: Vec::new(),
            cancel: stop.cancel_flag(),
        };
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let audit = Audit { sample: self.sample_size(), seed, route: self.route(), setup };
        let mut scope = AuditScope::default();
        scope.units = self.units.clone();
        scope.time_limit = self.time_limit.map(|limit| limit.saturating_sub(stop.elapsed()));

        // Only the first forecast is told, which is that of the recount. Other counts may follow it.
        let mut should_tell_forecast = !self.output.quiet;
        let mut progress = self.progress.start(self.output.quiet);
        let report = progress.watch("Audit".to_owned(), |observe| {
            audit.run_with(&scope, &checkpoints, |event| {
                if should_tell_forecast && let Event::Started { forecast, .. } = &event {
                    should_tell_forecast = false;
                    let time = span(forecast.as_secs_f64().ceil());
                    tell(format_args!("the recount will take roughly {time}"));
                }
                observe(event);
            })
        })?;

        self.output.print(&report, outcome(report.has_failed(), report.passed()));
        self.tell_findings(&report);
        Ok(Exit::after_checks(report.has_failed(), report.interruption))
    }

    fn sample_size(&self) -> usize {
        match self.sample {
            Some(size) => size as usize,
            None if self.time_limit.is_some() => usize::MAX,
            None if self.units.is_empty() => USUAL_SAMPLE,
            None => 0,
        }
    }

    fn route(&self) -> Route {
        if self.scalar {
            Route::Scalar
        } else if self.kernel.is_some() || self.device.devices != Devices::Cpu {
            Route::Method
        } else {
            Route::Auto
        }
    }

    /// Tells the user on stderr of everything that is wrong, and how to get rid of the wrong records.
    fn tell_findings(&self, report: &AuditReport) {
        for conflict in report.checkpoints.conflicts() {
            tell(format_args!("error: {conflict}"));
            for recount in &report.recounts {
                if recount.unit == conflict.unit && recount.agrees() {
                    tell(format_args!("note: unit {} is right as {}", recount.unit, recount.recorded));
                }
            }
        }
        let mut records_to_drop = Vec::new();
        for recount in report.recounts.iter().filter(|recount| !recount.agrees()) {
            let Recount { unit, recorded, recounted, .. } = recount;
            tell(format_args!("error: unit {unit} is recorded as {recorded}, but recounts as {recounted}"));
            records_to_drop.push(format!("{unit}={}", recorded.subtotal));
        }
        for difference in &report.differences {
            tell(format_args!("error: {difference}"));
        }
        if report.identity_holds == Some(false) {
            tell("error: the total fails the multiple-of-8 identity, so some subtotal is wrong");
        }
        if !records_to_drop.is_empty() {
            tell(format_args!(
                "note: to write a checkpoint without the wrong records: queens merge {} --drop {} --output \
                 NEW",
                shell_words(&self.files),
                records_to_drop.join(",")
            ));
        }
    }
}

impl Printout for AuditReport<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let table = Block::table(
            &["unit", "recorded", "recounted", "result", "host", "on"],
            self.recounts.iter().map(recount_cells),
        );
        let merge_checks = match self.checkpoints.solutions() {
            Some(_) => outcome(!self.differences.is_empty(), true),
            None => "not made: units are missing, or in conflict",
        };
        // The identity is that solutions + half_turn + 2 * quarter_turn is a multiple of 8 (docs/methods.md).
        let identity = match self.identity_holds {
            Some(holds) => format!("{}, with the recounted symmetric counts", outcome(!holds, true)),
            None if self.interruption.is_some() => "not reached".to_owned(),
            None => {
                "not checked: it needs the complete total of an empty board, and not of a torus".to_owned()
            }
        };
        let checkpoints = self.checkpoints;
        let mut recounted = format!(
            "{} of {} units ({})",
            self.units_recounted(),
            checkpoints.units(),
            small_percent(self.share_of_units())
        );
        if let Some(share) = self.share_of_total() {
            let so_far = if checkpoints.solutions().is_some() { "" } else { " so far" };
            recounted += &format!(", which have {} of the total{so_far}", small_percent(share));
        }
        let facts = vec![
            ("N", checkpoints.board().n().to_string()),
            (
                "solutions",
                checkpoints.solutions().map_or("not known yet".to_owned(), |total| total.to_string()),
            ),
            ("digest", checkpoints.digest()),
            ("recounted", recounted),
            ("route", printable(&self.route)),
            ("seed", self.seed.to_string()),
            ("checks of merge", merge_checks.to_owned()),
            ("multiple of 8", identity),
            ("audit", outcome(self.has_failed(), self.passed()).to_owned()),
        ];
        let mut blocks = vec![table, Block::Gap, Block::Facts(facts)];
        blocks.extend(self.devices.iter().map(|device_time| Block::Line(busy(device_time, None))));
        blocks
    }
}

/// Writes a `share` as [`percent`] does, but with more decimals if it is below 1%.
fn small_percent(share: f64) -> String {
    if share == 0.0 || share >= 0.01 { percent(share) } else { two_digit_percent(share) }
}

/// Returns the row of one recount. It ends with the host, and the kernel or devices, that made the record.
fn recount_cells(recount: &Recount) -> Vec<String> {
    let run = recount.recorded.run.as_ref();
    vec![
        recount.unit.to_string(),
        recount.recorded.subtotal.to_string(),
        recount.recounted.to_string(),
        agreement(recount.agrees()).to_owned(),
        printable(run.map_or("-", |run| &run.host)),
        printable(run.map_or("-", |run| &run.counter)),
    ]
}
