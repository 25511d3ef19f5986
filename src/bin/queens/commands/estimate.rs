//! `queens estimate`.

use std::time::Duration;

use clap::Args;
use queens::{Count, Estimate};
use serde_json::{Value, json};

use crate::{
    Status,
    args::{self, Algorithm, Maybe, Reporting, Sizes, Threads, Watching},
    output::{Figures, joined, mebibytes, say, span, table},
    stop::Stop,
};

/// Say what a count would cost, by timing a sample of its tasks on this CPU
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens estimate 24
  queens estimate 24..28 --threads 256 --memory 64G

With -q the answer is in core-seconds.")]
pub struct Command {
    /// The board size from 0 to 32, or an inclusive range A..B
    #[arg(value_name = "N", allow_negative_numbers = true)]
    sizes: Sizes,
    /// How long to sample each N; at least three tasks are timed [default: 5s, rising to 45s from N = 27]
    #[arg(long, value_name = "TIME", value_parser = args::duration)]
    budget: Option<Duration>,
    /// Draw the sample with this seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    algorithm: Algorithm,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    watching: Watching,
}

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let request =
            |n| self.algorithm.count(n).maybe(self.threads.threads, Count::threads).cancel(stop.graceful());
        if self.sizes.is_range {
            request(self.sizes.largest()).forecast()?;
        }
        let mut progress = self.watching.start(self.reporting.quiet);
        let mut estimates = Vec::new();
        let sampled = self.sizes.range.clone().try_for_each(|n| {
            let estimate = progress.watch(format!("Sampling N = {n}"), |observe| {
                request(n).estimate(self.budget, self.seed, observe)
            })?;
            if self.reporting.quiet {
                say(format_args!(
                    "{}{:.3}",
                    if self.sizes.is_range { format!("{n} ") } else { String::new() },
                    estimate.core_seconds
                ))?;
            }
            estimates.push(estimate);
            anyhow::Ok(())
        });
        if !self.reporting.quiet && !estimates.is_empty() {
            let rows: Vec<Value> = estimates.iter().map(fields).collect();
            let only = if self.sizes.is_range { json!({}) } else { rows[0].clone() };
            let header = [
                "N",
                "core-hours",
                "likely range",
                "threads",
                "wall",
                "memory",
                "method",
                "kernel",
                "samples",
            ];
            let table = table(&header, estimates.iter().map(cells));
            Figures { table, json: joined(only, json!({ "results": rows })), rows }
                .print(self.reporting.format)?;
        }
        sampled.map(|()| Status::Done)
    }
}

fn fields(estimate: &Estimate) -> Value {
    json!({
        "n": estimate.n,
        "core_seconds": estimate.core_seconds,
        "core_seconds_low": estimate.core_seconds_low,
        "core_seconds_high": estimate.core_seconds_high,
        "threads": estimate.threads,
        "wall_seconds": estimate.wall_seconds,
        "memory_bytes": estimate.memory,
        "method": estimate.method.name(),
        "kernel": estimate.kernel.name(),
        "samples": estimate.samples,
    })
}

fn cells(estimate: &Estimate) -> Vec<String> {
    // Three significant digits of the middle value.
    let decimals = (2.0 - (estimate.core_seconds / 3600.0).log10().floor()).clamp(0.0, 9.0) as usize;
    let hours = |seconds: f64| format!("{:.decimals$}", seconds / 3600.0);
    vec![
        estimate.n.to_string(),
        hours(estimate.core_seconds),
        format!("{} to {}", hours(estimate.core_seconds_low), hours(estimate.core_seconds_high)),
        estimate.threads.to_string(),
        span(estimate.wall_seconds),
        mebibytes(estimate.memory),
        estimate.method.to_string(),
        estimate.kernel.to_string(),
        estimate.samples.to_string(),
    ]
}
