//! Packs a plan into one array of words, for the kernels of `join.cl` to read.
//!
//! Those kernels count the queens on one colour of square, as the pairs of placements on two quarters of the
//! board that share no diagonal. The device lists the *sliced* quarter's placements itself, and the host
//! sends it those of the *streamed* quarter. The glossary is in `parity/mod.rs`.
//!
//! A *plan* lists the placements of a streamed quarter as *prefixes* of central queens, each with the
//! *programs* that finish it. A program has *slots*, each for one or two queens, and *entries*, each of which
//! names two slots. The entries that add to one count are a *group*. `streamed/mod.rs` explains all these.
//!
//! The array has these sections, in this order:
//!
//! | Section | Words for each element | What an element holds |
//! |---|---|---|
//! | chunks | 32 | A *quad* of four chunks, as described below |
//! | programs | 4 | The first recipe, the number of slots, the first quad and the number of quads |
//! | prefixes | 2 × [`LEVELS`] | The diagonals of the prefix's queens, level by level |
//! | links | 2 | The first level in which a prefix differs from the one before, and its first program |
//! | recipes | 1 | A slot's four diagonals, a byte each, as the numbers of their bit planes |
//! | segments | 1 | The first prefix of a segment |
//!
//! The links and the segments each have one more element, which marks the end of the last.
//!
//! **Levels.** A prefix filters the sliced placements in steps. Level 0 has its first queens together, and
//! each further level has one more. The levels that a prefix shares with the one before are not filtered
//! again.
//!
//! **Segments.** A segment is some consecutive prefixes with the same level 0. A work-group takes one at a
//! time.
//!
//! **Chunks.** A chunk is eight words, with as many groups of one length as fit. A group is the index of its
//! vector in the table, followed by its entries. The length is in the top four bits of the chunk's first
//! word. A team of 32 threads counts four chunks at once, and loads 128 bits at a time. So a quad has the
//! first halves of its chunks, and then their second halves.

use super::kernels::{LANES, LEVELS, MAX_TEAMS, PlanOffsets, SLOT_BYTES, VECTOR_MASK};
use crate::{
    error::Error,
    method::parity::{
        geometry::{Diagonals, Streamed},
        streamed::{Builder, MAX_SUFFIX, Plan, PlanSpec, Program, Stretch},
    },
    platform::{
        cancel::Cancel,
        simd::{Isa, Simd, with_simd},
    },
};

const CHUNK_WORDS: usize = 8;
const QUAD_WORDS: usize = 4 * CHUNK_WORDS;
/// The most entries in a packed group, which then fills a chunk. A longer group is packed as several.
const MAX_GROUP_LENGTH: usize = CHUNK_WORDS - 1;
/// The position of the groups' length in a chunk's first word, which is just above the vector.
const LENGTH_SHIFT: u32 = VECTOR_MASK.count_ones();
/// The bit plane of the first difference diagonal. The planes before it are those of the sums.
const FIRST_DIFF_PLANE: u8 = 32;

/// A plan in the form that a device reads.
pub(crate) struct PackedPlan {
    /// The sections, padded to a multiple of four words so that plans which lie end to end stay aligned.
    pub words: Vec<u32>,
    /// Where each section begins in `words`.
    offsets: PlanOffsets,
    /// The number of entries, which is the number of streamed placements.
    pub entries: u64,
}

impl PackedPlan {
    /// Builds the plan for one `stretch` (a share of the prefixes) of a `streamed` quarter. Returns `None` if
    /// that has no placement.
    ///
    /// `stride` is the number of the table's vectors from one of the quarter's row sets to the next. No
    /// program gets more than `slots` slots.
    ///
    /// # Errors
    /// Fails only if `stop` is raised.
    pub fn build(
        streamed: &Streamed,
        stride: usize,
        stretch: Stretch,
        slots: usize,
        isa: Isa,
        builder: &mut Builder,
        stop: &Cancel,
    ) -> Result<Option<PackedPlan>, Error> {
        let streamed = streamed.clone();
        let spec = PlanSpec { streamed, stride, suffix: MAX_SUFFIX, slot_limit: slots, stretch };
        let packed = with_simd!(isa, simd => PackedPlan::from_spec(spec, simd, builder, stop));
        let packed = packed.ok_or_else(Error::cancelled)?;
        Ok((packed.entries > 0).then_some(packed))
    }

