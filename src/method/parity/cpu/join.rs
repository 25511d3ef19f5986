//! Counts one tile: the weighted sum of White y Black over its tuples.
//!
//! The lighter colour, which has fewer queens, fills a table. The heavier one is joined against
//! that table: in bulk too, or by a search where its compatible pairs are very rare.

use super::{
    dense_join as dense,
    sliced::{
        layer::{Layer, Slots},
        placements::Placements,
        source::Source,
    },
    sparse_join::Search,
    table::{
        cell::{Cell, Cells, Width, with_cell},
        weights::Weights,
    },
    tuning::Tuning,
};
use crate::{
    Cancel,
    method::{
        parity::{
            geometry::{Colour, MAX_ROWS, Sliced, Streamed, quarters},
            streamed::plan::{Plan, Runner, Spec},
        },
        timed,
    },
    platform::simd::Simd,
    units::parity::part::{Part, Tile},
};

/// A tile, with both colours' quarters laid out.
pub(crate) struct Job<'a> {
    part: &'a Part,
    tile: &'a Tile,
    tuning: &'a Tuning,
    light: (Sliced, Streamed),
    heavy: (Sliced, Streamed),
}

/// The plans that a job needs: none for a colour without queens, or one that is searched.
pub(crate) struct Plans<'a> {
    pub light: Option<&'a Plan>,
    pub heavy: Option<&'a Plan>,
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

/// Why an attempt at a tile has no result.
enum Failure {
    Cancelled,
    LightOverflow,
    HeavyOverflow,
}

impl<'a> Job<'a> {
    /// `tile` has at most a vector's bytes of `xs`.
    pub fn new(part: &'a Part, tile: &'a Tile, tuning: &'a Tuning) -> Self {
        let heavy = Colour::heavy(part);
        Job {
            part,
            tile,
            tuning,
            light: quarters(part, tile, heavy.other()),
            heavy: quarters(part, tile, heavy),
        }
    }

    /// What the light and the heavy plan are made from. The table is indexed by the heavy colour's
    /// sliced row set, which the light colour streams, then by its streamed row set, `y` and lane.
    pub fn specs(&self) -> [Option<Spec>; 2] {
        let spec = |streamed: &Streamed, stride| {
            (streamed.queens() > 0).then(|| Spec {
                streamed: streamed.clone(),
                stride,
                suffix: self.tuning.suffix,
                slot_target: self.tuning.slot_target,
            })
        };
        let y_count = self.tile.ys.len();
        [
            spec(&self.light.1, self.heavy.1.row_sets.len() * y_count),
            spec(&self.heavy.1, y_count).filter(|_| !self.tuning.search),
        ]
    }
}

/// One thread's working space.
pub(crate) struct Joiner<S: Simd> {
    simd: S,
    source: Source,
    pub runner: Runner,
    /// The CPU seconds of attempts that overflowed, apart from building programs.
    pub wasted: f64,
    search_stack: [Placements; MAX_ROWS],
    layers: Vec<Layer<S>>,
    slots: Slots<S>,
    light_cells: Cells,
    heavy_cells: Cells,
}

impl<S: Simd> Joiner<S> {
    pub fn new(simd: S) -> Self {
        Joiner {
            simd,
            source: Source::default(),
            runner: Runner::default(),
            wasted: 0.0,
            search_stack: Default::default(),
            layers: Vec::new(),
            slots: Slots::new(),
            light_cells: Cells::default(),
            heavy_cells: Cells::default(),
        }
    }

