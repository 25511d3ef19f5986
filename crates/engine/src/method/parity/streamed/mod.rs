//! Lists the placements of a streamed quarter, once for all the sliced placements that they will meet.
//!
//! The parity method counts the queens on each colour of square apart, and a colour's squares form two
//! *quarters* of the board (see the glossary in `parity/mod.rs`). A *join* counts the pairs of placements,
//! from the two quarters of one colour, that share no diagonal. Those of the *sliced* quarter are bits in
//! vectors, and those of the *streamed* quarter are taken one by one ("The join in bulk" in docs/methods.md).
//! The list of the streamed ones does not depend on the sliced quarter, so it is kept and reused.
//!
//! | Term | Meaning | Module |
//! |---|---|---|
//! | prefix, suffix | A placement's central queens, and its outermost four at most | `plan` |
//! | slot | One way to place the first or the second half of a suffix | `program` |
//! | entry | A whole suffix, which names two slots | `program` |
//! | group | Entries with the same rows and columns, which add to one count | `program` |
//! | program | Slots and groups that complete one prefix, which may need several | `builder`, `orders` |
//! | plan | All the prefixes of a quarter, with their programs | `plan` |
//! | lease | A task's hold on its plans, which keeps them in the cache | `cache` |
//! | stretch | A share of the prefixes of a plan that is too large to hold whole | `stretch` |
//!
//! A plan is built by the threads that first need it. If it is cut into stretches, a task runs all its sliced
//! row sets against one stretch before it takes the next, and prefers a stretch that another thread has
//! built.

mod builder;
mod cache;
mod orders;
mod plan;
mod program;
mod stretch;

pub(super) use builder::Builder;
pub(super) use cache::{Lease, PlanCache};
pub(super) use plan::{Plan, PlanSpec, colour_plan_bytes, plan_bytes};
pub(super) use program::{Entry, LOOK_AHEAD, MAX_GROUP, MAX_HALF_SLOTS, MAX_SLOTS, MAX_SUFFIX, Program};
pub(super) use stretch::{Cut, Stretch};
