//! The table of branches: the solutions by the queens of the first one or two rows.

use std::{collections::BTreeMap, time::Duration};

use crate::{
    method::{Tally, backtrack::Backtrack},
    units::seeds::{Seed, first_rows},
};

/// Where the search tree is split into branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// One branch for each queen in the first row.
    OneRow,
    /// One branch for each non-attacking pair of queens in the first two rows.
    TwoRows,
}

impl Split {
    /// The rows that decide a solution's branch.
    pub fn rows(self) -> u32 {
        match self {
            Split::OneRow => 1,
            Split::TwoRows => 2,
        }
    }
}

/// The solutions that begin with the same queens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// The columns of those queens, from 0. There are fewer than the split's if the board has fewer rows.
    pub columns: Vec<u32>,
    /// How many solutions there are.
    pub solutions: u128,
    /// The CPU time that they took; zero if mirrored.
    pub cpu: Duration,
    /// Whether the count was copied from the branch's mirror image.
    pub mirrored: bool,
}

impl Backtrack {
    /// The branches, from every unit's subtotal and CPU time. The layout must be by rows.
    pub(crate) fn tabulate(&self, split: Split, units: impl Iterator<Item = Tally>) -> Vec<Branch> {
        let n = self.base.n;
        let columns = |seed: &Seed| -> Vec<u32> {
            (0..split.rows().min(n)).filter_map(|row| seed.column(row)).collect()
        };
        let mirror = |columns: &[u32]| -> Vec<u32> { columns.iter().map(|column| n - 1 - column).collect() };
        let mut branches = BTreeMap::new();
        for columns in first_rows(&self.base, split.rows()).iter().map(columns) {
            let mirrored = self.base.is_empty() && mirror(&columns) < columns;
            branches.insert(columns.clone(), Branch { columns, solutions: 0, cpu: Duration::ZERO, mirrored });
        }
        let mut add = |columns: &[u32], solutions, cpu| {
            let branch = branches.get_mut(columns).expect("every seed lies in a branch");
            branch.solutions += solutions;
            branch.cpu += cpu;
        };
        for (seed, Tally { subtotal, cpu }) in self.seeds.iter().zip(units) {
            let own = subtotal / u128::from(seed.weight);
            add(&columns(seed), own, cpu);
            if seed.weight == 2 {
                add(&mirror(&columns(seed)), subtotal - own, Duration::ZERO);
            }
        }
        branches.into_values().collect()
    }
}
