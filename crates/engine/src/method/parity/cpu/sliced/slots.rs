//! Works out, for each pair of streamed queens, which sliced placements they leave alone.
//!
//! The parity method counts the pairs of placements of queens, on two quarters of the board, that share no
//! diagonal. Its *dense join* takes the placements of the *streamed* quarter one by one, and tests each
//! against many of the *sliced* quarter at once. The glossary is in `parity/mod.rs`.
//!
//! The dense join holds its sliced placements in [`Layer`]s, with one bit for each placement. A [`Program`]
//! lists streamed placements by their last four queens, as two pairs. Many of them have a pair in common, so
//! each pair gets a *slot*: the vector of the sliced placements that neither of its queens attacks. A
//! streamed placement is then an [`Entry`] that names two slots, and one AND gives the sliced placements that
//! are compatible with it. docs/methods.md has an example, under "The join in bulk".

use super::{
    lanes::{MAX_SPILL, PASS_TIERS},
    layer::Layer,
};
use crate::{
    method::parity::streamed::{Entry, MAX_HALF_SLOTS, MAX_SLOTS, Program},
    platform::simd::Simd,
};

/// The most layers that a program runs on at once. A layer is two tiers.
const MAX_LAYERS: usize = (PASS_TIERS + MAX_SPILL) / 2;
/// The most squares in a program, which numbers them with a byte.
const MAX_SQUARES: usize = 256;
/// The unused vectors after each layer's slots. They keep the layers of one slot out of the same cache set.
const PADDING: usize = 42;

/// A vector for each layer and slot. The slots for second halves begin at [`MAX_HALF_SLOTS`].
type SlotTable<Vector> = [[Vector; MAX_SLOTS + PADDING]; MAX_LAYERS];

/// One thread's working space for the slots of a program.
pub(crate) struct Slots<S: Simd> {
    /// For each layer and then each square of the program, the placements that a queen there leaves alone.
    squares: Box<[[S::Vector; MAX_SQUARES]; MAX_LAYERS]>,
    slots: Box<SlotTable<S::Vector>>,
}

impl<S: Simd> Slots<S> {
    pub fn new() -> Self {
        Slots { squares: bytemuck::zeroed_box(), slots: bytemuck::zeroed_box() }
    }

    /// Fills the slots of `program` for up to [`MAX_LAYERS`] `layers`.
    #[inline(always)]
    pub fn fill(&mut self, simd: S, layers: &[Layer<S>], program: &Program) -> FilledSlots<'_, S> {
        let squares = &mut *self.squares;
        let slots = &mut *self.slots;
        // The bounded ranges and the remainders change nothing, but spare bounds checks.
        for (square, &[sum, diff]) in (0..MAX_SQUARES).zip(program.squares()) {
            for (squares, layer) in squares.iter_mut().zip(layers) {
                let attackers =
                    simd.or(layer.sums[usize::from(sum) % 32], layer.diffs[usize::from(diff) % 32]);
                squares[square] = simd.without(layer.present, attackers);
            }
        }
        for (first_slot, half) in [0, MAX_HALF_SLOTS].into_iter().zip(program.slots()) {
            for (index, &[a, b]) in half[..half.len().min(MAX_HALF_SLOTS)].iter().enumerate() {
                for layer in 0..layers.len() {
                    slots[layer][first_slot + index] =
                        simd.and(squares[layer][usize::from(a)], squares[layer][usize::from(b)]);
                }
            }
        }
        FilledSlots(slots)
    }
}

/// Slots that are ready for a program's entries.
#[derive(Clone, Copy)]
pub(crate) struct FilledSlots<'a, S: Simd>(&'a SlotTable<S::Vector>);

impl<S: Simd> FilledSlots<'_, S> {
    /// Returns the placements of `layer` that are compatible with the streamed placement `entry`.
    #[inline(always)]
    pub fn compatible_with(&self, simd: S, layer: usize, entry: Entry) -> S::Vector {
        let [first, second] = entry.map(usize::from);
        simd.and(self.0[layer][first], self.0[layer][MAX_HALF_SLOTS + second])
    }
}
