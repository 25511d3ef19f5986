//! Decides which bit of which vector stands for each *sliced* placement in the dense join: each placement of
//! queens on one quarter of the board, against which the *streamed* placements on another are tested one by
//! one.
//!
//! The dense join (docs/methods.md, "The join in bulk") has a list of placements of queens, the *survivors*,
//! each of which belongs to one set of columns. It gives each survivor a bit, clears the bits of those that
//! some other queens attack, and must then count the bits that are left *for each column set*. Vector
//! instructions can count the bits in each byte, so each column set gets one byte of the vector: its *lane*.
//!
//! # Tiers and layers
//!
//! Bits are handed out in *tiers*. A tier is four bits of every byte, so two tiers fill a vector, and are
//! called a *layer*. The join's time grows with the number of tiers. Suppose that a vector had only four
//! bytes (it has 16, 32 or 64), and that the lanes had 3, 11, 4 and 6 survivors, called a0 to a2, b0 to b10,
//! and so on:
//!
//! ```text
//!                               byte 0        byte 1         byte 2        byte 3
//!                             +-------------+--------------+-------------+-------------+
//! layer 0   tier 0, bits 0-3  | a0 a1 a2 .  | b0 b1 b2  b3 | c0 c1 c2 c3 | d0 d1 d2 d3 |
//!           tier 1, bits 4-7  | .  .  .  .  | b4 b5 b6  b7 | .  .  .  .  | d4 d5 .  .  |
//!                             +-------------+--------------+-------------+-------------+
//! layer 1   tier 2, bits 0-3  | .  .  .  .  | b8 b9 b10 .  | .  .  .  .  | .  .  .  .  |
//!                             +-------------+--------------+-------------+-------------+
//! ```
//!
//! A [`Layer`] holds one such vector for each diagonal, with the bits of the survivors that take that
//! diagonal. A survivor arrives the other way round, as two 32-bit masks of its diagonals, `sums` and
//! `diffs`. So a layer is filled in two steps: the masks are copied to their survivors' places, and the whole
//! matrix of bits is transposed.
//!
//! # The spill
//!
//! Lanes differ much in size: at N = 28 the fullest has two or three times the mean. Giving all of them the
//! tiers that the fullest needs, as above, would leave more than half of the bits empty. So the lanes get
//! fewer tiers of their *own*. After those comes a *spill* of up to six tiers, whose bytes are lent to the
//! lanes that need more. Each *loan* is one byte position, in all the tiers of the spill. With one own tier
//! and a spill of one, the same survivors fit in a single layer:
//!
//! ```text
//!                               byte 0        byte 1         byte 2        byte 3
//!                             +-------------+--------------+-------------+-------------+
//! layer 0   tier 0, own       | a0 a1 a2 .  | b0 b1 b2  b3 | c0 c1 c2 c3 | d0 d1 d2 d3 |
//!           tier 1, spill     | b4 b5 b6 b7 | b8 b9 b10 .  | d4 d5 .  .  | .  .  .  .  |
//!                             +-------------+--------------+-------------+-------------+
//!           lent to             lane 1        lane 1         lane 3        no lane
//! ```
//!
//! The join counts the bits of the spill apart, and byte shuffles bring those counts home. The first shuffle
//! fetches every lane's first loan, the second its second, and so on:
//!
//! ```text
//!                               lane 0        lane 1         lane 2        lane 3
//! loans[0] fetches              nothing       byte 0         nothing       byte 2
//! loans[1] fetches              nothing       byte 1         nothing       nothing
//! ```
//!
//! A shuffle moves bytes only within a *span*, which is all 64 bytes on AVX-512 and 16 bytes elsewhere. So a
//! lane borrows only within its own span.
//!
//! The numbers of own and spill tiers, together with the shuffles, are the [`Arrangement`].

use std::marker::PhantomData;

use bytemuck::{bytes_of_mut, cast_slice_mut};

use super::{
    layer::Layer,
    placements::{LANE_SHIFT, Placements},
};
use crate::platform::simd::{MAX_BYTES, MAX_WORDS, NO_BYTE, Simd};

/// The number of bits, and so of placements, that a tier has in each byte.
pub(crate) const TIER_BITS: usize = 4;
/// The most own tiers that the dense join takes in one pass over its streamed placements.
pub(crate) const PASS_TIERS: usize = 6;
/// The most tiers in the spill. The last pass takes them all, beside its own tiers.
pub(crate) const MAX_SPILL: usize = 6;
/// The most bytes of the spill that one lane may borrow.
pub(crate) const MAX_LOANS: usize = 6;
/// The number of loans that [`lend_spill`] writes for every lane, needed or not, so as to write a whole
/// vector.
const WRITTEN_LOANS: usize = MAX_LOANS.next_power_of_two();

