//! `queens info`.

use clap::Args;
use queens::{Kernel, scaling::Machine};
use serde_json::json;

use crate::{
    Status,
    args::Format,
    output::{Figures, facts, joined, mebibytes, runs_of},
};

/// Show the CPU, the usable cores and the kernels
#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  queens info\n  queens info --format json")]
pub struct Command {
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
}

impl Command {
    pub fn run(&self) -> anyhow::Result<Status> {
        let (machine, chosen) = (Machine::detect(), Kernel::Auto.resolve()?);
        let kernels: Vec<&str> = Kernel::available().into_iter().map(Kernel::name).collect();
        let mut lines = describe(&machine);
        lines.extend([
            ("default threads", machine.default_threads.to_string()),
            ("default memory cap", mebibytes(machine.default_memory_bytes)),
            ("kernels available", kernels.join(", ")),
            ("kernel chosen", chosen.to_string()),
        ]);
        let json = joined(json!(machine), json!({ "kernels": kernels, "kernel": chosen.name() }));
        let row =
            joined(json.clone(), json!({ "affinity": affinity(&machine), "kernels": kernels.join(" ") }));
        Figures { table: facts(&lines), json, rows: vec![row] }.print(self.format)?;
        Ok(Status::Done)
    }
}

/// The machine, for people.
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
        ("compiler", machine.compiler.to_owned()),
        ("queens", machine.version.to_owned()),
    ]
}

fn affinity(machine: &Machine) -> String {
    let mut cpus = machine.affinity.clone();
    cpus.sort_unstable();
    runs_of(&cpus)
}
