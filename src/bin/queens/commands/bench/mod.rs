//! `queens bench`.

mod folder;
mod plots;
mod report;
mod results;

use std::path::PathBuf;

use clap::Args;
use folder::Folder;
use queens::{
    Cancel,
    scaling::{Machine, Projection, Stopwatch, Sweep},
};
use results::Results;

use crate::{
    args::{self, Algorithm, Sizes, Watching},
    output::{Format, print, streams::tell},
    progress::Progress,
    status::Status,
    stop::Stop,
};
use report::BenchReport;

/// Measure how a count scales with threads
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens bench
  queens bench 19 --threads 1..8 --runs 10 --pin
  queens bench 16..19 --output-dir bench --label 'new cooler'
  queens bench 18 --method backtrack --project 64,256")]
pub struct Command {
    /// A board size or an inclusive range A..B [default: one that takes about a minute in all]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    /// Thread counts, as in 1,2,4 or 1..8 [default: 1, the powers of two, the physical cores and all usable cores]
    #[arg(long, value_name = "LIST", value_parser = thread_list, allow_negative_numbers = true)]
    threads: Option<ThreadList>,
    /// Timed runs at each thread count
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=1000))]
    runs: u16,
    /// Untimed runs before them
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(0..=1000))]
    warmup: u16,
    /// Pin the workers to CPUs, one of each physical core first
    #[arg(long)]
    pin: bool,
    /// Simulate these thread counts from measured task times, as in 64,256
    #[arg(long, value_name = "LIST", value_parser = thread_list)]
    project: Option<ThreadList>,
    /// Write bench.csv, bench.json, bench.md and SVG plots to this folder
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Replace earlier results in that folder
    #[arg(long, requires = "output_dir")]
    overwrite: bool,
    /// A name for this machine or run, which goes into every output
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    #[command(flatten)]
    algorithm: Algorithm,
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    watching: Watching,
}

/// In rising order, without repeats.
#[derive(Clone, Debug)]
struct ThreadList(Vec<usize>);

impl ThreadList {
    fn new(mut threads: Vec<usize>) -> ThreadList {
        threads.sort_unstable();
        threads.dedup();
        ThreadList(threads)
    }

    fn for_machine(physical: usize, usable: usize) -> ThreadList {
        let powers = (0..).map(|power| 1 << power).take_while(|&threads| threads <= usable);
        ThreadList::new(
            powers.chain([physical, usable]).map(|threads: usize| threads.min(queens::MAX_THREADS)).collect(),
        )
    }
}

fn thread_list(text: &str) -> Result<ThreadList, String> {
    let ranges: Result<Vec<_>, _> =
        text.split(',').map(|item| args::inclusive_range(item, args::threads)).collect();
    Ok(ThreadList::new(ranges?.into_iter().flatten().collect()))
}

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let machine = Machine::detect();
        let default = || ThreadList::for_machine(machine.usable_physical_cores, machine.usable_cores);
        let ThreadList(threads) = self.threads.clone().unwrap_or_else(default);
        let mut progress = self.watching.start(false);
        if let Some(sizes) = &self.sizes {
            let count = self.algorithm.count(sizes.largest());
            count.clone().threads(threads[threads.len() - 1]).forecast()?;
            let one_thread = count.threads(1).forecast()?;
            progress
                .warn_if_long(one_thread.saturating_mul(self.single_runs(&threads, &machine).ceil() as u32));
        }
        let folder =
            self.output_dir.as_deref().map(|path| Folder::claim(path, self.overwrite)).transpose()?;

        let mut results = Results::new(machine, self.label.clone(), self.pin, &threads);
        let measured = self.measure(&threads, &mut results, &stop.graceful(), &mut progress);
        if !results.is_empty() {
            // The files come first, so that a reader who holds up the report does not hold them up too.
            let saved = folder.map_or(Ok(()), |folder| folder.save(&results));
            results.warnings().iter().for_each(|warning| tell(format_args!("warning: {warning}")));
            print(&BenchReport::new(&results), self.format);
            saved?;
        }
        measured.map(|()| Status::Done)
    }

    fn stopwatch(&self, n: u32, machine: &Machine, cancel: &Cancel) -> Stopwatch {
        let cpus = if self.pin { machine.affinity.clone() } else { Vec::new() };
        Stopwatch { count: self.algorithm.count(n).cancel(cancel.clone()), cpus }
    }

    /// The time of one board's sweep, in runs on one thread.
    fn single_runs(&self, threads: &[usize], machine: &Machine) -> f64 {
        let round: f64 = threads.iter().map(|&threads| 1.0 / threads.min(machine.usable_cores) as f64).sum();
        round * f64::from(self.warmup + self.runs)
    }

    /// The board whose sweep comes nearest to a minute, by timing ever larger ones.
    fn choose_size(
        &self,
        threads: &[usize],
        machine: &Machine,
        cancel: &Cancel,
    ) -> Result<u32, queens::Error> {
        const TARGET_SECONDS: f64 = 60.0;
        /// About what one more row costs.
        const GROWTH: f64 = 5.5;
        for n in 10..queens::MAX_N {
            let sweep =
                self.stopwatch(n, machine, cancel).time(1)?.seconds * self.single_runs(threads, machine);
            if sweep * GROWTH * GROWTH > TARGET_SECONDS * GROWTH.sqrt() {
                return Ok(n + u32::from(sweep * GROWTH.sqrt() < TARGET_SECONDS));
            }
        }
        Ok(queens::MAX_N)
    }

    /// Adds to `results` as it goes, so that an interruption keeps what is complete.
    fn measure(
        &self,
        threads: &[usize],
        results: &mut Results,
        cancel: &Cancel,
        progress: &mut Progress,
    ) -> anyhow::Result<()> {
        let machine = results.machine.clone();
        let sizes = self
            .sizes
            .clone()
            .map_or_else(|| self.choose_size(threads, &machine, cancel).map(Sizes::one), Ok)?;
        for n in sizes.range {
            let stopwatch = self.stopwatch(n, &machine, cancel);
            let mut sweep = Sweep::new(n, threads, self.warmup.into(), self.runs.into());
            let (all, mut done) = (self.single_runs(threads, &machine), 0.0);
            progress.begin(format!("Benchmark N = {n}"));
            let swept = sweep.run(|threads| {
                progress.show_share(done / all);
                done += 1.0 / threads.min(machine.usable_cores) as f64;
                stopwatch.time(threads)
            });
            progress.end();
            let projected = swept.and_then(|()| {
                for &target in self.project.iter().flat_map(|list| &list.0) {
                    // Tasks that share a core would take longer than they would on their own.
                    let workers = machine.usable_physical_cores.min(target);
                    results.projections.push(Projection::measure(&sweep, &stopwatch, workers, target)?);
                }
                Ok(())
            });
            results.sweeps.push(sweep);
            projected?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thread_lists() {
        assert_eq!(ThreadList::for_machine(6, 12).0, [1, 2, 4, 6, 8, 12]);
        assert_eq!(thread_list("8,1..3,2").unwrap().0, [1, 2, 3, 8]);
    }
}
