//! The files of a benchmark's folder.

use std::path::Path;

use super::{report::BenchReport, results::Results};
use crate::{
    output::{
        Block, Report, csv,
        files::{Folder, Protection},
        json, markdown,
    },
    plot::benchmark,
    saved::{self, Run},
};

pub const PROJECTIONS: &str = "projections.csv";
const REPORTS: [&str; 4] = ["bench.csv", saved::FILE, "bench.md", PROJECTIONS];

pub fn claim(path: &Path, overwrite: bool) -> anyhow::Result<Folder> {
    Protection { overwrite, inputs: Vec::new() }
        .claim_folder(path, &[&REPORTS[..], &benchmark::FILES].concat())
}

pub fn save(folder: &Folder, results: &Results) -> anyhow::Result<()> {
    let report = BenchReport::new(results);
    let [mut sheet, mut data, mut page, mut projections] = [const { Vec::new() }; 4];
    csv::write(&report, &mut sheet)?;
    json::write(&report, &mut data)?;
    let warnings = report.warnings.iter().map(|warning| Block::Line(format!("Warning: {warning}")));
    markdown::write("queens bench", report.blocks().into_iter().chain(warnings), &mut page)?;
    csv::write(&report.projections(), &mut projections)?;
    let plots = Run::parse(&data)
        .and_then(|run| benchmark::draw(&[(run.label.as_deref().unwrap_or_default(), &run)]));
    let contents = [sheet, data, page, projections].map(|bytes| (!bytes.is_empty()).then_some(bytes));
    // No fault in a plot may lose the figures.
    folder.save(REPORTS.into_iter().zip(contents).chain(plots.iter().flatten().cloned()))?;
    plots.map(drop)
}
