//! What the machine offers: vector instructions, threads and memory.

pub(crate) mod limits;
pub(crate) mod simd;
pub(crate) mod threads;
