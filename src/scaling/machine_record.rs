//! What a benchmark ran on.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::platform::{limits, threads};

/// The machine, as far as this process may use it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    pub physical_cores: usize,
    pub logical_cores: usize,
    /// The CPUs that the process may run on, one of each physical core first.
    pub affinity: Vec<usize>,
    /// The control group's CPU quota, in cores.
    pub quota: Option<f64>,
    pub usable_cores: usize,
    pub usable_physical_cores: usize,
    pub default_threads: usize,
    pub default_memory_bytes: u64,
    pub system: String,
    pub compiler: String,
    pub version: String,
}

impl Machine {
    pub fn detect() -> Machine {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
        let allowed = core_affinity::get_core_ids().unwrap_or_default().into_iter().map(|core| core.id);
        let siblings = |cpu| {
            std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list"))
                .ok()
        };
        let (affinity, allowed_cores) = physical_first(allowed, siblings);
        let usable_cores = threads::usable_cores();
        let physical_cores = physical_cores(system.cpus().len(), siblings)
            .or_else(System::physical_core_count)
            .unwrap_or(usable_cores);
        let kernel = System::kernel_version().unwrap_or_default();
        Machine {
            cpu: brand.unwrap_or("unknown").to_owned(),
            physical_cores,
            logical_cores: system.cpus().len().max(usable_cores),
            affinity,
            quota: limits::cpu_quota(Path::new("/")),
            usable_cores,
            // The physical cores are the whole machine's, whatever the affinity and the quota.
            usable_physical_cores: physical_cores.min(usable_cores).min(allowed_cores).max(1),
            default_threads: threads::default_threads(),
            default_memory_bytes: limits::default_memory(threads::default_threads()),
            system: format!(
                "{} {} {}",
                std::env::consts::OS,
                kernel.split('-').next().unwrap_or_default(),
                std::env::consts::ARCH
            ),
            compiler: env!("QUEENS_COMPILER").to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }
}

/// The cores of all these many `cpus`, if `core_of` knows them. On Arm, /proc/cpuinfo does not.
pub(super) fn physical_cores(cpus: usize, core_of: impl Fn(usize) -> Option<String>) -> Option<usize> {
    Some((0..cpus).filter_map(core_of).collect::<HashSet<_>>().len()).filter(|&cores| cores > 0)
}

/// `cpus` with the first of each core before any second, and the number of cores. `core_of` names
/// a CPU's core, if that is known.
pub(super) fn physical_first(
    cpus: impl Iterator<Item = usize>,
    core_of: impl Fn(usize) -> Option<String>,
) -> (Vec<usize>, usize) {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let mut ranked = Vec::new();
    for cpu in cpus {
        let siblings = seen.entry(core_of(cpu).unwrap_or_else(|| format!("only {cpu}"))).or_default();
        ranked.push((*siblings, cpu));
        *siblings += 1;
    }
    ranked.sort_unstable();
    (ranked.into_iter().map(|(_, cpu)| cpu).collect(), seen.len())
}
