//! The units of one count.

use std::{collections::HashMap, sync::Arc};

use super::{
    cases::class_of,
    dealing::{Dealing, Rank},
    folded::{HalfTurnUnits, LinePairing},
    parity::{Shapes, Tiles, Unit},
    scheme::{Scheme, Subject},
    seeds::Seeds,
    share::Share,
};
use crate::{Error, Square, Turn, board::Position};

/// They are numbered from 0. Clones share one list.
#[derive(Clone)]
pub(crate) struct Units {
    pub subject: Subject,
    pub listing: Listing,
}

#[derive(Clone)]
pub(crate) enum Listing {
    Seeds(Arc<Seeds>),
    Tiles(Arc<Tiles>),
    Shapes(Arc<Shapes>),
    /// So many, of which the scheme says all.
    Numbered(usize),
}

impl Units {
    /// # Errors
    /// If the board is too large, or its queens attack each other.
    pub fn of(subject: Subject) -> Result<Units, Error> {
        let (n, position) = (subject.board.n(), || Position::of(&subject.board));
        let listing = match subject.scheme {
            Scheme::RowSeeds => Listing::Seeds(Seeds::by_rows(position()?).into()),
            Scheme::EdgeSeeds => Listing::Seeds(Seeds::by_edges(position()?).into()),
            Scheme::SquareSeeds => Listing::Seeds(Seeds::by_squares(position()?).into()),
            Scheme::BoardTiles => Listing::Tiles(Tiles::of_board(n).into()),
            Scheme::BoardShapes => Listing::Shapes(Shapes::of_board(n).into()),
            Scheme::RowSetTiles(rows) => Listing::Tiles(Tiles::of_row_set(n, rows).into()),
            Scheme::PositionTiles => Listing::Tiles(Tiles::of_position(position()?).into()),
            Scheme::BranchTiles(split) => Listing::Tiles(Tiles::of_branches(position()?, split).into()),
            Scheme::SquareTiles => Listing::Tiles(Tiles::of_squares(position()?).into()),
            Scheme::FirstRow => Listing::Numbered(n.max(1) as usize),
            Scheme::Levels => Listing::Numbered(n as usize + 1),
            Scheme::Folded(Turn::Half) => Listing::Numbered(HalfTurnUnits { n }.len()),
            Scheme::Folded(Turn::Quarter) => Listing::Numbered(LinePairing::units(n).len()),
            Scheme::Orbits(_) | Scheme::Wide => Listing::Numbered(1),
        };
        Ok(Units { subject, listing })
    }

    pub fn len(&self) -> usize {
        match &self.listing {
            Listing::Seeds(seeds) => seeds.list.len(),
            Listing::Tiles(tiles) => tiles.list.len(),
            Listing::Shapes(shapes) => shapes.list.len(),
            Listing::Numbered(units) => *units,
        }
    }

    /// In order.
    pub fn of_share(&self, share: &Share) -> Vec<usize> {
        if *share == Share::WHOLE {
            (0..self.len()).collect()
        } else {
            self.dealing(share).units_of(share.shard)
        }
    }

    /// The dealing that `share` is of.
    pub fn dealing(&self, share: &Share) -> Dealing {
        let mut ranks: Vec<Rank> = (0..self.len()).map(|unit| self.rank(unit)).collect();
        if let (Listing::Tiles(tiles), true) = (&self.listing, share.shard.owns_tiles()) {
            let mut firsts = HashMap::new();
            for (unit, rank) in ranks.iter_mut().enumerate() {
                rank.bundle = *firsts.entry(tiles.bundle_of(unit)).or_insert(unit);
            }
        }
        Dealing::new(ranks, share)
    }

    /// What the units have in common whose plans are the same, on a CPU or `on_devices`.
    pub fn plans_of(&self, unit: usize, on_devices: bool) -> [usize; 3] {
        match &self.listing {
            Listing::Tiles(tiles) if on_devices => tiles.bundle_of(unit),
            Listing::Tiles(tiles) => tiles.rows_of(unit),
            _ => [unit, 0, 0],
        }
    }

    pub(super) fn rank(&self, unit: usize) -> Rank {
        match &self.listing {
            Listing::Seeds(seeds) => {
                Rank { class: 0, size: seeds.position(unit).open_squares().into(), bundle: unit }
            }
            Listing::Tiles(tiles) => {
                let Unit { part, tile, .. } = &tiles.list[unit];
                Rank { class: *part, size: tile.tuples(), bundle: tiles.tile_of(unit) }
            }
            Listing::Shapes(shapes) => {
                Rank { class: shapes.list[unit].part, size: shapes.get(unit).size(), bundle: unit }
            }
            // The bits of its number are white's outer rows.
            Listing::Numbered(_) if self.subject.scheme == Scheme::Folded(Turn::Half) => {
                Rank { class: unit.count_ones() as usize, size: 0, bundle: unit }
            }
            Listing::Numbered(_) => Rank { class: 0, size: 0, bundle: unit },
        }
    }

    /// The column of the queen that every solution of `unit` has in `row`, if its scheme has branches.
    pub fn column(&self, unit: usize, row: u32) -> Option<u32> {
        match &self.listing {
            Listing::Seeds(seeds) => seeds.list[unit].column(row),
            Listing::Tiles(tiles) => {
                tiles.case(unit).queens.iter().find(|queen| queen.row == row).map(|queen| queen.column)
            }
            Listing::Shapes(_) | Listing::Numbered(_) => None,
        }
    }

    /// Gives the class of squares that a unit is counted for, if its scheme has squares.
    pub fn classes(&self) -> impl Fn(usize) -> Vec<Square> {
        let board = &self.subject.board;
        let symmetries = Position::of(board).map_or_else(|_| Vec::new(), |base| base.symmetries());
        move |unit| {
            let square = match &self.listing {
                Listing::Seeds(seeds) => seeds.list[unit].square(),
                Listing::Tiles(tiles) => tiles.case(unit).last_queen(),
                Listing::Shapes(_) | Listing::Numbered(_) => None,
            };
            square.map_or_else(Vec::new, |square| class_of(board.n(), square, &symmetries))
        }
    }

    /// The solutions that some units' `subtotals` stand for. Those of all the shards add up to the total.
    pub fn solutions(&self, subtotals: impl Iterator<Item = (usize, u128)>) -> u128 {
        let (n, scheme) = (self.subject.board.n(), self.subject.scheme);
        if scheme.has_squares() && n > 0 {
            // The table has each solution once in every row.
            let class_of = self.classes();
            let in_first_row = |(unit, subtotal)| {
                let class = class_of(unit);
                subtotal / class.len() as u128 * class.iter().filter(|square| square.row == 0).count() as u128
            };
            return subtotals.map(in_first_row).sum();
        }
        let counts = |&(unit, _): &(usize, u128)| scheme != Scheme::Levels || unit == n as usize;
        subtotals.filter(counts).map(|(_, subtotal)| subtotal).sum()
    }
}
