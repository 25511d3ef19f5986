//! What is summed. A count is cut into *units*, whose subtotals add up to it, which checkpoints
//! record and which shards own.
//!
//! Nothing here depends on the machine or on how a unit is counted. All of it is frozen by the
//! checkpoint formats: docs/checkpoints.md defines it, and tests/data holds it still.

pub(crate) mod cases;
mod dealing;
pub(crate) mod parity;
mod scheme;
pub(crate) mod seeds;
mod shard;
mod split;

use std::collections::HashMap;

pub(crate) use dealing::Dealing;
use dealing::Rank;
use parity::Tiles;
pub(crate) use scheme::{Format, Scheme, Subject};
use seeds::Seeds;
pub use shard::Shard;
pub use split::Split;

use crate::{Board, Error, Square, board::Position};

/// The units of one count, numbered from 0.
pub(crate) enum Units {
    /// One for each square of the first row.
    FirstRow(Board),
    Seeds(Box<Seeds>),
    Tiles(Tiles),
}

impl Units {
    /// # Errors
    /// If the board is too large, or its queens attack each other.
    pub fn of(subject: &Subject) -> Result<Units, Error> {
        let position = Position::of(&subject.board)?;
        Ok(match subject.scheme {
            Scheme::FirstRow => Units::FirstRow(subject.board.clone()),
            Scheme::RowSeeds => Units::Seeds(Seeds::by_rows(position).into()),
            Scheme::EdgeSeeds => Units::Seeds(Seeds::by_edges(position).into()),
            Scheme::BoardTiles => Units::Tiles(Tiles::of_board(position.n)),
            Scheme::RowSetTiles(rows) => Units::Tiles(Tiles::of_row_set(position.n, rows)),
            Scheme::PositionTiles => Units::Tiles(Tiles::of_position(position)),
            Scheme::BranchTiles(split) => Units::Tiles(Tiles::of_branches(position, split)),
            Scheme::SquareTiles => Units::Tiles(Tiles::of_squares(position)),
            Scheme::SquareSeeds => Units::Seeds(Seeds::by_squares(position).into()),
        })
    }

    pub fn len(&self) -> usize {
        match self {
            Units::FirstRow(board) => board.n().max(1) as usize,
            Units::Seeds(seeds) => seeds.list.len(),
            Units::Tiles(tiles) => tiles.list.len(),
        }
    }

    pub fn all(&self) -> Vec<usize> {
        (0..self.len()).collect()
    }

    /// The units of `shard`, in order.
    pub fn of_shard(&self, shard: Shard) -> Vec<usize> {
        if shard == Shard::WHOLE { self.all() } else { self.dealing(shard.owns_tiles()).units_of(shard) }
    }

    /// With `whole_tiles`, units that share plans are dealt together.
    pub fn dealing(&self, whole_tiles: bool) -> Dealing {
        let mut ranks: Vec<Rank> = (0..self.len()).map(|unit| self.rank(unit)).collect();
        if let (Units::Tiles(tiles), true) = (self, whole_tiles) {
            let mut firsts = HashMap::new();
            for (unit, rank) in ranks.iter_mut().enumerate() {
                rank.bundle = *firsts.entry(tiles.bundle_of(unit)).or_insert(unit);
            }
        }
        Dealing::new(ranks)
    }

    pub fn rank(&self, unit: usize) -> Rank {
        match self {
            Units::FirstRow(_) => Rank { class: 0, size: 0, bundle: unit },
            Units::Seeds(seeds) => {
                Rank { class: 0, size: seeds.position(unit).open_squares().into(), bundle: unit }
            }
            Units::Tiles(tiles) => {
                let parity::Unit { part, tile, .. } = &tiles.list[unit];
                Rank { class: *part, size: tile.tuples(), bundle: tiles.tile_of(unit) }
            }
        }
    }

    /// The column of the queen that every solution of `unit` has in `row`, if the unit fixes one.
    pub fn column(&self, unit: usize, row: u32) -> Option<u32> {
        match self {
            Units::FirstRow(_) => (row == 0).then_some(unit as u32),
            Units::Seeds(seeds) => seeds.list[unit].column(row),
            Units::Tiles(tiles) => {
                tiles.case(unit).queens.iter().find(|queen| queen.row == row).map(|queen| queen.column)
            }
        }
    }

    /// The square that `unit` is counted for, if its scheme has squares.
    pub fn square(&self, unit: usize) -> Option<Square> {
        match self {
            Units::FirstRow(_) => None,
            Units::Seeds(seeds) => seeds.list[unit].square(),
            Units::Tiles(tiles) => tiles.case(unit).last_queen(),
        }
    }
}
