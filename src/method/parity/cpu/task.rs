//! A task, laid out for the join.

use super::tuning::Tuning;
use crate::{
    method::parity::{
        geometry::{Colour, Sliced, Streamed, white_sets},
        streamed::PlanSpec,
    },
    units::{
        cases::Case,
        parity::{Part, Tile},
    },
};

/// A tile with at most a vector's bytes of `x`, and some cases to count on it.
pub(super) struct Task<'a> {
    pub part: &'a Part,
    pub tile: &'a Tile,
    tuning: &'a Tuning,
    /// The colour that fills the table. It has one streamed quarter.
    pub tabled: Side,
    /// The colour that is joined against the table. It has a streamed quarter for each case.
    pub probing: Side,
}

/// One colour of a task.
pub(super) struct Side {
    pub sliced: Sliced,
    /// `None` where the tile has no room for the given queens.
    pub streamed: Vec<Option<Streamed>>,
    /// The table's vectors from one sliced row set to the next, and from one streamed one to the next.
    pub strides: [usize; 2],
    /// Whether it takes the sparse join.
    pub sparse: bool,
}

impl<'a> Task<'a> {
    pub fn new(part: &'a Part, tile: &'a Tile, tuning: &'a Tuning, cases: &[&Case]) -> Self {
        let side = |colour: Colour, cases: &[&Case], strides| {
            let streamed =
                |case: &&Case| Streamed::new(part, tile, colour, &part.position.with_queens(&case.queens));
            Side {
                sliced: Sliced::new(part, tile, colour),
                streamed: cases.iter().map(streamed).collect(),
                strides,
                sparse: tuning.is_sparse(part, colour),
            }
        };
        // Each colour streams the rows that the other slices.
        let probing = Colour::probing(part);
        let plane = tile.ys.len();
        let slab = white_sets(part, tile, probing.rows(part).1).len() * plane;
        let tabled = side(probing.other(), &[&Case::WHOLE], [plane, slab]);
        Task { part, tile, tuning, tabled, probing: side(probing, cases, [slab, plane]) }
    }

    /// What the plan of each streamed quarter is made from, the tabled colour's first.
    pub fn specs(&self) -> Vec<Option<PlanSpec>> {
        let Tuning { suffix, slot_target, .. } = *self.tuning;
        let specs = |side: &Side| -> Vec<_> {
            let spec = |streamed: &Streamed| PlanSpec {
                streamed: streamed.clone(),
                stride: side.strides[1],
                suffix,
                slot_target,
            };
            side.streamed
                .iter()
                .map(|streamed| streamed.as_ref().filter(|_| !side.sparse).map(spec))
                .collect()
        };
        [specs(&self.tabled), specs(&self.probing)].concat()
    }
}
