//! Fits a count into its memory cap, by choosing a tuning for each part of the sum.
//!
//! The parity method adds up white's placements times black's, over the ways to share out the rows and
//! columns. A *part* is the terms with one number of queens of each colour. Its *tuning* says how large a
//! *task* is, which is what one thread counts at a time, and how its plans are cut. `parity/mod.rs` has a
//! glossary of the other terms.
//!
//! The memory goes to the threads' working space, and to the *plans*: the lists of the placements on one of a
//! colour's two quarters of the board, which the threads share. `needs` predicts both. Each part starts from
//! its fastest tuning, and then:
//!
//! 1. Its teams and then its tasks shrink until the working space leaves a fifth of the memory for plans.
//! 2. Its plans are reduced until they fit in what is left. They are first cut into stretches, which are used
//!    one at a time, since that costs far less speed than shrinking the tasks further.

use super::{
    needs::{Needs, UnitKind},
    tuning::Tuning,
};
use crate::{
    error::Error,
    method::parity::{cost, shapes::Colours},
    platform::resources::Resources,
    units::{
        Method,
        parity::{Shapes, Tiles},
    },
};

/// The number of equal shares into which we divide the memory that is left after the base.
const SHARES: u64 = 5;
/// The most shares that the working space may take. Plans get the rest.
const WORKING_SHARES: u64 = SHARES - 1;

/// How a count uses its memory. All sizes are in bytes.
pub(super) struct Budget {
    /// The tuning of each part.
    pub tunings: Vec<Tuning>,
    /// The most memory for all the plans in the cache.
    pub plans: u64,
    /// The most memory for the plans that no task is using.
    pub idle_plans: u64,
    /// A bound on the memory of the whole count, according to the model in `needs`.
    pub total: u64,
    /// The least cap that would cost no speed, if the present one costs some.
    pub cap_for_full_speed: Option<u64>,
}

impl Budget {
    /// Fits a count by the parity method, for vectors of this many `lanes`. Each unit takes about its
    /// `seconds` on one core.
    ///
    /// # Errors
    /// Fails if the memory cap is too low for this many threads.
    pub fn for_tiles(
        tiles: &Tiles,
        seconds: &[f64],
        lanes: usize,
        resources: &Resources,
    ) -> Result<Budget, Error> {
        /// Fewer and longer tasks would leave threads idle at the end.
        const TASKS_PER_THREAD: f64 = 3.0;
        let longest_task = seconds.iter().sum::<f64>() / resources.threads as f64 / TASKS_PER_THREAD;
        let fastest = |part| Needs {
            part,
            units: UnitKind::Tiles(tiles.tile_sizes),
            lanes,
            tuning: Tuning::fastest(part, lanes, longest_task),
        };
        let task_count = |needs: &[Needs]| {
            // The cases of one tile are counted by the same tasks.
            let first_cases = tiles.list.iter().filter(|unit| unit.case == 0);
            first_cases.map(|unit| needs[unit.part].tuning.task_count(&unit.tile, lanes)).sum()
        };
        let workload = Workload {
            method: Method::Parity,
            n: tiles.n,
            fastest: tiles.parts.iter().map(fastest).collect(),
            unit_parts: tiles.list.iter().map(|unit| unit.part).collect(),
            unit_seconds: seconds,
            base: cost::base_memory(&tiles.parts, tiles.list.len()),
            task_count: &task_count,
        };
        workload.fit(resources)
    }

    /// Fits a count by the shapes method, for vectors of this many `lanes`. Each unit takes about its
    /// `seconds` on one core.
    ///
    /// # Errors
    /// Fails if the memory cap is too low for this many threads.
    pub fn for_shapes(
        shapes: &Shapes,
        seconds: &[f64],
        lanes: usize,
        resources: &Resources,
    ) -> Result<Budget, Error> {
        let colours: Vec<Colours> =
            shapes.parts.iter().map(|part| Colours::new(part, [&part.xs, &part.ys])).collect();
        let fastest = |(part, colours)| Needs {
            part,
            units: UnitKind::Shapes(colours),
            lanes,
            tuning: Tuning::for_shapes(part),
        };
        let task_count = |needs: &[Needs]| {
            let units = shapes.list.iter().enumerate();
            units.map(|(index, unit)| needs[unit.part].tuning.shape_task_count(shapes.get(index))).sum()
        };
        let workload = Workload {
            method: Method::Shapes,
            n: shapes.n,
            fastest: shapes.parts.iter().zip(&colours).map(fastest).collect(),
            unit_parts: shapes.list.iter().map(|unit| unit.part).collect(),
            unit_seconds: seconds,
            base: cost::base_memory(&shapes.parts, shapes.list.len()),
            task_count: &task_count,
        };
        workload.fit(resources)
    }
}

