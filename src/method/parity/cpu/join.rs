//! Counts one task: for each case, the weighted sum of White x Black over its tuples.
//!
//! One colour fills a table, and the other is joined against it. Each takes the dense join, or the
//! sparse one where its compatible pairs are very rare.

use std::sync::Mutex;

use super::{
    dense_join,
    sliced::{layer::Layer, lister::Lister, placements::Placements, slots::Slots, survivors::Survivors},
    sparse_join::{RowTree, SparseJoin, SparseRoom},
    table::{
        case_sum::take_case_sum,
        cell::{Cell, Cells, Width, greatest, with_cell},
        weights::Weights,
    },
    task::Task,
};
use crate::{
    Cancel, Error,
    method::parity::{
        sides::Side,
        streamed::{Builder, Lease, Plan, Stretch},
    },
    platform::{pool::lock, simd::Simd},
    units::parity::Tile,
};

/// The widths of the two colours' cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Widths {
    pub tabled: Width,
    pub probing: Width,
}

impl Widths {
    pub const NARROWEST: Widths = Widths { tabled: Width::Bits8, probing: Width::Bits8 };

    /// What to try first. From N = 24 nearly every part outgrows 8 bits.
    pub fn first_for(n: u32) -> Widths {
        if n < 24 { Widths::NARROWEST } else { Widths { tabled: Width::Bits16, probing: Width::Bits16 } }
    }
}

/// Why an attempt at a task has no result.
pub(super) enum Failure {
    Cancelled,
    TabledOverflow,
    ProbingOverflow,
}

/// One thread's working space.
pub(super) struct Joiner<S: Simd> {
    lister: Lister,
    dense: Dense<S>,
    sparse: SparseRoom,
    pub table: Cells,
    slab: Cells,
}

/// The working space of the dense join.
struct Dense<S: Simd> {
    simd: S,
    survivors: Survivors,
    builder: Builder,
    layers: Vec<Layer<S>>,
    slots: Slots<S>,
}

impl<S: Simd> Dense<S> {
    /// Adds to `cells` the compatible pairs between `sliced` and the placements of `plan`.
    fn add<C: Cell>(
        &mut self,
        sliced: &Placements,
        plan: &Plan,
        cells: &mut [C],
        cancel: &Cancel,
    ) -> Result<(), Failure> {
        let Dense { simd, survivors, builder, layers, slots } = self;
        let done = survivors.for_each_prefix(*simd, plan, sliced, cancel, &mut |prefix, survivors| {
            let programs = plan.programs(prefix, *simd, builder);
            if !programs.is_empty() {
                dense_join::join(*simd, survivors, programs, layers, slots, cells);
            }
        });
        done.ok_or(Failure::Cancelled)
    }
}

impl<S: Simd> Joiner<S> {
    pub fn new(simd: S, worker: usize) -> Self {
        Joiner {
            lister: Lister::default(),
            dense: Dense {
                simd,
                survivors: Survivors::new(worker),
                builder: Builder::default(),
                layers: Vec::new(),
                slots: Slots::new(),
            },
            sparse: SparseRoom::default(),
            table: Cells::default(),
            slab: Cells::default(),
        }
    }

    /// Builds what is still missing of some plans, which a join would do as it went. `None` if cancelled.
    pub fn build(&mut self, lease: &Lease, cancel: &Cancel) -> Option<()> {
        for plan in lease.plans.iter().flatten() {
            for prefix in 0..plan.prefixes() {
                cancel.check()?;
                plan.programs(prefix, self.dense.simd, &mut self.dense.builder);
            }
        }
        Some(())
    }

    /// The weighted sum for each case.
    pub fn count(&mut self, task: &Task, widths: Widths) -> Result<Vec<u128>, Failure> {
        let _held = task.hold_whole_plans().ok_or(Failure::Cancelled)?;
        let (tabled, probing) = (&task.sides.tabled, &task.sides.probing);
        let mut room = std::mem::take(&mut self.table);
        let result = with_cell!(widths.tabled, Tabled => {
            let table = Self::empty_table::<Tabled>(task, &mut room);
            self.fill(task, tabled, task.stretches(tabled), table)
                .and_then(|()| self.weigh(task, table))
                .and_then(|()| self.probe(task, probing, task.stretches(probing), table, widths.probing))
        });
        self.table = room;
        result
    }

