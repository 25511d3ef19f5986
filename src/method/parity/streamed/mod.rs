//! The streamed quarter's placements, prepared once for all the sliced ones that they meet: as a
//! `plan` of prefixes, each finished by `program`s, and shared through a `cache`.

mod builder;
mod cache;
mod orders;
mod plan;
mod program;
mod stretch;

pub(super) use builder::Builder;
pub(super) use cache::{Lease, PlanCache};
pub(super) use plan::{Plan, PlanSpec, colour_plan_bytes, plan_bytes};
pub(super) use program::{Entry, LOOK_AHEAD, MAX_GROUP, MAX_SLOTS, MAX_SUFFIX, Program, SLOT_SCALE};
pub(super) use stretch::{Cut, Stretch};
