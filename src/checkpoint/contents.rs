//! Reads a checkpoint.

use std::{
    io::{BufRead, BufReader, Read},
    path::Path,
};

use super::{Header, Record, header, line};
use crate::{Error, Shard};

/// Far past any real checkpoint, or line of one.
const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_HEADER_BYTES: u64 = 1 << 14;

/// What one file holds.
#[derive(Default)]
pub(crate) struct Contents {
    /// `None` if the file is empty, or was cut off within its header.
    pub header: Option<Header>,
    /// In that last case, the start of the header.
    torn_header: Vec<u8>,
    /// The shard of each further header, in files that were joined end to end.
    pub later_shards: Vec<Shard>,
    /// Each with its line number.
    pub records: Vec<(usize, Record)>,
    /// The lines that fail their checksum, apart from a torn last one.
    damaged: Vec<usize>,
    /// The bytes to keep: all but a torn last line.
    pub(super) sound_bytes: u64,
    /// Whether those lack only their last newline.
    needs_newline: bool,
    /// How many lines they are.
    pub(super) lines: usize,
}

impl Contents {
    pub fn of_file(path: &Path) -> Result<Contents, Error> {
        Contents::read(path, &std::fs::File::open(path).map_err(|cause| Error::io("open", path, cause))?)
    }

    /// As of an empty file, if there is none.
    pub fn if_any(path: &Path) -> Result<Contents, Error> {
        let exists = path.try_exists().map_err(|cause| Error::io("open", path, cause))?;
        if exists { Contents::of_file(path) } else { Ok(Contents::default()) }
    }

    fn read(path: &Path, file: &std::fs::File) -> Result<Contents, Error> {
        let unreadable = |cause| Error::io("read", path, cause);
        if file.metadata().map_err(unreadable)?.len() > MAX_FILE_BYTES {
            return Err(Error::checkpoint(path, "it is over 1 GiB, which no checkpoint is"));
        }
        let mut reader = BufReader::new(file.take(MAX_FILE_BYTES));
        let mut text = Vec::new();
        reader.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut text).map_err(unreadable)?;
        let header = match Header::from_line(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)) {
            Ok(header) => header,
            Err(_) if (text.len() as u64) < MAX_HEADER_BYTES && header::is_torn(&text) => {
                return Ok(Contents { torn_header: text, ..Contents::default() });
            }
            Err(problem) => return Err(Error::checkpoint(path, problem)),
        };
        let mut contexts = vec![header.context()];
        let mut contents = Contents::default();
        contents.keep(&text);
        for number in 2.. {
            text.clear();
            if reader.read_until(b'\n', &mut text).map_err(unreadable)? == 0 {
                break;
            }
            match contexts.iter().find_map(|context| line::unseal(context, &text)).map(Record::from_text) {
                Some(Some(record)) if record.unit < header.units => contents.records.push((number, record)),
                Some(_) => {
                    return Err(Error::checkpoint(
                        path,
                        format!(
                            "line {number} has a right checksum but is no record of this count; delete it"
                        ),
                    ));
                }
                None if line::is_torn(&text) => break,
                None if text.trim_ascii().is_empty() => {}
                None => match Header::from_line(&text) {
                    Ok(later) if later.subject != header.subject => {
                        let problem = format!(
                            "line {number} begins another count ({}); keep each count in its own files",
                            later.subject
                        );
                        return Err(Error::checkpoint(path, problem));
                    }
                    Ok(later) => {
                        contexts.extend(Some(later.context()).filter(|context| !contexts.contains(context)));
                        contents.later_shards.push(later.shard);
                    }
                    Err(_) => contents.damaged.push(number),
                },
            }
            contents.keep(&text);
        }
        contents.header = Some(header);
        Ok(contents)
    }

    fn keep(&mut self, line: &[u8]) {
        self.lines += 1;
        self.sound_bytes += line.len() as u64;
        self.needs_newline = !line.ends_with(b"\n");
    }

    /// What must follow the sound bytes before a record of the count with this `header` can.
    ///
    /// # Errors
    /// If the file at `path`, which these are of, is anything but that count's or the start of its header.
    pub fn opening(&self, header: &Header, path: &Path) -> Result<String, Error> {
        match &self.header {
            Some(found) => found.expect(header, path).map(|()| "\n".repeat(self.needs_newline.into())),
            None if header.to_line().as_bytes().starts_with(&self.torn_header) => Ok(header.to_line()),
            None => Err(Error::checkpoint(
                path,
                "line 1 is the start of another count's header; delete the file, or use another",
            )),
        }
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
