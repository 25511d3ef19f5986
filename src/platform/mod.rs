//! What the machine offers: vector instructions, OpenCL devices, threads, memory, files and time.

pub(crate) mod address_space;
pub(crate) mod cancel;
pub(crate) mod clock;
pub(crate) mod device;
pub(crate) mod devices;
pub(crate) mod files;
pub(crate) mod fork;
pub(crate) mod limits;
pub(crate) mod machine;
#[cfg(feature = "opencl")]
pub(crate) mod opencl;
pub(crate) mod pool;
pub(crate) mod resources;
pub(crate) mod sharing;
pub(crate) mod simd;
pub(crate) mod threads;
