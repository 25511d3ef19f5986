//! Adds up the terms of a tile for an audit, given some way to count the queens on one colour.
//!
//! A term is white's count on the rows `u` and `v` and the columns `x` and `y`, times black's on the other lines.
//! Each colour has two *quarters* of the board:
//!
//! | Colour | First quarter | Second quarter |
//! |---|---|---|
//! | White | The rows `u` and the columns `x` | The rows `v` and the columns `y` |
//! | Black | The rows that `v` leaves, and the columns that `x` leaves | The rows that `u` leaves, and the columns that `y` leaves |
//!
//! Both second quarters have the columns of `y`'s parity. So with a first quarter fixed, one count can let the second
//! take any of those columns, and sort its placements by the set that they take. That serves every `y` at once.

use crate::{
    board::Position,
    platform::cancel::Cancel,
    units::parity::{LineSet, Part, Tile, pieces},
};

/// Some counts of one colour that have the same first quarter. All masks are of the whole board's lines, except
/// for the `sets`.
pub(super) struct ColourCounts<'a> {
    pub position: &'a Position,
    /// The rows of the first quarter.
    pub first_rows: u32,
    /// The columns of the first quarter, which are as many as its rows.
    pub first_columns: u32,
    /// Each choice of rows for the second quarter.
    pub second_rows: &'a [u32],
    /// All the columns of `y`'s parity.
    pub second_columns: u32,
    /// Each choice of those columns. Column c of the board is bit c / 2 here.
    pub sets: &'a [u32],
}

/// A way to count the placements of one colour.
pub(super) trait ColourCounter {
    /// Returns the numbers of placements, by the index of the second quarter's rows and then by that of its set of
    /// columns. Returns `None` if it is cancelled.
    fn count(&mut self, wanted: &ColourCounts, cancel: &Cancel) -> Option<Vec<Vec<u64>>>;
}

/// One thread's working space for adding up tiles.
pub(super) struct TileSum {
    white: Box<dyn ColourCounter>,
    black: Box<dyn ColourCounter>,
}

impl TileSum {
    /// Makes a counter for each colour, since a counter may adapt to the work that it has seen.
    pub fn new(new_counter: impl Fn() -> Box<dyn ColourCounter>) -> TileSum {
        TileSum { white: new_counter(), black: new_counter() }
    }

    /// Returns the weighted sum of white's count times black's over `tile`, or `None` if it is cancelled.
    pub fn count(&mut self, part: &Part, position: &Position, tile: &Tile, cancel: &Cancel) -> Option<u128> {
        /// White's counts are kept for this many `u` and as many `v` at a time.
        const ROW_SETS: usize = 16;
        let ys = &part.ys[tile.ys.clone()];
        let mut sum = 0;
        for us in pieces(&tile.us, ROW_SETS) {
            for vs in pieces(&tile.vs, ROW_SETS) {
                let rows = [&part.us[us.clone()], &part.vs[vs]];
                for &x in &part.xs[tile.xs.clone()] {
                    sum += self.count_for_one_x(part, position, rows, x, ys, cancel)?;
                }
            }
        }
        Some(sum)
    }

    fn count_for_one_x(
        &mut self,
        part: &Part,
        position: &Position,
        [us, vs]: [&[LineSet]; 2],
        x: LineSet,
        ys: &[LineSet],
        cancel: &Cancel,
    ) -> Option<u128> {
        // The rows `u` have the same parity as the columns `x`, and `v` the same as `y`.
        let (x_lines, y_lines) = part.lines();
        let all_x = x_lines.spread(x_lines.all());
        let all_y = y_lines.spread(y_lines.all());
        let x_columns = x_lines.spread(x.members);

        // Symmetry gives many terms no weight, and a row set is left out if all of its terms have none.
        let has_weight = |u, v| part.row_weight(u, v) > 0;
        let has_any_y = |u| ys.iter().any(|&y| part.column_weight(u, x, y) > 0);
        let us: Vec<LineSet> =
            us.iter().copied().filter(|&u| vs.iter().any(|&v| has_weight(u, v)) && has_any_y(u)).collect();
        let vs: Vec<LineSet> = vs.iter().copied().filter(|&v| us.iter().any(|&u| has_weight(u, v))).collect();

        let white_rows: Vec<u32> = vs.iter().map(|v| y_lines.spread(v.members)).collect();
        let white_sets: Vec<u32> = ys.iter().map(|y| y.members).collect();
        let mut white_by_u = Vec::new();
        for u in &us {
            let white = ColourCounts {
                position,
                first_rows: x_lines.spread(u.members),
                first_columns: x_columns,
                second_rows: &white_rows,
                second_columns: all_y,
                sets: &white_sets,
            };
            white_by_u.push(self.white.count(&white, cancel)?);
        }

        let black_rows: Vec<u32> = us.iter().map(|u| all_x ^ x_lines.spread(u.members)).collect();
        let black_sets: Vec<u32> = ys.iter().map(|y| y_lines.all() ^ y.members).collect();
        let mut sum = 0;
        for (v_index, &v) in vs.iter().enumerate() {
            let black = ColourCounts {
                position,
                first_rows: all_y ^ white_rows[v_index],
                first_columns: all_x ^ x_columns,
                second_rows: &black_rows,
                second_columns: all_y,
                sets: &black_sets,
            };
            let black_by_u = self.black.count(&black, cancel)?;
            for (u_index, &u) in us.iter().enumerate() {
                let counts = white_by_u[u_index][v_index].iter().zip(&black_by_u[u_index]);
                let mut of_rows = 0;
                for (&y, (&white, &black)) in ys.iter().zip(counts) {
                    of_rows +=
                        u128::from(part.column_weight(u, x, y)) * u128::from(white) * u128::from(black);
                }
                sum += u128::from(part.row_weight(u, v)) * of_rows;
            }
        }
        Some(sum)
    }
}
