//! The parity method.

mod cost;
pub(crate) mod cpu;
mod geometry;
mod reference;
mod streamed;
