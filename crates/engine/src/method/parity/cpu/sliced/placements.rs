//! Lists of placements of queens on a quarter of the board, which are grown and filtered a vector at a time.
//!
//! A *quarter* is where the rows of one parity cross the columns of one parity. The parity method fills given
//! rows and columns of a quarter with non-attacking queens in every way. Its *join* then pairs those
//! placements with the ones on the other quarter of the same colour. The glossary is in `parity/mod.rs`.
//!
//! A placement is three 32-bit words. Two are masks of the diagonals that its queens take: the *sums* for
//! those with a constant row + column, and the *diffs* for the others. The third is its *tag*:
//!
//! ```text
//! bits 16 to 31   its lane: the number of the column set that it was started from
//! bits 0 to 15    the columns that are still free for its next queens
//! ```
//!
//! The queens' squares are not kept, since a join only counts the placements that share no diagonal with
//! others (docs/methods.md). A placement with one more queen is a *child* of its *parent*.

use std::ops::Range;

use crate::{
    method::parity::geometry::{Diagonals, MAX_ROWS, QuarterRow},
    platform::simd::{MAX_WORDS, Simd},
};

/// The position of the lane in a tag.
pub(crate) const LANE_SHIFT: u32 = 16;
/// The bits of a tag that hold the free columns.
pub(crate) const FREE_COLUMNS: u32 = (1 << LANE_SHIFT) - 1;

/// The bytes that one placement takes in a list.
pub(crate) const BYTES_PER_PLACEMENT: usize = 3 * size_of::<u32>();

/// Partial placements are grown in chunks of about this many, which stay in the first-level cache.
pub(crate) const CHUNK: usize = 512;

/// Where the sparse join adds a queen.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub row: QuarterRow,
    /// Some columns that a child must not take all of. If there are none, it may take any.
    pub exclusive: u32,
}

/// A list of placements, as three parallel arrays.
///
/// Once anything has been written, the arrays are at least a vector longer than the list, so that whole
/// vectors can be read and written at its end.
#[derive(Default)]
pub(crate) struct Placements {
    pub sums: Vec<u32>,
    pub diffs: Vec<u32>,
    pub tags: Vec<u32>,
    /// The number of placements. The words after them may hold anything.
    pub len: usize,
}

impl Placements {
    /// Makes room for `len` placements in all, and a vector more.
    fn reserve(&mut self, len: usize) {
        if self.tags.len() < len + MAX_WORDS {
            for words in [&mut self.sums, &mut self.diffs, &mut self.tags] {
                words.reserve_exact(len + MAX_WORDS - words.len());
                words.resize(len + MAX_WORDS, 0);
            }
        }
    }

    /// Appends a placement that has no queens yet.
    pub fn push_empty(&mut self, tag: u32) {
        self.reserve(self.len + 1);
        self.sums[self.len] = 0;
        self.diffs[self.len] = 0;
        self.tags[self.len] = tag;
        self.len += 1;
    }

    /// Appends all the placements of `other`.
    pub fn append(&mut self, other: &Placements) {
        /// The list grows in steps of this many placements, so that few appends have to move it.
        const GROWTH: usize = 8 * CHUNK;
        let end = self.len + other.len;
        self.reserve(end.next_multiple_of(GROWTH));
        self.sums[self.len..end].copy_from_slice(&other.sums[..other.len]);
        self.diffs[self.len..end].copy_from_slice(&other.diffs[..other.len]);
        self.tags[self.len..end].copy_from_slice(&other.tags[..other.len]);
        self.len = end;
    }

    /// Replaces this list with those of `all` that share no diagonal with `queen`, in the same order.
    pub fn filter_from<S: Simd>(&mut self, simd: S, all: &Placements, queen: Diagonals) {
        self.reserve(all.len);
        self.len = simd.enter(
            #[inline(always)]
            || {
                let from = all.reader();
                let mut to = self.writer();
                let queen_sums = simd.splat(queen.sums);
                let queen_diffs = simd.splat(queen.diffs);
                let mut at = 0;
                while at < all.len {
                    let [sums, diffs, tags] = from.load(simd, at);
                    let shared = simd.or(simd.and(sums, queen_sums), simd.and(diffs, queen_diffs));
                    let keep = simd.zeros(shared) & simd.first_words(all.len - at);
                    to.push(simd, keep, [sums, diffs, tags]);
                    at += S::WORDS;
                }
                to.len
            },
        );
    }

