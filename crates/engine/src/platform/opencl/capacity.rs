//! Reads the limits of an OpenCL device, and corrects for what each vendor means by its figures.
//!
//! In OpenCL, a *work-group* is a set of threads that share a small, fast *local memory*. It runs on one
//! *compute unit*, and a GPU's compute unit holds several work-groups at once, which are then *resident*.

use opencl3::{device::Device as DeviceHandle, error_codes::ClError};

use crate::platform::device::Device;

// These are the vendors' numbers on the PCI bus, which their drivers report.
const AMD: u32 = 0x1002;
const INTEL: u32 = 0x8086;

/// The work-groups that a GPU's compute unit is taken to hold at once. The kernels are sized for this many.
const RESIDENT_GROUPS_ON_A_GPU: usize = 4;

/// The limits of a device, by which its work is sized.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// The bytes of memory that the device has in all.
    pub memory: u64,
    /// The most bytes in one buffer.
    pub largest_buffer: u64,
    /// The bytes of local memory that one work-group may use.
    pub local_memory: u64,
    /// Whether the device's memory is the host's, as that of a CPU or an integrated GPU is.
    pub shares_memory: bool,
    /// The most threads in a work-group.
    pub max_group_size: usize,
    /// The number of a GPU's multiprocessors, or of a CPU's threads.
    pub compute_units: usize,
    /// The number of work-groups that stay resident on each compute unit.
    pub resident_groups: usize,
}

impl Capacity {
    /// Returns the capacity of the card on which the kernels' design was measured, an NVIDIA H200, but with
    /// `memory` bytes. Tests and benchmarks use it to size work without a device.
    pub fn reference_card(memory: u64) -> Capacity {
        Capacity {
            memory,
            largest_buffer: memory / 4,
            local_memory: 48 << 10,
            shares_memory: false,
            max_group_size: 1024,
            compute_units: 132,
            resident_groups: RESIDENT_GROUPS_ON_A_GPU,
        }
    }

    /// Asks the driver for the capacity of `device`, which it knows by `handle`.
    pub(super) fn read(device: &Device, handle: DeviceHandle) -> Result<Capacity, ClError> {
        // Our work-groups have one dimension, so the limit on the first dimension bounds them too.
        let max_width = handle.max_work_item_sizes()?.first().copied().unwrap_or(usize::MAX);
        let reported = Capacity {
            memory: device.memory,
            largest_buffer: handle.max_mem_alloc_size()?,
            local_memory: handle.local_mem_size()?,
            // OpenCL 2.0 deprecates this question, so a driver may not answer it.
            shares_memory: handle.host_unified_memory().unwrap_or(!device.is_gpu),
            max_group_size: handle.max_work_group_size()?.min(max_width),
            compute_units: handle.max_compute_units()? as usize,
            resident_groups: 1,
        };
        Ok(if device.is_gpu { reported.adjusted_for_gpu(handle.vendor_id()?) } else { reported })
    }

    /// Returns the capacity to work with, if a GPU of this `vendor` reports `self`.
    fn adjusted_for_gpu(self, vendor: u32) -> Capacity {
        let gpu = Capacity { resident_groups: RESIDENT_GROUPS_ON_A_GPU, ..self };
        match vendor {
            // On the GCN and CDNA architectures, the reported 64 KiB are all that a compute unit has. Using
            // more than half would leave room for only one work-group.
            AMD => Capacity { local_memory: gpu.local_memory.min(32 << 10), ..gpu },
            // Intel's driver counts execution units, of which eight or more share their local memory.
            INTEL => Capacity { compute_units: gpu.compute_units.div_ceil(8), ..gpu },
            _ => gpu,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_vendors_figures_are_read_as_meant_and_nvidias_are_left_alone() {
        const NVIDIA: u32 = 0x10de;
        let reference = Capacity::reference_card(1 << 37);
        let nvidia = Capacity { resident_groups: 1, ..reference };
        assert_eq!(nvidia.adjusted_for_gpu(NVIDIA), reference);
        let intel = Capacity { compute_units: 512, ..reference };
        assert_eq!(intel.adjusted_for_gpu(INTEL).compute_units, 64);
        let amd = Capacity { local_memory: 64 << 10, ..reference };
        assert_eq!(amd.adjusted_for_gpu(AMD).local_memory, 32 << 10);
    }
}
