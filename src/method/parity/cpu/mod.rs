//! The parity method: Q(N) as a sum of products of white and black placements, each of which is a
//! join of two quarters. docs/methods.md has the mathematics.
//!
//! `part` and `units` define what is summed, `join` counts one tile of it, and `tuning` decides how
//! large the tiles are.

mod dense_join;
pub(super) mod join;
pub(super) mod sliced;
mod sparse_join;
mod table;
#[cfg(test)]
mod tests;
pub(super) mod tuning;

use std::sync::Mutex;

use super::{cost as model, reference as scalar, streamed::cache::Shelf};
use crate::{
    Cancel, Error,
    method::{Counter, Rank, Work, timed},
    platform::{
        simd::{Isa, Simd, with_simd},
        threads::lock,
    },
    units::{
        parity as units,
        parity::{
            Unit,
            part::{Part, Tile},
        },
    },
};
use join::{Job, Joiner, Widths};
use tuning::{Means, Tuning};

/// The sum for a whole board, or for one row set.
pub(crate) struct Parity {
    isa: Isa,
    parts: Vec<Part>,
    units: Vec<Unit>,
    /// For each part.
    tunings: Vec<Tuning>,
    /// For each part, the widest cells that any of its tiles has needed.
    widths: Vec<Mutex<Widths>>,
    shelf: Shelf,
    memory: u64,
}

impl Parity {
    /// # Errors
    /// If `memory` is too little for `threads`.
    pub fn new(n: u32, row_set: Option<u32>, isa: Isa, threads: usize, memory: u64) -> Result<Parity, Error> {
        /// The program, its stacks and the lists of sets.
        const BASE: u64 = 16 << 20;
        /// A unit here, and what the scheduler and the checkpoint keep about it.
        const PER_UNIT: u64 = 256;
        /// Holds the plans that odd boards up to N = 21 use again and again.
        const LEAST_IDLE: u64 = 128 << 20;
        const TASKS_PER_THREAD: f64 = 3.0;
        let parts =
            row_set.map_or_else(|| Part::all(n), |mask| Part::of_row_set(n, mask).into_iter().collect());
        let units = units::units(&parts);
        let base = BASE + PER_UNIT * units.len() as u64;
        let seconds: f64 = units.iter().map(|unit| cost(&parts[unit.part], unit)).sum();
        let means = Means {
            threads,
            lanes: isa.bytes(),
            half_memory: memory.saturating_sub(base) / 2,
            longest_task: seconds / threads as f64 / TASKS_PER_THREAD,
        };
        let tunings: Vec<Tuning> = parts.iter().map(|part| Tuning::fit(part, means)).collect();

        let greatest = |bytes: &dyn Fn(&Part, &Tuning) -> u64| {
            parts.iter().zip(&tunings).map(|(part, tuning)| bytes(part, tuning)).max().unwrap_or(0)
        };
        let tasks: usize = units.iter().map(|unit| tunings[unit.part].tasks(&unit.tile, means.lanes)).sum();
        let working = greatest(&|part, tuning| model::thread_bytes(part, tuning, means.lanes))
            * threads.min(tasks) as u64;
        let one_task = greatest(&|part, tuning| model::tile_plan_bytes(part, tuning).iter().sum());
        let needed = base + 2 * working.max(one_task);
        if memory < needed {
            return Err(Error::unsupported(format!(
                "the parity method needs at least {} MiB for N = {n} with {threads} thread(s), and the memory cap is {} MiB; \
                 raise the cap or use fewer threads",
                needed.div_ceil(1 << 20),
                memory >> 20
            )));
        }
        let alone = Means { threads: 1, ..means };
        let idle = greatest(&|part, tuning| {
            tuning.plan_bytes(part, alone) - model::tile_plan_bytes(part, tuning).iter().sum::<u64>()
        });
        let idle = idle.max(LEAST_IDLE);
        let plans =
            (greatest(&|part, tuning| tuning.plan_bytes(part, means)) + idle).min(memory - base - working);
        let widths = parts.iter().map(|_| Mutex::new(Widths::NARROWEST)).collect();
        Ok(Parity {
            isa,
            parts,
            units,
            tunings,
            widths,
            shelf: Shelf::new(plans, idle),
            memory: base + working + plans,
        })
    }

