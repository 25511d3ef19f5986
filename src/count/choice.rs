//! From a request to the scheme that counts it, and which choices go together.

use super::Count;
use crate::{
    Board, Error, Method,
    board::all_lines,
    units::{Scheme, Subject},
};

impl Count {
    /// Settles what is counted. What is left open follows the scheme that a checkpoint has `recorded`.
    pub(super) fn subject(&self, recorded: Option<Scheme>) -> Result<Subject, Error> {
        /// Below this, preparing the parity method takes longer than backtracking.
        const PARITY_FROM: u32 = 13;
        let board = self.position.clone().map_or_else(|| Board::new(self.n), Ok)?;
        let by_rows = self.split.is_some() || !board.is_empty();
        let method = match (self.method, recorded) {
            (Method::Auto, _) if self.row_set.is_some() => Method::Parity,
            (Method::Auto, _) if by_rows => Method::Backtrack,
            (Method::Auto, Some(recorded)) => Method::of(recorded),
            // Shards that start apart must choose alike, in every release.
            (Method::Auto, None) if self.n >= PARITY_FROM || self.checkpoint.is_some() => Method::Parity,
            (Method::Auto, None) => Method::Backtrack,
            (chosen, _) => chosen,
        };
        self.check_choices(&board, method)?;
        let scheme = match method {
            Method::Naive => Scheme::FirstRow,
            Method::Backtrack if by_rows || recorded == Some(Scheme::RowSeeds) => Scheme::RowSeeds,
            Method::Backtrack => Scheme::EdgeSeeds,
            Method::Parity | Method::Auto => self.row_set.map_or(Scheme::BoardTiles, Scheme::RowSetTiles),
        };
        Ok(Subject { board, scheme })
    }

    fn check_choices(&self, board: &Board, method: Method) -> Result<(), Error> {
        let n = self.n;
        let refuse = |refused: bool, reason: &str| if refused { Err(Error::invalid(reason)) } else { Ok(()) };
        refuse(board.n() != n, &format!("N is {n}, but the board is {0} x {0}", board.n()))?;
        if let Some(rows) = self.row_set {
            refuse(
                rows & !all_lines(n) != 0,
                &format!(
                    "the row set {rows:#x} has bits beyond the {n} rows of the board; bit 0 is the first row"
                ),
            )?;
            refuse(method != Method::Parity, "a row set is counted by the parity method only")?;
            refuse(self.split.is_some(), "a row set has no branches to split into")?;
            refuse(self.position.is_some(), "a row set is of the empty board, not of a position")?;
            refuse(
                self.checkpoint.is_some() || self.shard.is_some(),
                "a row set is not counted with a checkpoint or in shards",
            )?;
        }
        refuse(
            self.split.is_some() && method != Method::Backtrack,
            &format!("only the backtrack method splits into branches, not {method}"),
        )?;
        refuse(
            !board.is_empty() && method == Method::Parity,
            "the parity method counts empty boards only; count a position by backtrack",
        )?;
        refuse(
            self.checkpoint.is_some() && method == Method::Naive,
            "the naive method keeps no checkpoint; use backtrack or parity",
        )?;
        refuse(
            self.shard.is_some() && self.checkpoint.is_none(),
            "a shard needs a checkpoint file, to be merged with the others",
        )
    }
}
