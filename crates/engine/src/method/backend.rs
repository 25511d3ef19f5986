//! The interface between the scheduler and the *back ends*, which are the code that counts.
//!
//! A count is cut into numbered *units*, whose subtotals add up to it. A [`Backend`] gathers the units that
//! share work into a [`Batch`], and cuts each batch into *tasks*. Each worker thread then takes tasks, and
//! counts them with a [`Counter`] of its own. Neither the batches nor the tasks change a subtotal, so both
//! may depend on the machine.

use crate::{
    error::Error,
    platform::{cancel::Cancel, clock::timed, device::DeviceTime, threads::usable_cores},
    search::tree::Descent,
};

/// The time that some work takes, as measured or as scaled up from a sample.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The CPU time, added up over all cores.
    pub core_seconds: f64,
    /// The time on an OpenCL device, which is zero for a count on the CPU.
    pub device_seconds: f64,
}

impl Timing {
    /// Returns the timing of work that uses no device.
    pub fn on_cpu(core_seconds: f64) -> Timing {
        Timing { core_seconds, device_seconds: 0.0 }
    }

    /// Estimates the time of a whole search tree from one random `path` down it. It times the `search` of the
    /// subtree at the path's end, and multiplies that by the path's width. A dead end takes no time.
    ///
    /// # Errors
    /// Fails if `search` returns `None`, which means that it was cancelled.
    pub fn from_path<Node>(
        path: Descent<Node>,
        search: impl FnOnce(Node) -> Option<u128>,
    ) -> Result<Timing, Error> {
        let mut seconds = 0.0;
        if let Some(end) = path.end {
            let (solutions, search_seconds) = timed(|| search(end));
            solutions.ok_or_else(Error::cancelled)?;
            seconds = search_seconds;
        }
        Ok(Timing::on_cpu(seconds * path.width))
    }

    /// Returns this timing with both of its times multiplied by `factor`.
    pub fn scaled_by(self, factor: f64) -> Timing {
        Timing { core_seconds: self.core_seconds * factor, device_seconds: self.device_seconds * factor }
    }
}

/// Some units that are counted together, because they share work. Their subtotals are known once all the
/// batch's tasks are done.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The numbers of the units. There is at least one.
    pub units: Vec<usize>,
    /// The number of tasks that the batch is cut into, which is at least 1.
    pub tasks: usize,
    /// The seconds that all the tasks take on one core, by a model. The scheduler orders the work by it, and
    /// weights progress with it.
    pub cost: f64,
    /// The number of batches, this one among them, that share what is prepared for it. A sample spreads the
    /// time of that preparation over them.
    pub neighbours: usize,
}

impl Batch {
    /// Returns a batch of these `units`, which shares no preparation with any other.
    pub fn new(units: &[usize], tasks: usize, cost: f64) -> Batch {
        Batch { units: units.to_vec(), tasks, cost, neighbours: 1 }
    }

    /// Returns a batch of just this `unit`.
    pub fn with_one_unit(unit: usize, tasks: usize, cost: f64) -> Batch {
        Batch::new(&[unit], tasks, cost)
    }

    /// Returns the batch's wall time on this many `threads`, as a share of its cost. The tasks are taken to
    /// be equally long.
    pub fn share_until_done(&self, threads: usize) -> f64 {
        let tasks_of_busiest_thread = self.tasks.div_ceil(threads.max(1));
        tasks_of_busiest_thread as f64 / self.tasks as f64
    }

    /// Returns the total cost of `batches`.
    pub fn total_cost(batches: &[Batch]) -> f64 {
        batches.iter().fold(0.0, |sum, batch| sum + batch.cost)
    }
}

/// A way to count the units of one count. All the worker threads share it.
pub trait Backend: Send + Sync {
    /// Puts each of `units`, which are in rising order, into exactly one batch.
    fn batches(&self, units: &[usize]) -> Vec<Batch>;

    /// Returns a bound on the bytes of memory that counting takes.
    fn memory(&self) -> u64 {
        0
    }

    /// Returns the least memory cap that would cost no speed, or `None` if the present cap costs none.
    fn memory_for_full_speed(&self) -> Option<u64> {
        None
    }

    /// Returns the most workers that may count at once.
    fn most_workers(&self) -> usize {
        usize::MAX
    }

    /// Returns how many CPU cores this back end is worth with this many `threads`. The [cost](Batch::cost) of
    /// some batches, divided by that, predicts their wall time.
    fn cores(&self, threads: usize) -> f64 {
        // One thread always has a core, and asking the system would take longer than a tiny count does.
        if threads == 1 { 1.0 } else { threads.min(usable_cores()) as f64 }
    }

    /// Returns how long each of the back end's devices has been busy. Call it only while no task is under
    /// way.
    fn device_times(&self) -> Vec<DeviceTime> {
        Vec::new()
    }

    /// Makes the counter of one worker thread, with the working space that it needs.
    ///
    /// # Errors
    /// Fails if the back end cannot provide that space.
    fn counter(&self) -> Result<Box<dyn Counter + '_>, Error>;
}

/// The part of a back end that belongs to one worker thread, and counts its tasks.
///
/// Once `stop` is raised, its methods fail with [`ErrorKind::Cancelled`](crate::error::ErrorKind::Cancelled).
/// Any other error is a failure of the back end. After an error of either kind the counter may hold partial
/// results, so it must be dropped.
pub trait Counter {
    /// Counts one `task` of `batch`. Returns the task's share of each unit's subtotal, in the order of
    /// [`Batch::units`].
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error>;

    /// Estimates the time of the whole `batch`, by timing a random piece of it. The piece is one task, unless
    /// the back end has a shorter one.
    fn sample(&mut self, batch: &Batch, random: &mut fastrand::Rng, stop: &Cancel) -> Result<Timing, Error> {
        let (shares, seconds) = timed(|| self.count(batch, random.usize(..batch.tasks), stop));
        shares?;
        Ok(Timing::on_cpu(seconds * batch.tasks as f64))
    }
}

/// A back end that shares no counting code with any back end that writes checkpoints. An audit recounts
/// recorded units with it, so that one bug cannot spoil both counts.
pub trait SecondRoute: Backend {
    /// Returns the words by which an audit's report names this route.
    fn description(&self) -> &'static str;
}

/// Counts `units`, which are in rising order, on the calling thread, and returns their subtotals. The tests
/// of this crate and of the library use it to run a back end without a scheduler.
///
/// # Errors
/// Fails if the back end does.
pub fn subtotals(backend: &dyn Backend, units: &[usize]) -> Result<Vec<u128>, Error> {
    let mut counter = backend.counter()?;
    let never_cancelled = Cancel::new();
    let mut subtotals = vec![0; units.len()];
    for batch in backend.batches(units) {
        for task in 0..batch.tasks {
            let shares = counter.count(&batch, task, &never_cancelled)?;
            for (unit, share) in batch.units.iter().zip(shares) {
                let index = units.partition_point(|earlier| earlier < unit);
                subtotals[index] += share;
            }
        }
    }
    Ok(subtotals)
}
