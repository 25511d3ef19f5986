//! Implements [`Simd`] with AVX2, on x86-64: 256-bit vectors of eight words. The trait documents each
//! operation.

use std::arch::x86_64::*;

use super::{Simd, index_from_float, positions_by_mask};

/// Proof that the CPU has AVX2 and the scalar bit instructions that came with it.
#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    /// Returns the proof if this CPU has all the features that [`Simd::enter`] enables.
    pub(super) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt"))
        .then_some(Self(()))
    }
}

/// For each mask of eight bits, the permutation that moves its words to the front. AVX2 has no instruction
/// that packs words by a mask.
static PACKINGS: [__m256i; 256] =
    // SAFETY: the types are of one size, and any bits are a valid vector.
    unsafe { std::mem::transmute(positions_by_mask::<8, 256>()) };

/// The number of set bits in each value below 16. There are two copies, because each 16-byte half of a vector
/// is shuffled separately.
const NIBBLE_BITS: [[u8; 16]; 2] = [[0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2];

impl Simd for Avx2 {
    type Vector = __m256i;
    type Packing = __m256i;

    // Bits are counted by looking up a nibble at a time, so a whole byte takes two look-ups.
    const COUNT_COST: [usize; 2] = [4, 8];

    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        #[inline(never)]
        fn with_features<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: `detect` found every one of these features.
        unsafe { with_features(body) }
    }

    intrinsics! {
        and => _mm256_and_si256,
        or => _mm256_or_si256,
        xor => _mm256_xor_si256,
        sub => _mm256_sub_epi32,
        min => _mm256_min_epu32,
        interleave_low => _mm256_unpacklo_epi32,
        interleave_high => _mm256_unpackhi_epi32,
        add_bytes => _mm256_add_epi8,
        shuffle_bytes => _mm256_shuffle_epi8,
    }

    #[inline(always)]
    fn splat(self, word: u32) -> __m256i {
        bytemuck::cast([word; 8])
    }

    #[inline(always)]
    fn without(self, a: __m256i, b: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_andnot_si256(b, a) }
    }

    #[inline(always)]
    fn shl(self, a: __m256i, bits: u32) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_sllv_epi32(a, self.splat(bits % 32)) }
    }

    #[inline(always)]
    fn shr(self, a: __m256i, bits: u32) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_srlv_epi32(a, self.splat(bits % 32)) }
    }

    #[inline(always)]
    fn bit_index(self, a: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        index_from_float(self, unsafe { _mm256_castps_si256(_mm256_cvtepi32_ps(a)) })
    }

    #[inline(always)]
    fn zeros(self, a: __m256i) -> u32 {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(a, self.splat(0)))) as u32 }
    }

    #[inline(always)]
    fn top_bits(self, a: __m256i) -> u64 {
        // SAFETY: `self` proves that the CPU has AVX2.
        u64::from(unsafe { _mm256_movemask_epi8(a) } as u32)
    }

    #[inline(always)]
    fn sum_bytes_by_eights(self, a: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_sad_epu8(a, self.splat(0)) }
    }

    #[inline(always)]
    fn packing(self, mask: u32) -> __m256i {
        PACKINGS[(mask & Self::EVERY_WORD) as usize]
    }

    #[inline(always)]
    fn pack(self, packing: __m256i, a: __m256i) -> __m256i {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { _mm256_permutevar8x32_epi32(a, packing) }
    }

    #[inline(always)]
    fn count_byte_bits(self, a: __m256i) -> __m256i {
        let low_nibbles = self.splat(0x0f0f_0f0f);
        self.add_bytes(
            self.count_nibble_bits(self.and(a, low_nibbles)),
            self.count_nibble_bits(self.and(self.shr(a, 4), low_nibbles)),
        )
    }

    #[inline(always)]
    fn count_nibble_bits(self, a: __m256i) -> __m256i {
        self.shuffle_bytes(bytemuck::cast(NIBBLE_BITS), a)
    }
}
