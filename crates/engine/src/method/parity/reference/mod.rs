//! The back ends with which an audit recounts the units of the parity and shapes methods.
//!
//! A *unit* is a piece of a count whose subtotal is saved. In the parity method it is a *tile*, or box of
//! terms of the sum, in one *case*, which is the position with up to two more queens. White and black are the
//! colours of the squares that the queens stand on. The glossary is in `parity/mod.rs`.
//!
//! A unit's subtotal is a weighted sum over white's row sets `u` and `v` and column sets `x` and `y`. Each
//! term is the number of ways to place white's queens on those lines, times that of black's on the others
//! (docs/methods.md). Here those numbers are found in one of two ways, in the coordinates of the whole board.
//!
//! | Module | What it does |
//! |---|---|
//! | [`tile_sum`] | Adds up the terms of a tile |
//! | [`lists`] | Counts a colour by filtering lists of placements, with vector instructions |
//! | [`search`] | Counts a colour by a plain backtracking search |
//!
//! Both are far slower than a count's own joins. But they share with those only the lists of sets, their weights
//! and places, the rule of attack, and the wrappers of single vector instructions. Keep it so: a fault in shared
//! code would give both the same wrong count.

mod lists;
mod search;
#[cfg(test)]
mod tests;
mod tile_sum;

use std::sync::Arc;

use lists::ListJoin;
use search::PlainSearch;
use tile_sum::TileSum;

use super::cost;
use crate::{
    error::Error,
    method::backend::{Backend, Batch, Counter, SecondRoute},
    platform::{
        cancel::Cancel,
        simd::{Isa, with_simd},
    },
    units::parity::{LineSet, RowPlace, Shapes, Tile, Tiles, pieces},
};

/// The number of triples (`u`, `v`, `x`) that a task takes, unless a single `x` has more. That is enough work to
/// outweigh setting it up, and little enough that one unit keeps many threads busy.
const TRIPLES_PER_TASK: usize = 256;

/// The way in which an audit counts the queens on one colour.
#[derive(Clone, Copy)]
pub(crate) enum Way {
    /// By a plain backtracking search.
    Search,
    /// By filtering lists, with this instruction set.
    Lists(Isa),
}

impl Way {
    fn description(self) -> &'static str {
        match self {
            Way::Search => "a scalar search of each colour",
            Way::Lists(_) => "filtered lists of each colour's placements",
        }
    }

    /// Returns about how long some work takes this way, given its `scalar_seconds` by the search.
    fn seconds(self, scalar_seconds: f64) -> f64 {
        match self {
            Way::Search => scalar_seconds,
            // The lists gain about as much as the number of placements that they test at a time.
            Way::Lists(isa) => scalar_seconds / (isa.bytes() / size_of::<u32>()) as f64,
        }
    }

    /// Makes one thread's working space.
    fn tile_sum(self) -> TileSum {
        match self {
            Way::Search => TileSum::new(|| Box::new(PlainSearch)),
            Way::Lists(isa) => with_simd!(isa, simd => TileSum::new(|| Box::new(ListJoin::new(simd)))),
        }
    }
}

/// Returns the number of tasks into which `tile` is cut.
fn task_count(tile: &Tile) -> usize {
    tile.xs.len().div_ceil(xs_per_task(tile))
}

/// Returns the piece of `tile` that is the task with this number.
fn task_tile(tile: &Tile, task: usize) -> Tile {
    let xs = pieces(&tile.xs, xs_per_task(tile)).nth(task).expect("a task of the tile");
    Tile { xs, ..tile.clone() }
}

fn xs_per_task(tile: &Tile) -> usize {
    TRIPLES_PER_TASK.div_ceil((tile.us.len() * tile.vs.len()).max(1))
}

/// One thread's counter for either back end.
struct Recounter<'a, B> {
    backend: &'a B,
    tile_sum: TileSum,
}

/// The audit's back end for the units of the parity method.
pub(crate) struct ColourByColour {
    tiles: Arc<Tiles>,
    way: Way,
    /// The predicted time of each unit by the plain search.
    scalar_seconds: Vec<f64>,
}

