//! A finished count.

use std::{path::Path, time::Duration};

use super::{
    branches::{self, Branch},
    comparison::Comparison,
    squares::Squares,
    symmetric::Symmetric,
};
use crate::{
    DeviceTime, Error, Goal, Kernel, Method, Run, Shard, Split, Turn, Variant,
    checkpoint::Ledger,
    lists::distinct,
    published::{self, Published},
    units::{Share, Units},
};

/// Which solutions a [`Report`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Scope {
    /// All of them: in the plain variant, the count is Q(N).
    Board,
    /// Those that complete a position.
    Position,
    /// Those whose white queens are in these rows.
    RowSet(u32),
    /// A shard's subtotal, which means something only when added to the other shards'.
    Shard(Shard),
    /// Those that the goal's turn leaves unchanged; for both turns, the half.
    Symmetric,
}

/// When a worker ran a task, or helped with another's, in seconds from the start of the count.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// The task's place in the queue.
    pub order: usize,
    /// From 0.
    pub worker: usize,
    /// When it was taken.
    pub start: f64,
    /// When it was done.
    pub end: f64,
    /// How much of that time the worker had a CPU.
    pub cpu_seconds: f64,
    /// All the task's work in order, as the seconds of pieces that can run side by side. A helper's span has
    /// none.
    pub stages: Vec<Vec<f64>>,
}

/// A finished count. A shard has no tables or classes of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The size of the board.
    pub n: u32,
    /// How the queens attack.
    pub variant: Variant,
    /// What was asked for.
    pub goal: Goal,
    /// Which solutions were counted.
    pub scope: Scope,
    /// How many queens the position has from the start.
    pub given_queens: usize,
    /// How many of its squares are blocked.
    pub blocked_squares: usize,
    /// How many solutions there are.
    pub solutions: u128,
    /// For [`Goal::Branches`].
    pub branches: Option<Vec<Branch>>,
    /// For [`Goal::Squares`].
    pub squares: Option<Squares>,
    /// For [`Goal::Levels`].
    pub levels: Option<Vec<u128>>,
    /// For [`Goal::Symmetric`] and [`Goal::Unique`].
    pub symmetric: Option<Symmetric>,
    /// For [`Goal::Unique`].
    pub unique: Option<u128>,
    /// The method that ran; never `Auto`.
    pub method: Method,
    /// How its work was cut into units, by the name that a checkpoint's header has.
    pub scheme: &'static str,
    /// The kernel of this run. If it counted nothing, that of the last run that did, or `Auto` if none is
    /// recorded.
    pub kernel: Kernel,
    /// The runs that counted its units, oldest first, as far as they are recorded.
    pub runs: Vec<Run>,
    /// Whether some units came from a checkpoint.
    pub resumed: bool,
    /// Whether all of them did, so that this run counted nothing.
    pub was_complete: bool,
    /// The time from start to end, with that of earlier runs if resumed.
    pub wall: Duration,
    /// The CPU time of all threads, with that of earlier runs' units if resumed.
    pub cpu: Duration,
    /// The threads that were allowed.
    pub threads: usize,
    /// The threads that ran: fewer if there are fewer tasks, or far fewer cores.
    pub threads_started: usize,
    /// How long each worker spent on tasks in this run.
    pub worker_time: Vec<Duration>,
    /// The devices that counted, each with its busy time in this run; none for a count on the CPU.
    pub devices: Vec<DeviceTime>,
    /// The time of all the workers, outside their tasks, for which they or the thread that they waited for
    /// had no CPU.
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    pub(crate) lost_seconds: f64,
    /// The solutions by the first row's queen, wherever the units give them.
    first_row: Option<Vec<u128>>,
}

