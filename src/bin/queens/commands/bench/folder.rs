//! The folder that a benchmark's files go to.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};

use super::{plots, report::BenchReport, results::Results};
use crate::output::{Block, Report, csv, json, markdown};

const FILES: [&str; 6] = ["bench.csv", "bench.json", "bench.md", "speedup.svg", "timeline.svg", "time.svg"];

pub struct Folder(PathBuf);

impl Folder {
    /// Makes sure, before any run, that the results can be written and would replace nothing unasked.
    pub fn claim(path: &Path, overwrite: bool) -> anyhow::Result<Folder> {
        let unwritable = || format!("cannot write to the folder {}", path.display());
        fs::create_dir_all(path).with_context(unwritable)?;
        for file in FILES.map(|name| path.join(name)).iter().filter(|file| file.symlink_metadata().is_ok()) {
            if !overwrite {
                bail!("{} already exists; choose another folder, or pass --overwrite", file.display());
            }
            fs::File::options()
                .append(true)
                .open(file)
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        let probe = path.join(format!(".queens-{}", std::process::id()));
        fs::write(&probe, "probe").and_then(|()| fs::remove_file(&probe)).with_context(unwritable)?;
        Ok(Folder(path.to_owned()))
    }

    pub fn save(&self, results: &Results) -> anyhow::Result<()> {
        let report = BenchReport::new(results);
        let [mut sheet, mut data, mut page] = [const { Vec::new() }; 3];
        csv::write(&report, &mut sheet)?;
        json::write(&report, &mut data)?;
        let warnings = report.warnings.iter().map(|warning| Block::Line(format!("Warning: {warning}")));
        markdown::write("queens bench", report.blocks().into_iter().chain(warnings), &mut page)?;
        let contents = [
            Some(sheet),
            Some(data),
            Some(page),
            Some(plots::speedup(results)?.into_bytes()),
            Some(plots::timeline(results)?.into_bytes()),
            plots::time_against_n(results)?.map(String::into_bytes),
        ];
        for (name, bytes) in FILES.into_iter().zip(contents) {
            let file = self.0.join(name);
            let written = match bytes {
                Some(bytes) => fs::write(&file, bytes),
                // A plot of an earlier range would pass for one of these results.
                None if file.exists() => fs::remove_file(&file),
                None => Ok(()),
            };
            written.with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(())
    }
}
