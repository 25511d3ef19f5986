//! Counts the queens on one colour of square by growing and filtering lists of placements.
//!
//! It starts from the list of the placements on the colour's first quarter, and adds the rows of the second
//! quarter one at a time. After each row it has a *level*: a list for each set of columns that the second quarter's
//! queens have taken. The list of a set is made from those of the sets with one column fewer:
//!
//! ```text
//! list {a, b, c} = list {b, c} with a queen on a,
//!                  list {a, c} with a queen on b,
//!              and list {a, b} with a queen on c,     each without the placements that attack her
//! ```
//!
//! All the placements of a list have the same rows and columns, so each is stored as just its diagonals, and a
//! whole vector of them is tested against one queen at a time. After the last row, the length of each list is the
//! count for its set. Choices of rows that begin alike share their first levels.

use std::ops::Range;

use super::tile_sum::{ColourCounter, ColourCounts};
use crate::{
    board::members,
    platform::{cancel::Cancel, simd::Simd},
};

/// The levels grow to thousands of times the length of the first list. So that is taken in *chunks*, whose length is
/// adjusted until the largest level has about this many placements.
const PLACEMENTS_PER_LEVEL: usize = 1 << 20;

/// The length of the first chunk that a thread takes.
const FIRST_CHUNK: usize = 64;

/// The diagonals that some queens of one colour take, as masks. A colour has only every other diagonal of the
/// board, so they fit 32 bits.
#[derive(Clone, Copy, Default)]
struct Diagonals {
    rising: u32,
    falling: u32,
}

impl Diagonals {
    fn of_queen(row: u32, column: u32) -> Diagonals {
        Diagonals { rising: 1 << ((row + column) / 2), falling: 1 << ((column + 31 - row) / 2) }
    }
}

/// A row that gets a queen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    number: u32,
    /// The columns of the board that she may take.
    columns: u32,
}

impl Row {
    /// Returns the `rows` of a quarter that has these `columns`, in the order in which to fill them.
    ///
    /// Rows without a choice come first, and then the central ones, whose queens attack most. Both keep the lists
    /// short.
    fn in_order(wanted: &ColourCounts, rows: u32, columns: u32) -> Vec<Row> {
        let position = wanted.position;
        let row = |number: u32| Row { number, columns: position.allowed[number as usize] & columns };
        let mut rows: Vec<Row> = members(rows).map(row).collect();
        rows.sort_by_key(|row| (row.columns.count_ones() > 1, (2 * row.number + 1).abs_diff(position.n)));
        rows
    }
}

/// The lists of all the sets of one size, end to end.
#[derive(Default)]
struct Level {
    /// The rising diagonals of each placement. Both arrays go on for at least a vector past the last one.
    rising: Vec<u32>,
    falling: Vec<u32>,
    /// The number of placements.
    len: usize,
}

impl Level {
    /// Makes room for this many `more` placements.
    #[inline(always)]
    fn reserve<S: Simd>(&mut self, more: usize) {
        let needed = self.len + more + S::WORDS;
        if self.rising.len() < needed {
            self.rising.resize(needed + needed / 4, 0);
            self.falling.resize(needed + needed / 4, 0);
        }
    }

    /// Calls `visit` with each vector of the placements in `list`, and the mask of those that do not attack `queen`.
    #[inline(always)]
    fn test<S: Simd>(
        &self,
        simd: S,
        list: Range<usize>,
        queen: Diagonals,
        mut visit: impl FnMut([S::Vector; 2], u32),
    ) {
        let whole_vectors = list.start..list.end + S::WORDS - 1;
        let rising = self.rising[whole_vectors.clone()].chunks_exact(S::WORDS);
        let falling = self.falling[whole_vectors].chunks_exact(S::WORDS);
        let mut left = list.len();
        for (rising, falling) in rising.zip(falling) {
            let [rising, falling] = [simd.load(rising, 0), simd.load(falling, 0)];
            let shared = simd
                .or(simd.and(rising, simd.splat(queen.rising)), simd.and(falling, simd.splat(queen.falling)));
            visit([rising, falling], simd.zeros(shared) & simd.first_words(left));
            left = left.wrapping_sub(S::WORDS);
        }
    }

