//! The units of the parity method. They are fixed by the checkpoint format; docs/checkpoints.md
//! defines them.

pub(crate) mod part;

use part::{Part, Tile, pieces};

/// A box of `u`, `v` and `x` in one part, with every `y`.
pub(crate) struct Unit {
    pub part: usize,
    pub tile: Tile,
}

/// The most `u`, `v` and `x` in a unit. Small boards need wide units, to share slices and plans;
/// large ones need many, for shards, but not so many that a checkpoint passes tens of megabytes.
pub(crate) fn sides(n: u32) -> [usize; 3] {
    match n {
        ..=23 => [if n % 2 == 1 { 32 } else { 16 }, 64, 512],
        24..=28 => [16, 16, 128],
        29 => [16, 16, 512],
        30.. => [16, 16, 4096],
    }
}

/// The units of `parts`, in order, leaving out those whose weights are all zero.
pub(crate) fn units(parts: &[Part]) -> Vec<Unit> {
    let mut units = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let ([u_side, v_side, x_side], whole) = (sides(part.n), part.whole());
        for us in pieces(&whole.us, u_side) {
            for vs in pieces(&whole.vs, v_side) {
                for xs in pieces(&whole.xs, x_side) {
                    let tile = part.trim(&Tile { us: us.clone(), vs: vs.clone(), xs, ys: whole.ys.clone() });
                    units.extend(tile.map(|tile| Unit { part: index, tile }));
                }
            }
        }
    }
    units
}
