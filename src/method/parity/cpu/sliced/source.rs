//! Produces the placements of a sliced quarter. Each one's owner is its row set times the lanes of
//! a vector, plus its lane.

use super::placements::{OWNER_SHIFT, Placements};
use crate::{
    method::parity::geometry::{MAX_ROWS, Row, Sliced},
    platform::simd::Simd,
};

type Take<'a> = &'a mut dyn FnMut(&mut Placements) -> Option<()>;

#[derive(Default)]
pub(crate) struct Source {
    seeds: Placements,
    stack: [Placements; MAX_ROWS],
    gathered: Placements,
}

impl Source {
    /// All the placements on one row set, lane after lane.
    pub fn by_lane<S: Simd>(&mut self, simd: S, sliced: &Sliced, row_set: usize) -> &Placements {
        let Source { seeds, stack, gathered } = self;
        gathered.len = 0;
        for tag in first_tags::<S>(sliced, row_set) {
            seeds.len = 0;
            seeds.push_empty(tag);
            complete(simd, seeds, &sliced.row_sets[row_set], stack, &mut |batch| {
                gathered.append(batch);
                Some(())
            });
        }
        gathered
    }

    /// Gives `take` the placements on all the row sets, in any order, until it returns `None`.
    pub fn in_batches<S: Simd>(&mut self, simd: S, sliced: &Sliced, take: Take) -> Option<()> {
        for (row_set, rows) in sliced.row_sets.iter().enumerate() {
            self.seeds.len = 0;
            first_tags::<S>(sliced, row_set).for_each(|tag| self.seeds.push_empty(tag));
            complete(simd, &mut self.seeds, rows, &mut self.stack, take)?;
        }
        Some(())
    }
}

/// The tag of each lane's empty placement.
fn first_tags<S: Simd>(sliced: &Sliced, row_set: usize) -> impl Iterator<Item = u32> {
    let column_sets = sliced.column_sets[..sliced.lanes[row_set]].iter();
    column_sets.zip((row_set * S::BYTES) as u32..).map(|(columns, owner)| owner << OWNER_SHIFT | columns)
}

/// Gives `take` every way to add queens in all of `rows` to `seeds`, in batches.
fn complete<S: Simd>(
    simd: S,
    seeds: &mut Placements,
    rows: &[Row],
    stack: &mut [Placements],
    take: Take,
) -> Option<()> {
    let Some((&row, later_rows)) = rows.split_first() else {
        return take(seeds);
    };
    let (children, deeper) = stack.split_first_mut().expect("a list for each row");
    let mut at = 0;
    while at < seeds.len {
        at = children.extend_from(simd, seeds, at, row);
        complete(simd, children, later_rows, deeper, take)?;
    }
    Some(())
}
