//! The audit's route to a subtotal: a plain search of each colour, in whole-board coordinates.
//! It shares only the lists of sets, their weights and the rule of attack with the vector join.

use super::cost;
use crate::{
    Cancel, Error, Square,
    board::{Taken, all_lines, members},
    method::backend::{Backend, Batch, Counter},
    units::parity::{Part, Tile, Tiles},
};

const EVEN_LINES: u32 = 0x5555_5555;

pub(crate) struct ColourByColour<'a>(pub &'a Tiles);

impl Backend for ColourByColour<'_> {
    /// A task for each `u`.
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        let batch = |&unit| {
            Batch::of_one(
                unit,
                self.0.get(unit).1.us.len(),
                cost::seconds(self.0, unit) * cost::SCALAR_SLOWDOWN,
            )
        };
        units.iter().map(batch).collect()
    }

    fn memory(&self) -> u64 {
        0
    }

    fn counter(&self, _worker: usize) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(self))
    }
}

impl Counter for &ColourByColour<'_> {
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let (part, tile) = self.0.get(batch.units[0]);
        let u = tile.us.start + task;
        Ok(vec![count(part, &Tile { us: u..u + 1, ..tile.clone() }, stop).ok_or_else(Error::cancelled)?])
    }
}

/// The weighted sum of White x Black over `tile`; `None` if cancelled.
pub(crate) fn count(part: &Part, tile: &Tile, cancel: &Cancel) -> Option<u128> {
    let (even, odd) = (all_lines(part.n) & EVEN_LINES, all_lines(part.n) & !EVEN_LINES);
    let spread =
        |set: u32, parity: u32| -> u32 { members(set).map(|member| 1 << (2 * member + parity)).sum() };
    let all_ys = all_lines(part.n / 2);
    let mut sum = 0;
    for &u in &part.us[tile.us.clone()] {
        for &v in &part.vs[tile.vs.clone()] {
            for &x in &part.xs[tile.xs.clone()] {
                let weight = |y| u128::from(part.row_weight(u, v) * part.column_weight(u, x, y));
                let ys = &part.ys[tile.ys.clone()];
                if ys.iter().all(|&y| weight(y) == 0) {
                    continue;
                }
                let (u_rows, v_rows, x_columns) =
                    (spread(u.members, 0), spread(v.members, 1), spread(x.members, 0));
                let white = ColourSearch::run(part.n, [(u_rows, x_columns), (v_rows, odd)], cancel)?;
                let black = ColourSearch::run(
                    part.n,
                    [(odd ^ v_rows, even ^ x_columns), (even ^ u_rows, odd)],
                    cancel,
                )?;
                for &y in ys {
                    let (white, black) = (white[y.members as usize], black[(all_ys ^ y.members) as usize]);
                    sum += weight(y) * u128::from(white) * u128::from(black);
                }
            }
        }
    }
    Some(sum)
}

struct ColourSearch<'a> {
    n: u32,
    /// Each row to fill, with the columns that it may use.
    rows: Vec<(u32, u32)>,
    /// The placements found, by their set of odd columns.
    found: Vec<u64>,
    cancel: &'a Cancel,
}

impl ColourSearch<'_> {
    fn run(n: u32, quarters: [(u32, u32); 2], cancel: &Cancel) -> Option<Vec<u64>> {
        let rows =
            quarters.into_iter().flat_map(|(rows, columns)| members(rows).map(move |row| (row, columns)));
        let mut search = ColourSearch { n, rows: rows.collect(), found: vec![0; 1 << (n / 2)], cancel };
        search.descend(0, Taken::default(), 0)?;
        Some(search.found)
    }

    fn descend(&mut self, depth: usize, taken: Taken, odd_set: usize) -> Option<()> {
        let Some(&(row, allowed)) = self.rows.get(depth) else {
            self.found[odd_set] += 1;
            return Some(());
        };
        self.cancel.check()?;
        for column in members(allowed & !taken.attacked_in(self.n, row)) {
            let taken = taken.and(Taken::by(self.n, Square::new(row, column)));
            self.descend(depth + 1, taken, odd_set | (column as usize % 2) << (column / 2))?;
        }
        Some(())
    }
}
