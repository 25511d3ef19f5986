//! Appends to a checkpoint, so that a kill at any moment leaves at worst a torn last line.

use std::{
    fs::{File, TryLockError},
    io::{Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{Contents, Header, Record, line};
use crate::Error;

const SYNC_EVERY: Duration = Duration::from_secs(2);

/// A checkpoint that has been locked and read, but not changed or created.
pub(crate) struct Locked {
    pub path: PathBuf,
    file: Option<File>,
    pub contents: Contents,
}

impl Locked {
    pub fn open(path: &Path) -> Result<Locked, Error> {
        let file = match std::fs::metadata(path) {
            Ok(found) if !found.is_file() => {
                return Err(Error::checkpoint(path, "a checkpoint must be an ordinary file"));
            }
            Ok(_) => Some(open_locked(path, false)?),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => None,
            Err(cause) => return Err(Error::io("open", path, &cause)),
        };
        let contents =
            file.as_ref().map_or_else(|| Ok(Contents::default()), |file| Contents::read(path, file))?;
        Ok(Locked { path: path.to_owned(), file, contents })
    }

    /// Creates the file, or drops its torn last line.
    ///
    /// # Errors
    /// If the file has another header, and then it is left untouched.
    pub fn begin(self, header: &Header) -> Result<Journal, Error> {
        let Locked { path, file, contents } = self;
        let opening = match &contents.header {
            None => header.to_line(),
            Some(found) => {
                found.expect(header, &path)?;
                "\n".repeat(contents.needs_newline.into())
            }
        };
        let mut file = file.map_or_else(|| open_locked(&path, true), Ok)?;
        let mut start = || {
            if file.metadata()?.len() > contents.sound_bytes {
                file.set_len(contents.sound_bytes)?;
            }
            file.seek(SeekFrom::End(0))?;
            file.write_all(opening.as_bytes())?;
            file.sync_all()
        };
        start().map_err(|cause| Error::io("write", &path, &cause))?;
        // A new file's name must reach the disk too. Not every system lets a folder be synced.
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        Ok(Journal { path, file, context: header.context(), unsynced_since: None })
    }
}

fn open_locked(path: &Path, create: bool) -> Result<File, Error> {
    let opened = File::options().read(true).write(true).create_new(create).open(path);
    let file = opened.map_err(|cause| Error::io(if create { "create" } else { "open" }, path, &cause))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(Error::checkpoint(path, "another process is writing it; wait for that one, or stop it"))
        }
        Err(TryLockError::Error(cause)) => Err(Error::checkpoint(
            path,
            format!("it cannot be locked ({cause}); use a file system that has locks"),
        )),
    }
}

/// A checkpoint that this process alone may append to.
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    context: String,
    unsynced_since: Option<Instant>,
}

impl Journal {
    pub fn append(&mut self, record: Record) -> Result<(), Error> {
        self.unsynced_since.get_or_insert_with(Instant::now);
        let text = line::seal(&self.context, &record.to_text());
        self.file.write_all(text.as_bytes()).map_err(|cause| self.failure(&cause))
    }

    /// Syncs if some record has waited long enough.
    pub fn tend(&mut self) -> Result<(), Error> {
        if self.unsynced_since.is_some_and(|since| since.elapsed() >= SYNC_EVERY) {
            self.sync()
        } else {
            Ok(())
        }
    }

    pub fn sync(&mut self) -> Result<(), Error> {
        self.unsynced_since = None;
        self.file.sync_data().map_err(|cause| self.failure(&cause))
    }

    fn failure(&self, cause: &std::io::Error) -> Error {
        let cause = std::io::Error::other(format!(
            "{cause}; the units saved so far are kept, and the count resumes from them"
        ));
        Error::io("write", &self.path, &cause)
    }
}
