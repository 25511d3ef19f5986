//! Recounts the units of backtracking for an audit, by a scalar search that goes row by row.
//!
//! Those units are *seeds*: a few queens from which the search goes on. An audit must not repeat a fault of
//! the vector search that first counted them, so this back end uses none of that search's code.

use std::sync::Arc;

use super::cost;
use crate::{
    board::{Position, members},
    error::Error,
    method::backend::{Backend, Batch, Counter, SecondRoute},
    platform::cancel::Cancel,
    search,
    units::seeds::Seeds,
};

/// The back end with which an audit recounts seeds.
pub(crate) struct RowByRow {
    seeds: Arc<Seeds>,
    /// The seconds that each seed takes the vector search, by the model.
    vector_seconds: Vec<f64>,
}

impl RowByRow {
    pub fn new(seeds: &Arc<Seeds>) -> RowByRow {
        RowByRow { seeds: Arc::clone(seeds), vector_seconds: cost::seconds(seeds) }
    }

    /// Returns the position from which each task of a seed searches on. There is at least one. A long seed is
    /// cut at its first open rows, so that progress moves within it.
    fn tasks(&self, unit: usize) -> Vec<Position> {
        /// A seed is long if it takes the vector search more seconds than this.
        const LONG_SECONDS: f64 = 0.01;
        const SPLIT_ROWS: usize = 2;
        let seed = self.seeds.position(unit);
        let mut tasks = vec![seed];
        if self.vector_seconds[unit] > LONG_SECONDS {
            for row in members(seed.open_rows).take(SPLIT_ROWS) {
                let children = |task: Position| task.choices(row).map(move |queen| task.with_queen(queen));
                tasks = tasks.into_iter().flat_map(children).collect();
            }
        }
        if tasks.is_empty() { vec![seed] } else { tasks }
    }
}

impl SecondRoute for RowByRow {
    fn description(&self) -> &'static str {
        "a scalar row-by-row search"
    }
}

impl Backend for RowByRow {
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        let batch = |&unit: &usize| {
            let seconds = self.vector_seconds[unit] * cost::SCALAR_SLOWDOWN;
            Batch::with_one_unit(unit, self.tasks(unit).len(), seconds)
        };
        units.iter().map(batch).collect()
    }

    fn counter(&self) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(self))
    }
}

impl Counter for &RowByRow {
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let unit = batch.units[0];
        let start = self.tasks(unit)[task];
        let solutions = search::count(&start, stop).ok_or_else(Error::cancelled)?;
        Ok(vec![self.seeds.weight(unit) * solutions])
    }
}
