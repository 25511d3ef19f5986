//! From a request to the scheme that counts it, and which choices go together.

use super::Count;
use crate::{
    Board, Devices, Error, Method, Shard, Variant,
    board::all_lines,
    method,
    units::{Scheme, Subject, Units},
};

/// What a request is counted as.
pub(super) struct Choice {
    pub subject: Subject,
    pub units: Units,
    /// How many times as fast the parity method would be, if a checkpoint keeps a long count from it.
    pub parity_gain: Option<f64>,
}

impl Choice {
    fn of(board: &Board, scheme: Scheme) -> Result<Choice, Error> {
        let subject = Subject { board: board.clone(), scheme };
        Ok(Choice { units: Units::of(&subject)?, subject, parity_gain: None })
    }

    fn seconds(&self) -> Result<f64, Error> {
        Ok(method::modelled_seconds(&self.units)?.iter().sum())
    }

    pub fn method(&self) -> Method {
        Method::of(self.subject.scheme)
    }
}

impl Count {
    /// Settles what is counted. What is left open follows the scheme that a checkpoint has `recorded`.
    pub(super) fn choose(&self, recorded: Option<Scheme>) -> Result<Choice, Error> {
        /// Below this, preparing the parity method takes longer than backtracking the empty board.
        const PARITY_FROM: u32 = 13;
        let board = self.board()?;
        self.check_choices(&board)?;
        let recorded = recorded.filter(|&scheme| self.is_served_by(scheme, &board));
        let by = |method| Choice::of(&board, recorded.unwrap_or_else(|| self.scheme(method, &board)));
        let is_plain = board.is_empty() && self.branch_table().is_none() && !self.squares;
        // Shards that start apart must choose alike, in every release. So with a checkpoint no
        // model has a say, and each of these rules is frozen.
        let frozen = self.checkpoint.is_some();
        let choice = match self.method {
            Method::Naive | Method::Backtrack | Method::Parity => by(self.method),
            Method::Auto if board.variant() != Variant::Plain => by(Method::Backtrack),
            Method::Auto if self.row_set.is_some() || self.devices != Devices::Cpu => by(Method::Parity),
            Method::Auto if self.split.is_some() => by(Method::Backtrack),
            Method::Auto if is_plain && (frozen || self.n >= PARITY_FROM) => by(Method::Parity),
            Method::Auto if is_plain => by(Method::Backtrack),
            Method::Auto if frozen && self.squares && board.is_empty() => by(Method::Parity),
            Method::Auto => self.weigh(by(Method::Backtrack)?, frozen),
        }?;
        if self.shard.is_some_and(Shard::owns_tiles) && choice.method() != Method::Parity {
            return Err(Error::invalid(
                "only the parity method has tiles for a shard to own; choose that method, or a plain shard",
            ));
        }
        Ok(choice)
    }

    /// Sets `usual` against the parity method, and gives the faster unless the choice is `frozen`.
    fn weigh(&self, usual: Choice, frozen: bool) -> Result<Choice, Error> {
        /// The seconds that the parity method takes to prepare.
        const PREPARATION: f64 = 0.003;
        /// A gain is worth telling of from this factor, on a count of at least these seconds.
        const MUCH_FASTER: f64 = 3.0;
        const WORTH_TELLING: f64 = 1.0;
        let (board, seconds) = (&usual.subject.board, usual.seconds()?);
        if seconds < if frozen { WORTH_TELLING } else { PREPARATION } {
            return Ok(usual);
        }
        let parity = Choice::of(board, self.scheme(Method::Parity, board))?;
        let gain = seconds / (PREPARATION + parity.seconds()?);
        Ok(match frozen {
            true => Choice {
                parity_gain: Some(gain)
                    .filter(|&gain| gain >= MUCH_FASTER && usual.method() != Method::Parity),
                ..usual
            },
            false if gain > 1.0 => parity,
            false => usual,
        })
    }

    /// How `method` cuts up this request.
    fn scheme(&self, method: Method, board: &Board) -> Scheme {
        match (method, self.branch_table()) {
            (Method::Naive, _) => Scheme::FirstRow,
            (Method::Backtrack, _) if self.squares => Scheme::SquareSeeds,
            (Method::Backtrack, None) if board.is_empty() => Scheme::EdgeSeeds,
            (Method::Backtrack, _) => Scheme::RowSeeds,
            (Method::Parity | Method::Auto, Some(split)) => Scheme::BranchTiles(split),
            (Method::Parity | Method::Auto, None) => match self.row_set {
                Some(rows) => Scheme::RowSetTiles(rows),
                None if self.squares => Scheme::SquareTiles,
                None if board.is_empty() => Scheme::BoardTiles,
                None => Scheme::PositionTiles,
            },
        }
    }

    /// Whether the units of `scheme` give all that is asked for.
    fn is_served_by(&self, scheme: Scheme, board: &Board) -> bool {
        [Method::Auto, Method::of(scheme)].contains(&self.method)
            && (self.devices == Devices::Cpu || Method::of(scheme) == Method::Parity)
            && (board.variant() == Variant::Plain || Method::of(scheme) != Method::Parity)
            && (board.is_empty() || scheme.takes_positions())
            && self.branch_table().is_none_or(|split| scheme.has_branches(split))
            && (!self.squares || scheme.has_squares())
    }

    fn check_choices(&self, board: &Board) -> Result<(), Error> {
        let (n, method, has_branches) = (self.n, self.method, self.branch_table().is_some());
        let refuse = |refused: bool, reason: &str| if refused { Err(Error::invalid(reason)) } else { Ok(()) };
        refuse(
            board.variant() != Variant::Plain
                && (method == Method::Parity || self.devices != Devices::Cpu || self.row_set.is_some()),
            &format!(
                "in the {} variant white and black queens attack each other, so it has no parity method, devices or row sets",
                board.variant()
            ),
        )?;
        if let Some(rows) = self.row_set {
            refuse(
                rows & !all_lines(n) != 0,
                &format!(
                    "the row set {rows:#x} has bits beyond the {n} rows of the board; bit 0 is the first row"
                ),
            )?;
            refuse(
                ![Method::Auto, Method::Parity].contains(&method),
                "a row set is counted by the parity method only",
            )?;
            refuse(has_branches, "a row set has no branches to split into")?;
            refuse(self.squares, "a row set has no table of squares")?;
            refuse(self.position.is_some(), "a row set is of the empty board, not of a position")?;
            refuse(
                self.checkpoint.is_some() || self.shard.is_some(),
                "a row set is not counted with a checkpoint or in shards",
            )?;
        }
        refuse(
            self.devices != Devices::Cpu && ![Method::Auto, Method::Parity].contains(&method),
            &format!("a device counts by the parity method only; {method} runs on the CPU"),
        )?;
        refuse(has_branches && self.squares, "a count is split into branches or into squares, not both")?;
        refuse(
            (has_branches || self.squares) && method == Method::Naive,
            "the naive method gives no table of branches or squares; use backtrack or parity",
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
