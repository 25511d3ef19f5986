//! Checks a count's checkpoints by counting some of their units again in another way, as `queens audit` does.
//!
//! A count is cut into numbered *units*, and a checkpoint has a *record* of the subtotal of each finished
//! one. An audit recounts every unit whose records conflict, and a random sample of the others. If the count
//! is complete, it also checks the total, against the published values and against the symmetric counts. See
//! "Audit" in docs/long-counts.md.

mod report;
mod sample;

use std::time::{Duration, Instant};

use queens_engine::{
    board::Variant,
    error::{Error, ErrorKind},
    method::{self, MakeBackend},
    platform::{
        devices::Devices,
        resources::{Resources, Setup},
        simd::Kernel,
    },
};

pub use report::{AuditReport, Recount};

use super::checkpoints::Checkpoints;
use crate::{
    checkpoint::Record,
    progress::{Event, Meter, unfinished_share},
    report::Report,
    request::Goal,
    run::{self, Worker},
};

/// The predicted wall time above which [`Route::Auto`] refuses to recount.
const MAX_AUTO_FORECAST: Duration = Duration::from_secs(3600);

/// The largest board of a variant for which an audit makes the symmetric counts. Superqueens have only a
/// scalar search for those, which takes seconds up to this size.
const MAX_N_FOR_SYMMETRY_OF_VARIANT: u32 = 24;

/// The way in which an [`Audit`] recounts units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// Recounts in the fastest way that shares no counting code with the count. For the parity and shapes
    /// methods that filters lists of placements, on the kernel of [`Audit::setup`], and for the others it is
    /// [`Route::Scalar`]. Without a time limit, it refuses if that would take more than about an hour.
    #[default]
    Auto,
    /// Recounts by a plain search that shares no counting code with the vector kernels, however long that
    /// takes. For the parity and shapes methods, it searches the white and the black squares apart.
    Scalar,
    /// Recounts by the count's own method, on the kernel or the devices of [`Audit::setup`]. This finds
    /// faults of hardware and of files, but not of the method.
    Method,
}

/// A request to recount the units whose records conflict, and a random sample of the others.
#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// The number of units to draw for the sample. If fewer are recorded, they are all recounted.
    pub sample: usize,
    /// The seed for drawing the sample.
    pub seed: u64,
    /// How to recount.
    pub route: Route,
    /// What to recount on.
    pub setup: Setup,
}

/// What an audit recounts beside its random sample, and for how long. [`Audit::run_with`] takes it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AuditScope {
    /// The numbers of units that must be recounted, whatever the sample is.
    pub units: Vec<usize>,
    /// The time after which the rest of the sample is left out. The audit is then a finished one of the units that
    /// fitted, as long as there is one, and all those that conflict or are named in `units` are among them.
    pub time_limit: Option<Duration>,
}

impl Audit {
    /// Returns an audit of `sample` units, with every other choice left at its default.
    pub fn new(sample: usize) -> Audit {
        Audit { sample, ..Audit::default() }
    }

