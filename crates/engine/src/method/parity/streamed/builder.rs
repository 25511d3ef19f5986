//! Builds *programs*: lists of all the ways to add the last few queens to a partial placement.
//!
//! # Where this fits
//!
//! The parity method (docs/methods.md) splits the board into four *quarters*, by whether a square's row and
//! column are even or odd. A *placement* is one way to put non-attacking queens on given rows and columns of
//! a quarter. The method's inner loop, the *join*, counts the pairs of placements from two quarters that
//! share no diagonal, and keeps a table of those counts. The placements of the *sliced* quarter are bits in
//! vectors. Those of the *streamed* quarter are taken one by one, and are listed here, once for all the
//! sliced ones that they will meet.
//!
//! A streamed placement has a queen in each row of a *row set*, and in each column of a column set `y`. A row
//! set lists its rows from the centre of the board outwards, because central queens attack the most. The
//! queens in its first rows are the placement's *prefix*, and the others, at most four, are its *suffix*.
//!
//! [`Builder::build`] takes one prefix, the row sets that begin with the prefix's rows, and the `y` that are
//! being counted. It returns every suffix, in this form:
//!
//! | Item | What it is | What the join does with it |
//! |---|---|---|
//! | square | A square that the prefix leaves safe | Makes a vector of the sliced placements that it does not attack |
//! | slot | Two squares: a way to place one *half* of a suffix | ANDs the two squares' vectors |
//! | entry | Two slots: a whole suffix | ANDs the two slots' vectors, and counts the bits |
//! | group | The entries with one row set and one `y` | Adds their counts to one *cell* of its table |
//!
//! Many suffixes have a half in common. So there are far fewer slots than entries, and a placement costs one
//! AND.
//!
//! # An example
//!
//! Rows and columns are numbered within the quarter. Let the prefix be empty, let the one row set be four
//! neighbouring rows a to d, and let there be two `y`. Each has two placements:
//!
//! ```text
//!         y 0: columns 0 1 2 3              y 1: columns 0 1 3 5
//!
//!        0 1 2 3 4 5    0 1 2 3 4 5        0 1 2 3 4 5    0 1 2 3 4 5
//!     a  . Q . . . .    . . Q . . .        . Q . . . .    Q . . . . .   \ first
//!     b  . . . Q . .    Q . . . . .        . . . Q . .    . . . . . Q   / half
//!     c  Q . . . . .    . . . Q . .        . . . . . Q    . . . Q . .   \ second
//!     d  . . Q . . .    . Q . . . .        Q . . . . .    . Q . . . .   / half
//! ```
//!
//! 1. Each safe square of the four rows is listed: a0, a1, ..., d5.
//! 2. Each pair of squares in rows a and b that do not attack each other gets a slot, and so does each in c
//!    and d. Write those slots as `a1b3` or `c0d2`.
//! 3. Four queens can take the four columns of a `y` in 24 *orders*. [`Orders`] tells, without a search,
//!    which of them are placements. Each of those becomes an entry, by looking up the slots of its two
//!    halves.
//!
//! ```text
//!     group for y 0:   (a1b3, c0d2)   (a2b0, c3d1)
//!     group for y 1:   (a0b5, c3d1)   (a1b3, c5d0)    <- the slots a1b3 and c3d1 serve again
//! ```
//!
//! Further row sets add to the same program, and share the squares and slots of any halves that they have in
//! common. Those whose slots would not fit wait for the next program.
//! Its groups are then written out by their number of entries, so that the join's loop over one group is
//! predictable.

use std::array::from_fn;

use super::{
    orders::{FourColumns, ORDERS, Orders},
    program::{Entry, LOOK_AHEAD, MAX_GROUP, MAX_HALF_SLOTS, Program},
};
use crate::{
    board::bits,
    method::parity::geometry::{Diagonals, MAX_ROWS, QuarterRow, RowSet, Streamed, TAG_SHIFT},
    platform::simd::{MAX_WORDS, Simd},
};

