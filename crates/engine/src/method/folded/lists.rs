//! The storage of the folded method's *lists*, and the two vector loops that work on them.
//!
//! A list has the *placements* of some queens that have all taken the same rows and columns. They differ only
//! in their diagonals, so a placement is stored as just the 64-bit mask of those. A search makes each list
//! from earlier ones by adding a queen, so the lists lie end to end in one buffer, and only the last of them
//! grows.

use std::{array::from_fn, ops::Range};

use crate::platform::simd::{MAX_BYTES, MAX_WORDS, Simd, transpose_bytes};

/// Where one list lies in its [`Lists`].
#[derive(Clone, Copy, Default)]
pub(super) struct ListRange {
    start: u32,
    end: u32,
}

impl ListRange {
    /// Returns the indices of the list's placements.
    #[inline(always)]
    pub fn indices(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The bytes in a *lane*. The last rows are counted on *chunks* of 64 placements, and a lane is the part of a
/// vector that has a bit for each placement of one chunk. It is wider than a lane of the parity method.
pub(super) const LANE_BYTES: usize = Lists::CHUNK / 8;
/// The most lanes in a vector of any instruction set.
pub(super) const MAX_LANES: usize = MAX_BYTES / LANE_BYTES;

/// Some chunks of lists, turned on their sides by [`Lists::slice`]. Each diagonal has a lane for each chunk,
/// with a bit for each placement that leaves the diagonal free.
#[repr(align(64))]
pub(super) struct FreeDiagonals(pub [[u64; MAX_LANES]; 64]);

/// Some lists of placements, end to end.
#[derive(Default)]
pub(super) struct Lists {
    /// The low and the high 32 bits of each placement's mask. Both go on past `len`, so that whole vectors
    /// can be read and written.
    halves: [Vec<u32>; 2],
    /// The number of placements in all the lists. Lowering it drops the last of them.
    pub len: usize,
}

impl Lists {
    pub const BYTES_PER_PLACEMENT: usize = size_of::<u64>();
    /// The number of placements in a chunk, which is what [`Lists::slice`] takes at once.
    pub const CHUNK: usize = 64;

    /// Replaces all the lists by one, whose only placement has taken these `diagonals`.
    pub fn begin_with(&mut self, diagonals: u64) -> ListRange {
        self.len = 0;
        self.grow(1);
        let [low, high] = &mut self.halves;
        low[0] = diagonals as u32;
        high[0] = (diagonals >> 32) as u32;
        self.len = 1;
        ListRange { start: 0, end: 1 }
    }

    /// Makes space for this many `more` placements, and some to spare.
    #[cold]
    fn grow(&mut self, more: usize) {
        const SPARE: usize = 64 * Lists::CHUNK;
        for half in &mut self.halves {
            half.resize(half.len().max(self.len + more + SPARE), 0);
        }
    }

    /// Returns the list of all the placements that were added since [`Lists::len`] was `start`.
    #[inline(always)]
    pub fn since(&self, start: usize) -> ListRange {
        ListRange { start: start as u32, end: self.len as u32 }
    }

    /// Tries each of these `queens`, given as the mask of her diagonals, on each placement of the list `from`.
    /// A placement that leaves a queen's diagonals free is appended, with her.
    ///
    /// The caller promises that these and all later queens use only the lowest `mask_bits` bits of the masks.
    /// If those fit the low halves, the high halves are neither read nor written.
    #[inline(always)]
    pub fn extend<S: Simd, const QUEENS: usize>(
        &mut self,
        simd: S,
        from: ListRange,
        queens: [u64; QUEENS],
        mask_bits: u32,
    ) {
        let Range { start: mut at, end } = from.indices();
        let most_added = QUEENS * (end - at);
        if self.halves[0].len() < self.len + most_added + Self::CHUNK {
            self.grow(most_added);
        }
        let mut len = self.len;
        let [low, high] = &mut self.halves;
        let low = &mut low[..];
        let high = &mut high[..low.len()];
        if mask_bits <= u32::BITS {
            // Most lists are short, and a loop over just their vectors would be mispredicted. So each turn
            // takes `MAX_WORDS` placements, even if that goes past the list's end.
            loop {
                for _ in 0..MAX_WORDS / S::WORDS {
                    let taken = simd.load(low, at);
                    for queen in queens {
                        let queen = simd.splat(queen as u32);
                        let kept =
                            simd.zeros(simd.and(taken, queen)) & simd.first_words(end.saturating_sub(at));
                        simd.store(low, len, simd.pack(simd.packing(kept), simd.or(taken, queen)));
                        len += kept.count_ones() as usize;
                    }
                    at += S::WORDS;
                }
                if at >= end {
                    break;
                }
            }
        }
        // This loop is for masks that need both halves. After the one above, nothing is left for it.
        while at < end {
            let taken_low = simd.load(low, at);
            let taken_high = simd.load(high, at);
            for queen in queens {
                let queen_low = simd.splat(queen as u32);
                let queen_high = simd.splat((queen >> 32) as u32);
                let clashes = simd.or(simd.and(taken_low, queen_low), simd.and(taken_high, queen_high));
                let kept = simd.zeros(clashes) & simd.first_words(end - at);
                simd.store(low, len, simd.pack(simd.packing(kept), simd.or(taken_low, queen_low)));
                simd.store(high, len, simd.pack(simd.packing(kept), simd.or(taken_high, queen_high)));
                len += kept.count_ones() as usize;
            }
            at += S::WORDS;
        }
        self.len = len;
    }

    /// Fills up the last list, which begins at `start`, to a whole number of chunks. What is added takes every
    /// diagonal, so that it is never counted.
    #[inline(always)]
    pub fn pad(&mut self, start: usize) {
        if self.halves[0].len() < self.len + Self::CHUNK {
            self.grow(0);
        }
        for half in &mut self.halves {
            half[self.len..][..Self::CHUNK].fill(u32::MAX);
        }
        self.len = start + (self.len - start).next_multiple_of(Self::CHUNK);
    }

    /// Turns the chunk that begins at the index `start` on its side. Its list must have been padded by
    /// [`Lists::pad`].
    ///
    /// In each of the first `mask_bits` diagonals of `free`, this `lane` gets a bit for each placement that leaves
    /// the diagonal free. The placements are not in the list's order, but each has the same bit in every diagonal.
    #[inline(always)]
    pub fn slice<S: Simd>(
        &self,
        simd: S,
        start: usize,
        mask_bits: u32,
        free: &mut FreeDiagonals,
        lane: usize,
    ) {
        let free_by_half = free.0[..mask_bits.next_multiple_of(8) as usize].chunks_mut(32);
        for (half, free_in_half) in self.halves.iter().zip(free_by_half) {
            // Four vectors hold as many placements as one vector has bytes.
            for part in 0..Self::CHUNK / S::BYTES {
                let at = start + part * S::BYTES;
                let complements =
                    from_fn(|index| simd.xor(simd.load(half, at + index * S::WORDS), simd.splat(u32::MAX)));
                // After this, vector i has byte i of each of those placements, which stands for eight
                // diagonals.
                let by_byte = transpose_bytes(simd, complements);
                for (mut bytes, eight_diagonals) in
                    by_byte.into_iter().zip(free_in_half.as_chunks_mut::<8>().0)
                {
                    // The top bits are those of the highest of the eight. Doubling each byte brings up the
                    // next.
                    for lanes in eight_diagonals.iter_mut().rev() {
                        let word = &mut lanes[lane];
                        let earlier = if part == 0 { 0 } else { *word };
                        *word = earlier | simd.top_bits(bytes) << (part * S::BYTES);
                        bytes = simd.add_bytes(bytes, bytes);
                    }
                }
            }
        }
    }
}
