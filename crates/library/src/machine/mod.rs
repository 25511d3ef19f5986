//! Describes the machine that this process runs on, for `queens info` and for the reports of benchmarks and
//! stress tests.
//!
//! As in Linux, a *CPU* is one hardware thread, and a *physical core* has one or more of them. A process may
//! be limited by its *affinity*, the CPUs that it may run on, and by its control group's *quota* of CPU time.

pub(crate) mod topology;

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
    path::Path,
    sync::LazyLock,
};

use sysinfo::{CpuRefreshKind, RefreshKind, System};
use topology::Topology;

use queens_engine::{
    error::Error,
    platform::{limits, threads},
};

/// A description of a machine, and of how much of it this process may use.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Machine {
    /// The processor's name, or "unknown".
    pub cpu: String,
    /// The number of physical cores in the whole machine.
    pub physical_cores: usize,
    /// The number of hardware threads in the whole machine.
    pub logical_cores: usize,
    /// The CPUs that the process may run on, with one of each physical core before any second one. The list
    /// is empty or short where the system does not give it whole: past 1,024 CPUs on Linux, and past 64 on
    /// Windows.
    pub affinity: Vec<usize>,
    /// The CPU quota of the process's control group, in cores, if it has one.
    pub quota: Option<f64>,
    /// The number of hardware threads that the process can keep busy, given its affinity and its quota.
    pub usable_cores: usize,
    /// The number of threads that the process can run with a physical core for each. It is at least 1.
    pub usable_physical_cores: usize,
    /// The number of threads that a count takes unless it is told otherwise.
    pub default_threads: usize,
    /// The memory cap of a count on the default number of threads, unless it is told otherwise.
    pub default_memory_bytes: u64,
    /// The operating system, its version and the architecture.
    pub system: String,
    /// The compiler that built queens.
    pub compiler: String,
    /// The release of queens.
    pub version: String,
}

impl Machine {
    /// Describes the machine that this process runs on.
    pub fn detect() -> Machine {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let topology = Topology::system();
        let core_of = |cpu| topology.siblings(cpu);

        let allowed_cpus = core_affinity::get_core_ids().unwrap_or_default().into_iter().map(|cpu| cpu.id);
        let (affinity, cores_in_affinity) = order_by_physical_core(allowed_cpus, core_of);
        let usable_cores = threads::usable_cores();
        let physical_cores = count_physical_cores(system.cpus().len(), core_of);
        let mut usable_physical_cores = physical_cores.min(usable_cores);
        // An affinity that the system did not list whole sets no limit.
        if affinity.len() >= usable_cores {
            usable_physical_cores = usable_physical_cores.min(cores_in_affinity);
        }
        Machine {
            cpu: cpu_model().unwrap_or("unknown").to_owned(),
            physical_cores,
            logical_cores: system.cpus().len().max(usable_cores),
            affinity,
            quota: limits::cpu_quota(Path::new("/")),
            usable_cores,
            usable_physical_cores: usable_physical_cores.max(1),
            default_threads: threads::default_threads(),
            default_memory_bytes: limits::default_memory(threads::default_threads()),
            system: describe_system(),
            compiler: env!("QUEENS_COMPILER").to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }

    /// Returns the CPUs to give to [`Setup::cpus`](queens_engine::platform::resources::Setup::cpus), so that
    /// each worker is pinned to one of its own.
    ///
    /// # Errors
    /// Fails if the system does not list all the CPUs that the process may use, since workers would then be
    /// left unpinned or crowded together.
    pub fn cpus_to_pin(&self) -> Result<Vec<usize>, Error> {
        if self.unlisted_cpus() > 0 {
            return Err(Error::unsupported(format!(
                "this system lists only {} of the {} CPUs that the process may use, so threads cannot be \
                 pinned; run without pinning",
                self.affinity.len(),
                self.usable_cores
            )));
        }
        Ok(self.affinity.clone())
    }

    /// Returns a lower bound on the number of CPUs that the process may use but [`Machine::affinity`] lacks.
    pub(crate) fn unlisted_cpus(&self) -> usize {
        self.usable_cores.saturating_sub(self.affinity.len())
    }
}

/// Returns the operating system, its version and the architecture, as in "linux 6.1.0 x86_64".
fn describe_system() -> String {
    let full_version = System::kernel_version().unwrap_or_default();
    let version = full_version.split('-').next().unwrap_or_default();
    format!("{} {version} {}", std::env::consts::OS, std::env::consts::ARCH)
}

/// Returns the model of this machine's CPU, if the system names it. The system is asked only once.
pub(crate) fn cpu_model() -> Option<&'static str> {
    static MODEL: LazyLock<String> = LazyLock::new(|| {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        system.cpus().first().map_or("", |cpu| cpu.brand().trim()).to_owned()
    });
    Some(MODEL.as_str()).filter(|model| !model.is_empty())
}

/// Counts the physical cores of a machine with this many `cpus`. `core_of` identifies a CPU's core, if that
/// is known.
///
/// The `num_cpus` crate miscounts on Arm Linux, so it is asked only if no CPU's core is known.
fn count_physical_cores<Core: Eq + Hash>(cpus: usize, core_of: impl Fn(usize) -> Option<Core>) -> usize {
    let cores: HashSet<Core> = (0..cpus).filter_map(core_of).collect();
    if cores.is_empty() { num_cpus::get_physical() } else { cores.len() }
}

/// Returns `cpus` with the first of each core before any second one, and also the number of their cores.
///
/// `core_of` identifies a CPU's core. A CPU whose core is not known is taken to have one to itself.
fn order_by_physical_core<Core: Eq + Hash>(
    cpus: impl Iterator<Item = usize>,
    core_of: impl Fn(usize) -> Option<Core>,
) -> (Vec<usize>, usize) {
    let mut cpus_by_core: HashMap<Core, usize> = HashMap::new();
    let mut ranked = Vec::new();
    for cpu in cpus {
        let mut rank_in_core = 0;
        if let Some(core) = core_of(cpu) {
            let seen = cpus_by_core.entry(core).or_default();
            rank_in_core = *seen;
            *seen += 1;
        }
        ranked.push((rank_in_core, cpu));
    }
    ranked.sort_unstable();
    let cores = ranked.iter().filter(|&&(rank_in_core, _)| rank_in_core == 0).count();
    (ranked.into_iter().map(|(_, cpu)| cpu).collect(), cores)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_pairs(cpu: usize) -> Option<usize> {
        Some(cpu / 2)
    }

    fn unknown(_cpu: usize) -> Option<usize> {
        None
    }

    #[test]
    fn physical_cores_are_counted_whole() {
        assert_eq!(count_physical_cores(64, in_pairs), 32);
        assert_eq!(count_physical_cores(64, unknown), num_cpus::get_physical());
    }

    #[test]
    fn one_cpu_of_each_physical_core_is_pinned_first() {
        assert_eq!(order_by_physical_core(0..6, in_pairs), (vec![0, 2, 4, 1, 3, 5], 3));
        assert_eq!(order_by_physical_core(0..2, unknown), (vec![0, 1], 2));
        let partly_known = |cpu| if cpu < 2 { in_pairs(cpu) } else { None };
        assert_eq!(order_by_physical_core(0..4, partly_known), (vec![0, 2, 3, 1], 3));
    }
}
