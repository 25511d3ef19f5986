//! Recounts the folded method's units for an audit, by a scalar search on the real squares of the board.
//!
//! The folded method counts the solutions that a turn leaves unchanged. It works on *lines*, each of which is
//! the two rows or columns at one distance from the centre, and its units are defined by lines too. An audit
//! must not repeat a fault of that method. So this back end only translates a unit into the squares that it
//! allows, and leaves the search to [`Orbits`], which places an *orbit* at a time: a queen with her images
//! under the turn.

use std::collections::HashMap;

use crate::{
    board::{Square, Turn, all_lines},
    error::Error,
    method::backend::{Backend, Batch, Counter, SecondRoute},
    platform::cancel::Cancel,
    search::orbits::Orbits,
    units::folded::{HalfTurnUnits, LinePairing},
};

/// The back end with which an audit recounts half or quarter turns. A unit of half turns has a task for each
/// of its sets of white rows, and a unit of quarter turns is one task.
pub(crate) struct OrbitByOrbit {
    n: u32,
    turn: Turn,
    /// The units of a count of quarter turns. It is empty for half turns.
    pairings: Vec<LinePairing>,
    /// The seconds that each unit takes the folded method, by the model.
    folded_seconds: Vec<f64>,
}

impl OrbitByOrbit {
    pub fn new(turn: Turn, n: u32) -> OrbitByOrbit {
        let pairings = if turn == Turn::Quarter { LinePairing::units(n) } else { Vec::new() };
        OrbitByOrbit { n, turn, pairings, folded_seconds: super::seconds(turn, n) }
    }

    /// Returns the line of the row or column with this `index`, where line 0 is the outermost. The middle one
    /// of an odd board has no line.
    fn line(&self, index: u32) -> Option<u32> {
        let from_edge = index.min(self.n - 1 - index);
        (from_edge < self.n / 2).then_some(from_edge)
    }

    /// Returns the sets of white's lines of rows that make up a `unit` of half turns.
    fn row_sets(&self, unit: usize) -> impl Iterator<Item = u32> {
        HalfTurnUnits { n: self.n }.row_sets(unit)
    }

    /// Returns the weighted count of the half-turn solutions whose white queens are on the lines
    /// `white_rows`, or `None` if cancelled.
    fn count_row_set(&self, white_rows: u32, stop: &Cancel) -> Option<u128> {
        let units = HalfTurnUnits { n: self.n };
        let every_line = all_lines(units.lines());
        let white = self.count_colour(true, white_rows, stop)?;
        let black = self.count_colour(false, every_line ^ white_rows, stop)?;
        let mut sum = 0;
        for (white_columns, white_count) in white {
            let black_count = black.get(&(every_line ^ white_columns)).unwrap_or(&0);
            sum += u128::from(units.weight(white_rows, white_columns)) * white_count * black_count;
        }
        Some(sum)
    }

    /// Counts the ways to put half-turn orbits of one colour on the lines `rows`, for each set of lines of
    /// columns that has any. Returns `None` if cancelled.
    pub(super) fn count_colour(
        &self,
        is_white: bool,
        rows: u32,
        stop: &Cancel,
    ) -> Option<HashMap<u32, u128>> {
        // An odd board's central queen is in every solution, so the searches of both colours have her.
        let has_queen = |row: u32| self.line(row).is_none_or(|line| rows >> line & 1 == 1);
        let allows = |Square { row, column, .. }| {
            let is_white_square = (row + column).is_multiple_of(2);
            self.line(row).is_none() || is_white_square == is_white
        };
        let orbits = Orbits::on_squares(self.n, Turn::Half, allows);
        let mut counts = HashMap::new();
        let Some(root) = orbits.root() else { return Some(counts) };
        let root = root.without_rows((0..self.n).filter(|&row| !has_queen(row)));
        orbits.visit(root, stop, &mut |node| {
            // The upper half has one queen of each orbit.
            let upper_rows = (0..self.n / 2).filter(|&row| has_queen(row));
            let columns = upper_rows.map(|row| node.columns(self.n)[row as usize]);
            let column_set =
                columns.filter_map(|column| self.line(column.into())).map(|line| 1 << line).sum();
            *counts.entry(column_set).or_default() += 1;
        })?;
        Some(counts)
    }

    /// Counts the quarter-turn solutions whose orbits take the pairs of lines that `pairing` has. Returns
    /// `None` if cancelled.
    fn count_pairing(&self, pairing: &LinePairing, stop: &Cancel) -> Option<u128> {
        let lines = self.n / 2;
        let allows = |Square { row, column, .. }| {
            let (Some(row_line), Some(column_line)) = (self.line(row), self.line(column)) else {
                // In the middle row and column of an odd board, only the centre has a queen.
                return row == column;
            };
            // A pairing numbers its lines from the centre.
            let [a, b] = [row_line, column_line].map(|line| lines - 1 - line);
            // Of an orbit and its transpose, this holds for the squares of just one.
            let is_chosen = ((row < lines) == (column < lines)) == (a < b);
            let takes_both_or_neither = |(outer, inner)| [a, b].contains(&outer) == [a, b].contains(&inner);
            is_chosen && pairing.pairs().all(takes_both_or_neither)
        };
        let orbits = Orbits::on_squares(self.n, Turn::Quarter, allows);
        let Some(root) = orbits.root() else { return Some(0) };
        // Each orbit of four queens can be transposed without the others.
        let orbits_per_solution = self.n / 4;
        Some(orbits.count(root, stop)? << orbits_per_solution)
    }
}

impl SecondRoute for OrbitByOrbit {
    fn description(&self) -> &'static str {
        "a scalar search of orbits"
    }
}

impl Backend for OrbitByOrbit {
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        /// This search takes about this many times as long as the folded method.
        const SLOWDOWN: f64 = 100.0;
        let batch = |&unit: &usize| {
            let tasks = match self.turn {
                Turn::Half => self.row_sets(unit).count().max(1),
                Turn::Quarter => 1,
            };
            Batch::with_one_unit(unit, tasks, SLOWDOWN * self.folded_seconds[unit])
        };
        units.iter().map(batch).collect()
    }

    fn counter(&self) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(self))
    }
}

impl Counter for &OrbitByOrbit {
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let unit = batch.units[0];
        let solutions = match self.turn {
            Turn::Half => match self.row_sets(unit).nth(task) {
                Some(white_rows) => self.count_row_set(white_rows, stop),
                // A unit without row sets still has a task.
                None => Some(0),
            },
            Turn::Quarter => self.count_pairing(&self.pairings[unit], stop),
        };
        Ok(vec![solutions.ok_or_else(Error::cancelled)?])
    }
}
