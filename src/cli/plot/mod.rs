//! Plots, as SVG.

mod axis;
pub mod benchmark;
pub mod breakdown;
mod curves;
pub mod file;
mod page;
pub mod stress;
mod timeline;
pub mod tree;
