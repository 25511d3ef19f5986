//! A benchmark as its JSON has it. Plots are drawn from this, so a saved run gives the same ones.
//!
//! Every field that release 1.0.0 did not write is optional.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, bail, ensure};
use queens::MAX_THREADS;
use serde::{Deserialize, Serialize, Serializer};

use crate::{machine::Record, output::words::printable};

/// The name of the JSON in a benchmark's folder.
pub const FILE: &str = "bench.json";
const LARGEST_FILE: u64 = 256 << 20;

#[derive(Deserialize)]
pub struct Run {
    pub label: Option<String>,
    pub command: String,
    pub machine: Record,
    pub pinned: bool,
    pub results: Vec<Timing>,
    pub projections: Vec<Projected>,
    pub date: Option<String>,
    /// The version of the standard work, if that is what ran.
    pub standard: Option<u32>,
    pub timeline: Option<Timeline>,
}

/// The runs of one board by one method and kernel, on one number of threads.
#[derive(Deserialize)]
pub struct Timing {
    pub n: u32,
    pub threads: usize,
    pub method: String,
    pub kernel: String,
    device: Option<String>,
    solutions: String,
    pub median_seconds: f64,
    pub baseline_threads: usize,
    pub speedup: f64,
    samples: Vec<Timed>,
}

#[derive(Deserialize)]
struct Timed {
    wall_seconds: f64,
}

#[derive(Deserialize)]
pub struct Projected {
    pub n: u32,
    pub threads: usize,
    pub speedup: f64,
    method: Option<String>,
    kernel: Option<String>,
}

/// When the workers were busy in one count.
#[derive(Serialize, Deserialize)]
pub struct Timeline {
    pub n: u32,
    pub seconds: f64,
    /// Each worker's tasks, from start to end in seconds.
    #[serde(serialize_with = "on_one_line")]
    pub workers: Vec<Vec<[f32; 2]>>,
}

fn on_one_line<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::value::to_raw_value(value).map_err(serde::ser::Error::custom)?.serialize(serializer)
}

impl Run {
    /// From a benchmark's folder, or from its JSON file.
    pub fn read(path: &Path) -> anyhow::Result<Run> {
        let file = if path.is_dir() { path.join(FILE) } else { path.to_owned() };
        let mut bytes = Vec::new();
        File::open(&file)
            .and_then(|opened| opened.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
            .with_context(|| format!("cannot read {}", file.display()))?;
        if bytes.len() as u64 > LARGEST_FILE {
            bail!("{} is over {} MiB, too large for a benchmark", file.display(), LARGEST_FILE >> 20);
        }
        Run::parse(&bytes).with_context(|| format!("{} is not the JSON of `queens bench`", file.display()))
    }

    pub fn parse(bytes: &[u8]) -> anyhow::Result<Run> {
        let run: Run = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0)?;
        ensure!(!run.results.is_empty(), "it has no results");
        let are_threads = |threads: usize| (1..=MAX_THREADS).contains(&threads);
        // Within this, no ratio of two figures overflows, and every axis has an end.
        let is_figure = |figure: f64| (1e-12..1e12).contains(&figure);
        for timing in &run.results {
            let figures = timing.seconds().into_iter().chain([timing.median_seconds, timing.speedup]);
            let is_sound = are_threads(timing.threads)
                && are_threads(timing.baseline_threads)
                && timing.solutions.parse::<u128>().is_ok()
                && !timing.samples.is_empty()
                && figures.into_iter().all(is_figure);
            ensure!(
                is_sound,
                "its result for N = {}, threads = {} has impossible figures",
                timing.n,
                timing.threads
            );
        }
        let projections = || run.projections.iter();
        ensure!(
            projections().all(|at| are_threads(at.threads) && is_figure(at.speedup)),
            "a projection has impossible figures"
        );
        let is_sound =
            |timeline: &Timeline| are_threads(timeline.workers.len()) && is_figure(timeline.seconds);
        ensure!(run.timeline.as_ref().is_none_or(is_sound), "its timeline has impossible figures");
        Ok(run)
    }

    /// Whether it counted some board in several ways.
    pub fn has_variants(&self) -> bool {
        self.results
            .windows(2)
            .any(|pair| pair[0].n == pair[1].n && pair[0].algorithm() != pair[1].algorithm())
    }

    /// The methods and kernels that ran.
    pub fn algorithms(&self) -> String {
        distinct(self.results.iter().map(Timing::algorithm)).join(", ")
    }

    /// The machine and the algorithms, on one line.
    pub fn summary(&self) -> String {
        let machine = &self.machine.machine;
        printable(&format!("{}, {} usable cores, {}", machine.cpu, machine.usable_cores, self.algorithms()))
    }
}

impl Timing {
    pub fn seconds(&self) -> Vec<f64> {
        self.samples.iter().map(|sample| sample.wall_seconds).collect()
    }

    pub fn solutions_per_second(&self) -> f64 {
        self.solutions.parse::<f64>().unwrap_or(0.0) / self.median_seconds
    }

    /// The kernel, or the devices if they counted.
    pub fn engine(&self) -> &str {
        self.device.as_deref().filter(|device| *device != "cpu").unwrap_or(&self.kernel)
    }

    /// Such as "parity on avx2".
    pub fn algorithm(&self) -> String {
        printable(&format!("{} on {}", self.method, self.engine()))
    }
}

impl Projected {
    /// Whether it is of the same count as `timing`.
    pub fn extends(&self, timing: &Timing) -> bool {
        self.n == timing.n
            && self.method.as_ref().is_none_or(|method| *method == timing.method)
            && self.kernel.as_ref().is_none_or(|kernel| *kernel == timing.kernel)
    }
}

/// The first of each of `items`, in order.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut firsts = Vec::new();
    for item in items {
        if !firsts.contains(&item) {
            firsts.push(item);
        }
    }
    firsts
}