impl ColourByColour {
    pub fn new(tiles: &Arc<Tiles>, way: Way) -> ColourByColour {
        ColourByColour { tiles: Arc::clone(tiles), way, scalar_seconds: cost::scalar_seconds(tiles) }
    }
}

impl SecondRoute for ColourByColour {
    fn description(&self) -> &'static str {
        self.way.description()
    }
}

impl Backend for ColourByColour {
    /// Returns a batch for each unit.
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        let batch = |&unit| {
            let (_, tile) = self.tiles.get(unit);
            Batch::with_one_unit(unit, task_count(tile), self.way.seconds(self.scalar_seconds[unit]))
        };
        units.iter().map(batch).collect()
    }

    fn counter(&self) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(Recounter { backend: self, tile_sum: self.way.tile_sum() }))
    }
}

impl Counter for Recounter<'_, ColourByColour> {
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let unit = batch.units[0];
        let (part, tile) = self.backend.tiles.get(unit);
        let case = self.backend.tiles.case(unit);
        let position = part.position.with_queens(&case.queens);
        let sum = self.tile_sum.count(part, &position, &task_tile(tile, task), stop);
        Ok(vec![u128::from(case.weight) * sum.ok_or_else(Error::cancelled)?])
    }
}

/// The audit's back end for the units of the shapes method.
///
/// Such a unit has sets of even rows `p` and odd rows `q`, which stand for all their *places*, or shifts, on
/// the board. This counts every place afresh, and so does not rely on their counts being equal.
pub(crate) struct PlaceByPlace {
    shapes: Arc<Shapes>,
    way: Way,
}

/// A `p` in one place, with the `q` that fit the board there.
struct PlacedRows {
    p: LineSet,
    place: RowPlace,
    /// The whole of the part that has just those rows, and all the unit's columns.
    tile: Tile,
}

impl PlaceByPlace {
    pub fn new(shapes: &Arc<Shapes>, way: Way) -> PlaceByPlace {
        PlaceByPlace { shapes: Arc::clone(shapes), way }
    }

    /// Returns each `p` of `unit` in each of its places.
    fn placed_rows(&self, unit: usize) -> Vec<PlacedRows> {
        let rows = self.shapes.get(unit);
        let [xs, ys] = rows.columns().map(|sets| 0..sets.len());
        let mut placed = Vec::new();
        for &p in rows.ps {
            for place in rows.places(p) {
                let vs = 0..rows.qs_in(place).count();
                placed.push(PlacedRows {
                    p,
                    place,
                    tile: Tile { us: 0..1, vs, xs: xs.clone(), ys: ys.clone() },
                });
            }
        }
        placed
    }
}

impl SecondRoute for PlaceByPlace {
    fn description(&self) -> &'static str {
        self.way.description()
    }
}

impl Backend for PlaceByPlace {
    /// Returns a batch for each unit, with the tasks of one place after another. A unit that has no place gets
    /// one task, which counts nothing.
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        let batch = |&unit| {
            let placed = self.placed_rows(unit);
            let tasks: usize = placed.iter().map(|rows| task_count(&rows.tile)).sum();
            let tuples: f64 = placed.iter().map(|rows| rows.tile.tuples() as f64).sum();
            let scalar_seconds =
                cost::SCALAR_SLOWDOWN * cost::seconds_per_tuple(self.shapes.get(unit).part) * tuples;
            Batch::with_one_unit(unit, tasks.max(1), self.way.seconds(scalar_seconds))
        };
        units.iter().map(batch).collect()
    }

    fn counter(&self) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(Recounter { backend: self, tile_sum: self.way.tile_sum() }))
    }
}

impl Counter for Recounter<'_, PlaceByPlace> {
    fn count(&mut self, batch: &Batch, mut task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let unit = batch.units[0];
        for PlacedRows { p, place, tile } in self.backend.placed_rows(unit) {
            if task < task_count(&tile) {
                let part = self.backend.shapes.get(unit).in_place(p, place);
                let sum = self.tile_sum.count(&part, &part.position, &task_tile(&tile, task), stop);
                return Ok(vec![sum.ok_or_else(Error::cancelled)?]);
            }
            task -= task_count(&tile);
        }
        Ok(vec![0])
    }
}
