//! Counts the placements of one colour's queens on some rows, for every set of columns at once.
//!
//! This is the search behind [`half`](super::half). Its rows and columns are those of the board as a half
//! turn folds it, which [`row`](super::row) describes. A *placement* has one queen in each row so far, with
//! no attacks, and a *list* has all the placements that take one set of columns.
//!
//! The rows get their queens in turn. After each row there is a list for each set of columns, which is made
//! from the lists of the sets with one column fewer. The rows are treated in three ways:
//!
//! | Rows | Their lists |
//! |---|---|
//! | All but the last three | They are kept, and serve the next search too if it begins with the same rows. |
//! | The third from last | They are made a few at a time, and dropped once their suffix is counted. |
//! | The last two | There are none. These rows are the [`Suffix`], which is counted in bulk. |
//!
//! If the kept lists outgrow their memory, the search is cut into [`Portion`]s, which are counted one after
//! another.

use std::iter::repeat_n;

use super::{
    lists::{ListRange, Lists},
    row::{BARRED, FoldedRow, Side},
    suffix::{Counts, Suffix},
};
use crate::{
    board::{bits, members},
    platform::{cancel::Cancel, simd::Simd},
};

/// One thread's working space for counting one colour.
pub(super) struct ColourSearch {
    lists: Lists,
    /// The first rows of the last search, whose lists are still in `lists`.
    kept_rows: Vec<KeptRow>,
    /// Where the list of each set of columns lies. The rows can share this table, since their sets differ in
    /// size.
    list_of_set: Vec<ListRange>,
    /// The number of bits that a placement's mask of diagonals needs on this board.
    mask_bits: u32,
    /// The number of kept placements above which a search is cut into portions.
    max_placements: usize,
    /// The results of the searches so far, until they are taken out.
    pub counts: Counts,
}

/// A row whose lists are kept.
struct KeptRow {
    row: FoldedRow,
    /// The sets of columns that the queens may have taken once this row has its own. Each has a list.
    sets: Vec<u32>,
    /// The index at which the last of those lists ends.
    end: usize,
}

/// A share of the placements, which is chosen by a hash of the columns of their first queens.
#[derive(Clone, Copy, PartialEq)]
struct Portion {
    /// The top bits of the hashes that belong to this portion.
    index: u32,
    /// The number of those bits, which is how often the whole has been halved.
    bits: u32,
}

impl Portion {
    const WHOLE: Portion = Portion { index: 0, bits: 0 };
    /// The number of first rows whose columns decide a placement's portion.
    const DECIDING_ROWS: usize = 2;
    /// A portion with this many bits is not halved again, however long its lists are.
    const MOST_BITS: u32 = 12;

    /// Returns whether this portion has the placements whose deciding rows take this `set` of columns.
    fn contains(self, set: u32) -> bool {
        /// A prime near 2^32 divided by the golden ratio, for multiplicative hashing.
        const MULTIPLIER: u32 = 0x9e37_79b1;
        let hash = set.wrapping_mul(MULTIPLIER);
        let top_bits = (u64::from(hash) << self.bits >> 32) as u32;
        top_bits == self.index
    }

    fn halves(self) -> [Portion; 2] {
        [0, 1].map(|bit| Portion { index: 2 * self.index + bit, bits: self.bits + 1 })
    }
}

/// Why the listing of a portion ended early.
enum Interruption {
    Cancelled,
    TooManyPlacements,
}

impl ColourSearch {
    /// The bytes that a search needs for each set of columns, beside the lists: its entry in `list_of_set`,
    /// the two cells that [`Counts::new`] gives it in each table, and the set itself in a [`KeptRow`].
    pub const BYTES_PER_SET: usize = size_of::<ListRange>() + 5 * size_of::<u32>();

