//! Recounts a sample of recorded units by another route.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use super::{Checkpoints, Event, Symmetric, progress::Meter, schedule::Schedule};
use crate::{
    Cancel, DeviceTime, Devices, Error, Kernel, Run,
    checkpoint::runs,
    method::{self, backend::Resources},
    platform::pool::Pool,
};

/// How an audit recounts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// As `Scalar`, but refused if that would take more than about an hour.
    #[default]
    Auto,
    /// A plain search that shares nothing with the vector code: of each colour, for the parity method.
    Scalar,
    /// The count's own method on this kernel. It finds faults of hardware and files, but not of the method.
    Kernel(Kernel),
    /// The parity method on the devices of [`Audit::devices`], which share only their plans with the CPU.
    Devices,
}

/// A request to recount some recorded units.
#[derive(Clone, Debug)]
#[must_use]
pub struct Audit {
    sample: usize,
    seed: u64,
    route: Route,
    devices: Devices,
    threads: Option<usize>,
    memory: Option<u64>,
    cancel: Cancel,
}

/// What an audit found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditReport {
    /// The route that was taken, with no `Auto` in it.
    pub route: Route,
    /// The units that were recounted, in order.
    pub recounts: Vec<Recount>,
    /// The test of the total, if the count is complete, of an empty board, and has symmetric counts
    /// that are cheap or published.
    pub symmetry: Option<SymmetryCheck>,
    /// The devices that recounted, each with its busy time.
    pub devices: Vec<DeviceTime>,
}

/// One unit, twice.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recount {
    /// Its number.
    pub unit: usize,
    /// The subtotal in the checkpoint.
    pub recorded: u128,
    /// The subtotal by the audit's route.
    pub recounted: u128,
    /// The file that has the record.
    pub path: PathBuf,
    /// The record's line, from 1.
    pub line: usize,
    /// The run that wrote it, if that was recorded.
    pub run: Option<Run>,
}

/// Whether the total, the half-turn count and twice the quarter-turn count add up to a multiple of 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymmetryCheck {
    /// The symmetric counts that were used.
    pub symmetric: Symmetric,
    /// Whether they were counted for this audit, or else are the published ones.
    pub counted: bool,
    /// Whether the identity holds.
    pub holds: bool,
}

impl AuditReport {
    /// Whether everything agreed.
    pub fn passed(&self) -> bool {
        self.recounts.iter().all(|recount| recount.recorded == recount.recounted)
            && self.symmetry.is_none_or(|check| check.holds)
    }
}

impl Audit {
    /// An audit of `sample` units, or of all that are recorded if those are fewer.
    pub fn new(sample: usize) -> Audit {
        Audit {
            sample,
            seed: 0,
            route: Route::Auto,
            devices: Devices::Gpus,
            threads: None,
            memory: None,
            cancel: Cancel::new(),
        }
    }

    /// Draws the sample with this seed, instead of 0.
    pub fn seed(self, seed: u64) -> Audit {
        Audit { seed, ..self }
    }

    /// Recounts by this route.
    pub fn route(self, route: Route) -> Audit {
        Audit { route, ..self }
    }

    /// Recounts on these devices, by [`Route::Devices`]. That route alone takes every GPU.
    pub fn devices(self, devices: Devices) -> Audit {
        Audit { route: Route::Devices, devices, ..self }
    }

    /// As [`Count::threads`](crate::Count::threads).
    pub fn threads(self, threads: usize) -> Audit {
        Audit { threads: Some(threads), ..self }
    }

    /// As [`Count::memory`](crate::Count::memory).
    pub fn memory(self, bytes: u64) -> Audit {
        Audit { memory: Some(bytes), ..self }
    }

    /// As [`Count::cancel`](crate::Count::cancel).
    pub fn cancel(self, cancel: Cancel) -> Audit {
        Audit { cancel, ..self }
    }

