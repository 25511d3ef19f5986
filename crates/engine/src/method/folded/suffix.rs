//! Counts the ways to add the *suffix*, the last two rows of a colour, to lists of placements.
//!
//! This is the last step of [`colour`](super::colour), whose rows and columns are those of the board as a
//! half turn folds it. A list has the placements of the earlier rows' queens that take one set of columns.
//!
//! The longer placements are only counted, and never listed. A list is cut into *chunks* of up to 64
//! placements, and each chunk gets a 64-bit *lane* of a vector. The chunks in one vector may be of different
//! lists, so short lists fill it as well as long ones. Each square of the two rows gets a vector, with a bit
//! for each placement that leaves the square free. For two squares that do not attack each other, the bits of
//! the AND of their vectors are the placements that can take both.

use std::array::from_fn;

use bytemuck::{Zeroable, bytes_of, cast_slice, pod_read_unaligned};

use super::{
    lists::{FreeDiagonals, LANE_BYTES, Lists, MAX_LANES},
    row::{BARRED, FoldedRow, MAX_LINES},
};
use crate::{board::members, platform::simd::Simd};

/// The numbers of placements of one colour, indexed by their sets of columns.
///
/// If the suffix is optional, one search counts four sets of rows: with none, either or both of the suffix's.
/// A set of columns is as large as its set of rows, so three of the four can share a table.
pub(super) struct Counts {
    /// The counts with neither row of the suffix, with only its first, and with both.
    usual: Vec<u32>,
    /// The counts with the last row of the suffix, and not the one before it.
    only_last: Vec<u32>,
    /// The length of the longest list that got a suffix, added up over the portions that the search was cut
    /// into. It bounds the counts.
    pub longest_list: usize,
}

impl Counts {
    /// Returns counts of zero for every set of this many `lines` of columns.
    pub fn new(lines: u32) -> Counts {
        // The tables are twice as long as the sets need, because `add_lanes` may add zeros past the last set.
        Counts { usual: vec![0; 2 << lines], only_last: vec![0; 2 << lines], longest_list: 0 }
    }

    /// Returns whether it is certain that no count has overflowed.
    pub fn are_exact(&self) -> bool {
        // A count draws on one list for each pair of its columns that the suffix may take. Two rows take a
        // pair in up to eight ways: in either order, and each on either side.
        const MOST_PAIRS: usize = MAX_LINES * MAX_LINES / 2;
        const WAYS_PER_PAIR: usize = 8;
        self.longest_list < u32::MAX as usize / (WAYS_PER_PAIR * MOST_PAIRS)
    }

    /// Returns the count for a set of `columns`, and leaves a zero for the next search. `only_last` asks for
    /// the count that has the last row of an optional suffix, and not the one before it.
    pub fn take(&mut self, only_last: bool, columns: u32) -> u32 {
        let table = if only_last { &mut self.only_last } else { &mut self.usual };
        std::mem::take(&mut table[columns as usize])
    }
}

/// Something for each square that the suffix has in one column, by its row and then its side.
type InColumn<T, const SIDES: usize> = [[T; SIDES]; 2];

/// The last two rows of a colour's search, or fewer if it has no more.
///
/// A row has up to `SIDES` squares in a column, which is two only on an odd board. A square that is
/// missing is put on the [`BARRED`] diagonal, so that no placement leaves it free.
pub(super) struct Suffix<S: Simd, const SIDES: usize> {
    /// The columns in which either row has a square.
    reach: u32,
    /// The bit numbers of each square's two diagonals in the mask of a placement.
    diagonals: [InColumn<[u8; 2], SIDES>; MAX_LINES],
    /// For a column of the first row and one of the second, and then for a side of each, this is all ones if
    /// the two squares have no diagonal in common, and otherwise zero.
    are_at_peace: [[[[u32; SIDES]; SIDES]; MAX_LINES]; MAX_LINES],
    /// Whether to count the placements as they are, with no queen of the suffix.
    counts_no_queen: bool,
    /// Whether to count the placements with a queen in just one row of the suffix.
    counts_one_queen: bool,
    /// The number of bits that a placement's mask of diagonals needs on this board.
    mask_bits: u32,
    /// The diagonals that each lane's placements leave free.
    free: FreeDiagonals,
    /// Working space for the vector of each square.
    fits: [InColumn<S::Vector, SIDES>; MAX_LINES],
}

