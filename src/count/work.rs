//! Works through a count's schedule, saving each unit as it ends.

use std::time::Duration;

use super::{
    Count, Event,
    progress::Meter,
    schedule::{Schedule, Span, Step},
};
use crate::{
    Error,
    checkpoint::{Journal, Record, Tally},
};

/// What a count has so far.
#[derive(Default)]
pub(super) struct Books {
    /// By unit.
    pub tallies: Vec<Tally>,
    pub journal: Option<Journal>,
    /// The cost by the model of the units that earlier runs counted.
    pub earlier_cost: f64,
    /// The wall time of those runs, if there were any.
    pub earlier_wall: Option<Duration>,
}

impl Books {
    pub fn blank(units: usize) -> Books {
        Books { tallies: vec![Tally::default(); units], ..Books::default() }
    }
}

/// How the threads spent one run.
pub(super) struct Shift {
    pub threads_started: usize,
    pub worker_time: Vec<Duration>,
    /// Kept only for a benchmark.
    pub spans: Vec<Span>,
}

impl Count {
    /// Counts the units of `schedule` into `books`.
    pub(super) fn work(
        &self,
        schedule: Schedule,
        threads: usize,
        books: &mut Books,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Shift, Error> {
        let Books { tallies, journal, earlier_cost, earlier_wall } = books;
        let began = schedule.began;
        let wall = || earlier_wall.unwrap_or_default() + began.elapsed();
        let threads_started = schedule.workers(threads);
        let mut meter = Meter::new(*earlier_cost + schedule.cost(), *earlier_cost, observe);
        let (mut worker_time, mut spans) = (Vec::new(), Vec::new());
        let ran = schedule.run(self.pool(threads_started), &mut meter, |Step { span, finished }| {
            if let Some(span) = span {
                worker_time.resize(worker_time.len().max(span.worker + 1), Duration::ZERO);
                worker_time[span.worker] += span.duration();
                spans.extend(self.benchmark.timing.then_some(span));
            }
            finished.iter().for_each(|&(unit, tally)| tallies[unit] = tally);
            let Some(journal) = journal else { return Ok(Vec::new()) };
            for (unit, tally) in finished {
                journal.append(Record { unit, tally, wall: wall() })?;
            }
            journal.tend()?;
            Ok(journal.warnings.drain(..).collect())
        });
        if let Some(journal) = journal {
            let synced = journal.sync();
            meter.warn(journal.warnings.drain(..));
            // A failure to save outranks being cancelled, which promises that the work is saved.
            synced?;
        }
        ran?;
        meter.finish();
        Ok(Shift { threads_started, worker_time, spans })
    }
}
