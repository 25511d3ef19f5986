//! Counts one task of the parity method: the weighted sum, over the tuples of its tile, of the number of
//! white placements times the number of black ones (docs/methods.md).
//!
//! A *tuple* (u, v, x, y) gives two sets of rows and two of columns to the queens on white squares, and the
//! rest to those on black ones. A *tile* is a box of tuples, in which each x has one *lane* of a vector. To
//! *join* a colour is to count the pairs of placements, from its *sliced* and its *streamed* quarter of the
//! board, that share no diagonal: the *dense* join reads the streamed ones from a *plan*, and the *sparse*
//! one searches for them. Either colour can have either role below, and for a total the one with more queens
//! probes. The glossary is in `parity/mod.rs`.
//!
//! 1. The *tabled* colour is joined into a table, which has a cell for each tuple. [`table`](super::table)
//!    shows its layout.
//! 2. The *probing* colour is joined, and its counts are multiplied by that table. This is repeated for each
//!    *case*: the position with some more queens, of which the last has this colour. A plain total has one
//!    case.
//!
//! The tuples' weights, and the test for a tabled cell that overflowed, come at different points:
//!
//! | The probing colour takes | The weights are applied | A full tabled cell is noticed |
//! |---|---|---|
//! | The sparse join | To the table, between the steps | Between the steps |
//! | The dense join, if the cases add no queens | While multiplying | While multiplying |
//! | The dense join, if they do | To the sum of each lane | Between the steps |
//!
//! In both steps, each team of sliced row sets is a piece that an idle thread can take. That balances the threads
//! without repeating any join, whereas smaller tasks would add work.

use std::slice::from_ref;

use super::{
    joiner::Joiner,
    sparse_join::RowTree,
    table::{
        case_sum::take_case_sum,
        cell::{Cell, CellBuffer, Width, greatest, with_cell},
        weights::Weights,
    },
    task::Task,
    widths::{Failure, Widths},
};
use crate::{
    method::parity::{
        sides::Side,
        streamed::{Lease, Plan, Stretch},
    },
    platform::{sharing::share, simd::Simd},
};