impl<S: Simd, const SIDES: usize> Suffix<S, SIDES> {
    const LANES: usize = S::BYTES / LANE_BYTES;

    /// Prepares a suffix of up to two `rows`. If it `is_optional`, the placements that leave out some of
    /// those rows are counted too.
    pub fn new(rows: &[FoldedRow], is_optional: bool, mask_bits: u32) -> Self {
        let mask_of = |column: usize, row: usize, side: usize| match rows.get(row).map(|row| &row.sides[side])
        {
            Some(side) if side.columns >> column & 1 == 1 => side.diagonals[column],
            _ => BARRED,
        };
        let masks: [InColumn<u64, SIDES>; MAX_LINES] =
            from_fn(|column| from_fn(|row| from_fn(|side| mask_of(column, row, side))));
        let bit_numbers = |mask: u64| [mask.trailing_zeros() as u8, mask.ilog2() as u8];
        let are_at_peace = |first: u64, second: u64| if first & second == 0 { u32::MAX } else { 0 };
        Suffix {
            reach: rows.iter().fold(0, |reach, row| reach | row.reach),
            diagonals: masks.map(|in_column| in_column.map(|in_row| in_row.map(bit_numbers))),
            are_at_peace: masks.map(|[firsts, _]| {
                masks
                    .map(|[_, seconds]| firsts.map(|first| seconds.map(|second| are_at_peace(first, second))))
            }),
            counts_no_queen: is_optional || rows.is_empty(),
            counts_one_queen: is_optional || rows.len() == 1,
            mask_bits,
            free: FreeDiagonals([[0; MAX_LANES]; 64]),
            fits: [[[S::Vector::zeroed(); SIDES]; 2]; MAX_LINES],
        }
    }

    /// Adds to `counts` the placements of a list as they are, if those are wanted. They have all `taken` the
    /// same columns.
    #[inline(always)]
    pub fn count_without_queens(&self, taken: u32, placements: usize, counts: &mut Counts) {
        if self.counts_no_queen {
            add_to_cell(&mut counts.usual, taken as usize, placements as u32);
        }
    }

    /// Adds to `counts` the ways to put a queen in one or both rows, for the chunks of `lists` from the index
    /// `start`. `taken_by_chunk` has the columns of each.
    #[inline(always)]
    pub fn count(
        &mut self,
        simd: S,
        lists: &Lists,
        start: usize,
        taken_by_chunk: &[u32],
        counts: &mut Counts,
    ) {
        let mut at = start;
        for taken_by_lane in taken_by_chunk.chunks(Self::LANES) {
            // A lane without a chunk has taken all the columns, so that it counts nothing.
            let mut taken = [self.reach; MAX_LANES];
            for (lane, &columns) in taken_by_lane.iter().enumerate() {
                lists.slice(simd, at, self.mask_bits, &mut self.free, lane);
                taken[lane] = columns;
                at += Lists::CHUNK;
            }
            self.count_lanes(simd, taken, counts);
        }
    }

