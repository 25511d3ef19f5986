//! Counts the solutions of an empty board that a half or a quarter turn leaves unchanged.

use crate::{
    Cancel, Error,
    board::{Position, Symmetry},
    platform::{clock::timed, pool::Pool},
    search::orbits::{Node, Orbits},
};

/// The search of one turn, cut into tasks.
pub(crate) struct TurnSearch {
    n: u32,
    orbits: Orbits,
    tasks: Vec<Node>,
    /// How many solutions each that is found stands for.
    weight: u128,
}

impl TurnSearch {
    pub fn new(empty: &Position, turn: Symmetry) -> TurnSearch {
        /// Enough to keep many threads even, and to show progress.
        const ENOUGH: usize = 20_000;
        /// Shorter searches are not worth handing out.
        const LEAST_OPEN_ROWS: u32 = 12;
        let (n, orbits) = (empty.n, Orbits::new(empty, turn));
        let mut tasks = Vec::from_iter(orbits.root());
        let deepen =
            |tasks: Vec<Node>| tasks.into_iter().flat_map(|node| orbits.children(node)).collect::<Vec<_>>();
        // A mirror image has the same symmetry, so the first queen is kept to the left half.
        let is_mirrored = n >= 2;
        if is_mirrored {
            tasks = deepen(tasks);
            tasks.retain(|node| u32::from(node.columns(n)[0]) < n / 2);
        }
        while tasks.len() < ENOUGH && tasks.first().is_some_and(|node| n - node.queens() > LEAST_OPEN_ROWS) {
            tasks = deepen(tasks);
        }
        TurnSearch { n, orbits, tasks, weight: 1 + u128::from(is_mirrored) }
    }

    /// Tells `progress` what share is done.
    pub fn count(&self, pool: &Pool, progress: &mut dyn FnMut(f64)) -> Result<u128, Error> {
        let (mut total, mut done) = (0, 0);
        let add = |found: Option<u128>| {
            (total, done) = (total + found.unwrap_or(0), done + usize::from(found.is_some()));
            progress(done as f64 / self.tasks.len().max(1) as f64);
            Ok(())
        };
        let solve = |&node, stop: &Cancel| self.orbits.count(node, stop).ok_or_else(Error::cancelled);
        pool.for_at_most(self.tasks.len()).for_each(self.tasks.iter(), |_| Ok(solve), add)?;
        Ok(self.weight * total)
    }

    /// A random path until `rows_left` rows are open: where it ended, unless at a dead end, the product
    /// of its numbers of choices, and the sum of those products on the way (Knuth, 1975).
    fn descend(&self, rows_left: u32, random: &mut fastrand::Rng) -> (Option<Node>, f64, f64) {
        let (mut node, mut width) = (random.choice(&self.tasks).copied(), self.tasks.len() as f64);
        let mut nodes = width;
        while let Some(parent) = node.filter(|node| self.n - node.queens() > rows_left) {
            let children: Vec<Node> = self.orbits.children(parent).collect();
            width *= children.len() as f64;
            (node, nodes) = (random.choice(children), nodes + width);
        }
        (node, width, nodes)
    }

    /// The core-seconds of the count, by a model.
    pub fn seconds(&self) -> f64 {
        const PROBES: u32 = 256;
        const SECONDS_PER_NODE: f64 = 20e-9;
        let mut random = fastrand::Rng::with_seed(0);
        (0..PROBES).map(|_| self.descend(0, &mut random).2).sum::<f64>() / f64::from(PROBES)
            * SECONDS_PER_NODE
    }

    /// The same from timing the end of one random path.
    pub fn sample(&self, random: &mut fastrand::Rng, stop: &Cancel) -> Result<f64, Error> {
        const ROWS_TO_TIME: u32 = 22;
        let (Some(node), width, _) = self.descend(ROWS_TO_TIME, random) else { return Ok(0.0) };
        let (counted, seconds) = timed(|| self.orbits.count(node, stop));
        counted.map(|_| seconds * width).ok_or_else(Error::cancelled)
    }
}