impl Report {
    /// From a `ledger` that has the units of `share`, or all of them. It is as if nothing were left to count.
    ///
    /// # Errors
    /// If the units cannot give the `goal`, or a table of squares does not add up.
    pub(crate) fn of(
        units: &Units,
        ledger: &Ledger,
        goal: Goal,
        share: Option<&Share>,
    ) -> Result<Report, Error> {
        let (board, scheme) = (&units.subject.board, units.subject.scheme);
        let (own, shard) = (units.of_share(share.unwrap_or(&Share::WHOLE)), share.map(|share| share.shard));
        let records = || own.iter().filter_map(|&unit| ledger.get(unit));
        let subtotals = || Vec::from_iter(records().map(|record| record.subtotal));
        let branches = |split| shard.is_none().then(|| branches::tabulate(units, split, ledger))?;
        // A table of squares is checked even where only its total is wanted.
        let squares = (shard.is_none() && scheme.has_squares())
            .then(|| Squares::tabulate(units, ledger))
            .transpose()?;
        let by_first_row = || Some(branches(Split::OneRow)?.iter().map(|branch| branch.solutions).collect());
        let runs: Vec<Run> = ledger.runs_of(own.iter().copied()).into_iter().map(|(run, _)| run).collect();
        Ok(Report {
            n: board.n(),
            variant: board.variant(),
            goal,
            scope: match (shard, goal) {
                (Some(shard), _) => Scope::Shard(shard),
                (None, Goal::RowSet(rows)) => Scope::RowSet(rows),
                (None, Goal::Symmetric | Goal::Turn(_)) => Scope::Symmetric,
                (None, _) if board.is_empty() => Scope::Board,
                (None, _) => Scope::Position,
            },
            given_queens: board.queens().len(),
            blocked_squares: board.blocked().len(),
            solutions: units.solutions(records().map(|record| (record.unit, record.subtotal))),
            branches: if let Goal::Branches(split) = goal { branches(split) } else { None },
            first_row: published::first_row(board.n()).and_then(|_| {
                squares.as_ref().and_then(|table| Some(table.rows().next()?.to_vec())).or_else(by_first_row)
            }),
            squares: squares.filter(|_| goal == Goal::Squares),
            levels: (goal == Goal::Levels).then(subtotals),
            symmetric: None,
            unique: None,
            method: scheme.method(),
            scheme: scheme.name(),
            kernel: runs.last().and_then(|run| run.counter.parse().ok()).unwrap_or_default(),
            runs,
            resumed: true,
            was_complete: true,
            wall: ledger.wall(),
            cpu: records().map(|record| record.cpu).sum(),
            threads: 0,
            threads_started: 0,
            worker_time: Vec::new(),
            devices: Vec::new(),
            lost_seconds: 0.0,
        })
    }

    /// What to tell the user if this run counted nothing, because its `checkpoint` was complete.
    pub fn note_if_was_complete(&self, checkpoint: &Path) -> Option<String> {
        if !self.was_complete {
            return None;
        }
        let counters = distinct(self.runs.iter().map(|run| format!("{} on {}", run.counter, run.host)));
        let who =
            if counters.is_empty() { "runs that it does not name".to_owned() } else { counters.join(", ") };
        Some(format!(
            "{} was complete, so nothing was counted now; it was counted by {who}",
            checkpoint.display()
        ))
    }

    /// Adds the distinct solutions, from the total and the same board's `symmetric` counts.
    ///
    /// # Errors
    /// As [`Symmetric::unique`].
    pub(crate) fn add_classes(&mut self, symmetric: Symmetric) -> Result<(), Error> {
        (self.unique, self.symmetric) = (Some(symmetric.unique(self.solutions)?), Some(symmetric));
        Ok(())
    }

    /// The solutions that `turn` leaves unchanged, if they were counted.
    pub fn unchanged_by(&self, turn: Turn) -> Option<u128> {
        let of_both =
            self.symmetric.map(|both| if turn == Turn::Half { both.half_turn } else { both.quarter_turn });
        of_both
            .or((self.scope == Scope::Symmetric && self.goal == Goal::Turn(turn)).then_some(self.solutions))
    }

    /// The published value that `solutions` should equal, if there is one.
    pub fn published(&self) -> Option<Published> {
        published::solutions(self.variant, self.n).filter(|_| self.scope == Scope::Board)
    }

    /// The total against that value.
    pub fn total_comparison(&self) -> Option<Comparison> {
        self.published().map(|known| Comparison::of_one("solutions", self.n, self.solutions, known))
    }

    /// Its tables and classes against the published ones, as far as there are any.
    pub fn table_comparisons(&self) -> Vec<Comparison> {
        if ![Scope::Board, Scope::Symmetric].contains(&self.scope) {
            return Vec::new();
        }
        let (n, plain) = (self.n, Some(self.n).filter(|_| self.variant == Variant::Plain));
        let one = |what, counted: Option<u128>, known: Option<_>| {
            Some(Comparison::of_one(what, n, counted?, known?))
        };
        let many = |what, counted: &Option<Vec<u128>>, known: Option<_>| {
            Some(Comparison::of_many(what, n, counted.clone()?, known?))
        };
        let [half, quarter] = [Turn::Half, Turn::Quarter].map(|turn| self.unchanged_by(turn));
        let comparisons = [
            one("distinct solutions", self.unique, published::unique(self.variant, n)),
            one("half-turn solutions", half, plain.and_then(published::half_turn)),
            one("quarter-turn solutions", quarter, plain.and_then(published::quarter_turn)),
            many("solutions by the first row's queen", &self.first_row, plain.and_then(published::first_row)),
            many("nodes by level", &self.levels, plain.and_then(published::levels)),
        ];
        comparisons.into_iter().flatten().collect()
    }

