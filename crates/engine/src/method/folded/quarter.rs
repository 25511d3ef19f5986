//! Counts the solutions that a quarter turn leaves unchanged.
//!
//! The turn folds the board into *lines*: the two rows and two columns at one distance from the centre. Here
//! line 0 is the innermost. A queen and her three images take two lines, and the diagonals at two distances
//! from the centre. Their transpose takes the same. So the count is 2^(N / 4) times the number of ways to
//! pair off the lines with all their diagonals distinct. "Symmetric solutions" in docs/methods.md has more.
//!
//! The outermost *open* line, one without a partner, is always paired next. A unit is a [`LinePairing`] of
//! the first few, and is searched on in two steps:
//!
//! 1. A depth-first search makes pairs until only [`LISTED_LINES`] lines are open.
//! 2. The rest are paired in [`Lists`], with one list of masks of diagonals for each set of lines that is
//!    still open. The order of pairing lets only few sets occur: some thousands, among twenty lines.

use std::collections::BTreeMap;

use super::lists::{ListRange, Lists};
use crate::{
    board::members,
    error::Error,
    method::backend::{Backend, Batch, Counter, Timing},
    platform::{
        cancel::Cancel,
        resources::Resources,
        simd::{Isa, Simd, with_simd},
    },
    search::tree,
    units::folded::{LinePairing, distances},
};

/// The number of last lines that are paired in lists. With fewer the lists are short, and with more they
/// outgrow the caches.
const LISTED_LINES: u32 = 20;

/// The size of a table that is indexed by the rank of a listed line. A set of those lines is a `u32`.
const MAX_RANKS: usize = u32::BITS as usize;

/// Returns the seconds that each unit of an `n` x `n` board takes on one core, by a model in which all take
/// equally long.
pub(super) fn seconds(n: u32) -> Vec<f64> {
    /// The seconds for a board of up to three pairs.
    const BASE_SECONDS: f64 = 1e-8;
    let units = LinePairing::units(n).len();
    // Each further pair multiplies the work by about the number of pairs.
    let total = BASE_SECONDS * (4..=n / 4).map(f64::from).product::<f64>();
    vec![total / units as f64; units]
}

/// One way to reach a set of open lines: by making one more pair in a larger set.
///
/// The lines are given by their *rank* among the listed ones, from the innermost. So the same edges serve
/// whichever lines the depth-first search has left open.
struct Edge {
    /// The index of the larger set.
    from: u32,
    /// The rank of the pair's outer line.
    outer: u8,
    /// The rank of the pair's inner line.
    inner: u8,
}

/// Returns, for each set that can be left open while this many `lines` are paired off, the edges that lead to
/// it.
///
/// Every set comes after those that its edges come from. The first is the set of all the lines, which has no
/// edges, and the last is the empty set.
fn edges_by_set(lines: u32) -> Vec<Vec<Edge>> {
    let every_line = (1u32 << lines) - 1;
    let mut waiting = BTreeMap::from([(every_line, Vec::new())]);
    let mut finished = Vec::new();
    // Making a pair lowers a set as a number, so the greatest that waits has all its edges.
    while let Some((open, edges)) = waiting.pop_last() {
        let outer = open.checked_ilog2().unwrap_or(0);
        for inner in members(open & !(1 << outer)) {
            let edge = Edge { from: finished.len() as u32, outer: outer as u8, inner: inner as u8 };
            let still_open = open ^ 1 << outer ^ 1 << inner;
            waiting.entry(still_open).or_default().push(edge);
        }
        finished.push(edges);
    }
    finished
}

/// The back end for quarter turns. Each unit is one task.
pub(crate) struct QuarterTurns {
    n: u32,
    units: Vec<LinePairing>,
    isa: Isa,
    /// The seconds that any one unit takes on one core, by the model.
    unit_seconds: f64,
    /// The number of threads that can have a unit at once.
    threads: usize,
    /// The number of last lines that are paired in lists.
    listed_lines: u32,
    /// The result of [`edges_by_set`] for the listed lines.
    edges_by_set: Vec<Vec<Edge>>,
}

impl QuarterTurns {
    /// Prepares the count of an `n` x `n` board.
    pub fn new(n: u32, resources: &Resources) -> QuarterTurns {
        QuarterTurns::with_listed_lines(LISTED_LINES, n, resources)
    }

    /// Prepares a count that pairs at most `most_listed` lines in lists, which must be an even number. The
    /// tests lower it to reach the depth-first search on small boards.
    pub(super) fn with_listed_lines(most_listed: u32, n: u32, resources: &Resources) -> QuarterTurns {
        let units = LinePairing::units(n);
        let listed_lines = units.first().map_or(0, |unit| unit.open.count_ones().min(most_listed));
        QuarterTurns {
            n,
            isa: resources.isa,
            unit_seconds: seconds(n).first().copied().unwrap_or(0.0),
            threads: resources.threads.min(units.len()),
            listed_lines,
            edges_by_set: edges_by_set(listed_lines),
            units,
        }
    }

