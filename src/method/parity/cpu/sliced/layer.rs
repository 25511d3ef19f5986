//! Sliced placements turned on their side: one bit for each placement, one vector for each diagonal.
#![allow(unsafe_code)]

use bytemuck::Zeroable;

use crate::{
    method::parity::streamed::program::{Entry, MAX_SLOTS, Program, SLOT_SCALE},
    platform::simd::{Simd, transpose_bits},
};

/// The most layers that a program runs on at once.
pub(crate) const MAX_LAYERS: usize = 3;

/// A vector's worth of placements, with a bit set where a placement takes a diagonal.
///
/// It is filled with one placement to a word, and then turned. A gap is filled with a word of `sums`
/// that takes every diagonal, and so is compatible with nothing.
#[derive(Clone, Copy)]
pub(crate) struct Layer<S: Simd> {
    pub sums: [S::Vector; 32],
    pub diffs: [S::Vector; 32],
}

impl<S: Simd> Layer<S> {
    pub fn empty() -> Self {
        Layer { sums: Zeroable::zeroed(), diffs: Zeroable::zeroed() }
    }

    /// Which four words [`Layer::turn`] takes to one `half` of `byte`.
    #[inline(always)]
    pub fn four_of(byte: usize, half: usize) -> usize {
        let byte_in_word = if cfg!(target_endian = "little") { byte % 4 } else { 3 - byte % 4 };
        let vector = 8 * byte_in_word + 4 * half + byte / 4 % 4;
        vector * (S::WORDS / 4) + byte / 16
    }

    /// Turns words into bits: four neighbouring words become four neighbouring bits of every
    /// diagonal's vector.
    #[inline(always)]
    pub fn turn(&mut self, simd: S) {
        for half in [&mut self.sums, &mut self.diffs] {
            for four in half.as_chunks_mut::<4>().0 {
                // Two rounds of interleaving transpose each 4 x 4 block of words.
                for _ in 0..2 {
                    let [a, b, c, d] = *four;
                    *four = [
                        simd.interleave_low(a, c),
                        simd.interleave_high(a, c),
                        simd.interleave_low(b, d),
                        simd.interleave_high(b, d),
                    ];
                }
            }
            simd.enter(
                #[inline(always)]
                || transpose_bits(simd, half),
            );
        }
    }
}

/// A program's slots, filled in for some layers.
pub(crate) struct Slots<S: Simd> {
    squares: Box<[[S::Vector; 256]; MAX_LAYERS]>,
    slots: Box<SlotTable<S::Vector>>,
}

// The odd length keeps the layers of one slot out of the same cache set.
type SlotTable<Vector> = [[Vector; MAX_SLOTS + 42]; MAX_LAYERS];

impl<S: Simd> Slots<S> {
    pub fn new() -> Self {
        Slots { squares: bytemuck::zeroed_box(), slots: bytemuck::zeroed_box() }
    }

    #[inline(always)]
    pub fn fill(&mut self, simd: S, layers: &[Layer<S>], program: &Program) -> Filled<'_, S> {
        let (squares, slots) = (&mut *self.squares, &mut *self.slots);
        for (square, &[sum, diff]) in (0..256).zip(program.squares()) {
            for (squares, layer) in squares.iter_mut().zip(layers) {
                let attackers =
                    simd.or(layer.sums[usize::from(sum) % 32], layer.diffs[usize::from(diff) % 32]);
                squares[square] = simd.xor(attackers, simd.splat(u32::MAX));
            }
        }
        for (slot, &[a, b]) in (0..MAX_SLOTS).zip(program.slots()) {
            for layer in 0..layers.len() {
                slots[layer][slot] = simd.and(squares[layer][usize::from(a)], squares[layer][usize::from(b)]);
            }
        }
        Filled(slots)
    }
}

/// Slots that are ready for a program's entries.
#[derive(Clone, Copy)]
pub(crate) struct Filled<'a, S: Simd>(&'a SlotTable<S::Vector>);

impl<S: Simd> Filled<'_, S> {
    /// The placements of `layer` that are compatible with the streamed placement `entry`.
    ///
    /// # Safety
    /// `entry` comes from a [`Program`].
    #[inline(always)]
    pub unsafe fn partners(&self, simd: S, layer: usize, entry: Entry) -> S::Vector {
        let slots = self.0[layer].as_ptr();
        let step = S::BYTES / SLOT_SCALE;
        // SAFETY: an entry holds slots below MAX_SLOTS, times SLOT_SCALE, so both offsets are
        // whole vectors inside the array.
        let (first, second) = unsafe {
            (*slots.byte_add(usize::from(entry[0]) * step), *slots.byte_add(usize::from(entry[1]) * step))
        };
        simd.and(first, second)
    }
}