    /// The multiple-of-8 check, which guards the sizes that have published symmetric counts but no total.
    pub fn identity(&self) -> Option<Result<u128, Error>> {
        let is_guarded =
            (self.scope, self.variant) == (Scope::Board, Variant::Plain) && self.published().is_none();
        Some(Symmetric::published(self.n).filter(|_| is_guarded)?.unique(self.solutions))
    }

    /// The multiple-of-4 check, which guards the half turns of an even board that have no published count.
    /// Those that no quarter turn keeps come in fours. On an odd board the way of counting makes that so, and
    /// it proves nothing.
    pub fn half_turn_identity(&self) -> Option<Result<(), Error>> {
        let is_guarded = self.variant == Variant::Plain
            && self.n.is_multiple_of(2)
            && self.n > 0
            && published::half_turn(self.n).is_none();
        let (half, quarter) =
            self.unchanged_by(Turn::Half).zip(published::quarter_turn(self.n)).filter(|_| is_guarded)?;
        let wrong = || {
            Error::mismatch(format!(
                "the {half} half-turn solutions for N = {} are wrong: less {} for the quarter turn, they are no multiple of 4",
                self.n, quarter.value
            ))
        };
        Some(half.abs_diff(quarter.value).is_multiple_of(4).then_some(()).ok_or_else(wrong))
    }

    /// Whatever differs from a published value, in words. A count that is right has nothing here.
    pub fn differences(&self) -> Vec<String> {
        let comparisons = self.total_comparison().into_iter().chain(self.table_comparisons());
        let wrong =
            comparisons.filter(|comparison| !comparison.agrees()).map(|comparison| comparison.to_string());
        let failed =
            self.identity().and_then(Result::err).or(self.half_turn_identity().and_then(Result::err));
        wrong.chain(failed.map(|error| error.to_string())).collect()
    }

    /// The report, unless it has [`differences`](Report::differences).
    ///
    /// # Errors
    /// With those, and [`ErrorKind::Mismatch`](crate::ErrorKind::Mismatch).
    pub fn checked(self) -> Result<Report, Error> {
        let differences = self.differences();
        if differences.is_empty() { Ok(self) } else { Err(Error::mismatch(differences.join("; "))) }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Count, ErrorKind, Goal, Report, Scope, Split, Turn};

    fn differences(n: u32, solutions: u128) -> String {
        Report { n, solutions, ..Count::new(1).run().unwrap() }.differences().concat()
    }

    #[test]
    fn a_wrong_total_differs_even_from_an_unconfirmed_one() {
        assert_eq!(differences(8, 92), "");
        assert_eq!(
            differences(8, 91),
            "N = 8: counted 91 solutions, but the published value is 92 (OEIS A000170)"
        );
        assert!(differences(29, 1).ends_with("unconfirmed)"));
        let wrong = Report { solutions: 93, ..Count::new(8).run().unwrap() };
        assert!(Report { scope: Scope::Position, ..wrong.clone() }.checked().is_ok());
        assert_eq!(wrong.checked().unwrap_err().kind(), ErrorKind::Mismatch);
    }

    #[test]
    fn a_wrong_table_differs_though_its_total_is_right() {
        let right = Count::new(4).branches(Split::OneRow).run().unwrap();
        assert!(Report { first_row: Some(vec![1, 0, 0, 1]), ..right }.differences()[0].contains("A059963"));
    }

    #[test]
    fn half_turns_without_a_published_count_have_the_multiple_of_4_check() {
        let of = |solutions| Report {
            n: 36,
            solutions,
            ..Count::new(4).goal(Goal::Turn(Turn::Half)).run().unwrap()
        };
        assert!(of(800).checked().is_ok() && of(802).differences()[0].contains("no multiple of 4"));
    }

    /// 14,589,438,024 is a multiple of 8 itself.
    #[test]
    fn a_size_without_a_published_total_has_the_multiple_of_8_check() {
        assert!(differences(30, 800).is_empty() && differences(30, 804).contains("no multiple of 8"));
    }
}
