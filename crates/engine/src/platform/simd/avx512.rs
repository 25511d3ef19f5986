//! Implements [`Simd`] with AVX-512, on x86-64: 512-bit vectors of 16 words. The trait documents each
//! operation.

use std::arch::x86_64::*;

use super::{Simd, avx2::Avx2, index_from_float};

/// Proof that the CPU has AVX-512 with byte operations, byte permutes and byte bit counts.
#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    /// Returns the proof if this CPU has all the features that [`Simd::enter`] enables. The check for AVX2
    /// covers the scalar bit instructions.
    pub(super) fn detect() -> Option<Self> {
        (Avx2::detect().is_some()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512bitalg"))
        .then_some(Self(()))
    }
}

impl Simd for Avx512 {
    type Vector = __m512i;
    type Packing = __mmask16;

    const SHUFFLE_SPAN: usize = 64;
    // The byte permute has no index that gives zero, and masking its result would cost as much again. It
    // reads only the low six bits of an index, so `NO_BYTE` selects the last byte, which the caller keeps at
    // zero.
    const USABLE_SPAN: usize = 63;

    #[inline(always)]
    fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512bitalg,bmi1,bmi2,popcnt")]
        #[inline(never)]
        fn with_features<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: `detect` found every one of these features.
        unsafe { with_features(body) }
    }

    intrinsics! {
        and => _mm512_and_si512,
        or => _mm512_or_si512,
        xor => _mm512_xor_si512,
        sub => _mm512_sub_epi32,
        min => _mm512_min_epu32,
        interleave_low => _mm512_unpacklo_epi32,
        interleave_high => _mm512_unpackhi_epi32,
        add_bytes => _mm512_add_epi8,
    }

    #[inline(always)]
    fn splat(self, word: u32) -> __m512i {
        bytemuck::cast([word; 16])
    }

    #[inline(always)]
    fn without(self, a: __m512i, b: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512F.
        unsafe { _mm512_andnot_si512(b, a) }
    }

    #[inline(always)]
    fn shl(self, a: __m512i, bits: u32) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512F.
        unsafe { _mm512_sllv_epi32(a, self.splat(bits % 32)) }
    }

    #[inline(always)]
    fn shr(self, a: __m512i, bits: u32) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512F.
        unsafe { _mm512_srlv_epi32(a, self.splat(bits % 32)) }
    }

    #[inline(always)]
    fn bit_index(self, a: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512F.
        index_from_float(self, unsafe { _mm512_castps_si512(_mm512_cvtepi32_ps(a)) })
    }

    #[inline(always)]
    fn zeros(self, a: __m512i) -> u32 {
        // SAFETY: `self` proves that the CPU has AVX-512F.
        u32::from(unsafe { _mm512_testn_epi32_mask(a, a) })
    }

    #[inline(always)]
    fn top_bits(self, a: __m512i) -> u64 {
        // SAFETY: `self` proves that the CPU has AVX-512BW.
        unsafe { _mm512_movepi8_mask(a) }
    }

    #[inline(always)]
    fn sum_bytes_by_eights(self, a: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512BW.
        unsafe { _mm512_sad_epu8(a, self.splat(0)) }
    }

    #[inline(always)]
    fn packing(self, mask: u32) -> __mmask16 {
        mask as __mmask16
    }

    #[inline(always)]
    fn pack(self, packing: __mmask16, a: __m512i) -> __m512i {
        // On Zen 5 the form that zeroes the other words waits for its destination's old value, so its speed
        // depends on which register the compiler chose. This form takes those words from `a`, which it needs
        // anyway.
        // SAFETY: `self` proves that the CPU has AVX-512F.
        unsafe { _mm512_mask_compress_epi32(a, packing, a) }
    }

    #[inline(always)]
    fn shuffle_bytes(self, a: __m512i, from: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512 VBMI.
        unsafe { _mm512_permutexvar_epi8(from, a) }
    }

    #[inline(always)]
    fn count_byte_bits(self, a: __m512i) -> __m512i {
        // SAFETY: `self` proves that the CPU has AVX-512 BITALG.
        unsafe { _mm512_popcnt_epi8(a) }
    }
}
