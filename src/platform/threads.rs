//! The worker threads: how many, their pool, and how to stop them.

use std::{
    num::NonZero,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError, Sender},
    },
    time::Duration,
};

use crate::Error;

/// The most worker threads that may be asked for.
pub const MAX_THREADS: usize = 4096;

/// How often the calling thread looks up from the workers' results.
pub(crate) const TICK: Duration = Duration::from_millis(50);

/// Stops work from another thread. Clones share one flag, which is never lowered again.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not raised yet.
    pub fn new() -> Cancel {
        Cancel::default()
    }

    /// Asks all work that holds this flag to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag is raised.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// `None` once cancelled, for `?`.
    #[inline(always)]
    pub(crate) fn check(&self) -> Option<()> {
        (!self.is_cancelled()).then_some(())
    }
}

/// Shares a flag that something else sets, such as a signal handler.
impl From<Arc<AtomicBool>> for Cancel {
    fn from(flag: Arc<AtomicBool>) -> Cancel {
        Cancel(flag)
    }
}

/// The cores that this process may use, given its affinity and its cgroup's quota.
pub(crate) fn usable_cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// The threads to use when none are asked for: `RAYON_NUM_THREADS` if it is a positive number, as
/// in rayon itself, and otherwise the usable cores.
pub(crate) fn default_threads() -> usize {
    let chosen = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.trim().parse().ok());
    chosen.map_or_else(usable_cores, NonZero::get).min(MAX_THREADS)
}

/// The threads to use for a request.
pub(crate) fn resolve_threads(asked: Option<usize>) -> Result<usize, Error> {
    match asked {
        None => Ok(default_threads()),
        Some(threads @ 1..=MAX_THREADS) => Ok(threads),
        Some(threads) => Err(Error::invalid(format!("threads run from 1 to {MAX_THREADS}, not {threads}"))),
    }
}

/// A set of worker threads.
pub(crate) struct Crew<'a> {
    pub threads: usize,
    /// The CPUs to pin the workers to, in turn; none to leave them free.
    pub cpus: &'a [usize],
    pub cancel: &'a Cancel,
}

/// What a worker is handed.
pub(crate) struct Hand<T> {
    /// From 0.
    pub index: usize,
    /// Raised when the work is cancelled or has failed.
    pub stop: Cancel,
    results: Sender<T>,
}

impl<T> Hand<T> {
    pub fn report(&self, result: T) {
        // The receiver goes only when the work has failed, and then no result matters.
        let _ = self.results.send(result);
    }
}

/// Stops the other threads if this one unwinds, so that a panic surfaces at once.
struct StopOnPanic<'a>(&'a Cancel);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.cancel();
        }
    }
}

impl Crew<'_> {
    /// Runs `work` once on each worker of a rayon pool, and `oversee` on the calling thread with
    /// a flag that stops them. They are stopped when it returns.
    pub fn run_beside<R>(
        &self,
        work: impl Fn(usize, &Cancel) + Sync,
        oversee: impl FnOnce(&Cancel) -> R,
    ) -> Result<R, Error> {
        let threads = self.threads.max(1);
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|index| format!("queens-{index}"));
        let pool = builder.build().map_err(|cause| {
            Error::unsupported(format!("cannot start {threads} threads ({cause}); ask for fewer"))
        })?;
        let stop = Cancel::new();
        let unpinned = AtomicBool::new(false);
        let result = pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, worker| {
                let _guard = StopOnPanic(&stop);
                if let Some(&id) = self.cpus.iter().cycle().nth(worker.index())
                    && !core_affinity::set_for_current(core_affinity::CoreId { id })
                {
                    unpinned.store(true, Ordering::Relaxed);
                }
                work(worker.index(), &stop);
            });
            let _guard = StopOnPanic(&stop);
            let result = oversee(&stop);
            stop.cancel();
            result
        });
        if unpinned.into_inner() {
            return Err(Error::unsupported(
                "this system does not let threads be pinned; run without pinning",
            ));
        }
        Ok(result)
    }

    /// Runs `work` once on each worker. On the calling thread, `receive` gets each result that they
    /// report, and `None` when there has been none for a [`TICK`].
    ///
    /// # Errors
    /// The first error of `receive`, which stops the workers. Being cancelled is no error here.
    pub fn run<T: Send>(
        &self,
        work: impl Fn(&Hand<T>) + Sync,
        mut receive: impl FnMut(Option<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (sender, results) = mpsc::channel();
        // Each worker takes a sender, so the channel closes when the last of them ends.
        let senders = std::sync::Mutex::new(vec![sender; self.threads.max(1)]);
        let each = |index, stop: &Cancel| {
            let results = lock(&senders).pop().expect("a sender for each worker");
            if !self.cancel.is_cancelled() {
                work(&Hand { index, stop: stop.clone(), results });
            }
        };
        self.run_beside(each, |stop| {
            loop {
                if self.cancel.is_cancelled() {
                    stop.cancel();
                }
                match results.recv_timeout(TICK) {
                    Ok(result) => receive(Some(result))?,
                    Err(RecvTimeoutError::Timeout) => receive(None)?,
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
            }
        })?
    }

    /// Applies `solve` to every item, in parallel, and gives the results to `receive` in any order.
    /// `solve` has some working space of its own, and returns `None` only when told to stop.
    pub fn for_each<I: Send, T: Send, Space>(
        &self,
        items: impl Iterator<Item = I> + Send,
        space: impl Fn(usize) -> Space + Sync,
        solve: impl Fn(&mut Space, I, &Cancel) -> Option<T> + Sync,
        mut receive: impl FnMut(Option<T>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let queue = std::sync::Mutex::new(items);
        let abandoned = AtomicBool::new(false);
        let work = |hand: &Hand<T>| {
            let mut own = None;
            while let Some(item) = { lock(&queue).next() } {
                let own = own.get_or_insert_with(|| space(hand.index));
                match hand.stop.check().and_then(|()| solve(own, item, &hand.stop)) {
                    Some(result) => hand.report(result),
                    None => return abandoned.store(true, Ordering::Relaxed),
                }
            }
        };
        self.run(work, &mut receive)?;
        if abandoned.into_inner() || lock(&queue).next().is_some() { Err(Error::cancelled()) } else { Ok(()) }
    }
}

/// Locks even after another thread has panicked: that panic is the one to surface.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