    /// Builds and packs the programs of one prefix after another. Returns `None` if `stop` is raised.
    fn from_spec<S: Simd>(
        spec: PlanSpec,
        simd: S,
        builder: &mut Builder,
        stop: &Cancel,
    ) -> Option<PackedPlan> {
        if spec.streamed.queens() == 0 {
            return Some(Packer::pack_without_queens(&spec));
        }
        // There must be enough segments to share out, and none so long that a launch could not be short.
        let max_segment_entries = (spec.bytes() / 256).min(1 << 19);
        let plan = plan_within_slot_limit(spec);
        let levels = levels_for(plan.depth());

        let mut packer = Packer { levels, ..Packer::default() };
        let mut previous_masks: Option<[Diagonals; LEVELS]> = None;
        let mut entries_before_segment = 0;
        for prefix in 0..plan.prefixes() {
            stop.check()?;
            let programs = plan.build(prefix, simd, builder);
            if programs.is_empty() {
                continue;
            }
            let masks = level_masks(plan.queens(prefix), levels);
            let is_segment_full = packer.entries - entries_before_segment > max_segment_entries;
            // The last level is never shared. Two prefixes may have the same queens, and differ only in the
            // rows that follow.
            let shared_levels = match previous_masks {
                Some(previous) if !is_segment_full => {
                    (0..levels - 1).take_while(|&level| previous[level] == masks[level]).count()
                }
                _ => 0,
            };
            previous_masks = Some(masks);
            if shared_levels == 0 {
                entries_before_segment = packer.entries;
            }
            packer.begin_prefix(masks, shared_levels);
            for program in &programs {
                packer.add_program(program);
            }
        }
        Some(packer.finish())
    }

    /// Returns the offsets of the sections in a buffer that has this plan's words from the offset `start`.
    pub(super) fn offsets_from(&self, start: u32) -> PlanOffsets {
        let own = self.offsets;
        PlanOffsets {
            chunks: start + own.chunks,
            programs: start + own.programs,
            prefixes: start + own.prefixes,
            links: start + own.links,
            recipes: start + own.recipes,
            segments: start + own.segments,
            ..own
        }
    }
}

/// Lists the prefixes of `spec`. Where a program would need too many slots, the suffix is shortened, which
/// gives the prefixes more queens. That comes to an end, since a suffix of two queens needs only a slot for
/// each square of two rows, and `MIN_SLOTS` has room for those.
fn plan_within_slot_limit(spec: PlanSpec) -> Plan {
    // Slot 0 is kept empty, for the entries that pad a chunk.
    let slot_limit = spec.slot_limit - 1;
    let mut plan = Plan::new(PlanSpec { slot_limit, ..spec });
    while plan.most_slots() > slot_limit {
        plan = Plan::new(PlanSpec { suffix: plan.spec().suffix - 1, ..plan.spec().clone() });
    }
    plan
}

/// Returns the number of levels in which a prefix of `queens` queens filters the sliced placements.
fn levels_for(queens: usize) -> usize {
    match queens {
        0 => 1,
        1 | 2 => 2,
        3 | 4 => 3,
        5.. => LEVELS,
    }
}

/// Returns the diagonals that each level of a prefix takes. The last of the `levels` has all the `queens`,
/// and each earlier one has a queen fewer.
#[inline(always)]
fn level_masks(queens: &[Diagonals], levels: usize) -> [Diagonals; LEVELS] {
    let mut masks = [Diagonals::default(); LEVELS];
    for (level, mask) in masks[..levels].iter_mut().enumerate() {
        let later_levels = levels - 1 - level;
        *mask = queens[..queens.len() - later_levels].iter().fold(*mask, |mask, &queen| mask.with(queen));
    }
    masks
}

/// The sections of a plan while it is being packed.
#[derive(Default)]
struct Packer {
    levels: usize,
    /// The number of entries so far.
    entries: u64,
    chunks: Vec<u32>,
    programs: Vec<u32>,
    prefixes: Vec<u32>,
    links: Vec<u32>,
    recipes: Vec<u32>,
    segments: Vec<u32>,
    /// The words of the present program's groups. Those with `length` entries are at `length - 1`.
    groups: [Vec<u32>; MAX_GROUP_LENGTH],
}

impl Packer {
    /// Packs the plan of a quarter without queens. On each row set it has one placement, the empty one, which
    /// is compatible with every sliced placement.
    fn pack_without_queens(spec: &PlanSpec) -> PackedPlan {
        /// A recipe that names bit plane 31 four times. No board that a device counts has that diagonal, so
        /// the slot drops only the absent placements that pad a lane, which take every diagonal.
        const KEEP_ALL: u32 = 0x1f1f_1f1f;
        /// An entry that names slot 1 twice.
        const ONLY_ENTRY: u32 = (SLOT_BYTES | SLOT_BYTES << 16) as u32;
        let mut packer = Packer { levels: 1, ..Packer::default() };
        packer.begin_prefix([Diagonals::default(); LEVELS], 0);
        for row_set in &spec.streamed.row_sets {
            let vector = (row_set.index * spec.stride) as u32;
            packer.groups[0].extend([vector, ONLY_ENTRY]);
            packer.entries += 1;
        }
        packer.end_program([KEEP_ALL].into_iter());
        packer.finish()
    }

