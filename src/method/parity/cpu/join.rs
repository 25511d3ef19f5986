//! Counts one task: the weighted sum of White x Black over its tuples.
//!
//! The lighter colour, which has fewer queens, fills a table. The heavier one is joined against
//! that table: by the dense join too, or by the sparse one where its compatible pairs are very rare.

use super::{
    dense_join,
    sliced::{layer::Layer, lister::Lister, placements::Placements, slots::Slots, survivors::Survivors},
    sparse_join::SparseJoin,
    table::{
        cell::{Cell, Cells, Width, with_cell},
        weights::Weights,
    },
    tuning::Tuning,
};
use crate::{
    Cancel,
    method::parity::{
        geometry::{Colour, MAX_ROWS, Quarters, Sliced, Streamed, quarters},
        streamed::{Builder, Lease, Plan, PlanSpec},
    },
    platform::simd::Simd,
    units::parity::{Part, Tile},
};

/// A task's tile, with both colours' quarters laid out.
pub(crate) struct Task<'a> {
    part: &'a Part,
    tile: &'a Tile,
    tuning: &'a Tuning,
    light: Quarters,
    heavy: Quarters,
}

/// The widths of the two colours' table cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Widths {
    pub light: Width,
    pub heavy: Width,
}

impl Widths {
    pub const NARROWEST: Widths = Widths { light: Width::Bits8, heavy: Width::Bits8 };
}

/// Why an attempt at a task has no result.
pub(super) enum Failure {
    Cancelled,
    LightOverflow,
    HeavyOverflow,
}

impl<'a> Task<'a> {
    /// `tile` has at most a vector's bytes of `xs`.
    pub fn new(part: &'a Part, tile: &'a Tile, tuning: &'a Tuning) -> Self {
        let heavy = Colour::heavy(part);
        Task {
            part,
            tile,
            tuning,
            light: quarters(part, tile, heavy.other()),
            heavy: quarters(part, tile, heavy),
        }
    }

    /// What the light and the heavy plan are made from: nothing for a colour without queens, or
    /// one that the sparse join takes. The table is indexed by the heavy colour's
    /// sliced row set, which the light colour streams, then by its streamed row set, `y` and lane.
    pub fn specs(&self) -> Vec<Option<PlanSpec>> {
        let spec = |streamed: &Streamed, stride| {
            (streamed.queens() > 0).then(|| PlanSpec {
                n: self.part.n,
                streamed: streamed.clone(),
                stride,
                suffix: self.tuning.suffix,
                slot_target: self.tuning.slot_target,
            })
        };
        let y_count = self.tile.ys.len();
        vec![
            spec(&self.light.streamed, self.heavy.streamed.row_sets.len() * y_count),
            spec(&self.heavy.streamed, y_count).filter(|_| !self.tuning.sparse),
        ]
    }
}

/// One thread's working space.
pub(crate) struct Joiner<S: Simd> {
    simd: S,
    lister: Lister,
    survivors: Survivors,
    builder: Builder,
    sparse_stack: [Placements; MAX_ROWS],
    layers: Vec<Layer<S>>,
    slots: Slots<S>,
    light_cells: Cells,
    heavy_cells: Cells,
}

impl<S: Simd> Joiner<S> {
    pub fn new(simd: S, worker: usize) -> Self {
        Joiner {
            simd,
            lister: Lister::default(),
            survivors: Survivors::new(worker),
            builder: Builder::default(),
            sparse_stack: Default::default(),
            layers: Vec::new(),
            slots: Slots::new(),
            light_cells: Cells::default(),
            heavy_cells: Cells::default(),
        }
    }

    /// Builds what is still missing of some plans, which a join would do as it went. `None` if cancelled.
    pub fn build(&mut self, lease: &Lease, cancel: &Cancel) -> Option<()> {
        for plan in lease.plans.iter().flatten() {
            for prefix in 0..plan.prefixes() {
                cancel.check()?;
                plan.programs(prefix, self.simd, &mut self.builder);
            }
        }
        Some(())
    }

