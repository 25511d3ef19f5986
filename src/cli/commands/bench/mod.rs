//! `queens bench` times counts on several numbers of threads, to show how this machine scales.
//!
//! This module turns the options into the library's [`Job`]s. A job is a set of counts of one board size,
//! each of which is timed on each number of threads. The results gather in a [`Benchmark`], which `report`
//! lays out. A *projection* is a simulated result for a number of threads that was not timed. See
//! docs/benchmarking.md.

mod report;
mod threads;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::ensure;
use clap::Args;
use queens::{
    Cancel, Count, Kernel, MAX_THREADS, Machine, Method, Setup, Split,
    benchmark::{Benchmark, Job, Options},
};
use report::Projections;
use threads::ThreadList;

use crate::cli::{
    args::{ProgressOption, WorkOptions},
    benchmarks::{self, JSON_FILE},
    exit::Exit,
    output::{
        Block, Format, Printout, csv,
        files::{Folder, Protection, exists},
        json, markdown, print,
        streams::tell,
        words::{command_line, distinct},
    },
    parse, plot,
    sizes::Sizes,
    stop::Stop,
};

// The folder of `--output-dir` gets these files, beside the JSON file and the plots.
const CSV_FILE: &str = "bench.csv";
const MARKDOWN_FILE: &str = "bench.md";
const PROJECTIONS_FILE: &str = "projections.csv";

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
pub struct BenchCommand {
    /// A board size or an inclusive range A..B [default: one that takes about a minute in all]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    /// Run the fixed, versioned work, and score one core and all cores in solutions a second
    #[arg(long, conflicts_with_all = [
        "sizes", "threads", "runs", "warmup", "method", "devices", "split", "memory",
    ])]
    standard: bool,
    /// Thread counts, as in 1,2,4 or 1..8 [default: 1, the powers of two, the physical cores and all usable
    /// cores]
    #[arg(long, value_name = "LIST", value_parser = ThreadList::parse, allow_negative_numbers = true)]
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
    #[arg(long, value_name = "LIST", value_parser = ThreadList::parse)]
    project: Option<ThreadList>,
    /// Write the results to this folder as CSV, JSON, Markdown and SVG plots, for `queens compare`
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Replace earlier results in that folder; a run that is stopped never replaces a complete one
    #[arg(long, requires = "output_dir")]
    overwrite: bool,
    /// A name for this machine or run, which goes into every output
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    /// How to count, or several ways, as in backtrack,parity; auto is the fastest
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "auto", ignore_case = true)]
    #[arg(value_parser = parse::choice::<Method>())]
    method: Vec<Method>,
    /// The instruction set, or several, as in avx2,avx512; auto is the widest that this CPU has
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "auto", ignore_case = true)]
    #[arg(value_parser = parse::choice::<Kernel>())]
    kernel: Vec<Kernel>,
    #[command(flatten)]
    work: WorkOptions,
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    progress: ProgressOption,
}

impl BenchCommand {
    /// Runs the benchmark. If it fails or is stopped, what it has measured is still saved and printed.
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Exit> {
        let options = Options { split: self.work.split.map(Split::rows), memory_bytes: self.work.memory };
        let mut benchmark = Benchmark::new(self.label.clone(), command_line(), self.pin, options);
        let mut progress = self.progress.start(false);
        let builder = JobBuilder::new(self, benchmark.machine.machine.clone(), stop.cancel_flag())?;
        let mut jobs = builder.requested_jobs();
        // A forecast also checks its job, so any refusal comes before the first job runs.
        let mut forecast = Duration::ZERO;
        for job in jobs.iter().rev() {
            forecast = forecast.saturating_add(job.forecast()?);
        }
        progress.warn_if_long(forecast);
        let folder = self.output_dir.as_deref().map(|path| self.claim_folder(path)).transpose()?;

        // Choosing a size takes some trial counts, so it waits until the folder is known to be usable.
        if jobs.is_empty() {
            jobs.push(Job::of_a_minute(|n| builder.job(n))?);
        }
        let measured = jobs.iter().try_for_each(|job| {
            progress.begin(format!("Benchmark N = {}", job.counts[0].n()));
            job.measure(&mut benchmark, |share_done| progress.show_share(share_done))
        });
        progress.end();

        if !benchmark.results.is_empty() {
            self.save_and_print(&benchmark, folder)?;
        }
        measured?;
        Ok(Exit::Done)
    }

    /// Saves the `benchmark` if there is a `folder`, and prints it even if that fails.
    fn save_and_print(&self, benchmark: &Benchmark, folder: Option<Folder>) -> anyhow::Result<()> {
        // The files come first, so that a reader who holds up stdout does not hold them up too.
        let saved = folder.map_or(Ok(()), |folder| save(&self.folder_for(benchmark, folder)?, benchmark));
        for warning in &benchmark.warnings {
            tell(format_args!("warning: {warning}"));
        }
        print(benchmark, self.format);
        saved?;
        // A CSV file has one header, so it cannot hold the projections too.
        if self.format == Format::Csv && !benchmark.projections.is_empty() {
            self.tell_where_projections_are();
        }
        Ok(())
    }

    /// Makes the folder at `path`, and checks that all the files of a benchmark may be written there.
    fn claim_folder(&self, path: &Path) -> anyhow::Result<Folder> {
        let file_names =
            [&[CSV_FILE, JSON_FILE, MARKDOWN_FILE, PROJECTIONS_FILE][..], &plot::benchmark::FILES].concat();
        Protection { overwrite: self.overwrite, inputs: Vec::new() }.claim_folder(path, &file_names)
    }

