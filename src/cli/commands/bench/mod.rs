//! `queens bench`.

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
use threads::{ThreadList, thread_list};

use crate::cli::{
    args::{Shaping, Sizes, Watching, choice},
    benchmarks,
    exit::Exit,
    output::{
        Block, Format, Printout, csv,
        files::{Folder, Protection, exists},
        json, markdown, print,
        streams::tell,
        words::{command_line, distinct},
    },
    plot,
    stop::Stop,
};

const PROJECTIONS: &str = "projections.csv";
const REPORTS: [&str; 4] = ["bench.csv", benchmarks::FILE, "bench.md", PROJECTIONS];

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
    #[arg(long, conflicts_with_all = ["sizes", "threads", "runs", "warmup", "method", "devices", "split", "memory"])]
    standard: bool,
    /// Thread counts, as in 1,2,4 or 1..8 [default: 1, the powers of two, the physical cores and all usable
    /// cores]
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
    /// Replace earlier results in that folder; a run that is stopped never replaces a complete one
    #[arg(long, requires = "output_dir")]
    overwrite: bool,
    /// A name for this machine or run, which goes into every output
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    label: Option<String>,
    /// How to count, or several ways, as in backtrack,parity; auto is the fastest
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "auto", ignore_case = true)]
    #[arg(value_parser = choice::<Method>())]
    method: Vec<Method>,
    /// The instruction set, or several, as in avx2,avx512; auto is the widest that this CPU has
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "auto", ignore_case = true)]
    #[arg(value_parser = choice::<Kernel>())]
    kernel: Vec<Kernel>,
    #[command(flatten)]
    shaping: Shaping,
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    watching: Watching,
}

impl BenchCommand {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Exit> {
        let options =
            Options { split: self.shaping.split.map(Split::rows), memory_bytes: self.shaping.memory };
        let mut benchmark = Benchmark::new(self.label.clone(), command_line(), self.pin, options);
        let (machine, mut progress) = (benchmark.machine.machine.clone(), self.watching.start(false));
        let counts = self.counts(&machine, stop.graceful())?;
        let job = |n| {
            self.job(
                &machine,
                distinct(&self.method).into_iter().flat_map(|&method| counts(n, method)).collect(),
            )
        };
        let mut jobs: Vec<Job> = match &self.sizes {
            _ if self.standard => {
                Job::standard(machine.usable_cores.min(MAX_THREADS), &job(0).projected, &counts).into()
            }
            sizes => sizes.iter().flat_map(|sizes| sizes.range.clone()).map(job).collect(),
        };
        // Whatever any job would be refused for comes before the first one.
        let forecasts: Vec<Duration> = jobs.iter().rev().map(Job::forecast).collect::<Result<_, _>>()?;
        progress.warn_if_long(forecasts.into_iter().fold(Duration::ZERO, Duration::saturating_add));
        let folder = self.output_dir.as_deref().map(|path| self.claim(path)).transpose()?;

        jobs.extend(jobs.is_empty().then(|| Job::of_a_minute(job)).transpose()?);
        let measured = jobs.iter().try_for_each(|job| {
            progress.begin(format!("Benchmark N = {}", job.counts[0].n()));
            job.measure(&mut benchmark, |done| progress.show_share(done))
        });
        progress.end();
        if !benchmark.results.is_empty() {
            // The files come first, so that a reader who holds up the report does not hold them up too.
            let saved =
                folder.map_or(Ok(()), |folder| save(&self.place_for(&benchmark, folder)?, &benchmark));
            benchmark.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
            print(&benchmark, self.format);
            saved?;
            self.point_to_projections(&benchmark);
        }
        Ok(measured.map(|()| Exit::Done)?)
    }

    fn claim(&self, path: &Path) -> anyhow::Result<Folder> {
        let names = [&REPORTS[..], &plot::benchmark::FILES].concat();
        Protection { overwrite: self.overwrite, inputs: Vec::new() }.claim_folder(path, &names)
    }