    /// The tile's weighted sum, or `None` if cancelled. `widths` grow until the cells fit.
    pub fn count(&mut self, job: &Job, plans: &Plans, widths: &mut Widths, cancel: &Cancel) -> Option<u128> {
        let weights = Weights::new(job.part, job.tile, S::BYTES);
        loop {
            let mut cells = std::mem::take(&mut self.light_cells);
            let built = self.runner.building;
            let (result, seconds) = timed(|| {
                with_cell!(widths.light, Light => {
                    let table = cells.take::<Light>(job.tile.us.len() * job.tile.vs.len() * job.tile.ys.len() * S::BYTES);
                    self.attempt(job, plans, &weights, table, widths.heavy, cancel)
                })
            });
            self.light_cells = cells;
            match result {
                Ok(sum) => return Some(sum),
                Err(Failure::Cancelled) => return None,
                Err(Failure::LightOverflow) => widths.light = widths.light.wider(),
                Err(Failure::HeavyOverflow) => widths.heavy = widths.heavy.wider(),
            }
            self.wasted += seconds - (self.runner.building - built);
        }
    }

    fn attempt<L: Cell>(
        &mut self,
        job: &Job,
        plans: &Plans,
        weights: &Weights,
        table: &mut [L],
        heavy_width: Width,
        cancel: &Cancel,
    ) -> Result<u128, Failure> {
        // A colour without queens has one placement, the empty one.
        table.fill(u8::from(plans.light.is_none()).into());
        if let Some(plan) = plans.light {
            let plane = job.tile.ys.len() * S::BYTES;
            for row_set in 0..job.light.0.row_sets.len() {
                self.tabulate(
                    job.part,
                    (&job.light.0, row_set),
                    plan,
                    &mut table[row_set * plane..],
                    cancel,
                )?;
            }
        }
        if let Some(plan) = plans.heavy {
            let mut cells = std::mem::take(&mut self.heavy_cells);
            let result = with_cell!(heavy_width, Heavy => {
                let slab = cells.take::<Heavy>(table.len() / job.heavy.0.row_sets.len());
                self.join_dense(job, plan, weights, table, slab, cancel)
            });
            self.heavy_cells = cells;
            return result;
        }
        if !weights.apply(self.simd, table) {
            return Err(Failure::LightOverflow);
        }
        let (sliced, streamed) = &job.heavy;
        let search = Search { simd: self.simd, part: job.part, streamed, table, cancel };
        let mut sum = 0;
        let done = self.source.in_batches(self.simd, sliced, &mut |placements| {
            sum += search.join(placements, &mut self.search_stack)?;
            Some(())
        });
        done.map(|()| sum).ok_or(Failure::Cancelled)
    }

    /// Adds to `table` one colour's placements on one of its sliced row sets.
    fn tabulate<C: Cell>(
        &mut self,
        part: &Part,
        (sliced, row_set): (&Sliced, usize),
        plan: &Plan,
        table: &mut [C],
        cancel: &Cancel,
    ) -> Result<(), Failure> {
        let Joiner { simd, source, runner, layers, slots, .. } = self;
        let placements = source.by_lane(*simd, sliced, row_set);
        let done = plan.run(*simd, part, placements, runner, cancel, &mut |survivors, programs| {
            dense::join(*simd, survivors, programs, layers, slots, table);
        });
        done.ok_or(Failure::Cancelled)
    }

    /// Tabulates the heavy colour one sliced row set at a time, into `slab`.
    fn join_dense<H: Cell, L: Cell>(
        &mut self,
        job: &Job,
        plan: &Plan,
        weights: &Weights,
        table: &[L],
        slab: &mut [H],
        cancel: &Cancel,
    ) -> Result<u128, Failure> {
        let mut sum = 0;
        for (row_set, light) in table.chunks_exact(slab.len()).enumerate() {
            slab.fill(H::zeroed());
            self.tabulate(job.part, (&job.heavy.0, row_set), plan, slab, cancel)?;
            let (part, greatest) = weights.dot(self.simd, row_set * job.heavy.1.row_sets.len(), slab, light);
            if greatest.light == L::FULL {
                return Err(Failure::LightOverflow);
            }
            if greatest.heavy == H::FULL {
                return Err(Failure::HeavyOverflow);
            }
            sum += part;
        }
        Ok(sum)
    }
}