    fn prefix_count(&self) -> u32 {
        self.links.len() as u32 / 2
    }

    fn program_count(&self) -> u32 {
        self.programs.len() as u32 / 4
    }

    /// Adds a prefix that has its first `shared_levels` in common with the one before. If it has none in
    /// common, it begins a segment.
    fn begin_prefix(&mut self, masks: [Diagonals; LEVELS], shared_levels: usize) {
        if shared_levels == 0 {
            self.segments.push(self.prefix_count());
        }
        self.links.extend([shared_levels as u32, self.program_count()]);
        self.prefixes.extend(masks.iter().flat_map(|mask| [mask.sums, mask.diffs]));
    }

    /// Adds a program to the latest prefix.
    fn add_program(&mut self, program: &Program) {
        // A packed entry names each slot by its offset in bytes. The slots move up by one, past the empty
        // slot 0.
        let slot_offset = |slot: usize| ((slot + 1) * SLOT_BYTES) as u32;
        let [first_halves, second_halves] = program.slots();
        for (length, vectors, entries) in program.groups() {
            self.entries += entries.len() as u64;
            for (&vector, whole_group) in vectors.iter().zip(entries.chunks_exact(length)) {
                for group in whole_group.chunks(MAX_GROUP_LENGTH) {
                    let words = &mut self.groups[group.len() - 1];
                    words.push(vector);
                    words.extend(group.iter().map(|entry| {
                        let [first, second] = entry.map(usize::from);
                        slot_offset(first) | slot_offset(first_halves.len() + second) << 16
                    }));
                }
            }
        }
        let recipe = |squares: &[u8; 2]| {
            let [[a_sum, a_diff], [b_sum, b_diff]] =
                squares.map(|square| program.squares()[usize::from(square)]);
            u32::from_le_bytes([a_sum, FIRST_DIFF_PLANE + a_diff, b_sum, FIRST_DIFF_PLANE + b_diff])
        };
        self.end_program(first_halves.iter().chain(second_halves).map(recipe));
    }

    /// Moves the pending groups into chunks, the longest first, and records them as a program whose slots
    /// have these `recipes`.
    fn end_program(&mut self, recipes: impl Iterator<Item = u32>) {
        let first_quad = self.chunks.len() / QUAD_WORDS;
        for (words, length) in self.groups.iter_mut().zip(1..MAX_GROUP_LENGTH + 1).rev() {
            let group_words = length + 1;
            let used_per_chunk = CHUNK_WORDS / group_words * group_words;
            for quad in words.chunks(4 * used_per_chunk) {
                // The words that stay zero read as groups whose entries name the empty slot.
                let mut packed = [0; QUAD_WORDS];
                for (octet, chunk) in quad.chunks(used_per_chunk).enumerate() {
                    for (index, &word) in chunk.iter().enumerate() {
                        let half = index / 4;
                        packed[half * 16 + octet * 4 + index % 4] = word;
                    }
                }
                for octet in 0..4 {
                    packed[octet * 4] |= (length as u32) << LENGTH_SHIFT;
                }
                self.chunks.extend(packed);
            }
            words.clear();
        }
        let quads = self.chunks.len() / QUAD_WORDS - first_quad;
        let first_recipe = self.recipes.len();
        // The empty slot 0 counts too, and has a recipe that is never used.
        self.recipes.extend([0].into_iter().chain(recipes));
        let slots = self.recipes.len() - first_recipe;
        self.programs.extend([first_recipe, slots, first_quad, quads].map(|word| word as u32));
    }

    /// Marks the ends of the last segment and the last prefix, and puts the sections together.
    fn finish(mut self) -> PackedPlan {
        let segment_count = self.segments.len() as u32;
        self.segments.push(self.prefix_count());
        self.links.extend([0, self.program_count()]);
        let mut words = self.chunks;
        // Each team loads its next quad before it knows whether there is one.
        words.resize(words.len() + 2 * MAX_TEAMS * QUAD_WORDS, 0);
        // The sections with the widest elements come first, which aligns them all.
        let [programs, prefixes, links, recipes, segments] =
            [self.programs, self.prefixes, self.links, self.recipes, self.segments].map(|section| {
                let offset = words.len() as u32;
                words.extend_from_slice(&section);
                offset
            });
        // PoCL 3.1 has every thread read a recipe, even in a program that has fewer recipes than threads.
        words.resize((words.len() + MAX_TEAMS * LANES).next_multiple_of(4), 0);
        let levels = self.levels as u32;
        let offsets =
            PlanOffsets { chunks: 0, programs, prefixes, links, recipes, segments, segment_count, levels };
        PackedPlan { words, offsets, entries: self.entries }
    }
}
