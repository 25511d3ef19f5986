//! The list of one count's units, and what the rest of the program asks about them.
//!
//! A *unit* is a numbered piece of a count, and its *subtotal* is what it adds. The count's [`Scheme`]
//! decides what the units are. [`Units`] hides the differences between schemes from the code that deals units
//! to shards, hands them to workers and adds them up. docs/checkpoints.md defines the units that a checkpoint
//! can record.

use std::{collections::HashMap, sync::Arc};

use super::{
    cases::class_of,
    dealing::{Dealing, Rank},
    folded::{HalfTurnUnits, LinePairing},
    parity::{Shapes, Tiles, Unit},
    scheme::{Scheme, Subject},
    seeds::Seeds,
    share::Share,
    torus::TorusUnits,
};
use crate::{
    board::{Position, Square, Turn},
    error::Error,
};

/// The units of one count, numbered from 0. Cloning is cheap, since clones share one list.
#[derive(Clone)]
pub struct Units {
    /// The board and the scheme that define the units.
    pub subject: Subject,
    /// What each unit is.
    pub listing: Listing,
}

/// The units themselves. There is a variant for each family of schemes that share a back end.
#[derive(Clone)]
pub enum Listing {
    /// Each unit is a partial board from which backtracking goes on.
    Seeds(Arc<Seeds>),
    /// Each unit is a tile of the parity sum.
    Tiles(Arc<Tiles>),
    /// Each unit is a group of row shapes of the parity sum.
    Shapes(Arc<Shapes>),
    /// Each unit is a block of white's row sets, on the board as a half turn folds it.
    HalfTurns(HalfTurnUnits),
    /// Each unit is one way to pair the outermost lines, on the board as a quarter turn folds it.
    QuarterTurns {
        /// How many units there are.
        units: usize,
    },
    /// Each unit is a class of a torus's triples of queens, or a part of one.
    Triples(Arc<TorusUnits>),
    /// Each unit is a column of the first row's queen, for the naive search.
    FirstRow,
    /// Unit `i` is level `i` of the search tree, and its subtotal is the number of nodes there.
    Levels,
    /// The one unit is the scalar search for the solutions that this turn leaves unchanged.
    Orbits(Turn),
    /// The one unit is the search of a position past N = 32.
    Wide,
}

// Every `match` here names every family, so that the compiler asks each of these questions of a new one.
#[deny(clippy::wildcard_enum_match_arm)]
impl Units {
    /// Lists the units of `subject`.
    ///
    /// # Errors
    /// Fails if the scheme starts from the board's position, and the board is too large for that or its
    /// queens attack each other.
    pub fn new(subject: Subject) -> Result<Units, Error> {
        let n = subject.board.n();
        let position = || Position::from_board(&subject.board);
        let listing = match subject.scheme {
            Scheme::RowSeeds => Listing::Seeds(Seeds::by_rows(position()?).into()),
            Scheme::EdgeSeeds => Listing::Seeds(Seeds::by_edges(position()?).into()),
            Scheme::SquareSeeds => Listing::Seeds(Seeds::by_squares(position()?).into()),
            Scheme::BoardTiles => Listing::Tiles(Tiles::for_board(n).into()),
            Scheme::BoardShapes => Listing::Shapes(Shapes::for_board(n).into()),
            Scheme::RowSetTiles(rows) => Listing::Tiles(Tiles::for_row_set(n, rows).into()),
            Scheme::PositionTiles => Listing::Tiles(Tiles::for_position(position()?).into()),
            Scheme::BranchTiles(split) => Listing::Tiles(Tiles::for_branches(position()?, split).into()),
            Scheme::SquareTiles => Listing::Tiles(Tiles::for_squares(position()?).into()),
            Scheme::FirstRow => Listing::FirstRow,
            Scheme::Levels => Listing::Levels,
            Scheme::Folded(Turn::Half) => Listing::HalfTurns(HalfTurnUnits { n }),
            Scheme::Folded(Turn::Quarter) => Listing::QuarterTurns { units: LinePairing::units(n).len() },
            Scheme::Orbits(turn) => Listing::Orbits(turn),
            Scheme::Wide => Listing::Wide,
            Scheme::TorusTriples => Listing::Triples(TorusUnits::new(n).into()),
        };
        Ok(Units { subject, listing })
    }

    /// Returns the number of units.
    #[expect(clippy::len_without_is_empty, reason = "a count without units needs no special case")]
    pub fn len(&self) -> usize {
        let n = self.subject.board.n() as usize;
        match &self.listing {
            Listing::Seeds(seeds) => seeds.list.len(),
            Listing::Tiles(tiles) => tiles.list.len(),
            Listing::Shapes(shapes) => shapes.list.len(),
            Listing::HalfTurns(half_turns) => half_turns.len(),
            Listing::QuarterTurns { units } => *units,
            Listing::Triples(torus) => torus.list.len(),
            Listing::FirstRow => n.max(1),
            Listing::Levels => n + 1,
            Listing::Orbits(_) | Listing::Wide => 1,
        }
    }

    /// Returns the units that belong to `share`, in rising order.
    pub fn in_share(&self, share: &Share) -> Vec<usize> {
        if *share == Share::WHOLE {
            (0..self.len()).collect()
        } else {
            self.dealing(share).units_of(share.shard)
        }
    }

