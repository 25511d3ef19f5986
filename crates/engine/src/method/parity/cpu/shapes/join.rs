//! Counts one task of the shapes method, or times a piece of it.
//!
//! The method counts solutions as a sum of products: the placements of the queens on white squares times
//! those of the queens on black ones. A *join* counts one colour, by pairing the placements on its *sliced*
//! and its *streamed* quarter of the board. Here the heavy colour is the *tabled* one and the light colour
//! the *probing* one, which is the reverse of a total by the parity method. The glossary is in
//! `parity/mod.rs`.
//!
//! A task is one set `p` of the heavy colour's even rows, with some sets `q` of its odd ones, in all their
//! *places* on the board (docs/methods.md, "The shapes method"). The heavy colour, which has more queens, is
//! joined into a table. The light colour is then joined, and multiplied by that table.
//!
//! Each colour's columns come in two *column blocks*, which are joined one after the other. A *side* lays out
//! one block for the join, on one choice of rows: the heavy colour has a single side for each block, and the
//! light colour one for each place. A join counts one vector of sliced column sets, or *lanes*, at a time
//! into a *slab*. From there the counts go into *piles*, which have the cells of all the `q` side by side.

use std::ops::Range;

use super::{
    super::{
        joiner::Joiner,
        sample::Sampler,
        table::cell::{Cell, CellBuffer, Width},
        task::JoinContext,
        widths::{Failure, Widths},
    },
    piles::{add_to_piles, light_stride},
    product::Product,
};
use crate::{
    method::parity::{sides::Side, streamed::Stretch},
    platform::{clock::timed, simd::Simd},
    units::parity::{FrameRows, LineSet},
};

/// A task of the shapes method: one `p` with the `q` of `rows`, in all their places.
pub(in super::super) struct ShapeTask<'a> {
    pub context: JoinContext<'a>,
    pub product: &'a Product,
    pub rows: FrameRows<'a>,
    pub p: LineSet,
}

/// One thread's memory for piles, which is kept from one task to the next.
#[derive(Default)]
pub(in super::super) struct PileBuffers {
    /// The memory for the heavy colour's whole table.
    heavy: CellBuffer,
    /// The memory for the piles of one slab of the light colour.
    light: CellBuffer,
}

/// Joins the sides of one column block, for some stretches of their plans, and returns what that adds to the
/// task's sum. For the heavy colour, which only fills the table, that is zero.
type BlockJoin<'a> = dyn FnMut(&[Side], Vec<Stretch>) -> Result<u128, Failure> + 'a;

/// Receives the sides of a column block and the function that joins them. A count joins them whole, and an
/// estimate joins a small piece.
type BlockVisitor<'a> = dyn FnMut(&[Side], &mut BlockJoin) -> Result<(), Failure> + 'a;

