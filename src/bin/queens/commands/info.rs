//! `queens info`.

use std::io;

use clap::Args;
use queens::{Device, Kernel, scaling::Machine};
use serde::Serialize;

use crate::{
    machine::{affinity, describe},
    output::{
        Block, Format, Report, Rows, print,
        words::{mebibytes, printable},
    },
    status::Status,
};

/// Show the CPU, the usable cores, the kernels and the OpenCL devices
#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  queens info\n  queens info --format json")]
pub struct Command {
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
}

impl Command {
    pub fn run(&self) -> anyhow::Result<Status> {
        let (devices, no_devices) = match Device::all() {
            Ok(devices) => (devices.into_iter().map(Listed::new).collect(), None),
            Err(cause) => (Vec::new(), Some(cause.to_string())),
        };
        let kernels = Kernel::available().into_iter().map(Kernel::name).collect();
        let info = Info {
            machine: Machine::detect(),
            kernels,
            kernel: Kernel::Auto.resolve()?.name(),
            devices,
            no_devices,
        };
        print(&InfoReport { info: &info, results: [&info] }, self.format);
        Ok(Status::Done)
    }
}

#[derive(Serialize)]
struct InfoReport<'a> {
    #[serde(flatten)]
    info: &'a Info,
    /// The same again, as the one row that every report has there.
    results: [&'a Info; 1],
}

#[derive(Serialize)]
struct Info {
    #[serde(flatten)]
    machine: Machine,
    kernels: Vec<&'static str>,
    kernel: &'static str,
    devices: Vec<Listed>,
    /// Why there are none.
    #[serde(skip)]
    no_devices: Option<String>,
}

#[derive(Serialize)]
struct Listed {
    index: usize,
    name: String,
    gpu: bool,
    memory_bytes: u64,
    driver: String,
}

impl Listed {
    fn new(Device { index, name, memory, driver, is_gpu, .. }: Device) -> Listed {
        Listed { index, name, gpu: is_gpu, memory_bytes: memory, driver }
    }

    fn describe(&self) -> String {
        let kind = if self.gpu { "GPU" } else { "no GPU" };
        printable(&format!(
            "{}: {} ({kind}), {}, {}",
            self.index,
            self.name,
            mebibytes(self.memory_bytes),
            self.driver
        ))
    }
}

impl Report for InfoReport<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let mut facts = describe(&self.info.machine);
        facts.extend([
            ("default threads", self.info.machine.default_threads.to_string()),
            ("default memory cap", mebibytes(self.info.machine.default_memory_bytes)),
            ("kernels available", self.info.kernels.join(", ")),
            ("kernel chosen", self.info.kernel.to_owned()),
        ]);
        facts.extend(self.info.devices.iter().map(|device| ("OpenCL device", device.describe())));
        facts.extend(self.info.no_devices.as_ref().map(|cause| ("OpenCL device", format!("none: {cause}"))));
        [Block::Facts(facts)]
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        /// Its lists become text. A field that is named again keeps its place.
        #[derive(Serialize)]
        struct Row<'a> {
            #[serde(flatten)]
            info: &'a Info,
            affinity: String,
            kernels: String,
            devices: String,
        }
        let devices = self.info.devices.iter().map(Listed::describe).collect::<Vec<_>>().join("; ");
        rows.add([Row {
            info: self.info,
            affinity: affinity(&self.info.machine),
            kernels: self.info.kernels.join(" "),
            devices,
        }])
    }
}
