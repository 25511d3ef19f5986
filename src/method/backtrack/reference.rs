//! The audit's route to a seed's subtotal: a scalar search, row by row.

use super::cost;
use crate::{
    Cancel, Error,
    method::backend::{Backend, Batch, Counter},
    search,
    units::seeds::Seeds,
};

pub(crate) struct RowByRow<'a> {
    seeds: &'a Seeds,
    seconds: Vec<f64>,
}

impl RowByRow<'_> {
    pub fn new(seeds: &Seeds) -> RowByRow<'_> {
        RowByRow { seeds, seconds: cost::seconds(seeds) }
    }
}

impl Backend for RowByRow<'_> {
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        units.iter().map(|&unit| Batch::of_one(unit, 1, self.seconds[unit] * cost::SCALAR_SLOWDOWN)).collect()
    }

    fn memory(&self) -> u64 {
        0
    }

    fn counter(&self, _worker: usize) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(self))
    }
}

impl Counter for &RowByRow<'_> {
    fn count(&mut self, batch: &Batch, _task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let solutions =
            search::count(&self.seeds.position(batch.units[0]), stop).ok_or_else(Error::cancelled)?;
        Ok(vec![self.seeds.weight(batch.units[0]) * solutions])
    }
}
