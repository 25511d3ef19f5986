//! The folder that a benchmark's files go to.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};

use super::{plots, results::Results};
use crate::output::csv;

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
        let figures = results.figures();
        let contents = [
            Some(csv(&figures.rows)?),
            Some(format!("{:#}\n", figures.json).into_bytes()),
            Some(results.markdown().into_bytes()),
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
