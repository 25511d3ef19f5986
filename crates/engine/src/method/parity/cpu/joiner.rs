//! Joins one colour on a few sliced row sets, in the working space of whichever thread takes them.
//!
//! The parity method counts the queens on each colour of square apart, and a colour's squares form two
//! *quarters* of the board. A *sliced row set* is one choice of rows in the quarter whose placements become
//! bits of vectors. It is joined for several column sets at once, one in each *lane* of a vector. The
//! glossary is in `parity/mod.rs`.
//!
//! To *join* is to count the pairs of placements, one on the colour's sliced quarter and one on its streamed
//! quarter, that share no diagonal (docs/methods.md). The dense join does so from a *plan*, which lists the
//! streamed placements. The sparse join searches instead, and serves where compatible pairs are very rare.
//!
//! A large plan is read from main memory, which many cores would soon saturate. So the dense join takes a *team* of
//! sliced row sets through a plan together, and runs the programs of each prefix on them all while those are in
//! the cache.
//!
//! Idle threads help with the teams of other threads' tasks. So the working space belongs to the thread,
//! and not to the task.

use std::{any::Any, cell::RefCell};

use super::{
    dense_join,
    sliced::{layer::Layer, lister::Lister, placements::Placements, slots::Slots, survivors::Survivors},
    sparse_join::{RowTree, SparseBuffers, SparseJoin},
    table::cell::{Cell, CellBuffer},
    widths::Failure,
};
use crate::{
    method::parity::{
        geometry::Sliced,
        sides::Side,
        streamed::{Builder, Lease, Plan},
    },
    platform::{cancel::Cancel, sharing::share, simd::Simd},
};

thread_local! {
    /// The [`Joiner`] for the kernel that this thread last ran. Its type is erased, since a static cannot be
    /// generic.
    static JOINER: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
}

/// One thread's working space for both joins.
pub(super) struct Joiner<S: Simd> {
    pub lister: Lister,
    pub dense: DenseJoiner<S>,
    sparse: SparseBuffers,
    /// The memory for a team's *slabs*, each with the counts of one sliced row set. It is all zeros between uses.
    slabs: CellBuffer,
}

/// One thread's working space for the dense join.
pub(super) struct DenseJoiner<S: Simd> {
    simd: S,
    /// The survivors of each row set of a team.
    survivors: Vec<Survivors>,
    builder: Builder,
    layers: Vec<Layer<S>>,
    slots: Slots<S>,
}

impl<S: Simd> DenseJoiner<S> {
    /// Adds to each of the `slabs` the numbers of compatible pairs between one of the `sliced` lists and the
    /// placements of `plan`.
    pub fn add_pairs<C: Cell>(
        &mut self,
        sliced: &[Placements],
        plan: &Plan,
        slabs: &mut [&mut [C]],
        cancel: &Cancel,
    ) -> Result<(), Failure> {
        let DenseJoiner { simd, survivors, builder, layers, slots } = self;
        survivors.resize_with(survivors.len().max(sliced.len()), Survivors::default);
        for prefix in 0..plan.prefixes() {
            cancel.check().ok_or(Failure::Cancelled)?;
            for ((list, survivors), slab) in sliced.iter().zip(&mut *survivors).zip(&mut *slabs) {
                let survivors = survivors.after(*simd, list, plan, prefix);
                if survivors.len == 0 {
                    continue;
                }
                let programs = plan.programs(prefix, *simd, builder);
                if !programs.is_empty() {
                    dense_join::join(*simd, survivors, programs, layers, slots, slab);
                }
            }
        }
        Ok(())
    }
}

impl<S: Simd> Joiner<S> {
    fn new(simd: S) -> Self {
        Joiner {
            lister: Lister::default(),
            dense: DenseJoiner {
                simd,
                survivors: Vec::new(),
                builder: Builder::default(),
                layers: Vec::new(),
                slots: Slots::new(),
            },
            sparse: SparseBuffers::default(),
            slabs: CellBuffer::default(),
        }
    }

    /// Runs `work` with this thread's joiner. `work` must not call [`share`], which could borrow it again.
    pub fn with_local<T>(simd: S, work: impl FnOnce(&mut Joiner<S>) -> T) -> T {
        JOINER.with_borrow_mut(|local| {
            // Drop a joiner that was made for another kernel.
            local.take_if(|joiner| !joiner.is::<Joiner<S>>());
            let joiner = local.get_or_insert_with(|| Box::new(Joiner::new(simd)));
            work(joiner.downcast_mut().expect("one for this kernel"))
        })
    }

