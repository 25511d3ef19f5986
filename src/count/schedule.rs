//! Runs units' tasks on the workers, and adds the tasks up again.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use super::progress::Meter;
use crate::{
    Cancel, Error,
    method::{Counter, Tally, Work, timed},
    platform::threads::Crew,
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

/// A way to get units' subtotals in pieces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Via {
    Kernel,
    ScalarSearch,
}

impl Via {
    pub fn cost(self, work: &dyn Work, unit: usize) -> f64 {
        match self {
            Via::Kernel => work.cost(unit),
            Via::ScalarSearch => work.recount_cost(unit),
        }
    }

    fn tasks(self, work: &dyn Work, unit: usize) -> usize {
        match self {
            Via::Kernel => work.tasks(unit),
            Via::ScalarSearch => work.recount_pieces(unit),
        }
    }
}

/// What the scheduler has to tell after each task, and at least once a tick.
#[derive(Default)]
pub(super) struct Step {
    pub span: Option<Span>,
    /// A unit whose last task this was.
    pub finished: Option<(usize, Tally)>,
}

pub(super) struct Schedule<'a> {
    pub work: &'a dyn Work,
    pub via: Via,
    pub units: Vec<usize>,
    pub began: Instant,
}

impl Schedule<'_> {
    pub fn cost(&self) -> f64 {
        self.units.iter().map(|&unit| self.via.cost(self.work, unit)).sum()
    }

    /// The workers take tasks from one queue, the longest first, so that they all end together.
    /// A unit's tasks stay side by side, so that few units are ever half done.
    pub fn run(
        self,
        crew: Crew,
        meter: &mut Meter,
        mut step: impl FnMut(Step) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Schedule { work, via, mut units, began } = self;
        let task_cost = |unit| via.cost(work, unit) / via.tasks(work, unit) as f64;
        // Costs are not negative, so their bits sort as they do.
        units.sort_by_cached_key(|&unit| std::cmp::Reverse(task_cost(unit).to_bits()));
        let queue = units.iter().flat_map(|&unit| (0..via.tasks(work, unit)).map(move |task| (unit, task)));
        let crew = Crew { threads: queue.clone().take(crew.threads).count(), ..crew };

        let solve =
            |(worker, counter): &mut (usize, Box<dyn Counter + '_>), (order, (unit, task)), stop: &Cancel| {
                let start = began.elapsed().as_secs_f64();
                let (subtotal, cpu) = timed(|| match via {
                    Via::Kernel => counter.count(unit, task, stop),
                    Via::ScalarSearch => work.recount(unit, task, stop),
                });
                let span = Span { order, worker: *worker, start, end: began.elapsed().as_secs_f64() };
                Some((unit, Tally { subtotal: subtotal?, cpu: Duration::from_secs_f64(cpu) }, span))
            };
        let mut under_way: HashMap<usize, (usize, Tally)> = HashMap::new();
        crew.for_each(
            queue.enumerate(),
            |worker| (worker, work.counter(worker)),
            solve,
            |done| {
                let Some((unit, tally, span)) = done else {
                    meter.advance(0.0);
                    return step(Step::default());
                };
                let (tasks, sum) = under_way.entry(unit).or_default();
                *tasks += 1;
                *sum += tally;
                let finished = (*tasks == via.tasks(work, unit)).then_some((unit, *sum));
                if finished.is_some() {
                    under_way.remove(&unit);
                }
                step(Step { span: Some(span), finished })?;
                meter.advance(task_cost(unit));
                Ok(())
            },
        )
    }
}
