//! Defines the vector operations that the fast methods use, and chooses among their implementations at run
//! time.
//!
//! An algorithm is written once, generically over the `Simd` trait, which each instruction set implements in
//! a module of its own. A value of an implementing type can only come from detecting the CPU's features. It
//! therefore proves that the CPU has the instructions, which is what makes its methods safe to call.
//!
//! To run an algorithm, take an [`Isa`], get the value inside it with `with_simd!`, and call the algorithm
//! within `Simd::enter`. Users name an instruction set by a [`Kernel`].
#![allow(unsafe_code)]

/// Implements each of the listed two-operand methods of [`Simd`] as a call of one intrinsic.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($($method:ident => $intrinsic:ident),* $(,)?) => {$(
        #[inline(always)]
        fn $method(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            // SAFETY: `self` proves that the CPU has the instruction.
            unsafe { $intrinsic(a, b) }
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod kernel;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(test)]
mod tests;
mod transpose;

pub(crate) use kernel::with_simd;
pub use kernel::{Isa, Kernel};
pub(crate) use transpose::{transpose_bits, transpose_bytes};

use bytemuck::Pod;

/// The most 32-bit words in a vector of any instruction set.
pub(crate) const MAX_WORDS: usize = 16;
/// The most bytes in a vector of any instruction set.
pub(crate) const MAX_BYTES: usize = 4 * MAX_WORDS;

/// The size of a cache line in bytes, which is how much one [`Simd::prefetch`] asks for.
pub(crate) const CACHE_LINE: usize = 64;

/// The index that makes [`Simd::shuffle_bytes`] give a zero byte. It works only if the source's bytes past
/// [`Simd::USABLE_SPAN`] are zero.
pub(crate) const NO_BYTE: u8 = 0xff;

