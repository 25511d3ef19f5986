//! Keeps a checkpoint to one writer, and shows others that it has one.
//!
//! The lock is on a hidden file beside it. Locks are mandatory on Windows and over SMB, so one on
//! the checkpoint itself would keep `merge` and `status` from reading a count that runs.

use std::{
    ffi::OsString,
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use same_file::Handle;

use crate::Error;

/// How often a writer shows that it is alive, and after how long a silent one is taken to hang.
const HEARTBEAT: Duration = Duration::from_secs(10);
const SILENCE: Duration = Duration::from_secs(120);

/// The file called `before` NAME `after` beside the one that `checkpoint` leads to.
pub(super) fn beside(checkpoint: &Path, before: &str, after: &str) -> PathBuf {
    let real = checkpoint.canonicalize().unwrap_or_else(|_| checkpoint.to_owned());
    real.with_file_name(OsString::from_iter([
        before.as_ref(),
        real.file_name().unwrap_or_default(),
        after.as_ref(),
    ]))
}

fn lock_path(checkpoint: &Path) -> PathBuf {
    beside(checkpoint, ".", ".lock")
}

/// Whether `file` is still the one that `path` leads to.
pub(super) fn is_at(file: &File, path: &Path) -> bool {
    let own = file.try_clone().and_then(Handle::from_file).ok();
    own.is_some() && own == Handle::from_path(path).ok()
}

/// Its file is removed when it is dropped. One that a killed process left behind is taken over.
pub(super) struct Lock {
    /// `None` if the lock is on the checkpoint itself.
    path: Option<PathBuf>,
    file: File,
    beat: Instant,
}

impl Lock {
    pub fn take(checkpoint: &Path) -> Result<Lock, Error> {
        /// `status` holds the lock for a moment, to see whether it is free.
        const ATTEMPTS: u32 = 10;
        let path = lock_path(checkpoint);
        for _ in 0..ATTEMPTS {
            let opened = File::options().read(true).write(true).create(true).truncate(false).open(&path);
            let file = match opened {
                Ok(file) => file,
                Err(_) if checkpoint.exists() => return Lock::on_itself(checkpoint),
                Err(cause) => return Err(Error::io("create", checkpoint, cause)),
            };
            match file.try_lock() {
                // The last holder may have removed it since it was opened.
                Ok(()) if is_at(&file, &path) => {
                    let mut lock = Lock { path: Some(path), file, beat: Instant::now() };
                    lock.touch();
                    // Release 1.0.0 locks the checkpoint itself.
                    return if is_locked(checkpoint) { Err(in_use(checkpoint)) } else { Ok(lock) };
                }
                Ok(()) | Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(cause)) => {
                    return Err(Error::checkpoint(
                        checkpoint,
                        format!("it cannot be locked ({cause}); use a file system that has locks"),
                    ));
                }
            }
        }
        Err(in_use(checkpoint))
    }

    /// For a checkpoint that may be written, in a folder that may not.
    fn on_itself(checkpoint: &Path) -> Result<Lock, Error> {
        let file = File::options()
            .write(true)
            .open(checkpoint)
            .map_err(|cause| Error::io("open", checkpoint, cause))?;
        file.try_lock().map_err(|_| in_use(checkpoint))?;
        Ok(Lock { path: None, file, beat: Instant::now() })
    }

    /// Shows now and then that the writer is alive.
    pub fn tend(&mut self) {
        if self.path.is_some() && self.beat.elapsed() >= HEARTBEAT {
            self.touch();
        }
    }

    fn touch(&mut self) {
        self.beat = Instant::now();
        // At worst `status` calls the count stalled, which is no reason to stop it.
        let _ = self.file.set_modified(SystemTime::now());
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some(path) = self.path.as_ref().filter(|path| is_at(&self.file, path)) {
            let _ = std::fs::remove_file(path);
        }
    }
}

fn in_use(checkpoint: &Path) -> Error {
    Error::checkpoint(checkpoint, "another process is writing it; wait for that one, or stop it")
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Whether a process that is alive, and does not hang, is writing `checkpoint`.
pub(crate) fn has_writer(checkpoint: &Path) -> bool {
    let path = lock_path(checkpoint);
    match path.metadata().and_then(|found| found.modified()) {
        Ok(beat) if is_locked(&path) => beat.elapsed().unwrap_or_default() < SILENCE,
        _ => is_locked(checkpoint),
    }
}
