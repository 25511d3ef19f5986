//! The report of `queens bench`.

use std::io;

use queens::scaling::{Projection, Row, Sample, Series};
use serde::Serialize;

use super::{results::Results, work::Cores};
use crate::{
    devices::DeviceFields,
    machine::Record,
    output::{
        Block, Decimal, Report, Rows,
        words::{command_line, percent},
    },
    saved::Timeline,
};

const SIMULATION: &str = "Projection: a simulation from measured task times, which ignores memory bandwidth.";

#[derive(Serialize)]
pub struct BenchReport<'a> {
    label: Option<&'a str>,
    command: String,
    machine: &'a Record,
    pinned: bool,
    results: Vec<Measured>,
    projections: Vec<Simulated<'a>>,
    pub warnings: Vec<String>,
    date: &'a str,
    standard: Option<u32>,
    scores: Vec<Score>,
    timeline: Option<Timeline>,
    #[serde(skip)]
    has_variants: bool,
    #[serde(skip)]
    setting: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
struct Measured {
    #[serde(flatten)]
    figures: Figures,
    samples: Vec<Timed>,
    /// Of the last run.
    #[serde(flatten)]
    devices: DeviceFields,
    solutions_per_second: f64,
}

#[derive(Serialize)]
struct Score {
    method: &'static str,
    kernel: &'static str,
    cores: Cores,
    n: u32,
    threads: usize,
    solutions_per_second: f64,
}

#[derive(Serialize)]
struct Figures {
    #[serde(flatten)]
    row: Row,
    solutions: Decimal,
    method: &'static str,
    kernel: &'static str,
}

#[derive(Serialize)]
struct Timed {
    wall_seconds: f64,
    busy_seconds: f64,
    tasks: usize,
}

#[derive(Serialize)]
struct Simulated<'a> {
    #[serde(flatten)]
    projection: &'a Projection,
    simulation: bool,
    method: &'static str,
    kernel: &'static str,
}

/// The projections alone, for a CSV file of their own.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Projections<'a>(&'a BenchReport<'a>);

fn solutions_per_second(row: &Row, series: &Series) -> f64 {
    (series.samples[0].solutions as f64 / row.median_seconds).round()
}

impl BenchReport<'_> {
    pub fn new(results: &Results) -> BenchReport<'_> {
        let measured = |(row, series, _): (Row, &Series, _)| {
            let Sample { solutions, method, kernel, .. } = series.samples[0];
            let timed = |sample: &Sample| Timed {
                wall_seconds: sample.seconds,
                busy_seconds: sample.busy_seconds(),
                tasks: sample.spans.len(),
            };
            Measured {
                solutions_per_second: solutions_per_second(&row, series),
                figures: Figures {
                    row,
                    solutions: Decimal(solutions),
                    method: method.name(),
                    kernel: kernel.name(),
                },
                samples: series.samples.iter().map(timed).collect(),
                devices: DeviceFields::new(&series.samples[series.samples.len() - 1].devices),
            }
        };
        let score = |(row, series, cores): (Row, &Series, Option<Cores>)| {
            Some(Score {
                method: series.samples[0].method.name(),
                kernel: series.samples[0].kernel.name(),
                cores: cores?,
                n: row.n,
                threads: row.threads,
                solutions_per_second: solutions_per_second(&row, series),
            })
        };
        BenchReport {
            label: results.label.as_deref(),
            command: command_line(),
            machine: &results.record,
            pinned: results.pinned,
            results: results.rows().map(measured).collect(),
            projections: results
                .projections
                .iter()
                .map(|projection| Simulated {
                    projection,
                    simulation: true,
                    method: projection.method.name(),
                    kernel: projection.kernel.name(),
                })
                .collect(),
            warnings: results.warnings(),
            date: &results.date,
            standard: results.standard,
            scores: results.rows().filter_map(score).collect(),
            timeline: results.timeline(),
            has_variants: results.has_variants,
            setting: results.setting(),
        }
    }

    pub fn projections(&self) -> Projections<'_> {
        Projections(self)
    }

    /// The cells that say what a row is of.
    fn names(&self, n: u32, method: &str, kernel: &str, threads: usize) -> Vec<(&'static str, String)> {
        let algorithm = [("method", method.to_owned()), ("kernel", kernel.to_owned())];
        let algorithm = algorithm.into_iter().filter(|_| self.has_variants);
        [("N", n.to_string())]
            .into_iter()
            .chain(algorithm)
            .chain([("threads", threads.to_string())])
            .collect()
    }

    fn cells(&self, Measured { figures, .. }: &Measured) -> Vec<(&'static str, String)> {
        let optional =
            |value: Option<f64>| value.map_or_else(|| "-".to_owned(), |value| format!("{value:.4}"));
        let row = &figures.row;
        let mut cells = self.names(row.n, figures.method, figures.kernel, row.threads);
        cells.extend([
            ("median s", format!("{:.4}", row.median_seconds)),
            ("min s", format!("{:.4}", row.min_seconds)),
            ("max s", format!("{:.4}", row.max_seconds)),
            ("std dev s", optional(row.stddev_seconds)),
        ]);
        // The standard work times no board on two numbers of threads.
        if self.standard.is_none() {
            cells.extend([
                ("speed-up", format!("{:.2}", row.speedup)),
                ("efficiency", percent(row.efficiency)),
                ("serial fraction", optional(row.serial_fraction)),
            ]);
        }
        cells.push(("idle", percent(row.idle_share)));
        cells
    }

    fn score_blocks(&self, version: u32) -> [Block; 3] {
        let cells = |score: &Score| {
            vec![
                ("method", score.method.to_owned()),
                ("kernel", score.kernel.to_owned()),
                ("cores", if score.cores == Cores::Single { "single" } else { "all" }.to_owned()),
                ("N", score.n.to_string()),
                ("solutions/s", format!("{:.3e}", score.solutions_per_second)),
            ]
        };
        let lead = format!(
            "Scores on standard work {version}. They depend on N, so compare each only with its like, from the same release."
        );
        [Block::Gap, Block::Line(lead), Block::headed(self.scores.iter().map(cells))]
    }
}

