//! The table of branches: the solutions by the queens of the first one or two rows.

use std::{cmp::Ordering, collections::HashMap, time::Duration};

use crate::{
    Split, Square,
    board::Position,
    checkpoint::Tally,
    units::{Subject, Units, cases::first_rows},
};

/// The solutions that begin with the same queens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// The columns of those queens, from 0. There are fewer than the split's if the board has fewer rows.
    pub columns: Vec<u32>,
    /// How many solutions there are.
    pub solutions: u128,
    /// The CPU time that they took; zero if mirrored. Work that branches share is split evenly among them.
    pub cpu: Duration,
    /// Whether the count was copied from the branch's mirror image.
    pub mirrored: bool,
}

/// The branches, from every unit's tally; `None` unless each unit lies within one.
pub(super) fn tabulate(
    subject: &Subject,
    units: &Units,
    split: Split,
    tallies: &[Tally],
) -> Option<Vec<Branch>> {
    let base = Position::of(&subject.board).ok().filter(|_| subject.scheme.has_branches(split))?;
    // On an empty board a unit counts for a branch and its mirror image together.
    let twin = |columns: &[u32]| -> Vec<u32> {
        columns.iter().map(|&column| if base.is_empty() { base.n - 1 - column } else { column }).collect()
    };
    let mut pairs: HashMap<Vec<u32>, Tally> = HashMap::new();
    for (unit, &tally) in tallies.iter().enumerate() {
        let columns: Vec<u32> =
            (0..split.rows().min(base.n)).filter_map(|row| units.column(unit, row)).collect();
        *pairs.entry(twin(&columns).min(columns)).or_default() += tally;
    }
    let branch = |queens: Vec<Square>| {
        let columns: Vec<u32> = queens.iter().map(|queen| queen.column).collect();
        let twin = twin(&columns);
        let Tally { subtotal, cpu } = pairs.get((&twin).min(&columns)).copied().unwrap_or_default();
        let (solutions, cpu) = match columns.cmp(&twin) {
            Ordering::Equal => (subtotal, cpu),
            Ordering::Less => (subtotal / 2, cpu),
            Ordering::Greater => (subtotal.div_ceil(2), Duration::ZERO),
        };
        Branch { mirrored: twin < columns, columns, solutions, cpu }
    };
    Some(first_rows(&base, split.rows()).into_iter().map(branch).collect())
}