/// The queens in the first, most central rows of a row set, which a program's suffixes complete.
#[derive(Clone, Copy, Default)]
pub(super) struct Prefix {
    /// The number of queens, and so of rows that are filled.
    pub queens: usize,
    /// The mask of the columns that those queens take.
    pub columns: u32,
    /// The diagonals that those queens take.
    pub diagonals: Diagonals,
}

impl Prefix {
    /// Returns a bound on the slots that it takes to complete this prefix on `row_set`.
    #[cfg(feature = "opencl")]
    pub fn slots_for(&self, streamed: &Streamed, row_set: &RowSet) -> usize {
        self.halves(row_set).map(|half| self.most_slots(streamed, half)).iter().sum()
    }

    /// Returns the two halves of the suffixes that complete this prefix on `row_set`.
    fn halves(&self, row_set: &RowSet) -> [Half; 2] {
        let rows = &row_set.rows[self.queens..];
        let [a, b, c, d] = rows_of_halves(rows.len()).map(|row| rows[row]);
        [Half { index: 0, rows: [a, b] }, Half { index: 1, rows: [c, d] }]
    }

    /// Returns a bound on the ways to place the queens of `half` after this prefix.
    fn most_slots(&self, streamed: &Streamed, half: Half) -> usize {
        let free_columns = streamed.columns.all() & !self.columns;
        let [a, b] = half.rows.map(|row| row.safe(free_columns, self.diagonals).count_ones() as usize);
        if half.rows[0] == half.rows[1] { a } else { a * b }
    }
}

/// The first or the second half of the suffixes on a row set.
#[derive(Clone, Copy, PartialEq)]
struct Half {
    /// This is 0 for the first half, and 1 for the second.
    index: usize,
    /// The rows of its two queens. A half with one queen has the same row twice.
    rows: [QuarterRow; 2],
}

/// The inputs to [`Builder::build`] that are the same for every prefix of a quarter.
pub(super) struct Context<'a> {
    /// The quarter, with its row sets and its `y`.
    pub streamed: &'a Streamed,
    /// The cells from one row set to the next. A group's cell is its row set's index times this, plus its
    /// `y`'s index.
    pub stride: usize,
    /// A program takes no further row set that might bring it over this many slots.
    pub slot_limit: usize,
}

/// The slots of one half of a suffix, by the column numbers of its two queens. If the half has only one queen,
/// her column is both indices.
type SlotTable = [[u8; MAX_ROWS]; MAX_ROWS];

/// A `y` that contains all the columns of the prefix.
#[derive(Clone, Copy)]
struct FittingY {
    /// Its index among the quarter's `y`.
    index: u16,
    /// Its columns that the prefix leaves to the suffix.
    columns: FourColumns,
}

/// The suffixes on one row set and one `y`, before they are written out as entries.
#[derive(Clone, Copy)]
struct Group {
    /// The cell of the join's table that these suffixes add to.
    cell: u32,
    /// A bit for each entry, at the index in [`ORDERS`] of the order in which its queens take the `columns`.
    orders: u32,
    columns: FourColumns,
    /// The indices in [`Builder::slot_tables`] for the first and the second half of the suffix.
    slot_tables: [u16; 2],
}

/// The working space for making programs. It is reused from prefix to prefix, so that its buffers are
/// allocated once.
#[derive(Default)]
pub(crate) struct Builder {
    /// The squares of the program under way, each as the numbers of its two diagonals.
    squares: Vec<[u8; 2]>,
    /// The slots of the program under way, for first halves and for second ones. Each is two indices into `squares`.
    slots: [Vec<[u8; 2]>; 2],
    /// The rows whose squares are listed, each with the index of its first square.
    listed_rows: Vec<(QuarterRow, u8)>,
    /// The halves whose placements have slots.
    listed_halves: Vec<Half>,
    /// The slots of each of the `listed_halves`. The tables are never cleared, since an entry looks up only
    /// halves whose slots have just been written.
    slot_tables: Vec<SlotTable>,
    /// Scratch space in which [`Builder::list_ys`] gathers the `y` that fit.
    tagged_sets: Vec<u32>,
    /// The `y` that fit the current prefix.
    ys: Vec<FittingY>,
    /// For each of the `ys`, the orders that are placements on the current row set.
    orders: Vec<u32>,
    /// The groups of the program under way, by their number of entries. Empty ones are listed too, to spare a
    /// branch.
    groups_by_length: [Vec<Group>; 1 + MAX_GROUP],
}