    /// Counts the chunks that are in `self.free`, whose lanes have `taken` these columns.
    #[inline(always)]
    fn count_lanes(&mut self, simd: S, taken: [u32; MAX_LANES], counts: &mut Counts) {
        // A lane is two words, and both get its columns.
        let taken_in_each_word = simd.load(taken.map(|columns| [columns; 2]).as_flattened(), 0);
        let taken = &taken[..Self::LANES];
        let [usual, only_last] = [&mut counts.usual[..], &mut counts.only_last[..]];
        // `Counts::new` has made the tables twice as long as the sets need.
        let every_line = usual.len() / 2 - 1;
        let open_in_some_lane = taken.iter().fold(0, |open, columns| open | !columns) & self.reach;

        for column in members(open_in_some_lane) {
            let one = simd.splat(1);
            // The column's bit is 0 or 1. Subtracting 1 from that gives all ones, or zero.
            let is_open = simd.sub(simd.and(simd.shr(taken_in_each_word, column), one), one);
            self.find_fits(simd, column as usize, is_open);
            if self.counts_one_queen {
                for (row, table) in [&mut *usual, &mut *only_last].into_iter().enumerate() {
                    let mut in_bytes = simd.splat(0);
                    for fits in self.fits[column as usize][row] {
                        in_bytes = simd.add_bytes(in_bytes, simd.count_byte_bits(fits));
                    }
                    add_lanes(simd, table, every_line, taken, 1 << column, in_bytes);
                }
            }
            for earlier in members(open_in_some_lane & ((1 << column) - 1)) {
                let one_way = self.count_pairs(simd, column as usize, earlier as usize);
                let other_way = self.count_pairs(simd, earlier as usize, column as usize);
                // A byte has eight placements, and each takes two columns in at most eight ways, so this fits.
                let in_bytes = simd.add_bytes(one_way, other_way);
                add_lanes(simd, usual, every_line, taken, 1 << column | 1 << earlier, in_bytes);
            }
        }
    }

    /// Gives each square in this `column` its vector. `is_open` has the lanes that have not taken the column.
    #[inline(always)]
    fn find_fits(&mut self, simd: S, column: usize, is_open: S::Vector) {
        let squares = self.diagonals[column].as_flattened();
        for (fits, diagonals) in self.fits[column].as_flattened_mut().iter_mut().zip(squares) {
            *fits = is_open;
            for &diagonal in diagonals {
                // The remainder changes nothing, but leaves no bound to check.
                let lanes = &self.free.0[usize::from(diagonal) % 64][..Self::LANES];
                *fits = simd.and(*fits, pod_read_unaligned(cast_slice(lanes)));
            }
        }
    }

    /// Counts, in each byte, the ways for its placements to take the column `first` in the suffix's first
    /// row, and the column `second` in its second.
    #[inline(always)]
    fn count_pairs(&self, simd: S, first: usize, second: usize) -> S::Vector {
        let mut in_bytes = simd.splat(0);
        for (first_fits, are_at_peace) in
            self.fits[first][0].into_iter().zip(self.are_at_peace[first][second])
        {
            for (second_fits, at_peace) in self.fits[second][1].into_iter().zip(are_at_peace) {
                let fit_both = simd.and(simd.and(first_fits, second_fits), simd.splat(at_peace));
                in_bytes = simd.add_bytes(in_bytes, simd.count_byte_bits(fit_both));
            }
        }
        in_bytes
    }
}

/// Adds each lane's counts, which are `in_bytes`, to the cell for the columns that it has `taken` and these
/// `more`. The table's sets go up to `every_line`.
///
/// The cell's index is found by adding the two sets, as an offset and an index, which is a tenth faster than taking
/// their union. The two agree unless a lane has taken one of the columns already. The cell is then the wrong one,
/// perhaps past the last set, but the count that is added to it is zero.
#[inline(always)]
fn add_lanes<S: Simd>(
    simd: S,
    table: &mut [u32],
    every_line: usize,
    taken: &[u32],
    more: u32,
    in_bytes: S::Vector,
) {
    let sums = simd.sum_bytes_by_eights(in_bytes);
    let cells = &mut table[more as usize..][..=every_line];
    for (&columns, &sum) in taken.iter().zip(bytes_of(&sums).as_chunks().0) {
        // The mask changes nothing, but leaves no bound to check.
        add_to_cell(cells, columns as usize & every_line, u64::from_ne_bytes(sum) as u32);
    }
}

/// Adds a `count` to the cell for a set of `columns`. [`Counts::are_exact`] tells afterwards whether a sum may
/// have wrapped.
#[inline(always)]
fn add_to_cell(table: &mut [u32], columns: usize, count: u32) {
    table[columns] = table[columns].wrapping_add(count);
}
