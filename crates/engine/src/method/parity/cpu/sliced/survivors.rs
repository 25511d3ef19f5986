//! Drops the sliced placements that the central queens of a streamed placement attack.
//!
//! The parity method counts the pairs of placements of queens, on a *sliced* and a *streamed* quarter of the
//! board, that share no diagonal. Few pairs do, so the *dense join*, which tests them in bulk, gains by first
//! shortening the sliced list. The glossary is in `parity/mod.rs`.
//!
//! A [`Plan`] sorts the streamed placements by their central queens, which are called a *prefix*. Each of
//! those queens rules out about two thirds of the sliced placements. So we filter the list once for each
//! prefix, and the dense join works only on the *survivors*. docs/methods.md calls this conditioning.

use super::placements::Placements;
use crate::{method::parity::streamed::Plan, platform::simd::Simd};

/// One thread's working space for finding the survivors of one list of sliced placements.
#[derive(Default)]
pub(crate) struct Survivors {
    /// The placements that are left after each queen of the present prefix.
    levels: Vec<Placements>,
}

impl Survivors {
    /// Returns those of `sliced` that the queens of one `prefix` of `plan` leave alone, in the same order.
    ///
    /// It must be called for each prefix in turn from the first, with the same list. Neighbouring prefixes begin
    /// with the same queens, whose levels are then still right.
    pub fn after<'a, S: Simd>(
        &'a mut self,
        simd: S,
        sliced: &'a Placements,
        plan: &Plan,
        prefix: usize,
    ) -> &'a Placements {
        let queens = plan.queens(prefix);
        let previous = if prefix == 0 { &[] } else { plan.queens(prefix - 1) };
        let unchanged = queens.iter().zip(previous).take_while(|(a, b)| a == b).count();
        let levels = &mut self.levels;
        levels.resize_with(levels.len().max(queens.len()), Placements::default);
        for (level, &queen) in queens.iter().enumerate().skip(unchanged) {
            let (before, rest) = levels.split_at_mut(level);
            rest[0].filter_from(simd, before.last().unwrap_or(sliced), queen);
        }
        levels[..queens.len()].last().unwrap_or(sliced)
    }
}
