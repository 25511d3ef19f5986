//! Runs a count from its request to its report.

use std::time::{Duration, Instant};

use super::{
    Count, Event, Report, Scope, Squares, branches,
    choice::Choice,
    progress::{Meter, seconds},
    schedule::{Schedule, Step},
    self_check::{check_devices_at_size, self_check},
    spread::Spread,
};
use crate::{
    Error, Kernel, Method, Shard,
    checkpoint::{Header, Journal, Ledger, Locked, Record, Tally},
    method::{
        self,
        backend::{Backend, Batch, MakeBackend, Resources},
    },
    units::Subject,
};

/// Counts that the model puts above this many core-seconds are worth a self-check.
const LONG_COUNT: f64 = 0.5;

impl Count {
    /// Counts.
    ///
    /// # Errors
    /// If the request is refused, the checkpoint cannot be used, or the count is cancelled.
    pub fn run(&self) -> Result<Report, Error> {
        self.run_with(|_| {})
    }

    /// Counts, and tells `observe` how it is going.
    ///
    /// # Errors
    /// As [`Count::run`].
    pub fn run_with(&self, mut observe: impl FnMut(Event)) -> Result<Report, Error> {
        match self.wide_position() {
            Some(board) => self.run_wide(board, &mut observe),
            None => self.run_on(method::backend_for, &mut observe),
        }
    }

    /// Checks the request without counting or touching its checkpoint, and gives the wall time of
    /// the whole count by a model, good to a factor of a few. [`Count::estimate`] measures instead.
    ///
    /// # Errors
    /// If the request is refused.
    pub fn forecast(&self) -> Result<Duration, Error> {
        if let Some(board) = self.wide_position() {
            return self.forecast_wide(board);
        }
        let resources = self.resources_here()?;
        let units = self.choose(None)?.units;
        let backend = method::backend_for(&units, &resources)?;
        Ok(seconds(Batch::cost_of(&backend.batches(&units.all())) / backend.cores(resources.threads)))
    }

