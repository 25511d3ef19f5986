//! The folder of `--output-dir`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};

/// A file's name and contents; `None` if these results have no such file.
pub type Output = (&'static str, Option<Vec<u8>>);

pub struct Folder(PathBuf);

impl Folder {
    /// Makes sure, before any work, that files with these `names` can be written and would replace nothing unasked.
    pub fn claim(path: &Path, names: &[&str], overwrite: bool) -> anyhow::Result<Folder> {
        let unwritable = || format!("cannot write to the folder {}", path.display());
        fs::create_dir_all(path).with_context(unwritable)?;
        for file in names.iter().map(|name| path.join(name)).filter(|file| file.symlink_metadata().is_ok()) {
            if !overwrite {
                bail!("{} already exists; choose another folder, or pass --overwrite", file.display());
            }
            fs::File::options()
                .append(true)
                .open(&file)
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        let probe = path.join(format!(".queens-{}", std::process::id()));
        fs::write(&probe, "probe").and_then(|()| fs::remove_file(&probe)).with_context(unwritable)?;
        Ok(Folder(path.to_owned()))
    }

    pub fn save(&self, outputs: impl IntoIterator<Item = Output>) -> anyhow::Result<()> {
        for (name, bytes) in outputs {
            let file = self.0.join(name);
            let written = match bytes {
                Some(bytes) => fs::write(&file, bytes),
                // An earlier file would pass for one of these results.
                None if file.exists() => fs::remove_file(&file),
                None => Ok(()),
            };
            written.with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(())
    }
}
