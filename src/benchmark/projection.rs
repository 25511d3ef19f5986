//! Predicts a count on more cores than there are, by replaying its tasks' measured times.

use std::{cmp::Reverse, collections::BinaryHeap};

use serde::{Deserialize, Serialize};

use super::series::{Sample, Series};
use crate::{Report, Span};

/// A simulation, which ignores memory bandwidth, shared caches and falling clocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Projection {
    /// The size of the board.
    pub n: u32,
    /// How many were simulated.
    pub threads: usize,
    /// How many they would get.
    pub tasks: usize,
    /// The wall time.
    pub seconds: f64,
    /// Over the same tasks on one thread.
    pub speedup: f64,
    /// That over the threads.
    pub efficiency: f64,
    /// Always true, so that a row on its own does not pass for a measurement.
    pub simulation: bool,
    /// `None` in a file of release 1.0.0, which had one method and kernel.
    pub method: Option<String>,
    /// Likewise.
    pub kernel: Option<String>,
}

impl Projection {
    /// Each of the `spans` goes to the worker that is free first. What came before the first and after the
    /// last stays serial.
    pub(super) fn replay(report: &Report, spans: &[Span], threads: usize) -> Projection {
        let sample = Sample::of(report, spans);
        let first = spans.iter().map(|span| span.start).reduce(f64::min).unwrap_or(0.0);
        let last = spans.iter().map(|span| span.end).fold(0.0, f64::max);
        let serial = sample.wall_seconds - (last - first);
        // Times are not negative, so their bits sort as they do.
        let mut free_at: BinaryHeap<Reverse<u64>> = vec![Reverse(0); threads].into();
        for span in spans {
            if let Some(mut soonest) = free_at.peek_mut() {
                soonest.0 = (f64::from_bits(soonest.0) + (span.end - span.start)).to_bits();
            }
        }
        let seconds = serial + free_at.iter().map(|end| f64::from_bits(end.0)).fold(0.0, f64::max);
        let speedup = (serial + sample.busy_seconds) / seconds;
        let (efficiency, method, kernel) =
            (speedup / threads as f64, Some(report.method.to_string()), Some(report.kernel.to_string()));
        Projection {
            n: report.n,
            threads,
            tasks: spans.len(),
            seconds,
            speedup,
            efficiency,
            simulation: true,
            method,
            kernel,
        }
    }

    /// Whether it is of the same count as `series`.
    pub fn extends(&self, series: &Series) -> bool {
        self.n == series.n
            && self.method.as_ref().is_none_or(|method| *method == series.method)
            && self.kernel.as_ref().is_none_or(|kernel| *kernel == series.kernel)
    }
}
