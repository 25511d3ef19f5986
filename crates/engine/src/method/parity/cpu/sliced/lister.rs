//! Lists the placements on a sliced quarter: the ways to put non-attacking queens on one set of its rows and
//! one set of its columns, with one queen in each line (docs/methods.md).
//!
//! The parity method counts the queens on each colour of square apart, and a colour's squares form two
//! *quarters* of the board. The *sliced* one is listed afresh by each task, and a *side* is the layout of
//! both. A placement's *tag* is a word with its lane and its free columns. The glossary is in
//! `parity/mod.rs`.
//!
//! It lists them for one row set and several column sets at once. Each column set is a *lane*, and each
//! placement carries the number of its lane. The search is depth-first, but takes a chunk of placements at
//! each step.

use super::placements::{LANE_SHIFT, Placements};
use crate::{
    method::parity::{
        geometry::{MAX_ROWS, QuarterRow, Sliced},
        sides::Side,
    },
    platform::simd::Simd,
};

/// Receives a chunk of finished placements. It returns `None` to stop the listing.
type OnChunk<'a> = &'a mut dyn FnMut(&mut Placements) -> Option<()>;

/// One thread's working space for listing placements.
#[derive(Default)]
pub(crate) struct Lister {
    /// The placements without queens that a search starts from.
    roots: Placements,
    /// The present chunk at each depth of the search.
    stack: [Placements; MAX_ROWS],
    /// The result of [`Lister::list_by_lane`].
    listed: Vec<Placements>,
}

impl Lister {
    /// Returns a list for each of the sliced `row_sets`, with all its placements on each of the `sides`, sorted by
    /// lane. The sides must have the same lanes.
    pub fn list_by_lane<S: Simd>(&mut self, simd: S, sides: &[Side], row_sets: &[usize]) -> &[Placements] {
        let Lister { roots, stack, listed } = self;
        listed.resize_with(listed.len().max(row_sets.len()), Placements::default);
        for (list, &row_set) in listed.iter_mut().zip(row_sets) {
            list.len = 0;
            for tag in root_tags(&sides[0].sliced, row_set) {
                for side in sides {
                    roots.len = 0;
                    roots.push_empty(tag);
                    complete(simd, roots, &side.sliced.row_sets[row_set], stack, &mut |chunk| {
                        list.append(chunk);
                        Some(())
                    });
                }
            }
        }
        &listed[..row_sets.len()]
    }

    /// Calls `on_chunk` with the placements on one row set of `sliced`, a chunk at a time and in no
    /// particular order. Returns `None` if `on_chunk` stopped it.
    pub fn for_each_chunk<S: Simd>(
        &mut self,
        simd: S,
        sliced: &Sliced,
        row_set: usize,
        on_chunk: OnChunk,
    ) -> Option<()> {
        self.roots.len = 0;
        for tag in root_tags(sliced, row_set) {
            self.roots.push_empty(tag);
        }
        complete(simd, &mut self.roots, &sliced.row_sets[row_set], &mut self.stack, on_chunk)
    }
}

/// Returns the tag with which each lane of one row set starts: the lane's number, with all of its columns
/// free.
fn root_tags(sliced: &Sliced, row_set: usize) -> impl Iterator<Item = u32> {
    let column_sets = sliced.column_sets[sliced.lanes_of(row_set)].iter();
    column_sets.zip(0u32..).map(|(columns, lane)| lane << LANE_SHIFT | columns)
}

/// Calls `on_chunk` with every way to add a queen in each of the `rows` to one of the `parents`. Returns
/// `None` if `on_chunk` stopped it. `stack` must have a list for each row.
fn complete<S: Simd>(
    simd: S,
    parents: &mut Placements,
    rows: &[QuarterRow],
    stack: &mut [Placements],
    on_chunk: OnChunk,
) -> Option<()> {
    let Some((&row, later_rows)) = rows.split_first() else {
        return on_chunk(parents);
    };
    let (children, deeper) = stack.split_first_mut().expect("a list for each row");
    let mut at = 0;
    while at < parents.len {
        at = children.extend_from(simd, parents, at, row);
        complete(simd, children, later_rows, deeper, on_chunk)?;
    }
    Some(())
}
