//! The triples method, which counts an empty torus by finding only one solution of each orbit under its symmetries.
//!
//! `units::torus` defines its terms and its units, and "The triples method" in docs/methods.md has the
//! mathematics. This file has the back end that counts those units, and the model of their cost.
//!
//! | Module | What it does |
//! |---|---|
//! | [`tables`] | Says which squares would make an earlier class, and weighs a solution |
//! | [`search`] | Places a unit's first queens, and blocks those squares |
//! | [`cover`] | Finishes each such board, with vector instructions |
//! | [`reference`](mod@reference) | Recounts units for an audit, without any of those three |

mod cover;
mod reference;
mod search;
mod tables;
#[cfg(test)]
mod tests;

pub(super) use reference::LineByLine;

use std::sync::Arc;

use search::{CarefulBoard, UnitSearch};
use tables::Tables;

use super::backend::{Backend, Batch, Counter, Timing};
use crate::{
    error::Error,
    platform::{
        cancel::Cancel,
        resources::Resources,
        simd::{Isa, Simd, with_simd},
    },
    units::torus::TorusUnits,
};

/// Returns the seconds that each unit takes on one core, by a model that was fitted from N = 23 to 35.
pub(super) fn seconds(units: &TorusUnits) -> Vec<f64> {
    seconds_by_tables(units, &Tables::new(&units.classes))
}

/// Returns [`seconds`], given the `tables` of the units' torus.
fn seconds_by_tables(units: &TorusUnits, tables: &Tables) -> Vec<f64> {
    /// Each class takes about this share of the time of the one before it.
    const SHARE_OF_EARLIER_CLASS: f64 = 0.27;
    const LEAST_SECONDS: f64 = 1e-5;
    let past_25 = f64::from(units.classes.torus.n) - 25.0;
    let first_class = 0.9 * 10f64.powf(0.665 * past_25 + 0.0063 * past_25 * past_25);
    let mut seconds = Vec::with_capacity(units.list.len());
    for of_class in units.list.chunk_by(|a, b| a.class == b.class) {
        let whole_class = first_class * SHARE_OF_EARLIER_CLASS.powi(of_class[0].class as i32);
        // A unit whose own queens make a triple of an earlier class has nothing to search.
        let has_work: Vec<bool> =
            of_class.iter().map(|unit| CarefulBoard::of_unit(tables, unit).is_some()).collect();
        let each = whole_class / has_work.iter().filter(|&&has_work| has_work).count().max(1) as f64;
        seconds.extend(has_work.iter().map(|&has_work| LEAST_SECONDS + if has_work { each } else { 0.0 }));
    }
    seconds
}

/// The back end of the triples method. Each unit is a batch of its own.
pub(super) struct Triples {
    units: Arc<TorusUnits>,
    tables: Tables,
    seconds: Vec<f64>,
    isa: Isa,
    threads: usize,
}

impl Triples {
    pub fn new(units: &Arc<TorusUnits>, resources: &Resources) -> Triples {
        let tables = Tables::new(&units.classes);
        Triples {
            units: Arc::clone(units),
            seconds: seconds_by_tables(units, &tables),
            tables,
            isa: resources.isa,
            threads: resources.threads,
        }
    }

    /// Returns the boards from which the tasks of `unit` search on. A unit that takes long is cut by one more
    /// queen. There is none if the unit plainly has no solution.
    fn tasks(&self, unit: usize) -> Vec<CarefulBoard> {
        const LONG_SECONDS: f64 = 0.002;
        let Some(start) = CarefulBoard::of_unit(&self.tables, &self.units.list[unit]) else {
            return Vec::new();
        };
        if self.seconds[unit] > LONG_SECONDS
            && let Some(choices) = start.careful_choices()
        {
            return choices.into_iter().map(|queen| start.with_queen(&self.tables, queen)).collect();
        }
        vec![start]
    }
}

impl Backend for Triples {
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        let batch =
            |&unit: &usize| Batch::with_one_unit(unit, self.tasks(unit).len().max(1), self.seconds[unit]);
        units.iter().map(batch).collect()
    }

    fn memory(&self) -> u64 {
        (self.tables.bytes() + self.threads * cover::CoverSearch::BYTES) as u64
    }

    fn counter(&self) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(with_simd!(self.isa, simd => {
            Box::new(TriplesCounter { backend: self, search: UnitSearch::new(simd, &self.tables) })
        }))
    }
}

/// One thread's counter for [`Triples`].
struct TriplesCounter<'a, S> {
    backend: &'a Triples,
    search: UnitSearch<'a, S>,
}

impl<S: Simd> Counter for TriplesCounter<'_, S> {
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let subtotal = match self.backend.tasks(batch.units[0]).get(task) {
            Some(start) => self.search.count(start, stop).ok_or_else(Error::cancelled)?,
            None => 0,
        };
        Ok(vec![subtotal])
    }

    fn sample(&mut self, batch: &Batch, random: &mut fastrand::Rng, stop: &Cancel) -> Result<Timing, Error> {
        let Triples { units, tables, .. } = self.backend;
        let Some(start) = CarefulBoard::of_unit(tables, &units.list[batch.units[0]]) else {
            return Ok(Timing::on_cpu(0.0));
        };
        Timing::from_path(start.descend(tables, random), |board| self.search.count(&board, stop))
    }
}