    /// Audits `checkpoints`, and tells `observe` how it is going.
    ///
    /// A wrong record is no error, and neither is being cancelled. Both are in the report, so ask
    /// [`AuditReport::passed`].
    ///
    /// # Errors
    /// Fails if the route or the setup is refused.
    pub fn run<'a>(
        &self,
        checkpoints: &'a Checkpoints,
        observe: impl FnMut(Event),
    ) -> Result<AuditReport<'a>, Error> {
        self.run_with(&AuditScope::default(), checkpoints, observe)
    }

    /// Audits as [`Audit::run`] does, with the further units and the time limit of `scope`. For as many units as
    /// fit in that time, ask for a sample of `usize::MAX`.
    ///
    /// # Errors
    /// Fails if the route or the setup is refused, or if `scope` names a unit that has no record.
    pub fn run_with<'a>(
        &self,
        scope: &AuditScope,
        checkpoints: &'a Checkpoints,
        mut observe: impl FnMut(Event),
    ) -> Result<AuditReport<'a>, Error> {
        let began = Instant::now();
        let chosen = self.choose_units(scope, checkpoints)?;
        let (worker, route) = self.worker_and_route(checkpoints)?;
        let everything = worker.schedule(&in_rising_order(&chosen.rounds(false).concat()));
        if scope.time_limit.is_none() {
            self.check_forecast(everything.forecast())?;
        }
        let differences = differences_of_merge(checkpoints, !chosen.conflicting.is_empty())?;

        let time_limit = scope.time_limit.unwrap_or(Duration::MAX);
        let mut observe_with_limit = |event| observe(within_time_limit(event, began, time_limit));
        let mut meter = Meter::start(everything.forecast(), everything.cost(), 0.0, &mut observe_with_limit);
        let mut recounts = Vec::new();
        let mut is_out_of_time = false;
        let mut outcome = chosen.rounds(scope.time_limit.is_some()).into_iter().try_for_each(|units| {
            worker.work(&worker.schedule(&in_rising_order(units)), &mut meter, |task| {
                if let Some(task) = task {
                    recounts.extend(task.records.iter().flat_map(|record| compare(checkpoints, record)));
                }
                is_out_of_time = began.elapsed() >= time_limit;
                if is_out_of_time { Err(Error::cancelled()) } else { Ok(Vec::new()) }
            })
        });
        if is_out_of_time {
            outcome = chosen.check_enough_in_time(&recounts);
        }

        // From here on an error only ends the audit early, so that what has been found is still reported.
        let outcome = match outcome {
            Ok(()) => {
                meter.finish();
                self.check_identity(checkpoints, &mut observe)
            }
            Err(error) => Err(error),
        };
        let (identity_holds, interruption) = match outcome {
            Ok(holds) => (holds, None),
            Err(error) => (None, Some(error)),
        };
        recounts
            .sort_by_key(|recount| (chosen.conflicting.binary_search(&recount.unit).is_err(), recount.unit));
        Ok(AuditReport {
            checkpoints,
            route,
            seed: self.seed,
            recounts,
            differences,
            identity_holds,
            devices: worker.backend.device_times(),
            interruption,
            run: worker.run.clone(),
        })
    }

    fn choose_units(&self, scope: &AuditScope, checkpoints: &Checkpoints) -> Result<Chosen, Error> {
        let ledger = &checkpoints.ledger;
        if let Some(unit) = scope.units.iter().find(|&&unit| unit >= checkpoints.units() || !ledger.has(unit))
        {
            return Err(Error::invalid(format!(
                "unit {unit} has no record in these checkpoints; the count has {} units, numbered from 0",
                checkpoints.units()
            )));
        }
        let conflicting: Vec<usize> = checkpoints.conflicts().iter().map(|conflict| conflict.unit).collect();
        let mut named = in_rising_order(&scope.units);
        named.retain(|unit| conflicting.binary_search(unit).is_err());
        let is_other = |record: &Record| {
            conflicting.binary_search(&record.unit).is_err() && named.binary_search(&record.unit).is_err()
        };
        let mut sample = sample::draw_order(ledger.first_records().filter(is_other), self.seed);
        sample.truncate(self.sample);
        Ok(Chosen { conflicting, named, sample })
    }

    /// Returns a worker that recounts by the audit's route, and a description of that route for the report.
    fn worker_and_route(&self, checkpoints: &Checkpoints) -> Result<(Worker, String), Error> {
        let is_on_cpu = self.setup.devices == Devices::Cpu;
        if self.route == Route::Scalar && (self.setup.kernel != Kernel::Auto || !is_on_cpu) {
            return Err(Error::invalid("a scalar recount runs on no kernel or device"));
        }
        if self.route == Route::Auto && !is_on_cpu {
            return Err(Error::invalid("a device can recount only by the count's own method"));
        }
        let units = checkpoints.units.clone();
        let setup = self.setup.clone();
        let resources = Resources::from_setup(&setup, 0)?;
        let began = Instant::now();

        let (backend, make_backend): (_, MakeBackend) = match self.route {
            Route::Auto => (method::quick_route(&units, &resources)?, |units, resources| {
                Ok(method::quick_route(units, resources)?)
            }),
            Route::Scalar => (method::scalar_route(&units)?, |units, _| Ok(method::scalar_route(units)?)),
            Route::Method => {
                let worker = Worker::for_units(units, setup, resources, method::backend_for, began)?;
                let method = checkpoints.method();
                let counter = &worker.run.counter;
                let route = if is_on_cpu {
                    format!("the {method} method on the {counter} kernel")
                } else {
                    format!("the {method} method on {counter}")
                };
                return Ok((worker, route));
            }
        };
        let route = backend.description().to_owned();
        Ok((Worker::with_backend(backend, units, setup, resources, make_backend, began), route))
    }

    /// Refuses a recount that would take too long, unless the user has chosen its route.
    fn check_forecast(&self, forecast: Duration) -> Result<(), Error> {
        if self.route == Route::Auto && forecast > MAX_AUTO_FORECAST {
            return Err(Error::unsupported(format!(
                "recounting this sample would take about {:.0} hours; take a smaller one (--sample), allow that time \
                 (--time-limit), or recount by the count's own method on another kernel (--kernel portable)",
                forecast.as_secs_f64() / 3600.0
            )));
        }
        Ok(())
    }

    /// Makes the symmetric counts, and returns the value for [`AuditReport::identity_holds`].
    fn check_identity(
        &self,
        checkpoints: &Checkpoints,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Option<bool>, Error> {
        let Some(solutions) = checkpoints.solutions() else { return Ok(None) };
        let n = checkpoints.board().n();
        let variant = checkpoints.board().variant();
        let has_symmetry_classes = checkpoints.check_goal(Goal::Unique).is_ok();
        let is_cheap = variant == Variant::Plain || n <= MAX_N_FOR_SYMMETRY_OF_VARIANT;
        if !has_symmetry_classes || !is_cheap {
            return Ok(None);
        }
        let symmetric = run::count_symmetric(n, variant, &self.setup, observe)?;
        Ok(Some(symmetric.unique(solutions).is_ok()))
    }
}

