//! Plans shared among the threads, within a memory budget.

use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::plan::{Plan, Spec};
use crate::{
    Cancel,
    method::parity::{cost as model, cpu::join::Plans},
    platform::threads::{TICK, lock},
    units::parity::part::Part,
};

pub(crate) struct Shelf {
    /// Least recently borrowed first.
    held: Mutex<Vec<Held>>,
    returned: Condvar,
    budget: u64,
    /// How much to keep of plans that no one is using, in case a later task needs them again.
    idle_budget: u64,
}

struct Held {
    k: u32,
    plan: Arc<Plan>,
    bytes: u64,
}

impl Held {
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.plan) == 1
    }

    fn is_for(&self, part: &Part, spec: &Spec) -> bool {
        self.k == part.k && self.plan.spec() == spec
    }
}

/// The light and the heavy plan of a task, kept on the shelf until this is dropped.
pub(crate) struct Loan<'a> {
    shelf: &'a Shelf,
    plans: [Option<Arc<Plan>>; 2],
}

impl Loan<'_> {
    pub fn plans(&self) -> Plans<'_> {
        Plans { light: self.plans[0].as_deref(), heavy: self.plans[1].as_deref() }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.plans = [None, None];
        self.shelf.returned.notify_all();
    }
}

impl Shelf {
    pub fn new(budget: u64, idle_budget: u64) -> Shelf {
        Shelf { held: Mutex::default(), returned: Condvar::new(), budget, idle_budget }
    }

    /// Waits until there is room for both plans; `None` if cancelled first. Taking both at once,
    /// and never waiting while nothing is on loan, rules out a deadlock.
    pub fn borrow(&self, part: &Part, specs: [Option<Spec>; 2], cancel: &Cancel) -> Option<Loan<'_>> {
        let bytes = |spec: &Spec| {
            let streamed = &spec.streamed;
            model::plan_bytes(
                part,
                streamed.queens() as u32,
                spec.suffix,
                streamed.row_sets.len(),
                streamed.y_count(),
            )
        };
        let is_wanted = |held: &Held| specs.iter().flatten().any(|spec| held.is_for(part, spec));
        let wanted: u64 = specs.iter().flatten().map(bytes).sum();
        let mut shelf = lock(&self.held);
        let room = loop {
            let others = shelf.iter().filter(|held| !held.is_idle() && !is_wanted(held));
            let busy: u64 = others.map(|held| held.bytes).sum();
            if busy == 0 || busy + wanted <= self.budget {
                break self.budget.saturating_sub(busy + wanted).min(self.idle_budget);
            }
            cancel.check()?;
            shelf = self.returned.wait_timeout(shelf, TICK).unwrap_or_else(PoisonError::into_inner).0;
        };
        let is_spare = |held: &Held| held.is_idle() && !is_wanted(held);
        let mut spare: u64 = shelf.iter().filter(|held| is_spare(held)).map(|held| held.bytes).sum();
        shelf.retain(|held| {
            let evict = spare > room && is_spare(held);
            spare = spare.saturating_sub(if evict { held.bytes } else { 0 });
            !evict
        });
        let plans = specs.map(|spec| {
            let spec = spec?;
            let held = match shelf.iter().position(|held| held.is_for(part, &spec)) {
                Some(index) => shelf.remove(index),
                None => Held { k: part.k, bytes: bytes(&spec), plan: Arc::new(Plan::new(spec)) },
            };
            let plan = Arc::clone(&held.plan);
            shelf.push(held);
            Some(plan)
        });
        Some(Loan { shelf: self, plans })
    }
}
