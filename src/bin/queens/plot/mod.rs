//! Plots, as SVG.

mod axis;
pub mod benchmark;
mod breakdown;
mod curves;
pub mod file;
mod page;
mod timeline;
