//! The kinds of unit, and the methods that count them.

use std::fmt;

use super::split::Split;
use crate::{Board, MAX_N, Square, Turn, Variant, error::unknown_name};

/// How to count.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = crate::Error, parse_err_fn = unknown_name::<Method>)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Method {
    /// The fastest that fits the request.
    #[default]
    Auto,
    /// The textbook search on a two-dimensional board: the reference for the others.
    Naive,
    /// Bitboard backtracking, on many partial boards at a time.
    Backtrack,
    /// Joins the queens on white squares with those on black, without visiting the solutions.
    Parity,
    /// The same sum, in which a colour is joined once for all its shifts and reflections. It counts the total of
    /// an empty board.
    Shapes,
    /// Counts the solutions that a turn leaves unchanged, on the board as that turn folds it.
    Folded,
}

impl Method {
    /// Whether it multiplies the counts of the two colours, and so runs on a device and has tiles for a shard.
    pub(crate) fn splits_colours(self) -> bool {
        matches!(self, Method::Parity | Method::Shapes)
    }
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
    /// Seeds that begin with a queen on one square of each class.
    SquareSeeds,
    /// Tiles of the parity sum, with all eight symmetries.
    BoardTiles,
    /// The parity sum by the shapes of its rows, with all eight symmetries.
    BoardShapes,
    /// Tiles of the parity sum whose white queens are in exactly these rows.
    RowSetTiles(u32),
    /// Tiles of the parity sum for a position, without symmetry.
    PositionTiles,
    /// Such tiles, each with a unit for every branch that shares it.
    BranchTiles(Split),
    /// Such tiles, each with a unit for every square that shares it.
    SquareTiles,
    /// One unit for each level of the plain tree, whose subtotal is its nodes.
    Levels,
    /// One unit: the solutions that a turn leaves unchanged.
    Orbits(Turn),
    /// The same by white's rows, for a half turn; or by the first pairs of lines, for a quarter turn.
    Folded(Turn),
    /// One unit, for a position past N = 32.
    Wide,
}

impl Scheme {
    /// What a checkpoint's header calls it.
    pub fn name(self) -> &'static str {
        match self {
            Scheme::FirstRow => "first-row",
            Scheme::RowSeeds => "row-seeds",
            Scheme::EdgeSeeds => "edge-seeds",
            Scheme::SquareSeeds => "square-seeds",
            Scheme::BoardTiles => "board-tiles",
            Scheme::BoardShapes => "board-shapes",
            Scheme::RowSetTiles(_) => "row-set-tiles",
            Scheme::PositionTiles => "position-tiles",
            Scheme::BranchTiles(Split::OneRow) => "branch-tiles-1",
            Scheme::BranchTiles(Split::TwoRows) => "branch-tiles-2",
            Scheme::SquareTiles => "square-tiles",
            Scheme::Levels => "levels",
            Scheme::Orbits(_) => "turns",
            Scheme::Folded(Turn::Half) => "half-turns",
            Scheme::Folded(Turn::Quarter) => "quarter-turns",
            Scheme::Wide => "wide",
        }
    }

    /// The method that counts its units.
    pub fn method(self) -> Method {
        match self {
            Scheme::FirstRow => Method::Naive,
            Scheme::RowSeeds | Scheme::EdgeSeeds | Scheme::SquareSeeds => Method::Backtrack,
            Scheme::Levels | Scheme::Orbits(_) | Scheme::Wide => Method::Backtrack,
            Scheme::BoardTiles | Scheme::RowSetTiles(_) | Scheme::PositionTiles => Method::Parity,
            Scheme::BranchTiles(_) | Scheme::SquareTiles => Method::Parity,
            Scheme::BoardShapes => Method::Shapes,
            Scheme::Folded(_) => Method::Folded,
        }
    }

    /// The turn whose solutions it counts, if it counts only those.
    pub fn turn(self) -> Option<Turn> {
        if let Scheme::Orbits(turn) | Scheme::Folded(turn) = self { Some(turn) } else { None }
    }

    /// Whether its units are counted without vector instructions.
    pub fn is_scalar(self) -> bool {
        matches!(self, Scheme::FirstRow | Scheme::Orbits(_) | Scheme::Wide)
    }

    /// Whether every unit lies within one branch of `split`.
    pub fn has_branches(self, split: Split) -> bool {
        self == Scheme::RowSeeds || matches!(self, Scheme::BranchTiles(own) if own.rows() >= split.rows())
    }

    /// Whether every unit is counted for one square.
    pub fn has_squares(self) -> bool {
        matches!(self, Scheme::SquareTiles | Scheme::SquareSeeds)
    }

    /// Whether it serves the position and the variant of `board`.
    pub fn can_cut(self, board: &Board) -> bool {
        let needs_empty = matches!(
            self,
            Scheme::EdgeSeeds
                | Scheme::BoardTiles
                | Scheme::BoardShapes
                | Scheme::RowSetTiles(_)
                | Scheme::Levels
                | Scheme::Orbits(_)
                | Scheme::Folded(_)
        );
        (board.is_empty() || !needs_empty)
            && (board.variant() == Variant::Plain
                || matches!(self.method(), Method::Naive | Method::Backtrack))
            && (self == Scheme::Wide || board.n() <= self.turn().map_or(MAX_N, Turn::largest_n))
    }

    /// A bound on the bytes for listing its units on a board of size `n`, which comes before any budget.
    pub fn bytes_to_list(self, n: u32) -> u64 {
        let many_from = match self {
            Scheme::BranchTiles(_) | Scheme::SquareTiles | Scheme::SquareSeeds => 20,
            Scheme::RowSeeds | Scheme::EdgeSeeds | Scheme::PositionTiles => 22,
            Scheme::BoardTiles | Scheme::BoardShapes => 26,
            Scheme::FirstRow
            | Scheme::RowSetTiles(_)
            | Scheme::Levels
            | Scheme::Orbits(_)
            | Scheme::Folded(_)
            | Scheme::Wide => u32::MAX,
        };
        if n >= many_from { 400 << 20 } else { 32 << 20 }
    }
}

/// All that defines a count's units and their subtotals. It displays as in a checkpoint's header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Subject {
    pub board: Board,
    pub scheme: Scheme,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Subject { board, scheme } = self;
        let list =
            |squares: &[Square]| if squares.is_empty() { "-".to_owned() } else { board.names(squares) };
        write!(f, "n={} method={} scheme={} ", board.n(), scheme.method(), scheme.name())?;
        write!(
            f,
            "queens={} blocked={} variant={}",
            list(board.queens()),
            list(board.blocked()),
            board.variant()
        )
    }
}
