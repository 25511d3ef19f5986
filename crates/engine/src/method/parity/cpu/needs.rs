//! Predicts how much memory the tasks of one part need, so that `budget` can fit a count into its cap.
//!
//! # What a task does
//!
//! The parity method (docs/methods.md) counts the queens on white squares and those on black squares apart,
//! and multiplies the two counts. It does so for every way to share out the lines: white takes the even rows
//! `u`, the odd rows `v`, the even columns `x` and the odd columns `y`, and black takes the rest. The sum is
//! cut into *parts* by the sizes of those sets, a part into *units*, and a unit into *tasks* for the threads.
//! A [`Tuning`] says how many `u`, `v` and `y` a task takes. It takes one `x` for each *lane*, or byte of a
//! vector.
//!
//! A colour's squares form two *quarters* of the board, and its count is the number of pairs of placements,
//! one on each, that share no diagonal. Finding them is the *join*:
//!
//! - The *dense* join turns the placements on one quarter, the *sliced* one, into bits of vectors, and tests
//!   those on the other, *streamed* quarter against them one by one.
//! - The *sparse* join searches on from each sliced placement instead. It serves a colour with so many queens
//!   that almost no pairs fit.
//!
//! One colour is joined first, into a table of *cells*, and is called the *tabled* colour. The other,
//! *probing* colour is then multiplied by that table. The shapes method counts the same sum, but joins each
//! colour only once for all the shifts and reflections of its lines. There the tabled colour is the *heavy*
//! one, which has more queens, and the other is *light*. `parity/mod.rs` has the full glossary.
//!
//! # What it needs
//!
//! The memory goes to two things:
//!
//! - **Plans**, which list the placements on a streamed quarter. The threads share them through a cache, from
//!   which a task takes a *lease*. A plan that is too large is cut into *stretches*, which are used one at a
//!   time.
//! - **Working space**, which each thread has to itself: the table, and the lists of sliced placements. The
//!   dense join needs a list for each member of a *team*: the sliced row sets that go through a plan together.
//!
//! The formulas are of three kinds:
//!
//! | Kind | Meaning |
//! |---|---|
//! | Bound | It follows from the sizes of the arrays, or from the order of the tasks. |
//! | Model | It rests on [`cost::placements`], which takes attacks to be independent, and errs high. |
//! | Fitted | It is a round figure or a margin, which was chosen and not derived. |
//!
//! No count depends on these figures. One that is too high costs speed or refuses a cap that would do, and
//! one that is too low lets a count pass its cap or makes threads wait for the cache.

use super::{
    shapes::piles::light_stride,
    sliced::placements::{BYTES_PER_PLACEMENT, CHUNK},
    table::cell::mapped_size,
    tuning::Tuning,
};
use crate::{
    method::parity::{colour::Colour, cost, shapes::Colours, streamed::colour_plan_bytes},
    units::parity::Part,
};

/// The bytes of a cell of the widest kind.
const WIDEST_CELL: usize = size_of::<u32>();

/// The bytes that we allow a thread for each streamed set of columns, in lists such as those of its plan
/// builder. This is fitted.
const BYTES_PER_COLUMN_SET: usize = 256;

/// What the memory of the tasks of one part depends on.
#[derive(Clone)]
pub(super) struct Needs<'a> {
    pub part: &'a Part,
    pub units: UnitKind<'a>,
    /// The number of bytes in a vector.
    pub lanes: usize,
    pub tuning: Tuning,
}

/// The kind of units that a part is cut into, with the size of the largest.
#[derive(Clone, Copy)]
pub(super) enum UnitKind<'a> {
    /// The parity method's units, which have at most this many `u`, `v` and `x`.
    Tiles([usize; 3]),
    /// The shapes method's units, which have at most these columns.
    Shapes(&'a Colours),
}

