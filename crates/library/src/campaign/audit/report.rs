//! What an audit found: each record beside its recount, and how much of the count those are.

use queens_engine::{error::Error, platform::device::DeviceTime};

use crate::{
    campaign::Checkpoints,
    checkpoint::{LedgerEntry, Run},
};

/// What an [`Audit`](super::Audit) found.
#[derive(Debug)]
#[non_exhaustive]
pub struct AuditReport<'a> {
    /// The checkpoints that were audited.
    pub checkpoints: &'a Checkpoints,
    /// How the units were recounted, in words.
    pub route: String,
    /// The seed with which the sample was drawn.
    pub seed: u64,
    /// A comparison for each record of each unit that was recounted. The units whose records conflict come
    /// first, and then the others in rising order.
    pub recounts: Vec<Recount>,
    /// What a merge finds wrong with the complete count, such as a total that is not the published one.
    pub differences: Vec<String>,
    /// Whether the total, the half-turn count and twice the quarter-turn count add up to a multiple of 8, as
    /// they must. It is `None` unless the count is complete, is of an empty board, and has symmetric counts
    /// that are cheap to make.
    pub identity_holds: Option<bool>,
    /// The devices that recounted, each with its busy time.
    pub devices: Vec<DeviceTime>,
    /// Why the audit ended early, if it did. What it had found by then still stands.
    pub interruption: Option<Error>,
    /// Who made the audit, and when.
    pub run: Run,
}

/// One record of a unit, beside the audit's own count of that unit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recount {
    /// The unit's number.
    pub unit: usize,
    /// The record in the checkpoints.
    pub recorded: LedgerEntry,
    /// The subtotal that the audit counted.
    pub recounted: u128,
}

impl Recount {
    /// Returns whether the record gives the same subtotal as the audit counted.
    pub fn agrees(&self) -> bool {
        self.recorded.subtotal == self.recounted
    }
}

impl AuditReport<'_> {
    /// Returns the number of units that were recounted.
    pub fn units_recounted(&self) -> usize {
        self.recounts_by_unit().count()
    }

    /// Returns the fraction of all the count's units, from 0 to 1, that were recounted.
    pub fn share_of_units(&self) -> f64 {
        self.units_recounted() as f64 / self.checkpoints.units().max(1) as f64
    }

    /// Returns the fraction of the recorded total, from 0 to 1, that the recounted units have. If the count is
    /// unfinished, that is its total so far. Returns `None` if that is zero.
    pub fn share_of_total(&self) -> Option<f64> {
        let total: u128 = self.checkpoints.ledger.first_records().map(|record| record.subtotal).sum();
        let recounted: u128 = self.recounts_by_unit().map(|recounts| recounts[0].recorded.subtotal).sum();
        (total > 0).then(|| recounted as f64 / total as f64)
    }

    fn recounts_by_unit(&self) -> impl Iterator<Item = &[Recount]> {
        self.recounts.chunk_by(|a, b| a.unit == b.unit)
    }

    /// Returns whether something was found to be wrong. This can be so even if the audit ended early.
    pub fn has_failed(&self) -> bool {
        !self.recounts.iter().all(Recount::agrees)
            || !self.differences.is_empty()
            || self.identity_holds == Some(false)
            || !self.checkpoints.conflicts().is_empty()
    }

    /// Returns whether the audit ran to its end, and found nothing wrong.
    pub fn passed(&self) -> bool {
        self.interruption.is_none() && !self.has_failed()
    }
}
