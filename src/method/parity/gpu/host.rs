//! Fits the workers' plans into the host's memory, and times them without a device.

use std::sync::Arc;

use super::{planner::Planner, room::Room};
use crate::{Error, method::parity::cost::base_memory, platform::resources::Resources, units::parity::Tiles};

/// The planner for tasks that fit both `room` and the host's memory cap, with how many workers can
/// hold their plans at once, and a bound on the host's memory.
pub(super) fn plan_within(
    tiles: &Arc<Tiles>,
    resources: &Resources,
    room: Room,
    devices: usize,
) -> Result<(Planner, usize, u64), Error> {
    /// A plan's prefixes and its growing array, or a recount's own plans, beside the plan itself.
    const PER_PLAN: u64 = 2;
    /// Each device needs a task to count, one that is ready, and some being built.
    const WORKERS_PER_DEVICE: usize = 4;
    let base = base_memory(tiles);
    let free = resources.memory.saturating_sub(base);
    let wanted = resources.threads.min(WORKERS_PER_DEVICE * devices) as u64;
    let fitting = |workers| {
        Planner::new(tiles, resources.isa, Room { plans: room.plans.min(free / workers / PER_PLAN), ..room })
    };
    let planner = (1..=wanted).rev().find_map(fitting).ok_or_else(|| {
        let cap = resources.memory >> 20;
        Error::unsupported(format!(
            "the plans for N = {} do not fit the memory cap of {cap} MiB; raise it",
            tiles.n
        ))
    })?;
    let per_worker = PER_PLAN * planner.sizes.iter().map(|size| size.plans).fold(1, u64::max);
    let workers = (free / per_worker).clamp(1, resources.threads as u64);
    Ok((planner, workers as usize, base + workers * per_worker))
}

/// Estimates of the core-seconds that the host takes to build all the plans of `tiles`, each from one
/// task, for a card with this `capacity`.
pub(crate) fn time_plans(
    tiles: &Arc<Tiles>,
    resources: &Resources,
    capacity: &crate::platform::opencl::Capacity,
    samples: usize,
) -> Result<Vec<f64>, Error> {
    use crate::{
        Cancel,
        method::{backend::Batch, parity::streamed::Builder},
        platform::clock::timed,
    };

    let (planner, ..) = plan_within(tiles, resources, Room::of(capacity), 1)?;
    let batches = planner.batches(&Vec::from_iter(0..tiles.list.len()));
    let tasks: Vec<(&Batch, usize)> =
        batches.iter().flat_map(|batch| (0..batch.tasks).map(move |task| (batch, task))).collect();
    let (mut builder, mut random) = (Builder::default(), fastrand::Rng::with_seed(0));
    // One from each of equal stretches of the list, so that every part has its share.
    let sample = |index: usize| {
        let (batch, task) =
            tasks[((index as f64 + random.f64()) / samples as f64 * tasks.len() as f64) as usize];
        let (prepared, seconds) = timed(|| planner.prepare(batch, task, &mut builder, &Cancel::new()));
        if let Some(task) = prepared? {
            let bytes: usize =
                task.plans.iter().flatten().map(|plan| size_of_val(plan.words.as_slice())).sum();
            assert!(
                bytes as u64 <= planner.sizes[task.part_index].plans,
                "plans of {bytes} bytes pass their bound"
            );
        }
        Ok(seconds * tasks.len() as f64)
    };
    (0..samples).map(sample).collect()
}
