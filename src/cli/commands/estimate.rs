//! `queens estimate`.

use std::time::Duration;

use clap::Args;
use queens::{Device, Estimate, Shard, Variant};
use serde::{Serialize, Serializer};

use super::sbatch;
use crate::cli::{
    args::{self, Reporting, Watching},
    exit::Exit,
    output::{
        Block, Printout, print,
        words::{mebibytes, printable, span},
    },
    request::CountOptions,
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
pub struct EstimateCommand {
    /// How long to sample each N; a few pieces are timed in any case [default: 5s, rising to 45s from N = 27, and at least 30 pieces]
    #[arg(long, value_name = "TIME", value_parser = args::duration)]
    budget: Option<Duration>,
    /// Plan K shards: give the wall time and memory of the largest, and the line that submits them to Slurm
    #[arg(long, value_name = "K[:tiles]", value_parser = shards)]
    shards: Option<Shard>,
    /// Draw the sample with this seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    watching: Watching,
    #[command(flatten)]
    request: CountOptions,
}

fn shards(text: &str) -> Result<Shard, String> {
    format!("0/{text}")
        .parse()
        .map_err(|_| "give a number of shards from 1 to 1000000, as in 64 or 64:tiles".to_owned())
}

impl EstimateCommand {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Exit> {
        let (sizes, position) = self.request.boards()?;
        let request = |n| self.request.count(n, position.clone(), stop.graceful());
        if sizes.is_range {
            request(sizes.largest()).forecast()?;
        }
        let (mut progress, mut results) = (self.watching.start(self.reporting.quiet), Vec::new());
        let sampled = sizes.range.clone().try_for_each(|n| {
            let estimate = progress.watch(format!("Sampling N = {n}"), |observe| match self.shards {
                Some(shards) => request(n).plan(shards, self.budget, self.seed, observe),
                None => request(n).estimate(self.budget, self.seed, observe),
            })?;
            let seconds =
                if estimate.devices.is_empty() { estimate.core_seconds } else { estimate.device_seconds };
            self.reporting.answer(&sizes, n, format_args!("{seconds:.3}"));
            let options = self.request.options(position.as_ref());
            results.push(Planned {
                sbatch: self.shards.map(|shard| sbatch::lines(&estimate, shard, &options)),
                estimate,
            });
            anyhow::Ok(())
        });
        if !self.reporting.quiet && !results.is_empty() {
            print(&EstimateReport { results }, self.reporting.format);
        }
        sampled.map(|()| Exit::Done)
    }
}

#[derive(Serialize)]
struct EstimateReport {
    results: Vec<Planned>,
}

struct Planned {
    estimate: Estimate,
    /// The lines that submit its shards.
    sbatch: Option<Vec<String>>,
}

impl Serialize for Planned {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut row = serde_json::json!(self.estimate);
        if let Some(fields) = row.as_object_mut() {
            let after_shards = fields.keys().take_while(|name| *name != "shards").count() + 1;
            fields.shift_insert(
                after_shards,
                "sbatch".to_owned(),
                self.sbatch.as_ref().map(|lines| lines.join("\n")).into(),
            );
        }
        row.serialize(serializer)
    }
}

/// The table's columns for one estimate, with their headings.
fn cells(estimate: &Estimate) -> Vec<(&'static str, String)> {
    let mut cells = vec![("N", estimate.n.to_string())];
    cells.extend((estimate.variant != Variant::Plain).then(|| ("variant", estimate.variant.to_string())));
    if !estimate.devices.is_empty() {
        let on_devices =
            hours(estimate.device_seconds_low, estimate.device_seconds, estimate.device_seconds_high);
        cells.extend(["device-hours", "likely range"].into_iter().zip(on_devices));
    }
    let on_cores = hours(estimate.core_seconds_low, estimate.core_seconds, estimate.core_seconds_high);
    cells.extend(["core-hours", "likely range"].into_iter().zip(on_cores));
    cells.extend(estimate.largest_shard.map(|shard| ("shards", shard.of().to_string())));
    cells.extend([("threads", estimate.threads.to_string()), ("wall", span(estimate.wall_seconds))]);
    cells.extend(estimate.unit_seconds.map(|seconds| ("longest unit", span(seconds))));
    cells.extend([
        ("memory", mebibytes(estimate.memory)),
        ("method", estimate.method.to_string()),
        ("kernel", estimate.kernel.to_string()),
        ("samples", estimate.samples.to_string()),
    ]);
    cells
}

/// Some seconds and their range, in hours, to three significant digits of the middle value.
fn hours(low: f64, middle: f64, high: f64) -> [String; 2] {
    let magnitude = if middle > 0.0 { (middle / 3600.0).log10().floor() } else { 2.0 };
    let decimals = (2.0 - magnitude).clamp(0.0, 9.0) as usize;
    let [low, middle, high] = [low, middle, high].map(|seconds| format!("{:.decimals$}", seconds / 3600.0));
    [middle, format!("{low} to {high}")]
}

impl Printout for EstimateReport {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let Planned { estimate, sbatch } = &self.results[0];
        let devices = printable(&Device::names(&estimate.devices));
        let remarks = [
            Some("The range is the sample's 95% interval, and a tenth more for drift."),
            Some(match estimate.unit_seconds {
                Some(_) => "With a checkpoint, a kill loses up to the longest unit's time, and a shorter run may save nothing.",
                None => "No checkpoint records this count, so a kill loses all of it.",
            }),
            Some(&*format!("On {devices}; the core-hours are the host's, for the plans.")).filter(|_| !estimate.devices.is_empty()),
            sbatch.as_ref().map(|_| "The threads, wall time and memory are of one shard, the largest. To run them on Slurm:"),
        ]
        .map(|remark| remark.map(|text| Block::Line(text.to_owned())));
        let script = sbatch
            .iter()
            .flat_map(|_| [Block::Gap, Block::Command("queens sbatch > count.sbatch".to_owned())]);
        let lines = self
            .results
            .iter()
            .flat_map(|planned| planned.sbatch.iter().flatten().cloned().map(Block::Command));
        let table = Block::headed(self.results.iter().map(|planned| cells(&planned.estimate)));
        [table].into_iter().chain(remarks.into_iter().flatten()).chain(script).chain(lines)
    }
}

#[test]
fn hours_have_three_digits_unless_there_is_no_work() {
    assert_eq!(hours(700.0, 756.0, 800.0), ["0.210", "0.194 to 0.222"]);
    assert_eq!(hours(0.0, 0.0, 0.0), ["0", "0 to 0"]);
}
