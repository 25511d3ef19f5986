//! The table of branches: the solutions by the queens of the first one or two rows.

use std::{collections::BTreeMap, time::Duration};

use crate::{
    Split,
    checkpoint::Tally,
    units::{
        Scheme, Units,
        seeds::{Seed, first_rows},
    },
};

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

/// The branches, from every unit's tally; `None` unless each unit lies within one.
pub(super) fn tabulate(
    scheme: Scheme,
    units: &Units,
    split: Split,
    tallies: &[Tally],
) -> Option<Vec<Branch>> {
    let (Scheme::RowSeeds, Units::Seeds(seeds)) = (scheme, units) else { return None };
    let n = seeds.base.n;
    let columns =
        |seed: &Seed| -> Vec<u32> { (0..split.rows().min(n)).filter_map(|row| seed.column(row)).collect() };
    let mirror = |columns: &[u32]| -> Vec<u32> { columns.iter().map(|column| n - 1 - column).collect() };
    let mut branches = BTreeMap::new();
    for columns in first_rows(&seeds.base, split.rows()).iter().map(columns) {
        let mirrored = seeds.base.is_empty() && mirror(&columns) < columns;
        branches.insert(columns.clone(), Branch { columns, solutions: 0, cpu: Duration::ZERO, mirrored });
    }
    let mut add = |columns: &[u32], solutions, cpu| {
        let branch = branches.get_mut(columns).expect("every seed lies in a branch");
        branch.solutions += solutions;
        branch.cpu += cpu;
    };
    for (seed, &Tally { subtotal, cpu }) in seeds.list.iter().zip(tallies) {
        let own = subtotal / u128::from(seed.weight);
        add(&columns(seed), own, cpu);
        if seed.weight == 2 {
            add(&mirror(&columns(seed)), subtotal - own, Duration::ZERO);
        }
    }
    Some(branches.into_values().collect())
}
