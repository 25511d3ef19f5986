//! The report of `queens count`, one entry for each N.

use queens::{Report, Scope, Split};
use serde_json::{Value, json};

use super::{branches, totals::Totals};
use crate::output::{Figures, joined, percent, span, table};

pub struct Entry {
    pub report: Report,
    /// `None` for a shard, whose subtotal is no total.
    pub totals: Option<Totals>,
}

impl Entry {
    /// What `-q` prints.
    pub fn answer(&self) -> String {
        self.totals.as_ref().map_or_else(
            || format!("subtotal {}", self.report.solutions),
            |totals| totals.answer().to_string(),
        )
    }

    fn per_second(&self) -> f64 {
        self.report.solutions as f64 / self.report.wall.as_secs_f64().max(f64::MIN_POSITIVE)
    }

    fn fields(&self) -> Value {
        let report = &self.report;
        let (scope, rowset, shard) = match report.scope {
            Scope::RowSet(rows) => ("rowset", Some(format!("{rows:#x}")), None),
            Scope::Shard(shard) => ("shard", None, Some(shard.to_string())),
            Scope::Board => ("board", None, None),
            _ => ("position", None, None),
        };
        let run = json!({
            "n": report.n,
            "solutions": self.totals.as_ref().map(|totals| totals.solutions.to_string()),
            "method": report.method.name(),
            "kernel": report.kernel.name(),
            "threads": report.threads,
            "wall_seconds": report.wall.as_secs_f64(),
            "cpu_seconds": report.cpu.as_secs_f64(),
            "solutions_per_second": self.per_second().round(),
            "resumed": report.resumed,
            "scope": scope,
            "rowset": rowset,
            "subtotal": shard.as_ref().map(|_| report.solutions.to_string()),
            "shard": shard,
        });
        joined(run, Totals::fields(self.totals.as_ref()))
    }

    /// The table's columns for this entry, with their headings.
    fn cells(&self) -> Vec<(&'static str, String)> {
        let report = &self.report;
        let mut cells = vec![("N", report.n.to_string())];
        match report.scope {
            Scope::Shard(shard) => {
                cells.extend([("shard", shard.to_string()), ("subtotal", report.solutions.to_string())])
            }
            Scope::RowSet(rows) => {
                cells.extend([("row set", format!("{rows:#x}")), ("solutions", report.solutions.to_string())])
            }
            _ => cells.push(("solutions", report.solutions.to_string())),
        }
        cells.extend(self.totals.iter().flat_map(Totals::class_facts));
        cells.extend([
            ("method", report.method.to_string()),
            ("kernel", report.kernel.to_string()),
            ("threads", report.threads.to_string()),
            ("wall", span(report.wall.as_secs_f64())),
            ("CPU", span(report.cpu.as_secs_f64())),
            ("solutions/s", format!("{:.2e}", self.per_second())),
        ]);
        cells.extend(
            self.totals
                .as_ref()
                .filter(|_| report.scope == Scope::Board)
                .map(|totals| ("published", totals.verdict())),
        );
        cells
    }

    /// How evenly the workers were loaded.
    fn load(&self) -> String {
        let seconds: Vec<f64> = self.report.worker_time.iter().map(|time| time.as_secs_f64()).collect();
        let (Some(least), Some(most)) =
            (seconds.iter().copied().reduce(f64::min), seconds.iter().copied().reduce(f64::max))
        else {
            return "Load: no task was left to run.".to_owned();
        };
        let balance = seconds.iter().sum::<f64>() / (most * seconds.len() as f64).max(f64::MIN_POSITIVE);
        format!(
            "Load: {} balanced (mean over greatest); workers were busy from {} to {}.",
            percent(balance),
            span(least),
            span(most)
        )
    }
}

/// `entries` are not empty. With a split, the branches are the rows.
pub fn figures(entries: &[Entry], split: Option<Split>) -> Figures {
    let summary = |entries: &[Entry]| {
        let header: Vec<&str> = entries[0].cells().into_iter().map(|(heading, _)| heading).collect();
        let note =
            if entries[0].report.resumed { "\nThe times cover all the runs on this checkpoint." } else { "" };
        table(&header, entries.iter().map(|entry| entry.cells().into_iter().map(|(_, cell)| cell).collect()))
            + note
    };
    let mut results: Vec<Value> = entries.iter().map(Entry::fields).collect();
    let Some(split) = split.filter(|_| entries[0].report.branches.is_some()) else {
        return Figures { table: summary(entries), json: json!({ "results": results }), rows: results };
    };
    let (mut tables, mut rows) = (Vec::new(), Vec::new());
    for (entry, result) in entries.iter().zip(&mut results) {
        let branches =
            branches::figures(entry.report.n, split, entry.report.branches.as_deref().unwrap_or_default());
        tables.push(format!(
            "{}\n\n{}\n{}",
            branches.table,
            summary(std::slice::from_ref(entry)),
            entry.load()
        ));
        result["branches"] = branches.json;
        rows.extend(branches.rows);
    }
    Figures { table: tables.join("\n\n"), json: json!({ "results": results }), rows }
}
