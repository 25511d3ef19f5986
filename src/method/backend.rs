//! What the scheduler asks of anything that counts units.
//!
//! A back end gathers units into *batches*, which share work, and cuts each batch into *tasks*,
//! which threads take. Neither choice changes a subtotal, so both may depend on the machine.

use crate::{
    Cancel, Error,
    platform::{clock::timed, simd::Isa},
    units::Units,
};

/// What a count runs on.
#[derive(Clone, Copy)]
pub(crate) struct Resources {
    pub isa: Isa,
    pub threads: usize,
    pub memory: u64,
}

/// Units that are counted together.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    /// At least one.
    pub units: Vec<usize>,
    /// At least 1.
    pub tasks: usize,
    /// A model of the seconds that all the tasks take on one core. It orders the work and weights progress.
    pub cost: f64,
}

impl Batch {
    pub fn of_one(unit: usize, tasks: usize, cost: f64) -> Batch {
        Batch { units: vec![unit], tasks, cost }
    }

    pub fn cost_of(batches: &[Batch]) -> f64 {
        batches.iter().fold(0.0, |sum, batch| sum + batch.cost)
    }
}

pub(crate) trait Backend: Sync {
    /// Puts each of `units`, which are in order, into one batch.
    fn batches(&self, units: &[usize]) -> Vec<Batch>;

    /// A bound on the memory that counting takes.
    fn memory(&self) -> u64;

    /// Working space for the worker with this index.
    fn counter(&self, worker: usize) -> Result<Box<dyn Counter + '_>, Error>;
}

/// Makes a back end for some units.
pub(crate) type MakeBackend = for<'a> fn(&'a Units, Resources) -> Result<Box<dyn Backend + 'a>, Error>;

/// One thread's means of counting. Once `stop` is raised, its methods end with
/// [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled). Any other error is a failure of the back end.
pub(crate) trait Counter {
    /// The task's share of the subtotal of each unit of `batch`.
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error>;

    /// Times a random piece of `batch`, and scales that to the core-seconds of all of it.
    fn sample(&mut self, batch: &Batch, random: &mut fastrand::Rng, stop: &Cancel) -> Result<f64, Error> {
        let (counted, seconds) = timed(|| self.count(batch, random.usize(..batch.tasks), stop));
        counted.map(|_| seconds * batch.tasks as f64)
    }
}

/// The subtotals of `units`, counted on the calling thread.
pub(crate) fn subtotals(backend: &dyn Backend, units: &[usize]) -> Result<Vec<u128>, Error> {
    let (mut counter, never) = (backend.counter(0)?, Cancel::new());
    let mut subtotals = vec![0; units.len()];
    for batch in backend.batches(units) {
        for task in 0..batch.tasks {
            for (unit, share) in batch.units.iter().zip(counter.count(&batch, task, &never)?) {
                subtotals[units.partition_point(|earlier| earlier < unit)] += share;
            }
        }
    }
    Ok(subtotals)
}
