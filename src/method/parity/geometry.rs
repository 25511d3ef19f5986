//! The geometry of a colour: two quarters that share diagonals but no row or column.

use crate::{
    Square,
    board::Crossing,
    units::parity::{LineSet, Lines, Parity, Part, Tile, lines},
};

/// The most rows in a quarter.
pub(crate) const MAX_ROWS: usize = 16;

/// One row of a quarter. A queen in column bit `c` takes bit `c << sum_shift` of a placement's
/// `sums` and bit `c << diff_shift` of its `diffs`. Both quarters of a colour number them alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct QuarterRow {
    pub sum_shift: u32,
    pub diff_shift: u32,
}

/// The diagonals that some queens take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Diagonals {
    pub sums: u32,
    pub diffs: u32,
}

impl QuarterRow {
    /// The diagonals of a queen in the one column of the mask `column`.
    pub fn queen(self, column: u32) -> Diagonals {
        Diagonals { sums: column << self.sum_shift, diffs: column << self.diff_shift }
    }

    /// Those of `columns` in which this row is off the diagonals `taken`.
    pub fn safe(self, columns: u32, taken: Diagonals) -> u32 {
        columns & !(taken.sums >> self.sum_shift | taken.diffs >> self.diff_shift)
    }
}

impl Diagonals {
    pub fn with(self, other: Diagonals) -> Diagonals {
        Diagonals { sums: self.sums | other.sums, diffs: self.diffs | other.diffs }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Colour {
    White,
    Black,
}

impl Colour {
    /// The colour with more queens in `part`, or white if they have as many.
    pub fn heavy(part: &Part) -> Colour {
        if 2 * part.white_queens() >= part.n { Colour::White } else { Colour::Black }
    }

    pub fn other(self) -> Colour {
        match self {
            Colour::White => Colour::Black,
            Colour::Black => Colour::White,
        }
    }

    /// The queens of this colour on even columns, and on odd columns.
    pub fn queens(self, part: &Part) -> (u32, u32) {
        match self {
            Colour::White => (part.k + part.n % 2, part.k),
            Colour::Black => (part.n / 2 - part.k, part.n / 2 - part.k),
        }
    }

    /// What to XOR white's set of `lines` with to get this colour's.
    fn flip(self, lines: Lines) -> u32 {
        match self {
            Colour::White => 0,
            Colour::Black => lines.all(),
        }
    }
}

/// A colour's quarter on the even columns, within a tile. Its placements become bits of vectors.
pub(crate) struct Sliced {
    /// The rows of each row set, centre first.
    pub row_sets: Vec<Vec<QuarterRow>>,
    /// The columns of each lane.
    pub column_sets: Vec<u32>,
    /// For each row set, how many lanes have any weight.
    pub lanes: Vec<usize>,
}

/// A colour's quarter on the odd columns, within a tile. Its placements are taken one by one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Streamed {
    /// Sorted, so that sets with the same central rows stand together.
    pub row_sets: Vec<RowSet>,
    pub all_columns: u32,
    /// For each set of columns, its place among the tile's `y`, or `u16::MAX`.
    y_places: Vec<u16>,
    y_count: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RowSet {
    /// Centre first.
    pub rows: Vec<QuarterRow>,
    /// Its place in the tile.
    pub index: usize,
}

impl Streamed {
    /// The place in the tile of the column set that a placement uses, if it is in the tile.
    #[inline(always)]
    pub fn y_of(&self, columns: u32) -> Option<usize> {
        let y = usize::from(self.y_places[columns as usize]);
        (y < self.y_count).then_some(y)
    }

    pub fn y_count(&self) -> usize {
        self.y_count
    }

    pub fn queens(&self) -> usize {
        self.row_sets[0].rows.len()
    }
}

pub(crate) struct Quarters {
    pub sliced: Sliced,
    pub streamed: Streamed,
}

/// The two quarters of `colour`. White slices the rows `u` and streams `v`; black, on the rows that
/// white leaves, does the opposite.
pub(crate) fn quarters(part: &Part, tile: &Tile, colour: Colour) -> Quarters {
    let (even, odd) = lines(part.n);
    let us = (even, &part.us[tile.us.clone()]);
    let vs = (odd, &part.vs[tile.vs.clone()]);
    let (sliced_rows, streamed_rows) = match colour {
        Colour::White => (us, vs),
        Colour::Black => (vs, us),
    };
    let row_sets = |(lines, sets): (Lines, &[LineSet]), columns: Parity| -> Vec<Vec<QuarterRow>> {
        let row = |line: u32| {
            // A colour has every other diagonal, and a quarter every other column.
            let first = Crossing::at(part.n, Square::new(line, columns as u32));
            QuarterRow { sum_shift: first.sum / 2, diff_shift: first.diff / 2 }
        };
        let rows = |set: &LineSet| lines.centre_first(set.members ^ colour.flip(lines));
        sets.iter().map(|set| rows(set).into_iter().map(row).collect()).collect()
    };
    let xs = &part.xs[tile.xs.clone()];
    let lanes = |set: &LineSet| match colour {
        Colour::White => xs.partition_point(|x| x.key <= set.key),
        Colour::Black => xs.len(),
    };
    let sliced = Sliced {
        lanes: sliced_rows.1.iter().map(lanes).collect(),
        row_sets: row_sets(sliced_rows, Parity::Even),
        column_sets: xs.iter().map(|x| x.members ^ colour.flip(even)).collect(),
    };
    let indexed = row_sets(streamed_rows, Parity::Odd).into_iter().enumerate();
    let mut streamed_sets: Vec<RowSet> = indexed.map(|(index, rows)| RowSet { rows, index }).collect();
    streamed_sets.sort();
    let mut y_places = vec![u16::MAX; odd.all() as usize + 1];
    for (place, y) in (0..).zip(&part.ys[tile.ys.clone()]) {
        y_places[(y.members ^ colour.flip(odd)) as usize] = place;
    }
    let streamed =
        Streamed { row_sets: streamed_sets, all_columns: odd.all(), y_places, y_count: tile.ys.len() };
    Quarters { sliced, streamed }
}