/// What we need to know of a count, by either method, to fit it into a cap.
struct Workload<'a> {
    method: Method,
    n: u32,
    /// The needs of each part with its fastest tuning.
    fastest: Vec<Needs<'a>>,
    /// The index of each unit's part.
    unit_parts: Vec<usize>,
    /// The seconds that each unit takes on one core.
    unit_seconds: &'a [f64],
    /// The bytes that the count takes before any task has begun.
    base: u64,
    /// Returns the number of tasks in the whole count, given the tuning of each part.
    task_count: &'a dyn Fn(&[Needs]) -> usize,
}

impl Workload<'_> {
    /// Chooses the tunings, by the two steps of the module's comment.
    fn fit(&self, resources: &Resources) -> Result<Budget, Error> {
        /// The least memory for idle plans. It holds those that odd boards up to N = 21 use again and again.
        const LEAST_IDLE_PLANS: u64 = 128 << 20;
        let threads = resources.threads;

        // The most frugal tunings decide whether the count can run at all.
        let mut frugal = self.fastest.clone();
        for needs in &mut frugal {
            while needs.reduce_plans() {}
            needs.tuning.team = 1;
        }
        // A thread that gets no task takes no working space.
        let workers = threads.min((self.task_count)(&frugal)) as u64;
        let working_space = |parts: &[Needs]| workers * greatest(parts, Needs::thread_bytes);
        let busy_plans = |parts: &[Needs]| greatest(parts, |needs| needs.busy_plan_bytes(threads));
        // The one share that plans are sure to get must hold the plans of one task.
        let cap_for_one_lease = self.base + SHARES * greatest(&frugal, Needs::lease_bytes);
        let least_cap = self.cap_for(working_space(&frugal), 0).max(cap_for_one_lease);
        if resources.memory < least_cap {
            let what = format!("the {} method for N = {}", self.method, self.n);
            return Err(resources.too_little_memory(&what, least_cap));
        }

        let available = resources.memory - self.base;
        let room_for_working_space = available / SHARES * WORKING_SHARES;
        let mut fitted = self.fastest.clone();
        for needs in &mut fitted {
            while workers * needs.thread_bytes() > room_for_working_space
                && needs.tuning.shrink_working_space()
            {}
        }
        let room_for_plans = available.saturating_sub(working_space(&fitted));
        for needs in &mut fitted {
            while needs.busy_plan_bytes(threads) > room_for_plans && needs.reduce_plans() {}
        }

        let cap_for_full_speed = self
            .is_noticeably_slower(&fitted)
            .then(|| self.cap_for(working_space(&self.fastest), busy_plans(&self.fastest)));
        let busy_workers = workers.min((self.task_count)(&fitted) as u64);
        let working = busy_workers * greatest(&fitted, Needs::thread_bytes);
        let idle_plans = greatest(&fitted, Needs::idle_plan_bytes).max(LEAST_IDLE_PLANS);
        let plans = (busy_plans(&fitted) + idle_plans).min(available - working);
        Ok(Budget {
            tunings: fitted.into_iter().map(|needs| needs.tuning).collect(),
            plans,
            idle_plans,
            total: self.base + working + plans,
            cap_for_full_speed,
        })
    }

    /// Returns the least cap that has room for these bytes of `working_space` and `plans`, and in which the
    /// working space keeps within its shares.
    fn cap_for(&self, working_space: u64, plans: u64) -> u64 {
        let to_keep_within_shares = working_space.div_ceil(WORKING_SHARES) * SHARES;
        self.base + (working_space + plans).max(to_keep_within_shares)
    }

    /// Returns whether enough of the work has lost its fastest tuning that more memory would be worth having.
    fn is_noticeably_slower(&self, fitted: &[Needs]) -> bool {
        /// The fraction of the work that must be slowed.
        const NOTICEABLE: f64 = 0.1;
        let is_slowed = |part: usize| fitted[part].tuning != self.fastest[part].tuning;
        let units = self.unit_parts.iter().zip(self.unit_seconds);
        let slowed: f64 = units.filter(|&(&part, _)| is_slowed(part)).map(|(_, seconds)| seconds).sum();
        slowed > NOTICEABLE * self.unit_seconds.iter().sum::<f64>()
    }
}

/// Returns the most `bytes` that any of the `parts` needs.
fn greatest<'a>(parts: &[Needs<'a>], bytes: impl Fn(&Needs<'a>) -> u64) -> u64 {
    parts.iter().map(bytes).max().unwrap_or(0)
}
