//! The sparse join, for a colour that has almost no compatible pairs of placements.
//!
//! The parity method counts the queens on each colour of square apart (see the glossary in `parity/mod.rs`).
//! A colour's queens stand on two quarters of the board, the *sliced* one and the *streamed* one, which share
//! only diagonals. A pair of placements, one on each, is *compatible* if they take no diagonal in common. The
//! sparse join starts from each placement on the sliced quarter, and adds queens to it in the streamed rows,
//! for a vector of placements at a time. It looks ahead at up to three rows that must still be filled, and
//! drops a placement if one of them has no free square. The search mostly dies out within a few rows, so
//! unlike the dense join it needs no list of streamed placements.
//!
//! Each placement of the whole colour that it finds is a *hit*. It is reported as the index of its cell in a
//! table that is laid out by streamed row set, then streamed column set `y`, then sliced column set or
//! *lane*.

use super::sliced::placements::{CHUNK, FREE_COLUMNS, LANE_SHIFT, Placements, Step, Waiting};
use crate::{
    method::parity::geometry::{MAX_ROWS, QuarterRow, RowSet, Streamed},
    platform::{cancel::Cancel, simd::Simd},
};

/// The most later rows in which a new placement must leave a free square.
const MAX_ROWS_AHEAD: usize = 3;

/// The row sets of a streamed quarter as a tree. Those that have the same first rows share a path, and so
/// share the search of those rows.
pub(super) struct RowTree<'a> {
    streamed: &'a Streamed,
    /// A node for each different first row. There is none if the quarter has no queens.
    roots: Vec<RowNode>,
    /// The columns that are in any `y`.
    usable_columns: u32,
    /// The first and the last of the quarter's columns if no `y` has both, and otherwise none.
    exclusive_edges: u32,
}

/// A node of a [`RowTree`], which stands for the row sets that agree up to and including one row.
struct RowNode {
    row: QuarterRow,
    /// Up to [`MAX_ROWS_AHEAD`] later rows that all those row sets have.
    ahead: Vec<QuarterRow>,
    /// A node for each row that can come next. There is none after the last row.
    next: Vec<RowNode>,
    /// The index in the tile of the first of those row sets. After the last row it is the only one.
    row_set: usize,
}

impl RowTree<'_> {
    pub fn new(streamed: &Streamed) -> RowTree<'_> {
        // The shapes method's quarter has one more column than the board's, so that no `y` has both edges. The
        // edges are attacked least, so most of the search would go to such sets if it did not rule them out.
        let usable_columns = streamed.column_sets().fold(0, |columns, set| columns | set);
        let edges = usable_columns & (1 | 1 << streamed.columns.len().saturating_sub(1));
        let are_exclusive = edges.count_ones() == 2 && streamed.column_sets().all(|set| set & edges != edges);
        RowTree {
            streamed,
            roots: nodes(&streamed.row_sets, 0),
            usable_columns,
            exclusive_edges: if are_exclusive { edges } else { 0 },
        }
    }
}

/// Returns the nodes for the next row of `row_sets`, which are sorted and agree on their first `depth` rows.
fn nodes(row_sets: &[RowSet], depth: usize) -> Vec<RowNode> {
    if depth == row_sets[0].rows.len() {
        return Vec::new();
    }
    let node = |same_row: &[RowSet]| {
        let first = &same_row[0];
        let later_rows = first.rows[depth + 1..].iter().copied();
        let common_rows = later_rows.filter(|row| same_row.iter().all(|set| set.rows.contains(row)));
        RowNode {
            row: first.rows[depth],
            ahead: common_rows.take(MAX_ROWS_AHEAD).collect(),
            next: nodes(same_row, depth + 1),
            row_set: first.index,
        }
    };
    row_sets.chunk_by(|a, b| a.rows[depth] == b.rows[depth]).map(node).collect()
}

/// One thread's working space for the sparse join.
#[derive(Default)]
pub(super) struct SparseBuffers {
    /// The placements at each depth of the search.
    stack: [Placements; MAX_ROWS],
    waiting: Box<Waiting>,
    /// The hits that are about to be reported.
    hits: Vec<usize>,
}