    pub fn empty_table<'t, C: Cell>(task: &Task, room: &'t mut Cells) -> &'t mut [C] {
        let Tile { us, vs, ys, .. } = task.tile;
        let table = room.take::<C>(us.len() * vs.len() * ys.len() * S::BYTES);
        table.fill(C::zeroed());
        table
    }

    /// Adds the placements of the tabled colour's `side` to `table`.
    pub fn fill<C: Cell>(
        &mut self,
        task: &Task,
        side: &Side,
        mut stretches: Vec<Stretch>,
        table: &mut [C],
    ) -> Result<(), Failure> {
        if task.is_sparse(side) {
            let add = |_, cells: &[usize]| cells.iter().for_each(|&cell| table[cell] = table[cell].plus(1));
            return self.join_sparsely(side, add, task.cancel);
        }
        while !stretches.is_empty() {
            let lease = task.lease_next(side, &mut stretches).ok_or(Failure::Cancelled)?;
            let Some(plan) = &lease.plans[0] else { break };
            for row_set in side.sliced.with_lanes() {
                let sliced = self.lister.by_lane(self.dense.simd, &side.sliced, row_set);
                self.dense.add(
                    sliced,
                    plan,
                    &mut table[row_set * side.strides[0] * S::BYTES..],
                    task.cancel,
                )?;
            }
        }
        Ok(())
    }

    /// Multiplies the weights into `table`, if the sparse join is to probe it.
    pub fn weigh<T: Cell>(&self, task: &Task, table: &mut [T]) -> Result<(), Failure> {
        let weights =
            task.is_sparse(&task.sides.probing).then(|| Weights::new(task.part, task.tile, S::BYTES));
        let fits = weights.is_none_or(|weights| weights.apply(self.dense.simd, table));
        fits.then_some(()).ok_or(Failure::TabledOverflow)
    }

    /// For each case, the weighted sum of `table` over the placements of the probing colour's `side`.
    pub fn probe<T: Cell>(
        &mut self,
        task: &Task,
        side: &Side,
        stretches: Vec<Stretch>,
        table: &[T],
        width: Width,
    ) -> Result<Vec<u128>, Failure> {
        if task.is_sparse(side) {
            let mut sums = vec![0; side.streamed.len()];
            let add = |case: usize, cells: &[usize]| {
                sums[case] +=
                    u128::from(cells.iter().map(|&cell| Into::<u64>::into(table[cell])).sum::<u64>());
            };
            return self.join_sparsely(side, add, task.cancel).map(|()| sums);
        }
        let mut room = std::mem::take(&mut self.slab);
        let result = with_cell!(width, Probing => {
            self.probe_densely(task, side, stretches, table, room.take::<Probing>(side.strides[0] * S::BYTES))
        });
        self.slab = room;
        result
    }

    /// Gives `hits` a case and the cells of some placements of one colour, until it has had them all.
    fn join_sparsely(
        &mut self,
        side: &Side,
        mut hits: impl FnMut(usize, &[usize]),
        cancel: &Cancel,
    ) -> Result<(), Failure> {
        let simd = self.dense.simd;
        let trees: Vec<_> =
            side.streamed.iter().map(|streamed| streamed.as_ref().map(RowTree::new)).collect();
        let done = self.lister.in_chunks(simd, &side.sliced, &mut |sliced| {
            for (case, tree) in trees.iter().enumerate() {
                if let Some(tree) = tree {
                    let hits = &mut |cells: &[usize]| hits(case, cells);
                    SparseJoin { simd, tree, strides: side.strides, hits, cancel }
                        .join(sliced, &mut self.sparse)?;
                }
            }
            Some(())
        });
        done.ok_or(Failure::Cancelled)
    }

    /// Counts the probing colour into `slab`, one stretch, sliced row set and case at a time, and
    /// multiplies that by the table.
    fn probe_densely<P: Cell, T: Cell>(
        &mut self,
        task: &Task,
        side: &Side,
        mut stretches: Vec<Stretch>,
        table: &[T],
        slab: &mut [P],
    ) -> Result<Vec<u128>, Failure> {
        let (simd, Task { part, tile, .. }) = (self.dense.simd, task);
        // A case with a queen reaches only part of the slab, and its weights depend on `x` alone.
        let weights = part.cases[0].queens.is_empty().then(|| Weights::new(part, tile, S::BYTES));
        let mut sums = vec![0; side.streamed.len()];
        slab.fill(P::zeroed());
        while !stretches.is_empty() {
            let lease = task.lease_next(side, &mut stretches).ok_or(Failure::Cancelled)?;
            for row_set in side.sliced.with_lanes() {
                let tabled = &table[row_set * slab.len()..][..slab.len()];
                if weights.is_none() && greatest(simd, tabled) == T::FULL {
                    return Err(Failure::TabledOverflow);
                }
                let sliced = self.lister.by_lane(simd, &side.sliced, row_set);
                for (sum, plan) in sums.iter_mut().zip(&lease.plans) {
                    let Some(plan) = plan else { continue };
                    self.dense.add(sliced, plan, slab, task.cancel)?;
                    *sum += match &weights {
                        Some(weights) => {
                            let (share, greatest) =
                                weights.dot(simd, row_set * side.strides[0] / tile.ys.len(), slab, tabled);
                            if greatest.tabled == T::FULL {
                                return Err(Failure::TabledOverflow);
                            }
                            Some(share).filter(|_| greatest.probing != P::FULL)
                        }
                        None => take_case_sum(
                            simd,
                            &plan.spec().streamed,
                            &part.xs[tile.xs.clone()],
                            slab,
                            tabled,
                        ),
                    }
                    .ok_or(Failure::ProbingOverflow)?;
                }
            }
        }
        Ok(sums)
    }
}

/// Makes `attempt`s with ever wider cells, until none overflows. Later tasks start from the `shared` widths.
pub(super) fn widening<T>(
    shared: &Mutex<Widths>,
    mut attempt: impl FnMut(Widths) -> Result<T, Failure>,
) -> Result<T, Error> {
    loop {
        let tried = *lock(shared);
        let failure = match attempt(tried) {
            Ok(result) => return Ok(result),
            Err(failure) => failure,
        };
        let mut widths = lock(shared);
        let (width, too_narrow) = match failure {
            Failure::Cancelled => return Err(Error::cancelled()),
            Failure::TabledOverflow => (&mut widths.tabled, tried.tabled),
            Failure::ProbingOverflow => (&mut widths.probing, tried.probing),
        };
        let past_widest = || Error::unsupported("a table cell of the parity method overflowed 32 bits");
        *width = too_narrow.wider().ok_or_else(past_widest)?.max(*width);
    }
}
