//! Tests the vector operations of every instruction set that this CPU has, against the portable ones or
//! against plain scalar code.

use bytemuck::{bytes_of, cast_slice, pod_read_unaligned};

use super::{Isa, MAX_WORDS, NO_BYTE, Simd, portable::Portable, transpose_bits, with_simd};

/// Returns `len` random words, most of which are edge cases.
fn random_words(random: &mut fastrand::Rng, len: usize) -> Vec<u32> {
    let word = |_| {
        let candidates = [0, 0, 1 << 31, u32::MAX, random.u32(..), random.u32(..)];
        candidates[random.usize(..candidates.len())]
    };
    (0..len).map(word).collect()
}

/// Applies every operation whose result does not depend on the vector's width to the first `len` words of `a`
/// and `b`, a vector at a time. Returns the `len` resulting words of each operation.
fn apply_operations<S: Simd>(simd: S, a: &[u32], b: &[u32], len: usize, shift: u32) -> Vec<Vec<u32>> {
    const OPERATIONS: usize = 15;
    let mut results = vec![Vec::new(); OPERATIONS];
    for at in (0..len).step_by(S::WORDS) {
        let a = simd.load(a, at);
        let b = simd.load(b, at);
        let vectors: [S::Vector; OPERATIONS] = [
            simd.and(a, b),
            simd.or(a, b),
            simd.xor(a, b),
            simd.without(a, b),
            simd.sub(a, b),
            simd.min(a, b),
            simd.shl(a, shift),
            simd.shr(a, shift),
            simd.lowest_bit(a),
            simd.bit_index(simd.lowest_bit(simd.or(simd.shl(a, shift), simd.splat(1 << 31)))),
            simd.interleave_low(a, b),
            simd.interleave_high(a, b),
            simd.add_bytes(a, b),
            simd.count_byte_bits(a),
            simd.count_nibble_bits(simd.and(a, simd.splat(0x0f0f_0f0f))),
        ];
        let words_in_use = S::WORDS.min(len - at);
        for (result, vector) in results.iter_mut().zip(vectors) {
            result.extend_from_slice(&cast_slice(&[vector])[..words_in_use]);
        }
    }
    results
}

/// Returns those of the first `len` words that are not zero, found with masks and packing.
fn nonzero_words<S: Simd>(simd: S, words: &[u32], len: usize) -> Vec<u32> {
    let mut kept = vec![0; words.len()];
    let mut kept_len = 0;
    for at in (0..len).step_by(S::WORDS) {
        let vector = simd.load(words, at);
        let mask = simd.nonzeros(vector) & simd.first_words(len - at);
        simd.store(&mut kept, kept_len, simd.pack(simd.packing(mask), vector));
        kept_len += mask.count_ones() as usize;
    }
    kept[..kept_len].to_vec()
}

#[test]
fn top_bits_are_those_of_the_bytes() {
    let mut random = fastrand::Rng::with_seed(8);
    for isa in Isa::available() {
        for _ in 0..100 {
            let words = random_words(&mut random, isa.bytes() / 4);
            let bytes: &[u8] = cast_slice(&words);
            let expected = bytes.iter().rfold(0, |mask, byte| mask << 1 | u64::from(byte >> 7));
            assert_eq!(with_simd!(isa, simd => simd.top_bits(simd.load(&words, 0))), expected);
        }
    }
}

#[test]
fn operations_match_the_portable_ones_around_the_lane_boundaries() {
    let mut random = fastrand::Rng::with_seed(8);
    for isa in Isa::available() {
        for len in [0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 4000] {
            for shift in [0, 1, 17, 31] {
                // The last vector may reach past `len`.
                let a = random_words(&mut random, len + MAX_WORDS);
                let b = random_words(&mut random, len + MAX_WORDS);
                assert_eq!(
                    with_simd!(isa, simd => apply_operations(simd, &a, &b, len, shift)),
                    apply_operations(Portable, &a, &b, len, shift),
                    "{isa:?}"
                );
                let expected: Vec<u32> = a[..len].iter().copied().filter(|&word| word != 0).collect();
                assert_eq!(with_simd!(isa, simd => nonzero_words(simd, &a, len)), expected, "{isa:?}");
            }
        }
    }
}

#[test]
fn bytes_are_shuffled_within_their_span() {
    fn check<S: Simd>(simd: S, random: &mut fastrand::Rng) {
        // The usable bytes are never zero, so a zero in the result cannot be right by chance. The others must
        // be.
        let mut bytes: Vec<u8> = (0..S::BYTES).map(|_| random.u8(1..)).collect();
        for span in bytes.chunks_mut(S::SHUFFLE_SPAN) {
            span[S::USABLE_SPAN..].fill(0);
        }
        let from: Vec<u8> = (0..S::BYTES)
            .map(|_| if random.bool() { NO_BYTE } else { random.u8(..S::SHUFFLE_SPAN as u8) })
            .collect();
        let shuffled = simd.shuffle_bytes(pod_read_unaligned(&bytes), pod_read_unaligned(&from));
        for (at, &byte) in bytes_of(&shuffled).iter().enumerate() {
            let span_start = at - at % S::SHUFFLE_SPAN;
            let expected = if from[at] == NO_BYTE { 0 } else { bytes[span_start + usize::from(from[at])] };
            assert_eq!(byte, expected);
        }
    }
    let mut random = fastrand::Rng::with_seed(8);
    for isa in Isa::available() {
        for _ in 0..100 {
            with_simd!(isa, simd => check(simd, &mut random));
        }
    }
}

#[test]
fn bytes_are_summed_by_eights() {
    let mut random = fastrand::Rng::with_seed(8);
    for isa in Isa::available() {
        for _ in 0..100 {
            let words = random_words(&mut random, MAX_WORDS);
            let sums =
                with_simd!(isa, simd => bytes_of(&simd.sum_bytes_by_eights(simd.load(&words, 0))).to_vec());
            for (&sum, bytes) in sums.as_chunks().0.iter().zip(cast_slice::<u32, u8>(&words).chunks(8)) {
                let expected: u64 = bytes.iter().copied().map(u64::from).sum();
                assert_eq!(u64::from_ne_bytes(sum), expected, "{isa:?}");
            }
        }
    }
}

#[test]
fn bits_are_transposed() {
    fn check<S: Simd>(simd: S) {
        let before = random_words(&mut fastrand::Rng::with_seed(8), 32 * S::WORDS);
        let mut rows = std::array::from_fn(|row| simd.load(&before, row * S::WORDS));
        transpose_bits(simd, &mut rows);
        let after: &[u32] = cast_slice(&rows);
        // Each word position holds a matrix of its own.
        for matrix in 0..S::WORDS {
            let bit = |words: &[u32], row: usize, column: usize| words[row * S::WORDS + matrix] >> column & 1;
            for row in 0..32 {
                for column in 0..32 {
                    assert_eq!(bit(&before, row, column), bit(after, column, row));
                }
            }
        }
    }
    for isa in Isa::available() {
        with_simd!(isa, simd => check(simd));
    }
}