/// The units that an audit is to recount. No unit is in two of the lists.
struct Chosen {
    /// The units whose records conflict, in rising order.
    conflicting: Vec<usize>,
    /// The units that the caller has named, in rising order.
    named: Vec<usize>,
    /// The random sample, in the order in which it was drawn.
    sample: Vec<usize>,
}

impl Chosen {
    /// Returns the units in *rounds*, which are recounted one after another. The conflicts are settled first.
    ///
    /// A round takes its units in any order. So if the sample `may_be_cut_short`, it comes in rounds that double in
    /// size, and most of what is recounted is then the start of the draw.
    fn rounds(&self, may_be_cut_short: bool) -> Vec<&[usize]> {
        let mut rounds = vec![&self.conflicting[..], &self.named];
        let mut rest = &self.sample[..];
        let mut size = if may_be_cut_short { 1 } else { rest.len() };
        while let Some(round) = rest.split_off(..size.min(rest.len())).filter(|round| !round.is_empty()) {
            rounds.push(round);
            size *= 2;
        }
        rounds
    }

    /// Checks that the `recounts` which fitted in the time limit make a finished audit.
    fn check_enough_in_time(&self, recounts: &[Recount]) -> Result<(), Error> {
        let is_missing = |unit: &&usize| recounts.iter().all(|recount| recount.unit != **unit);
        match self.conflicting.iter().chain(&self.named).find(is_missing) {
            Some(unit) => {
                Err(Error::out_of_time(format!("the time limit ran out before unit {unit} was recounted")))
            }
            None if recounts.is_empty() => {
                Err(Error::out_of_time("the time limit ran out before any unit was recounted"))
            }
            None => Ok(()),
        }
    }
}

fn in_rising_order(units: &[usize]) -> Vec<usize> {
    let mut units = units.to_vec();
    units.sort_unstable();
    units.dedup();
    units
}

/// Corrects the times in an `event` for work that `began` then, and will end at its `limit` at the latest.
fn within_time_limit(event: Event, began: Instant, limit: Duration) -> Event {
    let elapsed = began.elapsed();
    match event {
        Event::Started { forecast } => Event::Started { forecast: forecast.min(limit) },
        Event::Progress { done, left } => Event::Progress {
            done: done.max(unfinished_share(elapsed.as_secs_f64(), limit.as_secs_f64())),
            left: left.map(|left| left.min(limit.saturating_sub(elapsed))),
        },
        other => other,
    }
}

/// Returns what a merge of `checkpoints` finds wrong with them, apart from conflicts, which the report lists
/// itself.
fn differences_of_merge(checkpoints: &Checkpoints, has_conflicts: bool) -> Result<Vec<String>, Error> {
    match checkpoints.merge(Goal::Solutions, |_| {}) {
        Ok(merge) => Ok(merge.report.as_ref().map(Report::differences).unwrap_or_default()),
        Err(error) if error.kind() != ErrorKind::Mismatch => Err(error),
        Err(_) if has_conflicts => Ok(Vec::new()),
        Err(mismatch) => Ok(vec![mismatch.to_string()]),
    }
}

/// Sets the audit's `own` record of a unit beside each record of that unit in `checkpoints`.
fn compare(checkpoints: &Checkpoints, own: &Record) -> Vec<Recount> {
    let entries = checkpoints.ledger.entries(own.unit);
    entries
        .into_iter()
        .map(|recorded| Recount { unit: own.unit, recorded, recounted: own.subtotal })
        .collect()
}