/// How the survivors are spread over tiers, and how to bring the counts of the spill back to their lanes.
pub(crate) struct Arrangement {
    /// The number of tiers in which each lane has its own byte. It is even if the spill has more than two.
    pub own: usize,
    /// The number of tiers in the spill, which follow the own ones: 0, 1, 2, 4 or 6.
    pub spill: usize,
    /// The byte shuffles. `loans[i][lane]` is the byte of that lane's loan number `i`, as an offset within
    /// the lane's own span, or else [`NO_BYTE`].
    pub loans: [[u8; MAX_BYTES]; MAX_LOANS],
    /// The most loans that any lane has. The later shuffles fetch nothing.
    pub loans_in_use: usize,
}

/// Chooses an arrangement for `survivors`, and puts them into the first `layers`, adding layers if need be.
///
/// There must be at least one survivor. They must be sorted by lane, which lets us copy four of them at a
/// time. Such a copy may read past the last survivor, into the padding that [`Placements`] always has.
#[inline(always)]
pub(crate) fn arrange<S: Simd>(simd: S, survivors: &Placements, layers: &mut Vec<Layer<S>>) -> Arrangement {
    let lanes = Segments::by_lane(simd, survivors);
    let mut tiers_needed = [0; MAX_BYTES];
    for (lane, tiers) in tiers_needed[..S::BYTES].iter_mut().enumerate() {
        *tiers = (lanes.ends[lane] - lanes.starts[lane]).div_ceil(TIER_BITS as u32);
    }

    let mut search = TierSearch::<S>::new(&tiers_needed);
    search.try_spill::<1>();
    search.try_spill::<2>();
    search.try_spill::<4>();
    search.try_spill::<MAX_SPILL>();
    let TierSearch { own, spill, most_needed, borrowed, .. } = search;

    let mut arrangement = Arrangement {
        own,
        spill,
        loans: [[NO_BYTE; MAX_BYTES]; MAX_LOANS],
        loans_in_use: (most_needed - own).div_ceil(spill.max(1)),
    };
    let mut lent = Segments::EMPTY;
    if spill > 0 {
        lend_spill::<S>(&lanes, &borrowed.map(|bytes| bytes as u8), &mut arrangement, &mut lent);
    }

    let layers_in_use = (own + spill).div_ceil(2);
    layers.resize_with(layers.len().max(layers_in_use), Layer::empty);
    for (index, layer) in layers[..layers_in_use].iter_mut().enumerate() {
        layer.present = simd.splat(0);
        for tier in 2 * index..(2 * index + 2).min(own + spill) {
            let (segments, tiers_before) = if tier < own { (&lanes, tier) } else { (&lent, tier - own) };
            fill_tier(layer, tier % 2, survivors, segments, (tiers_before * TIER_BITS) as u32);
        }
        // This turns a mask of diagonals for each survivor into a vector of survivors for each diagonal.
        layer.transpose(simd);
    }
    arrangement
}

/// For each byte of a vector, the range of the survivors from which it is filled.
///
/// A range is empty if its start is at or past its end. The arrays have room for the loans that
/// [`lend_spill`] writes past the last byte.
struct Segments {
    starts: [u32; MAX_BYTES + WRITTEN_LOANS],
    ends: [u32; MAX_BYTES + WRITTEN_LOANS],
}

impl Segments {
    const EMPTY: Segments = Segments { starts: [0; _], ends: [0; _] };

    /// Finds the range of each lane in `survivors`, which are sorted by lane and not empty.
    #[inline(always)]
    fn by_lane<S: Simd>(simd: S, survivors: &Placements) -> Segments {
        const FROM_ONE: [u32; MAX_WORDS] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];
        let tags = &survivors.tags;
        let last = survivors.len - 1;

