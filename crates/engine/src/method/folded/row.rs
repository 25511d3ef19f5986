//! The squares of one colour in one row of the board as a half turn folds it.
//!
//! A queen and her image under a half turn take two rows at one distance from the centre, and two such
//! columns. Each such pair is a *line*, and here line 0 is the outermost. In this file and those that use it,
//! "row" and "column" mean such lines, and a set of them is a mask with a bit for each.
//!
//! A row and a column meet in four real squares, which the turn pairs up. So a queen has two ways to take
//! them: in the upper row she is on the left or on the right *side*. A square is white if its row + column is
//! even.
//!
//! - On an even board, one of the two sides is white and the other black. So a colour has one square in every
//!   column.
//! - On an odd board, both sides have one colour. So a colour has two squares in every second column.
//!
//! The two queens take their diagonals on both sides of the centre, so a diagonal is known by its kind
//! (rising or falling) and its distance from the centre. [`diagonal_mask`] gives each a bit.

use crate::{
    board::{Turn, all_lines, members},
    units::folded::{EVEN_LINES, distances},
};

/// The number of lines of the largest board whose half turns can be counted.
pub(super) const MAX_LINES: usize = Turn::Half.largest_n() as usize / 2;

/// The mask of a diagonal that every placement has taken from the start. A square that can have no queen is
/// put on it, and not left out, so that loops have the same length for every set of columns.
pub(super) const BARRED: u64 = 1;

/// The squares of one colour in one folded row.
#[derive(Clone, PartialEq)]
pub(super) struct FoldedRow {
    /// The columns in which the row has a square of its colour. Two rows of one search must reach the same
    /// columns or share none, and those that reach the same must follow each other.
    pub reach: u32,
    /// The squares on the two sides of the centre. An even board uses only the first. The second must have
    /// the same columns as the first, or none.
    pub sides: [Side; 2],
    /// The least set of columns that the row [wants](FoldedRow::wants).
    pub least_wanted: u32,
    /// The greatest set of columns that the row [wants](FoldedRow::wants).
    pub greatest_wanted: u32,
}

/// Some squares of a [`FoldedRow`], at most one in each column.
#[derive(Clone, PartialEq)]
pub(super) struct Side {
    /// The columns that have a square.
    pub columns: u32,
    /// For each column, the mask of its square's two diagonals, or else [`BARRED`].
    pub diagonals: [u64; MAX_LINES],
}

impl FoldedRow {
    /// Returns the white or the black squares of this `line` of rows on an `n` x `n` board.
    pub fn new(n: u32, is_white: bool, line: u32) -> FoldedRow {
        let lines = n / 2;
        let is_odd = n % 2 == 1;
        let reach = if is_odd {
            let own_parity = if line.is_multiple_of(2) == is_white { EVEN_LINES } else { !EVEN_LINES };
            all_lines(lines) & own_parity
        } else {
            all_lines(lines)
        };
        let mut sides = [
            Side { columns: reach, diagonals: [BARRED; MAX_LINES] },
            Side { columns: if is_odd { reach } else { 0 }, diagonals: [BARRED; MAX_LINES] },
        ];
        // The row's own column stays barred: a queen there is on a main diagonal, and attacks her image.
        for column in members(reach & !(1 << line)) {
            // `distances` numbers the lines from the centre.
            let [near, far] = distances(n, lines - 1 - line, lines - 1 - column);
            // The two sides are mirror images, and the mirror swaps the kinds of diagonal.
            sides[0].diagonals[column as usize] = diagonal_mask(is_odd, near, far);
            sides[1].diagonals[column as usize] = diagonal_mask(is_odd, far, near);
        }
        FoldedRow { reach, sides, least_wanted: 0, greatest_wanted: reach }
    }

    /// Returns whether a `set` of columns is worth listing once this row has its queen. Only its columns in
    /// the row's reach matter, and they are compared as a number. A new row wants every set.
    #[inline(always)]
    pub fn wants(&self, set: u32) -> bool {
        (self.least_wanted..=self.greatest_wanted).contains(&(set & self.reach))
    }
}

/// Returns the mask of a square's two diagonals, given the distance from the centre of the one of each kind.
/// Both distances are above 0, so the mask does not include [`BARRED`].
fn diagonal_mask(is_odd_board: bool, one_kind: u32, other_kind: u32) -> u64 {
    if is_odd_board {
        // All the distances of one colour have the same parity. So one kind gets the even bits, and the other
        // the odd bits.
        1 << one_kind.next_multiple_of(2) | 2 << other_kind.next_multiple_of(2)
    } else {
        // Within a colour, the parity of a distance already tells the kind. So the distance alone is the bit,
        // and both colours have the same masks.
        1 << one_kind | 1 << other_kind
    }
}