/// The vector operations of one instruction set.
///
/// A vector is a row of unsigned 32-bit *words*. An operation acts on each word separately, unless its name
/// or its description says otherwise. A *mask* is a plain integer in which bit i stands for word i.
pub(crate) trait Simd: Copy + Send + Sync + 'static {
    /// A vector of [`Simd::WORDS`] words.
    type Vector: Pod + Send;
    /// A choice of words that has been prepared for [`Simd::pack`].
    type Packing: Copy;

    /// The relative cost of ANDing two vectors, counting the bits of each byte and adding the counts up. The
    /// first figure is for bytes that use only their low four bits, and the second for bytes that use all
    /// eight.
    const COUNT_COST: [usize; 2] = [4, 4];
    /// The number of bytes in a *span*. [`Simd::shuffle_bytes`] moves bytes only within their span.
    const SHUFFLE_SPAN: usize = 16;
    /// How many bytes at the start of a span may hold data, in a shuffle that uses [`NO_BYTE`]. The rest must
    /// be zero.
    const USABLE_SPAN: usize = Self::SHUFFLE_SPAN;
    /// The number of bytes in a vector.
    const BYTES: usize = size_of::<Self::Vector>();
    /// The number of words in a vector.
    const WORDS: usize = Self::BYTES / 4;
    /// The mask with a bit for every word.
    const EVERY_WORD: u32 = (1 << Self::WORDS) - 1;

    /// Runs `body` in a function that is compiled for this instruction set. The operations become single
    /// instructions only there, so `body` and all that it calls must be `#[inline(always)]`.
    fn enter<R>(self, body: impl FnOnce() -> R) -> R;

    /// Returns a vector with `word` in every position.
    fn splat(self, word: u32) -> Self::Vector;
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Returns `a & !b`.
    fn without(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Returns `a - b`, wrapping around.
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Shifts each word left by `bits`, which must be below 32.
    fn shl(self, a: Self::Vector, bits: u32) -> Self::Vector;
    /// Shifts each word right by `bits`, which must be below 32.
    fn shr(self, a: Self::Vector, bits: u32) -> Self::Vector;
    /// Returns the index of the one bit that is set in each word. For any other word the result is
    /// unspecified.
    fn bit_index(self, a: Self::Vector) -> Self::Vector;
    /// Returns the mask of the words that are zero.
    fn zeros(self, a: Self::Vector) -> u32;
    /// Prepares to keep the words that are in `mask`. The result can pack any number of vectors.
    fn packing(self, mask: u32) -> Self::Packing;
    /// Moves the words that `packing` keeps to the front, in order. The words after them are unspecified.
    fn pack(self, packing: Self::Packing, a: Self::Vector) -> Self::Vector;
    /// Returns `[a0, b0, a1, b1]` for each group of four words.
    fn interleave_low(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Returns `[a2, b2, a3, b3]` for each group of four words.
    fn interleave_high(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Adds byte by byte, wrapping around.
    fn add_bytes(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Counts the set bits of each byte.
    fn count_byte_bits(self, a: Self::Vector) -> Self::Vector;
    /// Replaces each byte of `from` by the byte of `a` that has that index within the same span, or by zero
    /// if the index is [`NO_BYTE`].
    fn shuffle_bytes(self, a: Self::Vector, from: Self::Vector) -> Self::Vector;

    /// Returns an integer whose bit i is the top bit of byte i.
    #[inline(always)]
    fn top_bits(self, a: Self::Vector) -> u64 {
        /// Multiplying by this moves the top bit of byte i to bit 56 + i, for all eight bytes at once.
        const GATHER: u64 = 0x0002_0408_1020_4081;
        const TOP_BITS: u64 = 0x8080_8080_8080_8080;
        let gather = |bytes: &[u8; 8]| (u64::from_le_bytes(*bytes) & TOP_BITS).wrapping_mul(GATHER) >> 56;
        let (groups_of_eight, _) = bytemuck::bytes_of(&a).as_chunks();
        groups_of_eight.iter().rfold(0, |bits, bytes| bits << 8 | gather(bytes))
    }

    /// Replaces each run of eight bytes by their sum, as a 64-bit integer.
    #[inline(always)]
    fn sum_bytes_by_eights(self, mut a: Self::Vector) -> Self::Vector {
        const EVEN_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
        /// Multiplying by this adds up four 16-bit integers in the top 16 bits.
        const ADD_UP: u64 = 0x0001_0001_0001_0001;
        for eight in bytemuck::bytes_of_mut(&mut a).as_chunks_mut().0 {
            let bytes = u64::from_ne_bytes(*eight);
            let pairs = (bytes & EVEN_BYTES) + (bytes >> 8 & EVEN_BYTES);
            *eight = (pairs.wrapping_mul(ADD_UP) >> 48).to_ne_bytes();
        }
        a
    }

    /// Asks the CPU to fetch the cache line at `address`, which need not be valid. It does nothing except on
    /// x86-64.
    #[inline(always)]
    fn prefetch<T>(self, address: *const T) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has the instruction, and it never faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
        }
        let _ = address;
    }

    /// Counts the set bits of each byte, which must be below 16. This is cheaper than
    /// [`Simd::count_byte_bits`] on an instruction set that counts bits by looking them up in a table.
    #[inline(always)]
    fn count_nibble_bits(self, a: Self::Vector) -> Self::Vector {
        self.count_byte_bits(a)
    }

    /// Returns the mask of the words that are not zero.
    #[inline(always)]
    fn nonzeros(self, a: Self::Vector) -> u32 {
        self.zeros(a) ^ Self::EVERY_WORD
    }

    /// Keeps only the lowest set bit of each word.
    #[inline(always)]
    fn lowest_bit(self, a: Self::Vector) -> Self::Vector {
        self.and(a, self.sub(self.splat(0), a))
    }

    /// Returns the mask of the first `words` words, or of all of them if a vector has fewer.
    #[inline(always)]
    fn first_words(self, words: usize) -> u32 {
        (1 << words.min(Self::WORDS)) - 1
    }

    /// Reads a vector from `words`, starting at the index `at`. It panics unless the whole vector is in the
    /// slice.
    #[inline(always)]
    fn load(self, words: &[u32], at: usize) -> Self::Vector {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[at..at + Self::WORDS]))
    }

    /// Writes `a` to `words`, starting at the index `at`. It panics unless the whole vector fits in the
    /// slice.
    #[inline(always)]
    fn store(self, words: &mut [u32], at: usize, a: Self::Vector) {
        bytemuck::cast_slice_mut(&mut words[at..at + Self::WORDS]).copy_from_slice(bytemuck::bytes_of(&a));
    }
}

/// Returns i for each word that is the bits of the float 2^i or -2^i. Our x86 kernels have no instruction
/// that finds a bit, but converting a word to a float does that.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn index_from_float<S: Simd>(simd: S, floats: S::Vector) -> S::Vector {
    // The exponent starts at bit 23, and has 127 added to it. The sign lies above it.
    simd.and(simd.sub(simd.shr(floats, 23), simd.splat(127)), simd.splat(31))
}

/// Returns a table that gives, for each mask of `WORDS` bits, the indices of its set bits, lowest first and
/// padded with zeros. `MASKS` must be 2 to the power `WORDS`.
///
/// An instruction set that cannot pack words directly permutes them by these indices.
const fn positions_by_mask<const WORDS: usize, const MASKS: usize>() -> [[u32; WORDS]; MASKS] {
    let mut table = [[0; WORDS]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let mut rest = mask;
        let mut kept = 0;
        while rest != 0 {
            table[mask][kept] = rest.trailing_zeros();
            rest &= rest - 1;
            kept += 1;
        }
        mask += 1;
    }
    table
}