        // List each lane that has survivors, and where they end. A lane ends where the next survivor has
        // another, and we test a vector of survivors for that at a time.
        let mut found_lanes = [0; MAX_BYTES + MAX_WORDS];
        let mut found_ends = [0; MAX_BYTES + MAX_WORDS];
        let mut found = 0;
        for at in (0..last).step_by(S::WORDS) {
            let lanes = simd.shr(simd.load(tags, at), LANE_SHIFT);
            let next_lanes = simd.shr(simd.load(tags, at + 1), LANE_SHIFT);
            let is_last_of_lane = simd.nonzeros(simd.xor(lanes, next_lanes)) & simd.first_words(last - at);
            // This is `at + 1`, `at + 2` and so on. `Simd` cannot add words, so we subtract the negative.
            let next_indices = simd.sub(simd.load(&FROM_ONE, 0), simd.splat((at as u32).wrapping_neg()));
            simd.store(&mut found_lanes, found, simd.pack(simd.packing(is_last_of_lane), lanes));
            simd.store(&mut found_ends, found, simd.pack(simd.packing(is_last_of_lane), next_indices));
            found += is_last_of_lane.count_ones() as usize;
        }
        found_lanes[found] = tags[last] >> LANE_SHIFT;
        found_ends[found] = survivors.len as u32;

        let mut segments = Segments::EMPTY;
        let mut start = 0;
        for (&lane, end) in found_lanes[..=found].iter().zip(found_ends) {
            // The remainder changes nothing, but spares a bounds check.
            let lane = lane as usize % S::BYTES;
            segments.starts[lane] = start;
            segments.ends[lane] = end;
            start = end;
        }
        segments
    }
}

/// A search for the numbers of own and spill tiers that hold all the survivors and take the least time to
/// count.
struct TierSearch<'a, S> {
    /// The number of tiers that each lane needs.
    needed: &'a [u32; MAX_BYTES],
    /// The greatest of `needed`.
    most_needed: usize,
    /// The mean of `needed`, rounded up.
    mean_needed: usize,
    /// The own tiers of the best choice so far.
    own: usize,
    /// The spill tiers of the best choice so far.
    spill: usize,
    /// The [`TierSearch::cost`] of the best choice so far.
    cost: usize,
    /// The number of bytes that each lane borrows in the best choice so far.
    borrowed: [u32; MAX_BYTES],
    simd: PhantomData<S>,
}

impl<'a, S: Simd> TierSearch<'a, S> {
    /// Starts from the choice that always fits: no spill, and as many own tiers as the fullest lane needs.
    #[inline(always)]
    fn new(needed: &'a [u32; MAX_BYTES]) -> Self {
        let mut most = 0;
        let mut total = 0;
        for &tiers in &needed[..S::BYTES] {
            most = most.max(tiers);
            total += tiers;
        }
        let most_needed = most as usize;
        TierSearch {
            needed,
            most_needed,
            mean_needed: (total as usize).div_ceil(S::BYTES),
            own: most_needed,
            spill: 0,
            cost: Self::cost(most_needed, 0, 0),
            borrowed: [0; _],
            simd: PhantomData,
        }
    }

    /// Estimates what the dense join spends on one streamed placement, in the units of [`Simd::COUNT_COST`].
    ///
    /// The join goes through the own tiers in *passes* of [`PASS_TIERS`]. Each pass and each of the `loans` has a
    /// cost of its own, which several streamed placements share. So those count for little here: 3 for a
    /// pass, and a half for a loan.
    #[inline(always)]
    fn cost(own: usize, spill: usize, loans: usize) -> usize {
        const PER_PASS: usize = 3;
        let [half_layer, whole_layer] = S::COUNT_COST;
        let tiers = own + spill;
        let counting = tiers / 2 * whole_layer + tiers % 2 * half_layer;
        // A layer that has both an own tier and one of the spill is counted as two halves.
        let split_layer = if spill > 0 { own % 2 * (2 * half_layer - whole_layer) } else { 0 };
        counting + split_layer + PER_PASS * own.div_ceil(PASS_TIERS).max(1) + loans.div_ceil(2)
    }

    /// Tries a spill of `SPILL` tiers with each number of own tiers, and keeps any choice that fits and costs
    /// less than the best so far.
    #[inline(always)]
    fn try_spill<const SPILL: usize>(&mut self) {
        // The dense join's inner loop is compiled for each combination of tiers. With a spill of more than
        // two, it exists only for an even number of own tiers.
        let step = if SPILL > 2 { 2 } else { 1 };
        let least_for_fullest_lane = self.most_needed.saturating_sub(SPILL * MAX_LOANS);
        let least_for_all_lanes = self.mean_needed.saturating_sub(SPILL);
        let least_own = least_for_fullest_lane.max(least_for_all_lanes);
        for own in (least_own.next_multiple_of(step)..self.most_needed).step_by(step) {
            let cost = Self::cost(own, SPILL, (self.most_needed - own).div_ceil(SPILL));
            if cost >= self.cost {
                continue;
            }
            let mut borrowed = [0; MAX_BYTES];
            for (borrowed, needed) in borrowed[..S::BYTES].iter_mut().zip(self.needed) {
                // This is at most `SPILL * MAX_LOANS`, so it fits a type whose division is quick in vectors.
                let missing_tiers = needed.saturating_sub(own as u32) as u16;
                *borrowed = u32::from(missing_tiers.div_ceil(SPILL as u16));
            }
            // The lanes of each span must not borrow more bytes than it has to lend. Some instruction sets
            // cannot lend a span's last byte, which their shuffle must read as zero.
            let mut fits = true;
            for span in borrowed[..S::BYTES].chunks_exact(S::SHUFFLE_SPAN) {
                let mut lent = 0;
                for bytes in span {
                    lent += bytes;
                }
                fits &= lent <= S::USABLE_SPAN as u32;
            }
            if fits {
                self.own = own;
                self.spill = SPILL;
                self.cost = cost;
                self.borrowed = borrowed;
            }
        }
    }
}

