//! Adds up the checkpoints of one count, as `queens merge` does.
//!
//! A count is cut into numbered *units*, and a checkpoint has a *record* of the subtotal of each finished
//! one. Once every unit has a record, a merge makes the same report as a count in one process would. It also
//! says how many units have been confirmed by a second *run*, which is another start of the count.

use queens_engine::{error::Error, platform::resources::Setup};

use super::checkpoints::Checkpoints;
use crate::{
    progress::Event,
    report::{Report, Sequence},
    request::{Goal, Purpose, Request},
    run,
};

/// What the checkpoints of a count add up to so far. [`Checkpoints::merge`] returns it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Merge<'a> {
    /// The checkpoints that were added up.
    pub checkpoints: &'a Checkpoints,
    /// The report of the whole count, or `None` while some units have no record.
    pub report: Option<Report>,
    /// How much of the count has been confirmed by counting it again.
    pub evidence: Evidence,
}

/// How much of a count has been confirmed by independent runs. A copy of a run's records confirms nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The fraction of the units, from 0 to 1, that were counted twice or more.
    pub counted_twice: f64,
    /// The fraction of the units, from 0 to 1, that were counted on different hosts, or by different kernels
    /// or devices.
    pub counted_apart: f64,
}

impl Checkpoints {
    /// Checks that the records can answer `goal`, once every unit has one.
    ///
    /// # Errors
    /// Fails if the count was cut into units that do not give that answer, such as a table that it was not
    /// started for, or if the goal does not apply to the board.
    pub fn check_goal(&self, goal: Goal) -> Result<(), Error> {
        let lack = |what: &str| Err(Error::invalid(format!("these checkpoints have no {what}")));
        if let Some(turn) = self.turn() {
            if self.effective_goal(goal) == Goal::Turn(turn) {
                return Ok(());
            }
            return lack("other count than that of the solutions which one turn leaves unchanged");
        }
        let scheme = self.units.subject.scheme;
        match goal {
            Goal::Branches(split) if !scheme.has_branches(split) => {
                lack("branches at that many rows: a table must be asked for when the count is started")
            }
            Goal::Squares if !scheme.has_squares() => {
                lack("table of squares: it must be asked for when the count is started")
            }
            Goal::Symmetric | Goal::Turn(_) | Goal::Levels | Goal::RowSet(_) => {
                lack("symmetric counts, levels or row sets")
            }
            Goal::Solutions | Goal::Unique | Goal::Branches(_) | Goal::Squares => {
                // The units can give the answer, so the goal is judged as it would be for a new count.
                let board = self.board();
                let request =
                    Request { n: board.n(), position: Some(board.clone()), goal, ..Request::default() };
                request.check(Purpose::Count)?;
                Ok(())
            }
        }
    }

    /// Returns the sequence of the OEIS that these checkpoints give a term of, when they are merged for
    /// `goal`.
    ///
    /// # Errors
    /// Fails if there is no single such sequence.
    pub fn sequence(&self, goal: Goal) -> Result<Sequence, Error> {
        Sequence::for_goal(self.effective_goal(goal), self.board().variant(), self.board().is_empty())
    }

    /// Adds up the records for `goal`. A count that is unfinished is no error, but its merge has no report.
    ///
    /// For [`Goal::Unique`], this also counts the symmetric solutions, and tells `observe` how that is going.
    ///
    /// # Errors
    /// Fails if the records [cannot answer](Checkpoints::check_goal) `goal`. Fails with
    /// [`ErrorKind::Mismatch`](queens_engine::error::ErrorKind::Mismatch) if records conflict, or if a table
    /// or the symmetry classes do not add up.
    pub fn merge(&self, goal: Goal, mut observe: impl FnMut(Event)) -> Result<Merge<'_>, Error> {
        self.check_goal(goal)?;
        self.ledger.check_no_conflicts()?;
        let is_complete = self.solutions().is_some();
        let report =
            if is_complete { Some(self.report(self.effective_goal(goal), &mut observe)?) } else { None };
        Ok(Merge { checkpoints: self, report, evidence: self.evidence() })
    }

    /// Returns what `goal` means for these checkpoints. If they count only the solutions that a turn leaves
    /// unchanged, then to ask for their total is to ask for that turn.
    fn effective_goal(&self, goal: Goal) -> Goal {
        match self.turn() {
            Some(turn) if goal == Goal::Solutions => Goal::Turn(turn),
            _ => goal,
        }
    }

    /// Returns the report for `goal`. Every unit must have a record.
    fn report(&self, goal: Goal, observe: &mut dyn FnMut(Event)) -> Result<Report, Error> {
        let report = Report::from_records(&self.units, &self.ledger, goal, None)?;
        if goal != Goal::Unique {
            return Ok(report);
        }
        let symmetric = run::count_symmetric(report.n, report.variant, &Setup::default(), observe)?;
        report.with_unique(symmetric)
    }

    fn evidence(&self) -> Evidence {
        let mut counted_twice = 0;
        let mut counted_apart = 0;
        for unit in 0..self.units() {
            if self.ledger.records_of(unit).count() > 1 {
                counted_twice += 1;
                counted_apart += usize::from(self.was_counted_apart(unit));
            }
        }
        let fraction = |units: usize| units as f64 / self.units().max(1) as f64;
        Evidence { counted_twice: fraction(counted_twice), counted_apart: fraction(counted_apart) }
    }

    /// Returns whether two of the runs that counted `unit` differ in their host, or in their kernel or
    /// devices.
    fn was_counted_apart(&self, unit: usize) -> bool {
        let mut runs = self.ledger.records_of(unit).filter_map(|record| self.ledger.run_of(&record));
        let Some(first) = runs.next() else { return false };
        runs.any(|run| run.host != first.host || run.counter != first.counter)
    }
}
