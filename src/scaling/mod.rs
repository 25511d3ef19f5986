//! Thread sweeps, their statistics, and the record of the machine.
//!
//! This serves the `queens` program alone. It is not part of the library's interface, and may
//! change in any release.

mod hardware;
mod machine_record;
#[cfg(feature = "opencl")]
mod plans;
mod projection;
mod ratio;
mod statistics;
mod sweep;
#[cfg(test)]
mod tests;

pub use hardware::Hardware;
pub use machine_record::Machine;
#[cfg(feature = "opencl")]
pub use plans::time_plans;
pub use projection::Projection;
pub use ratio::Ratio;
pub use statistics::Row;
pub use sweep::{Sample, Series, Stopwatch, Sweep};

pub use crate::count::Span;
