//! Plans shared among the threads, within a memory budget.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::plan::{Plan, PlanSpec};
use crate::{
    Cancel,
    platform::pool::{TICK, lock},
};

pub(crate) struct PlanCache {
    /// Least recently leased first.
    held: Mutex<Vec<Held>>,
    returned: Condvar,
    budget: u64,
    /// How much to keep of plans that no one is using, in case a later task needs them again.
    idle_budget: u64,
}

struct Held {
    plan: Arc<Plan>,
    bytes: u64,
}

impl Held {
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.plan) == 1
    }
}

/// A task's plans, which stay in the cache until this is dropped.
pub(crate) struct Lease<'a> {
    cache: &'a PlanCache,
    /// One for each that was asked for.
    pub plans: Vec<Option<Arc<Plan>>>,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.plans.clear();
        self.cache.returned.notify_all();
    }
}

impl PlanCache {
    pub fn new(budget: u64, idle_budget: u64) -> PlanCache {
        PlanCache { held: Mutex::default(), returned: Condvar::new(), budget, idle_budget }
    }

    /// Waits until there is room for all the plans; `None` if cancelled first. Taking them all at
    /// once, and never waiting while nothing is leased, rules out a deadlock.
    pub fn lease(&self, specs: Vec<Option<PlanSpec>>, cancel: &Cancel) -> Option<Lease<'_>> {
        let is_wanted = |held: &Held| specs.iter().flatten().any(|spec| held.plan.spec() == spec);
        let wanted: u64 = specs.iter().flatten().map(PlanSpec::bytes).sum();
        let mut cache = lock(&self.held);
        let room = loop {
            let others = cache.iter().filter(|held| !held.is_idle() && !is_wanted(held));
            let busy: u64 = others.map(|held| held.bytes).sum();
            if busy == 0 || busy + wanted <= self.budget {
                break self.budget.saturating_sub(busy + wanted).min(self.idle_budget);
            }
            cancel.check()?;
            cache = self.returned.wait_timeout(cache, TICK).unwrap_or_else(PoisonError::into_inner).0;
        };
        let is_spare = |held: &Held| held.is_idle() && !is_wanted(held);
        let mut spare: u64 = cache.iter().filter(|held| is_spare(held)).map(|held| held.bytes).sum();
        cache.retain(|held| {
            let evict = spare > room && is_spare(held);
            spare = spare.saturating_sub(if evict { held.bytes } else { 0 });
            !evict
        });
        let plans = specs.into_iter().map(|spec| {
            let spec = spec?;
            let held = match cache.iter().position(|held| *held.plan.spec() == spec) {
                Some(index) => cache.remove(index),
                None => Held { bytes: spec.bytes(), plan: Arc::new(Plan::new(spec)) },
            };
            let plan = Arc::clone(&held.plan);
            cache.push(held);
            Some(plan)
        });
        Some(Lease { cache: self, plans: plans.collect() })
    }
}
