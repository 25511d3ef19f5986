//! Runs a back end's tasks on the workers, and adds the tasks up again.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use super::progress::{Meter, seconds};
use crate::{
    Cancel, Error,
    checkpoint::Tally,
    method::backend::{Backend, Batch},
    platform::{clock::timed, pool::Pool},
};

/// When a worker ran a task, in seconds from the start of the count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The task's place in the queue.
    pub order: usize,
    /// From 0.
    pub worker: usize,
    /// When it was taken.
    pub start: f64,
    /// When it was done.
    pub end: f64,
}

impl Span {
    pub(super) fn duration(self) -> Duration {
        Duration::from_secs_f64(self.end - self.start)
    }
}

/// What the scheduler has to tell after each task, and at least once a tick.
#[derive(Default)]
pub(super) struct Step {
    pub span: Option<Span>,
    /// The units of a batch whose last task this was.
    pub finished: Vec<(usize, Tally)>,
}

pub(super) struct Schedule<'a> {
    pub backend: &'a dyn Backend,
    pub batches: Vec<Batch>,
    pub began: Instant,
}

impl Schedule<'_> {
    pub fn cost(&self) -> f64 {
        Batch::cost_of(&self.batches)
    }

    /// The wall time on these many `threads`, by the model.
    pub fn forecast(&self, threads: usize) -> Duration {
        seconds(self.cost() / self.backend.cores(threads))
    }

    /// How many of these many `threads` would start.
    pub fn workers(&self, threads: usize) -> usize {
        threads.min(self.backend.most_workers()).min(self.batches.iter().map(|batch| batch.tasks).sum())
    }

    /// The workers take tasks from one queue, the longest first, so that they all end together.
    /// A batch's tasks stay side by side, so that few batches are ever half done. `step` may give warnings to pass on.
    pub fn run(
        self,
        pool: Pool,
        meter: &mut Meter,
        mut step: impl FnMut(Step) -> Result<Vec<String>, Error>,
    ) -> Result<(), Error> {
        let pool = pool.for_at_most(self.workers(pool.threads));
        let Schedule { backend, mut batches, began } = self;
        let task_cost = |batch: &Batch| batch.cost / batch.tasks as f64;
        batches.sort_by(|a, b| task_cost(b).total_cmp(&task_cost(a)));
        let queue = batches.iter().flat_map(|batch| (0..batch.tasks).map(move |task| (batch, task)));

        let solver = |worker| {
            let mut counter = backend.counter(worker)?;
            Ok(move |(order, (batch, task)), stop: &Cancel| {
                let start = began.elapsed().as_secs_f64();
                let (shares, cpu) = timed(|| counter.count(batch, task, stop));
                Ok((batch, shares?, cpu, Span { order, worker, start, end: began.elapsed().as_secs_f64() }))
            })
        };
        // By the batch's first unit: its finished tasks, and their sums.
        let mut under_way: HashMap<usize, (usize, Vec<Tally>)> = HashMap::new();
        pool.for_each(queue.enumerate(), solver, |done| {
            let Some((batch, shares, cpu, span)) = done else {
                meter.advance(0.0);
                return step(Step::default()).map(|warnings| meter.warn(warnings));
            };
            assert_eq!(shares.len(), batch.units.len(), "a share for each unit");
            let (tasks, mut sums) = under_way.remove(&batch.units[0]).unwrap_or_default();
            sums.resize(shares.len(), Tally::default());
            // The units share the work, so they share its time.
            let cpu = Duration::from_secs_f64(cpu / shares.len() as f64);
            sums.iter_mut().zip(shares).for_each(|(sum, subtotal)| *sum += Tally { subtotal, cpu });
            let mut finished = Vec::new();
            if tasks + 1 == batch.tasks {
                finished.extend(batch.units.iter().copied().zip(sums));
            } else {
                under_way.insert(batch.units[0], (tasks + 1, sums));
            }
            meter.warn(step(Step { span: Some(span), finished })?);
            meter.advance(task_cost(batch));
            Ok(())
        })
    }
}
