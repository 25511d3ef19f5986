//! Sets the counts of one board by different methods against each other.
//!
//! Each method cuts a count into units of its own, so their records cannot be merged. But their totals must agree. The
//! parity and shapes methods also both have a *part* for each k, which is the number of white queens in odd rows
//! (docs/methods.md). If their totals differ, the parts say where.

use std::{collections::BTreeMap, path::Path};

use queens_engine::{error::Error, units::Subject};

use super::{checkpoints::Checkpoints, merge::Merge};
use crate::{
    checkpoint::{self, Contents},
    request::Goal,
};

/// The checkpoints of one board, sorted by the method that counted them.
#[derive(Debug)]
#[non_exhaustive]
pub struct CrossCheck {
    /// The checkpoints of each method, in the order of their first files. There are at least two.
    pub counts: Vec<Checkpoints>,
}

/// What each method has counted for one part.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartTotals {
    /// The number that names the part.
    pub k: u32,
    /// The part's total by each of [`CrossCheck::counts`]. It is `None` if that method has no such parts, or if one of
    /// this part's units has no record.
    pub totals: Vec<Option<u128>>,
}

impl PartTotals {
    /// Returns whether the known totals are equal, or `None` if fewer than two are known.
    pub fn agrees(&self) -> Option<bool> {
        all_agree(&self.totals)
    }
}

impl CrossCheck {
    /// Reads the checkpoints at `paths` if they count the same solutions by more than one method. Otherwise it returns
    /// `None`, and they are for [`Checkpoints::read`] to take or refuse.
    ///
    /// Each file is read twice. So it is `None` too if any path is not a regular file with a header: a pipe would be
    /// empty the second time, and its records would be left out.
    ///
    /// # Errors
    /// Fails if a file is unreadable, or if the files of one method are not of one count.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Option<CrossCheck>, Error> {
        let mut groups: Vec<(Subject, Vec<&Path>)> = Vec::new();
        for path in checkpoint::without_runs_files(paths)? {
            if !path.is_file() {
                return Ok(None);
            }
            let Some(header) = Contents::first_header(path)? else { return Ok(None) };
            let Subject { board, scheme } = &header.subject;
            if groups.iter().any(|(other, _)| other.board != *board || other.scheme.turn() != scheme.turn()) {
                return Ok(None);
            }
            match groups.iter_mut().find(|(other, _)| other.scheme.method() == scheme.method()) {
                Some((_, files)) => files.push(path),
                None => groups.push((header.subject, vec![path])),
            }
        }
        if groups.len() < 2 {
            return Ok(None);
        }
        let counts = groups.iter().map(|(_, files)| Checkpoints::read(files)).collect::<Result<_, _>>()?;
        Ok(Some(CrossCheck { counts }))
    }

    /// Adds up each method's records, and the parts that they have in common.
    ///
    /// # Errors
    /// Fails as [`Checkpoints::merge`] does for any one method.
    pub fn merge(&self) -> Result<CrossMerge<'_>, Error> {
        let merges =
            self.counts.iter().map(|count| count.merge(Goal::Solutions, |_| {})).collect::<Result<_, _>>()?;
        let by_count: Vec<BTreeMap<u32, Option<u128>>> = self.counts.iter().map(totals_by_part).collect();
        let with_parts: Vec<_> = by_count.iter().filter(|parts| !parts.is_empty()).collect();
        let mut parts = Vec::new();
        if let [first, _, ..] = with_parts[..] {
            for &k in first.keys() {
                let totals = by_count.iter().map(|parts| parts.get(&k).copied().flatten()).collect();
                parts.push(PartTotals { k, totals });
            }
        }
        Ok(CrossMerge { merges, parts })
    }
}

/// What the counts of a [`CrossCheck`] add up to so far.
#[derive(Debug)]
#[non_exhaustive]
pub struct CrossMerge<'a> {
    /// The merge of each of [`CrossCheck::counts`].
    pub merges: Vec<Merge<'a>>,
    /// The totals of each part, by rising k. There are none unless two of the methods have such parts. A part can be
    /// compared as soon as it is finished, however much of the count is not.
    pub parts: Vec<PartTotals>,
}

impl CrossMerge<'_> {
    /// Returns whether the complete counts have the same total, or `None` if fewer than two are complete.
    pub fn totals_agree(&self) -> Option<bool> {
        all_agree(&Vec::from_iter(self.merges.iter().map(|merge| merge.checkpoints.solutions())))
    }
}

/// Returns the total of each part of a count, or `None` for one that is unfinished.
fn totals_by_part(checkpoints: &Checkpoints) -> BTreeMap<u32, Option<u128>> {
    let mut totals = BTreeMap::new();
    for unit in 0..checkpoints.units() {
        if let Some(k) = checkpoints.units.part_of_total(unit) {
            let total = totals.entry(k).or_insert(Some(0));
            *total = total.zip(checkpoints.ledger.get(unit)).map(|(total, record)| total + record.subtotal);
        }
    }
    totals
}

/// Returns whether the known `totals` are all equal, or `None` if fewer than two are known.
fn all_agree(totals: &[Option<u128>]) -> Option<bool> {
    let known: Vec<u128> = totals.iter().flatten().copied().collect();
    (known.len() >= 2).then(|| known.iter().all(|&total| total == known[0]))
}
