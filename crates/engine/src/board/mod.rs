//! Defines squares, boards and solutions, their symmetries, and who attacks whom.
//!
//! A board comes in three forms:
//!
//! - A [`Board`] is what a user gives: any queens and blocked squares, at nearly any size. Its queens may
//!   even attack each other, and [`Board::check`] tells.
//! - A [`Position`] is what the searches work on: bit masks of the squares that are still open.
//! - A [`Solution`] is N queens that are known not to attack each other.
//!
//! Rows and columns count from 0 at the top left. A *line* is a row, a column or a diagonal. A set of rows or
//! of columns is often held as a *mask*, in which bit i stands for line i.

mod attack;
mod masks;
mod position;
#[cfg(feature = "serde")]
mod serialize;
mod solution;
mod square;
mod symmetry;
mod turn;
mod variant;
mod verdict;

pub(crate) use attack::{
    Crossing, PlainRule, Rule, SuperqueensRule, Taken, Threats, ToroidalRule, knight_moves_down, with_rule,
};
pub(crate) use masks::Scalar;
pub use position::Position;
pub use solution::Solution;
pub use square::Square;
pub(crate) use square::{file_name, file_number};
pub(crate) use symmetry::Symmetry;
pub use turn::Turn;
pub use variant::Variant;
pub use verdict::Verdict;

use crate::error::Error;

/// The size of the largest empty board that can be counted or listed.
pub const MAX_N: u32 = 32;
/// The size of the largest empty torus that can be counted.
pub const MAX_TORUS_N: u32 = 35;
/// The size of the largest board with queens or blocked squares that can be counted, listed or completed.
pub const MAX_POSITION_N: u32 = 64;
/// The size of the largest board that can be constructed, read or checked.
pub const MAX_BOARD_N: u32 = 10_000_000;

/// A square board with any number of queens and blocked squares.
///
/// ```
/// use queens::{Board, Square};
///
/// let mut board = Board::new(4)?;
/// board.add_queen(Square::new(0, 0))?;
/// board.add_queen(Square::new(2, 2))?;
/// assert_eq!(board.check().attacks, [(Square::new(0, 0), Square::new(2, 2))]);
/// # Ok::<(), queens::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    n: u32,
    /// The squares that have a queen, sorted and without repeats.
    queens: Vec<Square>,
    /// The squares that must stay empty, sorted and without repeats. None of them has a queen.
    blocked: Vec<Square>,
    variant: Variant,
}

impl Board {
    /// Returns an empty `n` x `n` board, for plain queens.
    ///
    /// # Errors
    /// Fails if `n` is over [`MAX_BOARD_N`].
    pub fn new(n: u32) -> Result<Board, Error> {
        if n > MAX_BOARD_N {
            return Err(Error::invalid(format!("a board has at most {MAX_BOARD_N} rows, not {n}")));
        }
        Ok(Board { n, queens: Vec::new(), blocked: Vec::new(), variant: Variant::Plain })
    }

    /// Returns the board that has a queen in each row, in these `columns` from the top row down. It is for
    /// plain queens, who may attack each other.
    ///
    /// # Errors
    /// Fails if there are more than [`MAX_BOARD_N`] columns, or if one is off the board.
    pub fn from_columns(columns: &[u32]) -> Result<Board, Error> {
        let mut board = Board::new(columns.len().try_into().unwrap_or(u32::MAX))?;
        let queens = columns.iter().enumerate().map(|(row, &column)| Square::new(row as u32, column));
        if let Some(off_the_board) = queens.clone().find(|queen| queen.column >= board.n) {
            // This fails, with the usual message.
            board.add_queen(off_the_board)?;
        }
        board.queens = queens.collect();
        Ok(board)
    }

    /// Returns the board with queens that attack as in `variant`.
    #[must_use]
    pub fn with_variant(self, variant: Variant) -> Board {
        Board { variant, ..self }
    }

    /// Returns how the queens attack when the board is checked, completed, listed or counted.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// Combines the size `n`, the optional `position` and the `variant` of a request into one board.
    ///
    /// A position has a variant of its own. Plain is the default of both, so it gives way to any other
    /// variant.
    ///
    /// # Errors
    /// Fails if `n` is too large or is not the position's size, or if the variants differ and neither is
    /// plain.
    #[doc(hidden)]
    pub fn from_request(n: u32, position: Option<&Board>, variant: Variant) -> Result<Board, Error> {
        let board = match position {
            Some(position) => position.clone(),
            None => Board::new(n)?,
        };
        if board.n != n {
            return Err(Error::invalid(format!("N is {n}, but the board is {0} x {0}", board.n)));
        }
        if variant == Variant::Plain {
            return Ok(board);
        }
        let own = board.variant;
        if own != Variant::Plain && own != variant {
            return Err(Error::invalid(format!("the variant is {variant}, but the board's is {own}")));
        }
        Ok(board.with_variant(variant))
    }