/// A sparse join with one streamed quarter.
pub(super) struct SparseJoin<'a, S> {
    pub simd: S,
    pub tree: &'a RowTree<'a>,
    /// The number of vectors in the table from one streamed row set to the next.
    pub stride: usize,
    /// Receives the hits. It gets many at a time, so that the CPU can fetch their cells side by side.
    pub on_hits: &'a mut dyn FnMut(&[usize]),
    pub cancel: &'a Cancel,
}

impl<S: Simd> SparseJoin<'_, S> {
    /// Reports every way to fill the streamed quarter beside one of the `sliced` placements. Returns `None`
    /// if cancelled.
    pub fn join(&mut self, sliced: &mut Placements, buffers: &mut SparseBuffers) -> Option<()> {
        let RowTree { streamed, roots, usable_columns, .. } = self.tree;
        let SparseBuffers { stack, waiting, hits } = buffers;
        // A placement's tag has its lane and its free columns. The sliced columns are used up, so their bits
        // now serve for the free streamed ones.
        for tag in &mut sliced.tags[..sliced.len] {
            *tag |= usable_columns;
        }
        if roots.is_empty() {
            self.report(sliced, streamed.row_sets[0].index, hits);
        }
        self.descend(sliced, roots, stack, waiting, hits)
    }

    /// Adds a queen to `parents` in the row of each of the `nodes`, and searches on. Returns `None` if
    /// cancelled.
    fn descend(
        &mut self,
        parents: &Placements,
        nodes: &[RowNode],
        stack: &mut [Placements],
        waiting: &mut Waiting,
        hits: &mut Vec<usize>,
    ) -> Option<()> {
        self.cancel.check()?;
        let (children, deeper) = stack.split_first_mut().expect("a list for each row");
        for node in nodes {
            // Chunks of equal size leave no short one at the end.
            let chunk_count = parents.len.div_ceil(CHUNK).max(1);
            let chunk_len = parents.len.div_ceil(chunk_count).max(1);
            for start in (0..parents.len).step_by(chunk_len) {
                let chunk = start..parents.len.min(start + chunk_len);
                let simd = self.simd;
                if node.next.is_empty() {
                    children.finish_from(simd, parents, chunk, node.row);
                    self.report(children, node.row_set, hits);
                    continue;
                }
                let step = Step { row: node.row, exclusive: self.tree.exclusive_edges };
                // Each number of rows ahead has a loop compiled for it.
                match node.ahead[..] {
                    [] => children.extend_in_rounds(simd, parents, chunk, step, [], waiting),
                    [a] => children.extend_in_rounds(simd, parents, chunk, step, [a], waiting),
                    [a, b] => children.extend_in_rounds(simd, parents, chunk, step, [a, b], waiting),
                    [a, b, c, ..] => {
                        children.extend_in_rounds(simd, parents, chunk, step, [a, b, c], waiting)
                    }
                }
                if children.len > 0 {
                    self.descend(children, &node.next, deeper, waiting, hits)?;
                }
            }
        }
        Some(())
    }

    /// Reports those of the `complete` placements on one streamed row set whose columns are a `y` of the
    /// tile.
    fn report(&mut self, complete: &Placements, row_set: usize, hits: &mut Vec<usize>) {
        let streamed = self.tree.streamed;
        let usable_columns = self.tree.usable_columns;
        hits.resize(hits.len().max(complete.len), 0);
        let mut found = 0;
        for &tag in &complete.tags[..complete.len] {
            let y = streamed.y_index_of(usable_columns ^ (tag & FREE_COLUMNS));
            let lane = (tag >> LANE_SHIFT) as usize;
            // To spare a branch, a placement outside the tile is written too. The next one writes over it.
            hits[found] = (row_set * self.stride + usize::from(y)) * S::BYTES + lane;
            found += usize::from(y != u16::MAX);
        }
        (self.on_hits)(&hits[..found]);
    }
}