/// Lends each lane as many bytes of the spill as it has `borrowed`, from left to right within its span.
///
/// It writes the shuffles into `arrangement`, and the survivors that each byte of the spill is filled from
/// into `lent`. Those reach to the end of the lane, but a byte takes only as many as its tiers hold.
#[inline(always)]
fn lend_spill<S: Simd>(
    lanes: &Segments,
    borrowed: &[u8; MAX_BYTES],
    arrangement: &mut Arrangement,
    lent: &mut Segments,
) {
    // Each loan starts after the survivors that the lane's own tiers and its earlier loans hold.
    let offsets: [u32; WRITTEN_LOANS] =
        std::array::from_fn(|loan| ((arrangement.own + loan * arrangement.spill) * TIER_BITS) as u32);
    // The byte of each lane's first loan, counted from the start of its span.
    let mut first_loan = [0u8; MAX_BYTES];
    for span in (0..S::BYTES).step_by(S::SHUFFLE_SPAN) {
        let mut next_byte = span;
        for lane in span..span + S::SHUFFLE_SPAN {
            // Every loan is written, to spare a branch. One that is not needed starts past the lane's end, so
            // it is empty, and the next lane may write over it.
            lent.starts[next_byte..next_byte + WRITTEN_LOANS]
                .copy_from_slice(&offsets.map(|offset| lanes.starts[lane] + offset));
            lent.ends[next_byte..next_byte + WRITTEN_LOANS].fill(lanes.ends[lane]);
            first_loan[lane] = (next_byte - span) as u8;
            next_byte += usize::from(borrowed[lane]);
        }
    }
    for (loan, shuffle) in (0..).zip(&mut arrangement.loans) {
        for lane in 0..S::BYTES {
            shuffle[lane] = if loan < borrowed[lane] { first_loan[lane] + loan } else { NO_BYTE };
        }
    }
}

/// Fills one tier of `layer`: the low `half` (0) or the high one (1) of every byte.
///
/// Each byte gets the four survivors that follow the first `skip` of its segment. We copy four even if the
/// segment has fewer left, and mark only the real ones in [`Layer::present`].
#[inline(always)]
fn fill_tier<S: Simd>(
    layer: &mut Layer<S>,
    half: usize,
    survivors: &Placements,
    segments: &Segments,
    skip: u32,
) {
    let mut starts = [0; MAX_BYTES];
    let present = bytes_of_mut(&mut layer.present);
    for byte in 0..S::BYTES {
        starts[byte] = (segments.starts[byte] + skip).min(segments.ends[byte]);
        let count = (segments.ends[byte] - starts[byte]).min(TIER_BITS as u32);
        present[byte] |= (((1u32 << count) - 1) << (TIER_BITS * half)) as u8;
    }

    let sums: &mut [[u32; TIER_BITS]] = cast_slice_mut(&mut layer.sums);
    let diffs: &mut [[u32; TIER_BITS]] = cast_slice_mut(&mut layer.diffs);
    // With both arrays cut to one length, one bounds check serves both.
    let capacity = survivors.sums.len();
    let all_sums = &survivors.sums[..capacity];
    let all_diffs = &survivors.diffs[..capacity];
    // The compiler unrolls a loop over sixteen bytes, and their destinations then become constants.
    for (chunk, starts) in starts[..S::BYTES].as_chunks::<16>().0.iter().enumerate() {
        for (byte, &from) in starts.iter().enumerate() {
            let from = from as usize;
            let to = Layer::<S>::quad_index(16 * chunk + byte, half % 2);
            sums[to].copy_from_slice(&all_sums[from..from + TIER_BITS]);
            diffs[to].copy_from_slice(&all_diffs[from..from + TIER_BITS]);
        }
    }
}
