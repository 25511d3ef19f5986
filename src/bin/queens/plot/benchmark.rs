//! The plots of one benchmark, or of several overlaid.

use super::{
    axis::Scale,
    curves::{Curve, Figure, Point},
    page::COLOURS,
    timeline,
};
use crate::{
    output::files::Output,
    saved::{Projected, Run, Timing, distinct},
};

pub const FILES: [&str; 5] = ["speedup.svg", "efficiency.svg", "speed.svg", "time.svg", "timeline.svg"];

/// The timings that make up one curve, from left to right.
struct Group<'a> {
    run: &'a Run,
    timings: Vec<&'a Timing>,
    name: String,
    colour: usize,
    marker: usize,
}

/// The plots of `runs`, each with its name. A single one may have an empty name.
pub fn draw(runs: &[(&str, &Run)]) -> anyhow::Result<Vec<Output>> {
    let describe = |(name, run): &(&str, &Run)| {
        if name.is_empty() { run.summary() } else { format!("{name}: {}", run.summary()) }
    };
    let mut notes: Vec<String> = runs.iter().map(describe).collect();
    let only = if let [(_, run)] = runs { Some(*run) } else { None };
    notes.extend(only.map(|run| run.command.clone()));

    let by_size = groups(runs, |timing| format!("N = {}", timing.n));
    let by_threads = groups(runs, |timing| format!("threads = {}", timing.threads));
    // The standard work has a different board for each number of threads.
    let sweeps = || by_size.iter().filter(|group| group.run.standard.is_none());
    let baseline = if sweeps().all(|group| group.timings[0].baseline_threads == 1) {
        "against one thread"
    } else {
        "taking the fewest threads measured as ideal"
    };
    let against_threads =
        |title, up, ideal, curves| Figure { title, across: ("threads", Scale::Threads), up, ideal, curves };
    let scaling = |value: fn(f64, f64) -> f64| sweeps().map(|group| group.scaling(value)).collect();
    let solved =
        by_size.iter().filter(|group| group.timings.iter().all(|timing| timing.solutions_per_second() > 0.0));
    let ranges = by_threads.iter().filter(|group| group.run.standard.is_none() && group.timings.len() > 1);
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
        against_threads("Speed".to_owned(), "solutions a second", None, solved.map(Group::speed).collect()),
        Figure {
            title: "Time against board size".to_owned(),
            across: ("N", Scale::Sizes),
            up: "median seconds",
            ideal: None,
            curves: ranges.map(|group| group.curve(|timing, seconds| (timing.n.into(), seconds))).collect(),
        },
    ];
    let busy =
        only.and_then(|run| run.timeline.as_ref()).map(|busy| timeline::draw(busy, &notes)).transpose();
    let pages = figures.iter().map(|figure| figure.draw(&notes)).chain([busy]);
    FILES.into_iter().zip(pages).map(|(name, page)| Ok((name, page?.map(String::into_bytes)))).collect()
}

/// Sorts each run's timings by their `key`, and by their algorithm where that is needed to tell them
/// apart. Among several runs, the colour shows the run and the marker the rest.
fn groups<'a>(runs: &[(&str, &'a Run)], key: impl Fn(&Timing) -> String) -> Vec<Group<'a>> {
    let kind = |run: &Run, timing: &Timing| match (run.has_variants(), run.standard) {
        (false, None) => key(timing),
        _ => format!("{}, {}", key(timing), timing.algorithm()),
    };
    let kinds = distinct(runs.iter().flat_map(|(_, run)| run.results.iter().map(|timing| kind(run, timing))));
    let mut groups = Vec::new();
    for (index, &(name, run)) in runs.iter().enumerate() {
        for (place, wanted) in kinds.iter().enumerate() {
            let timings: Vec<&Timing> =
                run.results.iter().filter(|timing| kind(run, timing) == *wanted).collect();
            let (name, colour, marker) = match runs.len() {
                1 => (wanted.clone(), place, place / COLOURS.len()),
                _ => (format!("{name}: {wanted}"), index, place),
            };
            groups.extend((!timings.is_empty()).then_some(Group { run, timings, name, colour, marker }));
        }
    }
    groups
}

impl Group<'_> {
    /// `place` says where a run of some seconds would lie.
    fn curve(&self, place: impl Fn(&Timing, f64) -> (f64, f64)) -> Curve {
        let point = |timing: &&Timing| {
            let at = place(timing, timing.median_seconds);
            let heights = timing.seconds().into_iter().map(|seconds| place(timing, seconds).1);
            Point {
                at,
                bar: heights.fold([at.1; 2], |[low, high], height| [height.min(low), height.max(high)]),
            }
        };
        let points = self.timings.iter().map(point).collect();
        Curve {
            name: self.name.clone(),
            colour: self.colour,
            marker: self.marker,
            points,
            projected: Vec::new(),
        }
    }

    fn speed(&self) -> Curve {
        self.curve(|timing, seconds| {
            (timing.threads as f64, timing.solutions_per_second() * timing.median_seconds / seconds)
        })
    }

    /// `value` is given the threads and their speed-up over one thread, which is what projections have.
    fn scaling(&self, value: fn(f64, f64) -> f64) -> Curve {
        let place = |threads: usize, speedup: f64| (threads as f64, value(threads as f64, speedup));
        let measured = self.curve(|timing, seconds| {
            place(
                timing.threads,
                timing.speedup * timing.baseline_threads as f64 * timing.median_seconds / seconds,
            )
        });
        let projections = self.run.projections.iter().filter(|projected| projected.extends(self.timings[0]));
        Curve {
            projected: projections
                .map(|&Projected { threads, speedup, .. }| place(threads, speedup))
                .collect(),
            ..measured
        }
    }
}
