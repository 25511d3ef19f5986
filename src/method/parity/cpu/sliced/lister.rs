//! Lists the placements of a sliced quarter. Each one's owner is its row set times the lanes of
//! a vector, plus its lane.

use super::placements::{OWNER_SHIFT, Placements};
use crate::{
    method::parity::geometry::{MAX_ROWS, QuarterRow, Sliced},
    platform::simd::Simd,
};

type Take<'a> = &'a mut dyn FnMut(&mut Placements) -> Option<()>;

#[derive(Default)]
pub(crate) struct Lister {
    empty: Placements,
    stack: [Placements; MAX_ROWS],
    gathered: Placements,
}

impl Lister {
    /// All the placements on one row set, lane after lane.
    pub fn by_lane<S: Simd>(&mut self, simd: S, sliced: &Sliced, row_set: usize) -> &Placements {
        let Lister { empty, stack, gathered } = self;
        gathered.len = 0;
        for tag in first_tags::<S>(sliced, row_set) {
            empty.len = 0;
            empty.push_empty(tag);
            complete(simd, empty, &sliced.row_sets[row_set], stack, &mut |chunk| {
                gathered.append(chunk);
                Some(())
            });
        }
        gathered
    }

    /// Gives `take` the placements on all the row sets, in any order, until it returns `None`.
    pub fn in_chunks<S: Simd>(&mut self, simd: S, sliced: &Sliced, take: Take) -> Option<()> {
        for (row_set, rows) in sliced.row_sets.iter().enumerate() {
            self.empty.len = 0;
            first_tags::<S>(sliced, row_set).for_each(|tag| self.empty.push_empty(tag));
            complete(simd, &mut self.empty, rows, &mut self.stack, take)?;
        }
        Some(())
    }
}

/// The tag of each lane's empty placement.
fn first_tags<S: Simd>(sliced: &Sliced, row_set: usize) -> impl Iterator<Item = u32> {
    let column_sets = sliced.column_sets[..sliced.lanes[row_set]].iter();
    column_sets.zip((row_set * S::BYTES) as u32..).map(|(columns, owner)| owner << OWNER_SHIFT | columns)
}

/// Gives `take` every way to add queens in all of `rows` to `parents`, in chunks.
fn complete<S: Simd>(
    simd: S,
    parents: &mut Placements,
    rows: &[QuarterRow],
    stack: &mut [Placements],
    take: Take,
) -> Option<()> {
    let Some((&row, later_rows)) = rows.split_first() else {
        return take(parents);
    };
    let (children, deeper) = stack.split_first_mut().expect("a list for each row");
    let mut at = 0;
    while at < parents.len {
        at = children.extend_from(simd, parents, at, row);
        complete(simd, children, later_rows, deeper, take)?;
    }
    Some(())
}