impl Report for Projections<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let cells = |&Simulated { projection, method, kernel, .. }: &Simulated| {
            let mut cells = self.0.names(projection.n, method, kernel, projection.threads);
            cells.extend([
                ("tasks", projection.tasks.to_string()),
                ("seconds", format!("{:.4}", projection.seconds)),
                ("speed-up", format!("{:.1}", projection.speedup)),
                ("efficiency", percent(projection.efficiency)),
            ]);
            cells
        };
        [Block::Line(SIMULATION.to_owned()), Block::headed(self.0.projections.iter().map(cells))]
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(&self.0.projections)
    }
}

impl Report for BenchReport<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let table = Block::headed(self.results.iter().map(|measured| self.cells(measured)));
        let mut blocks = vec![Block::Facts(self.setting.clone()), Block::Gap, table];
        for Measured { figures, samples, devices, .. } in &self.results {
            let sentences = devices.sentences(samples.last().map(|sample| sample.wall_seconds));
            let Row { n, threads, .. } = figures.row;
            blocks.extend(
                sentences.map(|sentence| {
                    Block::Line(format!("N = {n}, threads = {threads}, last run: {sentence}"))
                }),
            );
        }
        if !self.projections.is_empty() {
            blocks.push(Block::Gap);
            blocks.extend(self.projections().blocks());
        }
        blocks.extend(self.standard.into_iter().flat_map(|version| self.score_blocks(version)));
        blocks
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        /// Each row says what it is of, so that rows of several runs can share a sheet.
        #[derive(Serialize)]
        struct Labelled<'a> {
            #[serde(flatten)]
            figures: &'a Figures,
            cpu: &'a str,
            label: Option<&'a str>,
            command: &'a str,
            #[serde(flatten)]
            devices: &'a DeviceFields,
            solutions_per_second: f64,
            date: &'a str,
            standard: Option<u32>,
        }
        let (cpu, label, command) = (&self.machine.machine.cpu, self.label, &self.command);
        rows.add(self.results.iter().map(|Measured { figures, devices, solutions_per_second, .. }| {
            Labelled {
                figures,
                cpu,
                label,
                command,
                devices,
                solutions_per_second: *solutions_per_second,
                date: self.date,
                standard: self.standard,
            }
        }))
    }
}
