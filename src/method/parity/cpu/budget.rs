//! Fits a count into its memory cap: half for the threads' working space, and half for plans.

use super::tuning::Tuning;
use crate::{
    Error,
    method::{
        backend::Resources,
        parity::{colour::Colour, cost, streamed::colour_plan_bytes},
    },
    units::parity::{Part, Tiles},
};

/// How a count uses its memory.
pub(super) struct Budget {
    /// For each part.
    pub tunings: Vec<Tuning>,
    /// The bytes for all plans, and for those that no task is using.
    pub plans: u64,
    pub idle_plans: u64,
    /// A bound on everything.
    pub total: u64,
}

impl Budget {
    /// The count takes about these `seconds` on one core.
    ///
    /// # Errors
    /// If the memory is too little for the threads.
    pub fn new(tiles: &Tiles, seconds: f64, resources: &Resources) -> Result<Budget, Error> {
        /// Holds the plans that odd boards up to N = 21 use again and again.
        const LEAST_IDLE: u64 = 128 << 20;
        /// Longer tasks would leave threads idle at the end.
        const TASKS_PER_THREAD: f64 = 3.0;
        let (&Resources { threads, memory, .. }, lanes) = (resources, resources.isa.bytes());
        let base = cost::base_memory(tiles);
        let half = memory.saturating_sub(base) / 2;
        let fit = |part| {
            let tuning = Tuning::fastest(part, lanes, seconds / threads as f64 / TASKS_PER_THREAD);
            let mut needs = Needs { part, sides: tiles.sides, lanes, tuning };
            while (needs.thread() * threads as u64).max(needs.plans(threads)) > half && needs.tuning.shrink()
            {
            }
            needs
        };
        let needs: Vec<Needs> = tiles.parts.iter().map(fit).collect();

        let greatest = |bytes: &dyn Fn(&Needs) -> u64| needs.iter().map(bytes).max().unwrap_or(0);
        let tasks: usize = tiles
            .list
            .iter()
            .filter(|unit| unit.case == 0)
            .map(|unit| needs[unit.part].tuning.tasks(&unit.tile, lanes))
            .sum();
        let working = greatest(&|needs| needs.thread()) * threads.min(tasks) as u64;
        let needed = base + 2 * working.max(greatest(&|needs| needs.task_plans().iter().sum()));
        if memory < needed {
            return Err(Error::unsupported(format!(
                "the parity method needs at least {} MiB for N = {} with {threads} thread(s), and the memory cap is {} MiB; \
                 raise the cap or use fewer threads",
                needed.div_ceil(1 << 20),
                tiles.n,
                memory >> 20
            )));
        }
        let idle_plans =
            greatest(&|needs| needs.plans(1) - needs.task_plans().iter().sum::<u64>()).max(LEAST_IDLE);
        let plans = (greatest(&|needs| needs.plans(threads)) + idle_plans).min(memory - base - working);
        let tunings = needs.into_iter().map(|needs| needs.tuning).collect();
        Ok(Budget { tunings, plans, idle_plans, total: base + working + plans })
    }
}

/// Bounds on the bytes that the tasks of one part need.
struct Needs<'a> {
    part: &'a Part,
    sides: [usize; 3],
    lanes: usize,
    tuning: Tuning,
}

impl Needs<'_> {
    /// The colours that have plans.
    fn planned(&self) -> impl Iterator<Item = Colour> {
        [Colour::White, Colour::Black].into_iter().filter(|&colour| !self.tuning.is_sparse(self.part, colour))
    }

    /// One task's plans, for white and for black.
    fn task_plans(&self) -> [u64; 2] {
        let Needs { part, tuning, .. } = self;
        let mut bytes = [0; 2];
        for colour in self.planned() {
            let row_sets = if colour == Colour::White { tuning.vs } else { tuning.us };
            bytes[colour as usize] = colour_plan_bytes(part, colour, tuning.suffix, row_sets, tuning.ys);
        }
        bytes
    }

    /// The plans that keep `threads` busy, even if no two units share any.
    fn plans(&self, threads: usize) -> u64 {
        let Needs { part, sides: [us, vs, xs], lanes, ref tuning } = *self;
        let cuts = [vs.min(part.vs.len()).div_ceil(tuning.vs), us.min(part.us.len()).div_ceil(tuning.us)];
        let blocks = xs.min(part.xs.len()).div_ceil(lanes);
        let bytes = self.task_plans();
        let (outer, inner) = (Colour::probing(part) as usize, Colour::probing(part).other() as usize);
        let in_use = |tasks_sharing: usize| (threads - 1).div_ceil(tasks_sharing) as u64 + 1;
        let per_outer = blocks * cuts[inner];
        bytes[outer] * in_use(per_outer) + bytes[inner] * cuts[inner] as u64 * in_use(per_outer * cuts[outer])
    }

    /// One thread's working space.
    fn thread(&self) -> u64 {
        /// A placement's survivors at each depth, its bits in layers, and a margin.
        const PER_PLACEMENT: f64 = 80.0;
        const WIDEST_CELL: usize = 4;
        let Needs { part, lanes, ref tuning, .. } = *self;
        let sliced = self.planned().map(|colour| colour.queens(part).0).max().unwrap_or(0);
        let lists = cost::placements(part.n, sliced, sliced) * lanes as f64 * PER_PLACEMENT;
        let tables = (tuning.us * tuning.vs + tuning.us.max(tuning.vs)) * tuning.ys * lanes * WIDEST_CELL;
        let weights = 2 * tuning.us * tuning.ys * lanes;
        let builder = 256 * tuning.ys;
        let slots_and_stacks = 4096 * lanes + (320 << 10);
        lists as u64 + (tables + weights + builder + slots_and_stacks) as u64
    }
}
