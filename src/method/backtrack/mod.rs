//! Bitboard backtracking: the tree is cut at some seeds, and a vector kernel searches on from each.

mod levels;
mod vector_search;

use super::{Counter, Rank, Tally, Work, timed};
use crate::{
    Branch, Cancel, Split,
    board::{Position, members},
    platform::simd::{Isa, Simd, with_simd},
    search,
    units::seeds::{Layout, Seed, seeds},
};
pub(crate) use levels::levels;
use vector_search::{Pruning, VectorSearch};

/// The time for a node of the plain tree, with 256-bit vectors and in scalar code.
pub(crate) const SECONDS_PER_NODE: f64 = 0.8e-9;
const SCALAR_SECONDS_PER_NODE: f64 = 8e-9;

/// Trees with no more open rows than this are too small to fill the vector queues if cut.
const WORTH_SPLITTING: u32 = 10;

pub(crate) struct Backtrack {
    pub base: Position,
    layout: Layout,
    isa: Isa,
    pub seeds: Vec<Seed>,
    sizes: Vec<Size>,
}

/// How much is left to do after a seed.
struct Size {
    /// The free squares of its open rows.
    squares: u32,
    /// More than 1 if it is cut at its first open row, with a task for each free square.
    tasks: u32,
    /// About how many nodes its tree has.
    nodes: f64,
}

impl Backtrack {
    pub fn new(base: Position, layout: Layout, isa: Isa, threads: usize) -> Backtrack {
        const PROBES: usize = 96;
        /// With fewer, the last tasks would leave a good part of the threads idle.
        const TASKS_PER_THREAD: usize = 64;
        let seeds = seeds(&base, layout);
        let cut = seeds.len() < TASKS_PER_THREAD * threads;
        // A tree grows with about the 3/4 power of its rows' choices multiplied; random paths give the scale.
        let size = |seed: &Seed| {
            let position = seed.position(&base);
            let choices =
                || members(position.open_rows).map(|row| position.allowed[row as usize].count_ones());
            let root = choices().map(|count| f64::from(count.max(1))).product::<f64>().sqrt();
            let tasks = choices().next().filter(|_| cut && position.open_rows.count_ones() > WORTH_SPLITTING);
            Size { squares: choices().sum(), tasks: tasks.unwrap_or(1).max(1), nodes: root * root.sqrt() }
        };
        let mut sizes: Vec<Size> = seeds.iter().map(size).collect();
        let mut random = fastrand::Rng::with_seed(0);
        let (mut nodes, mut modelled) = (0.0, 0.0);
        for _ in 0..PROBES.min(4 * seeds.len()) {
            let unit = random.usize(..seeds.len());
            nodes += search::probe_nodes(seeds[unit].position(&base), &mut random);
            modelled += sizes[unit].nodes;
        }
        sizes.iter_mut().for_each(|size| size.nodes *= nodes / modelled);
        Backtrack { base, layout, isa, seeds, sizes }
    }

    fn position(&self, unit: usize) -> Position {
        self.seeds[unit].position(&self.base)
    }

    fn weight(&self, unit: usize) -> u128 {
        self.seeds[unit].weight.into()
    }
}

impl Work for Backtrack {
    fn units(&self) -> usize {
        self.seeds.len()
    }

    fn cost(&self, unit: usize) -> f64 {
        self.sizes[unit].nodes * SECONDS_PER_NODE
    }

    fn rank(&self, unit: usize) -> Rank {
        Rank { class: 0, size: self.sizes[unit].squares.into() }
    }

    fn tasks(&self, unit: usize) -> usize {
        self.sizes[unit].tasks as usize
    }

    fn memory(&self) -> u64 {
        (size_of_val(self.seeds.as_slice()) + size_of_val(self.sizes.as_slice())) as u64
    }

    fn counter(&self, _worker: usize) -> Box<dyn Counter + '_> {
        with_simd!(self.isa, simd => Box::new(Searcher { work: self, vectors: VectorSearch::new(simd) }))
    }

    fn branches(&self, split: Split, tallies: &mut dyn Iterator<Item = Tally>) -> Option<Vec<Branch>> {
        (self.layout == Layout::Rows).then(|| self.tabulate(split, tallies))
    }

    fn recount(&self, unit: usize, _piece: usize, cancel: &Cancel) -> Option<u128> {
        Some(self.weight(unit) * search::count(&self.position(unit), cancel)?)
    }

    fn recount_cost(&self, unit: usize) -> f64 {
        self.sizes[unit].nodes * SCALAR_SECONDS_PER_NODE
    }
}

struct Searcher<'a, S> {
    work: &'a Backtrack,
    vectors: VectorSearch<S>,
}

impl<S: Simd> Searcher<'_, S> {
    /// The vector search goes from the top down, so it would meet a narrow row further down only after
    /// searching all that lies above it. Such rows get their queens first.
    fn search(&mut self, position: &Position, cancel: &Cancel) -> Option<u128> {
        if position.is_stuck() {
            return Some(0);
        }
        let choices = |row: u32| position.allowed[row as usize].count_ones();
        match position.tightest_row() {
            Some(row)
                if position.open_rows.count_ones() > WORTH_SPLITTING
                    && 2 * choices(row) <= choices(position.open_rows.trailing_zeros()) =>
            {
                position.choices(row).map(|queen| self.search(&position.with_queen(queen), cancel)).sum()
            }
            _ => self.vectors.count(position, Pruning::LookAhead, cancel),
        }
    }
}

impl<S: Simd> Counter for Searcher<'_, S> {
    fn count(&mut self, unit: usize, task: usize, cancel: &Cancel) -> Option<u128> {
        let mut position = self.work.position(unit);
        if self.work.tasks(unit) > 1 {
            let queen = position.choices(position.open_rows.trailing_zeros()).nth(task);
            position = position.with_queen(queen.expect("a free square for each task"));
        }
        Some(self.work.weight(unit) * self.search(&position, cancel)?)
    }

    fn sample(&mut self, unit: usize, random: &mut fastrand::Rng, cancel: &Cancel) -> Option<f64> {
        const ROWS_TO_TIME: u32 = 17;
        let Some((position, weight)) = search::random_descent(self.work.position(unit), ROWS_TO_TIME, random)
        else {
            return Some(0.0);
        };
        let (counted, seconds) = timed(|| self.search(&position, cancel));
        counted.map(|_| seconds * weight)
    }
}
