//! The report of `queens compare`.

use std::path::PathBuf;

use queens::benchmark::{Benchmark, Ratio, Series, Testbed};
use serde::Serialize;

use crate::cli::{
    benchmarks::summary,
    machine::describe_testbed,
    output::{
        Block, Printout,
        words::{distinct, mebibytes, printable},
    },
};

/// A run, and what the report calls it.
pub struct NamedRun {
    pub name: String,
    pub path: PathBuf,
    pub run: Benchmark,
}

#[derive(Serialize)]
pub struct CompareReport<'a> {
    runs: Vec<Described<'a>>,
    differences: Vec<Difference>,
    results: Vec<Pairing<'a>>,
}

#[derive(Serialize)]
struct Described<'a> {
    name: &'a str,
    path: String,
    label: Option<&'a str>,
    command: &'a str,
    date: Option<&'a str>,
    machine: &'a Testbed,
    #[serde(skip)]
    summary: String,
}

/// Something that is not the same for all the runs.
#[derive(Serialize)]
struct Difference {
    what: &'static str,
    /// One for each run.
    values: Vec<String>,
}

#[derive(Serialize)]
struct Pairing<'a> {
    n: u32,
    method: &'a str,
    threads: usize,
    /// From 1.
    run: usize,
    name: &'a str,
    kernel: &'a str,
    median_seconds: f64,
    ratio: f64,
    /// These three are null for the first run, and where either side has a single sample.
    ratio_low: Option<f64>,
    ratio_high: Option<f64>,
    within_noise: Option<bool>,
    solutions_per_second: f64,
    baseline_kernel: &'a str,
    baseline_threads: usize,
}

impl CompareReport<'_> {
    pub fn new(runs: &[NamedRun]) -> CompareReport<'_> {
        let first = &runs[0].run;
        let mut results = Vec::new();
        for baseline in &first.results {
            let mut rows = vec![Pairing::new(runs, 0, baseline, baseline)];
            for (index, NamedRun { run, .. }) in runs.iter().enumerate().skip(1) {
                let is_paired = |series: &&Series| {
                    first.baseline(run, series).is_some_and(|its| std::ptr::eq(its, baseline))
                };
                rows.extend(
                    run.results
                        .iter()
                        .filter(is_paired)
                        .map(|series| Pairing::new(runs, index, series, baseline)),
                );
            }
            if rows.len() > 1 || runs.len() == 1 {
                results.append(&mut rows);
            }
        }
        CompareReport {
            runs: runs.iter().map(Described::new).collect(),
            differences: differences(runs),
            results,
        }
    }

    fn differences_table(&self) -> Block {
        if self.differences.is_empty() {
            return Block::Line("The machines, builds and options are the same.".to_owned());
        }
        let rows = self.differences.iter().flat_map(|Difference { what, values }| {
            (1..)
                .zip(values)
                .map(|(run, value): (usize, _)| vec![(*what).to_owned(), run.to_string(), value.clone()])
        });
        Block::table(&["differs", "run", "value"], rows)
    }
}

impl Described<'_> {
    fn new(NamedRun { name, path, run }: &NamedRun) -> Described<'_> {
        Described {
            name,
            path: path.display().to_string(),
            label: run.label.as_deref(),
            command: &run.command,
            date: run.date.as_deref(),
            machine: &run.machine,
            summary: summary(run),
        }
    }
}

fn differences(runs: &[NamedRun]) -> Vec<Difference> {
    let facts = |run: &Benchmark| {
        let (options, given) = (run.options.unwrap_or_default(), |value: Option<String>| {
            value.unwrap_or("not given".to_owned())
        });
        let mut facts = describe_testbed(&run.machine);
        facts.extend([
            ("kernel", printable(&distinct(run.results.iter().map(Series::engine)).join(", "))),
            ("pinned", if run.pinned { "yes" } else { "no" }.to_owned()),
            ("--split", given(options.split.map(|rows| rows.to_string()))),
            ("--memory", given(options.memory_bytes.map(mebibytes))),
        ]);
        facts
    };
    let all: Vec<_> = runs.iter().map(|named| facts(&named.run)).collect();
    let across = |index: usize| Difference {
        what: all[0][index].0,
        values: all.iter().map(|facts| facts[index].1.clone()).collect(),
    };
    (0..all[0].len()).map(across).filter(|difference| distinct(&difference.values).len() > 1).collect()
}

impl<'a> Pairing<'a> {
    fn new(runs: &'a [NamedRun], index: usize, series: &'a Series, baseline: &'a Series) -> Pairing<'a> {
        let mut ratio = Ratio::new(&baseline.seconds(), &series.seconds());
        ratio.interval.take_if(|_| index == 0);
        Pairing {
            n: series.n,
            method: &series.method,
            threads: series.threads,
            run: index + 1,
            name: &runs[index].name,
            kernel: series.engine(),
            median_seconds: series.median_seconds,
            ratio: ratio.of_medians,
            ratio_low: ratio.interval.map(|(low, _)| low),
            ratio_high: ratio.interval.map(|(_, high)| high),
            within_noise: ratio.is_within_noise(),
            solutions_per_second: series.solutions_per_second,
            baseline_kernel: baseline.engine(),
            baseline_threads: baseline.threads,
        }
    }

    fn cells(&self) -> Vec<(&'static str, String)> {
        let interval =
            self.ratio_low.zip(self.ratio_high).map(|(low, high)| format!("{low:.3} to {high:.3}"));
        let verdict = match self.within_noise {
            _ if self.run == 1 => "baseline",
            None => "too few runs",
            Some(true) => "within noise",
            Some(false) if self.ratio > 1.0 => "faster",
            Some(false) => "slower",
        };
        vec![
            ("N", self.n.to_string()),
            ("method", printable(self.method)),
            ("threads", self.threads.to_string()),
            ("run", self.run.to_string()),
            ("kernel", printable(self.kernel)),
            ("median s", format!("{:.4}", self.median_seconds)),
            ("ratio", format!("{:.3}", self.ratio)),
            ("95% interval", interval.unwrap_or_else(|| "-".to_owned())),
            ("verdict", verdict.to_owned()),
        ]
    }
}

impl Printout for CompareReport<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let introduce = |(number, run): (usize, &Described)| {
            let date = run.date.map_or_else(String::new, |date| format!(", {}", printable(date)));
            Block::Line(format!("Run {number}, {}: {}{date}", run.name, run.summary))
        };
        let mut blocks: Vec<Block> = (1..).zip(&self.runs).map(introduce).collect();
        blocks.extend([Block::Gap, Block::headed(self.results.iter().map(Pairing::cells))]);
        if self.runs.len() > 1 {
            let key = "The ratio is the speed against run 1; above 1 is faster.";
            blocks.extend([Block::Line(key.to_owned()), Block::Gap, self.differences_table()]);
        }
        blocks
    }
}
