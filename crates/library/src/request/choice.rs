//! Chooses the method for a request, and its *scheme*: the way in which the count is cut into units.
//!
//! The shards of one count start apart, and their files add up only if they all choose alike, on any machine
//! and in any later release. So these rules use whole numbers from the request alone, and never the cost
//! model or the hardware. docs/methods.md explains the methods, and states the same rules for users.
//!
//! There is one exception. Release 2.0.0 counted the empty torus by backtracking. A checkpoint that it began keeps
//! that method, but a new shard takes the triples method unless `--method backtrack` is given.

use queens_engine::{
    board::{Board, Position, Variant},
    error::Error,
    method::MOST_TINY_ROWS,
    platform::{devices::Devices, resources::Resources},
    units::{Method, Scheme, Shard, Split, Subject},
};

use super::{
    asked::{Goal, Request},
    check::{Purpose, shapes_can_count, triples_can_count},
};
use crate::checkpoint::{Contents, without_runs_files};

/// The smallest board for which the shapes method is chosen. On smaller boards its lists of shapes are too
/// short to fill the lanes of a vector.
const LEAST_N_FOR_SHAPES: u32 = 24;

/// The same for a device, whose work-groups need still longer lists. On an H200, N = 24 takes four times as long by
/// shapes as by parity.
const LEAST_N_FOR_SHAPES_ON_DEVICES: u32 = 26;

/// Returns the method that counts `goal` on `board` if the user's other choices call for no particular one.
/// `is_saved` says whether the count has a checkpoint or shards.
pub(crate) fn usual_method(board: &Board, goal: Goal, is_saved: bool) -> Method {
    if triples_can_count(board, goal) {
        return Method::Triples;
    }
    if board.variant() != Variant::Plain {
        return Method::Backtrack;
    }
    if goal.turn().is_some() {
        return Method::Folded;
    }
    let Ok(position) = Position::from_board(board) else { return Method::Backtrack };
    // An odd board has too few shifts for the shapes method to pay.
    if shapes_can_count(board, goal) && board.n() >= LEAST_N_FOR_SHAPES && board.n().is_multiple_of(2) {
        return Method::Shapes;
    }
    // With fewer open rows than this, preparing the parity method takes longer than backtracking.
    let least_open_rows = match goal {
        Goal::Branches(Split::TwoRows) => 16,
        Goal::Branches(Split::OneRow) => 14,
        // The checkpoints that users have stored for such a count have the parity method's units at every
        // size, and a new shard must fit them.
        _ if is_saved && board.is_empty() => return Method::Parity,
        Goal::Solutions | Goal::Unique if board.is_empty() => 13,
        _ => 14,
    };
    // Backtracking gains more than the parity method from each square that is attacked or blocked. This bound
    // on the open squares was fitted to measurements. `cargo bench --bench positions` shows how well it
    // chooses.
    let open_rows = position.open_rows.count_ones();
    let has_enough_open_squares = 3 * position.open_squares() >= open_rows * (21 + open_rows);
    if open_rows >= least_open_rows && has_enough_open_squares { Method::Parity } else { Method::Backtrack }
}

impl Request {
    /// Checks the request, and returns its *subject*: the board and the scheme, which together define the
    /// units.
    ///
    /// An existing checkpoint keeps its scheme, and a new one takes that of the files to skip, provided that
    /// the scheme gives all that is asked for.
    pub fn subject(&self, purpose: Purpose) -> Result<Subject, Error> {
        let board = self.check(purpose)?;
        let scheme = match self.recorded_scheme()? {
            Some(scheme) if self.is_served_by(scheme, &board) => scheme,
            _ => self.choose_scheme(&board),
        };
        Ok(Subject { board, scheme })
    }

    /// Checks the request, and returns its [subject](Request::subject) and what this machine would count it
    /// on.
    pub fn subject_and_resources(&self, purpose: Purpose) -> Result<(Subject, Resources), Error> {
        let subject = self.subject(purpose)?;
        let resources = Resources::from_setup(&self.setup, subject.scheme.bytes_to_list(self.n))?;
        Ok((subject, resources))
    }

    /// Returns whether counting the request's `subject` takes less time than starting threads would, so that
    /// it is better done on the calling thread. A request for several threads, or for pinned ones, is
    /// honoured as it is.
    pub fn is_tiny(&self, subject: &Subject) -> bool {
        let board = &subject.board;
        matches!(self.setup.threads, None | Some(1))
            && self.setup.cpus.is_empty()
            && matches!(subject.scheme.method(), Method::Backtrack | Method::Folded | Method::Triples)
            && board.n() as usize <= board.queens().len() + MOST_TINY_ROWS as usize
    }