impl Task<'_> {
    /// Returns the weighted sum for each case, in the order in which the task was given them. The table is
    /// made in `buffer`, with cells of these `widths`.
    pub fn count<S: Simd>(
        &self,
        simd: S,
        buffer: &mut CellBuffer,
        widths: Widths,
    ) -> Result<Vec<u128>, Failure> {
        let _lease = self.lease_whole_plans().ok_or(Failure::Cancelled)?;
        let tabled = &self.sides.tabled;
        let probing = &self.sides.probing;
        with_cell!(widths.tabled, Tabled => {
            let table = self.empty_table::<S, Tabled>(buffer);
            self.fill_table(simd, tabled, self.context.stretches(tabled), table)?;
            self.finish_table(simd, table)?;
            self.probe(simd, probing, self.context.stretches(probing), table, widths.probing)
        })
    }

    /// Returns the number of cells in the table. It has every lane, even if the tile has fewer `x`.
    pub fn table_len<S: Simd>(&self) -> usize {
        self.tile.us.len() * self.tile.vs.len() * self.tile.ys.len() * S::BYTES
    }

    /// Returns a table of zeros, in `buffer`.
    pub fn empty_table<'t, S: Simd, C: Cell>(&self, buffer: &'t mut CellBuffer) -> &'t mut [C] {
        let table = buffer.cells::<C>(self.table_len::<S>());
        table.fill(C::zeroed());
        table
    }

    /// Returns the number of vectors in the table from one sliced row set of the tabled colour to the next.
    fn stride(&self) -> usize {
        // Each colour streams the rows that the other slices.
        self.sides.probing.sliced.row_sets.len() * self.tile.ys.len()
    }

    /// Adds the placements of the tabled colour's `side` to `table`, for these `stretches` of its plan.
    pub fn fill_table<S: Simd, C: Cell>(
        &self,
        simd: S,
        side: &Side,
        stretches: Vec<Stretch>,
        table: &mut [C],
    ) -> Result<(), Failure> {
        self.context.for_each_stretch(simd, from_ref(side), stretches, |lease| {
            let slabs = table.chunks_exact_mut(self.stride() * S::BYTES).zip(&side.sliced.lanes);
            let mut slabs_with_weight = slabs.filter(|&(_, &lanes)| lanes > 0).map(|(slab, _)| slab);
            let mut teams_with_slabs = Vec::new();
            for team in self.context.teams(side) {
                let slabs: Vec<&mut [C]> = slabs_with_weight.by_ref().take(team.len()).collect();
                teams_with_slabs.push((team, slabs));
            }
            let fill_slabs = |(team, mut slabs): (Vec<usize>, Vec<&mut [C]>)| {
                let plan = lease.plans[0].as_deref();
                Joiner::with_local(simd, |joiner| {
                    joiner.add_pairs(from_ref(side), &team, plan, &mut slabs, self.context.cancel)
                })
            };
            share(teams_with_slabs, fill_slabs)?;
            Ok(())
        })
    }

    /// Makes a filled `table` ready for probing. It applies the weights and looks for a cell that overflowed,
    /// unless the probing will do so itself.
    pub fn finish_table<S: Simd, T: Cell>(&self, simd: S, table: &mut [T]) -> Result<(), Failure> {
        let overflowed = if self.context.is_sparse(&self.sides.probing) {
            !self.weights::<S>().apply(simd, table)
        } else {
            self.cases_add_queens() && greatest(simd, table) == T::FULL
        };
        if overflowed { Err(Failure::TabledOverflow) } else { Ok(()) }
    }

    fn weights<S: Simd>(&self) -> Weights {
        Weights::new(self.context.part, self.tile, S::BYTES)
    }

    /// Returns whether the cases add queens to the position. Such a case reaches only some of the cells, and
    /// its weights depend on `x` alone.
    fn cases_add_queens(&self) -> bool {
        !self.context.part.cases[0].queens.is_empty()
    }

    /// Returns, for each case, the weighted sum of `table` over the placements of the probing colour's `side`
    /// in these `stretches` of its plans. The dense join counts those into cells of this `width`.
    pub fn probe<S: Simd, T: Cell>(
        &self,
        simd: S,
        side: &Side,
        stretches: Vec<Stretch>,
        table: &[T],
        width: Width,
    ) -> Result<Vec<u128>, Failure> {
        let is_sparse = self.context.is_sparse(side);
        let weights = (!is_sparse && !self.cases_add_queens()).then(|| self.weights::<S>());
        let trees: Vec<Option<RowTree>> = if is_sparse {
            side.streamed.iter().map(|streamed| streamed.as_ref().map(RowTree::new)).collect()
        } else {
            Vec::new()
        };
        let mut sums = vec![0; side.streamed.len()];
        self.context.for_each_stretch(simd, from_ref(side), stretches, |lease| {
            let probe_team = |team: Vec<usize>| {
                if is_sparse {
                    return self.probe_sparsely(simd, side, team[0], &trees, table);
                }
                with_cell!(width, Probing => {
                    self.probe_densely::<S, Probing, T>(simd, side, &team, lease, table, weights.as_ref())
                })
            };
            for team_sums in share(self.context.teams(side), probe_team)? {
                for (sum, team_sum) in sums.iter_mut().zip(team_sums) {
                    *sum += team_sum;
                }
            }
            Ok(())
        })?;
        Ok(sums)
    }

    /// Returns the part of `table` that starts at the first cell of one of the probing colour's sliced row sets.
    fn cells_from<'t, S: Simd, T>(&self, table: &'t [T], row_set: usize) -> &'t [T] {
        &table[row_set * self.tile.ys.len() * S::BYTES..]
    }

    /// Returns each case's sum for one sliced row set, by the sparse join: each placement that it finds adds
    /// its cell. `table` is already weighted.
    fn probe_sparsely<S: Simd, T: Cell>(
        &self,
        simd: S,
        side: &Side,
        row_set: usize,
        trees: &[Option<RowTree>],
        table: &[T],
    ) -> Result<Vec<u128>, Failure> {
        let table = self.cells_from::<S, T>(table, row_set);
        let mut sums = vec![0; trees.len()];
        let add_hits = |case: usize, cells: &[usize]| {
            let sum: u64 = cells.iter().map(|&cell| Into::<u64>::into(table[cell])).sum();
            sums[case] += u128::from(sum);
        };
        Joiner::with_local(simd, |joiner| {
            joiner.join_sparsely(&side.sliced, row_set, trees, self.stride(), add_hits, self.context.cancel)
        })?;
        Ok(sums)
    }

    /// Returns each case's sum for one `team` of sliced row sets, by the dense join: it counts one case at a time
    /// into slabs of `P` cells, and multiplies those by the table.
    ///
    /// `weights` is `None` if the cases add queens.
    fn probe_densely<S: Simd, P: Cell, T: Cell>(
        &self,
        simd: S,
        side: &Side,
        team: &[usize],
        lease: &Lease,
        table: &[T],
        weights: Option<&Weights>,
    ) -> Result<Vec<u128>, Failure> {
        let slab_vectors = self.sides.tabled.sliced.row_sets.len() * self.tile.ys.len();
        let stride = self.stride() * S::BYTES;
        // Either way of multiplying also clears the slab for the next case.
        let multiply = |plan: &Plan, row_set: usize, slab: &mut [P]| {
            let table = self.cells_from::<S, T>(table, row_set);
            let Some(weights) = weights else {
                let xs = &self.context.part.xs[self.tile.xs.clone()];
                let sum = take_case_sum(simd, &plan.spec().streamed, xs, slab, table, stride);
                return sum.ok_or(Failure::ProbingOverflow);
            };
            let (sum, greatest) = weights.take_sum(simd, row_set, slab, table, stride);
            if greatest.tabled == T::FULL {
                Err(Failure::TabledOverflow)
            } else if greatest.probing == P::FULL {
                Err(Failure::ProbingOverflow)
            } else {
                Ok(sum)
            }
        };
        Joiner::with_local_and_slabs(simd, team.len(), slab_vectors, |joiner, slabs: &mut [&mut [P]]| {
            let sliced = joiner.lister.list_by_lane(simd, from_ref(side), team);
            let mut sums = vec![0; lease.plans.len()];
            for (sum, plan) in sums.iter_mut().zip(&lease.plans) {
                // A case has no plan if the tile has no room for its queens.
                if let Some(plan) = plan {
                    joiner.dense.add_pairs(sliced, plan, slabs, self.context.cancel)?;
                    for (&row_set, slab) in team.iter().zip(&mut *slabs) {
                        *sum += multiply(plan, row_set, slab)?;
                    }
                }
            }
            Ok(sums)
        })
    }
}
