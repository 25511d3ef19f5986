//! Lays out the two quarters of one colour as bit masks, ready to be joined.
//!
//! The parity method counts the queens on white squares and those on black ones apart, and multiplies. This
//! file turns the rows and columns that one colour may use into the masks and shifts that its searches need.
//! The glossary is in `parity/mod.rs`.
//!
//! A *quarter* is where the rows of one parity cross the columns of one parity. Each colour has two, which
//! share diagonals but no row or column. A join (docs/methods.md) counts the pairs of placements, one from
//! each, that share no diagonal. It makes the placements of the [`Sliced`] quarter into bits of vectors, and
//! takes those of the [`Streamed`] quarter one by one.
//!
//! Both are laid out for a whole [`Tile`], which is a range each of white's row sets `u` and `v` and column
//! sets `x` and `y`. Columns are numbered within the quarter, and diagonals within the colour, so each kind
//! fits in one word.

use std::ops::Range;

use super::colour::Colour;
use crate::{
    board::{Crossing, Position, Square},
    platform::simd::MAX_WORDS,
    units::parity::{LineSet, Lines, Parity, Part, Tile},
};

/// The most rows, or columns, in a quarter.
pub(crate) const MAX_ROWS: usize = 16;

/// The first bit of the index in each of [`Streamed::tagged_sets`]. The columns are below it. This has
/// nothing to do with the tag of a sliced placement.
pub(super) const TAG_SHIFT: usize = MAX_ROWS;

/// One row of a quarter. Both quarters of a colour number their diagonals alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct QuarterRow {
    /// How far to shift the bit of a queen's column up, to get her bit in [`Diagonals::sums`].
    pub sum_shift: u32,
    /// How far to shift the bit of a queen's column up, to get her bit in [`Diagonals::diffs`].
    pub diff_shift: u32,
    /// The mask of the columns in which the position allows a queen.
    pub allowed: u32,
}

/// The diagonals that some queens of one colour take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Diagonals {
    /// A bit for each rising diagonal, along which row + column is constant.
    pub sums: u32,
    /// A bit for each falling diagonal, along which column - row is constant.
    pub diffs: u32,
}

impl QuarterRow {
    /// Returns the diagonals of a queen in this row, in the one column of the mask `column`.
    pub fn queen(self, column: u32) -> Diagonals {
        Diagonals { sums: column << self.sum_shift, diffs: column << self.diff_shift }
    }

    /// Returns those of `columns` in which this row allows a queen, and she is on none of the diagonals
    /// `taken`.
    pub fn safe(self, columns: u32, taken: Diagonals) -> u32 {
        columns & self.allowed & !(taken.sums >> self.sum_shift | taken.diffs >> self.diff_shift)
    }
}

impl Diagonals {
    /// Returns the union of these diagonals and the `other` ones.
    pub fn with(self, other: Diagonals) -> Diagonals {
        Diagonals { sums: self.sums | other.sums, diffs: self.diffs | other.diffs }
    }
}

/// A colour's quarter on the columns of `x`, within a tile. Its placements become bits of vectors.
///
/// Each set of columns is a *lane*, so called because it gets one byte of each vector.
#[derive(Clone)]
pub(crate) struct Sliced {
    /// The rows of each row set, in the order in which they get their queens.
    pub row_sets: Vec<Vec<QuarterRow>>,
    /// The mask of the columns of each lane.
    pub column_sets: Vec<u32>,
    /// For each row set, the number of its lanes. The symmetry rule gives any later ones no weight with it.
    pub lanes: Vec<usize>,
    /// The distance in `column_sets` from one row set's first lane to the next one's. It is 0 in the parity
    /// method, where all the row sets start from the same lane.
    pub step: usize,
}

