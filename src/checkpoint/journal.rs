//! Appends to a checkpoint, so that a kill at any moment leaves at worst a torn last line.
//!
//! An open file outlives its name. If it is deleted or replaced, as by an editor or a restored copy,
//! writing goes on into a file that no one will read. So the journal keeps its records, checks that
//! the name still leads to what it wrote, and otherwise puts them into whatever is there now.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{
    Contents, Header, Ledger, Record, Run, line,
    lock::{Lock, is_at},
    runs,
};
use crate::Error;

const SYNC_EVERY: Duration = Duration::from_secs(2);

/// A checkpoint that has been locked and read, but not changed or created.
pub(crate) struct Locked {
    pub path: PathBuf,
    lock: Lock,
    pub contents: Contents,
}

impl Locked {
    pub fn open(path: &Path) -> Result<Locked, Error> {
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Error::checkpoint(path, "a checkpoint must be an ordinary file"));
        }
        let lock = Lock::take(path)?;
        Ok(Locked { path: path.to_owned(), lock, contents: Contents::if_any(path)? })
    }

    /// Creates the file, or drops its torn last line.
    ///
    /// # Errors
    /// If the file is of another count, and then it is left untouched.
    pub fn begin(self, header: &Header) -> Result<Journal, Error> {
        let Locked { path, lock, contents } = self;
        let (file, length) = open_for_appending(&path, &contents, header)?;
        Ok(Journal {
            path,
            lock,
            header: header.clone(),
            context: header.context(),
            file,
            length,
            is_new: contents.header.is_none(),
            first_line: contents.lines.max(1) + 1,
            records: contents.records.into_iter().map(|(_, record)| record).collect(),
            synced: (Instant::now(), length),
            warnings: Vec::new(),
        })
    }
}

/// The file with these `contents`, ready for its next record, and its length.
fn open_for_appending(path: &Path, contents: &Contents, header: &Header) -> Result<(File, u64), Error> {
    let opening = contents.opening(header, path)?;
    let start = || {
        // Windows does not let a file that is open only for appending be cut.
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        if file.metadata()?.len() > contents.sound_bytes {
            file.set_len(contents.sound_bytes)?;
        }
        let mut file = File::options().append(true).open(path)?;
        file.write_all(opening.as_bytes())?;
        file.sync_all().map(|()| file)
    };
    let file = start().map_err(|cause: io::Error| Error::io("write", path, cause))?;
    // A new file's name must reach the disk too. Not every system lets a folder be synced.
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok((file, contents.sound_bytes + opening.len() as u64))
}

/// A checkpoint that this process alone may append to.
pub(crate) struct Journal {
    path: PathBuf,
    lock: Lock,
    header: Header,
    context: String,
    file: File,
    /// What the file's length is, unless something else has changed it.
    length: u64,
    /// Whether this run wrote the header, and the line of its first record.
    is_new: bool,
    first_line: usize,
    /// All that the file should hold, in order.
    records: Vec<Record>,
    /// When the file was last checked and synced, and its length then.
    synced: (Instant, u64),
    /// What the user should hear, for the caller to take.
    pub warnings: Vec<String>,
}

impl Journal {
    /// Notes beside the file that this run counts on `counter`.
    pub fn announce(&mut self, counter: String) {
        let run = Run { first_line: self.first_line, ..Run::here(counter) };
        if let Err(cause) = runs::add(&self.path, &run, self.is_new) {
            self.warnings
                .push(format!("{}: this run's host and date are not recorded: {cause}", self.path.display()));
        }
    }

    /// Notes that the records which follow were counted elsewhere, so that no run is taken for theirs.
    pub fn disown(&mut self) {
        if !runs::read(&self.path).is_empty() {
            self.announce(runs::MERGED.to_owned());
        }
    }

    pub fn append(&mut self, record: Record) -> Result<(), Error> {
        // Something that was written over it in place must not be added to.
        if !self.has_its_length() {
            self.restore()?;
        }
        self.records.push(record);
        self.write(record)
    }

    fn write(&mut self, record: Record) -> Result<(), Error> {
        let text = line::seal(&self.context, &record.to_text());
        self.file.write_all(text.as_bytes()).map_err(|cause| self.failure(&cause))?;
        self.length += text.len() as u64;
        Ok(())
    }

    /// Shows that the writer is alive, and syncs if that is due.
    pub fn tend(&mut self) -> Result<(), Error> {
        self.lock.tend();
        if self.synced.0.elapsed() >= SYNC_EVERY { self.sync() } else { Ok(()) }
    }

    /// Once this succeeds, every record is on the disk, under the checkpoint's name.
    pub fn sync(&mut self) -> Result<(), Error> {
        if !self.has_its_length() || !is_at(&self.file, &self.path) {
            self.restore()?;
        }
        if self.length != self.synced.1 {
            self.file.sync_data().map_err(|cause| self.failure(&cause))?;
        }
        self.synced = (Instant::now(), self.length);
        Ok(())
    }

    fn has_its_length(&self) -> bool {
        self.file.metadata().is_ok_and(|found| found.len() == self.length)
    }

    /// Adds to whatever now has the checkpoint's name the records that it lacks.
    fn restore(&mut self) -> Result<(), Error> {
        let mut there = Ledger::default();
        let reopened = Contents::if_any(&self.path).and_then(|contents| {
            there.add(&self.path, &contents)?;
            open_for_appending(&self.path, &contents, &self.header)
        });
        (self.file, self.length) = reopened.map_err(|cause| {
            let lost = "it was replaced or removed during the count, and this run's work is not saved";
            Error::checkpoint(&self.path, format!("{lost} ({cause})"))
        })?;
        self.synced.1 = 0;
        // A record that differs is added too, so that the next reader finds the conflict.
        let is_there = |record: &Record| {
            there.get(record.unit).is_some_and(|found| found.tally.subtotal == record.tally.subtotal)
        };
        let lacking: Vec<Record> = self.records.iter().copied().filter(|record| !is_there(record)).collect();
        lacking.iter().try_for_each(|&record| self.write(record))?;
        self.warnings.push(format!(
            "{}: it was replaced or removed during the count; {} records are written again",
            self.path.display(),
            lacking.len()
        ));
        Ok(())
    }

    fn failure(&mut self, cause: &io::Error) -> Error {
        // Part of a line may have been written, and that is no one else's change.
        self.length = self.file.metadata().map_or(self.length, |found| found.len());
        let cause = io::Error::other(format!(
            "{cause}; the units saved so far are kept, and the count resumes from them"
        ));
        Error::io("write", &self.path, cause)
    }
}
