//! Predicts a count on more cores than there are, by replaying its tasks' measured times.

use std::{cmp::Reverse, collections::BinaryHeap};

use serde::Serialize;

use super::{Sample, Stopwatch, Sweep, sweep::check_total};
use crate::{Error, Kernel, Method};

/// A simulation, which ignores memory bandwidth, shared caches and falling clocks.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Projection {
    pub n: u32,
    pub threads: usize,
    pub tasks: usize,
    pub seconds: f64,
    /// Over the same tasks on one thread.
    pub speedup: f64,
    pub efficiency: f64,
    #[serde(skip)]
    pub method: Method,
    #[serde(skip)]
    pub kernel: Kernel,
}

impl Projection {
    /// Times the tasks that `threads` would get, with `workers` real threads, and replays them.
    pub fn measure(
        sweep: &Sweep,
        stopwatch: &Stopwatch,
        workers: usize,
        threads: usize,
    ) -> Result<Projection, Error> {
        let sample = stopwatch.time_cut_for(workers, Some(threads))?;
        let mut earlier = sweep.series.iter().flat_map(|series| &series.samples).take(1);
        earlier.try_for_each(|earlier| check_total(sweep.n, &sample, earlier.solutions))?;
        Ok(Projection::replay(sweep.n, &sample, threads))
    }

    /// Each task goes to the worker that is free first. What came before the first task and after
    /// the last stays serial.
    pub(super) fn replay(n: u32, sample: &Sample, threads: usize) -> Projection {
        let first = sample.spans.iter().map(|span| span.start).reduce(f64::min).unwrap_or(0.0);
        let last = sample.spans.iter().map(|span| span.end).fold(0.0, f64::max);
        let serial = sample.seconds - (last - first);
        // Times are not negative, so their bits sort as they do.
        let mut free_at: BinaryHeap<Reverse<u64>> = vec![Reverse(0); threads].into();
        for span in &sample.spans {
            if let Some(mut soonest) = free_at.peek_mut() {
                soonest.0 = (f64::from_bits(soonest.0) + (span.end - span.start)).to_bits();
            }
        }
        let seconds = serial + free_at.iter().map(|end| f64::from_bits(end.0)).fold(0.0, f64::max);
        let speedup = (serial + sample.busy_seconds()) / seconds;
        Projection {
            n,
            threads,
            tasks: sample.spans.len(),
            seconds,
            speedup,
            efficiency: speedup / threads as f64,
            method: sample.method,
            kernel: sample.kernel,
        }
    }
}