    /// Returns the number of rows, which is also the number of columns.
    pub fn n(&self) -> u32 {
        self.n
    }

    /// Returns the squares that have a queen, row by row and from the left.
    pub fn queens(&self) -> &[Square] {
        &self.queens
    }

    /// Returns the squares that must stay empty, row by row and from the left.
    pub fn blocked(&self) -> &[Square] {
        &self.blocked
    }

    /// Returns the chess names that `squares` have on this board, separated by commas, as in `a8,c3`.
    pub fn names(&self, squares: &[Square]) -> String {
        squares.iter().map(|square| square.algebraic(self.n)).collect::<Vec<_>>().join(",")
    }

    /// Returns whether the board has no queen and no blocked square.
    pub fn is_empty(&self) -> bool {
        self.queens.is_empty() && self.blocked.is_empty()
    }

    /// Returns the first row in which every square is blocked, if there is one. Such a board has no solution,
    /// and may come from a drawing in which `#` was meant as an empty square.
    pub fn wholly_blocked_row(&self) -> Option<u32> {
        let mut rows = self.blocked.chunk_by(|a, b| a.row == b.row);
        rows.find(|row| row.len() == self.n as usize).map(|row| row[0].row)
    }

    /// Returns whether the board is *wide*: it has queens or blocked squares, and its size is over [`MAX_N`]
    /// but at most [`MAX_POSITION_N`]. Only the search in `search::wide` can take such a board.
    #[doc(hidden)]
    pub fn is_wide(&self) -> bool {
        (MAX_N + 1..=MAX_POSITION_N).contains(&self.n) && !self.is_empty()
    }

    /// Checks that none of the board's queens attacks another, which every search needs at its start.
    ///
    /// # Errors
    /// Fails if some do, and names the first few pairs.
    #[doc(hidden)]
    pub fn check_no_attacks(&self) -> Result<(), Error> {
        let verdict = self.check();
        if verdict.attacks.is_empty() {
            return Ok(());
        }
        Err(Error::invalid_squares(|numbering| {
            format!("the given queens attack each other: {}", verdict.describe_attacks(numbering))
        }))
    }

    /// Puts a queen on `square`, whether or not she is attacked there.
    ///
    /// # Errors
    /// Fails if the square is off the board or blocked.
    pub fn add_queen(&mut self, square: Square) -> Result<(), Error> {
        insert_square(self.n, square, &mut self.queens, &self.blocked)
    }

    /// Blocks `square`. Queens attack through it, but none may stand on it.
    ///
    /// # Errors
    /// Fails if the square is off the board or has a queen.
    pub fn block(&mut self, square: Square) -> Result<(), Error> {
        insert_square(self.n, square, &mut self.blocked, &self.queens)
    }
}

/// Inserts `square` into the sorted list `squares`, unless it is there already.
///
/// # Errors
/// Fails if the square is off the `n` x `n` board, or is in the sorted list `excluded`.
fn insert_square(
    n: u32,
    square: Square,
    squares: &mut Vec<Square>,
    excluded: &[Square],
) -> Result<(), Error> {
    let refuse = |problem: &str| {
        Err(Error::invalid_squares(|numbering| format!("{} {problem}", square.row_and_column(numbering))))
    };
    if square.row >= n || square.column >= n {
        return refuse(&format!("is off the {n} x {n} board"));
    }
    if excluded.binary_search(&square).is_ok() {
        return refuse("cannot both hold a queen and be blocked");
    }
    // Squares that come in order are appended without a search, in constant time each.
    if squares.last().is_none_or(|&last| last < square) {
        squares.push(square);
    } else if let Err(at) = squares.binary_search(&square) {
        squares.insert(at, square);
    }
    Ok(())
}

/// Checks that a row of an `n` x `n` board fits the 32-bit masks of the searches.
///
/// # Errors
/// Fails if `n` is over [`MAX_N`].
pub fn check_searchable(n: u32) -> Result<(), Error> {
    if n > MAX_N {
        return Err(Error::invalid(format!(
            "N runs from 0 to {MAX_N}, not {n}; a board with given queens or blocked squares may have N up to \
             {MAX_POSITION_N}, to be solved, listed or counted in total"
        )));
    }
    Ok(())
}

/// Returns the mask of all `n` rows or columns of a board, for `n` up to 32.
pub fn all_lines(n: u32) -> u32 {
    ((1u64 << n) - 1) as u32
}

/// Returns each set bit of `mask` as a mask of its own, lowest first.
pub(crate) fn bits(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = mask & mask.wrapping_neg();
        mask ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// Returns the index of each set bit of `mask`, lowest first.
pub(crate) fn members(mask: u32) -> impl Iterator<Item = u32> {
    bits(mask).map(u32::trailing_zeros)
}
