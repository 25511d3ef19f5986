//! The back end for positions past N = 32. No checkpoint records its units.

use crate::{
    Cancel, Error,
    method::backend::{Backend, Batch, Counter},
    search::wide::{Node, Walk, WideBoard},
};

pub(crate) struct WideSearch {
    board: WideBoard,
    /// Each unit's queens, and its seconds by the model.
    seeds: Vec<(Node, f64)>,
}

impl WideSearch {
    /// Goes down the tree level by level, until it has enough seeds to share out and to show progress.
    pub fn new(board: WideBoard) -> WideSearch {
        const ENOUGH: usize = 2000;
        const PROBES: usize = 20_000;
        const SECONDS_PER_NODE: f64 = 100e-9;
        let mut nodes = vec![board.start];
        while nodes.len() < ENOUGH && nodes.iter().any(|node| board.tightest(node).is_some()) {
            let children = |&node: &Node| match board.tightest(&node) {
                Some(choices) => choices.squares().map(|queen| board.with_queen(node, queen)).collect(),
                None => vec![node],
            };
            nodes = nodes.iter().flat_map(children).collect();
        }
        // One path says little of one seed, so they all get the mean.
        let mut random = fastrand::Rng::with_seed(0);
        let probes = PROBES.min(10 * nodes.len());
        let probed: f64 =
            (0..probes).map(|_| board.probe_nodes(nodes[random.usize(..nodes.len())], &mut random)).sum();
        let seconds = probed / probes as f64 * SECONDS_PER_NODE;
        WideSearch { seeds: nodes.into_iter().map(|node| (node, seconds)).collect(), board }
    }

    pub fn units(&self) -> Vec<usize> {
        (0..self.seeds.len()).collect()
    }
}

impl Backend for WideSearch {
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        units.iter().map(|&unit| Batch::of_one(unit, 1, self.seeds[unit].1)).collect()
    }

    fn memory(&self) -> u64 {
        size_of_val(self.seeds.as_slice()) as u64
    }

    fn counter(&self, _worker: usize) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(self))
    }
}

impl Counter for &WideSearch {
    fn count(&mut self, batch: &Batch, _task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let (mut walk, mut solutions) =
            (Walk::new(self.board.clone(), self.seeds[batch.units[0]].0, None), 0);
        while walk.next_solved(stop)?.is_some() {
            solutions += 1;
        }
        Ok(vec![solutions])
    }
}
