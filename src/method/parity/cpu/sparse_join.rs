//! The sparse join, for colours with almost no compatible pairs: a search that goes on from each sliced
//! placement into the streamed rows. It dies out within a few rows, so it needs no plan.

use super::{
    sliced::placements::{FREE_COLUMNS, OWNER_SHIFT, Placements},
    table::cell::Cell,
};
use crate::{
    Cancel,
    method::parity::geometry::{RowSet, Streamed},
    platform::simd::Simd,
};

pub(crate) struct SparseJoin<'a, S, C> {
    pub simd: S,
    pub streamed: &'a Streamed,
    /// The other colour's cells, by sliced row set, streamed row set, `y` and lane.
    pub table: &'a [C],
    pub cancel: &'a Cancel,
}

impl<S: Simd, C: Cell> SparseJoin<'_, S, C> {
    /// The sum of the table's cells over every way to place the streamed quarter beside one of
    /// `sliced`, whose owners are sliced row set times lanes, plus lane. `None` if cancelled.
    pub fn join(&self, sliced: &mut Placements, stack: &mut [Placements]) -> Option<u128> {
        for tag in &mut sliced.tags[..sliced.len] {
            *tag |= self.streamed.all_columns;
        }
        self.descend(sliced, &self.streamed.row_sets, 0, stack)
    }

    /// `row_sets` agree on their first `depth` rows, in which `parents` have queens.
    fn descend(
        &self,
        parents: &Placements,
        row_sets: &[RowSet],
        depth: usize,
        stack: &mut [Placements],
    ) -> Option<u128> {
        if depth == self.streamed.queens() {
            return Some(self.look_up(parents, &row_sets[0]));
        }
        self.cancel.check()?;
        let (children, deeper) = stack.split_first_mut().expect("a list for each row");
        let mut sum = 0;
        for family in row_sets.chunk_by(|a, b| a.rows[depth] == b.rows[depth]) {
            let mut at = 0;
            while at < parents.len {
                at = children.extend_from(self.simd, parents, at, family[0].rows[depth]);
                if children.len > 0 {
                    sum += self.descend(children, family, depth + 1, deeper)?;
                }
            }
        }
        Some(sum)
    }

    fn look_up(&self, complete: &Placements, row_set: &RowSet) -> u128 {
        let streamed = self.streamed;
        let cell = |&tag: &u32| {
            let y = streamed.y_of(streamed.all_columns ^ tag & FREE_COLUMNS)?;
            let owner = (tag >> OWNER_SHIFT) as usize;
            let plane = owner / S::BYTES * streamed.row_sets.len() + row_set.index;
            Some(Into::<u64>::into(
                self.table[(plane * streamed.y_count() + y) * S::BYTES + owner % S::BYTES],
            ))
        };
        complete.tags[..complete.len].iter().filter_map(cell).sum::<u64>().into()
    }
}