    /// A partial benchmark replaces only a partial one. Otherwise it goes into a folder within.
    fn place_for(&self, benchmark: &Benchmark, folder: Folder) -> anyhow::Result<Folder> {
        if !benchmark.partial || !exists(&folder.path.join(benchmarks::FILE))? {
            return Ok(folder);
        }
        // One that cannot be read may be complete, so it is kept too.
        if benchmarks::read(&folder.path).is_ok_and(|earlier| earlier.partial) {
            return Ok(folder);
        }
        let within = folder.path.join("partial");
        tell(format_args!(
            "note: {} keeps its complete run, and this partial one goes to {}",
            folder.path.display(),
            within.display()
        ));
        self.place_for(benchmark, self.claim(&within)?)
    }

    /// Gives the counts of one size and method: one for each kernel.
    fn counts(
        &self,
        machine: &Machine,
        cancel: Cancel,
    ) -> anyhow::Result<impl Fn(u32, Method) -> Vec<Count>> {
        let is_alone =
            self.method.iter().all(|&method| method == Method::Auto) || !self.method.contains(&Method::Auto);
        ensure!(is_alone, "--method auto stands alone, since it picks one of the others");
        // In a list, auto may repeat another.
        let resolved = |kernel: &Kernel| if self.kernel.len() > 1 { kernel.resolve() } else { Ok(*kernel) };
        let kernels = distinct(self.kernel.iter().map(resolved).collect::<Result<Vec<_>, _>>()?);
        let setup = Setup {
            cpus: if self.pin { machine.cpus_to_pin()? } else { Vec::new() },
            cancel,
            ..Setup::default()
        };
        Ok(move |n, method| {
            kernels
                .iter()
                .map(|&kernel| self.shaping.count(n, setup.clone()).method(method).kernel(kernel))
                .collect()
        })
    }

    fn job(&self, machine: &Machine, counts: Vec<Count>) -> Job {
        let default = || ThreadList::for_machine(machine.usable_physical_cores, machine.usable_cores);
        Job {
            counts,
            threads: self.threads.clone().unwrap_or_else(default).0,
            warmup: self.warmup.into(),
            runs: self.runs.into(),
            projected: self.project.clone().map_or_else(Vec::new, |list| list.0),
            score: None,
        }
    }

    /// CSV has one header, so it cannot hold them.
    fn point_to_projections(&self, benchmark: &Benchmark) {
        match &self.output_dir {
            _ if self.format != Format::Csv || benchmark.projections.is_empty() => {}
            Some(folder) => {
                tell(format_args!("note: the projections are in {}", folder.join(PROJECTIONS).display()))
            }
            None => tell(format_args!(
                "note: this CSV leaves out the projections; --output-dir writes them to {PROJECTIONS}, and the other formats show them"
            )),
        }
    }
}

fn save(folder: &Folder, benchmark: &Benchmark) -> anyhow::Result<()> {
    let [mut sheet, mut data, mut page, mut projections] = [const { Vec::new() }; 4];
    csv::write(benchmark, &mut sheet)?;
    json::write(benchmark, &mut data)?;
    let warnings = benchmark.warnings.iter().map(|warning| Block::Line(format!("Warning: {warning}")));
    markdown::write("queens bench", benchmark.blocks().into_iter().chain(warnings), &mut page)?;
    csv::write(&report::Projections(benchmark), &mut projections)?;
    let contents = [sheet, data, page, projections].map(|bytes| (!bytes.is_empty()).then_some(bytes));
    let plots = plot::benchmark::draw(&[(benchmark.label.as_deref().unwrap_or_default(), benchmark)]);
    // No fault in a plot may lose the figures.
    folder.save(REPORTS.into_iter().zip(contents).chain(plots.iter().flatten().cloned()))?;
    plots.map(drop)
}
