//! The choices that say how the units of one part are cut into tasks and joined.
//!
//! They change the time and the memory that a count takes, but not a subtotal. The one exception is
//! `only_stretch`, which serves a recount. `budget` starts from the fastest tuning, and makes it more frugal
//! until it fits the memory cap.
//!
//! The parity method adds up white's placements times black's, over *tuples* of white's row sets u and v and
//! column sets x and y. A *unit* is a piece of that sum whose subtotal is saved, and a *task* is what one
//! thread counts of it at a time. A *join* counts one colour, by pairing the placements on its *sliced* and
//! its *streamed* quarter of the board. The glossary is in `parity/mod.rs`.
//!
//! A *part* holds the tuples (u, v, x, y) with one number of queens in each quarter. A unit or a task is a
//! *tile* of it: a range of each of those four lists. A task has one x for each *lane*, or byte of a vector.
//! A *plan* lists a colour's streamed placements, each as a *prefix* of central queens and a *suffix* of
//! outer ones. docs/methods.md and [`streamed`](crate::method::parity::streamed) explain those.
//!
//! To test a choice, change it and run `cargo bench --bench count`. docs/tuning.md has a profile, and the
//! alternatives that were measured and rejected.

use crate::{
    method::parity::{
        colour::Colour,
        cost,
        streamed::{MAX_SLOTS, MAX_SUFFIX, Stretch},
    },
    units::parity::{FrameRows, Lines, MAX_QS, Part, Tile, pieces, tile_sizes},
};

/// How the units of one part are cut into tasks and joined.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tuning {
    /// Whether the heavy colour, which has more queens, takes the sparse join instead of the dense one.
    pub sparse: bool,
    /// The number of streamed queens that are left after a prefix, from 1 to [`MAX_SUFFIX`].
    pub suffix: usize,
    /// The number of slots up to which row sets share a program of a plan.
    pub slot_limit: usize,
    /// The most sliced row sets that the dense join takes through a plan together. The plan is then read from main
    /// memory once for them all, but each needs its own lists and cells.
    pub team: usize,
    /// The most `u` in a task.
    pub us: usize,
    /// The most `v` in a task, or for the shapes method the most `q`.
    pub vs: usize,
    /// The most `y` in a task. The shapes method does not use it.
    pub ys: usize,
    /// The number of stretches into which white's plans are cut, and black's. A stretch is a piece of a plan
    /// that can be built, joined and dropped by itself.
    pub stretches: [u32; 2],
    /// If set, the one stretch of the heavy colour's plan that is joined. This serves to recount a piece of a
    /// device's work, and is the only field that changes the result.
    pub only_stretch: Option<Stretch>,
}

/// The number of pieces into which each range of a unit's tile is cut. A task is one piece of each.
struct PieceCounts {
    u: usize,
    v: usize,
    x: usize,
    y: usize,
}

impl Tuning {
    /// Returns the fastest tuning for vectors of this many `lanes`, with tasks that take at most about
    /// `longest_task` seconds.
    pub fn fastest(part: &Part, lanes: usize, longest_task: f64) -> Tuning {
        /// A table with more cells than this outgrows a core's share of the caches. Cutting its task in two then
        /// gains 3 to 15%, as measured from N = 19 to 23.
        const CACHED_CELLS: usize = 9 << 20;
        /// That cutting pays only down to this many pairs of `u` and `v`.
        const LEAST_PAIRS_FOR_CACHE: usize = 16 * 32;
        /// We balance the threads with smaller tasks only down to this many row sets. Below it, slicing costs
        /// more than a better balance gains.
        const LEAST_ROW_SETS: usize = 16;
        /// A list of `u` counts as short if it has fewer sets than this.
        const SHORT_LIST: usize = 256;
        /// The most `u` in a task where much of a larger one would be wasted.
        const US_IN_SHORT_LIST: usize = 8;
        /// A larger team would read less of the plan from main memory, but more of its own cells and lists.
        const TEAM: usize = 2;
        /// The plans of a smaller board fit the last-level cache, and its threads are better balanced if they can
        /// take over single row sets from each other.
        const LEAST_N_FOR_TEAMS: u32 = 23;

        // A task starts with all the rows of a unit: 16 x 16 row sets, and more on small boards. Its streamed
        // row sets share the work of slicing. Halving them costs only 2% at N = 28, so doubling them would
        // gain less.
        let [us, vs, _] = tile_sizes(part.n);
        let mut tuning = Tuning {
            // From an imbalance of seven, too few sliced placements survive to fill the lanes. At five the
            // dense join still wins.
            sparse: part.is_lopsided(),
            // The slots of four queens, as two pairs, fit the first-level cache. With three queens the lanes
            // run empty, and slicing takes longer.
            suffix: MAX_SUFFIX,
            // Neighbouring row sets share slots, so it pays to put many in one program.
            slot_limit: MAX_SLOTS,
            team: if part.n >= LEAST_N_FOR_TEAMS { TEAM } else { 1 },
            us: us.min(part.us.len()),
            vs: vs.min(part.vs.len()),
            ys: part.ys.len(),
            stretches: [1; 2],
            only_stretch: None,
        };

        // Symmetry leaves only a triangle of the tuples, and a tile on its edge is partly waste. The waste is
        // twice as much where each `u` stands for two sets, and short lists have many such tiles.
        let us_stand_for_two = part.us.len() < part.xs.len();
        if part.has_keys() && us_stand_for_two && part.us.len() < SHORT_LIST {
            tuning.us = tuning.us.min(US_IN_SHORT_LIST);
        }

        // The wide units of small boards are cut until their tables fit the caches.
        while tuning.us * tuning.vs > LEAST_PAIRS_FOR_CACHE
            && tuning.us * tuning.vs * tuning.ys * lanes > CACHED_CELLS
        {
            tuning.shrink_tasks();
        }

        let seconds_per_vector = lanes as f64 * cost::seconds_per_tuple(part);
        while tuning.us.max(tuning.vs) > LEAST_ROW_SETS
            && (tuning.us * tuning.vs * tuning.ys) as f64 * seconds_per_vector > longest_task
        {
            tuning.shrink_tasks();
        }
        tuning
    }

