//! Fits a count into its memory cap: first the threads' working space, and then the plans.
//!
//! Cutting a plan into stretches costs far less speed than shrinking a task, so it comes first.

use super::{sliced::placements::CHUNK, table::cell::mapped_size, tuning::Tuning};
use crate::{
    Error,
    method::parity::{colour::Colour, cost, streamed::colour_plan_bytes},
    platform::resources::Resources,
    units::parity::{Part, Tiles},
};

/// Plans get at least one of this many shares of the memory.
const SHARES: u64 = 5;

/// How a count uses its memory.
pub(super) struct Budget {
    /// For each part.
    pub tunings: Vec<Tuning>,
    /// The bytes for all plans, and for those that no task is using.
    pub plans: u64,
    pub idle_plans: u64,
    /// A bound on everything.
    pub total: u64,
    /// The least cap that would cost no speed, if this one costs some.
    pub wanted: Option<u64>,
}

impl Budget {
    /// Each unit takes about these `seconds` on one core.
    ///
    /// # Errors
    /// If the memory is too little for the threads.
    pub fn new(tiles: &Tiles, seconds: &[f64], resources: &Resources) -> Result<Budget, Error> {
        /// Holds the plans that odd boards up to N = 21 use again and again.
        const LEAST_IDLE: u64 = 128 << 20;
        /// Longer tasks would leave threads idle at the end.
        const TASKS_PER_THREAD: f64 = 3.0;
        /// Parts with less than this share of the work are not worth more memory.
        const NOTICEABLE: f64 = 0.1;
        let (threads, lanes, all_seconds) =
            (resources.threads, resources.isa.bytes(), seconds.iter().sum::<f64>());
        let fastest = |part| {
            let tuning = Tuning::fastest(part, lanes, all_seconds / threads as f64 / TASKS_PER_THREAD);
            Needs { part, sides: tiles.sides, lanes, tuning }
        };
        let fastest: Vec<Needs> = tiles.parts.iter().map(fastest).collect();
        let mut least = fastest.clone();
        least.iter_mut().for_each(|needs| while needs.economise() {});
        let (base, workers) = (cost::base_memory(tiles), threads.min(tasks(tiles, &least)) as u64);
        let working = |needs: &[Needs]| workers * greatest(needs, Needs::thread);
        let enough =
            |working: u64, plans: u64| base + (working + plans).max(working.div_ceil(SHARES - 1) * SHARES);

        let needed = enough(working(&least), 0).max(base + SHARES * greatest(&least, Needs::one_lease));
        if resources.memory < needed {
            return Err(
                resources.too_little_memory(&format!("the parity method for N = {}", tiles.n), needed)
            );
        }
        let (available, mut fitted) = (resources.memory - base, fastest.clone());
        for needs in &mut fitted {
            while workers * needs.thread() > available / SHARES * (SHARES - 1) && needs.tuning.shrink() {}
        }
        let room = available.saturating_sub(working(&fitted));
        for needs in &mut fitted {
            while needs.plans(threads) > room && needs.economise() {}
        }

        let slowed = |part: usize| fitted[part].tuning != fastest[part].tuning;
        let slowed_seconds: f64 = tiles
            .list
            .iter()
            .zip(seconds)
            .filter(|(unit, _)| slowed(unit.part))
            .map(|(_, seconds)| seconds)
            .sum();
        let wanted = (slowed_seconds > NOTICEABLE * all_seconds)
            .then(|| enough(working(&fastest), greatest(&fastest, |needs| needs.plans(threads))));
        let working = greatest(&fitted, Needs::thread) * workers.min(tasks(tiles, &fitted) as u64);
        // A stretch that is kept need not be built again.
        let idle = |needs: &Needs| {
            if needs.is_cut() { needs.task_plans().iter().sum() } else { needs.plans(1) - needs.one_lease() }
        };
        let idle_plans = greatest(&fitted, idle).max(LEAST_IDLE);
        let plans = (greatest(&fitted, |needs| needs.plans(threads)) + idle_plans).min(available - working);
        let tunings = fitted.into_iter().map(|needs| needs.tuning).collect();
        Ok(Budget { tunings, plans, idle_plans, total: base + working + plans, wanted })
    }
}

fn greatest<'a>(needs: &[Needs<'a>], bytes: impl Fn(&Needs<'a>) -> u64) -> u64 {
    needs.iter().map(bytes).max().unwrap_or(0)
}

fn tasks(tiles: &Tiles, needs: &[Needs]) -> usize {
    let first_cases = tiles.list.iter().filter(|unit| unit.case == 0);
    first_cases.map(|unit| needs[unit.part].tuning.tasks(&unit.tile, needs[unit.part].lanes)).sum()
}

/// Bounds on the bytes that the tasks of one part need.
#[derive(Clone)]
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

    fn is_cut(&self) -> bool {
        self.tuning.stretches != [1; 2]
    }

    /// A stretch of white's plans, and one of black's, were they all even.
    fn stretch_bytes(&self) -> [u64; 2] {
        let whole = self.task_plans();
        [0, 1].map(|colour| whole[colour] / u64::from(self.tuning.stretches[colour]))
    }

    /// The most plans that a task has at once.
    fn one_lease(&self) -> u64 {
        let [white, black] = self.stretch_bytes();
        if self.is_cut() { 2 * white.max(black) } else { white + black }
    }

    /// Takes the next step to smaller plans. False if there is none.
    fn economise(&mut self) -> bool {
        let [white, black] = self.stretch_bytes();
        let larger = if white >= black { Colour::White } else { Colour::Black };
        white.max(black) > 0 && self.tuning.cut(self.part, larger) || self.tuning.shrink()
    }

    /// The plans that keep `threads` busy, even if no two units share any.
    fn plans(&self, threads: usize) -> u64 {
        if self.is_cut() {
            // The cache goes by a stretch's real size once it is built, which is about half the bound.
            return self.one_lease() + (threads as u64 - 1) * self.one_lease() / 4;
        }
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
        let Needs { part, lanes, ref tuning, .. } = *self;
        let sliced = self.planned().map(|colour| colour.queens(part).0).max().unwrap_or(0);
        let lists = cost::placements(part.n, sliced, sliced) * lanes as f64 * PER_PLACEMENT;
        let (sliced_sets, streamed_sets) = if Colour::probing(part) == Colour::White {
            (tuning.us, tuning.vs)
        } else {
            (tuning.vs, tuning.us)
        };
        // A table of the widest cells is for half of the sliced row sets.
        let widest_slab = streamed_sets * tuning.ys * lanes * size_of::<u32>();
        let tables = mapped_size(sliced_sets.div_ceil(2) * widest_slab) + mapped_size(widest_slab);
        let weights = 2 * tuning.us * tuning.ys * lanes;
        let builder = 256 * tuning.ys;
        let slots_and_stacks = 4096 * lanes + (320 << 10);
        let side = part.n.div_ceil(2) as usize;
        let sparse_stack = side * side * CHUNK * 3 * size_of::<u32>();
        lists as u64 + (tables + weights + builder + slots_and_stacks + sparse_stack) as u64
    }
}
