//! The inner loop of the dense join, which counts compatible pairs of placements in bulk.
//!
//! The parity method counts the queens on each colour of square apart, and a colour's squares form two
//! *quarters* of the board. Its count is the number of pairs of placements, one from each, that share no
//! diagonal. The *sliced* quarter's placements are bits of vectors, and the *streamed* one's are taken one by
//! one. We get here once for each *prefix*, or choice of the central streamed queens. The glossary is in
//! `parity/mod.rs`.
//!
//! - The *survivors* are the sliced placements that the prefix does not attack. Each becomes one bit of a
//!   vector, in the byte, or *lane*, of its column set. A *tier* is four bits of every byte, and a *layer* is
//!   two tiers. A lane that outgrows its *own* tiers borrows bytes, called *loans*, from the *spill* tiers.
//!   [`lanes`](super::sliced::lanes) has a diagram.
//! - A *program* lists the ways to finish the prefix. Each is an *entry*, which names two *slots*: vectors of
//!   the survivors that two of its queens leave alone. The entries of a *group* add to the same cells of the
//!   table. See [`streamed`](crate::method::parity::streamed).
//!
//! A *pass* runs one program on up to three layers of own tiers, and the last pass on the spill as well:
//!
//! ```text
//! for each group:
//!     for each entry and layer:  counts += popcount_of_each_byte(slot[entry.first] & slot[entry.second])
//!     table[group.cell] += counts, with those of the spill shuffled back to their lanes
//! ```
//!
//! Most of a count's time is spent here. docs/tuning.md lists the variants that were no faster.
#![allow(unsafe_code)]

use bytemuck::{bytes_of, pod_read_unaligned};

use super::{
    sliced::{
        lanes::{Arrangement, MAX_LOANS, MAX_SPILL, PASS_TIERS, TIER_BITS, arrange},
        layer::Layer,
        placements::Placements,
        slots::{FilledSlots, Slots},
    },
    table::cell::Cell,
};
use crate::{
    method::parity::streamed::{Entry, LOOK_AHEAD, MAX_GROUP, Program},
    platform::simd::{CACHE_LINE, Simd},
};

// A group is counted in bytes, so what one byte can gather in a pass must fit. The spill is counted apart.
const _: () = assert!(MAX_GROUP * TIER_BITS * PASS_TIERS <= u8::MAX as usize);
const _: () = assert!(MAX_GROUP * TIER_BITS * MAX_SPILL <= u8::MAX as usize);

/// The high bits of a byte. If no count has them, a lane's own count and all its loans add up within a byte.
const LARGE_COUNT_BITS: u8 = 0xe0;
const _: () = assert!((1 + MAX_LOANS) * !LARGE_COUNT_BITS as usize <= u8::MAX as usize);

/// Adds to `table[cell][lane]` the number of compatible pairs between `survivors` and the entries of
/// `programs`.
///
/// There must be at least one survivor, and they must be sorted by lane. `layers` and `slots` are working
/// space.
pub(crate) fn join<S: Simd, C: Cell>(
    simd: S,
    survivors: &Placements,
    programs: &[Program],
    layers: &mut Vec<Layer<S>>,
    slots: &mut Slots<S>,
    table: &mut [C],
) {
    // Each program is fetched during the work that comes before it. At N = 22 that gains 4 to 8%.
    let mut coming = programs.iter();
    let mut prefetch_next = || coming.next().inspect(|program| program.prefetch(simd));
    prefetch_next();
    let arrangement = simd.enter(
        #[inline(always)]
        || arrange(simd, survivors, layers),
    );
    // The last pass has as many own tiers as it can, and the spill. The earlier passes have whole layers of own
    // tiers.
    let Arrangement { own, spill, .. } = arrangement;
    let earlier_tiers = own.saturating_sub(PASS_TIERS).next_multiple_of(2);
    for program in programs {
        prefetch_next();
        for layers in layers[..earlier_tiers / 2].chunks(PASS_TIERS / 2) {
            let pass = select_pass::<S, C>(2 * layers.len(), 0);
            pass(simd, &arrangement, layers, program, slots, table);
        }
        let last_pass = select_pass::<S, C>(own - earlier_tiers, spill);
        last_pass(simd, &arrangement, &layers[earlier_tiers / 2..], program, slots, table);
    }
}

