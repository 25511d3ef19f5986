//! What a benchmark has measured.

use queens::scaling::{Machine, Projection, Row, Series, Sweep};

use crate::{
    commands::info,
    devices::DeviceFields,
    output::words::{command_line, printable},
};

pub struct Results {
    pub machine: Machine,
    pub label: Option<String>,
    pub pinned: bool,
    threads: Vec<usize>,
    pub sweeps: Vec<Sweep>,
    pub projections: Vec<Projection>,
}

impl Results {
    pub fn new(machine: Machine, label: Option<String>, pinned: bool, threads: &[usize]) -> Results {
        Results {
            machine,
            label,
            pinned,
            threads: threads.to_vec(),
            sweeps: Vec::new(),
            projections: Vec::new(),
        }
    }

    /// Each complete series with its figures.
    pub fn rows(&self) -> impl Iterator<Item = (Row, &Series)> {
        self.sweeps.iter().flat_map(|sweep| sweep.rows().into_iter().zip(sweep.complete()))
    }

    pub fn is_empty(&self) -> bool {
        self.rows().next().is_none()
    }

    pub fn warnings(&self) -> Vec<String> {
        let cores = self.machine.usable_cores;
        let too_many = self.threads.last().filter(|&&threads| threads > cores);
        let crowded = too_many.map(|threads| {
            format!(
                "{threads} threads are more than the {cores} usable cores, so they cannot all run at once"
            )
        });
        crowded.into_iter().chain(self.sweeps.iter().flat_map(Sweep::warnings)).collect()
    }

    /// The methods and the kernel that ran, such as "parity on avx2".
    pub fn algorithm(&self) -> String {
        let mut names: Vec<String> = self
            .rows()
            .map(|(_, series)| match &series.samples[0] {
                sample if sample.devices.is_empty() => format!("{} on {}", sample.method, sample.kernel),
                sample => format!("{} on {}", sample.method, DeviceFields::new(&sample.devices).device),
            })
            .collect();
        names.dedup();
        names.join(", then ")
    }

    /// What was run, and on what.
    pub fn setting(&self) -> Vec<(&'static str, String)> {
        let mut lines: Vec<_> = self.label.iter().map(|label| ("label", printable(label))).collect();
        lines.push(("command", printable(&command_line())));
        lines.extend(info::describe(&self.machine));
        lines.push((
            "counted by",
            format!("{}{}", self.algorithm(), if self.pinned { ", pinned" } else { "" }),
        ));
        if self.threads[0] != 1 {
            lines.push((
                "baseline",
                format!("{} threads, since one thread was not measured", self.threads[0]),
            ));
        }
        lines
    }
}
