//! The report of `queens bench`.

use std::io;

use queens::benchmark::{Benchmark, Projection, Score, Series};
use serde::Serialize;
use serde_json::json;

use crate::cli::{
    benchmarks::algorithms,
    machine::describe_testbed,
    output::{
        Block, Printout, Rows,
        words::{percent, printable, span},
    },
};

type SweepCells = Vec<(&'static str, String)>;

/// The projections alone, for a CSV file of their own.
#[derive(Serialize)]
pub struct Projections<'a>(pub &'a Benchmark);

/// The cells that say what a row is of.
fn names(benchmark: &Benchmark, n: u32, [method, kernel]: [&str; 2], threads: usize) -> SweepCells {
    let algorithm = [("method", method.to_owned()), ("kernel", kernel.to_owned())];
    let algorithm = algorithm.into_iter().filter(|_| benchmark.has_variants());
    [("N", n.to_string())].into_iter().chain(algorithm).chain([("threads", threads.to_string())]).collect()
}

fn cells(benchmark: &Benchmark, series: &Series) -> SweepCells {
    let optional = |value: Option<f64>| value.map_or_else(|| "-".to_owned(), |value| format!("{value:.4}"));
    let mut cells = names(benchmark, series.n, [&series.method, &series.kernel], series.threads);
    cells.extend([
        ("median s", format!("{:.4}", series.median_seconds)),
        ("min s", format!("{:.4}", series.min_seconds)),
        ("max s", format!("{:.4}", series.max_seconds)),
        ("std dev s", optional(series.stddev_seconds)),
    ]);
    cells.extend(benchmark.partial.then(|| ("runs", series.runs.to_string())));
    // The standard work times no board on two numbers of threads.
    if benchmark.standard.is_none() {
        cells.extend([
            ("speed-up", format!("{:.2}", series.speedup)),
            ("efficiency", percent(series.efficiency)),
            ("serial fraction", optional(series.serial_fraction)),
        ]);
    }
    cells.push(("idle", percent(series.idle_share)));
    cells
}

/// What was run, and on what.
fn setting(benchmark: &Benchmark) -> SweepCells {
    let mut facts: SweepCells = benchmark.label.iter().map(|label| ("label", printable(label))).collect();
    facts.push(("command", printable(&benchmark.command)));
    facts.extend(benchmark.partial.then(|| ("partial", "it ended before all its runs".to_owned())));
    facts.extend(describe_testbed(&benchmark.machine));
    facts.push(("counted by", algorithms(benchmark) + if benchmark.pinned { ", pinned" } else { "" }));
    let fewest = benchmark.results.iter().map(|series| series.threads).min().filter(|&threads| threads > 1);
    facts.extend(
        fewest.map(|threads| ("baseline", format!("{threads} threads, since one thread was not measured"))),
    );
    facts.extend(benchmark.date.clone().map(|date| ("date", date)));
    facts
}

fn scores(benchmark: &Benchmark, version: u32) -> [Block; 3] {
    let cells = |Score { method, kernel, cores, n, solutions_per_second, .. }: &Score| {
        vec![
            method.clone(),
            kernel.clone(),
            cores.to_string(),
            n.to_string(),
            format!("{solutions_per_second:.3e}"),
        ]
    };
    let lead = format!(
        "Scores on standard work {version}. They depend on N, so compare each only with its like, from the same release."
    );
    [
        Block::Gap,
        Block::Line(lead),
        Block::table(&["method", "kernel", "cores", "N", "solutions/s"], benchmark.scores.iter().map(cells)),
    ]
}

impl Printout for Projections<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        const LEAD: &str =
            "Projection: a simulation from measured task times, which ignores memory bandwidth.";
        let cells = |projection: &Projection| {
            let algorithm =
                [&projection.method, &projection.kernel].map(|name| name.as_deref().unwrap_or_default());
            let mut cells = names(self.0, projection.n, algorithm, projection.threads);
            cells.extend([
                ("tasks", projection.tasks.to_string()),
                ("seconds", format!("{:.4}", projection.seconds)),
                ("speed-up", format!("{:.1}", projection.speedup)),
                ("efficiency", percent(projection.efficiency)),
            ]);
            cells
        };
        [Block::Gap, Block::Line(LEAD.to_owned()), Block::headed(self.0.projections.iter().map(cells))]
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(&self.0.projections)
    }
}

impl Printout for Benchmark {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let of_devices = |series: &Series| {
            let (busy, wall) = (series.device_busy_seconds?, series.samples.last()?.wall_seconds);
            let lead = format!(
                "N = {}, threads = {}, last run: {}",
                series.n,
                series.threads,
                printable(series.engine())
            );
            Some(Block::Line(format!(
                "{lead} was busy for {}, {} of the time.",
                span(busy),
                percent(busy / wall)
            )))
        };
        let table = Block::headed(self.results.iter().map(|series| cells(self, series)));
        let mut blocks = vec![Block::Facts(setting(self)), Block::Gap, table];
        blocks.extend(self.results.iter().filter_map(of_devices));
        blocks.extend(Projections(self).blocks().into_iter().filter(|_| !self.projections.is_empty()));
        blocks.extend(
            self.standard
                .filter(|_| !self.scores.is_empty())
                .into_iter()
                .flat_map(|version| scores(self, version)),
        );
        blocks
    }

    /// Each row says what it is of, so that rows of several runs can share a sheet.
    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(self.results.iter().map(|series| {
            let mut row = json!(series);
            // Columns keep the places that they first had.
            if let Some(fields) = row.as_object_mut() {
                let added = [
                    ("device", "cpu", json!(self.machine.machine.cpu)),
                    ("device", "label", json!(self.label)),
                    ("device", "command", json!(self.command)),
                    ("cpu_share", "date", json!(self.date)),
                    ("cpu_share", "standard", json!(self.standard)),
                ];
                for (before, name, value) in added {
                    fields.shift_insert(
                        fields.keys().take_while(|key| *key != before).count(),
                        name.to_owned(),
                        value,
                    );
                }
            }
            row["partial"] = self.partial.into();
            row
        }))
    }
}
