//! Runs a count from its request to its report.

use std::time::{Duration, Instant};

use super::{
    Count, Event, Report, Scope,
    progress::{Meter, wall_time},
    request::{Resources, divide},
    schedule::{Schedule, Step, Via},
    self_check::self_check,
};
use crate::{
    Error, Kernel, Method, Shard,
    checkpoint::{Header, Journal, Ledger, Locked, Record, Subject},
    method::{Tally, Work},
    units::dealing,
};

/// Counts that the model puts above this many core-seconds are worth a self-check.
const LONG_COUNT: f64 = 0.5;

/// A count that has been accepted, with its checkpoint open.
struct Prepared {
    subject: Subject,
    work: Box<dyn Work>,
    journal: Option<Journal>,
    earlier: Ledger,
}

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
        self.run_observed(&mut observe)
    }

    /// Checks the request without counting or touching its checkpoint, and gives the wall time of
    /// the whole count by a model, good to a factor of a few. [`Count::estimate`] measures instead.
    ///
    /// # Errors
    /// If the request is refused.
    pub fn forecast(&self) -> Result<Duration, Error> {
        let resources = self.resources()?.on_this_machine();
        let work = divide(&self.subject(None)?, self.row_set, resources)?;
        Ok(wall_time((0..work.units()).map(|unit| work.cost(unit)).sum(), resources.threads))
    }

    fn prepare(&self, resources: Resources, observe: &mut dyn FnMut(Event)) -> Result<Prepared, Error> {
        let locked = self.checkpoint.as_deref().map(Locked::open).transpose()?;
        let recorded = locked.as_ref().and_then(|locked| locked.contents.header.as_ref());
        let subject = self.subject(recorded.map(|header| &header.subject))?;
        let threads = self.probe.cut_for.unwrap_or(resources.threads);
        let work = divide(&subject, self.row_set, Resources { threads, ..resources })?;
        let (mut earlier, mut journal) = (Ledger::default(), None);
        if let (Some(locked), Some(path)) = (locked, &self.checkpoint) {
            earlier.add(path, &locked.contents)?;
            let warning = locked.contents.warning(path);
            let shard = self.shard.unwrap_or(Shard::WHOLE);
            journal = Some(locked.begin(&Header { subject: subject.clone(), units: work.units(), shard })?);
            warning.into_iter().map(Event::Warning).for_each(observe);
        }
        Ok(Prepared { subject, work, journal, earlier })
    }

    fn run_observed(&self, observe: &mut dyn FnMut(Event)) -> Result<Report, Error> {
        let (began, own_cpu) = (Instant::now(), cpu_time::ThreadTime::now());
        let asked = self.resources()?;
        let resources = asked.on_this_machine();
        let Prepared { subject, work, mut journal, earlier } = self.prepare(resources, observe)?;
        let mine = dealing::units_of(&*work, self.shard.unwrap_or(Shard::WHOLE));
        let mut tallies: Vec<Option<Tally>> = vec![None; work.units()];
        earlier.records().for_each(|record| tallies[record.unit] = Some(record.tally));
        let earlier_wall = earlier.records().map(|record| record.wall).max();

        let units = mine.iter().copied().filter(|&unit| tallies[unit].is_none()).collect();
        let schedule = Schedule { work: &*work, via: Via::Kernel, units, began };
        let (to_do, total) = (schedule.cost(), mine.iter().map(|&unit| work.cost(unit)).sum::<f64>());
        observe(Event::Started { forecast: wall_time(to_do, resources.threads) });
        if to_do > LONG_COUNT && subject.method != Method::Naive && !self.probe.timing {
            self_check(&subject, resources)?;
        }

        let wall = || earlier_wall.unwrap_or_default() + began.elapsed();
        let mut meter = Meter::new(total, total - to_do, observe);
        let (mut worker_time, mut spans) = (Vec::new(), Vec::new());
        let ran = schedule.run(self.crew(resources.threads), &mut meter, |Step { span, finished }| {
            if let Some(span) = span {
                worker_time.resize(worker_time.len().max(span.worker + 1), Duration::ZERO);
                worker_time[span.worker] += Duration::from_secs_f64(span.end - span.start);
                spans.extend(self.probe.timing.then_some(span));
            }
            if let Some((unit, tally)) = finished {
                tallies[unit] = Some(tally);
                journal
                    .iter_mut()
                    .try_for_each(|journal| journal.append(Record { unit, tally, wall: wall() }))?;
            }
            journal.iter_mut().try_for_each(Journal::tend)
        });
        let synced = journal.iter_mut().try_for_each(Journal::sync);
        // A failure to save outranks being cancelled, which promises that the work is saved.
        synced.and(ran)?;
        meter.finish();

        let tally = |&unit: &usize| tallies[unit].expect("the schedule has finished every unit");
        let mut sum = Tally { subtotal: 0, cpu: own_cpu.elapsed() };
        mine.iter().for_each(|unit| sum += tally(unit));
        let split = self.split.filter(|_| self.shard.is_none());
        Ok(Report {
            n: self.n,
            scope: self.scope(&subject),
            solutions: sum.subtotal,
            method: subject.method,
            kernel: if subject.method == Method::Naive { Kernel::Portable } else { resources.isa.kernel() },
            threads: asked.threads,
            branches: split.and_then(|split| work.branches(split, &mut mine.iter().map(tally))),
            wall: wall(),
            cpu: sum.cpu,
            resumed: earlier_wall.is_some(),
            worker_time,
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
