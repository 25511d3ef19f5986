//! Runs a count from its request to its report.

use std::time::{Duration, Instant};

use super::{
    Count, Event, Report, Scope, Squares, branches,
    choice::Choice,
    progress::seconds,
    schedule::Schedule,
    self_check::{check_devices_at_size, self_check},
    spread::Spread,
    work::Books,
};
use crate::{
    Error, Kernel, Method, Shard,
    checkpoint::{Header, Journal, Ledger, Locked, Tally},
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
        let choice = self.choose(recorded.map(|header| header.subject.scheme))?;
        let Choice { subject, units, .. } = &choice;
        let method = Method::of(subject.scheme);
        let kernel = kernel_of(method, &resources);
        let cut_for = self.benchmark.cut_for.unwrap_or(resources.threads);
        let backend = make_backend(units, &Resources { threads: cut_for, ..resources.clone() })?;
        // Only a request that is accepted touches its checkpoint.
        let resume = |locked| resume(locked, &Header::new(subject.clone(), units.len(), shard)?, observe);
        let (journal, earlier) = locked.map(resume).transpose()?.unzip();
        let earlier = earlier.unwrap_or_default();

        let mine = units.of_shard(shard);
        let (done, to_do): (Vec<usize>, Vec<usize>) =
            mine.iter().partition(|&&unit| earlier.get(unit).is_some());
        let mut books = Books {
            journal,
            earlier_cost: Batch::cost_of(&backend.batches(&done)),
            earlier_wall: earlier.records().map(|record| record.wall).max(),
            ..Books::blank(units.len())
        };
        earlier.records().for_each(|record| books.tallies[record.unit] = record.tally);
        if let Some(journal) = books.journal.as_mut().filter(|_| !to_do.is_empty()) {
            let names: Vec<&str> = resources.devices.iter().map(|device| device.name.as_str()).collect();
            journal.announce(if names.is_empty() { kernel.to_string() } else { names.join("; ") });
        }
        let schedule = Schedule { backend: &*backend, batches: backend.batches(&to_do), began };
        self.start(&choice, &schedule, &resources, make_backend, observe)?;
        let shift = self.work(schedule, resources.threads, &mut books, observe)?;

        let mut sum = Tally { subtotal: 0, cpu: own_cpu.elapsed() };
        mine.iter().for_each(|&unit| sum += books.tallies[unit]);
        let wall = books.earlier_wall.unwrap_or_default() + began.elapsed();
        let threads = self.resources()?.threads;
        let mut report = Report {
            resumed: books.earlier_wall.is_some(),
            devices: backend.device_times(),
            variant: subject.board.variant(),
            ..Report::of_sum(self.n, self.scope(subject), (method, kernel, threads), sum, wall, shift)
        };
        if self.shard.is_none() {
            report.solutions = subject.solutions(sum.subtotal);
            report.branches = self
                .branch_table()
                .and_then(|split| branches::tabulate(subject, units, split, &books.tallies));
            if subject.scheme.has_squares() {
                report.squares =
                    Some(Squares::tabulate(subject, units, &books.tallies)?).filter(|_| self.squares);
            }
        }
        Ok(report)
    }

    /// Gives the advice that comes before the work, says that it starts, and checks the kernels if it is long.
    fn start(
        &self,
        choice: &Choice,
        schedule: &Schedule,
        resources: &Resources,
        make_backend: MakeBackend,
        observe: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let (method, is_long) = (Method::of(choice.subject.scheme), schedule.cost() > LONG_COUNT);
        if let Some(shard) = self.shard {
            let uneven = Spread::of(&choice.units, shard)?.warning(self.n);
            uneven.into_iter().map(Event::Warning).for_each(&mut *observe);
        }
        if let Some(factor) = choice.parity_gain.filter(|_| !schedule.batches.is_empty()) {
            observe(Event::FasterMethod { method: Method::Parity, factor });
        }
        if is_long && self.benchmark.cut_for.is_none() {
            memory_warning(self.n, schedule.backend, resources).into_iter().for_each(&mut *observe);
        }
        let forecast = schedule.forecast(resources.threads);
        observe(Event::Started { forecast, method });
        if is_long && method != Method::Naive && !self.benchmark.timing {
            self_check(&choice.subject, resources, make_backend)?;
            check_devices_at_size(self, forecast, resources)?;
        }
        Ok(())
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
pub(super) fn memory_warning(n: u32, backend: &dyn Backend, resources: &Resources) -> Option<Event> {
    Some(Event::Warning(format!(
        "the memory cap of {} MiB costs some speed at N = {n} with {} thread(s); a cap of {} MiB would not",
        resources.memory >> 20,
        resources.threads,
        backend.memory_for_full_speed()?.div_ceil(1 << 20)
    )))
}

/// The kernel that `method` runs on.
pub(super) fn kernel_of(method: Method, resources: &Resources) -> Kernel {
    if method == Method::Naive { Kernel::Portable } else { resources.isa.kernel() }
}