    /// Deals the units to all the shards of which `share` is one.
    pub fn dealing(&self, share: &Share) -> Dealing {
        let mut ranks: Vec<Rank> = (0..self.len()).map(|unit| self.rank(unit)).collect();
        if let Listing::Tiles(tiles) = &self.listing
            && share.shard.owns_tiles()
        {
            // Such a shard gets whole row groups, so each of those becomes one lot.
            let mut first_units = HashMap::new();
            for (unit, rank) in ranks.iter_mut().enumerate() {
                rank.lot = *first_units.entry(tiles.row_group_of(unit)).or_insert(unit);
            }
        }
        Dealing::new(ranks, share)
    }

    /// Returns a key that is equal for the units which share their plans, on the CPU or `on_devices`. A
    /// worker that gets those units together builds the plans only once.
    ///
    /// A *plan* lists the placements of a streamed quarter (docs/methods.md). Only tiles are matched up here:
    /// any other unit has a key of its own.
    pub fn plan_key(&self, unit: usize, on_devices: bool) -> [usize; 3] {
        use Listing::*;
        match &self.listing {
            Tiles(tiles) if on_devices => tiles.row_group_of(unit),
            Tiles(tiles) => tiles.rows_of(unit),
            Seeds(_)
            | Shapes(_)
            | HalfTurns(_)
            | QuarterTurns { .. }
            | Triples(_)
            | FirstRow
            | Levels
            | Orbits(_)
            | Wide => [unit, 0, 0],
        }
    }

    /// Returns what decides the turn of `unit` when the units are dealt to shards.
    pub(super) fn rank(&self, unit: usize) -> Rank {
        match &self.listing {
            Listing::Seeds(seeds) => {
                Rank { class: 0, size: seeds.position(unit).open_squares().into(), lot: unit }
            }
            Listing::Tiles(tiles) => {
                let Unit { part, tile, .. } = &tiles.list[unit];
                Rank { class: *part, size: tile.tuples(), lot: tiles.tile_of(unit) }
            }
            Listing::Shapes(shapes) => {
                Rank { class: shapes.list[unit].part, size: shapes.get(unit).size(), lot: unit }
            }
            // The bits of the unit's number are lines that white has in all of the unit's row sets.
            Listing::HalfTurns(_) => Rank { class: unit.count_ones() as usize, size: 0, lot: unit },
            Listing::Triples(torus) => Rank { class: torus.list[unit].class, size: 0, lot: unit },
            Listing::QuarterTurns { .. }
            | Listing::FirstRow
            | Listing::Levels
            | Listing::Orbits(_)
            | Listing::Wide => Rank { class: 0, size: 0, lot: unit },
        }
    }

    /// Returns the column of the queen that `unit` puts in `row`, if it puts one there. In a scheme that has
    /// branches, that tells which branch the unit is counted for.
    pub fn column(&self, unit: usize, row: u32) -> Option<u32> {
        use Listing::*;
        match &self.listing {
            Seeds(seeds) => seeds.list[unit].column(row),
            Tiles(tiles) => {
                tiles.case(unit).queens.iter().find(|queen| queen.row == row).map(|queen| queen.column)
            }
            Shapes(_)
            | HalfTurns(_)
            | QuarterTurns { .. }
            | Triples(_)
            | FirstRow
            | Levels
            | Orbits(_)
            | Wide => None,
        }
    }

    /// Returns a function from a unit to the symmetry class of squares that it is counted for. The result
    /// means something only if the scheme [has squares](Scheme::has_squares).
    pub fn classes(&self) -> impl Fn(usize) -> Vec<Square> {
        let board = &self.subject.board;
        let symmetries = Position::from_board(board).map_or_else(|_| Vec::new(), |base| base.symmetries());
        move |unit| {
            use Listing::*;
            let square = match &self.listing {
                Seeds(seeds) => seeds.list[unit].square(),
                Tiles(tiles) => tiles.case(unit).last_queen(),
                Shapes(_)
                | HalfTurns(_)
                | QuarterTurns { .. }
                | Triples(_)
                | FirstRow
                | Levels
                | Orbits(_)
                | Wide => None,
            };
            square.map_or_else(Vec::new, |square| class_of(board.n(), square, &symmetries))
        }
    }

    /// Returns the number of solutions that `subtotals` stand for, each of which is a unit with its subtotal.
    /// The results for all the shards of a count add up to its total.
    pub fn solutions(&self, subtotals: impl Iterator<Item = (usize, u128)>) -> u128 {
        let n = self.subject.board.n();
        let scheme = self.subject.scheme;
        if scheme.has_squares() && n > 0 {
            // The table has each solution once in every row, so its first row adds up to the total.
            let class_of = self.classes();
            let in_first_row = |(unit, subtotal)| {
                let class = class_of(unit);
                let per_square = subtotal / class.len() as u128;
                per_square * class.iter().filter(|square| square.row == 0).count() as u128
            };
            subtotals.map(in_first_row).sum()
        } else if scheme == Scheme::Levels {
            // Only the nodes of the last level are solutions.
            subtotals.filter(|&(unit, _)| unit == n as usize).map(|(_, subtotal)| subtotal).sum()
        } else {
            subtotals.map(|(_, subtotal)| subtotal).sum()
        }
    }

    /// Returns the k of the part that `unit` is in, if these are the units of an empty board's total by the parity or the
    /// shapes method. Those two give the part of each k the same sum.
    pub fn part_of_total(&self, unit: usize) -> Option<u32> {
        match (&self.listing, self.subject.scheme) {
            (Listing::Tiles(tiles), Scheme::BoardTiles) => Some(tiles.get(unit).0.k),
            (Listing::Shapes(shapes), _) => Some(shapes.get(unit).part.k),
            _ => None,
        }
    }
}
