//! The parity method's back end for OpenCL devices. docs/gpu.md explains it.
//!
//! Each worker builds a task's plans on its own core, then takes whichever device is free, and hands
//! it back before it recounts a sample. So plans are built while the devices count, and several
//! devices share the one queue.

mod card;
pub(crate) mod host;
mod join;
mod kernels;
mod layout;
mod packed_plan;
mod planner;
mod room;
#[cfg(test)]
mod tests;

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Condvar, Mutex, PoisonError},
};

use super::{cpu::recount::recount, streamed::Builder};
use crate::{
    Cancel, Device, DeviceTime, Error, ErrorKind,
    method::backend::{Backend, Batch, Counter, Timing},
    platform::{
        clock::timed,
        pool::{TICK, lock},
        resources::Resources,
    },
    units::parity::{Tiles, Unit},
};
use card::Card;
use host::plan_within;
use join::{Caution, Loaded};
use kernels::MAX_TAGS;
use planner::{Planner, Prepared, Share};
use room::{Room, takes_sparse_join};

pub(crate) struct GpuJoin {
    planner: Planner,
    idle: Mutex<VecDeque<Card>>,
    returned: Condvar,
    /// For each part.
    cautions: Vec<Mutex<Caution>>,
    /// How many workers' plans fit the memory cap.
    workers: usize,
    memory: u64,
    cores: f64,
}

impl GpuJoin {
    /// # Errors
    /// If the board is too large, a device cannot be used, or memory is too little.
    pub fn new(tiles: &Arc<Tiles>, resources: &Resources) -> Result<GpuJoin, Error> {
        if tiles.n > Device::MAX_N {
            return Err(Error::unsupported(format!(
                "a device counts up to N = {}, since larger boards need the bits that tag its lists; count N = {} on the CPU",
                Device::MAX_N,
                tiles.n
            )));
        }
        GpuJoin::on(resources.devices.iter().map(Card::open).collect::<Result<_, _>>()?, tiles, resources)
    }

    fn on(cards: VecDeque<Card>, tiles: &Arc<Tiles>, resources: &Resources) -> Result<GpuJoin, Error> {
        /// A program has a slot for each square of two rows, at the very least.
        const LEAST_SLOTS: usize = 34;
        let room = cards.iter().map(|card| card.room).reduce(Room::min).expect("at least one device");
        let too_small = || Error::unsupported(format!("a device has too little memory for N = {}", tiles.n));
        Planner::new(tiles, resources.isa, room)
            .filter(|_| room.slots >= LEAST_SLOTS)
            .ok_or_else(too_small)?;
        let (planner, workers, memory) = plan_within(tiles, resources, room, cards.len())?;
        Ok(GpuJoin {
            planner,
            cores: cards.iter().map(Card::cores).sum(),
            idle: Mutex::new(cards),
            returned: Condvar::new(),
            cautions: tiles.parts.iter().map(|_| Mutex::new(Caution::NONE)).collect(),
            workers,
            memory,
        })
    }

    /// Loads `task` on the next device that is free, and gives it to `work`.
    fn with_card<T>(
        &self,
        task: &Prepared,
        stop: &Cancel,
        work: impl FnOnce(&mut Loaded) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut idle = lock(&self.idle);
        let mut card = loop {
            stop.check().ok_or_else(Error::cancelled)?;
            match idle.pop_front() {
                Some(card) => break card,
                None => {
                    idle = self.returned.wait_timeout(idle, TICK).unwrap_or_else(PoisonError::into_inner).0
                }
            }
        };
        drop(idle);
        let caution = &self.cautions[task.part_index];
        let known = *lock(caution);
        let result = Loaded::new(&mut card, task, known, stop).and_then(|mut loaded| {
            let result = work(&mut loaded);
            let mut caution = lock(caution);
            *caution = caution.and(loaded.caution);
            result
        });
        // A device that has failed takes no more tasks.
        if result.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Cancelled) {
            lock(&self.idle).push_back(card);
            self.returned.notify_one();
        }
        result
    }

    /// Recounts one of a task's sums on the CPU.
    fn check(&self, task: &Prepared, share: &Share, device: &Device, stop: &Cancel) -> Result<(), Error> {
        let case = &task.part.cases[share.case];
        let expected = recount(&task.part, &share.tile, case, task.stretch, self.planner.isa, stop)?;
        if expected == share.sum.into() {
            return Ok(());
        }
        Err(Error::mismatch(format!(
            "device {} ({}) counted {} for a sample of N = {}, k = {}, and the CPU {expected}; do not trust that \
             device, and audit the units that it has saved",
            device.index, device.name, share.sum, task.part.n, task.part.k
        )))
    }

    /// Adds each of the `shares` to its unit. Those of units outside the batch are dropped.
    fn by_unit(&self, batch: &Batch, task: &Prepared, shares: &[Share]) -> Vec<u128> {
        let tiles = &self.planner.tiles;
        let key = |&unit: &usize| {
            let Unit { tile, case, .. } = &tiles.list[unit];
            (
                *case,
                [
                    tile.us.start / tiles.sides[0],
                    tile.vs.start / tiles.sides[1],
                    tile.xs.start / tiles.sides[2],
                ],
            )
        };
        let places: HashMap<_, usize> = batch.units.iter().map(key).zip(0..).collect();
        let mut sums = vec![0; batch.units.len()];
        for Share { case, tile, sum } in shares {
            let [us, vs, xs] = &task.unit_blocks;
            if let Some(&place) =
                places.get(&(*case, [us[tile.us.start], vs[tile.vs.start], xs[tile.xs.start]]))
            {
                sums[place] += u128::from(task.part.cases[*case].weight) * u128::from(*sum);
            }
        }
        sums
    }
}

