//! Makes programs.

use std::ops::Range;

use super::program::{Entry, LOOK_AHEAD, MAX_GROUP, MAX_SLOTS, Program, SLOT_SCALE};
use crate::{
    board::{bits, members},
    method::parity::geometry::{Diagonals, QuarterRow, RowSet, Streamed},
    platform::simd::{MAX_WORDS, Simd},
};

/// Four queens on four given columns have 24 placements; this is that many in whole groups.
const MAX_PER_CELL: usize = 24usize.next_multiple_of(MAX_GROUP);

/// Some central queens, which programs start from.
#[derive(Clone, Copy, Default)]
pub(super) struct Partial {
    pub queens: usize,
    pub columns: u32,
    pub diagonals: Diagonals,
}

impl Partial {
    /// A bound on the slots that finishing it on `row_set` needs.
    pub fn slots_for(&self, streamed: &Streamed, row_set: &RowSet) -> usize {
        let free = streamed.columns.all() & !self.columns;
        let rows = &row_set.rows[self.queens..];
        let (inner, outer) = rows.split_at(rows.len() / 2);
        let ways = |rows: &[QuarterRow]| {
            rows.iter().map(|row| row.safe(free, self.diagonals).count_ones()).product::<u32>()
        };
        (ways(inner) + ways(outer)) as usize
    }
}

/// What is the same for all the programs of a plan.
pub(super) struct Context<'a> {
    pub streamed: &'a Streamed,
    /// A group's cell is its row set's index times this, plus its `y`.
    pub stride: usize,
    pub slot_target: usize,
    pub slot_limit: usize,
}

/// Placements of half of the remaining queens, as parallel arrays with a spare vector at the end.
struct Halves {
    sums: [u32; Self::ROOM],
    diffs: [u32; Self::ROOM],
    /// The columns, below the slot.
    tags: [u32; Self::ROOM],
}

impl Halves {
    const ROOM: usize = MAX_SLOTS + MAX_WORDS;
}

impl Default for Halves {
    fn default() -> Self {
        Halves { sums: [0; _], diffs: [0; _], tags: [0; _] }
    }
}

/// Working space for making programs.
#[derive(Default)]
pub(crate) struct Builder {
    squares: Vec<[u8; 2]>,
    slots: Vec<[u8; 2]>,
    /// The rows whose squares are listed, each with the index of its first.
    rows: Vec<(QuarterRow, u8)>,
    /// The pairs of rows whose placements have slots, each with its range of them.
    row_pairs: Vec<([QuarterRow; 2], Range<usize>)>,
    /// By slot.
    halves: Box<Halves>,
    /// For each placement, its first half's slot, and its second half's above all their columns.
    found: [Vec<u32>; 2],
    by_y: Vec<(u32, [Entry; MAX_PER_CELL])>,
    /// A bit for each `y` that has an entry. Few do, so it pays not to look at them all.
    used_ys: Vec<u32>,
    by_length: [(Vec<u32>, Vec<Entry>); MAX_GROUP],
}

impl Builder {
    /// The programs that finish `start` on each of `row_sets`.
    pub(super) fn build<S: Simd>(
        &mut self,
        simd: S,
        context: &Context,
        start: Partial,
        row_sets: &[RowSet],
    ) -> Box<[Program]> {
        let mut programs = Vec::new();
        for row_set in row_sets {
            if self.slots.len() + start.slots_for(context.streamed, row_set) > context.slot_limit {
                programs.extend(self.finish());
            }
            self.add(simd, context, start, row_set);
            if self.slots.len() >= context.slot_target {
                programs.extend(self.finish());
            }
        }
        programs.extend(self.finish());
        programs.into()
    }

    fn add<S: Simd>(&mut self, simd: S, context: &Context, start: Partial, row_set: &RowSet) {
        let rows = &row_set.rows[start.queens..];
        let free = context.streamed.columns.all() & !start.columns;
        let (inner, outer) = rows.split_at(rows.len() / 2);
        let seconds = self.halves_on(outer, free, start.diagonals);
        let found = if inner.is_empty() {
            // A lone queen is both halves.
            let tags = &self.halves.tags[seconds];
            self.found = [tags.iter().map(|tag| tag >> 16).collect(), tags.to_vec()];
            tags.len()
        } else {
            let firsts = self.halves_on(inner, free, start.diagonals);
            self.pair_up(simd, firsts, seconds)
        };
        self.group(context, start, row_set, found);
    }

    /// Sorts the first `found` placements into groups.
    fn group(&mut self, context: &Context, start: Partial, row_set: &RowSet, found: usize) {
        let y_count = context.streamed.y_count();
        let first_cell = row_set.index * context.stride;
        self.by_y.resize(self.by_y.len().max(y_count), (0, [Entry::default(); MAX_PER_CELL]));
        self.used_ys.resize(y_count.div_ceil(32), 0);
        // Placements outside the tile are written over, to spare a branch. The others' `y` go in place of their columns.
        let ([firsts, rests], mut kept) = (self.found.each_mut().map(|words| &mut words[..found]), 0);
        for at in 0..found {
            let y = context.streamed.place_of(start.columns | rests[at] & 0xffff);
            (firsts[kept], rests[kept]) = (firsts[at], rests[at] & !0xffff | u32::from(y));
            kept += usize::from(y != u16::MAX);
        }
        let (by_y, used_ys) = (&mut self.by_y[..], &mut self.used_ys[..]);
        for (&first, &rest) in firsts[..kept].iter().zip(&*rests) {
            let y = (rest & 0xffff) as usize;
            let (count, entries) = &mut by_y[y];
            entries[*count as usize] = Entry::new(first, rest >> 16);
            *count += 1;
            used_ys[y / 32] |= 1 << (y % 32);
        }
        let used = self.used_ys.iter_mut().zip((0..).step_by(32));
        for y in
            used.flat_map(|(word, first)| members(std::mem::take(word)).map(move |bit| first + bit as usize))
        {
            let (count, entries) = &mut self.by_y[y];
            let (count, cell) = (std::mem::take(count) as usize, (first_cell + y) as u32);
            for first in (0..count).step_by(MAX_GROUP) {
                let length = MAX_GROUP.min(count - first);
                let (all_cells, all_entries) = &mut self.by_length[length - 1];
                all_cells.push(cell);
                // A copy of fixed length needs no call and no branch.
                all_entries.extend_from_slice(&entries[first..first + MAX_GROUP]);
                all_entries.truncate(all_entries.len() - (MAX_GROUP - length));
            }
        }
    }