impl Sliced {
    /// Lays out the sliced quarter of `colour` for a `tile` of `part`.
    pub fn new(part: &Part, tile: &Tile, colour: Colour) -> Sliced {
        let (rows, _) = colour.rows(part);
        let (columns, _) = part.lines();
        let quarter = Quarter::new(&part.position, rows, columns);
        let row_sets = white_sets(part, tile, rows);
        let xs = &part.xs[tile.xs.clone()];
        // An `x` has no weight with a `u` of a lower key, and the `x` are sorted by key, so those that count
        // come first. Black's row sets follow from `v`, which limits no `x`.
        let lanes = |set: &LineSet| match colour {
            Colour::White => xs.partition_point(|x| x.key <= set.key),
            Colour::Black => xs.len(),
        };
        Sliced {
            row_sets: row_sets.iter().map(|set| quarter.rows_of(colour.own_set(rows, set.members))).collect(),
            column_sets: xs.iter().map(|x| colour.own_set(columns, x.members)).collect(),
            lanes: row_sets.iter().map(lanes).collect(),
            step: 0,
        }
    }

    /// Returns the range of `column_sets` that are the lanes of one row set.
    pub fn lanes_of(&self, row_set: usize) -> Range<usize> {
        let first = row_set * self.step;
        first..first + self.lanes[row_set]
    }

    /// Returns the indices of the row sets that have any lane.
    pub fn with_lanes(&self) -> impl Iterator<Item = usize> {
        (0..self.lanes.len()).filter(|&row_set| self.lanes[row_set] > 0)
    }
}

/// A colour's quarter on the columns of `y`, within a tile. Its placements are taken one by one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Streamed {
    /// The row sets that contain the given queens' rows; there is at least one. They are sorted, so that sets
    /// with the same first rows stand together.
    pub row_sets: Vec<RowSet>,
    /// The lines that the `y` are sets of.
    pub columns: Lines,
    /// The number of this quarter's queens that the position gives.
    pub given: u32,
    /// The indices in the tile of the `y` that contain the given queens' columns; there is at least one.
    pub ys: Vec<u16>,
    /// For each mask of columns, its index among the tile's `y`, or `u16::MAX` if it is none of them.
    y_indices: Vec<u16>,
    /// The list that [`Streamed::tagged_sets`] returns.
    tagged_sets: Vec<u32>,
}

/// One set of rows of a streamed quarter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RowSet {
    /// The rows, in the order in which they get their queens.
    pub rows: Vec<QuarterRow>,
    /// The index of this set in the tile, which decides where its counts go.
    pub index: usize,
}

impl Streamed {
    /// Lays out the streamed quarter of `colour` for a `tile` of `part`. `position` is the part's own,
    /// perhaps with the queen of one of its cases.
    ///
    /// Returns `None` if no tuple of the tile gives this colour the rows and columns of the position's
    /// queens.
    pub fn new(part: &Part, tile: &Tile, colour: Colour, position: &Position) -> Option<Streamed> {
        let (_, rows) = colour.rows(part);
        let (_, columns) = part.lines();
        let quarter = Quarter::new(position, rows, columns);
        let row_sets = white_sets(part, tile, rows)
            .iter()
            .map(|set| colour.own_set(rows, set.members))
            .enumerate()
            .filter(|(_, set)| quarter.given_rows & !set == 0)
            .map(|(index, set)| RowSet { rows: quarter.rows_of(set), index })
            .collect();
        let sets: Vec<u32> =
            part.ys[tile.ys.clone()].iter().map(|y| colour.own_set(columns, y.members)).collect();
        let mut streamed = Streamed::from_sets(row_sets, columns, &sets);
        streamed.given = quarter.given_rows.count_ones();
        streamed.ys.retain(|&y| quarter.given_columns & !sets[usize::from(y)] == 0);
        (!streamed.row_sets.is_empty() && !streamed.ys.is_empty()).then_some(streamed)
    }

    /// Lays out a streamed quarter without given queens, whose `y` are these `sets` of `columns`.
    pub fn from_sets(mut row_sets: Vec<RowSet>, columns: Lines, sets: &[u32]) -> Streamed {
        row_sets.sort();
        let ys = (0..sets.len() as u16).collect();
        let mut y_indices = vec![u16::MAX; columns.all() as usize + 1];
        for (&set, index) in sets.iter().zip(0..) {
            y_indices[set as usize] = index;
        }
        let tagged = sets.iter().zip(0..).map(|(set, index)| index << TAG_SHIFT | set);
        let tagged_sets = tagged.chain([0; MAX_WORDS]).collect();
        Streamed { row_sets, columns, given: 0, ys, y_indices, tagged_sets }
    }