impl Backend for GpuJoin {
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        self.planner.batches(units)
    }

    fn memory(&self) -> u64 {
        self.memory
    }

    fn most_workers(&self) -> usize {
        self.workers
    }

    fn cores(&self, _threads: usize) -> f64 {
        self.cores
    }

    fn device_times(&self) -> Vec<DeviceTime> {
        let mut times: Vec<DeviceTime> = lock(&self.idle).iter().map(Card::time).collect();
        times.sort_by_key(|time| time.device.index);
        times
    }

    fn counter(&self, _worker: usize) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(GpuCounter { backend: self, builder: Builder::default() }))
    }
}

struct GpuCounter<'a> {
    backend: &'a GpuJoin,
    builder: Builder,
}

impl Counter for GpuCounter<'_> {
    /// The CPU recounts one sum of each device's first task, and of one task in so many after that.
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        const CHECK_ONE_IN: u32 = 16;
        let Some(mut task) = self.backend.planner.prepare(batch, task, &mut self.builder, stop)? else {
            return Ok(vec![0; batch.units.len()]);
        };
        let (shares, was_checked, device) = self.backend.with_card(&task, stop, |loaded| {
            let shares = loaded.count(0..task.blocks.len())?;
            Ok((shares, std::mem::replace(&mut loaded.card.is_checked, true), loaded.card.time().device))
        })?;
        task.plans.clear();
        if !was_checked || fastrand::u32(..CHECK_ONE_IN) == 0 {
            // Most sums of a lopsided part are zero, and a fault that spares those would slip by.
            let share = fastrand::choice(shares.iter().filter(|share| share.sum > 0).collect::<Vec<_>>())
                .filter(|_| fastrand::bool());
            self.backend.check(
                &task,
                share.unwrap_or(&shares[fastrand::usize(..shares.len())]),
                &device,
                stop,
            )?;
        }
        Ok(self.backend.by_unit(batch, &task, &shares))
    }

    /// Times a task's plans, and a few of its blocks of `x`.
    fn sample(&mut self, batch: &Batch, random: &mut fastrand::Rng, stop: &Cancel) -> Result<Timing, Error> {
        let (task, building) = timed(|| {
            self.backend.planner.prepare(batch, random.usize(..batch.tasks), &mut self.builder, stop)
        });
        let mut device_seconds = 0.0;
        if let Some(task) = task? {
            let (all, step) = (task.blocks.len(), if takes_sparse_join(&task.part) { MAX_TAGS } else { 2 });
            let first = random.usize(..all.div_ceil(step)) * step;
            device_seconds = self.backend.with_card(&task, stop, |loaded| {
                // An attempt that overflows is made once for a whole part, so it is not the one to time.
                loop {
                    let (caution, before) = (loaded.caution, loaded.card.time().busy);
                    loaded.count(first..all.min(first + step))?;
                    if loaded.caution == caution {
                        return Ok(
                            (loaded.card.time().busy - before).as_secs_f64() * all.div_ceil(step) as f64
                        );
                    }
                }
            })?;
        }
        Ok(Timing { core_seconds: building, device_seconds }.times(batch.tasks as f64))
    }
}
