//! `queens estimate`.

use std::{io, time::Duration};

use clap::Args;
use queens::{Estimate, Goal, Shard, Variant};
use serde::Serialize;

use super::sbatch;
use crate::{
    args::{self, Reporting, Watching},
    devices::names,
    output::{
        Block, Report, Rows, print,
        words::{mebibytes, span},
    },
    request::Request,
    status::Status,
    stop::Stop,
};

/// Say what a count would cost, by timing a sample of its tasks on this CPU
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens estimate 24
  queens estimate 24..28 --threads 256 --memory 64G
  queens estimate 26 --shards 64 --threads 32
  queens estimate 23 --branches 1

It takes every option of `queens count` that changes the cost. With --shard it is of that shard, and
with --checkpoint of what the file still lacks; the file is only read.
With -q the answer is in core-seconds, or with --device in seconds of the devices.")]
pub struct Command {
    /// How long to sample each N; a few pieces are timed in any case [default: 5s, rising to 45s from N = 27, and at least 30 pieces]
    #[arg(long, value_name = "TIME", value_parser = args::duration)]
    budget: Option<Duration>,
    /// Plan K shards: give the wall time and memory of the largest, and the line that submits them to Slurm
    #[arg(long, value_name = "K[:tiles]", value_parser = shards, conflicts_with_all = ["shard", "checkpoint", "levels", "rowset", "symmetric"])]
    shards: Option<Shard>,
    /// Draw the sample with this seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    watching: Watching,
    #[command(flatten)]
    request: Request,
}

fn shards(text: &str) -> Result<Shard, String> {
    format!("0/{text}")
        .parse()
        .map_err(|_| "give a number of shards from 1 to 1000000, as in 64 or 64:tiles".to_owned())
}

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let (sizes, position) = self.request.boards()?;
        let request = |n| self.request.count(n, position.clone()).cancel(stop.graceful());
        let goal = match self.shards {
            Some(shard) => Goal::Shards(shard),
            None if self.request.levels => Goal::Levels,
            None if self.request.symmetric => Goal::Symmetric,
            None if self.request.unique => Goal::Unique,
            None => Goal::Solutions,
        };
        if sizes.is_range && ![Goal::Levels, Goal::Symmetric].contains(&goal) {
            request(sizes.largest()).forecast()?;
        }
        let mut progress = self.watching.start(self.reporting.quiet);
        let mut results = Vec::new();
        let sampled = sizes.range.clone().try_for_each(|n| {
            let estimate = progress.watch(format!("Sampling N = {n}"), |observe| {
                request(n).estimate_for(goal, self.budget, self.seed, observe)
            })?;
            let seconds =
                if estimate.devices.is_empty() { estimate.core_seconds } else { estimate.device_seconds };
            self.reporting.answer(&sizes, n, format_args!("{seconds:.3}"));
            let options = self.request.options(position.as_ref());
            let plan =
                self.shards.map(|shard| (shard.of(), sbatch::lines(&estimate, shard, &options).join("\n")));
            results.push(Row::new(&estimate, self.request.rules.variant, plan));
            anyhow::Ok(())
        });
        if !self.reporting.quiet && !results.is_empty() {
            let only = results.first().filter(|_| !sizes.is_range);
            let report = EstimateReport {
                only: only.map(|only| &only.estimated),
                results: &results,
                only_setting: only.map(|only| &only.setting),
            };
            print(&report, self.reporting.format);
        }
        sampled.map(|()| Status::Done)
    }
}

/// The result for a single N stands at the top level too.
#[derive(Serialize)]
struct EstimateReport<'a> {
    #[serde(flatten)]
    only: Option<&'a Estimated>,
    results: &'a [Row],
    #[serde(flatten)]
    only_setting: Option<&'a Setting>,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    estimated: Estimated,
    #[serde(flatten)]
    setting: Setting,
}

#[derive(Serialize)]
struct Estimated {
    n: u32,
    core_seconds: f64,
    core_seconds_low: f64,
    core_seconds_high: f64,
    threads: usize,
    wall_seconds: f64,
    memory_bytes: u64,
    method: &'static str,
    kernel: &'static str,
    samples: usize,
}

/// Null on the CPU, or without shards.
#[derive(Serialize)]
struct Setting {
    device: String,
    device_seconds: Option<f64>,
    device_seconds_low: Option<f64>,
    device_seconds_high: Option<f64>,
    /// With these, the wall time and the memory are those of the largest shard.
    shards: Option<u32>,
    sbatch: Option<String>,
    variant: Variant,
}

