//! The one rule for the files that the program writes.
//!
//! An existing file is replaced only if that is asked for, and an input or a checkpoint never is. Each path
//! is tried before the work and again after it, and is written whole or not at all.

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use queens::{
    Checkpoints,
    plumbing::{StagedFile, if_found, is_ordinary_file},
};
use same_file::Handle;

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
        claim.stage(&[])?;
        // Only a file that exists shows whether an input that does not yet is the same one.
        match File::create_new(path).map(drop) {
            Ok(()) => {
                let checked = self.refuse_input(path);
                fs::remove_file(path).with_context(|| claim.unwritable())?;
                checked?;
            }
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            Err(cause) => return Err(cause).context(claim.unwritable()),
        }
        Ok(claim)
    }

    /// Makes the folder, and claims the files with these `names` in it.
    pub fn claim_folder(&self, path: &Path, names: &[&str]) -> anyhow::Result<Folder> {
        fs::create_dir_all(path).with_context(|| format!("cannot write to the folder {}", path.display()))?;
        // Not every system locks folders: Windows does not. The lock only makes a refusal come early, since
        // without --overwrite the second command is refused when it saves.
        let lock = File::open(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            bail!("another process is writing its results to {}; choose another folder", path.display());
        }
        names.iter().try_for_each(|name| self.claim(&path.join(name)).map(drop))?;
        Ok(Folder { path: path.to_owned(), protection: self.clone(), _lock: lock })
    }

    /// Refuses the existing file at `path` if it is one of the inputs.
    fn refuse_input(&self, path: &Path) -> anyhow::Result<()> {
        let own = Handle::from_path(path).with_context(|| unexamined(path))?;
        for input in &self.inputs {
            let handle = if input == "-" {
                Handle::stdin()
            } else if is_ordinary_file(input).with_context(|| unexamined(input))? {
                Handle::from_path(input)
            } else {
                // Opening a pipe could wait for ever, and it cannot be the output.
                continue;
            };
            ensure!(
                handle.with_context(|| unexamined(input))? != own,
                "{} cannot be both an output and this command's input or checkpoint; choose another name",
                path.display()
            );
        }
        Ok(())
    }

    fn refuse_existing(&self, path: &Path) -> anyhow::Result<()> {
        let name = path.display();
        if let Some(found) = if_found(path.metadata()).with_context(|| unexamined(path))? {
            ensure!(found.is_file(), "cannot write {name}: it is not an ordinary file");
            self.refuse_input(path)?;
            ensure!(
                !Checkpoints::is_part_of_one(path)?,
                "{name} is a checkpoint, which is never replaced; choose another name"
            );
            ensure!(!found.permissions().readonly(), "cannot write {name}: it is read-only");
        }
        // A link that leads nowhere takes the name too.
        let is_taken = if_found(path.symlink_metadata()).with_context(|| unexamined(path))?.is_some();
        ensure!(
            self.overwrite || !is_taken,
            "{name} already exists; choose another name, or pass --overwrite"
        );
        Ok(())
    }
}

/// Whether there is a file or a folder at `path`. If the system cannot tell, that is an error.
pub fn exists(path: &Path) -> anyhow::Result<bool> {
    path.try_exists().with_context(|| unexamined(path))
}

/// Whether there is a folder at `path`. If the system cannot tell, that is an error.
pub fn is_folder(path: &Path) -> anyhow::Result<bool> {
    Ok(if_found(path.metadata()).with_context(|| unexamined(path))?.is_some_and(|found| found.is_dir()))
}

fn unexamined(path: &Path) -> String {
    format!("cannot examine {}", path.display())
}

/// A path that was found to be writable.
pub struct Claim {
    path: PathBuf,
    protection: Protection,
}

impl Claim {
    pub fn save(&self, bytes: &[u8]) -> anyhow::Result<()> {
        self.publish(self.stage(bytes)?)
    }

    /// Applies the rule, and writes `bytes` to a file that can take the claimed one's place.
    fn stage(&self, bytes: &[u8]) -> anyhow::Result<StagedFile> {
        self.protection.refuse_existing(&self.path)?;
        StagedFile::write(&self.path, bytes).with_context(|| self.unwritable())
    }

    fn publish(&self, staged: StagedFile) -> anyhow::Result<()> {
        staged.publish(self.protection.overwrite).with_context(|| self.unwritable())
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
            let staged = claim.stage(bytes.as_deref().unwrap_or_default())?;
            anyhow::Ok((claim, bytes.map(|_| staged)))
        };
        for (claim, staged) in outputs.into_iter().map(stage).collect::<Result<Vec<_>, _>>()? {
            match staged {
                Some(staged) => claim.publish(staged)?,
                // An earlier file would pass for one of these results.
                None if claim.protection.overwrite => {
                    if_found(fs::remove_file(&claim.path)).with_context(|| claim.unwritable())?;
                }
                None => {}
            }
        }
        Ok(())
    }
}
