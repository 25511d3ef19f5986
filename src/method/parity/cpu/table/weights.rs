//! Applies the symmetry weights to a tile's tables, and notices cells that overflowed.

use super::cell::Cell;
use crate::{
    method::parity::geometry::Colour,
    platform::simd::Simd,
    units::parity::{Part, Tile},
};

/// The weights of a tile, by plane: the cells of one `u` and `v`, by `y` and lane.
pub(crate) struct Weights {
    plane: usize,
    /// The distinct planes of column weights. Inside the triangle of keys there is only one.
    columns: Vec<u8>,
    /// For each plane of the table, in order: its row weight, and which column weights it has.
    planes: Vec<(u8, usize)>,
}

/// The greatest cells that [`Weights::dot`] met.
#[derive(Clone, Copy)]
pub(crate) struct Greatest<H, L> {
    pub heavy: H,
    pub light: L,
}

impl Weights {
    pub fn new(part: &Part, tile: &Tile, lanes: usize) -> Weights {
        let (us, vs) = (&part.us[tile.us.clone()], &part.vs[tile.vs.clone()]);
        let (xs, ys) = (&part.xs[tile.xs.clone()], &part.ys[tile.ys.clone()]);
        let plane = ys.len() * lanes;
        let top_key = xs.iter().chain(ys).map(|set| set.key).max().unwrap_or(0);
        let (mut columns, mut columns_of_u) = (Vec::new(), Vec::new());
        let mut above_all = false;
        for &u in us {
            if !above_all {
                for (index, y) in ys.iter().enumerate() {
                    let start = columns.len();
                    // Only how y's key compares with u's matters, so most rows repeat the last.
                    if index > 0 && ys[index - 1].key.cmp(&u.key) == y.key.cmp(&u.key) {
                        columns.extend_from_within(start - lanes..);
                    } else {
                        columns.extend(xs.iter().map(|&x| part.column_weight(u, x, *y)));
                        columns.resize(start + lanes, 0);
                    }
                }
                above_all = u.key > top_key;
            }
            columns_of_u.push(columns.len() - plane);
        }
        let weights = |u: usize, v: usize| (part.row_weight(us[u], vs[v]), columns_of_u[u]);
        let planes = (0..us.len() * vs.len()).map(|index| match Colour::heavy(part) {
            Colour::White => weights(index / vs.len(), index % vs.len()),
            Colour::Black => weights(index % us.len(), index / us.len()),
        });
        Weights { plane, planes: planes.collect(), columns }
    }

    /// Multiplies each cell of a whole table by its weight. False if one overflowed, now or before.
    pub fn apply<S: Simd, C: Cell>(&self, simd: S, table: &mut [C]) -> bool {
        let greatest_column = self.columns.iter().copied().max().unwrap_or(0);
        table.chunks_exact_mut(self.plane).zip(&self.planes).all(|(cells, &(row_weight, columns))| {
            let greatest = simd.enter(
                #[inline(always)]
                || {
                    let mut greatest = C::zeroed();
                    for (cell, &weight) in cells.iter_mut().zip(&self.columns[columns..]) {
                        greatest = greatest.max(*cell);
                        *cell = cell.times(weight.wrapping_mul(row_weight));
                    }
                    greatest
                },
            );
            Into::<u64>::into(greatest) * u64::from(row_weight * greatest_column) < C::FULL.into()
        })
    }

    /// The weighted sum of products over some planes of two tables, from `first_plane` on.
    /// It means nothing if either of the greatest cells is full.
    pub fn dot<S: Simd, H: Cell, L: Cell>(
        &self,
        simd: S,
        first_plane: usize,
        heavy: &[H],
        light: &[L],
    ) -> (u128, Greatest<H, L>) {
        let mut sum = 0;
        let mut greatest = Greatest { heavy: H::zeroed(), light: L::zeroed() };
        let planes = heavy.chunks_exact(self.plane).zip(light.chunks_exact(self.plane));
        for ((heavy, light), &(row_weight, columns)) in planes.zip(&self.planes[first_plane..]) {
            if row_weight > 0 {
                let cells = heavy.chunks(RUN).zip(light.chunks(RUN));
                for ((heavy, light), weights) in cells.zip(self.columns[columns..].chunks(RUN)) {
                    sum += u128::from(row_weight)
                        * simd.enter(
                            #[inline(always)]
                            || dot_run(heavy, light, weights, &mut greatest),
                        );
                }
            }
        }
        (sum, greatest)
    }
}

/// The cells that are summed at a time.
const RUN: usize = 2048;
const MAX_COLUMN_WEIGHT: u64 = 4;

/// Sums in the narrowest integers that the greatest cells prove to be enough.
#[inline(always)]
fn dot_run<H: Cell, L: Cell>(
    heavy: &[H],
    light: &[L],
    weights: &[u8],
    greatest: &mut Greatest<H, L>,
) -> u128 {
    let (mut top_heavy, mut top_light) = (H::zeroed(), L::zeroed());
    for (&heavy, &light) in heavy.iter().zip(light) {
        (top_heavy, top_light) = (top_heavy.max(heavy), top_light.max(light));
    }
    *greatest = Greatest { heavy: greatest.heavy.max(top_heavy), light: greatest.light.max(top_light) };
    let cells = heavy.iter().zip(light).zip(weights);
    let (top_heavy, top_light): (u64, u64) = (top_heavy.into(), top_light.into());
    if top_heavy * top_light <= u64::from(u32::MAX) / MAX_COLUMN_WEIGHT / RUN as u64 {
        let mut sum = 0u32;
        for ((&heavy, &light), &weight) in cells {
            sum += Into::<u32>::into(heavy) * u32::from(weight) * Into::<u32>::into(light);
        }
        sum.into()
    } else if top_heavy.max(top_light) <= u64::from(u16::MAX) {
        let mut sum = 0u64;
        for ((&heavy, &light), &weight) in cells {
            sum += u64::from(Into::<u32>::into(heavy) * u32::from(weight)) * Into::<u64>::into(light);
        }
        sum.into()
    } else {
        let product = |heavy: H, light: L| u128::from(Into::<u64>::into(heavy) * Into::<u64>::into(light));
        cells.map(|((&heavy, &light), &weight)| product(heavy, light) * u128::from(weight)).sum()
    }
}
