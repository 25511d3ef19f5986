//! Scalar walks over a position, shared by counting, solving and auditing.

pub(crate) mod orbits;
pub(crate) mod wide;

use std::ops::ControlFlow;

use crate::{
    Cancel, MAX_N,
    board::{Position, Rule, Scalar, Threats, bits, with_rule},
};

/// Visits, in lexicographic order, the columns of every solution that extends `position`.
/// It breaks if `visit` does, or when cancelled.
pub(crate) fn in_order(
    position: &Position,
    cancel: &Cancel,
    visit: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    if position.is_stuck() {
        return ControlFlow::Continue(());
    }
    if position.n == 0 {
        return visit(&[]);
    }
    let mut walk = Walk { position, cancel, visit, columns: [0; _] };
    with_rule!(position.variant, R => walk.descend::<R>(0, position.allowed[0], Threats::default(), 0))
}

struct Walk<'a> {
    position: &'a Position,
    cancel: &'a Cancel,
    visit: &'a mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    columns: [u8; MAX_N as usize],
}

impl Walk<'_> {
    /// Tries each of the `free` squares of `row`, given the `threats` of the queens above it, and what
    /// the last of those attacks in the next row by `leaps`.
    fn descend<R: Rule>(
        &mut self,
        row: usize,
        free: u32,
        threats: Threats<u32>,
        leaps: u32,
    ) -> ControlFlow<()> {
        let n = self.position.n as usize;
        if self.cancel.is_cancelled() {
            return ControlFlow::Break(());
        }
        for queen in bits(free) {
            self.columns[row] = queen.trailing_zeros() as u8;
            if row + 1 == n {
                (self.visit)(&self.columns[..n])?;
                continue;
            }
            let below = R::after(Scalar, n as u32, threats.with(Scalar, queen), 1);
            let next = self.position.allowed[row + 1]
                & !(below.squares(Scalar) | leaps | R::leaps(Scalar, queen, 1));
            if next != 0 {
                self.descend::<R>(row + 1, next, below, R::leaps(Scalar, queen, 2))?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// The solutions that extend `position`, one at a time; `None` if cancelled.
pub(crate) fn count(position: &Position, cancel: &Cancel) -> Option<u128> {
    let mut solutions = 0;
    let walked = in_order(position, cancel, &mut |_| {
        solutions += 1;
        ControlFlow::Continue(())
    });
    walked.is_continue().then_some(solutions)
}

/// Every way to give the first `rows` rows of `position` their queens, lazily and in order.
pub(crate) fn openings(position: Position, rows: u32) -> impl Iterator<Item = Position> + Send {
    let mut stack = vec![(position, 0)];
    std::iter::from_fn(move || {
        loop {
            let (position, row) = stack.pop()?;
            if row == rows {
                return Some(position);
            }
            let first = stack.len();
            let children = position.choices(row).map(|queen| (position.with_queen(queen), row + 1));
            stack.extend(children.filter(|(child, _)| !child.is_stuck()));
            stack[first..].reverse();
        }
    })
}

/// Gives `row` a queen at random, and returns the number of choices; `None` if there was none.
pub(crate) fn place_at_random(position: &mut Position, row: u32, random: &mut fastrand::Rng) -> Option<f64> {
    let choices = position.allowed[row as usize].count_ones();
    let queen = position.choices(row).nth(random.usize(..choices.max(1) as usize))?;
    position.place(queen);
    Some(choices.into())
}

/// A random path down the tree of `position`, tightest row first, until only `rows_left` rows are
/// open. Gives where it ended, and the product of the numbers of choices on the way: what is
/// measured there, times that, is an unbiased estimate for the whole tree (Knuth, 1975).
/// `None` at a dead end.
pub(crate) fn random_descent(
    mut position: Position,
    rows_left: u32,
    random: &mut fastrand::Rng,
) -> Option<(Position, f64)> {
    let mut weight = 1.0;
    while position.open_rows.count_ones() > rows_left {
        let row = position.tightest_row()?;
        weight *= place_at_random(&mut position, row, random)?;
    }
    Some((position, weight))
}

/// About how many nodes the row-by-row tree of `position` has, from one random path.
pub(crate) fn probe_nodes(mut position: Position, random: &mut fastrand::Rng) -> f64 {
    let (mut nodes, mut width) = (1.0, 1.0);
    while position.open_rows != 0 {
        let row = position.open_rows.trailing_zeros();
        let Some(choices) = place_at_random(&mut position, row, random) else { break };
        width *= choices;
        nodes += width;
    }
    nodes
}

/// About how many nodes the row-by-row tree of `position` has.
pub(crate) fn estimate_nodes(position: Position) -> f64 {
    const PROBES: u32 = 256;
    let mut random = fastrand::Rng::with_seed(0);
    (0..PROBES).map(|_| probe_nodes(position, &mut random)).sum::<f64>() / f64::from(PROBES)
}
