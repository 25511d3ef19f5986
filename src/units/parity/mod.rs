//! The units of the parity method: tiles of the parts of its sum.

mod lines;
mod part;
mod tile;

pub(crate) use lines::{Lines, Parity, lines};
pub(crate) use part::{LineSet, Part};
pub(crate) use tile::{Tile, pieces};

/// The units of a count, in order.
pub(crate) struct Tiles {
    pub n: u32,
    pub parts: Vec<Part>,
    pub list: Vec<Unit>,
    /// The most `u`, `v` and `x` in a unit.
    pub sides: [usize; 3],
}

/// A box of `u`, `v` and `x` in one part, with every `y`.
pub(crate) struct Unit {
    pub part: usize,
    pub tile: Tile,
}

impl Tiles {
    pub fn of_board(n: u32) -> Tiles {
        Tiles::cut(n, Part::all(n), sides(n))
    }

    pub fn of_row_set(n: u32, rows: u32) -> Tiles {
        Tiles::cut(n, Part::of_row_set(n, rows).into_iter().collect(), sides(n))
    }

    /// Leaves out the tiles whose weights are all zero.
    fn cut(n: u32, parts: Vec<Part>, sides: [usize; 3]) -> Tiles {
        let mut list = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let ([u_side, v_side, x_side], whole) = (sides, part.whole());
            for us in pieces(&whole.us, u_side) {
                for vs in pieces(&whole.vs, v_side) {
                    for xs in pieces(&whole.xs, x_side) {
                        let tile =
                            part.trim(&Tile { us: us.clone(), vs: vs.clone(), xs, ys: whole.ys.clone() });
                        list.extend(tile.map(|tile| Unit { part: index, tile }));
                    }
                }
            }
        }
        Tiles { n, parts, list, sides }
    }

    pub fn get(&self, unit: usize) -> (&Part, &Tile) {
        let Unit { part, tile } = &self.list[unit];
        (&self.parts[*part], tile)
    }
}

/// Small boards need wide units, to share slices and plans; large ones need many, for shards, but
/// not so many that a checkpoint passes tens of megabytes.
fn sides(n: u32) -> [usize; 3] {
    match n {
        ..=23 => [if n % 2 == 1 { 32 } else { 16 }, 64, 512],
        24..=28 => [16, 16, 128],
        29 => [16, 16, 512],
        30.. => [16, 16, 4096],
    }
}