    /// Makes the working space for an `n` x `n` board, which keeps about `max_placements` placements at most.
    pub fn new(n: u32, max_placements: usize) -> ColourSearch {
        let lines = n / 2;
        let mut lists = Lists::default();
        let mut list_of_set = vec![ListRange::default(); 1 << lines];
        // Every search begins with the placement of no queens, on no columns.
        list_of_set[0] = lists.begin_with(BARRED);
        ColourSearch {
            lists,
            kept_rows: Vec::new(),
            list_of_set,
            mask_bits: (n + n % 2).max(1),
            max_placements,
            counts: Counts::new(lines),
        }
    }

    /// Adds to [`ColourSearch::counts`] the placements with a queen in each of the `rows`. If
    /// `suffix_is_optional`, it also adds those that leave out one or both of the last two rows. Returns
    /// `None` if cancelled.
    pub fn count<S: Simd>(
        &mut self,
        simd: S,
        rows: &[FoldedRow],
        suffix_is_optional: bool,
        cancel: &Cancel,
    ) -> Option<()> {
        let (listed_rows, suffix_rows) = rows.split_at(rows.len().saturating_sub(2));
        if suffix_rows.iter().all(|row| row.sides[1].columns == 0) {
            let mut suffix = Suffix::<S, 1>::new(suffix_rows, suffix_is_optional, self.mask_bits);
            self.count_in_portions(simd, listed_rows, &mut suffix, cancel)
        } else {
            let mut suffix = Suffix::<S, 2>::new(suffix_rows, suffix_is_optional, self.mask_bits);
            self.count_in_portions(simd, listed_rows, &mut suffix, cancel)
        }
    }

    /// Lists the `listed_rows` and counts the `suffix` on them, in as many portions as the memory calls for.
    fn count_in_portions<S: Simd, const SIDES: usize>(
        &mut self,
        simd: S,
        listed_rows: &[FoldedRow],
        suffix: &mut Suffix<S, SIDES>,
        cancel: &Cancel,
    ) -> Option<()> {
        let (last_listed_row, rows_to_keep) = match listed_rows.split_last() {
            Some((last, earlier)) => (Some(last), earlier),
            None => (None, listed_rows),
        };
        let mut portions = vec![Portion::WHOLE];
        self.counts.longest_list = 0;
        while let Some(portion) = portions.pop() {
            match self.keep_lists(simd, rows_to_keep, portion, cancel) {
                Ok(()) => self.count_last_rows(simd, last_listed_row, suffix, cancel)?,
                Err(Interruption::Cancelled) => return None,
                Err(Interruption::TooManyPlacements) => portions.extend(portion.halves()),
            }
            // From the last deciding row on, the lists are those of one portion, and no other may use them.
            let is_cut = portion != Portion::WHOLE || !portions.is_empty();
            if is_cut {
                self.kept_rows.truncate(Portion::DECIDING_ROWS - 1);
            }
        }
        Some(())
    }

    /// Makes the kept lists those of `rows`, with only the placements of one `portion`. Those of the first
    /// rows are not made again if they are already there.
    fn keep_lists<S: Simd>(
        &mut self,
        simd: S,
        rows: &[FoldedRow],
        portion: Portion,
        cancel: &Cancel,
    ) -> Result<(), Interruption> {
        let reused = self.kept_rows.iter().zip(rows).take_while(|(kept, row)| kept.row == **row).count();
        self.kept_rows.truncate(reused);
        // The placement of no queens always stays.
        self.lists.len = self.kept_rows.last().map_or(1, |kept| kept.end);
        for (queens, row) in (1..).zip(rows).skip(reused) {
            let can_be_cut = queens > Portion::DECIDING_ROWS && portion.bits < Portion::MOST_BITS;
            let sets = self.sets_after(row);
            simd.enter(
                #[inline(always)]
                || {
                    for &set in &sets {
                        let start = self.lists.len;
                        if queens != Portion::DECIDING_ROWS || portion.contains(set) {
                            self.append_list(simd, row, set);
                        }
                        self.list_of_set[set as usize] = self.lists.since(start);
                        cancel.check().ok_or(Interruption::Cancelled)?;
                        if can_be_cut && self.lists.len > self.max_placements {
                            return Err(Interruption::TooManyPlacements);
                        }
                    }
                    Ok(())
                },
            )?;
            self.kept_rows.push(KeptRow { row: row.clone(), sets, end: self.lists.len });
        }
        Ok(())
    }

