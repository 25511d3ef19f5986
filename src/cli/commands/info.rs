//! `queens info`.

use std::io;

use clap::Args;
use queens::{Device, Kernel, Machine, Survey};
use serde::Serialize;

use crate::cli::{
    drivers::Drivers,
    exit::Exit,
    machine::{affinity, describe},
    output::{
        Block, Format, Printout, Rows, print,
        words::{mebibytes, printable},
    },
};

/// Show the CPU, the usable cores, the kernels and the OpenCL devices
#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  queens info\n  queens info --format json")]
pub struct InfoCommand {
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
}

impl InfoCommand {
    pub fn run(&self) -> anyhow::Result<Exit> {
        let Survey { devices, problems: driver_problems, .. } = Drivers::survey();
        let info = Info {
            machine: Machine::detect(),
            kernels: Kernel::available(),
            kernel: Kernel::Auto.resolve()?,
            devices,
            driver_problems,
        };
        print(&InfoReport { results: [info] }, self.format);
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
struct InfoReport {
    results: [Info; 1],
}

#[derive(Serialize)]
struct Info {
    #[serde(flatten)]
    machine: Machine,
    kernels: Vec<Kernel>,
    kernel: Kernel,
    devices: Vec<Device>,
    driver_problems: Vec<String>,
}

impl Info {
    fn kernels(&self, separator: &str) -> String {
        self.kernels.iter().map(Kernel::to_string).collect::<Vec<_>>().join(separator)
    }

    fn devices(&self) -> Vec<String> {
        let describe = |Device { index, name, memory, driver, is_gpu, unusable, .. }: &Device| {
            let kind = if *is_gpu { "GPU" } else { "no GPU" };
            let unusable =
                unusable.as_ref().map_or_else(String::new, |reason| format!("; unusable: {reason}"));
            printable(&format!("{index}: {name} ({kind}), {}, {driver}{unusable}", mebibytes(*memory)))
        };
        self.devices.iter().map(describe).collect()
    }
}

impl Printout for InfoReport {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let [info] = &self.results;
        let mut facts = describe(&info.machine);
        facts.extend([
            ("default threads", info.machine.default_threads.to_string()),
            ("default memory cap", mebibytes(info.machine.default_memory_bytes)),
            ("kernels available", info.kernels(", ")),
            ("kernel chosen", info.kernel.to_string()),
        ]);
        let lack = info.driver_problems.iter().map(|problem| format!("none: {}", printable(problem)));
        facts.extend(info.devices().into_iter().chain(lack).map(|device| ("OpenCL device", device)));
        [Block::Facts(facts)]
    }

    /// Its lists become text.
    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        let [info] = &self.results;
        let mut row = serde_json::to_value(info)?;
        row["affinity"] = affinity(&info.machine).into();
        (row["kernels"], row["devices"]) = (info.kernels(" ").into(), info.devices().join("; ").into());
        row["driver_problems"] = info.driver_problems.join("; ").into();
        rows.add([row])
    }
}
