//! The files of a benchmark's folder.

use std::path::Path;

use super::{report::BenchReport, results::Results};
use crate::{
    output::{Block, Report, csv, folder::Folder, json, markdown},
    plot::benchmark,
    saved::{self, Run},
};

pub const PROJECTIONS: &str = "projections.csv";
const REPORTS: [&str; 4] = ["bench.csv", saved::FILE, "bench.md", PROJECTIONS];

pub fn claim(path: &Path, overwrite: bool) -> anyhow::Result<Folder> {
    Folder::claim(path, &[&REPORTS[..], &benchmark::FILES].concat(), overwrite)
}

pub fn save(folder: &Folder, results: &Results) -> anyhow::Result<()> {
    let report = BenchReport::new(results);
    let [mut sheet, mut data, mut page, mut projections] = [const { Vec::new() }; 4];
    csv::write(&report, &mut sheet)?;
    json::write(&report, &mut data)?;
    let warnings = report.warnings.iter().map(|warning| Block::Line(format!("Warning: {warning}")));
    markdown::write("queens bench", report.blocks().into_iter().chain(warnings), &mut page)?;
    csv::write(&report.projections(), &mut projections)?;
    let run = Run::parse(&data);
    // The figures come first, so that no fault in a plot can lose them.
    let contents = [sheet, data, page, projections].map(|bytes| (!bytes.is_empty()).then_some(bytes));
    folder.save(REPORTS.into_iter().zip(contents))?;
    let run = run?;
    folder.save(benchmark::draw(&[(run.label.as_deref().unwrap_or_default(), &run)])?)
}