    /// Runs `work` with this thread's joiner, and this `number` of slabs of zeros. Each has so many `vectors` of
    /// cells, which must be at least one.
    ///
    /// If `work` succeeds, it must leave the slabs all zeros. If it fails, they are thrown away. It must not call
    /// [`share`].
    pub fn with_local_and_slabs<C: Cell, T>(
        simd: S,
        number: usize,
        vectors: usize,
        work: impl FnOnce(&mut Joiner<S>, &mut [&mut [C]]) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        Joiner::with_local(simd, |joiner| {
            let mut memory = std::mem::take(&mut joiner.slabs);
            let slab_len = vectors * S::BYTES;
            let mut slabs: Vec<&mut [C]> =
                memory.cells(number * slab_len).chunks_exact_mut(slab_len).collect();
            let result = work(joiner, &mut slabs)?;
            joiner.slabs = memory;
            Ok(result)
        })
    }

    /// Runs the sparse join between one row set of `sliced` and each streamed quarter in `trees`.
    ///
    /// It calls `on_hits` many times, with the index of a tree and the cell of each of some compatible pairs.
    /// The cells of consecutive streamed row sets are `stride` vectors apart.
    pub fn join_sparsely(
        &mut self,
        sliced: &Sliced,
        row_set: usize,
        trees: &[Option<RowTree>],
        stride: usize,
        mut on_hits: impl FnMut(usize, &[usize]),
        cancel: &Cancel,
    ) -> Result<(), Failure> {
        let simd = self.dense.simd;
        let finished = self.lister.for_each_chunk(simd, sliced, row_set, &mut |chunk| {
            for (index, tree) in trees.iter().enumerate() {
                if let Some(tree) = tree {
                    let on_hits = &mut |cells: &[usize]| on_hits(index, cells);
                    SparseJoin { simd, tree, stride, on_hits, cancel }.join(chunk, &mut self.sparse)?;
                }
            }
            Some(())
        });
        finished.ok_or(Failure::Cancelled)
    }

    /// Adds to each of the `slabs` the numbers of compatible pairs on one sliced row set of `team`, in each of the
    /// `sides`.
    ///
    /// The sides must have the same lanes and the same streamed quarter. They take the dense join if that
    /// quarter has a `plan`, and otherwise the sparse one.
    pub fn add_pairs<C: Cell>(
        &mut self,
        sides: &[Side],
        team: &[usize],
        plan: Option<&Plan>,
        slabs: &mut [&mut [C]],
        cancel: &Cancel,
    ) -> Result<(), Failure> {
        if let Some(plan) = plan {
            let sliced = self.lister.list_by_lane(self.dense.simd, sides, team);
            return self.dense.add_pairs(sliced, plan, slabs, cancel);
        }
        for side in sides {
            let Some(streamed) = &side.streamed[0] else { continue };
            let trees = [Some(RowTree::new(streamed))];
            for (&row_set, slab) in team.iter().zip(&mut *slabs) {
                let add_hits = |_, hits: &[usize]| {
                    for &cell in hits {
                        slab[cell] = slab[cell].plus(1.into());
                    }
                };
                self.join_sparsely(&side.sliced, row_set, &trees, streamed.y_count(), add_hits, cancel)?;
            }
        }
        Ok(())
    }
}

/// Builds the prefixes of the plans in `lease` that no thread has begun yet. Idle threads may help.
pub(super) fn build_plans<S: Simd>(simd: S, lease: &Lease, cancel: &Cancel) -> Result<(), Failure> {
    /// The number of pieces in which a plan is built. It is enough that a large plan holds up no thread for
    /// long.
    const PIECES: usize = 32;
    for plan in lease.plans.iter().flatten().filter(|plan| plan.has_unclaimed()) {
        let build_piece = |most_prefixes: usize| {
            Joiner::with_local(simd, |joiner| {
                for _ in 0..most_prefixes {
                    let Some(prefix) = plan.claim() else { break };
                    // The plan builds and keeps a prefix's programs when they are first asked for.
                    plan.programs(prefix, simd, &mut joiner.dense.builder);
                    cancel.check().ok_or(Failure::Cancelled)?;
                }
                Ok(())
            })
        };
        let prefixes_per_piece = plan.prefixes().div_ceil(PIECES);
        share(vec![prefixes_per_piece; PIECES.min(plan.prefixes())], build_piece)?;
    }
    Ok(())
}
