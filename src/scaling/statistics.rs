//! From a sweep's samples to its figures and warnings.

use serde::Serialize;

use super::{Sample, Series, Sweep};

/// Below this, starting the threads is a good part of the time.
const SHORT_RUN: f64 = 0.1;

/// The figures for one board size and thread count.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Row {
    pub n: u32,
    pub threads: usize,
    pub runs: usize,
    pub median_seconds: f64,
    pub min_seconds: f64,
    pub max_seconds: f64,
    /// The sample standard deviation; `None` for a single run.
    pub stddev_seconds: Option<f64>,
    /// The fewest threads measured, which the next three are relative to.
    pub baseline_threads: usize,
    pub speedup: f64,
    pub efficiency: f64,
    /// The Karp-Flatt serial fraction; `None` for the baseline.
    pub serial_fraction: Option<f64>,
    /// The median share of the workers' time that went to no task.
    pub idle_share: f64,
}

impl Sample {
    pub fn busy_seconds(&self) -> f64 {
        self.spans.iter().map(|span| span.end - span.start).sum()
    }
}

impl Series {
    fn seconds(&self) -> Vec<f64> {
        self.samples.iter().map(|sample| sample.seconds).collect()
    }

    /// The runs whose modified z-score (Iglewicz and Hoaglin) is over 3.5, and that are also more
    /// than 5% from the median, since a very steady series makes any run look far out.
    fn outliers(&self) -> usize {
        let centre = median(self.seconds());
        let distances: Vec<f64> = self.seconds().iter().map(|seconds| (seconds - centre).abs()).collect();
        let typical = median(distances.clone());
        distances
            .iter()
            .filter(|&&distance| 0.6745 * distance > 3.5 * typical && distance > 0.05 * centre)
            .count()
    }
}

impl Sweep {
    /// A row for each complete series.
    pub fn rows(&self) -> Vec<Row> {
        let Some(baseline) = self.complete().next() else { return Vec::new() };
        let row = |series: &Series| {
            let seconds = series.seconds();
            let speedup = median(baseline.seconds()) / median(seconds.clone());
            let scale = series.threads as f64 / baseline.threads as f64;
            let idle = |sample: &Sample| {
                (1.0 - sample.busy_seconds() / (sample.seconds * series.threads as f64)).max(0.0)
            };
            Row {
                n: self.n,
                threads: series.threads,
                runs: seconds.len(),
                min_seconds: seconds.iter().copied().fold(f64::INFINITY, f64::min),
                max_seconds: seconds.iter().copied().fold(0.0, f64::max),
                stddev_seconds: standard_deviation(&seconds),
                median_seconds: median(seconds),
                baseline_threads: baseline.threads,
                speedup,
                efficiency: speedup / scale,
                serial_fraction: (scale > 1.0).then(|| (1.0 / speedup - 1.0 / scale) / (1.0 - 1.0 / scale)),
                idle_share: median(series.samples.iter().map(idle).collect()),
            }
        };
        self.complete().map(row).collect()
    }

    /// What makes this sweep's figures doubtful.
    pub fn warnings(&self) -> Vec<String> {
        let n = self.n;
        let mut warnings = Vec::new();
        for series in self.complete().filter(|series| series.outliers() > 0) {
            let (outliers, threads) = (series.outliers(), series.threads);
            warnings.push(format!("N = {n}, threads = {threads}: {outliers} of {} runs are outliers; was something else running?", self.runs));
        }
        if self.complete().any(|series| median(series.seconds()) < SHORT_RUN) {
            warnings.push(format!(
                "N = {n}: runs under {SHORT_RUN} s are too short to mean much; use a larger board"
            ));
        }
        warnings
    }
}

pub(super) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

pub(super) fn standard_deviation(values: &[f64]) -> Option<f64> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (count > 1.0)
        .then(|| (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt())
}
