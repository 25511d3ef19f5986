//! Reorders a join's counts into piles, so that the shapes method can multiply them a vector at a time.
//!
//! That method multiplies the number of ways to place the queens on white squares by the number for black
//! ones. A *join* finds those numbers for one colour, whose squares form a *sliced* and a *streamed* quarter
//! of the board. Each number is kept in a *cell*. The glossary is in `parity/mod.rs`.
//!
//! A task of the shapes method (docs/methods.md) has a count for each streamed row set `q`, each streamed
//! column set, and each sliced column set or *lane*. A join writes those into a *slab*, with the lanes side
//! by side. That order does not suit [`product`](super::product), where neighbouring lanes are multiplied by
//! cells that lie far apart. But every `q` needs the same pairs of cells. So we put the cells of all the `q`
//! side by side, as a *pile*.
//!
//! With two `q` and four lanes, called a to d, the cells of one streamed column set move like this:
//!
//! ```text
//! in the slab     for q0: a0 b0 c0 d0   ...   for q1: a1 b1 c1 d1
//! in piles        a0 a1 | b0 b1 | c0 c1 | d0 d1
//! ```
//!
//! That is a perfect shuffle: the first half is interleaved with the second. Each doubling of the number of
//! `q` takes one more shuffle, so the length of a pile is rounded up to a power of two.

use super::super::table::cell::Cell;
use crate::{
    platform::simd::{MAX_BYTES, Simd},
    units::parity::MAX_QS,
};

/// Returns the number of piles from one streamed column set of the light colour to the next, for vectors of
/// this many `lanes`. A stride that is no power of two keeps the piles of one lane out of the same cache set.
pub(in super::super) const fn light_stride(lanes: usize) -> usize {
    lanes + 2
}

/// Adds the first `lanes` lanes of `slab` to piles of `pile_len` cells, and clears `slab`.
///
/// The slab is laid out as `slab[q][streamed column set][lane]`. `piles_by_set` gives the piles of each
/// streamed column set, as `piles[lane][q]`. `pile_len` must be a power of two, at most `MAX_QS`, and the
/// slab must have that many `q`, with zeros for those that the task lacks.
///
/// Returns `None` if a cell may have overflowed, in the slab or in a pile. Cells saturate and only grow, so
/// either leaves a full cell in a pile.
pub(super) fn add_to_piles<'a, S: Simd, C: Cell>(
    simd: S,
    slab: &mut [C],
    pile_len: usize,
    lanes: usize,
    piles_by_set: impl ExactSizeIterator<Item = &'a mut [C]>,
) -> Option<()> {
    let cells_per_q = piles_by_set.len() * S::BYTES;
    let cells_per_set = pile_len * S::BYTES;
    simd.enter(
        #[inline(always)]
        || {
            let mut buffers = [[C::zeroed(); MAX_QS * MAX_BYTES]; 2];
            let mut greatest = C::zeroed();
            for (set, piles) in piles_by_set.enumerate() {
                // A stretch of a plan reaches only the sets that have the columns of its first queens. Finding
                // the others empty costs far less than shuffling them, and leaves their piles in main memory.
                let mut greatest_in_set = C::zeroed();
                for q in 0..pile_len {
                    for &count in &slab[q * cells_per_q + set * S::BYTES..][..S::BYTES] {
                        greatest_in_set = greatest_in_set.max(count);
                    }
                }
                if greatest_in_set == C::zeroed() {
                    continue;
                }
                let [mut from, mut to] = buffers.each_mut().map(|buffer| &mut buffer[..cells_per_set]);
                for (q, vector) in from.chunks_exact_mut(S::BYTES).enumerate() {
                    let counts = &mut slab[q * cells_per_q + set * S::BYTES..][..S::BYTES];
                    vector.copy_from_slice(counts);
                    counts.fill(C::zeroed());
                }
                // Each perfect shuffle moves one bit of the `q` from the top of a cell's index to the bottom.
                for _ in 0..pile_len.ilog2() {
                    let (low, high) = from.split_at(cells_per_set / 2);
                    for ((pair, &low), &high) in to.as_chunks_mut().0.iter_mut().zip(low).zip(high) {
                        *pair = [low, high];
                    }
                    (from, to) = (to, from);
                }
                for (cell, &count) in piles[..lanes * pile_len].iter_mut().zip(&*from) {
                    *cell = cell.plus(count);
                    greatest = greatest.max(*cell);
                }
            }
            (greatest < C::FULL).then_some(())
        },
    )
}
