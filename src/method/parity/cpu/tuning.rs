//! How a part's units are cut into tasks and joined. None of it changes a subtotal; the reasons for
//! the figures are in docs/performance.md.

use crate::{
    method::parity::{cost as model, geometry::Colour, streamed::program::MAX_SUFFIX},
    units::{
        parity as units,
        parity::part::{Part, Tile, pieces},
    },
};

#[derive(Clone, Debug)]
pub(crate) struct Tuning {
    /// Whether the heavy colour is searched instead of joined in bulk.
    pub search: bool,
    /// The streamed queens left after a prefix: 1 to [`MAX_SUFFIX`].
    pub suffix: usize,
    /// The slots at which a program takes no more row sets.
    pub slot_target: usize,
    /// The most `u`, `v` and `y` in a task. It has a vector's bytes of `x`.
    pub us: usize,
    pub vs: usize,
    pub ys: usize,
}

/// What a count has to work with.
#[derive(Clone, Copy)]
pub(crate) struct Means {
    pub threads: usize,
    pub lanes: usize,
    /// For the threads' working space, and as much again for plans.
    pub half_memory: u64,
    /// Tasks longer than this would leave threads idle at the end.
    pub longest_task: f64,
}

impl Tuning {
    /// The fastest tuning that fits `means`, or else the smallest.
    pub fn fit(part: &Part, means: Means) -> Tuning {
        /// With this many more queens than the other colour, too few placements survive to fill lanes.
        const SEARCH_FROM: u32 = 7;
        /// Below this, slicing costs more than a better balance gains.
        const LEAST_SHARED: usize = 16;
        let [us, vs, _] = units::sides(part.n);
        let mut tuning = Tuning {
            search: part.imbalance() >= SEARCH_FROM,
            suffix: MAX_SUFFIX,
            slot_target: 400,
            us: us.min(part.us.len()),
            vs: vs.min(part.vs.len()),
            ys: part.ys.len(),
        };
        // A tile at the edge of the triangle of keys is partly waste, twice as much where each `u`
        // stands for two sets. Short lists have many such tiles.
        if part.us.len() < part.xs.len().min(256) {
            tuning.us = tuning.us.min(8);
        }
        while tuning.us.max(tuning.vs) > LEAST_SHARED
            && tuning.task_seconds(part, means.lanes) > means.longest_task
        {
            tuning.shrink();
        }
        while !tuning.fits(part, means) && tuning.shrink() {}
        tuning
    }

    fn task_seconds(&self, part: &Part, lanes: usize) -> f64 {
        (self.us * self.vs * self.ys * lanes) as f64 * model::seconds_per_tuple(part)
    }

    fn fits(&self, part: &Part, means: Means) -> bool {
        model::thread_bytes(part, self, means.lanes) * means.threads as u64 <= means.half_memory
            && self.plan_bytes(part, means) <= means.half_memory
    }

    /// The bytes of the plans that keep every thread busy, even if no two units share any.
    pub fn plan_bytes(&self, part: &Part, means: Means) -> u64 {
        let [us, vs, xs] = units::sides(part.n);
        let tiles = [vs.min(part.vs.len()).div_ceil(self.vs), us.min(part.us.len()).div_ceil(self.us)];
        let blocks = xs.min(part.xs.len()).div_ceil(means.lanes);
        let bytes = model::tile_plan_bytes(part, self);
        let (outer, inner) = (Colour::heavy(part) as usize, Colour::heavy(part).other() as usize);
        let in_use = |tasks_sharing: usize| (means.threads - 1).div_ceil(tasks_sharing) as u64 + 1;
        let per_outer = blocks * tiles[inner];
        bytes[outer] * in_use(per_outer)
            + bytes[inner] * tiles[inner] as u64 * in_use(per_outer * tiles[outer])
    }

    /// Halves the side that costs least to halve. False if all are at their least.
    fn shrink(&mut self) -> bool {
        const LEAST_YS: usize = 128;
        let side = match (self.us.max(self.vs), self.ys > LEAST_YS) {
            (..=2, true) => &mut self.ys,
            (..=1, false) => return false,
            _ if self.us >= self.vs => &mut self.us,
            _ => &mut self.vs,
        };
        *side = side.div_ceil(2);
        true
    }

    /// A unit's tasks, as the numbers of its pieces of `y`, `v`, `u` and `x`.
    fn cuts(&self, unit: &Tile, lanes: usize) -> [usize; 4] {
        [(&unit.ys, self.ys), (&unit.vs, self.vs), (&unit.us, self.us), (&unit.xs, lanes)]
            .map(|(range, side)| range.len().div_ceil(side))
    }

    pub fn tasks(&self, unit: &Tile, lanes: usize) -> usize {
        self.cuts(unit, lanes).iter().product()
    }

    /// The tile of one task. Tasks with the same plans come together, the heavy plan changing
    /// slowest since it is the larger.
    pub fn task(&self, part: &Part, unit: &Tile, lanes: usize, task: usize) -> Tile {
        let [_, v_cuts, u_cuts, x_cuts] = self.cuts(unit, lanes);
        let (x, rows) = (task % x_cuts, task / x_cuts % (u_cuts * v_cuts));
        let y = task / (x_cuts * u_cuts * v_cuts);
        let (u, v) = match Colour::heavy(part) {
            Colour::White => (rows % u_cuts, rows / u_cuts),
            Colour::Black => (rows / v_cuts, rows % v_cuts),
        };
        let piece = |range, side, index| pieces(range, side).nth(index).expect("a task of the unit");
        Tile {
            us: piece(&unit.us, self.us, u),
            vs: piece(&unit.vs, self.vs, v),
            xs: piece(&unit.xs, lanes, x),
            ys: piece(&unit.ys, self.ys, y),
        }
    }
}