    /// Lists in `found` the pairs of halves that share no column or diagonal, and counts them.
    fn pair_up<S: Simd>(&mut self, simd: S, firsts: Range<usize>, seconds: Range<usize>) -> usize {
        for words in &mut self.found {
            words.resize(words.len().max(firsts.len() * seconds.len() + MAX_WORDS), 0);
        }
        let (halves, [found_firsts, found_rests]) = (&*self.halves, &mut self.found);
        simd.enter(
            #[inline(always)]
            || {
                let mut found = 0;
                for first in firsts {
                    let (sums, diffs) = (simd.splat(halves.sums[first]), simd.splat(halves.diffs[first]));
                    let (slot, columns) =
                        (simd.splat(halves.tags[first] >> 16), simd.splat(halves.tags[first] & 0xffff));
                    for at in seconds.clone().step_by(S::WORDS) {
                        let tags = simd.load(&halves.tags, at);
                        let diagonals = simd.or(
                            simd.and(sums, simd.load(&halves.sums, at)),
                            simd.and(diffs, simd.load(&halves.diffs, at)),
                        );
                        let apart = simd.zeros(simd.or(diagonals, simd.and(columns, tags)))
                            & simd.first_words(seconds.end - at);
                        simd.store(found_firsts, found, slot);
                        simd.store(
                            found_rests,
                            found,
                            simd.pack(simd.packing(apart), simd.or(tags, columns)),
                        );
                        found += apart.count_ones() as usize;
                    }
                }
                found
            },
        )
    }

    /// Gives slots to the placements on one or two `rows`, unless they have them already.
    fn halves_on(&mut self, rows: &[QuarterRow], free: u32, taken: Diagonals) -> Range<usize> {
        let pair = [rows[0], rows[rows.len() - 1]];
        if let Some((_, range)) = self.row_pairs.iter().find(|(known, _)| *known == pair) {
            return range.clone();
        }
        let safe = pair.map(|row| row.safe(free, taken));
        let first_square = [0, 1].map(|i| self.squares_on(pair[i], safe[i]));
        let square = |i: usize, column: u32| first_square[i] + (safe[i] & (column - 1)).count_ones() as u8;
        let from = self.slots.len();
        for a in bits(safe[0]) {
            let queen = pair[0].queen(a);
            let partners = if rows.len() == 1 { a } else { pair[1].safe(safe[1] & !a, queen) };
            for b in bits(partners) {
                let (slot, both) = (self.slots.len(), queen.with(pair[1].queen(b)));
                (self.halves.sums[slot], self.halves.diffs[slot]) = (both.sums, both.diffs);
                self.halves.tags[slot] = ((slot * SLOT_SCALE) as u32) << 16 | a | b;
                self.slots.push([square(0, a), square(1, b)]);
            }
        }
        self.row_pairs.push((pair, from..self.slots.len()));
        from..self.slots.len()
    }

    /// Lists the `safe` squares of `row`, once, and returns the index of the first.
    fn squares_on(&mut self, row: QuarterRow, safe: u32) -> u8 {
        if let Some(&(_, first)) = self.rows.iter().find(|(known, _)| *known == row) {
            return first;
        }
        // A quarter has at most 256 squares, so the index of any listed one fits.
        let first = self.squares.len() as u8;
        self.rows.push((row, first));
        let queens = bits(safe).map(|column| row.queen(column));
        self.squares
            .extend(queens.map(|queen| [queen.sums, queen.diffs].map(|bit| bit.trailing_zeros() as u8)));
        first
    }

    /// The program so far, unless it is empty; the builder starts afresh.
    fn finish(&mut self) -> Option<Program> {
        assert!(self.slots.len() <= MAX_SLOTS);
        let groups_of_length = self.by_length.each_ref().map(|(cells, _)| cells.len() as u32);
        self.by_length[MAX_GROUP - 1].0.extend([0; LOOK_AHEAD]);
        let program = Program {
            squares: self.squares.as_slice().into(),
            slots: self.slots.as_slice().into(),
            groups_of_length,
            cells: self.by_length.each_ref().map(|(cells, _)| cells.as_slice()).concat().into(),
            entries: self.by_length.each_ref().map(|(_, entries)| entries.as_slice()).concat().into(),
        };
        self.squares.clear();
        self.slots.clear();
        self.rows.clear();
        self.row_pairs.clear();
        for (cells, entries) in &mut self.by_length {
            cells.clear();
            entries.clear();
        }
        (!program.entries.is_empty()).then_some(program)
    }
}
