//! The parity method, and the shapes method, which counts the same sum with fewer joins.
//!
//! Queens on white squares and queens on black ones can clash only in a row or a column. So Q(N), the number
//! of solutions, is a sum, over the ways to share out the rows and columns, of white's placements times
//! black's. Each colour has two *quarters* of the board, and its count is their *join*: the pairs of
//! placements, one from each, that share no diagonal. The placements of the *sliced* quarter become bits of
//! vectors, and those of the *streamed* one are taken one by one. docs/methods.md works a small board through
//! all this, and `units::parity` says exactly what is summed.
//!
//! # Glossary
//!
//! ## The sum
//!
//! | Term | Meaning |
//! |---|---|
//! | colour | *White* is the squares whose row + column is even, counted from 0. *Black* is the others. |
//! | line, set | A line is a row or a column. A set has lines of one parity; bit i is line 2i or 2i + 1. |
//! | quarter | The squares where the rows of one parity cross the columns of one parity |
//! | u, v, x, y | White's sets of rows (u, v) and of columns (x, y). It stands on u × x and on v × y. |
//! | tuple | One choice of (u, v, x, y), and so one term of the sum. Black has the lines that are left. |
//! | placement | One way to put non-attacking queens on a quarter's two sets, one in each line |
//! | key | A number that ranks a set. Symmetry keeps only the tuples whose keys are in a certain order. |
//! | weight | The factor by which a kept tuple also counts for its symmetric images |
//! | part, k | A part is the tuples that have the same number k of queens on v × y. |
//! | imbalance | How many more queens one colour has than the other. From seven, a part is *lopsided*. |
//! | case | The position with up to two more queens, such as one branch. A plain total has one case. |
//! | p, q | In the shapes method, the heavy colour's set of even rows and its set of odd rows |
//! | shape, place | A shape is some lines up to shifts and reflection. A place is one way that it lies. |
//!
//! The lines of u and x are the even ones, and those of v and y the odd ones. A position or a case may swap
//! the two parities, and `Part::streamed` is always that of v and y.
//!
//! ## The join
//!
//! | Term | Meaning |
//! |---|---|
//! | join | Counting a colour's *compatible* pairs: a placement on each quarter, with no diagonal shared |
//! | sliced | A colour's quarter on the columns of x's parity. Its placements become bits of vectors. |
//! | streamed | Its quarter on the columns of y's parity. Those placements are taken one by one. |
//! | side | The two quarters of one colour, laid out for a join |
//! | lane | The share of a vector that one sliced column set has: a byte on a CPU, 32 bits on a device |
//! | tag | Bits beside a sliced placement that tell its column set. Each back end has its own format. |
//! | prefix, suffix | The central queens of a streamed placement, and its outermost four at most |
//! | survivor | A sliced placement that a prefix does not attack |
//! | program | A list of suffixes that complete one prefix. `streamed/mod.rs` names its pieces. |
//! | plan | The prefixes and programs of a streamed quarter, which serve every sliced placement |
//! | team | The sliced row sets that a CPU takes through a plan together |
//! | stretch | A share of a plan's prefixes, which can be built and joined by itself |
//! | dense join | The usual join, which tests each placement of a plan against a vector of survivors |
//! | sparse join | The join for rare pairs. A CPU searches without a plan; a device looks each one up. |
//! | table, cell | A task's table stores a colour's counts, each in one cell. |
//!
//! ## The work
//!
//! | Term | Meaning |
//! |---|---|
//! | tile | A box of a part's tuples: a range of each of its lists of u, v, x and y |
//! | unit | The work whose subtotal is saved: a tile in one case, or some p and q with all the columns |
//! | batch | Units that a back end counts together |
//! | task | The piece of a batch that one worker counts at a time |
//!
//! ## Three pairs of names for the two colours
//!
//! - *White* and *black* say which squares a colour has.
//! - *Heavy* and *light* say which has more queens in a part. White is heavy on a tie. Either colour can be
//!   heavy, but the total of an empty even board needs only the parts in which white is.
//! - *Tabled* and *probing* say what a task does with a colour. The tabled one is joined first, into the
//!   table. The probing one is joined next, and its counts are multiplied by that table.
//!
//! | Count | Tabled | Probing |
//! |---|---|---|
//! | Parity method, if the cases add no queens | Light | Heavy |
//! | Parity method, if they add queens | The other colour | The colour of each case's last queen |
//! | Shapes method on a CPU | Heavy | Light |
//! | Shapes method on a device | Both | Neither: a kernel multiplies the two |
//!
//! # Modules
//!
//! | Module | What it does |
//! |---|---|
//! | `colour`, `geometry`, `sides` | Lay out the quarters of both colours, for any back end |
//! | `shapes` | Lays them out for the shapes method |
//! | `streamed` | Lists the placements of a streamed quarter |
//! | `moment` | Rules out sets of lines on which the colour with more queens cannot stand |
//! | `cost` | Predicts time and memory |
//! | `cpu`, `gpu` | The back ends, for vector instructions and for OpenCL |
//! | `reference` | The scalar back end that audits those two |

mod colour;
pub(crate) mod cost;
pub(crate) mod cpu;
mod geometry;
#[cfg(feature = "opencl")]
pub mod gpu;
#[cfg(feature = "opencl")]
mod moment;
pub(crate) mod reference;
mod shapes;
mod sides;
mod streamed;
