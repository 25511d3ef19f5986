//! A machine, for people.

use queens::{Machine, benchmark::Testbed};

use crate::cli::output::words::{printable, runs_of};

/// The same names in the same order, whatever the machine.
pub fn describe_testbed(testbed: &Testbed) -> Vec<(&'static str, String)> {
    let caches = [("L1d", testbed.l1_data_bytes), ("L2", testbed.l2_bytes), ("L3", testbed.l3_bytes)];
    let caches = caches.into_iter().filter_map(|(name, bytes)| Some(format!("{name} {} KiB", bytes? >> 10)));
    let per_core = |threads| format!("{threads} hardware thread{}", if threads == 1 { "" } else { "s" });
    let hardware = [
        ("caches", caches.reduce(|all, next| format!("{all}, {next}"))),
        ("clock", testbed.clock_mhz.map(|clock| format!("{clock} MHz"))),
        ("per core", testbed.threads_per_core.map(per_core)),
        ("NUMA nodes", testbed.numa_nodes.map(|nodes| nodes.to_string())),
    ];
    let hardware = hardware.map(|(name, value)| (name, value.unwrap_or_else(|| "unknown".to_owned())));
    // It may come from a file.
    describe(&testbed.machine)
        .into_iter()
        .chain(hardware)
        .map(|(name, value)| (name, printable(&value)))
        .collect()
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
