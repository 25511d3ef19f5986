//! The plots of one benchmark, or of several overlaid.

use queens::benchmark::{Benchmark, Projection, Series};

use super::{
    axis::Scale,
    curves::{Chart, Curve, Point},
    page::COLOURS,
    timeline,
};
use crate::cli::{
    benchmarks::summary,
    output::{files::Output, words::distinct},
};

pub const FILES: [&str; 5] = ["speedup.svg", "efficiency.svg", "speed.svg", "time.svg", "timeline.svg"];

/// The rows that make up one curve, from left to right.
struct Trace<'a> {
    run: &'a Benchmark,
    rows: Vec<&'a Series>,
    name: String,
    colour: usize,
    marker: usize,
}

/// The plots of `runs`, each with its name. A single one may have an empty name.
pub fn draw(runs: &[(&str, &Benchmark)]) -> anyhow::Result<Vec<Output>> {
    let describe = |(name, run): &(&str, &Benchmark)| {
        if name.is_empty() { summary(run) } else { format!("{name}: {}", summary(run)) }
    };
    let mut notes: Vec<String> = runs.iter().map(describe).collect();
    let only = if let [(_, run)] = runs { Some(*run) } else { None };
    notes.extend(only.map(|run| run.command.clone()));

    let by_size = traces(runs, |series| format!("N = {}", series.n));
    let by_threads = traces(runs, |series| format!("threads = {}", series.threads));
    // The standard work has a different board for each number of threads.
    let sweeps = || by_size.iter().filter(|trace| trace.run.standard.is_none());
    let baseline = if sweeps().all(|trace| trace.rows[0].baseline_threads == 1) {
        "against one thread"
    } else {
        "taking the fewest threads measured as ideal"
    };
    let against_threads =
        |title, up, ideal, curves| Chart { title, across: ("threads", Scale::Threads), up, ideal, curves };
    let scaling = |value: fn(f64, f64) -> f64| sweeps().map(|trace| trace.scaling(value)).collect();
    let solved =
        by_size.iter().filter(|trace| trace.rows.iter().all(|series| series.solutions_per_second > 0.0));
    let ranges = by_threads.iter().filter(|trace| trace.run.standard.is_none() && trace.rows.len() > 1);
    let figures = [
        against_threads(
            format!("Speed-up, {baseline}"),
            "speed-up",
            Some(|threads| threads),
            scaling(|_, speedup| speedup),
        ),
        against_threads(
            format!("Efficiency, {baseline}"),
            "efficiency, %",
            Some(|_| 100.0),
            scaling(|threads, speedup| 100.0 * speedup / threads),
        ),
        against_threads("Speed".to_owned(), "solutions a second", None, solved.map(Trace::speed).collect()),
        Chart {
            title: "Time against board size".to_owned(),
            across: ("N", Scale::Sizes),
            up: "median seconds",
            ideal: None,
            curves: ranges.map(|trace| trace.curve(|series, seconds| (series.n.into(), seconds))).collect(),
        },
    ];
    let busy =
        only.and_then(|run| run.timeline.as_ref()).map(|busy| timeline::draw(busy, &notes)).transpose();
    let pages = figures.iter().map(|figure| figure.draw(&notes)).chain([busy]);
    FILES.into_iter().zip(pages).map(|(name, page)| Ok((name, page?.map(String::into_bytes)))).collect()
}

/// Sorts each run's rows by their `key`, and by their algorithm where that is needed to tell them
/// apart. Among several runs, the colour shows the run and the marker the rest.
fn traces<'a>(runs: &[(&str, &'a Benchmark)], key: impl Fn(&Series) -> String) -> Vec<Trace<'a>> {
    let kind = |run: &Benchmark, series: &Series| match run.has_variants() {
        false => key(series),
        true => format!("{}, {}", key(series), series.algorithm()),
    };
    let kinds = distinct(runs.iter().flat_map(|(_, run)| run.results.iter().map(|series| kind(run, series))));
    let mut traces = Vec::new();
    for (index, &(name, run)) in runs.iter().enumerate() {
        for (place, wanted) in kinds.iter().enumerate() {
            let rows: Vec<&Series> =
                run.results.iter().filter(|series| kind(run, series) == *wanted).collect();
            let (name, colour, marker) = match runs.len() {
                1 => (wanted.clone(), place, place / COLOURS.len()),
                _ => (format!("{name}: {wanted}"), index, place),
            };
            traces.extend((!rows.is_empty()).then_some(Trace { run, rows, name, colour, marker }));
        }
    }
    traces
}

impl Trace<'_> {
    /// `place` says where a run of some seconds would lie.
    fn curve(&self, place: impl Fn(&Series, f64) -> (f64, f64)) -> Curve {
        let point = |series: &&Series| {
            let at = place(series, series.median_seconds);
            let heights = series.seconds().into_iter().map(|seconds| place(series, seconds).1);
            Point {
                at,
                bar: heights.fold([at.1; 2], |[low, high], height| [height.min(low), height.max(high)]),
            }
        };
        let points = self.rows.iter().map(point).collect();
        Curve {
            name: self.name.clone(),
            colour: self.colour,
            marker: self.marker,
            points,
            projected: Vec::new(),
        }
    }

    fn speed(&self) -> Curve {
        self.curve(|series, seconds| {
            (series.threads as f64, series.solutions_per_second * series.median_seconds / seconds)
        })
    }

    /// `value` is given the threads and their speed-up over one thread, which is what projections have.
    fn scaling(&self, value: fn(f64, f64) -> f64) -> Curve {
        let place = |threads: usize, speedup: f64| (threads as f64, value(threads as f64, speedup));
        let measured = self.curve(|series, seconds| {
            place(
                series.threads,
                series.speedup * series.baseline_threads as f64 * series.median_seconds / seconds,
            )
        });
        let projections = self.run.projections.iter().filter(|projected| projected.extends(self.rows[0]));
        Curve {
            projected: projections
                .map(|&Projection { threads, speedup, .. }| place(threads, speedup))
                .collect(),
            ..measured
        }
    }
}
