//! A benchmark's results as a table, Markdown, CSV and JSON.

use queens::scaling::{Machine, Projection, Row, Sample, Series, Sweep};
use serde_json::{Value, json};

use crate::{
    commands::info,
    output::{Figures, command_line, facts, joined, percent, table},
};

const HEADER: [&str; 10] = [
    "N",
    "threads",
    "median s",
    "min s",
    "max s",
    "std dev s",
    "speed-up",
    "efficiency",
    "serial fraction",
    "idle",
];
const PROJECTION_HEADER: [&str; 6] = ["N", "threads", "tasks", "seconds", "speed-up", "efficiency"];
const SIMULATION: &str = "Projection: a simulation from measured task times, which ignores memory bandwidth.";

pub struct Results {
    pub machine: Machine,
    pub label: Option<String>,
    pinned: bool,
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
            .map(|(_, series)| format!("{} on {}", series.samples[0].method, series.samples[0].kernel))
            .collect();
        names.dedup();
        names.join(", then ")
    }

    fn setting(&self) -> Vec<(&'static str, String)> {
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

    fn cells(&self) -> impl Iterator<Item = Vec<String>> {
        let optional =
            |value: Option<f64>| value.map_or_else(|| "-".to_owned(), |value| format!("{value:.4}"));
        self.rows().map(move |(row, _)| {
            let times = [row.median_seconds, row.min_seconds, row.max_seconds]
                .map(Some)
                .into_iter()
                .chain([row.stddev_seconds]);
            let scaling = [
                format!("{:.2}", row.speedup),
                percent(row.efficiency),
                optional(row.serial_fraction),
                percent(row.idle_share),
            ];
            [row.n.to_string(), row.threads.to_string()]
                .into_iter()
                .chain(times.map(optional))
                .chain(scaling)
                .collect()
        })
    }

    fn projection_cells(&self) -> impl Iterator<Item = Vec<String>> {
        self.projections.iter().map(|&Projection { n, threads, tasks, seconds, speedup, efficiency }| {
            vec![
                n.to_string(),
                threads.to_string(),
                tasks.to_string(),
                format!("{seconds:.4}"),
                format!("{speedup:.1}"),
                percent(efficiency),
            ]
        })
    }

    pub fn figures(&self) -> Figures {
        let mut text = format!("{}\n\n{}", facts(&self.setting()), table(&HEADER, self.cells()));
        if !self.projections.is_empty() {
            text += &format!("\n\n{SIMULATION}\n{}", table(&PROJECTION_HEADER, self.projection_cells()));
        }
        let (mut rows, mut results) = (Vec::new(), Vec::new());
        for (row, series) in self.rows() {
            let Sample { solutions, method, kernel, .. } = &series.samples[0];
            let row = joined(
                json!(row),
                json!({ "solutions": solutions.to_string(), "method": method.name(), "kernel": kernel.name() }),
            );
            let sample = |sample: &Sample| json!({ "wall_seconds": sample.seconds, "busy_seconds": sample.busy_seconds(), "tasks": sample.spans.len() });
            results.push(joined(
                row.clone(),
                json!({ "samples": series.samples.iter().map(sample).collect::<Vec<Value>>() }),
            ));
            rows.push(joined(
                row,
                json!({ "cpu": self.machine.cpu, "label": self.label, "command": command_line() }),
            ));
        }
        let simulated = |projection| joined(json!(projection), json!({ "simulation": true }));
        let json = json!({
            "label": self.label,
            "command": command_line(),
            "machine": self.machine,
            "pinned": self.pinned,
            "results": results,
            "projections": self.projections.iter().map(simulated).collect::<Vec<Value>>(),
            "warnings": self.warnings(),
        });
        Figures { table: text, json, rows }
    }

    pub fn markdown(&self) -> String {
        let setting: String = self
            .setting()
            .iter()
            .map(|(name, value)| format!("- {name}: {}\n", escape_markdown(value)))
            .collect();
        let mut text = format!("# queens bench\n\n{setting}\n{}", markdown_table(&HEADER, self.cells()));
        if !self.projections.is_empty() {
            text +=
                &format!("\n{SIMULATION}\n\n{}", markdown_table(&PROJECTION_HEADER, self.projection_cells()));
        }
        self.warnings().iter().fold(text, |text, warning| format!("{text}\nWarning: {warning}\n"))
    }
}

/// `text` on one line, without the characters that terminals obey and XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', " ")
}

fn escape_markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        _ if "\\`*_[]|#!~$".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

fn markdown_table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows.map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n|{}\n{rows}", header.join(" | "), "--:|".repeat(header.len()))
}
