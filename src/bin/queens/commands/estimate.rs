//! `queens estimate`.

use std::{io, time::Duration};

use clap::Args;
use queens::{Estimate, Goal};
use serde::Serialize;

use crate::{
    args::{self, Reporting, Watching},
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
  queens estimate 23 --branches 1

It takes every option of `queens count` that changes the cost. With --shard it is of that shard, and
with --checkpoint of what the file still lacks; the file is only read.
With -q the answer is in core-seconds.")]
pub struct Command {
    /// How long to sample each N; at least three tasks are timed [default: 5s, rising to 45s from N = 27]
    #[arg(long, value_name = "TIME", value_parser = args::duration)]
    budget: Option<Duration>,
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

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let (sizes, position) = self.request.boards()?;
        let request = |n| self.request.count(n, position.clone()).cancel(stop.graceful());
        let goal = match (self.request.levels, self.request.unique) {
            (true, _) => Goal::Levels,
            (_, true) => Goal::Unique,
            _ => Goal::Solutions,
        };
        if sizes.is_range && goal != Goal::Levels {
            request(sizes.largest()).forecast()?;
        }
        let mut progress = self.watching.start(self.reporting.quiet);
        let mut results = Vec::new();
        let sampled = sizes.range.clone().try_for_each(|n| {
            let estimate = progress.watch(format!("Sampling N = {n}"), |observe| {
                request(n).estimate_for(goal, self.budget, self.seed, observe)
            })?;
            self.reporting.answer(&sizes, n, format_args!("{:.3}", estimate.core_seconds))?;
            results.push(Estimated::new(&estimate));
            anyhow::Ok(())
        });
        if !self.reporting.quiet && !results.is_empty() {
            print(
                &EstimateReport { only: (!sizes.is_range).then(|| results[0]), results },
                self.reporting.format,
            )?;
        }
        sampled.map(|()| Status::Done)
    }
}

#[derive(Serialize)]
struct EstimateReport {
    /// The result for a single N stands at the top level too.
    #[serde(flatten)]
    only: Option<Estimated>,
    results: Vec<Estimated>,
}

#[derive(Clone, Copy, Serialize)]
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

impl Estimated {
    fn new(estimate: &Estimate) -> Estimated {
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
        Estimated {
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
        }
    }

    fn cells(&self) -> Vec<String> {
        // Three significant digits of the middle value.
        let decimals = (2.0 - (self.core_seconds / 3600.0).log10().floor()).clamp(0.0, 9.0) as usize;
        let hours = |seconds: f64| format!("{:.decimals$}", seconds / 3600.0);
        vec![
            self.n.to_string(),
            hours(self.core_seconds),
            format!("{} to {}", hours(self.core_seconds_low), hours(self.core_seconds_high)),
            self.threads.to_string(),
            span(self.wall_seconds),
            mebibytes(self.memory_bytes),
            self.method.to_owned(),
            self.kernel.to_owned(),
            self.samples.to_string(),
        ]
    }
}

impl Report for EstimateReport {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let header =
            ["N", "core-hours", "likely range", "threads", "wall", "memory", "method", "kernel", "samples"];
        [Block::table(&header, self.results.iter().map(Estimated::cells))]
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(&self.results)
    }
}