    pub(super) fn run_on(
        &self,
        make_backend: MakeBackend,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Report, Error> {
        let (began, own_cpu) = (Instant::now(), cpu_time::ThreadTime::now());
        let (resources, shard) = (self.resources_here()?, self.shard.unwrap_or(Shard::WHOLE));
        let locked = self.checkpoint.as_deref().map(Locked::open).transpose()?;
        let recorded = locked.as_ref().and_then(|locked| locked.contents.header.as_ref());
        let Choice { subject, units, parity_gain } =
            self.choose(recorded.map(|header| header.subject.scheme))?;
        let method = Method::of(subject.scheme);
        let cut_for = self.benchmark.cut_for.unwrap_or(resources.threads);
        let backend = make_backend(&units, &Resources { threads: cut_for, ..resources.clone() })?;
        // Only a request that is accepted touches its checkpoint.
        let resume = |locked| resume(locked, &Header::new(subject.clone(), units.len(), shard)?, observe);
        let (mut journal, earlier) = locked.map(resume).transpose()?.unzip();
        let earlier = earlier.unwrap_or_default();

        let mut tallies = vec![Tally::default(); units.len()];
        earlier.records().for_each(|record| tallies[record.unit] = record.tally);
        let earlier_wall = earlier.records().map(|record| record.wall).max();
        let mine = units.of_shard(shard);
        let (done, to_do): (Vec<usize>, Vec<usize>) =
            mine.iter().partition(|&&unit| earlier.get(unit).is_some());
        let done = Batch::cost_of(&backend.batches(&done));
        let schedule = Schedule { backend: &*backend, batches: backend.batches(&to_do), began };
        if let Some(journal) = journal.as_mut().filter(|_| !to_do.is_empty()) {
            let names: Vec<&str> = resources.devices.iter().map(|device| device.name.as_str()).collect();
            journal.announce(if names.is_empty() {
                kernel_of(method, &resources).to_string()
            } else {
                names.join("; ")
            });
        }
        if let Some(shard) = self.shard {
            Spread::of(&units, shard)?
                .warning(self.n)
                .into_iter()
                .map(Event::Warning)
                .for_each(&mut *observe);
        }
        if let Some(factor) = parity_gain.filter(|_| !to_do.is_empty()) {
            observe(Event::FasterMethod { method: Method::Parity, factor });
        }
        let forecast = schedule.forecast(resources.threads);
        if schedule.cost() > LONG_COUNT && self.benchmark.cut_for.is_none() {
            memory_warning(&*backend, &resources).into_iter().for_each(&mut *observe);
        }
        observe(Event::Started { forecast, method });
        if schedule.cost() > LONG_COUNT && method != Method::Naive && !self.benchmark.timing {
            self_check(&subject, &resources, make_backend)?;
            check_devices_at_size(self, forecast, &resources)?;
        }

        let wall = || earlier_wall.unwrap_or_default() + began.elapsed();
        let threads_started = schedule.workers(resources.threads);
        let mut meter = Meter::new(done + schedule.cost(), done, observe);
        let (mut worker_time, mut spans) = (Vec::new(), Vec::new());
        let ran = schedule.run(self.pool(threads_started), &mut meter, |Step { span, finished }| {
            if let Some(span) = span {
                worker_time.resize(worker_time.len().max(span.worker + 1), Duration::ZERO);
                worker_time[span.worker] += span.duration();
                spans.extend(self.benchmark.timing.then_some(span));
            }
            for (unit, tally) in finished {
                tallies[unit] = tally;
                journal
                    .iter_mut()
                    .try_for_each(|journal| journal.append(Record { unit, tally, wall: wall() }))?;
            }
            journal.iter_mut().try_for_each(Journal::tend)?;
            Ok(journal.iter_mut().flat_map(|journal| journal.warnings.drain(..)).collect())
        });
        let synced = journal.iter_mut().try_for_each(Journal::sync);
        meter.warn(journal.iter_mut().flat_map(|journal| journal.warnings.drain(..)));
        // A failure to save outranks being cancelled, which promises that the work is saved.
        synced.and(ran)?;
        meter.finish();

        let mut sum = Tally { subtotal: 0, cpu: own_cpu.elapsed() };
        mine.iter().for_each(|&unit| sum += tallies[unit]);
        let is_whole = self.shard.is_none();
        let split = self.branch_table().filter(|_| is_whole);
        let squares =
            (is_whole && subject.scheme.has_squares()).then(|| Squares::tabulate(&subject, &units, &tallies));
        Ok(Report {
            n: self.n,
            scope: self.scope(&subject),
            solutions: if is_whole { subject.solutions(sum.subtotal) } else { sum.subtotal },
            method,
            kernel: kernel_of(method, &resources),
            threads: self.resources()?.threads,
            branches: split.and_then(|split| branches::tabulate(&subject, &units, split, &tallies)),
            wall: wall(),
            cpu: sum.cpu,
            resumed: earlier_wall.is_some(),
            worker_time,
            threads_started,
            squares: squares.transpose()?.filter(|_| self.squares),
            devices: backend.device_times(),
            variant: subject.board.variant(),
            spans,
        })
    }

    fn scope(&self, subject: &Subject) -> Scope {
        match (self.shard, self.row_set) {
            (Some(shard), _) => Scope::Shard(shard),
            (None, Some(rows)) => Scope::RowSet(rows),
            (None, None) if subject.board.is_empty() => Scope::Board,
            (None, None) => Scope::Position,
        }
    }
}

/// Opens a checkpoint for appending, and gives the records that it already has.
fn resume(
    locked: Locked,
    header: &Header,
    observe: &mut dyn FnMut(Event),
) -> Result<(Journal, Ledger), Error> {
    let mut earlier = Ledger::default();
    earlier.add(&locked.path, &locked.contents)?;
    let warning = locked.contents.warning(&locked.path);
    let journal = locked.begin(header)?;
    warning.into_iter().map(Event::Warning).for_each(observe);
    Ok((journal, earlier))
}

/// Says how much memory would give full speed, if the cap does not.
pub(super) fn memory_warning(backend: &dyn Backend, resources: &Resources) -> Option<Event> {
    Some(Event::Warning(format!(
        "the memory cap of {} MiB costs some speed with {} thread(s); a cap of {} MiB would not",
        resources.memory >> 20,
        resources.threads,
        backend.memory_for_full_speed()?.div_ceil(1 << 20)
    )))
}

/// The kernel that `method` runs on.
pub(super) fn kernel_of(method: Method, resources: &Resources) -> Kernel {
    if method == Method::Naive { Kernel::Portable } else { resources.isa.kernel() }
}