/// An instance of [`run_pass`].
type PassFn<S, C> = fn(S, &Arrangement, &[Layer<S>], &Program, &mut Slots<S>, &mut [C]);

/// Returns the pass that is compiled for this many `own` and `spill` tiers.
fn select_pass<S: Simd, C: Cell>(own: usize, spill: usize) -> PassFn<S, C> {
    macro_rules! select_among {
        ($(($own:literal, $spill:literal))*) => {
            match (own, spill) {
                $(($own, $spill) => run_pass::<S, C, $own, $spill>,)*
                _ => unreachable!("no pass has {own} own and {spill} spill tiers"),
            }
        };
    }
    // These are all that an `Arrangement` can need: at most six own tiers, and an even number beside a spill of
    // more than two.
    select_among! {
        (1, 0) (2, 0) (3, 0) (4, 0) (5, 0) (6, 0)
        (0, 1) (1, 1) (2, 1) (3, 1) (4, 1) (5, 1) (6, 1)
        (0, 2) (1, 2) (2, 2) (3, 2) (4, 2) (5, 2) (6, 2)
        (0, 4) (2, 4) (4, 4) (6, 4)
        (0, 6) (2, 6) (4, 6) (6, 6)
    }
}

/// Runs `program` on the first tiers of `layers`, which are `OWN` own tiers and then `SPILL` tiers of the
/// spill.
fn run_pass<S: Simd, C: Cell, const OWN: usize, const SPILL: usize>(
    simd: S,
    arrangement: &Arrangement,
    layers: &[Layer<S>],
    program: &Program,
    slots: &mut Slots<S>,
    table: &mut [C],
) {
    simd.enter(
        #[inline(always)]
        move || {
            assert!(program.last_cell() < table.len() / S::BYTES);
            let slots = slots.fill(simd, &layers[..(OWN + SPILL).div_ceil(2)], program);
            let loans = arrangement.loans.map(|shuffle| pod_read_unaligned(&shuffle[..S::BYTES]));
            let loans_in_use = arrangement.loans_in_use;
            let mut pass = Pass::<S, C, OWN, SPILL> { simd, slots, loans, loans_in_use, table };
            // With a bound on the loans, the loop keeps only that many shuffles in registers. That gains up to
            // 4% on AVX2, which has few.
            if SPILL == 0 || loans_in_use <= 2 {
                pass.count_program::<2>(program);
            } else if loans_in_use <= 4 {
                pass.count_program::<4>(program);
            } else {
                pass.count_program::<MAX_LOANS>(program);
            }
        },
    );
}

/// The state of one pass over a program.
struct Pass<'a, S: Simd, C, const OWN: usize, const SPILL: usize> {
    simd: S,
    slots: FilledSlots<'a, S>,
    /// The shuffles of [`Arrangement::loans`], as vectors.
    loans: [S::Vector; MAX_LOANS],
    loans_in_use: usize,
    table: &'a mut [C],
}

