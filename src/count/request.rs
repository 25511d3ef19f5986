//! What to count and how, and which of those choices go together.

use std::path::PathBuf;

use super::branches::Split;
use crate::{
    Board, Cancel, Error, Kernel, Method, Shard,
    board::{Position, all_lines, check_searchable},
    checkpoint::Subject,
    method::{Work, backtrack::Backtrack, naive::Naive, parity::cpu::Parity},
    platform::{
        limits,
        simd::Isa,
        threads::{Crew, resolve_threads, usable_cores},
    },
    units::seeds::Layout,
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
    pub(crate) n: u32,
    pub(crate) method: Method,
    kernel: Kernel,
    threads: Option<usize>,
    memory: Option<u64>,
    pub(crate) split: Option<Split>,
    pub(crate) position: Option<Board>,
    pub(crate) row_set: Option<u32>,
    pub(crate) checkpoint: Option<PathBuf>,
    pub(crate) shard: Option<Shard>,
    pub(crate) cancel: Cancel,
    pub(crate) probe: Probe,
}

/// What a benchmark asks of a count.
#[derive(Clone, Debug, Default)]
pub(crate) struct Probe {
    /// The CPUs to pin the workers to, in turn.
    pub cpus: Vec<usize>,
    /// Cuts the tasks as for this many threads, whatever number runs them.
    pub cut_for: Option<usize>,
    /// Keeps every task's times, and skips the self-check, since a benchmark checks each total.
    pub timing: bool,
}

/// What a count runs on.
#[derive(Clone, Copy)]
pub(crate) struct Resources {
    pub isa: Isa,
    pub threads: usize,
    pub memory: u64,
}

impl Resources {
    /// With no more threads than are worth starting here. Past the cores they gain nothing, and
    /// thousands would each take a share of the memory; a few hundred are still started as asked.
    pub fn on_this_machine(self) -> Resources {
        const ALWAYS_STARTED: usize = 256;
        Resources { threads: self.threads.min(usable_cores().max(ALWAYS_STARTED)), ..self }
    }
}

impl Count {
    /// A count of the `n` x `n` board, with every choice left automatic.
    pub fn new(n: u32) -> Count {
        Count {
            n,
            method: Method::Auto,
            kernel: Kernel::Auto,
            threads: None,
            memory: None,
            split: None,
            position: None,
            row_set: None,
            checkpoint: None,
            shard: None,
            cancel: Cancel::new(),
            probe: Probe::default(),
        }
    }

    /// Counts by this method.
    pub fn method(self, method: Method) -> Count {
        Count { method, ..self }
    }

    /// Counts with this instruction set.
    pub fn kernel(self, kernel: Kernel) -> Count {
        Count { kernel, ..self }
    }

    /// Counts on this many threads, up to [`MAX_THREADS`](crate::MAX_THREADS). The default is
    /// `RAYON_NUM_THREADS` if that is set, and otherwise the cores that the process may use.
    pub fn threads(self, threads: usize) -> Count {
        Count { threads: Some(threads), ..self }
    }

    /// Caps the parity method's memory. The default is 4 GiB, or less on a smaller machine.
    pub fn memory(self, bytes: u64) -> Count {
        Count { memory: Some(bytes), ..self }
    }

    /// Backtracks branch by branch, and gives their table in [`Report::branches`](crate::Report::branches).
    pub fn split(self, split: Split) -> Count {
        Count { split: Some(split), ..self }
    }

    /// Counts only the solutions that keep the queens of `board` and avoid its blocked squares.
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

    pub(crate) fn resources(&self) -> Result<Resources, Error> {
        check_searchable(self.n)?;
        Ok(Resources {
            isa: Isa::select(self.kernel)?,
            threads: resolve_threads(self.threads)?,
            memory: self.memory.unwrap_or_else(limits::default_memory),
        })
    }

    pub(crate) fn crew(&self, threads: usize) -> Crew<'_> {
        Crew { threads, cpus: &self.probe.cpus, cancel: &self.cancel }
    }

    /// Settles the method and the layout. What is left open follows a checkpoint's `recorded` subject.
    pub(crate) fn subject(&self, recorded: Option<&Subject>) -> Result<Subject, Error> {
        /// Below this, preparing the parity method takes longer than backtracking.
        const PARITY_FROM: u32 = 13;
        let board = self.position.clone().map_or_else(|| Board::new(self.n), Ok)?;
        let by_rows = self.split.is_some() || !board.is_empty();
        let method = match (self.method, recorded) {
            (Method::Auto, _) if self.row_set.is_some() => Method::Parity,
            (Method::Auto, _) if by_rows => Method::Backtrack,
            (Method::Auto, Some(recorded)) => recorded.method,
            // Shards that start apart must choose alike, in every release.
            (Method::Auto, None) if self.n >= PARITY_FROM || self.checkpoint.is_some() => Method::Parity,
            (Method::Auto, None) => Method::Backtrack,
            (chosen, _) => chosen,
        };
        self.check_choices(&board, method)?;
        let layout = if by_rows { Some(Layout::Rows) } else { recorded.and_then(|recorded| recorded.layout) };
        let layout = (method == Method::Backtrack).then_some(layout.unwrap_or(Layout::Edges));
        Ok(Subject { board, method, layout })
    }

    fn check_choices(&self, board: &Board, method: Method) -> Result<(), Error> {
        let n = self.n;
        let refuse = |refused: bool, reason: &str| if refused { Err(Error::invalid(reason)) } else { Ok(()) };
        refuse(board.n() != n, &format!("N is {n}, but the board is {0} x {0}", board.n()))?;
        if let Some(rows) = self.row_set {
            refuse(
                rows & !all_lines(n) != 0,
                &format!(
                    "the row set {rows:#x} has bits beyond the {n} rows of the board; bit 0 is the first row"
                ),
            )?;
            refuse(method != Method::Parity, "a row set is counted by the parity method only")?;
            refuse(self.split.is_some(), "a row set has no branches to split into")?;
            refuse(self.position.is_some(), "a row set is of the empty board, not of a position")?;
            refuse(
                self.checkpoint.is_some() || self.shard.is_some(),
                "a row set is not counted with a checkpoint or in shards",
            )?;
        }
        refuse(
            self.split.is_some() && method != Method::Backtrack,
            &format!("only the backtrack method splits into branches, not {method}"),
        )?;
        refuse(
            !board.is_empty() && method == Method::Parity,
            "the parity method counts empty boards only; count a position by backtrack",
        )?;
        refuse(
            self.checkpoint.is_some() && method == Method::Naive,
            "the naive method keeps no checkpoint; use backtrack or parity",
        )?;
        refuse(
            self.shard.is_some() && self.checkpoint.is_none(),
            "a shard needs a checkpoint file, to be merged with the others",
        )
    }
}

/// Divides the count of `subject`, or of one row set of it, into units.
pub(crate) fn divide(
    subject: &Subject,
    row_set: Option<u32>,
    resources: Resources,
) -> Result<Box<dyn Work>, Error> {
    let Resources { isa, threads, memory } = resources;
    Ok(match (subject.method, subject.layout) {
        (Method::Naive, _) => Box::new(Naive::new(&subject.board)?),
        (_, Some(layout)) => Box::new(Backtrack::new(Position::of(&subject.board)?, layout, isa, threads)),
        (_, None) => Box::new(Parity::new(subject.board.n(), row_set, isa, threads, memory)?),
    })
}