impl Row {
    fn new(estimate: &Estimate, variant: Variant, plan: Option<(u32, String)>) -> Row {
        let &Estimate {
            n,
            core_seconds,
            core_seconds_low,
            core_seconds_high,
            threads,
            wall_seconds,
            samples,
            ..
        } = estimate;
        let (memory_bytes, method, kernel) =
            (estimate.memory, estimate.method.name(), estimate.kernel.name());
        let (shards, sbatch) = plan.unzip();
        let if_devices = |seconds| (!estimate.devices.is_empty()).then_some(seconds);
        Row {
            estimated: Estimated {
                n,
                core_seconds,
                core_seconds_low,
                core_seconds_high,
                threads,
                wall_seconds,
                memory_bytes,
                method,
                kernel,
                samples,
            },
            setting: Setting {
                device: names(&estimate.devices),
                device_seconds: if_devices(estimate.device_seconds),
                device_seconds_low: if_devices(estimate.device_seconds_low),
                device_seconds_high: if_devices(estimate.device_seconds_high),
                shards,
                sbatch,
                variant,
            },
        }
    }

    /// The table's columns for this row, with their headings.
    fn cells(&self) -> Vec<(&'static str, String)> {
        let Row { estimated, setting } = self;
        let mut cells = vec![("N", estimated.n.to_string())];
        cells.extend((setting.variant != Variant::Plain).then(|| ("variant", setting.variant.to_string())));
        if let Setting {
            device_seconds: Some(middle),
            device_seconds_low: Some(low),
            device_seconds_high: Some(high),
            ..
        } = *setting
        {
            cells.extend(["device-hours", "likely range"].into_iter().zip(hours(low, middle, high)));
        }
        let on_cores = hours(estimated.core_seconds_low, estimated.core_seconds, estimated.core_seconds_high);
        cells.extend(["core-hours", "likely range"].into_iter().zip(on_cores));
        cells.extend(setting.shards.map(|shards| ("shards", shards.to_string())));
        cells.extend([
            ("threads", estimated.threads.to_string()),
            ("wall", span(estimated.wall_seconds)),
            ("memory", mebibytes(estimated.memory_bytes)),
            ("method", estimated.method.to_owned()),
            ("kernel", estimated.kernel.to_owned()),
            ("samples", estimated.samples.to_string()),
        ]);
        cells
    }
}

/// Some seconds and their range, in hours, to three significant digits of the middle value.
fn hours(low: f64, middle: f64, high: f64) -> [String; 2] {
    let magnitude = if middle > 0.0 { (middle / 3600.0).log10().floor() } else { 2.0 };
    let decimals = (2.0 - magnitude).clamp(0.0, 9.0) as usize;
    let [low, middle, high] = [low, middle, high].map(|seconds| format!("{:.decimals$}", seconds / 3600.0));
    [middle, format!("{low} to {high}")]
}

impl EstimateReport<'_> {
    /// How to submit the shards, if there are any.
    fn plan(&self) -> Vec<Block> {
        let lines = || self.results.iter().filter_map(|row| row.setting.sbatch.as_deref());
        let opening = || {
            const LEAD: &str =
                "The threads, wall time and memory are of one shard, the largest. To run them on Slurm:";
            [
                Block::Line(LEAD.to_owned()),
                Block::Gap,
                Block::Command("queens sbatch > count.sbatch".to_owned()),
            ]
        };
        let commands = lines().flat_map(str::lines).map(|line| Block::Command(line.to_owned()));
        lines().take(1).flat_map(|_| opening()).chain(commands).collect()
    }
}

const RANGE: &str = "The range is the sample's 95% interval, and a tenth more for drift.";

impl Report for EstimateReport<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let setting = &self.results[0].setting;
        let devices = setting
            .device_seconds
            .map(|_| format!("On {}; the core-hours are the host's, for the plans.", setting.device));
        [Block::headed(self.results.iter().map(Row::cells))]
            .into_iter()
            .chain([Block::Line(RANGE.to_owned())])
            .chain(devices.map(Block::Line))
            .chain(self.plan())
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(self.results)
    }
}

#[test]
fn hours_have_three_digits_unless_there_is_no_work() {
    assert_eq!(hours(700.0, 756.0, 800.0), ["0.210", "0.194 to 0.222"]);
    assert_eq!(hours(0.0, 0.0, 0.0), ["0", "0 to 0"]);
}