    /// Replaces this list with about a [`CHUNK`] of the ways to add a queen in `row` to `parents[at..]`.
    /// Returns the index in `parents` from which the next call should go on, which is at or past the end if
    /// they are all done.
    pub fn extend_from<S: Simd>(
        &mut self,
        simd: S,
        parents: &Placements,
        mut at: usize,
        row: QuarterRow,
    ) -> usize {
        /// The most children of one vector of parents, by which the list can overshoot a chunk. A quarter has
        /// no more columns than [`MAX_ROWS`].
        const OVERSHOOT: usize = MAX_ROWS * MAX_WORDS;
        self.reserve(CHUNK + OVERSHOOT);
        (self.len, at) = simd.enter(
            #[inline(always)]
            || {
                let from = parents.reader();
                let mut to = self.writer();
                while at < parents.len && to.len < CHUNK {
                    let parent = from.load(simd, at);
                    let mut untried = free_squares(simd, parent, row);
                    // This has a bit for each parent that still has a column to try.
                    let mut live = simd.nonzeros(untried) & simd.first_words(parents.len - at);
                    loop {
                        untried = to.push_child(simd, live, parent, untried, Step { row, exclusive: 0 }, []);
                        live &= simd.nonzeros(untried);
                        if live == 0 {
                            break;
                        }
                    }
                    at += S::WORDS;
                }
                (to.len, at)
            },
        );
        at
    }

    /// Replaces this list with the ways to add a queen in `row` to `parents[range]` that leave a free square
    /// in each of the rows `ahead`. They come in no particular order. `range` must be no longer than a
    /// [`CHUNK`].
    ///
    /// This serves the sparse join, where most parents have one child or none but some have many. A loop over
    /// all the children of a vector of parents would run mostly empty. So each round gives every parent one
    /// child, and packs the parents that have more to try into `waiting` for the next round.
    pub fn extend_in_rounds<S: Simd, const AHEAD: usize>(
        &mut self,
        simd: S,
        parents: &Placements,
        range: Range<usize>,
        Step { row, exclusive }: Step,
        ahead: [QuarterRow; AHEAD],
        waiting: &mut Waiting,
    ) {
        self.reserve(range.len() * row.allowed.count_ones() as usize);
        self.len = simd.enter(
            #[inline(always)]
            || {
                let from = parents.reader();
                let mut to = self.writer();
                let mut waiting_len = 0;
                for at in range.clone().step_by(S::WORDS) {
                    let parent = from.load(simd, at);
                    let untried = free_squares(simd, parent, row);
                    let live = simd.nonzeros(untried) & simd.first_words(range.end - at);
                    let untried = to.push_child(simd, live, parent, untried, Step { row, exclusive }, ahead);
                    waiting.push(simd, &mut waiting_len, live, parent, untried);
                }
                // Each later round packs `waiting` in place. It never writes past the vector that it has just
                // read. A round takes one untried column from every parent, so the rounds come to an end.
                while waiting_len > 0 {
                    let count = std::mem::take(&mut waiting_len);
                    for at in (0..count).step_by(S::WORDS) {
                        let (parent, untried) = waiting.load(simd, at);
                        let live = simd.first_words(count - at);
                        let untried =
                            to.push_child(simd, live, parent, untried, Step { row, exclusive }, ahead);
                        waiting.push(simd, &mut waiting_len, live, parent, untried);
                    }
                }
                to.len
            },
        );
    }

    /// Replaces this list with the ways to add a last queen in `row` to `parents[range]`. Only their tags are
    /// written, since no further queen needs their diagonals. Packing is most of the work, so that saves much.
    pub fn finish_from<S: Simd>(
        &mut self,
        simd: S,
        parents: &Placements,
        range: Range<usize>,
        row: QuarterRow,
    ) {
        self.reserve(range.len() * row.allowed.count_ones() as usize);
        self.len = simd.enter(
            #[inline(always)]
            || {
                let from = parents.reader();
                let tags = &mut self.tags[..];
                let mut len = 0;
                for at in range.clone().step_by(S::WORDS) {
                    let parent = from.load(simd, at);
                    let present = simd.first_words(range.end - at);
                    let mut untried = free_squares(simd, parent, row);
                    // A vector often has a parent with two children, but seldom one with more. So two are
                    // taken at a time, and the loop mostly runs once.
                    loop {
                        for _ in 0..2 {
                            let live = simd.nonzeros(untried) & present;
                            let queen = simd.lowest_bit(untried);
                            simd.store(tags, len, simd.pack(simd.packing(live), simd.xor(parent[2], queen)));
                            len += live.count_ones() as usize;
                            untried = simd.xor(untried, queen);
                        }
                        if simd.nonzeros(untried) & present == 0 {
                            break;
                        }
                    }
                }
                len
            },
        );
    }

