//! The format of a program: the ways to complete the streamed placements that share their central queens.
//!
//! The parity method counts the queens on one colour of square by a *join* of two quarters of the board: it
//! counts the pairs of placements that share no diagonal. One quarter is *sliced*, and the other *streamed*.
//! A streamed placement's central queens are its *prefix*. The glossary is in `parity/mod.rs`.
//!
//! A join (docs/methods.md) tests each placement of the streamed quarter against many of the sliced quarter,
//! which are the bits of a vector. The central queens are dealt with first, and at most four are left: the
//! *suffix*. Each way to place its first two, or its last two, gets a *slot*. While the join runs, a slot
//! holds the sliced placements that those two queens leave alone. A streamed placement is then an *entry* of
//! two slots, and the AND of them gives the sliced placements that it fits. Entries with the same rows and
//! columns form a *group*, or several if they are many. A group's counts are added to one vector of the
//! join's table, which has a *cell* for each sliced column set. What this file calls a group's cell is the
//! index of that vector.
//!
//! `builder` makes programs, and has a worked example. The back ends run them.

use crate::platform::simd::{CACHE_LINE, Simd};

/// The most queens that a program places.
pub(crate) const MAX_SUFFIX: usize = 4;

/// The most slots that a program has for each half of its suffixes. A byte can name any of them, which keeps a
/// plan small. One row set always fits, since it has two rows of at most 16 squares in a half.
pub(crate) const MAX_HALF_SLOTS: usize = 1 << u8::BITS;

/// The most slots in a program.
pub(crate) const MAX_SLOTS: usize = 2 * MAX_HALF_SLOTS;

/// The most entries in a group, so that the join can add up a group in bytes.
pub(crate) const MAX_GROUP: usize = 10;

/// How many groups ahead the join prefetches a cell: enough to hide a trip to the last-level cache.
pub(crate) const LOOK_AHEAD: usize = 12;

/// One suffix, as the index of a slot among those for first halves, and of one among those for second halves.
pub(crate) type Entry = [u8; 2];

/// The suffixes that complete one prefix on some row sets.
pub(crate) struct Program {
    /// The two diagonals of each square that a suffix may take.
    pub(super) squares: Box<[[u8; 2]]>,
    /// The two indices into `squares` of each slot. The slots for first halves come first.
    pub(super) slots: Box<[[u8; 2]]>,
    /// The number of slots for first halves.
    pub(super) first_half_slots: u16,
    /// How many groups have one entry, how many have two, and so on. The groups are sorted by that length, so
    /// that the loop over one is predictable.
    pub(super) groups_of_length: [u32; MAX_GROUP],
    /// The table cell of each group, followed by [`LOOK_AHEAD`] zeros.
    pub(super) cells: Box<[u32]>,
    /// The greatest of `cells`. The join checks this one against its table, and relies on it for the others.
    pub(super) last_cell: u32,
    /// The entries of all the groups, one group after another.
    pub(super) entries: Box<[Entry]>,
}

impl Program {
    /// Returns the numbers of the two diagonals, sum and difference, of each square.
    pub fn squares(&self) -> &[[u8; 2]] {
        &self.squares
    }

    /// Returns the slots for first halves, and those for second halves. A slot is the indices of its two squares,
    /// and that of a single queen has her square twice.
    pub fn slots(&self) -> [&[[u8; 2]]; 2] {
        self.slots.split_at(self.first_half_slots.into()).into()
    }

    /// Asks the CPU to fetch what a join reads first: the squares, the slots, and the start of the groups. Each
    /// is a block of memory of its own, so the CPU would not see them coming.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, simd: S) {
        /// Once it has read this many bytes of a block, the CPU fetches the rest by itself.
        const START: usize = 4 * CACHE_LINE;
        let cells: &[u8] = bytemuck::cast_slice(&self.cells);
        let entries = self.entries.as_flattened();
        let [cells, entries] = [cells, entries].map(|block| &block[..block.len().min(START)]);
        for block in [self.squares.as_flattened(), self.slots.as_flattened(), cells, entries] {
            // A block need not begin with a cache line, so it may reach into one more.
            for at in (0..block.len() + CACHE_LINE - 1).step_by(CACHE_LINE) {
                simd.prefetch(block.as_ptr().wrapping_add(at));
            }
        }
    }

    /// Returns the greatest cell of any group.
    pub fn last_cell(&self) -> usize {
        self.last_cell as usize
    }

    /// Returns the groups, as `(length, cells, entries)` for each length from 1 to [`MAX_GROUP`].
    ///
    /// `entries` has `length` entries for each group of that length. `cells` begins with the table cell of
    /// each of those groups, and goes on for at least [`LOOK_AHEAD`] more, so that the join can prefetch.
    #[inline(always)]
    pub fn groups(&self) -> impl Iterator<Item = (usize, &[u32], &[Entry])> {
        let mut cells = &*self.cells;
        let mut entries = &*self.entries;
        (1..).zip(self.groups_of_length).map(move |(length, groups)| {
            let these_cells = cells;
            cells = &cells[groups as usize..];
            let (these_entries, later_entries) = entries.split_at(groups as usize * length);
            entries = later_entries;
            (length, these_cells, these_entries)
        })
    }

    /// Returns the memory that this program takes, in bytes.
    pub fn bytes(&self) -> usize {
        /// What the allocator adds to five blocks: the four slices, and the one that holds the program
        /// itself.
        const HEADERS: usize = 5 * 16;
        size_of::<Self>()
            + HEADERS
            + size_of_val(&*self.squares)
            + size_of_val(&*self.slots)
            + size_of_val(&*self.cells)
            + size_of_val(&*self.entries)
    }
}
