//! The sparse join, for colours with almost no compatible pairs: a search that goes on from each
//! sliced placement into the streamed rows. It dies out within a few rows, so it needs no plan.

use super::sliced::placements::{FREE_COLUMNS, OWNER_SHIFT, Placements};
use crate::{
    Cancel,
    method::parity::geometry::{RowSet, Streamed},
    platform::simd::Simd,
};

pub(super) struct SparseJoin<'a, S, Hit> {
    pub simd: S,
    pub streamed: &'a Streamed,
    /// The table's vectors from one sliced row set to the next, and from one streamed one to the next.
    pub strides: [usize; 2],
    /// Gets the index in the table of each placement of the whole colour.
    pub hit: Hit,
    pub cancel: &'a Cancel,
}

impl<S: Simd, Hit: FnMut(usize)> SparseJoin<'_, S, Hit> {
    /// Finds every way to place the streamed quarter beside one of `sliced`, whose owners are sliced
    /// row set times lanes, plus lane. `None` if cancelled.
    pub fn join(&mut self, sliced: &mut Placements, stack: &mut [Placements]) -> Option<()> {
        let all_columns = self.streamed.columns.all();
        for tag in &mut sliced.tags[..sliced.len] {
            *tag |= all_columns;
        }
        self.descend(sliced, &self.streamed.row_sets, 0, stack)
    }

    /// `row_sets` agree on their first `depth` rows, in which `parents` have queens.
    fn descend(
        &mut self,
        parents: &Placements,
        row_sets: &[RowSet],
        depth: usize,
        stack: &mut [Placements],
    ) -> Option<()> {
        if depth == self.streamed.queens() {
            self.report(parents, &row_sets[0]);
            return Some(());
        }
        self.cancel.check()?;
        let (children, deeper) = stack.split_first_mut().expect("a list for each row");
        for family in row_sets.chunk_by(|a, b| a.rows[depth] == b.rows[depth]) {
            let mut at = 0;
            while at < parents.len {
                at = children.extend_from(self.simd, parents, at, family[0].rows[depth]);
                if children.len > 0 {
                    self.descend(children, family, depth + 1, deeper)?;
                }
            }
        }
        Some(())
    }

    fn report(&mut self, complete: &Placements, row_set: &RowSet) {
        let all_columns = self.streamed.columns.all();
        for &tag in &complete.tags[..complete.len] {
            if let Some(y) = self.streamed.y_of(all_columns ^ tag & FREE_COLUMNS) {
                let owner = (tag >> OWNER_SHIFT) as usize;
                let vector = owner / S::BYTES * self.strides[0] + row_set.index * self.strides[1] + y;
                (self.hit)(vector * S::BYTES + owner % S::BYTES);
            }
        }
    }
}