    /// Appends those placements of a `list` of the `earlier` level that do not attack `queen`, with her.
    #[inline(always)]
    fn extend<S: Simd>(&mut self, simd: S, earlier: &Level, list: Range<usize>, queen: Diagonals) {
        self.reserve::<S>(list.len());
        let to_rising = &mut self.rising[..];
        let to_falling = &mut self.falling[..to_rising.len()];
        let mut len = self.len;
        earlier.test(
            simd,
            list,
            queen,
            #[inline(always)]
            |[rising, falling], safe| {
                let packing = simd.packing(safe);
                simd.store(to_rising, len, simd.pack(packing, simd.or(rising, simd.splat(queen.rising))));
                simd.store(to_falling, len, simd.pack(packing, simd.or(falling, simd.splat(queen.falling))));
                len += safe.count_ones() as usize;
            },
        );
        self.len = len;
    }
}

/// One thread's working space for counting one colour by lists.
pub(super) struct ListJoin<S> {
    simd: S,
    /// The level for each number of the second quarter's queens, but the last. The first has the present chunk.
    levels: Vec<Level>,
    /// Where the list of each set lies in its level.
    list_of_set: Vec<Range<usize>>,
    /// The wanted sets of columns for which `subsets` was made.
    sets: Vec<u32>,
    /// The subsets of the wanted sets, by their size. No other set needs a list.
    subsets: Vec<Vec<u32>>,
    chunk_len: usize,
}

/// The second quarter's part in one call of [`ListJoin::count`].
struct SecondQuarter<'a> {
    /// Each choice of rows, with its index. They are sorted, so that those which begin alike are neighbours.
    choices: Vec<(Vec<Row>, usize)>,
    /// The number of the board's column that is bit 0 of a set.
    first_column: u32,
    /// The result so far.
    counts: Vec<Vec<u64>>,
    cancel: &'a Cancel,
}

impl<S: Simd> ColourCounter for ListJoin<S> {
    fn count(&mut self, wanted: &ColourCounts, cancel: &Cancel) -> Option<Vec<Vec<u64>>> {
        if self.sets != wanted.sets {
            self.list_subsets(wanted.sets);
        }
        let in_order = |&rows: &u32| Row::in_order(wanted, rows, wanted.second_columns);
        let mut second = SecondQuarter {
            choices: wanted.second_rows.iter().map(in_order).zip(0..).collect(),
            first_column: wanted.second_columns.trailing_zeros() % 2,
            counts: vec![vec![0; wanted.sets.len()]; wanted.second_rows.len()],
            cancel,
        };
        second.choices.sort();

        self.levels[0].len = 0;
        let first_rows = Row::in_order(wanted, wanted.first_rows, wanted.first_columns);
        self.list_first_quarter(&first_rows, wanted.first_columns, Diagonals::default(), &mut second)?;
        self.count_chunk(&mut second)?;
        Some(second.counts)
    }
}

impl<S: Simd> ListJoin<S> {
    pub fn new(simd: S) -> Self {
        let levels = vec![Level::default()];
        ListJoin {
            simd,
            levels,
            list_of_set: Vec::new(),
            sets: Vec::new(),
            subsets: Vec::new(),
            chunk_len: FIRST_CHUNK,
        }
    }

    /// Prepares to count these `sets`, which all have the same size.
    fn list_subsets(&mut self, sets: &[u32]) {
        self.sets = sets.to_vec();
        let size = sets.first().map_or(0, |set| set.count_ones() as usize);
        self.subsets = vec![Vec::new(); size + 1];
        self.subsets[size] = sets.to_vec();
        for size in (0..size).rev() {
            let with_one_fewer = |&set: &u32| members(set).map(move |member| set ^ 1 << member);
            let mut subsets: Vec<u32> = self.subsets[size + 1].iter().flat_map(with_one_fewer).collect();
            subsets.sort_unstable();
            subsets.dedup();
            self.subsets[size] = subsets;
        }
        self.levels.resize_with(size.max(1), Level::default);
        self.list_of_set = vec![0..0; 1 + sets.iter().copied().max().unwrap_or(0) as usize];
    }