    #[inline(always)]
    fn reader(&self) -> PlacementReader<'_> {
        let capacity = self.tags.len();
        PlacementReader([&self.sums[..capacity], &self.diffs[..capacity], &self.tags])
    }

    #[inline(always)]
    fn writer(&mut self) -> PlacementWriter<'_> {
        let capacity = self.tags.len();
        let arrays = [&mut self.sums[..capacity], &mut self.diffs[..capacity], &mut self.tags];
        PlacementWriter { arrays, len: 0 }
    }
}

/// Returns, for each of a vector of placements, the mask of the columns in which `row` can take a queen.
#[inline(always)]
fn free_squares<S: Simd>(simd: S, [sums, diffs, tags]: [S::Vector; 3], row: QuarterRow) -> S::Vector {
    let attacked = simd.or(simd.shr(sums, row.sum_shift), simd.shr(diffs, row.diff_shift));
    simd.without(simd.and(tags, simd.splat(row.allowed)), attacked)
}

/// Up to a chunk of parents that wait for the next round of [`Placements::extend_in_rounds`].
///
/// Its four arrays hold their sums, their diffs, their tags, and the columns that each has yet to try.
pub(crate) struct Waiting([[u32; CHUNK + MAX_WORDS]; 4]);

impl Default for Waiting {
    fn default() -> Self {
        Waiting([[0; _]; _])
    }
}

impl Waiting {
    /// Returns the vector of parents that starts `at` this index, and their untried columns.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, at: usize) -> ([S::Vector; 3], S::Vector) {
        let [sums, diffs, tags, untried] = &self.0;
        ([simd.load(sums, at), simd.load(diffs, at), simd.load(tags, at)], simd.load(untried, at))
    }

    /// Appends the parents that have a bit in `live` and some `untried` column, and adds their number to
    /// `len`.
    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        simd: S,
        len: &mut usize,
        live: u32,
        parent: [S::Vector; 3],
        untried: S::Vector,
    ) {
        let keep = live & simd.nonzeros(untried);
        let packing = simd.packing(keep);
        for (array, words) in self.0.iter_mut().zip([parent[0], parent[1], parent[2], untried]) {
            simd.store(array, *len, simd.pack(packing, words));
        }
        *len += keep.count_ones() as usize;
    }
}

/// Reads a list a vector at a time. Its arrays are cut to one length, so that one bounds check serves all
/// three.
struct PlacementReader<'a>([&'a [u32]; 3]);

impl PlacementReader<'_> {
    /// Returns the sums, the diffs and the tags of the vector of placements that starts `at` this index.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, at: usize) -> [S::Vector; 3] {
        [simd.load(self.0[0], at), simd.load(self.0[1], at), simd.load(self.0[2], at)]
    }
}

/// Writes over a list from its start. Its arrays are cut to one length, so that one bounds check serves all
/// three.
struct PlacementWriter<'a> {
    arrays: [&'a mut [u32]; 3],
    /// The number of placements written so far.
    len: usize,
}

impl PlacementWriter<'_> {
    /// Appends one child for each parent that has a bit in `live`, with a queen in the lowest of its
    /// `untried` columns of `row`. It leaves out a child that has no free square in one of the rows `ahead`.
    ///
    /// Returns the columns that are left to try.
    #[inline(always)]
    fn push_child<S: Simd, const AHEAD: usize>(
        &mut self,
        simd: S,
        mut live: u32,
        [sums, diffs, tags]: [S::Vector; 3],
        untried: S::Vector,
        Step { row, exclusive }: Step,
        ahead: [QuarterRow; AHEAD],
    ) -> S::Vector {
        let queen = simd.lowest_bit(untried);
        let child = [
            simd.or(sums, simd.shl(queen, row.sum_shift)),
            simd.or(diffs, simd.shl(queen, row.diff_shift)),
            simd.xor(tags, queen),
        ];
        if exclusive != 0 {
            live &= simd.nonzeros(simd.and(child[2], simd.splat(exclusive)));
        }
        if let Some((&next, later)) = ahead.split_first() {
            // The least of the rows' masks is zero exactly if one of the rows has no free square.
            let mut least = free_squares(simd, child, next);
            for &row in later {
                least = simd.min(least, free_squares(simd, child, row));
            }
            live &= simd.nonzeros(least);
        }
        self.push(simd, live, child);
        simd.xor(untried, queen)
    }

    /// Appends those of a vector of `placements` that have a bit in `keep`.
    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, keep: u32, placements: [S::Vector; 3]) {
        let packing = simd.packing(keep);
        for (array, words) in self.arrays.iter_mut().zip(placements) {
            simd.store(array, self.len, simd.pack(packing, words));
        }
        self.len += keep.count_ones() as usize;
    }
}
