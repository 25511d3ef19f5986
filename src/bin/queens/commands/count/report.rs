//! The report of `queens count`.

use std::io;

use queens::{Scope, Variant};
use serde::Serialize;

use crate::{
    devices::DeviceFields,
    output::{
        Block, Decimal, Report, Rows,
        words::{percent, span},
    },
    tables::{
        breakdown::Breakdown,
        totals::{TableFields, TotalFields, Totals},
    },
};

#[derive(Serialize)]
pub struct CountReport {
    /// One for each N; at least one.
    pub results: Vec<Counted>,
}

#[derive(Serialize)]
pub struct Counted {
    n: u32,
    /// `None` for a shard, whose subtotal is no total.
    solutions: Option<Decimal>,
    method: &'static str,
    kernel: &'static str,
    threads: usize,
    wall_seconds: f64,
    cpu_seconds: f64,
    solutions_per_second: f64,
    resumed: bool,
    scope: &'static str,
    rowset: Option<String>,
    subtotal: Option<Decimal>,
    shard: Option<String>,
    #[serde(flatten)]
    total: TotalFields,
    #[serde(flatten)]
    pub breakdown: Option<Breakdown>,
    threads_started: usize,
    #[serde(flatten)]
    table: TableFields,
    #[serde(flatten)]
    devices: DeviceFields,
    variant: Variant,
    #[serde(skip)]
    worker_seconds: Vec<f64>,
}

impl Counted {
    pub fn new(report: &queens::Report, totals: Option<&Totals>, breakdown: Option<Breakdown>) -> Counted {
        let (scope, rowset, shard) = match report.scope {
            Scope::RowSet(rows) => ("rowset", Some(format!("{rows:#x}")), None),
            Scope::Shard(shard) => ("shard", None, Some(shard.to_string())),
            Scope::Board => ("board", None, None),
            _ => ("position", None, None),
        };
        let wall_seconds = report.wall.as_secs_f64();
        Counted {
            n: report.n,
            solutions: totals.map(|totals| Decimal(totals.solutions)),
            method: report.method.name(),
            kernel: report.kernel.name(),
            threads: report.threads,
            wall_seconds,
            cpu_seconds: report.cpu.as_secs_f64(),
            solutions_per_second: (report.solutions as f64 / wall_seconds.max(f64::MIN_POSITIVE)).round(),
            resumed: report.resumed,
            scope,
            rowset,
            subtotal: shard.as_ref().map(|_| Decimal(report.solutions)),
            shard,
            total: totals.map(Totals::fields).unwrap_or_default(),
            breakdown,
            threads_started: report.threads_started,
            table: totals.map(Totals::table_fields).unwrap_or_default(),
            devices: DeviceFields::new(&report.devices),
            variant: report.variant,
            worker_seconds: report.worker_time.iter().map(|time| time.as_secs_f64()).collect(),
        }
    }

    /// The table's columns for this result, with their headings.
    fn cells(&self) -> Vec<(&'static str, String)> {
        let what = [
            ("N", Some(self.n.to_string())),
            ("variant", (self.variant != Variant::Plain).then(|| self.variant.to_string())),
            ("shard", self.shard.clone()),
            ("subtotal", self.subtotal.map(|subtotal| subtotal.to_string())),
            ("row set", self.rowset.clone()),
            ("solutions", self.solutions.map(|solutions| solutions.to_string())),
        ];
        let mut cells: Vec<_> =
            what.into_iter().filter_map(|(heading, cell)| Some((heading, cell?))).collect();
        cells.extend(self.total.class_facts());
        cells.extend([
            ("method", self.method.to_owned()),
            ("kernel", self.kernel.to_owned()),
            ("threads", self.threads.to_string()),
            ("wall", span(self.wall_seconds)),
            ("CPU", span(self.cpu_seconds)),
            ("solutions/s", format!("{:.2e}", self.solutions_per_second)),
        ]);
        cells.extend((self.scope == "board").then(|| ("published", self.total.verdict())));
        cells.extend(self.total.has_classes().then(|| ("classes", self.table.verdict())));
        cells
    }

    /// How evenly the workers were loaded.
    fn load(&self) -> String {
        let seconds = || self.worker_seconds.iter().copied();
        let Some((least, most)) = seconds().reduce(f64::min).zip(seconds().reduce(f64::max)) else {
            return "Load: no task was left to run.".to_owned();
        };
        let balance = seconds().sum::<f64>() / (most * seconds().len() as f64).max(f64::MIN_POSITIVE);
        format!(
            "Load: {} balanced (mean over greatest); workers were busy from {} to {}.",
            percent(balance),
            span(least),
            span(most)
        )
    }
}

/// One row for each of `results`.
fn summary(results: &[Counted]) -> Vec<Block> {
    let of_devices = |result: &Counted| -> Vec<Block> {
        let board = if results.len() > 1 { format!("N = {}: ", result.n) } else { String::new() };
        let sentences = result.devices.sentences((!result.resumed).then_some(result.wall_seconds));
        sentences.map(|sentence| Block::Line(format!("{board}{sentence}"))).collect()
    };
    let note = results[0]
        .resumed
        .then(|| Block::Line("The times cover all the runs on this checkpoint.".to_owned()));
    [Block::headed(results.iter().map(Counted::cells))]
        .into_iter()
        .chain(note)
        .chain(results.iter().flat_map(of_devices))
        .collect()
}

impl Report for CountReport {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let mut blocks = Vec::new();
        for (index, result) in self.results.iter().enumerate() {
            let Some((breakdown, total)) = result.breakdown.as_ref().zip(result.solutions) else {
                return summary(&self.results);
            };
            blocks.extend((index > 0).then_some(Block::Gap));
            blocks.extend(breakdown.blocks(total.0, &result.table));
            blocks.extend(summary(std::slice::from_ref(result)));
            blocks.push(Block::Line(result.load()));
        }
        blocks
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        self.results.iter().try_for_each(|result| match &result.breakdown {
            Some(breakdown) => breakdown.rows(rows),
            None => rows.add([result]),
        })
    }
}