impl Builder {
    /// Returns the programs that together complete `prefix` in every way on each of `row_sets`.
    pub(super) fn build<S: Simd>(
        &mut self,
        simd: S,
        context: &Context,
        prefix: Prefix,
        row_sets: &[RowSet],
    ) -> Box<[Program]> {
        self.list_ys(simd, context.streamed, prefix);
        if self.ys.is_empty() {
            return Box::default();
        }
        let suffix_queens = context.streamed.queens() - prefix.queens;
        let mut programs = Vec::new();
        let mut waiting: Vec<&RowSet> = row_sets.iter().collect();
        while let Some(first) = waiting.first() {
            self.add_row_set(simd, context, prefix, first);
            // A program that has no room for one row set may still have all the slots that a later one needs.
            let mut passed_over = Vec::new();
            for &row_set in &waiting[1..] {
                if self.has_room_for(context, prefix, row_set) {
                    self.add_row_set(simd, context, prefix, row_set);
                } else {
                    passed_over.push(row_set);
                }
            }
            programs.extend(self.take_program(simd, suffix_queens));
            waiting = passed_over;
        }
        programs.into()
    }

    /// Returns whether the program under way is sure to have room for the slots of `row_set`.
    fn has_room_for(&self, context: &Context, prefix: Prefix, row_set: &RowSet) -> bool {
        let [first, second] = prefix.halves(row_set).map(|half| {
            let is_listed = self.listed_halves.contains(&half);
            self.slots[half.index].len()
                + if is_listed { 0 } else { prefix.most_slots(context.streamed, half) }
        });
        first.max(second) <= MAX_HALF_SLOTS && first + second <= context.slot_limit
    }

    /// Fills `self.ys` with the `y` that contain all the columns of `prefix`.
    fn list_ys<S: Simd>(&mut self, simd: S, streamed: &Streamed, prefix: Prefix) {
        let Builder { tagged_sets, ys, .. } = self;
        // Each store writes a whole vector, however few of its words are kept.
        tagged_sets.resize(streamed.y_count() + MAX_WORDS, 0);
        ys.clear();
        simd.enter(
            #[inline(always)]
            || {
                // A tagged set has a `y`'s columns in its low bits, and that `y`'s index above them. Test a
                // vector of them at a time, and keep those that fit, without the prefix's columns.
                let taken = simd.splat(prefix.columns);
                let mut found = 0;
                for at in (0..streamed.y_count()).step_by(S::WORDS) {
                    let tagged = simd.load(streamed.tagged_sets(), at);
                    let missing_columns = simd.without(taken, tagged);
                    let fits = simd.zeros(missing_columns) & simd.first_words(streamed.y_count() - at);
                    simd.store(tagged_sets, found, simd.pack(simd.packing(fits), simd.xor(tagged, taken)));
                    found += fits.count_ones() as usize;
                }
                // Turn each mask into column numbers. Any past the suffix's last queen come from the tag, or
                // are 32, and are never used.
                ys.extend(tagged_sets[..found].iter().map(|&tagged| {
                    let mut remaining = tagged;
                    let take_lowest = |_| {
                        let number = remaining.trailing_zeros() as u8;
                        remaining &= remaining.wrapping_sub(1);
                        number
                    };
                    FittingY { index: (tagged >> TAG_SHIFT) as u16, columns: from_fn(take_lowest) }
                }));
            },
        );
    }

