//! A task, laid out for the join.

use super::tuning::Tuning;
use crate::{
    Cancel,
    method::parity::{
        geometry::Streamed,
        sides::{Side, Sides},
        streamed::{Cut, Lease, MAX_SLOTS, PlanCache, PlanSpec, Stretch},
    },
    units::{
        cases::Case,
        parity::{Part, Tile},
    },
};

/// A tile with at most a vector's bytes of `x`, and some cases to count on it.
pub(super) struct Task<'a> {
    pub part: &'a Part,
    pub tile: &'a Tile,
    pub tuning: &'a Tuning,
    pub sides: Sides,
    pub cache: &'a PlanCache,
    pub cancel: &'a Cancel,
}

impl<'a> Task<'a> {
    pub fn new(
        part: &'a Part,
        tile: &'a Tile,
        tuning: &'a Tuning,
        cases: &[&Case],
        cache: &'a PlanCache,
        cancel: &'a Cancel,
    ) -> Self {
        Task { part, tile, tuning, sides: Sides::new(part, tile, cases), cache, cancel }
    }

    pub fn is_sparse(&self, side: &Side) -> bool {
        self.tuning.is_sparse(self.part, side.colour)
    }

    /// The stretches in which the plans of `side` are joined.
    pub fn stretches(&self, side: &Side) -> Vec<Stretch> {
        if let Some(only) = self.tuning.only {
            return vec![only.for_colour(self.part, side.colour)];
        }
        let of = self.tuning.stretches[side.colour as usize];
        (0..of).map(|index| Stretch { index, of, cut: Cut::ByFirstQueens }).collect()
    }

    /// What the plan of each streamed quarter of `side` is made from.
    pub fn specs(&self, side: &Side, stretch: Stretch) -> Vec<Option<PlanSpec>> {
        let Tuning { suffix, slot_target, .. } = *self.tuning;
        let spec = |streamed: &Option<Streamed>| {
            Some(PlanSpec {
                streamed: streamed.as_ref().filter(|_| !self.is_sparse(side))?.clone(),
                stride: side.strides[1],
                suffix,
                slot_target,
                slot_limit: MAX_SLOTS,
                stretch,
            })
        };
        side.streamed.iter().map(spec).collect()
    }

    /// Keeps one colour's plans in the cache while the other is joined, unless some are cut.
    /// `None` if cancelled.
    pub fn hold_whole_plans(&self) -> Option<Lease<'a>> {
        let sides = [&self.sides.tabled, &self.sides.probing];
        let is_whole = sides.iter().all(|side| self.stretches(side).len() == 1);
        let specs =
            sides.iter().filter(|_| is_whole).flat_map(|side| self.specs(side, self.stretches(side)[0]));
        self.cache.lease(specs.collect(), self.cancel)
    }

    /// Takes one of the `stretches` that are left, and leases its plans. It prefers one that the cache
    /// has, so that threads with the same plans fall into step. `None` if cancelled.
    pub fn lease_next(&self, side: &Side, stretches: &mut Vec<Stretch>) -> Option<Lease<'a>> {
        let mut specs = self.specs(side, stretches[0]);
        let held =
            specs.iter().flatten().next().map(|spec| self.cache.stretches_of(spec)).unwrap_or_default();
        let at = held.iter().find_map(|held| stretches.iter().position(|left| left == held));
        let stretch = stretches.remove(at.unwrap_or(0));
        specs.iter_mut().flatten().for_each(|spec| spec.stretch = stretch);
        self.cache.lease(specs, self.cancel)
    }
}
