//! A machine, for people.

use queens::scaling::{Hardware, Machine};
use serde::{Deserialize, Serialize};

use crate::output::words::{printable, runs_of};

/// What a benchmark ran on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub machine: Machine,
    #[serde(flatten)]
    hardware: Hardware,
}

impl Record {
    pub fn detect() -> Record {
        let machine = Machine::detect();
        Record { hardware: Hardware::detect(&machine), machine }
    }

    /// The same names in the same order, whatever the machine.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        // A record may come from a file.
        let facts = describe(&self.machine).into_iter().chain(self.describe_hardware());
        facts.map(|(name, value)| (name, printable(&value))).collect()
    }

    pub fn describe_hardware(&self) -> [(&'static str, String); 4] {
        let Hardware { l1_data_bytes, l2_bytes, l3_bytes, clock_mhz, threads_per_core, numa_nodes } =
            self.hardware;
        let caches: Vec<String> = [("L1d", l1_data_bytes), ("L2", l2_bytes), ("L3", l3_bytes)]
            .into_iter()
            .filter_map(|(name, bytes)| Some(format!("{name} {} KiB", bytes? >> 10)))
            .collect();
        let hardware = [
            ("caches", (!caches.is_empty()).then(|| caches.join(", "))),
            ("clock", clock_mhz.map(|clock| format!("{clock} MHz"))),
            (
                "per core",
                threads_per_core.map(|threads| {
                    format!("{threads} hardware thread{}", if threads == 1 { "" } else { "s" })
                }),
            ),
            ("NUMA nodes", numa_nodes.map(|nodes| nodes.to_string())),
        ];
        hardware.map(|(name, value)| (name, value.unwrap_or_else(|| "unknown".to_owned())))
    }
}

pub fn describe(machine: &Machine) -> Vec<(&'static str, String)> {
    vec![
        ("CPU", machine.cpu.clone()),
        (
            "cores",
            format!(
                "{} physical, {} logical, {} usable",
                machine.physical_cores, machine.logical_cores, machine.usable_cores
            ),
        ),
        ("affinity", affinity(machine)),
        ("quota", machine.quota.map_or_else(|| "none".to_owned(), |cores| format!("{cores:.2} cores"))),
        ("system", machine.system.clone()),
        ("compiler", machine.compiler.clone()),
        ("queens", machine.version.clone()),
    ]
}

pub fn affinity(machine: &Machine) -> String {
    let mut cpus = machine.affinity.clone();
    cpus.sort_unstable();
    runs_of(&cpus)
}
