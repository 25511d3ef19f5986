//! Counts the queens on one colour of square by a plain backtracking search, row by row.
//!
//! This is the simplest way that an audit has, and the tests hold the others to it.

use super::tile_sum::{ColourCounter, ColourCounts};
use crate::{
    board::{Square, Taken, members},
    platform::cancel::Cancel,
};

/// The [`ColourCounter`] that searches. It keeps nothing from one count to the next.
pub(super) struct PlainSearch;

impl ColourCounter for PlainSearch {
    fn count(&mut self, wanted: &ColourCounts, cancel: &Cancel) -> Option<Vec<Vec<u64>>> {
        let rows_of = |rows: u32, columns: u32| {
            members(rows).map(move |row| (row, wanted.position.allowed[row as usize] & columns))
        };
        let count_on = |&second_rows: &u32| {
            let mut rows: Vec<(u32, u32)> = rows_of(wanted.first_rows, wanted.first_columns).collect();
            rows.extend(rows_of(second_rows, wanted.second_columns));
            // Rows without a choice come first, since they prune the search without branching it.
            rows.sort_by_key(|&(_, columns)| columns.count_ones() > 1);
            let mut search = Search {
                n: wanted.position.n,
                rows,
                y_columns: wanted.second_columns,
                found: vec![0; 1 << wanted.second_columns.count_ones()],
                cancel,
            };
            search.descend(0, Taken::default(), 0)?;
            Some(wanted.sets.iter().map(|&set| search.found[set as usize]).collect())
        };
        wanted.second_rows.iter().map(count_on).collect()
    }
}

/// A search for the placements of one colour on one choice of rows.
struct Search<'a> {
    n: u32,
    /// Each row to fill, with the mask of the columns that its queen may take.
    rows: Vec<(u32, u32)>,
    /// The mask of all the columns of `y`'s parity.
    y_columns: u32,
    /// The number of placements found so far, by the set of those columns that they take.
    found: Vec<u64>,
    cancel: &'a Cancel,
}

impl Search<'_> {
    /// Fills the rows from index `depth` on in every way. The earlier queens have `taken` some lines, among
    /// which is the set `y` of the `y_columns`. Returns `None` if it is cancelled.
    fn descend(&mut self, depth: usize, taken: Taken, y: u32) -> Option<()> {
        let Some(&(row, allowed)) = self.rows.get(depth) else {
            self.found[y as usize] += 1;
            return Some(());
        };
        self.cancel.check()?;
        for column in members(allowed & !taken.attacked_in(self.n, row)) {
            let taken = taken.union(Taken::from_queen(self.n, Square::new(row, column)));
            let added_to_y = (self.y_columns >> column & 1) << (column / 2);
            self.descend(depth + 1, taken, y | added_to_y)?;
        }
        Some(())
    }
}