impl ShapeTask<'_> {
    /// Returns the task's weighted sum.
    pub fn count<S: Simd>(
        &self,
        simd: S,
        buffers: &mut PileBuffers,
        widths: Widths,
    ) -> Result<u128, Failure> {
        let mut sum = 0;
        self.for_each_block(simd, buffers, widths, &mut |sides, join| {
            sum += join(sides, self.context.stretches(&sides[0]))?;
            Ok(())
        })?;
        Ok(sum)
    }

    /// Adds an estimate of the task's time to `sampler`.
    pub fn time<S: Simd>(
        &self,
        simd: S,
        buffers: &mut PileBuffers,
        widths: Widths,
        sampler: &mut Sampler,
    ) -> Result<(), Failure> {
        // A count maps its table once, but clears it and lays out the sides for every task. So we do all of
        // that twice without joining, and time the second round.
        let mut prepare = || self.for_each_block(simd, buffers, widths, &mut |_, _| Ok(()));
        prepare()?;
        let (_, preparing) = timed(prepare);
        sampler.time.joining += preparing;

        self.for_each_block(simd, buffers, widths, &mut |sides, join| {
            sampler.time_sides(simd, sides, &mut |sides, stretch| join(sides, vec![stretch]).map(drop))
        })
    }

    /// Clears the table, and calls `visit` for each column block of the heavy colour and then of the light
    /// one. The cells have at least these `widths`.
    fn for_each_block<S: Simd>(
        &self,
        simd: S,
        buffers: &mut PileBuffers,
        widths: Widths,
        visit: &mut BlockVisitor,
    ) -> Result<(), Failure> {
        // If `p` is a palindrome, the rows may fit only the other side of the board, and have no place here.
        if self.rows.places(self.p).is_empty() {
            return Ok(());
        }
        match (widths.tabled, widths.probing) {
            (Width::Bits32, _) => self.for_each_block_with_cells::<S, u32, u32>(simd, buffers, visit),
            (_, Width::Bits32) => self.for_each_block_with_cells::<S, u16, u32>(simd, buffers, visit),
            _ => self.for_each_block_with_cells::<S, u16, u16>(simd, buffers, visit),
        }
    }

    /// Does the work of [`ShapeTask::for_each_block`], once the types of both colours' cells are chosen.
    fn for_each_block_with_cells<S: Simd, Heavy: Cell, Light: Cell>(
        &self,
        simd: S,
        buffers: &mut PileBuffers,
        visit: &mut BlockVisitor,
    ) -> Result<(), Failure> {
        let colours = &self.product.colours;
        let table = buffers.heavy.cells::<Heavy>(colours.heavy.pairs() * self.pile_len());
        table.fill(Heavy::zeroed());
        for block in colours.heavy.column_blocks_in_use() {
            let sides = colours.heavy_sides(self.rows, self.p, block, S::BYTES);
            visit(&sides, &mut |sides, stretches| {
                self.fill_table(simd, block, sides, stretches, table)?;
                Ok(0)
            })?;
        }
        for block in colours.light.column_blocks_in_use() {
            let sides = colours.light_sides(self.rows, self.p, block, S::BYTES);
            visit(&sides, &mut |sides, stretches| {
                self.probe::<S, Heavy, Light>(simd, block, sides, stretches, table, &mut buffers.light)
            })?;
        }
        Ok(())
    }

    /// Returns the number of cells in a pile: one for each `q`, rounded up to a power of two.
    fn pile_len(&self) -> usize {
        self.rows.qs.len().next_power_of_two()
    }

    /// Joins some `sides`, which must have the same lanes, and adds up their counts in a slab of this many
    /// `vectors`.
    ///
    /// It calls `on_slab` for each of the `stretches` and each vector of lanes, with those lanes and the
    /// slab. `on_slab` must clear the slab.
    fn for_each_slab<S: Simd, C: Cell>(
        &self,
        simd: S,
        sides: &[Side],
        stretches: Vec<Stretch>,
        vectors: usize,
        mut on_slab: impl FnMut(Range<usize>, &mut [C]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        // Their counts are added up anyway, so sides with the same plan share each pass over it.
        let sides_by_plan: Vec<&[Side]> = sides.chunk_by(|a, b| a.streamed == b.streamed).collect();
        let one_side_per_plan: Vec<Side> = sides_by_plan.iter().map(|same| same[0].clone()).collect();
        let sliced = &sides[0].sliced;
        self.context.for_each_stretch(simd, &one_side_per_plan, stretches, |lease| {
            // All the sliced row sets of a side have the same rows. Each stands for the next vector of lanes.
            for team in self.context.teams(&sides[0]) {
                Joiner::with_local_and_slabs(simd, team.len(), vectors, |joiner, slabs| {
                    for (sides, plan) in sides_by_plan.iter().zip(&lease.plans) {
                        joiner.add_pairs(sides, &team, plan.as_deref(), slabs, self.context.cancel)?;
                    }
                    team.iter()
                        .zip(slabs)
                        .try_for_each(|(&row_set, slab)| on_slab(sliced.lanes_of(row_set), slab))
                })?;
            }
            Ok(())
        })
    }

    /// Adds the counts of one column `block` of the heavy colour to `table`.
    fn fill_table<S: Simd, C: Cell>(
        &self,
        simd: S,
        block: usize,
        sides: &[Side],
        stretches: Vec<Stretch>,
        table: &mut [C],
    ) -> Result<(), Failure> {
        let pile_len = self.pile_len();
        let streamed_sets = self.product.colours.heavy.column_blocks[block].sets.len();
        let cells_per_set = sides[0].sliced.column_sets.len() * pile_len;
        let block_cells =
            &mut table[self.product.first_pile(block) * pile_len..][..streamed_sets * cells_per_set];
        self.for_each_slab(simd, sides, stretches, pile_len * streamed_sets, |lanes, slab| {
            let piles_by_set =
                block_cells.chunks_exact_mut(cells_per_set).map(|piles| &mut piles[lanes.start * pile_len..]);
            add_to_piles(simd, slab, pile_len, lanes.len(), piles_by_set).ok_or(Failure::TabledOverflow)
        })
    }

    /// Returns the weighted sum of the products of `table` and one column `block` of the light colour. The
    /// light colour's piles are made in `buffer`.
    fn probe<S: Simd, Heavy: Cell, Light: Cell>(
        &self,
        simd: S,
        block: usize,
        sides: &[Side],
        stretches: Vec<Stretch>,
        table: &[Heavy],
        buffer: &mut CellBuffer,
    ) -> Result<u128, Failure> {
        let FrameRows { part, qs, .. } = self.rows;
        let pile_len = self.pile_len();
        let streamed_sets = self.product.colours.light.column_blocks[block].sets.len();
        let cells_per_set = light_stride(S::BYTES) * pile_len;
        let light_piles = buffer.cells::<Light>(streamed_sets * cells_per_set);
        let mut sum = 0;
        self.for_each_slab(simd, sides, stretches, pile_len * streamed_sets, |lanes, slab| {
            light_piles.fill(Light::zeroed());
            let piles_by_set = light_piles.chunks_exact_mut(cells_per_set);
            add_to_piles(simd, slab, pile_len, lanes.len(), piles_by_set).ok_or(Failure::ProbingOverflow)?;
            let sums_by_q = self.product.sums(simd, block, lanes, table, light_piles, pile_len);
            for (&q, q_sum) in qs.iter().zip(sums_by_q) {
                sum += u128::from(part.row_weight(self.p, q)) * q_sum;
            }
            Ok(())
        })?;
        Ok(sum)
    }
}
