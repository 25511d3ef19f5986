//! Times pieces of some work, and makes an estimate of them.

use std::time::{Duration, Instant};

use super::{
    Event,
    choice::Choice,
    progress::{Meter, seconds},
    run::kernel_of,
};
use crate::{
    Cancel, Device, Error, Kernel, Method,
    method::backend::{Batch, MakeBackend, Resources, Timing},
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
    /// The devices that would count; none for a count on the CPU. With them, the core-seconds are
    /// those of building their plans.
    pub devices: Vec<Device>,
    /// The busy time of all those devices together.
    pub device_seconds: f64,
    /// The low end of its likely range.
    pub device_seconds_low: f64,
    /// The high end of that range.
    pub device_seconds_high: f64,
}

/// Fewer say nothing of their spread, so this many are taken even past the budget.
const LEAST_SAMPLES: usize = 3;
const DRIFT: f64 = 0.1;
/// Steps of this size fill an interval evenly, however many are taken.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// How long to sample, and on whose behalf.
pub(super) struct Sampling<'a> {
    pub budget: Option<Duration>,
    pub random: fastrand::Rng,
    pub cancel: &'a Cancel,
    pub observe: &'a mut dyn FnMut(Event),
}

impl Sampling<'_> {
    pub fn of_units(
        &mut self,
        choice: &Choice,
        units: &[usize],
        resources: &Resources,
        make_backend: MakeBackend,
    ) -> Result<Estimate, Error> {
        let backend = make_backend(&choice.units, resources)?;
        let batches = backend.batches(units);
        if let Some(factor) = choice.parity_gain {
            (self.observe)(Event::FasterMethod { method: Method::Parity, factor });
        }
        let mut total = 0.0;
        let running_cost = |batch: &Batch| {
            total += batch.cost;
            total
        };
        let ends: Vec<f64> = batches.iter().map(running_cost).collect();
        let (mut counter, cancel) = (backend.counter(0)?, self.cancel);
        let totals = self.run(total, choice.method(), |point, random| {
            let batch = &batches[ends.partition_point(|&end| end <= point * total).min(ends.len() - 1)];
            Ok(counter.sample(batch, random, cancel)?.times(total / batch.cost))
        })?;
        let tasks = backend.most_workers().min(batches.iter().map(|batch| batch.tasks).sum());
        Ok(Estimate::of(
            choice.subject.board.n(),
            choice.method(),
            resources,
            tasks,
            backend.memory(),
            &totals,
        ))
    }

    /// Estimates of the core-seconds of work that is `modelled` at so many. `sample` makes one from
    /// the piece at a point between 0 and 1.
    pub fn run(
        &mut self,
        modelled: f64,
        method: Method,
        mut sample: impl FnMut(f64, &mut fastrand::Rng) -> Result<Timing, Error>,
    ) -> Result<Vec<Timing>, Error> {
        let budget = self.budget.map_or((modelled / 5000.0).clamp(5.0, 45.0), |budget| budget.as_secs_f64());
        // There is no point in sampling for much longer than the count would take.
        let budget = budget.min(2.0 * modelled);
        (self.observe)(Event::Started { forecast: seconds(budget), method });

        let (began, mut meter) = (Instant::now(), Meter::new(budget, 0.0, self.observe));
        let (mut point, mut totals) = (self.random.f64(), Vec::new());
        while modelled > 0.0 && (totals.len() < LEAST_SAMPLES || began.elapsed().as_secs_f64() < budget) {
            self.cancel.check().ok_or_else(Error::cancelled)?;
            point = (point + GOLDEN_RATIO).fract();
            totals.push(sample(point, &mut self.random)?);
            meter.reach(began.elapsed().as_secs_f64());
        }
        meter.finish();
        Ok(totals)
    }
}

impl Estimate {
    pub(super) fn core_range(&mut self) -> [&mut f64; 3] {
        [&mut self.core_seconds_low, &mut self.core_seconds, &mut self.core_seconds_high]
    }

    pub(super) fn device_range(&mut self) -> [&mut f64; 3] {
        [&mut self.device_seconds_low, &mut self.device_seconds, &mut self.device_seconds_high]
    }

    /// From several estimates of the `totals` of core-seconds.
    pub(super) fn of(
        n: u32,
        method: Method,
        resources: &Resources,
        tasks: usize,
        memory: u64,
        totals: &[Timing],
    ) -> Estimate {
        let range = |seconds: fn(&Timing) -> f64| {
            let (mean, error) = mean_and_error(&totals.iter().map(seconds).collect::<Vec<_>>());
            let margin = 2.0 * error + DRIFT * mean;
            [(mean - margin).max(0.0), mean, mean + margin]
        };
        let [core_seconds_low, core_seconds, core_seconds_high] = range(|timing| timing.core_seconds);
        let [device_seconds_low, device_seconds, device_seconds_high] = range(|timing| timing.device_seconds);
        let on_cores = core_seconds / resources.threads.min(tasks).max(1) as f64;
        Estimate {
            n,
            method,
            kernel: kernel_of(method, resources),
            threads: resources.threads,
            core_seconds,
            core_seconds_low,
            core_seconds_high,
            wall_seconds: on_cores.max(device_seconds / resources.devices.len().max(1) as f64),
            memory,
            samples: totals.len(),
            devices: resources.devices.clone(),
            device_seconds,
            device_seconds_low,
            device_seconds_high,
        }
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