    /// Returns the fastest tuning for the shapes method, whose tasks have one sliced row set and every
    /// column.
    ///
    /// It takes the sparse join from the same imbalance as the parity method. That join gains little from
    /// shapes, as its time goes to the widest ones, which have no shifts. But the dense join would need plans
    /// of many gigabytes there.
    pub fn for_shapes(part: &Part) -> Tuning {
        Tuning { us: 1, vs: MAX_QS, ys: 0, ..Tuning::fastest(part, 1, f64::INFINITY) }
    }

    /// Returns whether `colour` takes the sparse join. A colour without a streamed queen always does, since
    /// it can have no plan.
    pub fn is_sparse(&self, part: &Part, colour: Colour) -> bool {
        let (_, streamed_queens) = colour.queens(part);
        (self.sparse && colour == Colour::heavy(part)) || streamed_queens == 0
    }

    /// Cuts the plans of `colour`, which streams this many `queens` on these `columns`, into more stretches.
    ///
    /// Returns false if they are already as fine as pays. There is such a limit because each stretch lists
    /// the sliced placements, and passes over the table, again.
    pub fn cut_plans_finer(&mut self, colour: Colour, columns: Lines, queens: u32) -> bool {
        // The number is a multiple of the columns, so that a stretch has one first queen.
        let columns = columns.len();
        let prefix_queens = (queens as usize).saturating_sub(self.suffix);
        let most = match prefix_queens {
            0 => 1,
            1..=3 => columns,
            4 => 2 * columns,
            5.. => 4 * columns,
        };
        let before = self.stretches[colour as usize];
        let after = (2 * before).max(columns).min(most);
        self.stretches[colour as usize] = after;
        after > before
    }

    /// Takes one step towards less working space for each thread. Returns false if there is none left.
    ///
    /// Smaller teams come first, since they add only traffic to main memory, whereas smaller tasks add work.
    pub fn shrink_working_space(&mut self) -> bool {
        if self.team == 1 {
            return self.shrink_tasks();
        }
        self.team /= 2;
        true
    }

    /// Halves the tasks in the direction where that costs least. Returns false if they can shrink no further.
    ///
    /// The row sets are halved down to two of each kind, then the `y`, and then the row sets down to one.
    pub fn shrink_tasks(&mut self) -> bool {
        /// The `y` are halved only while a task has more than this many.
        const FEW_YS: usize = 128;
        let row_sets = self.us.max(self.vs);
        let extent = if row_sets <= 2 && self.ys > FEW_YS {
            &mut self.ys
        } else if row_sets <= 1 {
            return false;
        } else if self.us >= self.vs {
            &mut self.us
        } else {
            &mut self.vs
        };
        *extent = extent.div_ceil(2);
        true
    }

    fn piece_counts(&self, unit: &Tile, lanes: usize) -> PieceCounts {
        PieceCounts {
            u: unit.us.len().div_ceil(self.us),
            v: unit.vs.len().div_ceil(self.vs),
            x: unit.xs.len().div_ceil(lanes),
            y: unit.ys.len().div_ceil(self.ys),
        }
    }

    /// Returns the number of tasks in a `unit` of the parity method.
    pub fn task_count(&self, unit: &Tile, lanes: usize) -> usize {
        let PieceCounts { u, v, x, y } = self.piece_counts(unit, lanes);
        u * v * x * y
    }

    /// Returns the number of tasks in a `unit` of the shapes method: one for each `p` and each piece of the
    /// `q`.
    pub fn shape_task_count(&self, unit: FrameRows) -> usize {
        unit.ps.len() * unit.qs.len().div_ceil(self.vs)
    }

    /// Returns the tile of the task with this number in `unit`.
    ///
    /// Tasks are numbered so that those with the same plans come together. No plan depends on `x`, so that
    /// changes fastest. Next come the rows that the tabled colour streams, and then those that the probing
    /// colour streams, since its plans are the larger. Every plan depends on `y`, which changes slowest.
    pub fn task_tile(&self, part: &Part, unit: &Tile, lanes: usize, task: usize) -> Tile {
        let counts = self.piece_counts(unit, lanes);
        let x = task % counts.x;
        let rows = task / counts.x % (counts.u * counts.v);
        let y = task / (counts.x * counts.u * counts.v);
        // White streams `v`, and black streams the rows that `u` leaves.
        let (u, v) = match Colour::probing(part) {
            Colour::White => (rows % counts.u, rows / counts.u),
            Colour::Black => (rows / counts.v, rows % counts.v),
        };
        let piece = |range, size, index| pieces(range, size).nth(index).expect("a task of the unit");
        Tile {
            us: piece(&unit.us, self.us, u),
            vs: piece(&unit.vs, self.vs, v),
            xs: piece(&unit.xs, lanes, x),
            ys: piece(&unit.ys, self.ys, y),
        }
    }
}