    /// Returns the children of `pairing` in the depth-first search, or `None` if its open lines are left to
    /// the lists.
    fn children(&self, pairing: &LinePairing) -> Option<impl Iterator<Item = LinePairing> + use<>> {
        (pairing.open.count_ones() > self.listed_lines).then(|| pairing.children())
    }
}

impl Backend for QuarterTurns {
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        units.iter().map(|&unit| Batch::with_one_unit(unit, 1, self.unit_seconds)).collect()
    }

    fn memory(&self) -> u64 {
        /// The allowance for the list of one set. The lists are longest on the board that has just the listed
        /// lines.
        const BYTES_PER_SET: usize = 1024 * Lists::BYTES_PER_PLACEMENT;
        (self.threads * self.edges_by_set.len() * BYTES_PER_SET) as u64
    }

    fn counter(&self) -> Result<Box<dyn Counter + '_>, Error> {
        let lists = Lists::default();
        Ok(with_simd!(self.isa, simd => {
            Box::new(QuarterTurnCounter { backend: self, simd, lists, list_of_set: Vec::new() })
        }))
    }
}

/// One thread's counter for [`QuarterTurns`].
struct QuarterTurnCounter<'a, S> {
    backend: &'a QuarterTurns,
    simd: S,
    lists: Lists,
    /// Where the list of each set of open lines lies, in the order of [`edges_by_set`].
    list_of_set: Vec<ListRange>,
}

impl<S: Simd> Counter for QuarterTurnCounter<'_, S> {
    fn count(&mut self, batch: &Batch, _task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let start = self.backend.units[batch.units[0]];
        let pairings = self.count_pairings(start, stop).ok_or_else(Error::cancelled)?;
        // Each pair stands for four queens or for their transpose.
        let pairs = self.backend.n / 4;
        Ok(vec![pairings << pairs])
    }

    fn sample(&mut self, batch: &Batch, random: &mut fastrand::Rng, stop: &Cancel) -> Result<Timing, Error> {
        let backend = self.backend;
        let start = backend.units[batch.units[0]];
        let path = tree::descend(start, random, |node| backend.children(node), |_, child| child);
        Timing::from_path(path, |pairing| self.count_pairings(pairing, stop))
    }
}

impl<S: Simd> QuarterTurnCounter<'_, S> {
    /// Counts the ways to pair off the open lines of `pairing`. Returns `None` if cancelled.
    fn count_pairings(&mut self, pairing: LinePairing, stop: &Cancel) -> Option<u128> {
        stop.check()?;
        match self.backend.children(&pairing) {
            Some(children) => children.map(|child| self.count_pairings(child, stop)).sum(),
            None => Some(self.count_in_lists(pairing)),
        }
    }

    /// Counts the ways to pair off the open lines of `pairing`, which has just the listed number of them.
    #[inline(always)]
    fn count_in_lists(&mut self, pairing: LinePairing) -> u128 {
        let QuarterTurnCounter { backend, simd, lists, list_of_set } = self;
        // Each pair so far has taken the outermost line. So the open lines are among the first 32, and none
        // of their diagonals is beyond a 64-bit mask.
        let open = u32::try_from(pairing.open).expect("at most 32 lines");
        let line_of_rank: Vec<u32> = members(open).collect();
        let mut pair_diagonals = [[0u64; MAX_RANKS]; MAX_RANKS];
        for (outer, &outer_line) in line_of_rank.iter().enumerate() {
            for (inner, &inner_line) in line_of_rank[..outer].iter().enumerate() {
                let [near, far] = distances(backend.n, outer_line, inner_line);
                pair_diagonals[outer][inner] = 1 << near | 1 << far;
            }
        }

        list_of_set.clear();
        list_of_set.push(lists.begin_with(pairing.diagonals as u64));
        simd.enter(
            #[inline(always)]
            || {
                for edges in &backend.edges_by_set[1..] {
                    let start = lists.len;
                    for &Edge { from, outer, inner } in edges {
                        // The remainders change nothing, but leave no bounds to check.
                        let diagonals =
                            pair_diagonals[usize::from(outer) % MAX_RANKS][usize::from(inner) % MAX_RANKS];
                        // Neither this pair nor a later one has a diagonal further out than the outer line
                        // could.
                        let mask_bits = 2 * line_of_rank[usize::from(outer)] + 2;
                        lists.extend(*simd, list_of_set[from as usize], [diagonals], mask_bits);
                    }
                    list_of_set.push(lists.since(start));
                }
            },
        );
        // The last list is that of the empty set, so it has the complete pairings.
        let complete = list_of_set.last().expect("the first list at least");
        complete.indices().len() as u128
    }
}
