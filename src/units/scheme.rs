//! The kinds of unit, and the checkpoint format that records each.

use super::split::Split;
use crate::Board;

/// A released version of the checkpoint file. A file has the format of its scheme, so a new one
/// stands beside the old ones and never replaces them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    One = 1,
    Two = 2,
}

impl Format {
    pub const NEWEST: Format = Format::Two;
}

/// A way to cut a count into units. Once a release has written one to a checkpoint, it is frozen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheme {
    /// The naive search's: one unit for each square of the first row.
    FirstRow,
    /// Seeds by the queens of the first two rows, so that every unit lies in one branch. On an
    /// empty board this uses the mirror symmetry.
    RowSeeds,
    /// Seeds by the queens on the four edges, one of each class under all eight symmetries. That
    /// leaves far less to search, but a solution is no longer found in its own branch.
    EdgeSeeds,
    /// Tiles of the parity sum, with all eight symmetries.
    BoardTiles,
    /// Tiles of the parity sum whose white queens are in exactly these rows.
    RowSetTiles(u32),
    /// Tiles of the parity sum for a position, without symmetry.
    PositionTiles,
    /// Such tiles, each with a unit for every branch that shares it.
    BranchTiles(Split),
    /// Such tiles, each with a unit for every square that shares it.
    SquareTiles,
    /// Seeds that begin with a queen on one square of each class.
    SquareSeeds,
}

impl Scheme {
    /// `None` if no checkpoint records these units.
    pub fn format(self) -> Option<Format> {
        match self {
            Scheme::FirstRow | Scheme::RowSetTiles(_) => None,
            Scheme::RowSeeds | Scheme::EdgeSeeds | Scheme::BoardTiles => Some(Format::One),
            Scheme::PositionTiles | Scheme::BranchTiles(_) | Scheme::SquareTiles | Scheme::SquareSeeds => {
                Some(Format::Two)
            }
        }
    }

    /// Whether every unit lies within one branch of `split`.
    pub fn has_branches(self, split: Split) -> bool {
        self == Scheme::RowSeeds || matches!(self, Scheme::BranchTiles(own) if own.rows() >= split.rows())
    }

    /// Whether every unit is counted for one square.
    pub fn has_squares(self) -> bool {
        matches!(self, Scheme::SquareTiles | Scheme::SquareSeeds)
    }

    /// Whether it can cut up a board with queens or blocked squares.
    pub fn takes_positions(self) -> bool {
        match self {
            Scheme::FirstRow | Scheme::RowSeeds | Scheme::SquareSeeds => true,
            Scheme::PositionTiles | Scheme::BranchTiles(_) | Scheme::SquareTiles => true,
            Scheme::EdgeSeeds | Scheme::BoardTiles | Scheme::RowSetTiles(_) => false,
        }
    }
}

/// All that defines a count's units and their subtotals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Subject {
    pub board: Board,
    pub scheme: Scheme,
}

impl Subject {
    /// The solutions, from the `sum` of all the subtotals. A table of squares counts each solution
    /// once for every queen.
    pub fn solutions(&self, sum: u128) -> u128 {
        if self.scheme.has_squares() { sum / u128::from(self.board.n().max(1)) } else { sum }
    }
}
