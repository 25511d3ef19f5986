//! The other published tables: symmetric solutions, and the levels of the search tree.

use super::{
    Count, Event,
    progress::{Meter, seconds},
};
use crate::{
    Board, Devices, Error, Method, Variant,
    board::{Position, Symmetry},
    method::{backtrack, symmetric::TurnSearch},
    platform::{pool::Pool, threads::usable_cores},
    published,
};

/// The solutions that a turn of the board leaves unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symmetric {
    /// The size of the board.
    pub n: u32,
    /// Unchanged by a half turn. These include the next.
    pub half_turn: u128,
    /// Unchanged by a quarter turn.
    pub quarter_turn: u128,
}

impl Symmetric {
    /// The searches of the half turn and the quarter turn, on an `empty` board.
    pub(super) fn searches(empty: &Board) -> Result<[TurnSearch; 2], Error> {
        let position = Position::of(empty)?;
        Ok([Symmetry::HALF_TURN, Symmetry::QUARTER_TURN].map(|turn| TurnSearch::new(&position, turn)))
    }

    pub(super) fn count(
        empty: &Board,
        pool: &Pool,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Symmetric, Error> {
        let [half, quarter] = Symmetric::searches(empty)?;
        let forecast = seconds(half.seconds() / pool.threads.min(usable_cores()) as f64);
        observe(Event::Started { forecast, method: Method::Backtrack });
        let mut meter = Meter::new(1.0, 0.0, observe);
        // The quarter turn takes next to no time.
        let quarter_turn = quarter.count(pool, &mut |_| meter.reach(0.0))?;
        let half_turn = half.count(pool, &mut |done| meter.reach(done))?;
        meter.finish();
        Ok(Symmetric { n: empty.n(), half_turn, quarter_turn })
    }

    /// The published counts for a plain `n` x `n` board, which reach further than the published totals.
    pub fn published(n: u32) -> Option<Symmetric> {
        Some(Symmetric {
            n,
            half_turn: published::half_turn(n)?.value,
            quarter_turn: published::quarter_turn(n)?.value,
        })
    }

    /// The solutions that are distinct under the eight symmetries, given all the `solutions`.
    ///
    /// By Burnside's lemma that is (solutions + half turn + 2 x quarter turn) / 8, since from N = 2
    /// no solution is its own reflection.
    ///
    /// ```
    /// let symmetric = queens::Count::new(8).symmetric()?;
    /// assert_eq!(symmetric.unique(92)?, 12);
    /// assert!(symmetric.unique(91).is_err());
    /// # Ok::<(), queens::Error>(())
    /// ```
    ///
    /// # Errors
    /// If that is no whole number, which proves `solutions` wrong.
    pub fn unique(&self, solutions: u128) -> Result<u128, Error> {
        let reflections = if self.n < 2 { 4 } else { 0 };
        match solutions.checked_add(self.half_turn + 2 * self.quarter_turn + reflections) {
            Some(fixed) if fixed % 8 == 0 => Ok(fixed / 8),
            _ => Err(Error::mismatch(format!(
                "the count {solutions} for N = {} is wrong: with {} for the half turn and twice {} for the quarter turn, \
                 it is no multiple of 8",
                self.n, self.half_turn, self.quarter_turn
            ))),
        }
    }
}

impl Count {
    /// Counts the solutions that a half turn and a quarter turn leave unchanged. This takes far
    /// less time than the full count. It uses only the request's size, variant, threads and cancelling.
    ///
    /// # Errors
    /// If the request has a position or a row set, is of a torus, or is cancelled.
    pub fn symmetric(&self) -> Result<Symmetric, Error> {
        self.symmetric_with(|_| {})
    }

    /// The same, and tells `observe` how it is going.
    ///
    /// # Errors
    /// As [`Count::symmetric`].
    pub fn symmetric_with(&self, mut observe: impl FnMut(Event)) -> Result<Symmetric, Error> {
        Symmetric::count(&self.symmetric_board()?, &self.pool(self.resources_here()?.threads), &mut observe)
    }

    pub(super) fn symmetric_board(&self) -> Result<Board, Error> {
        if self.position.is_some() || self.row_set.is_some() {
            return Err(Error::invalid(
                "symmetry classes are of the whole empty board, not of a position or a row set",
            ));
        }
        self.variant.check_has_classes()?;
        self.board()
    }

    /// The nodes at each level of the plain row-by-row tree, from the root to the solutions.
    ///
    /// ```
    /// assert_eq!(queens::Count::new(4).levels(|_| {})?, [1, 4, 6, 4, 2]);
    /// # Ok::<(), queens::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the request has another method than backtracking, a split, a position, a row set or a
    /// checkpoint, or is cancelled.
    pub fn levels(&self, mut observe: impl FnMut(Event)) -> Result<Vec<u128>, Error> {
        self.check_levels()?;
        let resources = self.resources_here()?;

        let cores = resources.threads.min(usable_cores()) as f64;
        observe(Event::Started {
            forecast: seconds(backtrack::cost::of_levels(self.n) / cores),
            method: Method::Backtrack,
        });
        let mut meter = Meter::new(1.0, 0.0, &mut observe);
        let nodes = backtrack::levels(self.n, resources.isa, &self.pool(resources.threads), &mut |done| {
            meter.reach(done)
        })?;
        meter.finish();
        Ok(nodes)
    }

    pub(super) fn check_levels(&self) -> Result<(), Error> {
        let others = [
            self.branch_table().is_some(),
            self.squares,
            self.position.is_some(),
            self.row_set.is_some(),
            self.checkpoint.is_some(),
            self.shard.is_some(),
        ];
        if self.variant != Variant::Plain {
            return Err(Error::invalid(format!(
                "levels are of the plain tree, not of the {} variant",
                self.variant
            )));
        }
        if self.devices != Devices::Cpu {
            return Err(Error::invalid(
                "levels are counted by backtracking, which runs on the CPU and on no device",
            ));
        }
        if others.contains(&true) || !matches!(self.method, Method::Auto | Method::Backtrack) {
            return Err(Error::invalid(
                "levels are counted by the backtrack method on the whole empty board, without a split, a checkpoint or shards",
            ));
        }
        Ok(())
    }
}