    fn unit(&self, unit: usize) -> (&Part, &Tuning, &Tile) {
        let Unit { part, tile } = &self.units[unit];
        (&self.parts[*part], &self.tunings[*part], tile)
    }
}

fn cost(part: &Part, unit: &Unit) -> f64 {
    unit.tile.tuples() as f64 * model::seconds_per_tuple(part)
}

impl Work for Parity {
    fn units(&self) -> usize {
        self.units.len()
    }

    fn cost(&self, unit: usize) -> f64 {
        cost(self.unit(unit).0, &self.units[unit])
    }

    fn rank(&self, unit: usize) -> Rank {
        let (part, _, tile) = self.unit(unit);
        Rank { class: part.k, size: tile.tuples() }
    }

    fn tasks(&self, unit: usize) -> usize {
        let (_, tuning, tile) = self.unit(unit);
        tuning.tasks(tile, self.isa.bytes())
    }

    fn memory(&self) -> u64 {
        self.memory
    }

    fn counter(&self, worker: usize) -> Box<dyn Counter + '_> {
        with_simd!(self.isa, simd => {
            let mut joiner = Joiner::new(simd);
            // Multiples of the golden ratio are spread evenly, however many workers there are.
            joiner.runner.phase = (worker as f64 * 0.618_033_988_75).fract();
            Box::new(Worker { work: self, joiner })
        })
    }

    /// One for each `u`.
    fn recount_pieces(&self, unit: usize) -> usize {
        self.units[unit].tile.us.len()
    }

    fn recount(&self, unit: usize, piece: usize, cancel: &Cancel) -> Option<u128> {
        let (part, _, tile) = self.unit(unit);
        let u = tile.us.start + piece;
        scalar::count(part, &Tile { us: u..u + 1, ..tile.clone() }, cancel)
    }

    fn recount_cost(&self, unit: usize) -> f64 {
        self.cost(unit) * model::SCALAR_SLOWDOWN
    }
}

struct Worker<'a, S: Simd> {
    work: &'a Parity,
    joiner: Joiner<S>,
}

impl<S: Simd> Counter for Worker<'_, S> {
    fn count(&mut self, unit: usize, task: usize, cancel: &Cancel) -> Option<u128> {
        let (part, tuning, whole) = self.work.unit(unit);
        let Some(tile) = part.trim(&tuning.task(part, whole, S::BYTES, task)) else {
            return Some(0);
        };
        let job = Job::new(part, &tile, tuning);
        let loan = self.work.shelf.borrow(part, job.specs(), cancel)?;
        let shared = &self.work.widths[self.work.units[unit].part];
        let mut widths = *lock(shared);
        let sum = self.joiner.count(&job, &loan.plans(), &mut widths, cancel)?;
        let mut shared = lock(shared);
        *shared = Widths { light: shared.light.max(widths.light), heavy: shared.heavy.max(widths.heavy) };
        Some(sum)
    }

    fn sample(&mut self, unit: usize, random: &mut fastrand::Rng, cancel: &Cancel) -> Option<f64> {
        let (part, tuning, whole) = self.work.unit(unit);
        let tuples =
            |task| part.trim(&tuning.task(part, whole, S::BYTES, task)).map_or(0, |tile| tile.tuples());
        let all: u64 = (0..self.work.tasks(unit)).map(tuples).sum();
        // The task that holds a random tuple.
        let (mut task, mut tuple) = (0, random.u64(..all));
        while tuple >= tuples(task) {
            tuple -= tuples(task);
            task += 1;
        }
        self.joiner.runner.building = 0.0;
        self.joiner.wasted = 0.0;
        let (counted, seconds) = timed(|| self.count(unit, task, cancel));
        counted?;
        // In a real count a plan is built once for all the blocks of `x`, and cells are widened
        // once for a whole part.
        let blocks = part.trim(&Tile { xs: part.whole().xs, ..whole.clone() })?.xs.len().div_ceil(S::BYTES);
        let building = self.joiner.runner.building;
        Some(
            all as f64 / tuples(task) as f64
                * (seconds - building - self.joiner.wasted + building / blocks as f64),
        )
    }
}
