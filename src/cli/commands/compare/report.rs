//! The report of `queens compare`.

use std::{fmt, path::PathBuf};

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
    pub runs: Vec<Described<'a>>,
    differences: Vec<Difference>,
    pub results: Vec<Pairing<'a>>,
    pub unmatched: Vec<Unmatched<'a>>,
}

#[derive(Serialize)]
pub struct Described<'a> {
    pub name: &'a str,
    path: String,
    label: Option<&'a str>,
    command: &'a str,
    date: Option<&'a str>,
    machine: &'a Testbed,
    pub partial: bool,
    warnings: &'a [String],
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

/// A row of one run that another lacks. One of the two is the first.
#[derive(Serialize)]
pub struct Unmatched<'a> {
    n: u32,
    method: &'a str,
    threads: usize,
    kernel: &'a str,
    /// From 1.
    pub run: usize,
    lacked_by: usize,
    #[serde(skip)]
    what: String,
}

impl fmt::Display for Unmatched<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "run {} has {}, and run {} has no match for it", self.run, self.what, self.lacked_by)
    }
}

fn name_of(series: &Series) -> String {
    printable(&format!("N = {}, {}, threads = {}", series.n, series.algorithm(), series.threads))
}

#[derive(Serialize)]
pub struct Pairing<'a> {
    n: u32,
    method: &'a str,
    threads: usize,
    /// From 1.
    pub run: usize,
    pub name: &'a str,
    kernel: &'a str,
    median_seconds: f64,
    pub ratio: f64,
    /// These three are null for the first run, and where either side has a single sample.
    ratio_low: Option<f64>,
    pub ratio_high: Option<f64>,
    within_noise: Option<bool>,
    solutions_per_second: f64,
    baseline_kernel: &'a str,
    baseline_threads: usize,
    cpu_share: Option<f64>,
    #[serde(skip)]
    pub what: String,
}

impl<'a> CompareReport<'a> {
    pub fn new(runs: &'a [NamedRun]) -> CompareReport<'a> {
        let (first, others) = (&runs[0].run, || runs.iter().map(|named| &named.run).enumerate().skip(1));
        let lone = |series: &'a Series, run: usize, lacked_by: usize| {
            let (n, method, threads, kernel) = (series.n, &*series.method, series.threads, series.engine());
            Unmatched {
                n,
                method,
                threads,
                kernel,
                run: run + 1,
                lacked_by: lacked_by + 1,
                what: name_of(series),
            }
        };
        let (mut results, mut unmatched) = (Vec::new(), Vec::new());
        for baseline in &first.results {
            let mut rows = vec![Pairing::new(runs, 0, baseline, baseline)];
            for (index, run) in others() {
                let is_paired = |series: &&Series| {
                    first.baseline(run, series).is_some_and(|its| std::ptr::eq(its, baseline))
                };
                let paired = Vec::from_iter(run.results.iter().filter(is_paired));
                unmatched.extend(paired.is_empty().then(|| lone(baseline, 0, index)));
                rows.extend(paired.into_iter().map(|series| Pairing::new(runs, index, series, baseline)));
            }
            if rows.len() > 1 || runs.len() == 1 {
                results.append(&mut rows);
            }
        }
        for (index, run) in others() {
            let new = run.results.iter().filter(|series| first.baseline(run, series).is_none());
            unmatched.extend(new.map(|series| lone(series, index, 0)));
        }
        CompareReport {
            runs: runs.iter().map(Described::new).collect(),
            differences: differences(runs),
            results,
            unmatched,
        }
    }

    /// What the rows do not show.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let doubts = (1..).zip(&self.runs).flat_map(|(number, run): (usize, _)| {
            let partial = run.partial.then(|| "it ended before all its runs".to_owned());
            partial
                .into_iter()
                .chain(run.warnings.iter().cloned())
                .map(move |doubt| format!("Warning of run {number}: {}", printable(&doubt)))
        });
        self.unmatched.iter().map(|row| format!("Not compared: {row}.")).chain(doubts)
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
            partial: run.partial,
            warnings: &run.warnings,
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
            cpu_share: series.cpu_share,
            what: name_of(series),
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
        blocks.extend(self.remarks().next().map(|_| Block::Gap));
        blocks.extend(self.remarks().map(Block::Line));
        blocks
    }
}
