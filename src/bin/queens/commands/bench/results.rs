//! What a benchmark has measured.

use std::time::SystemTime;

use queens::scaling::{Projection, Row, Sample, Series, Span, Sweep};

use super::work::{Cores, Job, STANDARD};
use crate::{
    devices::DeviceFields,
    machine::{Record, describe},
    output::words::{command_line, date, printable},
    saved::{Timeline, distinct},
};

pub struct Results {
    pub record: Record,
    pub label: Option<String>,
    pub pinned: bool,
    /// When it started.
    pub date: String,
    /// The version of the standard work, if that is what runs.
    pub standard: Option<u32>,
    /// Whether a board is counted in several ways.
    pub has_variants: bool,
    /// The fewest and the most.
    threads: [usize; 2],
    pub sweeps: Vec<(Sweep, Option<Cores>)>,
    pub projections: Vec<Projection>,
}

impl Results {
    pub fn new(record: Record, label: Option<String>, pinned: bool, jobs: &[Job]) -> Results {
        let threads = || jobs.iter().flat_map(|job| job.threads.iter().copied());
        let is_standard = jobs.iter().any(|job| job.score.is_some());
        Results {
            record,
            label,
            pinned,
            date: date(SystemTime::now()),
            standard: is_standard.then_some(STANDARD),
            has_variants: is_standard || jobs.iter().any(|job| job.algorithms.len() > 1),
            threads: [threads().min(), threads().max()].map(|threads| threads.unwrap_or(1)),
            sweeps: Vec::new(),
            projections: Vec::new(),
        }
    }

    /// Each complete series with its figures, and the score that it gives.
    pub fn rows(&self) -> impl Iterator<Item = (Row, &Series, Option<Cores>)> {
        self.sweeps.iter().flat_map(|(sweep, score)| {
            sweep.rows().into_iter().zip(sweep.complete()).map(|(row, series)| (row, series, *score))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.rows().next().is_none()
    }

    pub fn warnings(&self) -> Vec<String> {
        let (cores, threads) = (self.record.machine.usable_cores, self.threads[1]);
        let crowded = (threads > cores).then(|| {
            format!(
                "{threads} threads are more than the {cores} usable cores, so they cannot all run at once"
            )
        });
        let of_sweep = |(sweep, _): &(Sweep, _)| {
            let variant = sweep.complete().next().filter(|_| self.has_variants);
            let lead =
                variant.map_or_else(String::new, |series| format!("{}, ", algorithm(&series.samples[0])));
            sweep.warnings().into_iter().map(move |warning| format!("{lead}{warning}"))
        };
        crowded.into_iter().chain(self.sweeps.iter().flat_map(of_sweep)).collect()
    }

    /// What was run, and on what.
    pub fn setting(&self) -> Vec<(&'static str, String)> {
        let algorithms = distinct(self.rows().map(|(_, series, _)| algorithm(&series.samples[0])));
        let algorithms = algorithms.join(if self.has_variants { ", " } else { ", then " });
        let mut lines: Vec<_> = self.label.iter().map(|label| ("label", printable(label))).collect();
        lines.push(("command", printable(&command_line())));
        lines.extend(describe(&self.record.machine));
        lines.push(("counted by", format!("{algorithms}{}", if self.pinned { ", pinned" } else { "" })));
        if self.threads[0] != 1 {
            lines.push((
                "baseline",
                format!("{} threads, since one thread was not measured", self.threads[0]),
            ));
        }
        lines.extend(self.record.describe_hardware());
        lines.push(("date", self.date.clone()));
        lines
    }

    /// The last run of the last row, with tasks that are too short to see joined to the next.
    pub fn timeline(&self) -> Option<Timeline> {
        let (row, series, _) = self.rows().last()?;
        let sample = series.samples.last()?;
        let visible = sample.seconds / (20_000 / row.threads).clamp(4, 300) as f64;
        let mut spans: Vec<Span> = sample.spans.clone();
        spans.sort_by_key(|span| (span.worker, span.order));
        spans.dedup_by(|next, bar| {
            let joins = bar.worker == next.worker
                && bar.end - bar.start < visible
                && next.start - bar.end < visible / 4.0;
            if joins {
                bar.end = next.end;
            }
            joins
        });
        let count = spans.last().map_or(0, |span| span.worker + 1).max(row.threads);
        let mut workers = vec![Vec::new(); count];
        for span in spans {
            workers[span.worker].push([span.start as f32, span.end as f32]);
        }
        Some(Timeline { n: row.n, seconds: sample.seconds, workers })
    }
}

/// Such as "parity on avx2".
fn algorithm(sample: &Sample) -> String {
    if sample.devices.is_empty() {
        format!("{} on {}", sample.method, sample.kernel)
    } else {
        format!("{} on {}", sample.method, DeviceFields::new(&sample.devices).device)
    }
}
