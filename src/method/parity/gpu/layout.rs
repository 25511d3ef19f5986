//! A task's sets as the kernels read them: one array of words, and where each list is in it.

use super::{
    kernels::{LANES, NO_COLUMNS, Place, Weigh},
    planner::Prepared,
};
use crate::{
    method::parity::{colour::Colour, geometry::MAX_ROWS, sides::Side},
    units::parity::LineSet,
};

pub(super) struct Layout {
    pub words: Vec<u32>,
    /// With the fields that are the same for the whole task.
    pub tabled: Place,
    pub probing: Place,
    pub weigh: Weigh,
    pub unit_blocks: u32,
}

impl Layout {
    pub fn new(task: &Prepared) -> Layout {
        let (part, sides) = (&task.part, &task.sides);
        let mut words = Vec::new();
        let mut add = |list: &mut dyn Iterator<Item = u32>| {
            let start = words.len() as u32;
            words.extend(list);
            start
        };
        // The `x` in each lane of each block, where a lane has the `x` at this `place` in its block.
        let lanes = |place: fn(usize) -> usize| {
            task.blocks.iter().flat_map(move |xs| (0..LANES).map(move |lane| xs.clone().nth(place(lane))))
        };
        let mut place = |side: &Side, order: fn(usize) -> usize| {
            let rows = side.sliced.row_sets.iter().flat_map(|rows| {
                (0..MAX_ROWS).map(|at| {
                    rows.get(at).map_or(0, |row| row.allowed | row.sum_shift << 16 | row.diff_shift << 24)
                })
            });
            let queens = side.colour.queens(part).0;
            // A thread's search is then of at most seven rows.
            let opening_rows = queens.saturating_sub(7).max(2).min(queens);
            Place {
                rows: add(&mut { rows }),
                column_sets: add(
                    &mut lanes(order).map(|x| x.map_or(NO_COLUMNS, |x| side.sliced.column_sets[x]))
                ),
                row_sets: side.sliced.row_sets.len() as u32,
                queens,
                opening_rows,
                openings_per_tag: (0..opening_rows).map(|row| queens - row).product(),
                ..Place::default()
            }
        };
        // A thread that fills the table has two neighbouring cells in each half of a vector.
        let tabled = place(&sides.tabled, |lane| lane % 4 / 2 * 16 + lane / 4 * 2 + lane % 2);
        let probing = place(&sides.probing, |lane| lane);

        let keyed = |set: LineSet, weight: u8| u32::from(set.key) << 8 | u32::from(weight);
        let (us, vs) = (part.us.len(), part.vs.len());
        let plane = |index: usize| {
            let (u, v) = if sides.probing.colour == Colour::White {
                (index / vs, index % vs)
            } else {
                (index % us, index / us)
            };
            keyed(part.us[u], part.row_weight(part.us[u], part.vs[v]))
        };
        let weigh = Weigh {
            planes: add(&mut (0..us * vs).map(plane)),
            xs: add(&mut lanes(|lane| lane).map(|x| x.map_or(0, |x| keyed(part.xs[x], part.xs[x].weight)))),
            ys: add(&mut part.ys.iter().map(|&y| keyed(y, 0))),
            plane_count: (us * vs) as u32,
            y_count: part.ys.len() as u32,
            first_block: 0,
        };
        let unit_blocks = add(&mut (0..)
            .zip(task.streamed_blocks())
            .flat_map(|(block, row_sets)| row_sets.map(move |_| block)));
        Layout { words, tabled, probing, weigh, unit_blocks }
    }
}