    /// Recounts, and tells `observe` how it is going. A disagreement is in the report, not an error.
    ///
    /// # Errors
    /// If the route is refused, or the audit is cancelled.
    pub fn run(
        &self,
        checkpoints: &Checkpoints,
        mut observe: impl FnMut(Event),
    ) -> Result<AuditReport, Error> {
        const PATIENCE: Duration = Duration::from_secs(3600);
        let (kernel, devices) = match self.route {
            Route::Auto | Route::Scalar => (Kernel::Portable, &Devices::Cpu),
            Route::Kernel(kernel) => (kernel, &Devices::Cpu),
            Route::Devices => (Kernel::Auto, &self.devices),
        };
        let resources =
            Resources::new(kernel, self.threads, self.memory, devices)?.on_this_machine(32 << 20)?;
        let (backend, route) = match self.route {
            Route::Auto | Route::Scalar => (method::reference(&checkpoints.units)?, Route::Scalar),
            Route::Kernel(_) | Route::Devices => {
                let route = if resources.devices.is_empty() {
                    Route::Kernel(resources.isa.kernel())
                } else {
                    Route::Devices
                };
                (method::backend_for(&checkpoints.units, &resources)?, route)
            }
        };
        let threads = resources.threads;
        let pool = Pool { threads, pinning: None, cancel: &self.cancel };
        let mut units: Vec<usize> = checkpoints.ledger.records().map(|record| record.unit).collect();
        fastrand::Rng::with_seed(self.seed).shuffle(&mut units);
        units.truncate(self.sample);
        units.sort_unstable();

        let schedule =
            Schedule { backend: &*backend, batches: backend.batches(&units), began: Instant::now() };
        let forecast = schedule.forecast(threads);
        if self.route == Route::Auto && forecast > PATIENCE {
            return Err(Error::unsupported(format!(
                "a scalar recount of this sample would take about {:.0} hours; take a smaller sample, choose the scalar route \
                 outright, or recount with another kernel than the count's, such as portable",
                forecast.as_secs_f64() / 3600.0
            )));
        }
        observe(Event::Started { forecast, method: checkpoints.method() });
        let mut meter = Meter::new(schedule.cost(), 0.0, &mut observe);
        let mut recounts = Vec::new();
        schedule.run(pool, &mut meter, |step| {
            recounts.extend(step.finished.into_iter().filter_map(|(unit, tally)| {
                let (record, (path, file, line)) =
                    checkpoints.ledger.get(unit).zip(checkpoints.ledger.source(unit))?;
                Some(Recount {
                    unit,
                    recorded: record.tally.subtotal,
                    recounted: tally.subtotal,
                    path: path.to_owned(),
                    line,
                    run: checkpoints.files[file]
                        .runs
                        .iter()
                        .rfind(|run| run.first_line <= line)
                        .filter(|run| run.counter != runs::MERGED)
                        .cloned(),
                })
            }));
            Ok(Vec::new())
        })?;
        meter.finish();
        recounts.sort_by_key(|recount| recount.unit);
        Ok(AuditReport {
            route,
            recounts,
            symmetry: check_symmetry(checkpoints, &pool)?,
            devices: backend.device_times(),
        })
    }
}

fn check_symmetry(checkpoints: &Checkpoints, pool: &Pool) -> Result<Option<SymmetryCheck>, Error> {
    /// The symmetric counts take seconds up to here.
    const CHEAP: u32 = 24;
    let board = checkpoints.board();
    let Some(solutions) =
        checkpoints.solutions().filter(|_| board.is_empty() && board.variant().check_has_classes().is_ok())
    else {
        return Ok(None);
    };
    let n = board.n();
    let counted = n <= CHEAP;
    let symmetric = if counted {
        Some(Symmetric::count(board, pool, &mut |_| {})?)
    } else {
        Symmetric::published(n).filter(|_| board.variant() == crate::Variant::Plain)
    };
    Ok(symmetric.map(|symmetric| SymmetryCheck {
        symmetric,
        counted,
        holds: symmetric.unique(solutions).is_ok(),
    }))
}
