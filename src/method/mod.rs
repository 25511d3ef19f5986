//! The counting methods. Each divides a board into *units*, whose subtotals add up to the count and
//! which checkpoints record, and each unit into *tasks*, which threads take.

pub(crate) mod backtrack;
pub(crate) mod naive;
pub(crate) mod parity;
pub(crate) mod symmetric;

use std::time::Duration;

use crate::{Branch, Cancel, Split, names::named};

/// How to count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The fastest that fits the request.
    #[default]
    Auto,
    /// The textbook search on a two-dimensional board: the reference for the others.
    Naive,
    /// Bitboard backtracking, on many partial boards at a time.
    Backtrack,
    /// Joins the queens on white squares with those on black, without visiting the solutions.
    Parity,
}

named!(Method, "method", Auto = "auto", Naive = "naive", Backtrack = "backtrack", Parity = "parity");

/// A count, divided up.
pub(crate) trait Work: Send + Sync {
    fn units(&self) -> usize;

    /// A model of the seconds that `unit` takes on one core. It orders the work and weights progress.
    fn cost(&self, unit: usize) -> f64;

    /// Where `unit` stands when units are dealt to shards. Part of the checkpoint format.
    fn rank(&self, unit: usize) -> Rank;

    /// At least 1.
    fn tasks(&self, _unit: usize) -> usize {
        1
    }

    /// A bound on the memory that counting takes.
    fn memory(&self) -> u64;

    /// Working space for the worker with this index.
    fn counter(&self, worker: usize) -> Box<dyn Counter + '_>;

    /// The table of branches, from every unit's tally, if the units lie within branches.
    fn branches(&self, _split: Split, _tallies: &mut dyn Iterator<Item = Tally>) -> Option<Vec<Branch>> {
        None
    }

    /// The pieces into which [`Work::recount`] cuts `unit`.
    fn recount_pieces(&self, _unit: usize) -> usize {
        1
    }

    /// A piece of the subtotal of `unit`, by a scalar search that shares nothing with the vector
    /// code. `None` if cancelled.
    fn recount(&self, unit: usize, piece: usize, cancel: &Cancel) -> Option<u128>;

    /// A model of the seconds that all of the pieces take.
    fn recount_cost(&self, unit: usize) -> f64;
}

/// What a unit, or part of one, came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub subtotal: u128,
    pub cpu: Duration,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.subtotal += other.subtotal;
        self.cpu += other.cpu;
    }
}

/// Units are dealt class by class, and within a class from the largest down.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rank {
    pub class: u32,
    pub size: u64,
}

/// One thread's means of counting. Both methods give `None` if cancelled.
pub(crate) trait Counter {
    /// The task's share of its unit's subtotal.
    fn count(&mut self, unit: usize, task: usize, cancel: &Cancel) -> Option<u128>;

    /// Times a random piece of `unit`, and scales that to the core-seconds of all of it.
    fn sample(&mut self, unit: usize, random: &mut fastrand::Rng, cancel: &Cancel) -> Option<f64>;
}

/// The result of `work`, and the CPU seconds that this thread spent on it.
pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = cpu_time::ThreadTime::now();
    let result = work();
    (result, began.elapsed().as_secs_f64())
}
