//! `queens bench`.

mod files;
mod report;
mod results;
mod threads;
mod work;

use std::{path::PathBuf, time::Duration};

use anyhow::bail;
use clap::Args;
use queens::{
    Cancel, Count, Kernel, MAX_THREADS, Method,
    scaling::{Machine, Projection, Stopwatch, Sweep},
};
use report::BenchReport;
use results::Results;
use threads::{ThreadList, thread_list};
use work::{Cores, Job};

use crate::{
    args::{Setup, Sizes, Watching, choice},
    machine::Record,
    output::{Format, print, streams::tell},
    progress::Progress,
    saved::distinct,
    status::Status,
    stop::Stop,
};

/// Measure how a count scales with threads
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens bench
  queens bench --standard --output-dir before
  queens bench 18 --method backtrack,parity --kernel portable,auto
  queens bench 19 --threads 1..8 --runs 10 --pin
  queens bench 16..19 --output-dir bench --label 'new cooler'
  queens bench 18 --method backtrack --project 64,256")]
pub struct Command {
    /// A board size or an inclusive range A..B [default: one that takes about a minute in all]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    /// Run the fixed, versioned work, and score one core and all cores in solutions a second
    #[arg(long, conflicts_with_all = ["sizes", "threads", "runs", "warmup", "method", "devices", "split", "memory"])]
    standard: bool,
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
    /// Write the results to this folder as CSV, JSON, Markdown and SVG plots, for `queens compare`
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Replace earlier results in that folder
    #[arg(long, requires = "output_dir")]
    overwrite: bool,
    /// A name for this machine or run, which goes into every output
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    /// How to count, or several ways, as in backtrack,parity; auto is the fastest
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "auto", ignore_case = true)]
    #[arg(value_parser = choice(Method::ALL, Method::name))]
    method: Vec<Method>,
    /// The instruction set, or several, as in avx2,avx512; auto is the widest that this CPU has
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "auto", ignore_case = true)]
    #[arg(value_parser = choice(Kernel::ALL, Kernel::name))]
    kernel: Vec<Kernel>,
    #[command(flatten)]
    setup: Setup,
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    watching: Watching,
}

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let record = Record::detect();
        let machine = &record.machine.clone();
        let mut progress = self.watching.start(false);
        let kernels = self.kernels()?;
        let sweep = self.sweep(&kernels, machine)?;
        let known: Option<Vec<Job>> = match &self.sizes {
            _ if self.standard => Some(work::standard(&kernels, machine.usable_cores.min(MAX_THREADS))),
            sizes => {
                sizes.as_ref().map(|sizes| sizes.range.clone().map(|n| Job { n, ..sweep.clone() }).collect())
            }
        };
        if let Some(jobs) = &known {
            progress.warn_if_long(self.forecast(jobs, machine)?);
        }
        let folder = self.output_dir.as_deref().map(|path| files::claim(path, self.overwrite)).transpose()?;

        let cancel = stop.graceful();
        let jobs = known
            .map_or_else(|| self.sized_for_a_minute(sweep, machine, &cancel).map(|job| vec![job]), Ok)?;
        let mut results = Results::new(record, self.label.clone(), self.pin, &jobs);
        let measured =
            jobs.iter().try_for_each(|job| self.measure(job, &mut results, &cancel, &mut progress));
        if !results.is_empty() {
            // The files come first, so that a reader who holds up the report does not hold them up too.
            let saved = folder.map_or(Ok(()), |folder| files::save(&folder, &results));
            results.warnings().iter().for_each(|warning| tell(format_args!("warning: {warning}")));
            print(&BenchReport::new(&results), self.format);
            saved?;
            self.point_to_projections(&results);
        }
        measured?;
        Ok(Status::Done)
    }

    /// Without repeats, of which auto may be one.
    fn kernels(&self) -> Result<Vec<Kernel>, queens::Error> {
        if self.kernel.len() == 1 {
            return Ok(self.kernel.clone());
        }
        self.kernel.iter().map(|kernel| kernel.resolve()).collect::<Result<Vec<_>, _>>().map(distinct)
    }

    /// The job that the options describe, on a small board.
    fn sweep(&self, kernels: &[Kernel], machine: &Machine) -> anyhow::Result<Job> {
        let methods = distinct(self.method.iter().copied());
        if methods.len() > 1 && methods.contains(&Method::Auto) {
            bail!("--method auto stands alone, since it picks one of the others");
        }
        let default = || ThreadList::for_machine(machine.usable_physical_cores, machine.usable_cores);
        Ok(Job {
            n: 10,
            algorithms: methods
                .iter()
                .flat_map(|&method| kernels.iter().map(move |&kernel| (method, kernel)))
                .collect(),
            threads: self.threads.clone().unwrap_or_else(default).0,
            warmup: self.warmup.into(),
            runs: self.runs.into(),
            score: None,
        })
    }

    fn counts(&self, job: &Job) -> impl Iterator<Item = Count> {
        job.algorithms.iter().map(|&(method, kernel)| self.setup.count(job.n).method(method).kernel(kernel))
    }

    /// The time of all the `jobs`. It refuses any that cannot run, before the first one starts.
    fn forecast(&self, jobs: &[Job], machine: &Machine) -> Result<Duration, queens::Error> {
        let mut all = Duration::ZERO;
        for job in jobs.iter().rev() {
            for count in self.counts(job) {
                count.clone().threads(job.threads[job.threads.len() - 1]).forecast()?;
                all = all.saturating_add(
                    count.threads(1).forecast()?.saturating_mul(job.single_runs(machine).ceil() as u32),
                );
            }
        }
        Ok(all)
    }

    /// One for each of the job's algorithms.
    fn stopwatches(&self, job: &Job, machine: &Machine, cancel: &Cancel) -> Vec<Stopwatch> {
        let cpus = if self.pin { machine.affinity.clone() } else { Vec::new() };
        self.counts(job)
            .map(|count| Stopwatch { count: count.cancel(cancel.clone()), cpus: cpus.clone() })
            .collect()
    }

    /// `job` on the board that brings it nearest to a minute, by timing ever larger ones.
    fn sized_for_a_minute(
        &self,
        mut job: Job,
        machine: &Machine,
        cancel: &Cancel,
    ) -> Result<Job, queens::Error> {
        const TARGET_SECONDS: f64 = 60.0;
        /// About what one more row costs.
        const GROWTH: f64 = 5.5;
        while job.n < queens::MAX_N {
            let stopwatches = self.stopwatches(&job, machine, cancel);
            let once: Result<f64, queens::Error> =
                stopwatches.iter().map(|stopwatch| Ok(stopwatch.time(1)?.seconds)).sum();
            let all = once? * job.single_runs(machine);
            if all * GROWTH * GROWTH > TARGET_SECONDS * GROWTH.sqrt() {
                job.n += u32::from(all * GROWTH.sqrt() < TARGET_SECONDS);
                break;
            }
            job.n += 1;
        }
        Ok(job)
    }

    /// Adds to `results` even if it is interrupted, which keeps what is complete.
    fn measure(
        &self,
        job: &Job,
        results: &mut Results,
        cancel: &Cancel,
        progress: &mut Progress,
    ) -> Result<(), queens::Error> {
        let machine = &results.record.machine;
        let stopwatches = self.stopwatches(job, machine, cancel);
        let mut sweeps: Vec<Sweep> =
            stopwatches.iter().map(|_| Sweep::new(job.n, &job.threads, job.warmup, job.runs)).collect();
        let (all, mut done) = (job.single_runs(machine) * sweeps.len() as f64, 0.0);
        progress.begin(format!("Benchmark N = {}", job.n));
        let swept = Sweep::run(&mut sweeps, |index, threads| {
            progress.show_share(done / all);
            done += Job::share(threads, machine);
            stopwatches[index].time(threads)
        });
        progress.end();
        let targets =
            self.project.iter().filter(|_| job.score != Some(Cores::Single)).flat_map(|list| &list.0);
        let projected = swept.and_then(|()| {
            for (sweep, stopwatch) in sweeps.iter().zip(&stopwatches) {
                for &target in targets.clone() {
                    // Tasks that share a core would take longer than they would on their own.
                    let workers = machine.usable_physical_cores.min(target);
                    results.projections.push(Projection::measure(sweep, stopwatch, workers, target)?);
                }
            }
            Ok(())
        });
        results.sweeps.extend(sweeps.into_iter().map(|sweep| (sweep, job.score)));
        projected
    }

    /// CSV has one header, so it cannot hold them.
    fn point_to_projections(&self, results: &Results) {
        if self.format != Format::Csv || results.projections.is_empty() {
            return;
        }
        match &self.output_dir {
            Some(folder) => tell(format_args!(
                "note: the projections are in {}",
                folder.join(files::PROJECTIONS).display()
            )),
            None => tell(format_args!(
                "note: this CSV leaves out the projections; --output-dir writes them to {}, and the other formats show them",
                files::PROJECTIONS
            )),
        }
    }
}
