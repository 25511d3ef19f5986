//! A task, laid out for the join.

use super::tuning::Tuning;
use crate::{
    method::parity::{
        geometry::Streamed,
        sides::{Side, Sides},
        streamed::{MAX_SLOTS, PlanSpec},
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
    tuning: &'a Tuning,
    pub sides: Sides,
}

impl<'a> Task<'a> {
    pub fn new(part: &'a Part, tile: &'a Tile, tuning: &'a Tuning, cases: &[&Case]) -> Self {
        Task { part, tile, tuning, sides: Sides::new(part, tile, cases) }
    }

    pub fn is_sparse(&self, side: &Side) -> bool {
        self.tuning.is_sparse(self.part, side.colour)
    }

    /// What the plan of each streamed quarter is made from, the tabled colour's first.
    pub fn specs(&self) -> Vec<Option<PlanSpec>> {
        let Tuning { suffix, slot_target, stretch, .. } = *self.tuning;
        let spec = |(side, streamed): (&Side, Option<&Streamed>)| {
            Some(PlanSpec {
                streamed: streamed.filter(|_| !self.is_sparse(side))?.clone(),
                stride: side.strides[1],
                suffix,
                slot_target,
                slot_limit: MAX_SLOTS,
                stretch: stretch.for_colour(self.part, side.colour),
            })
        };
        self.sides.streamed().map(spec).collect()
    }
}