    /// Returns the sets of columns that the kept rows and one more `row` may take, each once.
    fn sets_after(&self, row: &FoldedRow) -> Vec<u32> {
        let parents = self.kept_rows.last().map_or(&[0][..], |kept| &kept.sets);
        // A set comes only from the parent that lacks its lowest column in the row's reach.
        let children = |&set: &u32| {
            let in_reach = set & row.reach;
            let below_lowest = in_reach.wrapping_sub(1) & !in_reach;
            bits(row.reach & below_lowest).map(move |column| set | column)
        };
        parents.iter().flat_map(children).collect()
    }

    /// Appends the list of one `set` of columns, whose last queen is in `row`. For each column that she may
    /// take, she is tried on the list of the set without it. Nothing is appended if the row does not want the
    /// set.
    #[inline(always)]
    fn append_list<S: Simd>(&mut self, simd: S, row: &FoldedRow, set: u32) {
        if !row.wants(set) {
            return;
        }
        let [one, other] = &row.sides;
        if other.columns == 0 {
            self.append_queens(simd, set, [one]);
        } else {
            self.append_queens(simd, set, [one, other]);
        }
    }

    /// Appends the placements on a `set` of columns whose last queen is on one of these `sides` of a row. The
    /// sides must have the same columns.
    #[inline(always)]
    fn append_queens<S: Simd, const SIDES: usize>(&mut self, simd: S, set: u32, sides: [&Side; SIDES]) {
        for column in members(set & sides[0].columns) {
            let parent = self.list_of_set[(set ^ 1 << column) as usize];
            let queens = sides.map(|side| side.diagonals[column as usize]);
            self.lists.extend(simd, parent, queens, self.mask_bits);
        }
    }

    /// Lists the `last_listed_row` for a few sets of columns at a time, and counts the `suffix` on those. If
    /// there is no such row, the suffix is all that the search has. Returns `None` if cancelled.
    fn count_last_rows<S: Simd, const SIDES: usize>(
        &mut self,
        simd: S,
        last_listed_row: Option<&FoldedRow>,
        suffix: &mut Suffix<S, SIDES>,
        cancel: &Cancel,
    ) -> Option<()> {
        /// The suffix is counted once the lists have this many chunks, so that few of its lanes are empty.
        const CHUNKS_AT_ONCE: usize = 64;
        let sets = last_listed_row.map_or_else(|| vec![0], |row| self.sets_after(row));
        simd.enter(
            #[inline(always)]
            || {
                let kept_len = self.lists.len;
                // Without a listed row, the only list is that of no queens, which comes first.
                let first_chunk = if last_listed_row.is_some() { kept_len } else { 0 };
                let mut taken_by_chunk = Vec::new();
                let mut longest = 0;
                for (index, &set) in sets.iter().enumerate() {
                    let start = first_chunk + taken_by_chunk.len() * Lists::CHUNK;
                    if let Some(row) = last_listed_row {
                        self.append_list(simd, row, set);
                    }
                    let placements = self.lists.len - start;
                    longest = longest.max(placements);
                    suffix.count_without_queens(set, placements, &mut self.counts);
                    self.lists.pad(start);
                    taken_by_chunk.extend(repeat_n(set, placements.div_ceil(Lists::CHUNK)));
                    if taken_by_chunk.len() >= CHUNKS_AT_ONCE || index + 1 == sets.len() {
                        cancel.check()?;
                        suffix.count(simd, &self.lists, first_chunk, &taken_by_chunk, &mut self.counts);
                        taken_by_chunk.clear();
                        // The next lists take the space of these.
                        self.lists.len = kept_len;
                    }
                }
                self.counts.longest_list += longest;
                Some(())
            },
        )
    }
}
