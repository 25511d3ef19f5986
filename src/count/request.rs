//! What to count, and how.

use std::path::PathBuf;

use crate::{
    Board, Cancel, Devices, Error, Kernel, Method, Shard, Split, Variant,
    board::check_searchable,
    method::backend::Resources,
    platform::{
        pool::{Pinning, Pool},
        threads::usable_cores,
    },
};

/// A request to count. Nothing is checked until it is run.
///
/// ```
/// use queens::{Cancel, Count, Event, Method};
///
/// let cancel = Cancel::new(); // Call `cancel.cancel()` from any thread to stop.
/// let count = Count::new(13).method(Method::Backtrack).threads(2).cancel(cancel.clone());
/// let mut share = 0.0;
/// let report = count.run_with(|event| {
///     if let Event::Progress { done, .. } = event {
///         share = done;
///     }
/// })?;
/// assert_eq!((report.solutions, share), (73_712, 1.0));
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Count {
    pub(super) n: u32,
    pub(super) variant: Variant,
    pub(super) method: Method,
    kernel: Kernel,
    pub(super) devices: Devices,
    threads: Option<usize>,
    memory: Option<u64>,
    pub(super) split: Option<Split>,
    pub(super) branches: Option<Split>,
    pub(super) squares: bool,
    pub(super) position: Option<Board>,
    pub(super) row_set: Option<u32>,
    pub(super) checkpoint: Option<PathBuf>,
    pub(super) shard: Option<Shard>,
    pub(super) cancel: Cancel,
    pub(crate) benchmark: Benchmark,
}

/// What a benchmark asks of a count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Benchmark {
    pub pinning: Option<Pinning>,
    /// Cuts the tasks as for this many threads, whatever number runs them.
    pub cut_for: Option<usize>,
    /// Keeps every task's times, and skips the self-check, since a benchmark checks each total.
    pub timing: bool,
}

impl Count {
    /// A count of the `n` x `n` board, with every choice left automatic.
    pub fn new(n: u32) -> Count {
        Count {
            n,
            variant: Variant::Plain,
            method: Method::Auto,
            kernel: Kernel::Auto,
            devices: Devices::Cpu,
            threads: None,
            memory: None,
            split: None,
            branches: None,
            squares: false,
            position: None,
            row_set: None,
            checkpoint: None,
            shard: None,
            cancel: Cancel::new(),
            benchmark: Benchmark::default(),
        }
    }

    /// Counts the solutions of this variant. Any but the plain one is counted by backtracking, on the CPU.
    pub fn variant(self, variant: Variant) -> Count {
        Count { variant, ..self }
    }

    /// Counts by this method.
    pub fn method(self, method: Method) -> Count {
        Count { method, ..self }
    }

    /// Counts with this instruction set.
    pub fn kernel(self, kernel: Kernel) -> Count {
        Count { kernel, ..self }
    }

    /// Counts on these devices, by the parity method. The units and their subtotals are the CPU's, so
    /// a checkpoint moves freely between them. The threads then build the devices' plans.
    pub fn devices(self, devices: Devices) -> Count {
        Count { devices, ..self }
    }

    /// Counts on this many threads, up to [`MAX_THREADS`](crate::MAX_THREADS). The default is
    /// `RAYON_NUM_THREADS` if that is set, and otherwise the cores that the process may use.
    pub fn threads(self, threads: usize) -> Count {
        Count { threads: Some(threads), ..self }
    }

    /// Caps the parity method's memory. The default is 1 GiB for each thread and at least 4, or 48 GiB for
    /// the plans of a count on devices; less on a smaller machine.
    pub fn memory(self, bytes: u64) -> Count {
        Count { memory: Some(bytes), ..self }
    }

    /// As [`Count::branches`], but by backtracking unless another method is chosen.
    pub fn split(self, split: Split) -> Count {
        Count { split: Some(split), ..self }
    }

    /// Counts branch by branch, and gives their table in [`Report::branches`](crate::Report::branches).
    ///
    /// ```
    /// let report = queens::Count::new(8).branches(queens::Split::OneRow).run()?;
    /// let row: Vec<u128> = report.branches.unwrap().iter().map(|branch| branch.solutions).collect();
    /// assert_eq!(row, [4, 8, 16, 18, 18, 16, 8, 4]);
    /// # Ok::<(), queens::Error>(())
    /// ```
    pub fn branches(self, split: Split) -> Count {
        Count { branches: Some(split), ..self }
    }

    /// Counts, for each square, the solutions with a queen on it, and gives that table in
    /// [`Report::squares`](crate::Report::squares).
    pub fn squares(self) -> Count {
        Count { squares: true, ..self }
    }

    /// Counts only the solutions that keep the queens of `board` and avoid its blocked squares. Past
    /// [`MAX_N`](crate::MAX_N), up to [`MAX_POSITION_N`](crate::MAX_POSITION_N), they are counted one by one, as a plain total.
    pub fn position(self, board: Board) -> Count {
        Count { position: Some(board), ..self }
    }

    /// Counts only the solutions whose queens on white squares (row + column even) are in exactly
    /// these rows. Bit r is row r.
    pub fn row_set(self, rows: u32) -> Count {
        Count { row_set: Some(rows), ..self }
    }

    /// Records each finished unit in this file, and skips those that it already has.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Count {
        Count { checkpoint: Some(path.into()), ..self }
    }

    /// Counts only this shard's units. It needs a checkpoint, which [`Checkpoints`](crate::Checkpoints) adds to the others.
    pub fn shard(self, shard: Shard) -> Count {
        Count { shard: Some(shard), ..self }
    }

    /// Stops, with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled), soon after `cancel` is raised.
    pub fn cancel(self, cancel: Cancel) -> Count {
        Count { cancel, ..self }
    }

    /// With its position and its variant.
    pub(super) fn board(&self) -> Result<Board, Error> {
        Board::of_request(self.n, self.position.as_ref(), self.variant)
    }

    /// The table of branches that is asked for, in either way.
    pub(super) fn branch_table(&self) -> Option<Split> {
        self.branches.or(self.split)
    }

    pub(super) fn resources(&self) -> Result<Resources, Error> {
        check_searchable(self.n)?;
        self.resources_for_any_size()
    }

    pub(super) fn resources_for_any_size(&self) -> Result<Resources, Error> {
        Resources::new(self.kernel, self.threads, self.memory, &self.devices)
    }

    pub(super) fn resources_here(&self) -> Result<Resources, Error> {
        self.resources()?.on_this_machine(self.room_for_units())
    }

    /// The threads are those that the estimate is for, but the samples must fit this process.
    pub(super) fn resources_to_sample(&self) -> Result<Resources, Error> {
        let resources = self.resources()?;
        let sampling = Resources { threads: resources.threads.min(usable_cores()), ..resources.clone() };
        Ok(Resources { memory: sampling.on_this_machine(self.room_for_units())?.memory, ..resources })
    }

    /// A bound on the bytes for listing the units, which comes before any budget.
    fn room_for_units(&self) -> u64 {
        let has_seeds = self.method == Method::Backtrack
            || self.split.is_some()
            || self.position.is_some()
            || self.variant != Variant::Plain;
        let many_from = match () {
            () if self.squares || self.branches.is_some() => 20,
            () if has_seeds => 22,
            () => 26,
        };
        if self.n >= many_from { 400 << 20 } else { 32 << 20 }
    }

    pub(super) fn pool(&self, threads: usize) -> Pool<'_> {
        Pool { threads, pinning: self.benchmark.pinning.as_ref(), cancel: &self.cancel }
    }
}