impl<S: Simd, C: Cell, const OWN: usize, const SPILL: usize> Pass<'_, S, C, OWN, SPILL> {
    /// Counts all the groups of `program`. If the pass has a spill, no lane may have more than `LOANS`
    /// loans, which is an even number.
    #[inline(always)]
    fn count_program<const LOANS: usize>(&mut self, program: &Program) {
        // Groups come sorted by length. Most have two to five entries, so a loop whose length changed at random
        // would be mispredicted on most of them.
        for (length, cells, entries) in program.groups() {
            self.count_groups::<LOANS>(length, cells, entries);
        }
    }

    /// Counts all the groups that have `length` entries each.
    ///
    /// `cells` says which vector of the table each group adds to. It goes on for at least [`LOOK_AHEAD`]
    /// more, for prefetching.
    #[inline(always)]
    fn count_groups<const LOANS: usize>(&mut self, length: usize, cells: &[u32], entries: &[Entry]) {
        let simd = self.simd;
        let always_fits_a_byte =
            length * TIER_BITS * (OWN + SPILL * self.loans_in_use) <= usize::from(u8::MAX);
        for ((&cell, &later_cell), group) in
            cells.iter().zip(&cells[LOOK_AHEAD..]).zip(entries.chunks_exact(length))
        {
            // Each group adds to cache lines of its own, which are mostly outside the second-level cache.
            let later_lanes = self.table.as_ptr().wrapping_add(later_cell as usize * S::BYTES);
            for line in (0..S::BYTES * size_of::<C>()).step_by(CACHE_LINE) {
                simd.prefetch(later_lanes.wrapping_byte_add(line));
            }

            let mut counts = [simd.splat(0); 2];
            for &entry in group {
                for layer in 0..(OWN + SPILL).div_ceil(2) {
                    let compatible = self.slots.compatible_with(simd, layer, entry);
                    add_bit_counts::<S, OWN, SPILL>(simd, compatible, layer, &mut counts);
                }
            }
            let [mut own, spilt] = counts;

            // SAFETY: `run_pass` has asserted that the table has the program's greatest cell.
            let lanes = unsafe {
                self.table.get_unchecked_mut(cell as usize * S::BYTES..(cell as usize + 1) * S::BYTES)
            };
            if SPILL > 0 {
                let large = simd.splat(u32::from_ne_bytes([LARGE_COUNT_BITS; 4]));
                if !always_fits_a_byte && simd.nonzeros(simd.and(simd.or(own, spilt), large)) != 0 {
                    // A lane's total might not fit a byte, so each loan goes to the table by itself.
                    for &shuffle in &self.loans[..LOANS] {
                        add_to_cells::<S, C>(lanes, simd.shuffle_bytes(spilt, shuffle));
                    }
                } else {
                    // The loans are added in bytes, two at a time. A shuffle that is not in use gives zeros.
                    for &[one, other] in self.loans[..LOANS].as_chunks().0 {
                        let both =
                            simd.add_bytes(simd.shuffle_bytes(spilt, one), simd.shuffle_bytes(spilt, other));
                        own = simd.add_bytes(own, both);
                    }
                }
            }
            add_to_cells::<S, C>(lanes, own);
        }
    }
}

/// Counts the set bits in each byte of `bits`, which belong to one `layer` of a pass. Those in own tiers are
/// added to `counts[0]`, and those in the spill to `counts[1]`.
#[inline(always)]
fn add_bit_counts<S: Simd, const OWN: usize, const SPILL: usize>(
    simd: S,
    bits: S::Vector,
    layer: usize,
    counts: &mut [S::Vector; 2],
) {
    // These say which of the two counts the low tier of the layer adds to, and which the high one.
    let low = usize::from(2 * layer >= OWN);
    let high = usize::from(2 * layer + 1 >= OWN);
    let has_only_low_tier = 2 * layer + 1 == OWN + SPILL;
    if has_only_low_tier {
        counts[low] = simd.add_bytes(counts[low], simd.count_nibble_bits(bits));
    } else if low == high {
        counts[low] = simd.add_bytes(counts[low], simd.count_byte_bits(bits));
    } else {
        let nibble = simd.splat(0x0f0f_0f0f);
        counts[low] = simd.add_bytes(counts[low], simd.count_nibble_bits(simd.and(bits, nibble)));
        counts[high] =
            simd.add_bytes(counts[high], simd.count_nibble_bits(simd.and(simd.shr(bits, 4), nibble)));
    }
}

/// Adds each byte of `counts` to the cell of its lane.
#[inline(always)]
fn add_to_cells<S: Simd, C: Cell>(lanes: &mut [C], counts: S::Vector) {
    for (lane, &count) in lanes.iter_mut().zip(bytes_of(&counts)) {
        *lane = lane.plus(count.into());
    }
}
