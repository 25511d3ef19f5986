//! `--plot`, and the file that it names.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use clap::Args;

use super::breakdown;
use crate::tables::breakdown::Breakdown;

#[derive(Args, Debug)]
pub struct Plotting {
    /// Draw the table: a bar chart for --branches 1, and otherwise a heat map
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

/// A file that was found to be writable.
pub struct PlotFile<'a>(&'a Path);

impl Plotting {
    pub fn is_wanted(&self) -> bool {
        self.plot.is_some()
    }

    /// Makes sure, before a count that may be long, that its plot can be written and would replace
    /// none of the `checkpoints`.
    pub fn claim(&self, has_table: bool, checkpoints: &[PathBuf]) -> anyhow::Result<Option<PlotFile<'_>>> {
        let Some(path) = &self.plot else { return Ok(None) };
        if !has_table {
            bail!("--plot draws the table of --squares or --branches; give one of them");
        }
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            bail!("a plot is SVG, so its file must end in .svg, and {} does not", path.display());
        }
        let is_new = path.symlink_metadata().is_err();
        File::options().append(true).create(true).open(path).with_context(|| unwritable(path))?;
        let is_checkpoint =
            checkpoints.iter().any(|other| other.canonicalize().ok() == path.canonicalize().ok());
        if is_new {
            fs::remove_file(path).with_context(|| unwritable(path))?;
        }
        if is_checkpoint {
            bail!("{} cannot be both a checkpoint and the plot", path.display());
        }
        Ok(Some(PlotFile(path)))
    }
}

impl PlotFile<'_> {
    pub fn save(&self, table: &Breakdown) -> anyhow::Result<()> {
        fs::write(self.0, breakdown::draw(table)?).with_context(|| unwritable(self.0))
    }
}

fn unwritable(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