    /// Adds the suffixes on `row_set` to the program under way: their squares, their slots, and a group for
    /// each `y`.
    fn add_row_set<S: Simd>(&mut self, simd: S, context: &Context, prefix: Prefix, row_set: &RowSet) {
        let rows = &row_set.rows[prefix.queens..];
        let free_columns = context.streamed.columns.all() & !prefix.columns;
        let [first_half, second_half] = prefix.halves(row_set);
        let first_cell = (row_set.index * context.stride) as u32;

        // `simd.enter` compiles its closure for the CPU's full instruction set. Even code without vectors
        // gains from that, by the instructions that count and find bits.
        let (slot_tables, possible) = simd.enter(
            #[inline(always)]
            || {
                let first_table = self.list_slots(first_half, free_columns, prefix.diagonals);
                let second_table = self.list_slots(second_half, free_columns, prefix.diagonals);
                ([first_table, second_table], Orders::new(rows, prefix.diagonals))
            },
        );
        // This stays outside `simd.enter`, where its look-ups would be compiled into a gather, which is
        // slower.
        self.orders.clear();
        self.orders.extend(self.ys.iter().map(|y| possible.placements_on(y.columns)));

        let Builder { ys, orders, groups_by_length, .. } = self;
        simd.enter(
            #[inline(always)]
            move || {
                for (&FittingY { index, columns }, &orders) in ys.iter().zip(&*orders) {
                    let mut group =
                        Group { cell: first_cell + u32::from(index), orders, columns, slot_tables };
                    // A group with too many entries becomes several, which add to the same cell.
                    while group.orders.count_ones() as usize > MAX_GROUP {
                        // Each step clears the lowest bit that is set.
                        let later = (0..MAX_GROUP).fold(group.orders, |orders, _| orders & (orders - 1));
                        groups_by_length[MAX_GROUP].push(Group { orders: group.orders ^ later, ..group });
                        group.orders = later;
                    }
                    groups_by_length[group.orders.count_ones() as usize].push(group);
                }
            },
        );
    }

    /// Gives a slot to each placement on the rows of `half`, unless an earlier row set has done so, and returns
    /// the index of their table in `self.slot_tables`.
    #[inline(always)]
    fn list_slots(&mut self, half: Half, free_columns: u32, taken: Diagonals) -> u16 {
        if let Some(table) = self.listed_halves.iter().position(|listed| *listed == half) {
            return table as u16;
        }
        let table = self.listed_halves.len();
        self.listed_halves.push(half);
        if self.slot_tables.len() <= table {
            self.slot_tables.push(SlotTable::default());
        }

        let [row_a, row_b] = half.rows;
        let safe_a = row_a.safe(free_columns, taken);
        let safe_b = row_b.safe(free_columns, taken);
        let first_square_a = self.list_squares(row_a, safe_a);
        let first_square_b = self.list_squares(row_b, safe_b);
        let mut squares_b = [0; MAX_ROWS];
        for (b, square) in bits(safe_b).zip(usize::from(first_square_b)..) {
            squares_b[column_number(b)] = square as u8;
        }
        // `a` and `b` are the columns of the two queens, each as a mask with one bit.
        for (a, square_a) in bits(safe_a).zip(usize::from(first_square_a)..) {
            let partners = if row_a == row_b { a } else { row_b.safe(safe_b & !a, row_a.queen(a)) };
            for b in bits(partners) {
                let slots = &mut self.slots[half.index];
                self.slot_tables[table][column_number(a)][column_number(b)] = slots.len() as u8;
                slots.push([square_a as u8, squares_b[column_number(b)]]);
            }
        }
        table as u16
    }

    /// Lists the squares of `row` in the `safe` columns, unless that is done already, and returns the index
    /// of the first.
    #[inline(always)]
    fn list_squares(&mut self, row: QuarterRow, safe: u32) -> u8 {
        if let Some(&(_, first)) = self.listed_rows.iter().find(|(listed, _)| *listed == row) {
            return first;
        }
        // A quarter has at most 256 squares, so the index of any listed one fits.
        let first = self.squares.len() as u8;
        self.listed_rows.push((row, first));
        let queens = bits(safe).map(|column| row.queen(column));
        self.squares
            .extend(queens.map(|queen| [queen.sums, queen.diffs].map(|bit| bit.trailing_zeros() as u8)));
        first
    }

