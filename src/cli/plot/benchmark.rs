//! The plots of one benchmark, or of several overlaid.

use queens::benchmark::{Benchmark, Projection, Series};

use super::{
    axis::Scale,
    curves::{Chart, Curve, MARKERS, Point},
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
    panel: Option<String>,
    colour: usize,
    marker: usize,
}

/// The plots of `runs`, each with its name. A single one may have an empty name.
pub fn draw(runs: &[(&str, &Benchmark)]) -> anyhow::Result<Vec<Output>> {
    let mut notes: Vec<String> = runs.iter().flat_map(|&(name, run)| describe(name, run)).collect();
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
    let busy = only.and_then(|run| draw_timeline(run, &notes)).transpose();
    let pages = figures.iter().map(|figure| figure.draw(&notes)).chain([busy]);
    FILES.into_iter().zip(pages).map(|(name, page)| Ok((name, page?.map(String::into_bytes)))).collect()
}

/// The lines above a plot that say what `run` is, and whether its figures are in doubt.
fn describe(name: &str, run: &Benchmark) -> Vec<String> {
    let lead = if name.is_empty() { String::new() } else { format!("{name}: ") };
    let mut lines = vec![format!("{lead}{}", summary(run))];
    if !run.warnings.is_empty() {
        lines.push(format!(
            "{lead}WARNING: this run had {} warning(s), which its report lists",
            run.warnings.len()
        ));
    }
    lines
}

/// `None` if the run saved no timeline.
fn draw_timeline(run: &Benchmark, notes: &[String]) -> Option<anyhow::Result<String>> {
    let timeline = run.timeline.as_ref()?;
    // A file may not record the algorithm. It is that of the last row, unless the run was stopped within a
    // round.
    let of_its_size =
        distinct(run.results.iter().filter(|series| series.n == timeline.n).map(Series::algorithm));
    let inferred = if run.partial { Some(of_its_size.join(" or ")) } else { of_its_size.last().cloned() };
    let algorithm = timeline.algorithm.clone().or(inferred).unwrap_or_default();
    Some(timeline::draw(timeline, &algorithm, notes))
}

/// The work that one curve of a run shows.
#[derive(PartialEq)]
struct Workload {
    /// What is held still along the curve, such as "N = 18".
    key: String,
    /// As much of the method and the kernel as is needed to tell workloads apart. It may be empty.
    algorithm: String,
}

impl Workload {
    fn name(&self) -> String {
        if self.algorithm.is_empty() { self.key.clone() } else { format!("{}, {}", self.key, self.algorithm) }
    }
}

/// Gives the name of a row's algorithm among all the `runs`. The same rule serves them all, so that one
/// workload has one name. A kernel is named only if some run has several, since otherwise it belongs to the
/// run's machine.
fn algorithm_namer(runs: &[(&str, &Benchmark)]) -> fn(&Series) -> String {
    let rows = || runs.iter().flat_map(|(_, run)| &run.results);
    let has_kernels = |run: &Benchmark| {
        let is_rival =
            |a: &Series, b: &Series| (a.n, &a.method) == (b.n, &b.method) && a.engine() != b.engine();
        run.results.windows(2).any(|pair| is_rival(&pair[0], &pair[1]))
    };
    let methods = distinct(rows().map(|series| (series.n, &series.method)));
    if runs.iter().any(|(_, run)| has_kernels(run)) {
        Series::algorithm
    } else if methods.len() > distinct(rows().map(|series| series.n)).len() {
        |series| series.method.clone()
    } else {
        |_| String::new()
    }
}

/// Sorts each run's rows into curves by their `key` and their algorithm, so that no two in one plot look
/// alike.
///
/// Of several runs, the colour shows the run and the marker the workload. If there are too many for one plot,
/// each workload gets a panel. Of one run, the colour shows the workload, and each algorithm gets a panel.
fn traces<'a>(runs: &[(&str, &'a Benchmark)], key: impl Fn(&Series) -> String) -> Vec<Trace<'a>> {
    /// More curves than this hide each other.
    const MOST_IN_ONE_PLOT: usize = 8;
    let algorithm = algorithm_namer(runs);
    let workload_of = |series: &Series| Workload { key: key(series), algorithm: algorithm(series) };
    let workloads = distinct(runs.iter().flat_map(|(_, run)| run.results.iter().map(workload_of)));
    let keys = distinct(workloads.iter().map(|workload| &workload.key));
    let fits_one_plot = runs.len() * workloads.len() <= MOST_IN_ONE_PLOT
        && (runs.len() == 1 || runs.len() <= COLOURS.len() && workloads.len() <= MARKERS);

    let mut traces = Vec::new();
    for (place, workload) in workloads.iter().enumerate() {
        for (index, &(run_name, run)) in runs.iter().enumerate() {
            let rows: Vec<&Series> =
                run.results.iter().filter(|series| workload_of(series) == *workload).collect();
            if rows.is_empty() {
                continue;
            }
            let (name, panel, colour, marker) = match (runs.len(), fits_one_plot) {
                (1, true) => (workload.name(), None, place, place / COLOURS.len()),
                (_, true) => (format!("{run_name}: {}", workload.name()), None, index, place),
                (1, false) => {
                    let at = keys.iter().position(|&key| *key == workload.key).expect("a listed key");
                    (workload.key.clone(), Some(panel_title(&workload.algorithm, at, keys.len())), at, 0)
                }
                (_, false) => (
                    run_name.to_owned(),
                    Some(panel_title(&workload.name(), index, runs.len())),
                    index,
                    place,
                ),
            };
            traces.push(Trace { run, rows, name, panel, colour, marker });
        }
    }
    traces
}

/// The title of the panel for the curve at this `place` among `curves` that share a `subject`. They take
/// several panels if they outnumber the colours.
fn panel_title(subject: &str, place: usize, curves: usize) -> String {
    match curves.div_ceil(COLOURS.len()) {
        1 => subject.to_owned(),
        parts => format!("{subject} (part {} of {parts})", place / COLOURS.len() + 1).trim_start().to_owned(),
    }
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
            panel: self.panel.clone(),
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

#[test]
fn no_two_curves_of_a_plot_look_alike_and_a_workload_keeps_its_marker() {
    let sample = Benchmark::from_json(include_bytes!("../../../tests/data/release-1.1/bench.json")).unwrap();
    let run_of = |sizes: u32, methods: &[&str]| {
        let mut run = sample.clone();
        run.results.clear();
        for (n, method) in (0..sizes).flat_map(|n| methods.iter().map(move |method| (n, method))) {
            let mut row = sample.results[0].clone();
            (row.n, row.method) = (n, (*method).to_owned());
            run.results.push(row);
        }
        run
    };
    for (sizes, runs) in [(1, 2), (2, 2), (3, 2), (7, 1), (20, 1), (7, 2), (1, 7), (2, 13)] {
        // Only the first run has two methods.
        let (both, one) = (run_of(sizes, &["backtrack", "parity"]), run_of(sizes, &["parity"]));
        let runs = Vec::from_iter((0..runs).map(|index| ("run", if index == 0 { &both } else { &one })));
        let traces = traces(&runs, |series| series.n.to_string());
        let looks =
            traces.iter().map(|trace| (&trace.panel, trace.colour % COLOURS.len(), trace.marker % MARKERS));
        assert_eq!(distinct(looks).len(), traces.len(), "{sizes} sizes in {} runs", runs.len());
        let markers = traces.iter().map(|trace| (trace.rows[0].n, &trace.rows[0].method, trace.marker));
        assert_eq!(distinct(markers).len(), both.results.len());
    }
}
