//! The report of `queens bench`.

use std::io;

use queens::scaling::{Machine, Projection, Row, Sample, Series};
use serde::Serialize;

use super::results::Results;
use crate::{
    devices::DeviceFields,
    output::{
        Block, Decimal, Report, Rows,
        words::{command_line, percent},
    },
};

const HEADER: [&str; 10] = [
    "N",
    "threads",
    "median s",
    "min s",
    "max s",
    "std dev s",
    "speed-up",
    "efficiency",
    "serial fraction",
    "idle",
];
const PROJECTION_HEADER: [&str; 6] = ["N", "threads", "tasks", "seconds", "speed-up", "efficiency"];
const SIMULATION: &str = "Projection: a simulation from measured task times, which ignores memory bandwidth.";

#[derive(Serialize)]
pub struct BenchReport<'a> {
    label: Option<&'a str>,
    command: String,
    machine: &'a Machine,
    pinned: bool,
    results: Vec<Measured>,
    projections: Vec<Simulated<'a>>,
    pub warnings: Vec<String>,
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
}

impl BenchReport<'_> {
    pub fn new(results: &Results) -> BenchReport<'_> {
        let measured = |(row, series): (Row, &Series)| {
            let Sample { solutions, method, kernel, .. } = series.samples[0];
            let timed = |sample: &Sample| Timed {
                wall_seconds: sample.seconds,
                busy_seconds: sample.busy_seconds(),
                tasks: sample.spans.len(),
            };
            Measured {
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
        BenchReport {
            label: results.label.as_deref(),
            command: command_line(),
            machine: &results.machine,
            pinned: results.pinned,
            results: results.rows().map(measured).collect(),
            projections: results
                .projections
                .iter()
                .map(|projection| Simulated { projection, simulation: true })
                .collect(),
            warnings: results.warnings(),
            setting: results.setting(),
        }
    }

    fn cells(&self) -> impl Iterator<Item = Vec<String>> {
        let optional =
            |value: Option<f64>| value.map_or_else(|| "-".to_owned(), |value| format!("{value:.4}"));
        self.results.iter().map(|measured| &measured.figures.row).map(move |row| {
            let times = [row.median_seconds, row.min_seconds, row.max_seconds]
                .map(Some)
                .into_iter()
                .chain([row.stddev_seconds]);
            let scaling = [
                format!("{:.2}", row.speedup),
                percent(row.efficiency),
                optional(row.serial_fraction),
                percent(row.idle_share),
            ];
            [row.n.to_string(), row.threads.to_string()]
                .into_iter()
                .chain(times.map(optional))
                .chain(scaling)
                .collect()
        })
    }

    fn projection_cells(&self) -> impl Iterator<Item = Vec<String>> {
        self.projections.iter().map(|simulated| simulated.projection).map(
            |&Projection { n, threads, tasks, seconds, speedup, efficiency }| {
                vec![
                    n.to_string(),
                    threads.to_string(),
                    tasks.to_string(),
                    format!("{seconds:.4}"),
                    format!("{speedup:.1}"),
                    percent(efficiency),
                ]
            },
        )
    }
}

impl Report for BenchReport<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let mut blocks =
            vec![Block::Facts(self.setting.clone()), Block::Gap, Block::table(&HEADER, self.cells())];
        for Measured { figures, samples, devices } in &self.results {
            let sentences = devices.sentences(samples.last().map(|sample| sample.wall_seconds));
            let Row { n, threads, .. } = figures.row;
            blocks.extend(
                sentences.map(|sentence| {
                    Block::Line(format!("N = {n}, threads = {threads}, last run: {sentence}"))
                }),
            );
        }
        if !self.projections.is_empty() {
            blocks.extend([
                Block::Gap,
                Block::Line(SIMULATION.to_owned()),
                Block::table(&PROJECTION_HEADER, self.projection_cells()),
            ]);
        }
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
        }
        let (cpu, label, command) = (&self.machine.cpu, self.label, &self.command);
        rows.add(self.results.iter().map(|Measured { figures, devices, .. }| Labelled {
            figures,
            cpu,
            label,
            command,
            devices,
        }))
    }
}