    /// Returns the scheme of the request's checkpoint, or else that of the first file to skip that has a
    /// header.
    fn recorded_scheme(&self) -> Result<Option<Scheme>, Error> {
        let files_to_skip = without_runs_files(&self.skip)?;
        for path in self.checkpoint.as_deref().into_iter().chain(files_to_skip) {
            if let Some(header) = Contents::first_header(path)? {
                return Ok(Some(header.subject.scheme));
            }
        }
        Ok(None)
    }

    /// Returns whether the units of `scheme` give all that is asked for.
    fn is_served_by(&self, scheme: Scheme, board: &Board) -> bool {
        [Method::Auto, scheme.method()].contains(&self.method)
            && (scheme.method().splits_colours() || !self.needs_colours())
            && scheme.turn() == self.goal.turn()
            && scheme.can_cut(board)
            && self.split().is_none_or(|split| scheme.has_branches(split))
            && (self.goal != Goal::Squares || scheme.has_squares())
    }

    /// Returns whether the request asks for devices or for shards of whole tiles. Only the parity and shapes
    /// methods, which count the queens on white and on black squares apart, have those.
    fn needs_colours(&self) -> bool {
        self.setup.devices != Devices::Cpu || self.shard.is_some_and(Shard::owns_tiles)
    }

    /// Returns the method that the user named, or else the one that suits the request.
    fn choose_method(&self, board: &Board) -> Method {
        if self.method != Method::Auto {
            return self.method;
        }
        let usual = match self.division {
            Some(_) => Method::Backtrack,
            None => usual_method(board, self.goal, self.is_saved()),
        };
        // A count that is saved must have the same units on a CPU and on a device, but any other is free to differ.
        let is_too_small_for_shapes = self.setup.devices != Devices::Cpu
            && !self.is_saved()
            && board.n() < LEAST_N_FOR_SHAPES_ON_DEVICES;
        if is_too_small_for_shapes || (self.needs_colours() && !usual.splits_colours()) {
            Method::Parity
        } else {
            usual
        }
    }

    /// Returns the scheme for a request that has passed its check, and has no recorded scheme to go by.
    fn choose_scheme(&self, board: &Board) -> Scheme {
        let method = self.choose_method(board);
        if let Some(turn) = self.goal.turn() {
            return if method == Method::Folded { Scheme::Folded(turn) } else { Scheme::Orbits(turn) };
        }
        if board.is_wide() {
            return Scheme::Wide;
        }
        match (self.goal, method) {
            (Goal::Levels, _) => Scheme::Levels,
            (Goal::RowSet(rows), _) => Scheme::RowSetTiles(rows),
            (_, Method::Shapes) => Scheme::BoardShapes,
            (_, Method::Triples) => Scheme::TorusTriples,
            (_, Method::Naive) => Scheme::FirstRow,
            (_, Method::Backtrack) => self.backtracking_scheme(board),
            _ => self.parity_scheme(board),
        }
    }

    fn backtracking_scheme(&self, board: &Board) -> Scheme {
        if self.goal == Goal::Squares {
            Scheme::SquareSeeds
        } else if self.split().is_none() && board.is_empty() {
            Scheme::EdgeSeeds
        } else {
            Scheme::RowSeeds
        }
    }

    fn parity_scheme(&self, board: &Board) -> Scheme {
        if self.goal == Goal::Squares {
            Scheme::SquareTiles
        } else if let Some(split) = self.split() {
            Scheme::BranchTiles(split)
        } else if board.is_empty() {
            Scheme::BoardTiles
        } else {
            Scheme::PositionTiles
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_takes_shapes_later_than_a_cpu_unless_the_count_is_saved() {
        let method_for = |n: u32, devices: &str, shard: Option<Shard>| {
            let mut request = Request { n, shard, ..Request::default() };
            request.setup.devices = devices.parse().unwrap();
            request.choose_method(&Board::new(n).unwrap())
        };
        assert_eq!(method_for(24, "cpu", None), Method::Shapes);
        assert_eq!(method_for(24, "gpu", None), Method::Parity);
        assert_eq!(method_for(24, "gpu", Some(Shard::new(0, 2).unwrap())), Method::Shapes);
        assert_eq!(method_for(26, "gpu", None), Method::Shapes);
    }
}
