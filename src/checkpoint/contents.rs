//! Reads checkpoints, and gathers their records without counting any unit twice.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use super::{
    Header, Record,
    header::{FORMAT, MAGIC},
    line,
};
use crate::Error;

/// Far past any real checkpoint, or line of one.
const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_HEADER_BYTES: u64 = 1 << 14;

/// What one file holds.
#[derive(Default)]
pub(crate) struct Contents {
    /// `None` if the file is empty, or was cut off within its header.
    pub header: Option<Header>,
    /// Each with its line number.
    pub records: Vec<(usize, Record)>,
    /// The lines that fail their checksum, apart from a torn last one.
    damaged: Vec<usize>,
    /// The bytes to keep: all but a torn last line.
    pub(super) sound_bytes: u64,
    /// Whether those lack only their last newline.
    pub(super) needs_newline: bool,
}

impl Contents {
    pub fn of_file(path: &Path) -> Result<Contents, Error> {
        Contents::read(path, &std::fs::File::open(path).map_err(|cause| Error::io("open", path, &cause))?)
    }

    pub(super) fn read(path: &Path, file: &std::fs::File) -> Result<Contents, Error> {
        let unreadable = |cause| Error::io("read", path, &cause);
        if file.metadata().map_err(unreadable)?.len() > MAX_FILE_BYTES {
            return Err(Error::checkpoint(path, "it is over 1 GiB, which no checkpoint is"));
        }
        let mut reader = BufReader::new(file.take(MAX_FILE_BYTES));
        let mut text = Vec::new();
        reader.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut text).map_err(unreadable)?;
        let header = match Header::from_line(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)) {
            Ok(header) => header,
            Err(_) if is_torn_header(&text) => return Ok(Contents::default()),
            Err(problem) => return Err(Error::checkpoint(path, problem)),
        };
        let context = header.context();
        let mut contents = Contents::default();
        contents.keep(&text);
        for number in 2.. {
            text.clear();
            if reader.read_until(b'\n', &mut text).map_err(unreadable)? == 0 {
                break;
            }
            match line::unseal(&context, &text).map(Record::from_text) {
                Some(Some(record)) if record.unit < header.units => contents.records.push((number, record)),
                Some(_) => {
                    return Err(Error::checkpoint(
                        path,
                        format!(
                            "line {number} has a right checksum but is no record of this count; delete it"
                        ),
                    ));
                }
                None if !text.ends_with(b"\n") => break,
                None if text.trim_ascii().is_empty() => {}
                None => contents.damaged.push(number),
            }
            contents.keep(&text);
        }
        contents.header = Some(header);
        Ok(contents)
    }

    fn keep(&mut self, line: &[u8]) {
        self.sound_bytes += line.len() as u64;
        self.needs_newline = !line.ends_with(b"\n");
    }

    /// What to tell the user about lines that were passed over.
    pub fn warning(&self, path: &Path) -> Option<String> {
        let (first, others) = self.damaged.split_first()?;
        let more = if others.is_empty() { String::new() } else { format!(" (as are {} more)", others.len()) };
        Some(format!(
            "{}: line {first} is damaged{more} and is ignored; a unit without a sound record is counted again",
            path.display()
        ))
    }
}

/// Whether `text`, which is all of a file, is the start of a header of this format.
fn is_torn_header(text: &[u8]) -> bool {
    let start = format!("{MAGIC}{FORMAT} ");
    (text.len() as u64) < MAX_HEADER_BYTES
        && text.iter().all(|byte| (b' '..=b'~').contains(byte))
        && text.iter().zip(start.as_bytes()).all(|(a, b)| a == b)
}

/// One record for each finished unit, from any number of files of one count.
#[derive(Debug, Default)]
pub(crate) struct Ledger {
    files: Vec<PathBuf>,
    /// Each with its file and line.
    records: BTreeMap<usize, (Record, usize, usize)>,
}

impl Ledger {
    /// # Errors
    /// If a unit would have two subtotals.
    pub fn add(&mut self, path: &Path, contents: &Contents) -> Result<(), Error> {
        self.files.push(path.to_owned());
        for &(line, record) in &contents.records {
            self.check(record, path, line)?;
            self.records.entry(record.unit).or_insert((record, self.files.len() - 1, line));
        }
        Ok(())
    }

    /// # Errors
    /// If a unit has one subtotal here and another there.
    pub fn agrees_with(&self, other: &Ledger) -> Result<(), Error> {
        other
            .records
            .values()
            .try_for_each(|&(record, file, line)| self.check(record, &other.files[file], line))
    }

    fn check(&self, record: Record, path: &Path, line: usize) -> Result<(), Error> {
        match self.records.get(&record.unit) {
            Some(&(known, file, known_line)) if known.tally.subtotal != record.tally.subtotal => {
                Err(Error::mismatch(format!(
                    "records conflict: unit {} is {} in {} (line {known_line}) and {} in {} (line {line}); \
                 delete both lines and count the unit again",
                    record.unit,
                    known.tally.subtotal,
                    self.files[file].display(),
                    record.tally.subtotal,
                    path.display(),
                )))
            }
            _ => Ok(()),
        }
    }

    pub fn get(&self, unit: usize) -> Option<Record> {
        self.records.get(&unit).map(|&(record, ..)| record)
    }

    /// The file and line of a unit's record.
    pub fn source(&self, unit: usize) -> Option<(&Path, usize)> {
        self.records.get(&unit).map(|&(_, file, line)| (self.files[file].as_path(), line))
    }

    /// In unit order.
    pub fn records(&self) -> impl ExactSizeIterator<Item = Record> + '_ {
        self.records.values().map(|&(record, ..)| record)
    }
}
