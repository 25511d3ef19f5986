//! The plot of each CPU's speed in a stress test.

use queens::stress::{CpuFindings, Findings};

use super::{
    axis::Scale,
    curves::{Chart, Curve, Point},
    page::COLOURS,
};
use crate::cli::output::words::command_line;

/// More would hide each other.
const MOST_CURVES: usize = 12;
const MOST_POINTS: usize = 30;

/// `None` if no round was right.
pub fn draw(found: &Findings) -> anyhow::Result<Option<String>> {
    let mut notes = vec![found.machine.cpu.clone(), command_line()];
    let mut rows = Vec::from_iter(found.results.iter().enumerate().filter(|(_, row)| !row.speeds.is_empty()));
    if rows.len() > MOST_CURVES {
        let is_named = |row: &CpuFindings| row.errors > 0 || row.is_slow || row.slows_down;
        rows.sort_by(|(_, a), (_, b)| {
            is_named(b).cmp(&is_named(a)).then(a.speed.unwrap_or(0.0).total_cmp(&b.speed.unwrap_or(0.0)))
        });
        notes.push(format!(
            "Of {} CPUs: those that the report names, then the slowest, and the fastest",
            rows.len()
        ));
        rows.drain(MOST_CURVES - 1..rows.len() - 1);
    }
    let point = |rounds: &[(f64, f64)]| {
        let mut speeds = Vec::from_iter(rounds.iter().map(|round| 100.0 * round.1));
        speeds.sort_by(f64::total_cmp);
        let middle = rounds.len() / 2;
        Point { at: (rounds[middle].0, speeds[middle]), bar: [speeds[0], speeds[rounds.len() - 1]] }
    };
    let curve = |(place, (worker, row)): (usize, (usize, &CpuFindings))| Curve {
        name: row.cpu.map_or_else(|| format!("worker {}", worker + 1), |cpu| format!("CPU {cpu}")),
        panel: None,
        colour: place,
        marker: place / COLOURS.len(),
        points: row.speeds.chunks(row.speeds.len().div_ceil(MOST_POINTS)).map(point).collect(),
        projected: Vec::new(),
    };
    let chart = Chart {
        title: "Speed against time".to_owned(),
        across: ("seconds", Scale::Time),
        up: "% of the median CPU's speed",
        ideal: None,
        curves: rows.into_iter().enumerate().map(curve).collect(),
    };
    chart.draw(&notes)
}
