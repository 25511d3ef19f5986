//! What a count would cost, from timing a sample of its real tasks on this CPU.

use std::time::{Duration, Instant};

use super::{
    Count, Event,
    progress::{Meter, seconds},
    run::kernel_of,
};
use crate::{
    Error, Kernel, Method,
    method::{
        self,
        backend::{Batch, MakeBackend},
    },
    units::Units,
};

/// The cost of a count that has not been run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The size of the board.
    pub n: u32,
    /// The method that would run.
    pub method: Method,
    /// The kernel that would run.
    pub kernel: Kernel,
    /// The threads that the estimate is for.
    pub threads: usize,
    /// The CPU time of all threads together.
    pub core_seconds: f64,
    /// The low end of the likely range: two standard errors of the sample, and a tenth for drift.
    pub core_seconds_low: f64,
    /// The high end of that range.
    pub core_seconds_high: f64,
    /// The time from start to end, if each thread has a core like this one.
    pub wall_seconds: f64,
    /// A bound on the memory, in bytes.
    pub memory: u64,
    /// How many pieces of work were timed.
    pub samples: usize,
}

/// Fewer say nothing of their spread, so this many are taken even past the budget.
const LEAST_SAMPLES: usize = 3;
const DRIFT: f64 = 0.1;
/// Steps of this size fill an interval evenly, however many are taken.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

impl Count {
    /// Times tasks drawn by `seed` in proportion to their modelled cost, on the calling thread, for
    /// about `budget`. Without one it takes up to 5 s, rising to 45 s for the largest boards.
    /// It is of the whole count, even if the request has a checkpoint or a shard. The file is not
    /// read, but asking for one bears on the method and on what is refused, as it does in a run.
    ///
    /// # Errors
    /// If the request is refused or cancelled.
    pub fn estimate(
        &self,
        budget: Option<Duration>,
        seed: u64,
        mut observe: impl FnMut(Event),
    ) -> Result<Estimate, Error> {
        self.estimate_on(method::on_cpu, budget, seed, &mut observe)
    }

    pub(super) fn estimate_on(
        &self,
        make_backend: MakeBackend,
        budget: Option<Duration>,
        seed: u64,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Estimate, Error> {
        let (resources, subject) = (self.resources()?, self.subject(None)?);
        let units = Units::of(&subject)?;
        let backend = make_backend(&units, resources)?;
        let batches = backend.batches(&units.all());
        let mut total = 0.0;
        let running_cost = |batch: &Batch| {
            total += batch.cost;
            total
        };
        let ends: Vec<f64> = batches.iter().map(running_cost).collect();
        let budget = budget.map_or((total / 5000.0).clamp(5.0, 45.0), |budget| budget.as_secs_f64());
        // There is no point in sampling for much longer than the count would take.
        let budget = budget.min(2.0 * total);
        observe(Event::Started { forecast: seconds(budget) });

        let (began, mut meter) = (Instant::now(), Meter::new(budget, 0.0, observe));
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut counter, mut point, mut totals) = (backend.counter(0)?, random.f64(), Vec::new());
        while !ends.is_empty() && (totals.len() < LEAST_SAMPLES || began.elapsed().as_secs_f64() < budget) {
            point = (point + GOLDEN_RATIO).fract();
            let batch = &batches[ends.partition_point(|&end| end <= point * total).min(ends.len() - 1)];
            self.cancel.check().ok_or_else(Error::cancelled)?;
            totals.push(counter.sample(batch, &mut random, &self.cancel)? * total / batch.cost);
            meter.reach(began.elapsed().as_secs_f64());
        }
        meter.finish();

        let (core_seconds, error) = mean_and_error(&totals);
        let margin = 2.0 * error + DRIFT * core_seconds;
        let tasks: usize = batches.iter().map(|batch| batch.tasks).sum();
        let method = Method::of(subject.scheme);
        Ok(Estimate {
            n: self.n,
            method,
            kernel: kernel_of(method, resources),
            threads: resources.threads,
            core_seconds,
            core_seconds_low: (core_seconds - margin).max(0.0),
            core_seconds_high: core_seconds + margin,
            wall_seconds: core_seconds / resources.threads.min(tasks).max(1) as f64,
            memory: backend.memory(),
            samples: totals.len(),
        })
    }
}

/// The mean of `values`, and its standard error.
fn mean_and_error(values: &[f64]) -> (f64, f64) {
    if values.len() < 2 {
        return (0.0, 0.0);
    }
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    (mean, (variance / count).sqrt())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_error_is_that_of_the_mean() {
        assert_eq!(super::mean_and_error(&[1.0, 1.0, 1.0, 5.0]), (2.0, 1.0));
    }
}