    /// The task's weighted sum, with the plans of its [`Task::specs`].
    pub fn count(
        &mut self,
        task: &Task,
        lease: &Lease,
        widths: Widths,
        cancel: &Cancel,
    ) -> Result<u128, Failure> {
        let Tile { us, vs, ys, .. } = task.tile;
        let mut cells = std::mem::take(&mut self.light_cells);
        let result = with_cell!(widths.light, Light => {
            let table = cells.take::<Light>(us.len() * vs.len() * ys.len() * S::BYTES);
            self.count_with(task, lease, table, widths.heavy, cancel)
        });
        self.light_cells = cells;
        result
    }

    fn count_with<L: Cell>(
        &mut self,
        task: &Task,
        lease: &Lease,
        table: &mut [L],
        heavy_width: Width,
        cancel: &Cancel,
    ) -> Result<u128, Failure> {
        let weights = &Weights::new(task.part, task.tile, S::BYTES);
        let [light, heavy] = [0, 1].map(|colour| lease.plans[colour].as_deref());
        // A colour without queens has one placement, the empty one.
        table.fill(u8::from(light.is_none()).into());
        if let Some(plan) = light {
            let plane = task.tile.ys.len() * S::BYTES;
            for row_set in 0..task.light.sliced.row_sets.len() {
                self.tabulate((&task.light.sliced, row_set), plan, &mut table[row_set * plane..], cancel)?;
            }
        }
        if let Some(plan) = heavy {
            let mut cells = std::mem::take(&mut self.heavy_cells);
            let result = with_cell!(heavy_width, Heavy => {
                let slab = cells.take::<Heavy>(table.len() / task.heavy.sliced.row_sets.len());
                self.weigh_dense(task, plan, weights, table, slab, cancel)
            });
            self.heavy_cells = cells;
            return result;
        }
        if !weights.apply(self.simd, table) {
            return Err(Failure::LightOverflow);
        }
        let Quarters { sliced, streamed } = &task.heavy;
        let sparse = SparseJoin { simd: self.simd, streamed, table, cancel };
        let mut sum = 0;
        let done = self.lister.in_chunks(self.simd, sliced, &mut |placements| {
            sum += sparse.join(placements, &mut self.sparse_stack)?;
            Some(())
        });
        done.map(|()| sum).ok_or(Failure::Cancelled)
    }

    /// Adds to `table` one colour's placements on one of its sliced row sets.
    fn tabulate<C: Cell>(
        &mut self,
        (sliced, row_set): (&Sliced, usize),
        plan: &Plan,
        table: &mut [C],
        cancel: &Cancel,
    ) -> Result<(), Failure> {
        let Joiner { simd, lister, survivors, builder, layers, slots, .. } = self;
        let placements = lister.by_lane(*simd, sliced, row_set);
        let done = survivors.for_each_prefix(*simd, plan, placements, cancel, &mut |prefix, survivors| {
            let programs = plan.programs(prefix, *simd, builder);
            if !programs.is_empty() {
                dense_join::join(*simd, survivors, programs, layers, slots, table);
            }
        });
        done.ok_or(Failure::Cancelled)
    }

    /// Tabulates the heavy colour one sliced row set at a time, into `slab`.
    fn weigh_dense<H: Cell, L: Cell>(
        &mut self,
        task: &Task,
        plan: &Plan,
        weights: &Weights,
        table: &[L],
        slab: &mut [H],
        cancel: &Cancel,
    ) -> Result<u128, Failure> {
        let mut sum = 0;
        for (row_set, light) in table.chunks_exact(slab.len()).enumerate() {
            slab.fill(H::zeroed());
            self.tabulate((&task.heavy.sliced, row_set), plan, slab, cancel)?;
            let (share, greatest) =
                weights.dot(self.simd, row_set * task.heavy.streamed.row_sets.len(), slab, light);
            if greatest.light == L::FULL {
                return Err(Failure::LightOverflow);
            }
            if greatest.heavy == H::FULL {
                return Err(Failure::HeavyOverflow);
            }
            sum += share;
        }
        Ok(sum)
    }
}
