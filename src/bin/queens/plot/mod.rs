//! Plots, as SVG.

mod breakdown;
pub mod file;
pub mod page;
