//! Times pieces of some work, and makes an estimate of them.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use super::{
    Event,
    choice::Choice,
    progress::{Meter, seconds},
    run::{kernel_of, memory_warning},
    strata::{Draw, Strata},
};
use crate::{
    Cancel, Device, Error, Kernel, Method,
    method::backend::{MakeBackend, Resources, Timing},
    platform::{
        pool::{Pool, lock},
        threads::usable_cores,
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
    /// The low end of the likely range: the 95% interval of the sample, by Student's t, and a tenth
    /// more on each side for the machine's drift.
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

/// So many are taken even past a budget that was given, and past the default one.
const LEAST_SAMPLES: usize = 3;
pub(super) const LEAST_BY_DEFAULT: usize = 30;
const DRIFT: f64 = 0.1;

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
        memory_warning(choice.subject.board.n(), &*backend, resources)
            .into_iter()
            .for_each(&mut *self.observe);
        let part = |unit: usize| match &choice.units {
            Units::Tiles(tiles) => tiles.parts[tiles.list[unit].part].k as usize,
            Units::FirstRow(_) | Units::Seeds(_) => 0,
        };
        let strata = Strata::new(batches.iter().map(|batch| (part(batch.units[0]), batch.cost)));
        let tasks = backend.most_workers().min(batches.iter().map(|batch| batch.tasks).sum());
        // Threads slow each other, so as many sample as would count. A device times one piece at a time.
        let workers =
            if resources.devices.is_empty() { resources.threads.min(usable_cores()).min(tasks) } else { 1 };
        let least = if resources.devices.is_empty() { LEAST_BY_DEFAULT } else { LEAST_SAMPLES };
        let strata = self.run(strata, choice.method(), (workers, least), |worker| {
            let (mut counter, batches) = (backend.counter(worker)?, &batches);
            Ok(move |batch: usize, random: &mut fastrand::Rng, stop: &Cancel| {
                counter.sample(&batches[batch], random, stop)
            })
        })?;
        Ok(Estimate::of(
            choice.subject.board.n(),
            choice.method(),
            resources,
            tasks,
            backend.memory(),
            &strata,
        ))
    }

    /// Fills `strata` with samples, on some `workers`, and with at least `least` unless a budget was given.
    /// Each worker's `sampler` estimates the piece of work with an index.
    pub fn run<Sampler: FnMut(usize, &mut fastrand::Rng, &Cancel) -> Result<Timing, Error>>(
        &mut self,
        strata: Strata,
        method: Method,
        (workers, least): (usize, usize),
        sampler: impl Fn(usize) -> Result<Sampler, Error> + Sync,
    ) -> Result<Strata, Error> {
        let modelled = strata.cost();
        let budget = self.budget.map_or((modelled / 5000.0).clamp(5.0, 45.0), |budget| budget.as_secs_f64());
        // There is no point in sampling for much longer than the count would take.
        let budget = budget.min(2.0 * modelled);
        let least = if self.budget.is_some() { LEAST_SAMPLES } else { least };
        (self.observe)(Event::Started { forecast: seconds(budget), method });

        let (began, mut meter) = (Instant::now(), Meter::new(budget, 0.0, self.observe));
        let (strata, random) = (Mutex::new(strata), &mut self.random);
        let draws = std::iter::from_fn(|| {
            let mut strata = lock(&strata);
            let goes_on = modelled > 0.0 && (strata.wants(least) || began.elapsed().as_secs_f64() < budget);
            goes_on.then(|| (strata.draw(random), random.fork()))
        });
        let solver = |worker| {
            let mut sample = sampler(worker)?;
            Ok(move |(draw, mut random): (Draw, fastrand::Rng), stop: &Cancel| {
                Ok((draw, sample(draw.piece, &mut random, stop)?))
            })
        };
        Pool { threads: workers, pinning: None, cancel: self.cancel }.for_each(draws, solver, |timed| {
            timed.into_iter().for_each(|(draw, timing)| lock(&strata).record(draw, timing));
            meter.reach(began.elapsed().as_secs_f64());
            Ok(())
        })?;
        meter.finish();
        Ok(std::mem::take(&mut *lock(&strata)))
    }
}

impl Estimate {
    pub(super) fn core_range(&mut self) -> [&mut f64; 3] {
        [&mut self.core_seconds_low, &mut self.core_seconds, &mut self.core_seconds_high]
    }

    pub(super) fn device_range(&mut self) -> [&mut f64; 3] {
        [&mut self.device_seconds_low, &mut self.device_seconds, &mut self.device_seconds_high]
    }

    /// From the samples in `strata`.
    pub(super) fn of(
        n: u32,
        method: Method,
        resources: &Resources,
        tasks: usize,
        memory: u64,
        strata: &Strata,
    ) -> Estimate {
        let range = |seconds: fn(&Timing) -> f64| {
            let (mean, margin) = strata.total_and_margin(seconds);
            let margin = margin + DRIFT * mean;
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
            samples: strata.samples(),
            devices: resources.devices.clone(),
            device_seconds,
            device_seconds_low,
            device_seconds_high,
        }
    }
}
