//! Implements [`Simd`] in plain Rust, on arrays of four 32-bit words. The trait documents each operation.
//!
//! This is the fallback for any CPU, and the reference against which the other instruction sets are tested.

use std::array::from_fn;

use bytemuck::cast;

use super::{Simd, positions_by_mask};

/// The instruction set that needs no special instructions, so anyone may make a value of it.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

type PortableWords = [u32; 4];

/// For each mask of four bits, the indices of the words that it keeps.
static PACKINGS: [PortableWords; 16] = positions_by_mask();

impl Simd for Portable {
    type Vector = PortableWords;
    type Packing = PortableWords;

    #[inline(never)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn splat(self, word: u32) -> PortableWords {
        [word; 4]
    }

    #[inline(always)]
    fn and(self, a: PortableWords, b: PortableWords) -> PortableWords {
        from_fn(|i| a[i] & b[i])
    }

    #[inline(always)]
    fn or(self, a: PortableWords, b: PortableWords) -> PortableWords {
        from_fn(|i| a[i] | b[i])
    }

    #[inline(always)]
    fn xor(self, a: PortableWords, b: PortableWords) -> PortableWords {
        from_fn(|i| a[i] ^ b[i])
    }

    #[inline(always)]
    fn without(self, a: PortableWords, b: PortableWords) -> PortableWords {
        from_fn(|i| a[i] & !b[i])
    }

    #[inline(always)]
    fn sub(self, a: PortableWords, b: PortableWords) -> PortableWords {
        from_fn(|i| a[i].wrapping_sub(b[i]))
    }

    #[inline(always)]
    fn min(self, a: PortableWords, b: PortableWords) -> PortableWords {
        from_fn(|i| a[i].min(b[i]))
    }

    #[inline(always)]
    fn shl(self, a: PortableWords, bits: u32) -> PortableWords {
        from_fn(|i| a[i] << bits)
    }

    #[inline(always)]
    fn shr(self, a: PortableWords, bits: u32) -> PortableWords {
        from_fn(|i| a[i] >> bits)
    }

    #[inline(always)]
    fn bit_index(self, a: PortableWords) -> PortableWords {
        a.map(u32::trailing_zeros)
    }

    #[inline(always)]
    fn zeros(self, a: PortableWords) -> u32 {
        (0..4).map(|i| u32::from(a[i] == 0) << i).sum()
    }

    #[inline(always)]
    fn packing(self, mask: u32) -> PortableWords {
        PACKINGS[(mask & Self::EVERY_WORD) as usize]
    }

    #[inline(always)]
    fn pack(self, packing: PortableWords, a: PortableWords) -> PortableWords {
        from_fn(|i| a[packing[i] as usize % 4])
    }

    #[inline(always)]
    fn interleave_low(self, a: PortableWords, b: PortableWords) -> PortableWords {
        [a[0], b[0], a[1], b[1]]
    }

    #[inline(always)]
    fn interleave_high(self, a: PortableWords, b: PortableWords) -> PortableWords {
        [a[2], b[2], a[3], b[3]]
    }

    #[inline(always)]
    fn shuffle_bytes(self, a: PortableWords, from: PortableWords) -> PortableWords {
        let a: [u8; 16] = cast(a);
        let from: [u8; 16] = cast(from);
        cast::<[u8; 16], _>(from.map(|index| a.get(usize::from(index)).copied().unwrap_or(0)))
    }

    #[inline(always)]
    fn add_bytes(self, a: PortableWords, b: PortableWords) -> PortableWords {
        // The top bit of each byte is added apart, so that nothing carries into the next byte.
        const TOP_BITS: u32 = 0x8080_8080;
        from_fn(|i| ((a[i] & !TOP_BITS) + (b[i] & !TOP_BITS)) ^ ((a[i] ^ b[i]) & TOP_BITS))
    }

    #[inline(always)]
    fn count_byte_bits(self, a: PortableWords) -> PortableWords {
        // Neighbouring counts are added in place, for all the bytes of a word at once.
        from_fn(|i| {
            let in_pairs = a[i] - (a[i] >> 1 & 0x5555_5555);
            let in_nibbles = (in_pairs & 0x3333_3333) + (in_pairs >> 2 & 0x3333_3333);
            (in_nibbles + (in_nibbles >> 4)) & 0x0f0f_0f0f
        })
    }
}
