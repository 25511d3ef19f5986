//! Arranges sliced placements in the byte lanes of layers.
//!
//! Each byte of a vector is a *lane*, which belongs to one column set, and each *tier* gives every
//! lane four bits: two tiers make a layer. Column sets differ so much in size that giving all of
//! them the tiers that the largest needs leaves more than half of the bits empty. So the lanes get
//! fewer tiers of their *own*, and then a *spill*, whose bytes are lent to the lanes that need more.

use bytemuck::cast_slice_mut;

use super::{
    layer::Layer,
    placements::{OWNER_SHIFT, Placements},
};
use crate::platform::simd::{MAX_BYTES, NO_BYTE, SHUFFLE_SPAN, Simd};

/// The placements that a tier holds in each lane.
pub(crate) const TIER: usize = 4;
/// The most bytes of the spill that one lane may borrow.
pub(crate) const MAX_LOANS: usize = 4;

/// Where the placements went.
pub(crate) struct Arrangement {
    /// The tiers in which each lane has its own byte.
    pub own: usize,
    /// The tiers of the spill, which follow them: 0, 1 or 2.
    pub spill: usize,
    /// Shuffles of the spill's counts whose sum brings each count to the lane that it is for.
    pub loans: [[u8; MAX_BYTES]; MAX_LOANS],
    /// How many of those are needed.
    pub loans_in_use: usize,
}

/// For each byte of a vector, a run of placements.
struct Runs {
    starts: [u32; MAX_BYTES + MAX_LOANS],
    ends: [u32; MAX_BYTES + MAX_LOANS],
}

impl Runs {
    const EMPTY: Runs = Runs { starts: [0; _], ends: [0; _] };
}

/// Fills and turns as many `layers` as `survivors` need. They are in the order of their lanes,
/// which their owners give.
#[inline(always)]
pub(crate) fn arrange<S: Simd>(simd: S, survivors: &Placements, layers: &mut Vec<Layer<S>>) -> Arrangement {
    let mut lanes = Runs::EMPTY;
    for (end, tag) in (1..).zip(&survivors.tags[..survivors.len]) {
        lanes.ends[(tag >> OWNER_SHIFT) as usize % S::BYTES] = end;
    }
    let mut tiers = [0; MAX_BYTES];
    let mut start = 0;
    for (lane, tiers) in tiers[..S::BYTES].iter_mut().enumerate() {
        let end = lanes.ends[lane].max(start);
        (lanes.starts[lane], lanes.ends[lane]) = (start, end);
        *tiers = (end - start).div_ceil(TIER as u32);
        start = end;
    }
    let largest = tiers.into_iter().fold(0, u32::max) as usize;
    let (own, spill) = cheapest_shape::<S>(&tiers, largest);

    let mut arrangement = Arrangement {
        own,
        spill,
        loans: [[NO_BYTE; MAX_BYTES]; MAX_LOANS],
        loans_in_use: (largest - own).div_ceil(spill.max(1)),
    };
    let mut lent = Runs::EMPTY;
    if spill > 0 {
        lend::<S>(&lanes, &tiers, &mut arrangement, &mut lent);
    }
    let in_use = (own + spill).div_ceil(2);
    layers.resize_with(layers.len().max(in_use), Layer::empty);
    for (index, layer) in layers[..in_use].iter_mut().enumerate() {
        for tier in [2 * index, 2 * index + 1] {
            let (runs, skip) = match tier {
                _ if tier < own => (&lanes, tier),
                _ if tier < own + spill => (&lent, tier - own),
                _ => (&Runs::EMPTY, 0),
            };
            fill_tier(layer, tier % 2, survivors, runs, (skip * TIER) as u32);
        }
        layer.turn(simd);
    }
    arrangement
}

