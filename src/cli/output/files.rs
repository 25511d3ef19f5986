//! The one rule for the files that the program writes.
//!
//! An existing file is replaced only if that is asked for, and an input or a checkpoint never is. Each path
//! is tried before the work and again after it, and is written whole or not at all.

use std::{
    fs::{self, File, TryLockError},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use queens::Checkpoints;
use same_file::Handle;
use tempfile::NamedTempFile;

/// A file's name and contents; `None` if these results have no such file.
pub type Output = (&'static str, Option<Vec<u8>>);

/// What a command may replace.
#[derive(Clone)]
pub struct Protection {
    pub overwrite: bool,
    /// What it reads or keeps, with `-` for stdin. They need not exist yet.
    pub inputs: Vec<PathBuf>,
}

impl Protection {
    /// Makes sure that `path` may and can be written.
    pub fn claim(&self, path: &Path) -> anyhow::Result<Claim> {
        let claim = Claim { path: path.to_owned(), protection: self.clone() };
        claim.stage()?;
        // Only a file that exists shows whether an input that does not yet is the same one.
        if File::create_new(path).is_ok() {
            let checked = self.refuse_input(path);
            fs::remove_file(path).with_context(|| claim.unwritable())?;
            checked?;
        }
        Ok(claim)
    }

    /// Makes the folder, and claims the files with these `names` in it.
    pub fn claim_folder(&self, path: &Path, names: &[&str]) -> anyhow::Result<Folder> {
        fs::create_dir_all(path).with_context(|| format!("cannot write to the folder {}", path.display()))?;
        // Not every system locks folders. There the second command is refused when it saves.
        let lock = File::open(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            bail!("another process is writing its results to {}; choose another folder", path.display());
        }
        names.iter().try_for_each(|name| self.claim(&path.join(name)).map(drop))?;
        Ok(Folder { path: path.to_owned(), protection: self.clone(), _lock: lock })
    }

    fn refuse_input(&self, path: &Path) -> anyhow::Result<()> {
        let open = |input: &PathBuf| match input == "-" {
            true => Handle::stdin().ok(),
            // Opening a pipe could wait for ever.
            false => input.is_file().then(|| Handle::from_path(input).ok())?,
        };
        let own = Handle::from_path(path).ok();
        ensure!(
            own.is_none() || self.inputs.iter().all(|input| open(input) != own),
            "{} cannot be both an output and this command's input or checkpoint; choose another name",
            path.display()
        );
        Ok(())
    }

    fn refuse_existing(&self, path: &Path) -> anyhow::Result<()> {
        let name = path.display();
        if let Ok(found) = path.metadata() {
            ensure!(found.is_file(), "cannot write {name}: it is not an ordinary file");
            self.refuse_input(path)?;
            ensure!(
                !Checkpoints::is_part_of_one(path),
                "{name} is a checkpoint, which is never replaced; choose another name"
            );
            ensure!(!found.permissions().readonly(), "cannot write {name}: it is read-only");
        }
        let is_free = self.overwrite || path.symlink_metadata().is_err();
        ensure!(is_free, "{name} already exists; choose another name, or pass --overwrite");
        Ok(())
    }
}

/// A path that was found to be writable.
pub struct Claim {
    path: PathBuf,
    protection: Protection,
}

impl Claim {
    pub fn save(&self, bytes: &[u8]) -> anyhow::Result<()> {
        self.publish(self.stage_with(bytes)?)
    }

    /// Lets `write` make the file under another name first.
    pub fn save_by(&self, write: impl FnOnce(&Path) -> Result<(), queens::Error>) -> anyhow::Result<()> {
        let staged = self.stage()?;
        write(staged.path()).with_context(|| self.unwritable())?;
        self.publish(staged)
    }

    /// A link is written through.
    fn target(&self) -> PathBuf {
        self.path.canonicalize().unwrap_or_else(|_| self.path.clone())
    }

    /// Applies the rule, and makes an empty file that can take the target's place.
    fn stage(&self) -> anyhow::Result<NamedTempFile> {
        self.protection.refuse_existing(&self.path)?;
        let create = || {
            let target = std::path::absolute(self.target())?;
            // The crate's own way to make a file would keep it from other users.
            let staged = tempfile::Builder::new()
                .prefix(".queens-")
                .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
            if let Ok(earlier) = target.metadata() {
                staged.as_file().set_permissions(earlier.permissions())?;
            }
            std::io::Result::Ok(staged)
        };
        create().with_context(|| self.unwritable())
    }

    fn stage_with(&self, bytes: &[u8]) -> anyhow::Result<NamedTempFile> {
        let staged = self.stage()?;
        let mut file = staged.as_file();
        file.write_all(bytes).and_then(|()| file.sync_all()).with_context(|| self.unwritable())?;
        Ok(staged)
    }

    fn publish(&self, staged: NamedTempFile) -> anyhow::Result<()> {
        let published = match self.protection.overwrite {
            true => staged.persist(self.target()),
            false => staged.persist_noclobber(self.target()),
        };
        published.map(drop).map_err(|failure| failure.error).with_context(|| self.unwritable())
    }

    fn unwritable(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}

/// The folder of `--output-dir`.
pub struct Folder {
    pub path: PathBuf,
    protection: Protection,
    _lock: Option<File>,
}

impl Folder {
    /// No file is replaced until all the new ones are on the disk.
    pub fn save(&self, outputs: impl IntoIterator<Item = Output>) -> anyhow::Result<()> {
        let stage = |(name, bytes): Output| {
            let claim = Claim { path: self.path.join(name), protection: self.protection.clone() };
            let staged = claim.stage_with(bytes.as_deref().unwrap_or_default())?;
            anyhow::Ok((claim, bytes.map(|_| staged)))
        };
        for (claim, staged) in outputs.into_iter().map(stage).collect::<Result<Vec<_>, _>>()? {
            match staged {
                Some(staged) => claim.publish(staged)?,
                // An earlier file would pass for one of these results.
                None if claim.path.exists() => {
                    fs::remove_file(&claim.path).with_context(|| claim.unwritable())?;
                }
                None => {}
            }
        }
        Ok(())
    }
}