    /// Returns the folder to save the `benchmark` in. That is `folder` itself, unless a partial benchmark
    /// would replace a complete one there. It then goes into the subfolder `partial`, by the same rule.
    fn folder_for(&self, benchmark: &Benchmark, folder: Folder) -> anyhow::Result<Folder> {
        if !benchmark.partial || !exists(&folder.path.join(JSON_FILE))? {
            return Ok(folder);
        }
        // An earlier benchmark that cannot be read may be complete, so it is kept too.
        if benchmarks::read(&folder.path).is_ok_and(|earlier| earlier.partial) {
            return Ok(folder);
        }
        let subfolder = folder.path.join("partial");
        tell(format_args!(
            "note: {} keeps its complete run, and this partial one goes to {}",
            folder.path.display(),
            subfolder.display()
        ));
        self.folder_for(benchmark, self.claim_folder(&subfolder)?)
    }

    fn tell_where_projections_are(&self) {
        match &self.output_dir {
            Some(folder) => {
                tell(format_args!("note: the projections are in {}", folder.join(PROJECTIONS_FILE).display()))
            }
            None => tell(format_args!(
                "note: this CSV leaves out the projections; --output-dir writes them to {PROJECTIONS_FILE}, \
                 and the other formats show them"
            )),
        }
    }
}

/// Makes the jobs that a command's options ask for on this machine.
struct JobBuilder<'a> {
    command: &'a BenchCommand,
    machine: Machine,
    /// The kernels to time, without repeats.
    kernels: Vec<Kernel>,
    /// The settings that all the counts share.
    setup: Setup,
}

impl JobBuilder<'_> {
    /// Checks the command's methods, kernels and `--pin`. Raising `cancel` stops the jobs.
    fn new(command: &BenchCommand, machine: Machine, cancel: Cancel) -> anyhow::Result<JobBuilder<'_>> {
        let has_auto = command.method.contains(&Method::Auto);
        let has_named_method = command.method.iter().any(|&method| method != Method::Auto);
        ensure!(
            !(has_auto && has_named_method),
            "--method auto stands alone, since it picks one of the others"
        );

        let mut kernels = command.kernel.clone();
        // In a list, `auto` may stand for a kernel that is also named, which should not be timed twice.
        if kernels.len() > 1 {
            kernels = distinct(kernels.into_iter().map(Kernel::resolve).collect::<Result<Vec<_>, _>>()?);
        }
        let cpus = if command.pin { machine.cpus_to_pin()? } else { Vec::new() };
        Ok(JobBuilder { command, machine, kernels, setup: Setup { cpus, cancel, ..Setup::default() } })
    }

    /// Returns the jobs of `--standard`, or one for each size that was given. It returns none if the size is
    /// left to the program.
    fn requested_jobs(&self) -> Vec<Job> {
        if self.command.standard {
            let all_threads = self.machine.usable_cores.min(MAX_THREADS);
            Job::standard(all_threads, &self.projected_threads(), |n, method| self.counts(n, method)).into()
        } else if let Some(sizes) = &self.command.sizes {
            sizes.range.clone().map(|n| self.job(n)).collect()
        } else {
            Vec::new()
        }
    }

    /// Returns the job that times every method and kernel on the board of size `n`.
    fn job(&self, n: u32) -> Job {
        let methods = distinct(&self.command.method);
        let threads = match &self.command.threads {
            Some(threads) => threads.clone(),
            None => ThreadList::for_machine(self.machine.usable_physical_cores, self.machine.usable_cores),
        };
        Job {
            counts: methods.into_iter().flat_map(|&method| self.counts(n, method)).collect(),
            threads: threads.into_vec(),
            warmup: self.command.warmup.into(),
            runs: self.command.runs.into(),
            projected: self.projected_threads(),
            score: None,
        }
    }

    /// Returns a count for each kernel, of the board of size `n` by this `method`.
    fn counts(&self, n: u32, method: Method) -> Vec<Count> {
        let count = |&kernel| self.command.work.to_count(n, self.setup.clone()).method(method).kernel(kernel);
        self.kernels.iter().map(count).collect()
    }

    fn projected_threads(&self) -> Vec<usize> {
        self.command.project.clone().map_or_else(Vec::new, ThreadList::into_vec)
    }
}

/// Writes the `benchmark` to the `folder` in every format, with its plots.
fn save(folder: &Folder, benchmark: &Benchmark) -> anyhow::Result<()> {
    let mut csv_bytes = Vec::new();
    csv::write(benchmark, &mut csv_bytes)?;
    let mut json_bytes = Vec::new();
    json::write(benchmark, &mut json_bytes)?;
    let mut markdown_bytes = Vec::new();
    let warnings = benchmark.warnings.iter().map(|warning| Block::Line(format!("Warning: {warning}")));
    markdown::write("queens bench", benchmark.blocks().into_iter().chain(warnings), &mut markdown_bytes)?;
    let mut projection_bytes = Vec::new();
    csv::write(&Projections(benchmark), &mut projection_bytes)?;
    let mut files = vec![
        (CSV_FILE, Some(csv_bytes)),
        (JSON_FILE, Some(json_bytes)),
        (MARKDOWN_FILE, Some(markdown_bytes)),
        (PROJECTIONS_FILE, (!projection_bytes.is_empty()).then_some(projection_bytes)),
    ];

    // If the plots cannot be drawn, the figures are still saved before that error is returned.
    let plots = plot::benchmark::draw(&[(benchmark.label.as_deref().unwrap_or_default(), benchmark)]);
    if let Ok(plots) = &plots {
        files.extend(plots.iter().cloned());
    }
    folder.save(files)?;
    if plots.is_ok() {
        tell(format_args!("the report and its plots are in {}", folder.path.display()));
    }
    plots.map(drop)
}