/// The own and spill tiers that hold lanes of these sizes and take the least time to count.
#[inline(always)]
fn cheapest_shape<S: Simd>(tiers: &[u32; MAX_BYTES], largest: usize) -> (usize, usize) {
    /// The shuffles of a group, shared among its entries, in the units of `COUNT_COST`.
    const LOAN_COST: usize = 2;
    let [half, whole] = S::COUNT_COST;
    let cost = |tiers: usize| tiers / 2 * whole + tiers % 2 * half;
    let mut best = (cost(largest), largest, 0);
    for spill in [1, 2] {
        for own in largest.saturating_sub(spill * MAX_LOANS)..largest {
            let mut fits = true;
            for span in tiers[..S::BYTES].chunks_exact(SHUFFLE_SPAN) {
                let mut lent = 0;
                for &needed in span {
                    lent += bytes_to_borrow(needed, own, spill);
                }
                fits &= lent <= SHUFFLE_SPAN as u32;
            }
            if fits {
                // A layer that the own tiers share with the spill is counted as two halves.
                let shared = own % 2 * (2 * half - whole);
                best = best.min((cost(own + spill) + shared + LOAN_COST, own, spill));
                break;
            }
        }
    }
    (best.1, best.2)
}

#[inline(always)]
fn bytes_to_borrow(tiers: u32, own: usize, spill: usize) -> u32 {
    (tiers.saturating_sub(own as u32) + spill as u32 - 1) >> (spill - 1)
}

/// Lends the bytes of the spill, each within its own shuffle span, and lists their runs in `lent`.
#[inline(always)]
fn lend<S: Simd>(lanes: &Runs, tiers: &[u32; MAX_BYTES], arrangement: &mut Arrangement, lent: &mut Runs) {
    let (own, spill) = (arrangement.own, arrangement.spill);
    let (mut first, mut borrowed) = ([0u8; MAX_BYTES], [0u8; MAX_BYTES]);
    for span in (0..S::BYTES).step_by(SHUFFLE_SPAN) {
        let mut next = span;
        for lane in span..span + SHUFFLE_SPAN {
            // Every loan is written, to spare a branch: an unneeded one is an empty run, and the
            // next lane may write over it.
            for loan in 0..MAX_LOANS {
                lent.starts[next + loan] = lanes.starts[lane] + ((own + loan * spill) * TIER) as u32;
                lent.ends[next + loan] = lanes.ends[lane];
            }
            (first[lane], borrowed[lane]) =
                ((next - span) as u8, bytes_to_borrow(tiers[lane], own, spill) as u8);
            next += usize::from(borrowed[lane]);
        }
    }
    for (loan, shuffle) in (0..).zip(&mut arrangement.loans) {
        for lane in 0..S::BYTES {
            shuffle[lane] = if loan < borrowed[lane] { first[lane] + loan } else { NO_BYTE };
        }
    }
}

/// Copies into one `half` of each byte of `layer` the four placements after the first `skip` of
/// that byte's run.
#[inline(always)]
fn fill_tier<S: Simd>(layer: &mut Layer<S>, half: usize, survivors: &Placements, runs: &Runs, skip: u32) {
    const ALL: u32 = u32::MAX;
    const PRESENT: [[u32; TIER]; TIER + 1] =
        [[0; TIER], [ALL, 0, 0, 0], [ALL, ALL, 0, 0], [ALL, ALL, ALL, 0], [ALL; TIER]];
    let (mut starts, mut counts) = ([0; MAX_BYTES], [0; MAX_BYTES]);
    for byte in 0..S::BYTES {
        starts[byte] = (runs.starts[byte] + skip).min(runs.ends[byte]);
        counts[byte] = (runs.ends[byte] - starts[byte]).min(TIER as u32);
    }
    let sums: &mut [[u32; TIER]] = cast_slice_mut(&mut layer.sums);
    let diffs: &mut [[u32; TIER]] = cast_slice_mut(&mut layer.diffs);
    let room = survivors.sums.len();
    let (all_sums, all_diffs) = (&survivors.sums[..room], &survivors.diffs[..room]);
    for byte in 0..S::BYTES {
        let (from, to) = (starts[byte] as usize, Layer::<S>::four_of(byte, half));
        let present = PRESENT[counts[byte] as usize];
        let (four_sums, four_diffs) = (&all_sums[from..from + TIER], &all_diffs[from..from + TIER]);
        sums[to] = std::array::from_fn(|i| four_sums[i] | !present[i]);
        diffs[to] = std::array::from_fn(|i| four_diffs[i]);
    }
}
