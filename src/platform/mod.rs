//! What the machine offers: vector instructions, threads, memory and time.

pub(crate) mod cancel;
pub(crate) mod clock;
pub(crate) mod limits;
pub(crate) mod pool;
pub(crate) mod simd;
pub(crate) mod threads;
