//! `queens compare`.

mod gate;
mod report;

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::Args;
use queens::benchmark::{Benchmark, Series};
use report::{CompareReport, NamedRun};

use crate::cli::{
    benchmarks,
    exit::Exit,
    output::{
        Format, Printout,
        files::{Protection, exists, is_folder},
        markdown, print,
        streams::tell,
        words::{distinct, printable, shell_words},
    },
    plot::benchmark,
};

const PAGE: &str = "compare.md";

/// Set benchmarks side by side, or redraw the plots of one
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens compare before after
  queens compare laptop.json server.json --output-dir both
  queens compare before --overwrite
  queens compare before after --fail-below 0.8")]
pub struct CompareCommand {
    /// Folders that `queens bench` wrote, or its JSON files; the others are set against the first
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// Write compare.md and SVG plots of all the runs to this folder [default for one run: the plots go to
    /// its own]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Replace the files that are there
    #[arg(long)]
    overwrite: bool,
    /// Pass only if every row's ratio is at least this. The status is 1 if one is below it beyond its noise,
    /// and 2 if that cannot be told
    #[arg(long, value_name = "RATIO", value_parser = gate::ratio)]
    fail_below: Option<f64>,
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
}

impl CompareCommand {
    pub fn run(&self) -> anyhow::Result<Exit> {
        ensure!(
            self.fail_below.is_none() || self.runs.len() > 1,
            "--fail-below needs a run to set against the first"
        );
        let runs = self.read()?;
        let strangers: Vec<&str> = runs[1..]
            .iter()
            .filter(|other| {
                other.run.results.iter().all(|series| runs[0].run.baseline(&other.run, series).is_none())
            })
            .map(|other| &*other.name)
            .collect();
        if !strangers.is_empty() {
            let problem = format!(
                "{} has no N, method and thread count in common with {}; for a run that has, use: {}",
                runs[0].name,
                strangers.join(" or "),
                comparable_command(&runs[0].run)
            );
            if strangers.len() + 1 == runs.len() {
                bail!(problem);
            }
            tell(format_args!("warning: {problem}"));
        }
        let report = CompareReport::new(&runs);
        match (&self.output_dir, &runs[..]) {
            (Some(folder), _) => self.save(folder, &runs, &report)?,
            (None, [only]) => redraw(only, &self.protection())?,
            (None, _) if self.overwrite => bail!("--overwrite is for the files of --output-dir"),
            (None, _) => {}
        }
        print(&report, self.format);
        if self.format == Format::Csv {
            report.remarks().for_each(tell);
        }
        Ok(self.fail_below.map_or(Exit::Done, |least| gate::judge(&report, least)))
    }

    fn protection(&self) -> Protection {
        Protection { overwrite: self.overwrite, inputs: self.runs.clone() }
    }

    /// A run goes by its label, unless it has none or shares it.
    fn read(&self) -> anyhow::Result<Vec<NamedRun>> {
        let runs: Vec<Benchmark> =
            self.runs.iter().map(|path| benchmarks::read(path)).collect::<Result<_, _>>()?;
        let labels: Vec<Option<String>> = runs.iter().map(|run| run.label.clone()).collect();
        let is_own = |label: &&String| {
            !label.trim().is_empty() && labels.iter().flatten().filter(|other| other == label).count() == 1
        };
        let named = |(run, path): (Benchmark, &PathBuf)| {
            let name =
                run.label.as_ref().filter(is_own).cloned().unwrap_or_else(|| path.display().to_string());
            NamedRun { name: printable(&name), path: path.clone(), run }
        };
        Ok(runs.into_iter().zip(&self.runs).map(named).collect())
    }

    fn save(&self, folder: &Path, runs: &[NamedRun], report: &CompareReport) -> anyhow::Result<()> {
        if exists(&folder.join(benchmarks::FILE))? {
            bail!(
                "{} holds a benchmark, whose plots these would replace; choose another folder",
                folder.display()
            );
        }
        let folder = self.protection().claim_folder(folder, &[&[PAGE][..], &benchmark::FILES].concat())?;
        let plots =
            benchmark::draw(&runs.iter().map(|named| (&*named.name, &named.run)).collect::<Vec<_>>())?;
        let mut page = Vec::new();
        markdown::write("queens compare", report.blocks(), &mut page)?;
        markdown::images(plots.iter().filter(|(_, plot)| plot.is_some()).map(|(name, _)| *name), &mut page)?;
        folder.save(plots.into_iter().chain([(PAGE, Some(page))]))
    }
}

/// Replaces the plots in a run's own folder. A timeline that the JSON cannot give again is left.
fn redraw(NamedRun { path, run, .. }: &NamedRun, protection: &Protection) -> anyhow::Result<()> {
    let folder = match path.parent() {
        _ if is_folder(path)? => path,
        Some(parent) if path.ends_with(benchmarks::FILE) => &Path::new(".").join(parent),
        _ => {
            tell("note: this run has no folder of its own; give --output-dir for its plots");
            return Ok(());
        }
    };
    let mut plots = benchmark::draw(&[(run.label.as_deref().unwrap_or_default(), run)])?;
    plots.retain(|(_, plot)| plot.is_some());
    let names: Vec<&str> = plots.iter().map(|(name, _)| *name).collect();
    protection.claim_folder(folder, &names)?.save(plots)?;
    tell(format_args!("note: redrew {} in {}", names.join(", "), folder.display()));
    Ok(())
}

/// The command that does the work of `run`, on any machine.
fn comparable_command(run: &Benchmark) -> String {
    if run.standard.is_some() {
        return "queens bench --standard".to_owned();
    }
    let list = |item: fn(&Series) -> String| distinct(run.results.iter().map(item)).join(",");
    let (least, most) = run
        .results
        .iter()
        .fold((u32::MAX, 0), |(least, most), series| (series.n.min(least), series.n.max(most)));
    let sizes = if least == most { most.to_string() } else { format!("{least}..{most}") };
    // The methods come from a file.
    let (methods, threads) =
        (list(|series| shell_words([&series.method])), list(|series| series.threads.to_string()));
    format!("queens bench {sizes} --method {methods} --threads {threads}")
}
