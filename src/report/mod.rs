//! The result of a count: its tables, and their comparison with the published values.

mod branches;
mod comparison;
mod finished;
mod sequence;
mod squares;
mod symmetric;

pub use branches::Branch;
pub use comparison::Comparison;
pub use finished::{Report, Scope, Span};
pub use sequence::Sequence;
pub use squares::Squares;
pub use symmetric::Symmetric;
