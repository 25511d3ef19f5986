//! The parity method's back end for a CPU: `tuning` and `budget` cut units into tasks, and `join`
//! counts one with vector instructions.

mod budget;
mod dense_join;
mod join;
#[cfg(feature = "opencl")]
pub(super) mod recount;
mod sliced;
mod sparse_join;
mod table;
mod task;
#[cfg(test)]
mod tests;
mod tuning;

use std::sync::Mutex;

use super::{
    cost,
    streamed::{Lease, PlanCache},
};
use crate::{
    Cancel, Error,
    method::backend::{Backend, Batch, Counter, Resources, Timing},
    platform::{
        clock::timed,
        simd::{Isa, Simd, with_simd},
    },
    units::{
        cases::Case,
        parity::{Part, Tile, Tiles},
    },
};
use budget::Budget;
use join::{Joiner, Widths, widening};
use task::Task;
use tuning::Tuning;

pub(crate) struct CpuJoin<'a> {
    tiles: &'a Tiles,
    isa: Isa,
    /// For each unit, by the model.
    seconds: Vec<f64>,
    budget: Budget,
    /// For each part, the widest cells that any of its tasks has needed.
    widths: Vec<Mutex<Widths>>,
    cache: PlanCache,
}

impl CpuJoin<'_> {
    /// # Errors
    /// If the memory is too little for the threads.
    pub fn new<'a>(tiles: &'a Tiles, resources: &Resources) -> Result<CpuJoin<'a>, Error> {
        let seconds = cost::seconds(tiles);
        let budget = Budget::new(tiles, seconds.iter().sum(), resources)?;
        Ok(CpuJoin {
            tiles,
            isa: resources.isa,
            seconds,
            widths: tiles.parts.iter().map(|_| Mutex::new(Widths::NARROWEST)).collect(),
            cache: PlanCache::new(budget.plans, budget.idle_plans),
            budget,
        })
    }

    fn unit(&self, unit: usize) -> (&Part, &Tile, &Tuning) {
        let (part, tile) = self.tiles.get(unit);
        (part, tile, &self.budget.tunings[self.tiles.list[unit].part])
    }

    /// The tile of one task; `None` if all its weights are zero.
    fn tile(&self, batch: &Batch, task: usize) -> Option<Tile> {
        let (part, whole, tuning) = self.unit(batch.units[0]);
        part.trim(&tuning.task(part, whole, self.isa.bytes(), task))
    }

    fn widths(&self, batch: &Batch) -> &Mutex<Widths> {
        &self.widths[self.tiles.list[batch.units[0]].part]
    }
}

impl Backend for CpuJoin<'_> {
    /// The cases of a tile share its table.
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        let batch = |units: &[usize]| {
            let (_, tile, tuning) = self.unit(units[0]);
            let cost = units.iter().map(|&unit| self.seconds[unit]).sum();
            Batch { units: units.to_vec(), tasks: tuning.tasks(tile, self.isa.bytes()), cost }
        };
        units.chunk_by(|&a, &b| self.tiles.tile_of(a) == self.tiles.tile_of(b)).map(batch).collect()
    }

    fn memory(&self) -> u64 {
        self.budget.total
    }

    fn counter(&self, worker: usize) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(
            with_simd!(self.isa, simd => Box::new(Worker { backend: self, joiner: Joiner::new(simd, worker) })),
        )
    }
}

struct Worker<'a, S: Simd> {
    backend: &'a CpuJoin<'a>,
    joiner: Joiner<S>,
}

impl<'a, S: Simd> Worker<'a, S> {
    fn prepare<'t>(
        &self,
        batch: &Batch,
        tile: &'t Tile,
        stop: &Cancel,
    ) -> Result<(Task<'t>, Lease<'a>), Error>
    where
        'a: 't,
    {
        let (part, _, tuning) = self.backend.unit(batch.units[0]);
        let cases: Vec<&Case> = batch.units.iter().map(|&unit| self.backend.tiles.case(unit)).collect();
        let task = Task::new(part, tile, tuning, &cases);
        let lease = self.backend.cache.lease(task.specs(), stop).ok_or_else(Error::cancelled)?;
        Ok((task, lease))
    }
}

impl<S: Simd> Counter for Worker<'_, S> {
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let Some(tile) = self.backend.tile(batch, task) else {
            return Ok(vec![0; batch.units.len()]);
        };
        let (task, lease) = self.prepare(batch, &tile, stop)?;
        let sums =
            widening(self.backend.widths(batch), |widths| self.joiner.count(&task, &lease, widths, stop))?;
        let weight = |&unit: &usize| u128::from(self.backend.tiles.case(unit).weight);
        Ok(batch.units.iter().zip(sums).map(|(unit, sum)| weight(unit) * sum).collect())
    }

    /// In a real count a plan is built once for all the blocks of `x`, and cells are widened once
    /// for a whole part. So building is timed apart, and of the attempts only the last.
    fn sample(&mut self, batch: &Batch, random: &mut fastrand::Rng, stop: &Cancel) -> Result<Timing, Error> {
        let tiles = || (0..batch.tasks).filter_map(|task| self.backend.tile(batch, task));
        let all: u64 = tiles().map(|tile| tile.tuples()).sum();
        let (tuple, mut passed) = (random.u64(..all), 0);
        let holds_it = |tile: &Tile| {
            passed += tile.tuples();
            passed > tuple
        };
        let tile = tiles().find(holds_it).expect("a task for each tuple");

        let (task, lease) = self.prepare(batch, &tile, stop)?;
        let (built, building) = timed(|| self.joiner.build(&lease, stop));
        built.ok_or_else(Error::cancelled)?;
        let joining = widening(self.backend.widths(batch), |widths| {
            let (counted, seconds) = timed(|| self.joiner.count(&task, &lease, widths, stop));
            counted.map(|_| seconds)
        })?;
        let (part, whole, _) = self.backend.unit(batch.units[0]);
        let xs =
            part.trim(&Tile { xs: part.whole().xs, ..whole.clone() }).map_or(1, |every_x| every_x.xs.len());
        Ok(Timing::on_cpu(
            all as f64 / tile.tuples() as f64 * (joining + building / xs.div_ceil(S::BYTES) as f64),
        ))
    }
}