    /// Returns the program under way, unless it has no entry, and begins a new one.
    fn take_program<S: Simd>(&mut self, simd: S, suffix_queens: usize) -> Option<Program> {
        assert!(self.slots.iter().all(|slots| slots.len() <= MAX_HALF_SLOTS));
        let has_entries = self.groups_by_length[1..].iter().any(|groups| !groups.is_empty());
        let program = has_entries.then(|| self.write_program(simd, suffix_queens));
        self.squares.clear();
        self.slots.iter_mut().for_each(Vec::clear);
        self.listed_rows.clear();
        self.listed_halves.clear();
        for groups in &mut self.groups_by_length {
            groups.clear();
        }
        program
    }

    /// Copies the program under way into slices of their exact sizes, with its shortest groups first.
    fn write_program<S: Simd>(&self, simd: S, suffix_queens: usize) -> Program {
        let by_length = &self.groups_by_length[1..];
        let mut cells = Vec::with_capacity(by_length.iter().map(Vec::len).sum::<usize>() + LOOK_AHEAD);
        for groups in by_length {
            cells.extend(groups.iter().map(|group| group.cell));
        }
        // The join prefetches the cells of later groups, and so reads past the last one.
        cells.extend([0; LOOK_AHEAD]);
        Program {
            squares: self.squares.as_slice().into(),
            slots: self.slots.concat().into(),
            first_half_slots: self.slots[0].len() as u16,
            groups_of_length: from_fn(|index| by_length[index].len() as u32),
            last_cell: cells.iter().copied().max().unwrap_or(0),
            cells: cells.into(),
            entries: self.write_entries(simd, suffix_queens),
        }
    }

    /// Turns each order of each group into an entry, by looking up the slots of its two halves.
    fn write_entries<S: Simd>(&self, simd: S, suffix_queens: usize) -> Box<[Entry]> {
        let by_length = || self.groups_by_length.iter().enumerate().skip(1);
        let mut entries =
            vec![Entry::default(); by_length().map(|(length, groups)| length * groups.len()).sum()];
        // For each order: which of a group's columns the first half's two queens take, and then the second
        // half's.
        let picks = ORDERS.map(|order| rows_of_halves(suffix_queens).map(|row| order[row]));
        simd.enter(
            #[inline(always)]
            || {
                let mut unwritten = &mut entries[..];
                for (length, groups) in by_length() {
                    let of_length =
                        unwritten.split_off_mut(..length * groups.len()).expect("room for every entry");
                    for (group, entries) in groups.iter().zip(of_length.chunks_exact_mut(length)) {
                        let [first, second] =
                            group.slot_tables.map(|table| &self.slot_tables[usize::from(table)]);
                        let columns = group.columns;
                        let mut orders = group.orders;
                        for entry in entries {
                            // The two `%` change no value. They let the compiler drop the bounds checks.
                            let [a, b, c, d] = picks[orders.trailing_zeros() as usize]
                                .map(|pick| usize::from(columns[usize::from(pick) % 4]) % MAX_ROWS);
                            *entry = [first[a][b], second[c][d]];
                            orders &= orders - 1;
                        }
                    }
                }
            },
        );
        entries.into()
    }
}

/// Returns which of a suffix's `rows` rows are the two of its first half, and then the two of its second.
///
/// Four rows give `[0, 1, 2, 3]`. A shorter suffix repeats some, which is harmless since a vector ANDed with
/// itself stays the same: three give `[0, 0, 1, 2]`, two give `[0, 0, 1, 1]`, and one gives `[0, 0, 0, 0]`.
fn rows_of_halves(rows: usize) -> [usize; 4] {
    [0, (rows / 2).saturating_sub(1), rows / 2, rows - 1]
}

/// Returns the number of the one column in the mask `column`. The `%` only spares the caller a bounds check.
fn column_number(column: u32) -> usize {
    column.trailing_zeros() as usize % MAX_ROWS
}