    /// Returns a word for each of the tile's `y`, with its columns below bit [`TAG_SHIFT`] and its index from
    /// there. A vector of zeros follows, so that a whole vector can be loaded from any `y`.
    pub fn tagged_sets(&self) -> &[u32] {
        &self.tagged_sets
    }

    /// Returns the index in the tile of the `y` that has exactly these `columns`, or `u16::MAX` if there is
    /// none.
    #[inline(always)]
    pub fn y_index_of(&self, columns: u32) -> u16 {
        self.y_indices[columns as usize]
    }

    /// Returns the columns of each of the tile's `y`.
    pub fn column_sets(&self) -> impl Iterator<Item = u32> {
        self.tagged_sets[..self.y_count()].iter().map(|tagged| tagged & ((1 << TAG_SHIFT) - 1))
    }

    /// Returns the number of the tile's `y`, including any that lack the given queens' columns.
    pub fn y_count(&self) -> usize {
        self.tagged_sets.len() - MAX_WORDS
    }

    /// Returns the number of queens in a placement, including the given ones.
    pub fn queens(&self) -> usize {
        self.row_sets[0].rows.len()
    }
}

/// Returns the tile's `u` or its `v`, whichever are sets of these `rows`.
fn white_sets<'a>(part: &'a Part, tile: &Tile, rows: Lines) -> &'a [LineSet] {
    if rows.parity == part.streamed { &part.vs[tile.vs.clone()] } else { &part.us[tile.us.clone()] }
}

/// The squares of a position where all the rows of one parity cross all the columns of one parity.
pub(crate) struct Quarter {
    row_lines: Lines,
    /// Every row of the quarter, from the top.
    rows: Vec<QuarterRow>,
    /// The set of the rows in which the position has a queen in this quarter.
    pub given_rows: u32,
    /// The set of the columns in which the position has a queen in this quarter.
    pub given_columns: u32,
}

impl Quarter {
    /// Returns the quarter of `position` where `rows` cross `columns`.
    pub fn new(position: &Position, rows: Lines, columns: Lines) -> Quarter {
        let row = |member: u32| {
            let line = 2 * member + rows.parity as u32;
            // A colour has every other diagonal, and a quarter every other column. So with the diagonals'
            // numbers halved, the next column of the quarter is on the next diagonal.
            let first = Crossing::at(position.n, Square::new(line, columns.parity as u32));
            let allowed = columns.gather(position.allowed[line as usize]);
            QuarterRow { sum_shift: first.sum / 2, diff_shift: first.diff / 2, allowed }
        };
        let is_here = |queen: &Square| {
            Parity::from_line(queen.row) == rows.parity && Parity::from_line(queen.column) == columns.parity
        };
        let given = || position.queens().filter(is_here);
        Quarter {
            row_lines: rows,
            rows: (0..rows.len()).map(row).collect(),
            given_rows: given().map(|queen| 1 << (queen.row / 2)).sum(),
            given_columns: given().map(|queen| 1 << (queen.column / 2)).sum(),
        }
    }

    /// Returns the rows of `set`, in the order in which they get their queens.
    ///
    /// The given queens' rows come first, since they branch least. The others follow from the centre
    /// outwards, since central queens attack most.
    fn rows_of(&self, set: u32) -> Vec<QuarterRow> {
        let given = self.row_lines.centre_first(set & self.given_rows);
        let others = self.row_lines.centre_first(set & !self.given_rows);
        given.iter().chain(&others).map(|&line| self.rows[line as usize / 2]).collect()
    }

    /// Returns the fraction of the squares that are allowed, among the rows without a given queen. Rows and
    /// columns that have no allowed square there are left out.
    pub fn density(&self) -> f64 {
        let mut rows = 0u32;
        let mut columns = 0u32;
        let mut squares = 0u32;
        for (member, row) in self.rows.iter().enumerate() {
            let is_given = self.given_rows >> member & 1 == 1;
            if !is_given && row.allowed != 0 {
                rows += 1;
                columns |= row.allowed;
                squares += row.allowed.count_ones();
            }
        }
        let area = rows * columns.count_ones();
        f64::from(squares.max(1)) / f64::from(area.max(1))
    }
}