impl Needs<'_> {
    /// Takes one step towards smaller plans, and returns false if there is none left.
    ///
    /// It cuts the larger colour's plans into more stretches if it can, since that costs far less speed than
    /// the other way, which is to shrink the tasks.
    pub fn reduce_plans(&mut self) -> bool {
        let [white, black] = self.mean_stretch_bytes();
        let larger = if white >= black { Colour::White } else { Colour::Black };
        let streamed_columns = match self.units {
            UnitKind::Tiles(_) => self.part.lines().1,
            UnitKind::Shapes(colours) => colours.columns_of(self.part, larger).lines,
        };
        let (_, streamed_queens) = larger.queens(self.part);
        let has_plans = white.max(black) > 0;
        if has_plans && self.tuning.cut_plans_finer(larger, streamed_columns, streamed_queens) {
            return true;
        }
        self.tuning.shrink_tasks()
    }

    /// Returns the colours that take the dense join. The sparse join needs no plan.
    fn colours_with_plans(&self) -> impl Iterator<Item = Colour> {
        [Colour::White, Colour::Black].into_iter().filter(|&colour| !self.tuning.is_sparse(self.part, colour))
    }

    /// Returns whether the plans of either colour are cut into stretches.
    fn has_stretches(&self) -> bool {
        self.tuning.stretches != [1; 2]
    }

    /// Returns the bytes of one task's whole plans, for white and for black.
    ///
    /// This is a model: the expected number of placements on the task's streamed row sets and column sets,
    /// times the bytes of each. All the other figures for plans are multiples of it.
    fn task_plan_bytes(&self) -> [u64; 2] {
        let Needs { part, tuning, .. } = self;
        let mut bytes = [0; 2];
        for colour in self.colours_with_plans() {
            bytes[colour as usize] = match self.units {
                UnitKind::Tiles(_) => {
                    // White streams the rows `v`, and black the rows that `u` leaves.
                    let row_sets = if colour == Colour::White { tuning.vs } else { tuning.us };
                    colour_plan_bytes(part, colour, tuning.suffix, row_sets, tuning.ys)
                }
                UnitKind::Shapes(colours) => colours.plan_bytes(part, colour, tuning.suffix, tuning.vs),
            };
        }
        bytes
    }

    /// Returns the bytes of an average stretch of one task's plans, for white and for black.
    fn mean_stretch_bytes(&self) -> [u64; 2] {
        let whole = self.task_plan_bytes();
        [0, 1].map(|colour| whole[colour] / u64::from(self.tuning.stretches[colour]))
    }

    /// Returns the most bytes of plans that one task holds at once.
    ///
    /// If no plan is cut, a task holds both colours' plans from start to end. Otherwise it holds one stretch
    /// of one colour at a time.
    pub fn lease_bytes(&self) -> u64 {
        /// The largest stretch as a multiple of the average. This is fitted. Stretches differ because queens
        /// near an edge leave more placements than central ones.
        const UNEVENNESS: u64 = 2;
        let [white, black] = self.mean_stretch_bytes();
        if self.has_stretches() { UNEVENNESS * white.max(black) } else { white + black }
    }

    /// Returns the bytes of plans that keep this many `threads` busy, even if no two units share a plan.
    pub fn busy_plan_bytes(&self, threads: usize) -> u64 {
        if self.has_stretches() {
            return self.busy_stretch_bytes(threads);
        }
        match self.units {
            UnitKind::Tiles(unit_size) => self.busy_tile_plan_bytes(unit_size, threads),
            UnitKind::Shapes(_) => self.busy_shape_plan_bytes(threads),
        }
    }

    /// Returns the bytes that keep `threads` busy when plans are cut, so that each may hold a different
    /// stretch.
    ///
    /// This is fitted. One thread needs room for a full lease, to build its stretch in. The cache charges a
    /// built stretch at its real size, which is about half of what the model says. A lease is two average
    /// stretches by the model, so each other thread needs a quarter of a lease.
    fn busy_stretch_bytes(&self, threads: usize) -> u64 {
        let lease = self.lease_bytes();
        lease + (threads as u64 - 1) * lease / 4
    }

    /// Returns the bytes of whole plans that keep `threads` busy in the parity method.
    ///
    /// The number of plans is a bound, if the threads work on consecutive tasks of full-sized units.
    /// [`Tuning::task_tile`] orders the tasks of a unit like these loops:
    ///
    /// ```text
    /// for each piece of the probing colour's streamed rows:        one probing plan
    ///     for each piece of the tabled colour's streamed rows:     one tabled plan, needed again next time
    ///         for each vector of x:                                one task
    /// ```
    ///
    /// So each probing plan serves one streak of tasks, while all the tabled plans must stay until the outer
    /// loop ends.
    fn busy_tile_plan_bytes(&self, [us, vs, xs]: [usize; 3], threads: usize) -> u64 {
        let Needs { part, lanes, ref tuning, .. } = *self;
        let white_pieces = vs.min(part.vs.len()).div_ceil(tuning.vs);
        let black_pieces = us.min(part.us.len()).div_ceil(tuning.us);
        let x_pieces = xs.min(part.xs.len()).div_ceil(lanes);
        let row_pieces = [white_pieces, black_pieces];
        let probing = Colour::probing(part) as usize;
        let tabled = Colour::probing(part).other() as usize;

        // The first thread may have the last task of a streak. The others then fill as many more as they
        // need.
        let streaks_under_way = |streak: usize| 1 + (threads - 1).div_ceil(streak) as u64;
        let tasks_per_probing_plan = x_pieces * row_pieces[tabled];
        let tasks_per_outer_loop = tasks_per_probing_plan * row_pieces[probing];
        let probing_plans = streaks_under_way(tasks_per_probing_plan);
        let tabled_plans = row_pieces[tabled] as u64 * streaks_under_way(tasks_per_outer_loop);

        let bytes = self.task_plan_bytes();
        probing_plans * bytes[probing] + tabled_plans * bytes[tabled]
    }

    /// Returns the bytes of whole plans that keep `threads` busy in the shapes method: those of one unit,
    /// times the units under way. Both of its constants are fitted.
    fn busy_shape_plan_bytes(&self, threads: usize) -> u64 {
        /// The threads that one unit's worth of plans keeps busy. A unit has some seven tasks, which share
        /// its plans. Units overlap where one ends and the next begins, but the model leaves room for that:
        /// real plans take only about half of what it says.
        const THREADS_PER_UNIT: usize = 7;
        /// The heavy colour's rows can lie on the board in several places, each of which leaves the light
        /// colour other rows, with plans of their own. There are two such shifts on average.
        const LIGHT_SHIFTS: u64 = 2;
        let bytes = self.task_plan_bytes();
        let heavy = Colour::heavy(self.part);
        let per_unit = bytes[heavy as usize] + LIGHT_SHIFTS * bytes[heavy.other() as usize];
        per_unit * threads.div_ceil(THREADS_PER_UNIT) as u64
    }

    /// Returns the bytes of plans that are worth keeping while no task uses them. This is a model.
    pub fn idle_plan_bytes(&self) -> u64 {
        match self.units {
            // These are the tabled colour's other plans, which a lone thread will come back to.
            UnitKind::Tiles(_) if !self.has_stretches() => self.busy_plan_bytes(1) - self.lease_bytes(),
            // The next task is likely to have the same plans, and a stretch that is kept need not be built
            // again.
            _ => self.task_plan_bytes().iter().sum(),
        }
    }

    /// Returns the bytes of one thread's working space.
    pub fn thread_bytes(&self) -> u64 {
        /// The vectors in which the dense join notes which sliced placements each square, or pair of squares,
        /// of the streamed quarter leaves alone. This is a bound: the arrays in `sliced/slots.rs` hold 6 ×
        /// (256 + 554) = 4,860 vectors.
        const SLOT_VECTORS: usize = 4860;
        /// The small buffers. The largest is the stack on which sliced placements are listed, which has a
        /// list for each of up to 16 rows, each of 784 placements of 12 bytes, or 147 KiB in all. The rest is
        /// fitted.
        const SMALL_BUFFERS: usize = 320 << 10;
        let tables = match self.units {
            UnitKind::Tiles(_) => self.tile_table_bytes(),
            UnitKind::Shapes(colours) => self.shape_table_bytes(colours),
        };
        let buffers = SLOT_VECTORS * self.lanes + SMALL_BUFFERS + self.sparse_stack_bytes();
        self.sliced_list_bytes() + (tables + buffers) as u64
    }

    /// Returns the bytes in which the dense join holds the sliced placements of one team of row sets, for all
    /// their lanes.
    ///
    /// The number of placements is a model: each lane has those of q queens on q given rows and q given
    /// columns. The colours take turns in the same lists, so the one with more sliced queens decides.
    fn sliced_list_bytes(&self) -> u64 {
        /// This is fitted. A placement takes 12 bytes in the full list, and 8 as bits in a layer. Each queen
        /// of a prefix has a further list of those that she leaves, which is at most as long. The rest is a
        /// margin.
        const BYTES_WITH_COPIES: f64 = 80.0;
        let sliced_queens = |colour: Colour| {
            let (sliced, _streamed) = colour.queens(self.part);
            sliced
        };
        let queens = self.colours_with_plans().map(sliced_queens).max().unwrap_or(0);
        let per_lane = cost::placements(self.part.n, queens, queens);
        (per_lane * (self.tuning.team * self.lanes) as f64 * BYTES_WITH_COPIES) as u64
    }

    /// Returns a bound on the placements in the sparse join's stack, in bytes.
    ///
    /// The stack has a list for each row of a quarter. A list holds the children of one chunk of placements,
    /// each of which has at most one child for each column.
    fn sparse_stack_bytes(&self) -> usize {
        let quarter_lines = self.part.n.div_ceil(2) as usize;
        let longest_list = CHUNK * quarter_lines;
        quarter_lines * longest_list * BYTES_PER_PLACEMENT
    }

    /// Returns the bytes of a thread's cells and weights in the parity method. All but the last term are
    /// bounds.
    ///
    /// A *slab* has the cells of one of the probing colour's sliced row sets: one for each streamed row set,
    /// `y` and lane. The sum has four terms:
    ///
    /// | Term | Size |
    /// |---|---|
    /// | The table | A slab of 16-bit cells for each sliced row set, or one of 32-bit cells for every other |
    /// | The slabs that a join counts into | One slab of 32-bit cells for each row set of a team |
    /// | The weights, which say how many symmetric terms each cell stands for | Two bytes for each `u`, `y` and lane |
    /// | Lists by column set | [`BYTES_PER_COLUMN_SET`] for each `y` |
    ///
    /// The first two are mapped from the system, which rounds them up to [`mapped_size`].
    fn tile_table_bytes(&self) -> usize {
        let Needs { part, lanes, ref tuning, .. } = *self;
        let (sliced_row_sets, streamed_row_sets) = match Colour::probing(part) {
            Colour::White => (tuning.us, tuning.vs),
            Colour::Black => (tuning.vs, tuning.us),
        };
        let slab = streamed_row_sets * tuning.ys * lanes * WIDEST_CELL;
        // With 32-bit cells, a task takes half of its sliced row sets at a time. The whole table in 16-bit
        // cells is no larger.
        let table = sliced_row_sets.div_ceil(2) * slab;
        // Each `u` has at most a byte for each `y` and lane. The list grows by doubling, so it may take twice
        // that.
        let weights = 2 * tuning.us * tuning.ys * lanes;
        mapped_size(table) + mapped_size(tuning.team * slab) + weights + BYTES_PER_COLUMN_SET * tuning.ys
    }

    /// Returns the bytes of a thread's cells in the shapes method.
    ///
    /// Cells are kept in *piles*. A pile has a cell for each of the task's streamed row sets, rounded up to a
    /// power of two. The sum has three terms, of which the first two are bounds:
    ///
    /// | Term | Size |
    /// |---|---|
    /// | The heavy colour's table | A pile for each pair of a sliced and a streamed column set that it joins |
    /// | Buffers: a slab for each member of a team to count into, and the light colour's piles | A pile for each streamed column set and lane, with the padding of [`light_stride`] |
    /// | Lists by column set | A fitted number of bytes for each streamed column set |
    fn shape_table_bytes(&self, Colours { heavy, light }: &Colours) -> usize {
        /// The allowance for each column set is larger here, where a thread also lists where each shape is.
        const BYTES_PER_SET_WITH_SHAPES: usize = 4 * BYTES_PER_COLUMN_SET;
        // With 32-bit cells, a task takes half of its streamed row sets at a time. A whole pile of 16-bit
        // cells is no larger.
        let pile = self.tuning.vs.div_ceil(2).next_power_of_two() * WIDEST_CELL;
        let table = heavy.pairs() * pile;
        // A colour's column sets are joined in two blocks (`parity/shapes/columns.rs`), one after the other,
        // so the buffers hold one block at a time. We size them for the first.
        let column_sets = heavy.column_blocks[0].sets.len().max(light.column_blocks[0].sets.len());
        let buffer = column_sets * light_stride(self.lanes) * pile;
        let buffers = mapped_size(self.tuning.team * buffer) + mapped_size(buffer);
        mapped_size(table) + buffers + BYTES_PER_SET_WITH_SHAPES * column_sets
    }
}