    /// Adds to the chunk each way to fill `rows` on the `free_columns`, beside queens who have `taken` some diagonals.
    /// It counts the chunk whenever that is full. Returns `None` if it is cancelled.
    fn list_first_quarter(
        &mut self,
        rows: &[Row],
        free_columns: u32,
        taken: Diagonals,
        second: &mut SecondQuarter,
    ) -> Option<()> {
        let Some((row, later_rows)) = rows.split_first() else {
            let chunk = &mut self.levels[0];
            chunk.reserve::<S>(1);
            chunk.rising[chunk.len] = taken.rising;
            chunk.falling[chunk.len] = taken.falling;
            chunk.len += 1;
            return if chunk.len >= self.chunk_len { self.count_chunk(second) } else { Some(()) };
        };
        for column in members(row.columns & free_columns) {
            let queen = Diagonals::of_queen(row.number, column);
            if (queen.rising & taken.rising) | (queen.falling & taken.falling) == 0 {
                let taken =
                    Diagonals { rising: taken.rising | queen.rising, falling: taken.falling | queen.falling };
                self.list_first_quarter(later_rows, free_columns ^ 1 << column, taken, second)?;
            }
        }
        Some(())
    }

    /// Adds to the counts every way to fill the second quarter beside a placement of the chunk, and empties the
    /// chunk. Returns `None` if it is cancelled.
    fn count_chunk(&mut self, second: &mut SecondQuarter) -> Option<()> {
        let chunk_len = self.levels[0].len;
        if chunk_len == 0 {
            return Some(());
        }
        self.list_of_set[0] = 0..chunk_len;
        let mut largest_level = chunk_len;
        // These are the rows whose levels are up to date.
        let mut listed_rows: &[Row] = &[];
        for (rows, index) in &second.choices {
            second.cancel.check()?;
            let counts = &mut second.counts[*index];
            let Some((&last_row, earlier_rows)) = rows.split_last() else {
                // A quarter without queens has only the empty set.
                counts[0] += chunk_len as u64;
                continue;
            };
            let mut queens = listed_rows.iter().zip(earlier_rows).take_while(|(a, b)| a == b).count();
            while queens < earlier_rows.len() && self.levels[queens].len > 0 {
                self.make_level(queens + 1, earlier_rows[queens], second.first_column);
                queens += 1;
                largest_level = largest_level.max(self.levels[queens].len);
            }
            listed_rows = &earlier_rows[..queens];
            if self.levels[queens].len > 0 {
                self.count_last_row(last_row, second.first_column, counts);
            }
        }
        // A chunk may at most double, since the next may have far more descendants than this one.
        self.chunk_len = (chunk_len * PLACEMENTS_PER_LEVEL / largest_level).clamp(1, 2 * self.chunk_len);
        self.levels[0].len = 0;
        Some(())
    }

    /// Makes the level that has this many `queens`, the last of whom is in `row`.
    fn make_level(&mut self, queens: usize, row: Row, first_column: u32) {
        let ListJoin { simd, levels, list_of_set, subsets, .. } = self;
        let [earlier, level] = levels.get_disjoint_mut([queens - 1, queens]).expect("two levels");
        level.len = 0;
        simd.enter(
            #[inline(always)]
            || {
                for &set in &subsets[queens] {
                    let start = level.len;
                    for (earlier_set, queen) in last_queens(set, row, first_column) {
                        level.extend(*simd, earlier, list_of_set[earlier_set].clone(), queen);
                    }
                    list_of_set[set as usize] = start..level.len;
                }
            },
        );
    }

    /// Adds to `counts` the length that the list of each wanted set would have, with a last queen in `row`.
    fn count_last_row(&self, row: Row, first_column: u32, counts: &mut [u64]) {
        let level = self.levels.last().expect("a level");
        self.simd.enter(
            #[inline(always)]
            || {
                for (&set, count) in self.sets.iter().zip(counts) {
                    let mut found = 0;
                    for (earlier_set, queen) in last_queens(set, row, first_column) {
                        let list = self.list_of_set[earlier_set].clone();
                        level.test(
                            self.simd,
                            list,
                            queen,
                            #[inline(always)]
                            |_, safe| found += u64::from(safe.count_ones()),
                        );
                    }
                    *count += found;
                }
            },
        );
    }
}

/// Returns each queen that `row` may have in a `set` of columns, with the set that she leaves to the earlier rows.
#[inline(always)]
fn last_queens(set: u32, row: Row, first_column: u32) -> impl Iterator<Item = (usize, Diagonals)> {
    members(set).filter_map(move |member| {
        let column = 2 * member + first_column;
        let is_allowed = row.columns >> column & 1 == 1;
        is_allowed.then(|| ((set ^ 1 << member) as usize, Diagonals::of_queen(row.number, column)))
    })
}
