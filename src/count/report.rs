//! The result of a count.

use std::time::Duration;

use super::{Squares, branches::Branch, schedule::Span, work::Shift};
use crate::{
    DeviceTime, Error, Kernel, Method, Shard, Variant,
    checkpoint::Tally,
    published::{self, Published},
};

/// Which solutions a [`Report`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// All of them: in the plain variant, the count is Q(N).
    Board,
    /// Those that complete a position.
    Position,
    /// Those whose white queens are in these rows.
    RowSet(u32),
    /// A shard's subtotal, which means something only when added to the other shards'.
    Shard(Shard),
}

/// A finished count.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The size of the board.
    pub n: u32,
    /// Which solutions were counted.
    pub scope: Scope,
    /// How many there are.
    pub solutions: u128,
    /// The method that ran; never `Auto`.
    pub method: Method,
    /// The kernel that ran; never `Auto`.
    pub kernel: Kernel,
    /// The threads that were allowed; see `threads_started`.
    pub threads: usize,
    /// The time from start to end, with that of earlier runs if resumed.
    pub wall: Duration,
    /// The CPU time of all threads, with that of earlier runs' units if resumed.
    pub cpu: Duration,
    /// Whether some units came from a checkpoint.
    pub resumed: bool,
    /// The table of branches, if a split was asked for and this is no shard.
    pub branches: Option<Vec<Branch>>,
    /// How long each worker spent on tasks in this run.
    pub worker_time: Vec<Duration>,
    /// The threads that ran: fewer than were allowed if there are fewer tasks, or far fewer cores.
    pub threads_started: usize,
    /// The table of squares, if it was asked for and this is no shard.
    pub squares: Option<Squares>,
    /// The devices that counted, each with its busy time in this run; none for a count on the CPU.
    pub devices: Vec<DeviceTime>,
    /// How the queens attack.
    pub variant: Variant,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) spans: Vec<Span>,
}

impl Report {
    /// Of a plain count in one run on the CPU, without tables.
    pub(super) fn of_sum(
        n: u32,
        scope: Scope,
        (method, kernel, threads): (Method, Kernel, usize),
        sum: Tally,
        wall: Duration,
        Shift { threads_started, worker_time, spans }: Shift,
    ) -> Report {
        Report {
            n,
            scope,
            solutions: sum.subtotal,
            method,
            kernel,
            threads,
            wall,
            cpu: sum.cpu,
            resumed: false,
            branches: None,
            worker_time,
            threads_started,
            squares: None,
            devices: Vec::new(),
            variant: Variant::Plain,
            spans,
        }
    }

    /// The published value that `solutions` should equal, if there is one.
    pub fn published(&self) -> Option<Published> {
        published::solutions_of(self.variant, self.n).filter(|_| self.scope == Scope::Board)
    }

    /// The solutions, unless a confirmed published value says otherwise.
    pub(super) fn checked_solutions(&self) -> Result<u128, Error> {
        match self.published().filter(|known| known.confirmed && known.value != self.solutions) {
            None => Ok(self.solutions),
            Some(Published { value, source, .. }) => Err(Error::mismatch(format!(
                "N = {}: counted {} solutions, but the published value is {value} ({source})",
                self.n, self.solutions
            ))),
        }
    }
}
