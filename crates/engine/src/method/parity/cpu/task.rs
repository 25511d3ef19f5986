//! Lays out a task for the join, and gets the plans that it needs. `join` then counts it.
//!
//! A *task* is a box of terms of the parity method's sum, each of which is white's placements times black's.
//! The *join* counts one colour, as the pairs of placements on its two quarters that share no diagonal. The
//! *tabled* colour is joined first, and the *probing* one is multiplied by it. The glossary is in
//! `parity/mod.rs`.
//!
//! A task has two *sides*, one for each colour, and each side has a sliced and a streamed quarter of the
//! board. A *plan* lists the placements on a streamed quarter. The threads share plans through a cache, where
//! a *lease* keeps them from being dropped. A plan that is too large to hold is cut into *stretches*, which
//! are joined one after another. See docs/methods.md and [`streamed`](crate::method::parity::streamed).

use std::slice::from_ref;

use super::{joiner::build_plans, tuning::Tuning, widths::Failure};
use crate::{
    method::parity::{
        geometry::Streamed,
        sides::{Side, Sides},
        streamed::{Cut, Lease, PlanCache, PlanSpec, Stretch},
    },
    platform::{cancel::Cancel, simd::Simd},
    units::{
        cases::Case,
        parity::{Part, Tile},
    },
};

/// What all the joins of one part have in common, in either method.
#[derive(Clone, Copy)]
pub(super) struct JoinContext<'a> {
    pub part: &'a Part,
    pub tuning: &'a Tuning,
    pub cache: &'a PlanCache,
    pub cancel: &'a Cancel,
}

/// A task of the parity method: a tile, and the cases to count on it. A case is the position with up to two
/// more queens, such as one branch of a table.
pub(super) struct Task<'a> {
    pub context: JoinContext<'a>,
    /// The tuples to count. They have at most as many `x` as a vector has bytes.
    pub tile: &'a Tile,
    pub sides: Sides,
}

impl<'a> Task<'a> {
    pub fn new(context: JoinContext<'a>, tile: &'a Tile, cases: &[&Case]) -> Self {
        Task { context, tile, sides: Sides::new(context.part, tile, cases) }
    }

    /// Leases the plans of both colours, so that one colour's stay in the cache while the other is joined.
    ///
    /// The lease is empty if any plan is cut into several stretches. Returns `None` if cancelled.
    pub fn lease_whole_plans(&self) -> Option<Lease<'a>> {
        let context = self.context;
        let sides = [&self.sides.tabled, &self.sides.probing];
        let mut specs = Vec::new();
        if sides.iter().all(|side| context.stretches(side).len() == 1) {
            for side in sides {
                specs.extend(context.plan_specs(from_ref(side), context.stretches(side)[0]));
            }
        }
        context.cache.lease(specs, context.cancel)
    }
}

impl JoinContext<'_> {
    /// Returns whether `side` takes the sparse join, and so has no plans.
    pub fn is_sparse(&self, side: &Side) -> bool {
        self.tuning.is_sparse(self.part, side.colour)
    }

    /// Cuts the sliced row sets of `side` that have any lane into *teams*, which go through a plan together. They are
    /// in rising order, and are as even as can be.
    pub fn teams(&self, side: &Side) -> Vec<Vec<usize>> {
        let row_sets: Vec<usize> = side.sliced.with_lanes().collect();
        let most_in_team = if self.is_sparse(side) { 1 } else { self.tuning.team };
        let teams = row_sets.len().div_ceil(most_in_team);
        let start_of = |team: usize| team * row_sets.len() / teams;
        (0..teams).map(|team| row_sets[start_of(team)..start_of(team + 1)].to_vec()).collect()
    }

    /// Returns the stretches in which `side` is joined. A side without plans has a single one.
    pub fn stretches(&self, side: &Side) -> Vec<Stretch> {
        if self.is_sparse(side) {
            return vec![Stretch::WHOLE];
        }
        if let Some(only) = self.tuning.only_stretch {
            return vec![only.for_colour(self.part, side.colour)];
        }
        // The sliced placements are filtered by each queen of a prefix in turn. Any other cut than by the
        // first queens would repeat the first of those steps in every stretch.
        let count = self.tuning.stretches[side.colour as usize];
        (0..count).map(|index| Stretch { index, count, cut: Cut::ByFirstQueens }).collect()
    }

    /// Describes one `stretch` of the plan of each streamed quarter of `sides`, in order.
    ///
    /// A quarter has `None` if it takes the sparse join, or if the tile has no room for its given queens.
    pub fn plan_specs(&self, sides: &[Side], stretch: Stretch) -> Vec<Option<PlanSpec>> {
        let spec = |side: &Side, streamed: &Option<Streamed>| {
            let streamed = streamed.as_ref()?;
            if self.is_sparse(side) {
                return None;
            }
            Some(PlanSpec {
                streamed: streamed.clone(),
                stride: streamed.y_count(),
                suffix: self.tuning.suffix,
                slot_limit: self.tuning.slot_limit,
                stretch,
            })
        };
        sides.iter().flat_map(|side| side.streamed.iter().map(|streamed| spec(side, streamed))).collect()
    }

    /// Calls `join` once for each of the `stretches`, with a lease on that stretch of the plans of `sides`.
    ///
    /// It takes the stretches that the cache already has first, so that threads with the same plans fall into
    /// step.
    pub fn for_each_stretch<S: Simd>(
        &self,
        simd: S,
        sides: &[Side],
        mut stretches: Vec<Stretch>,
        mut join: impl FnMut(&Lease) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        while let Some(&first) = stretches.first() {
            let mut specs = self.plan_specs(sides, first);
            let cached = match specs.iter().flatten().next() {
                Some(spec) => self.cache.stretches_of(spec),
                None => Vec::new(),
            };
            let next =
                cached.iter().find_map(|cached| stretches.iter().position(|stretch| stretch == cached));
            let stretch = stretches.remove(next.unwrap_or(0));
            for spec in specs.iter_mut().flatten() {
                spec.stretch = stretch;
            }
            let lease = self.cache.lease(specs, self.cancel).ok_or(Failure::Cancelled)?;
            build_plans(simd, &lease, self.cancel)?;
            join(&lease)?;
        }
        Ok(())
    }
}
