//! The *ledger*, which gathers the records of one count from any number of files and workers.
//!
//! A *record* gives the subtotal of one unit of the count, and names the *run* (one start of the count) that
//! made it. A unit can have several records. Copies of one record, as from a file that was copied, are kept
//! only once. Records from different runs are all kept: they confirm each other if their subtotals agree, and
//! otherwise they are a *conflict*.

use std::{
    collections::BTreeMap,
    fmt,
    ops::Range,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use queens_engine::error::Error;

use super::{
    contents::{Contents, RecordLine, RunLine},
    header::Header,
    line,
    record::Record,
    run::{GATHERED_FILE_NUMBER, Run, RunId},
};

/// The line number of a record that came from a worker, and was not read from a file.
const NO_LINE: usize = 0;

/// One record of a unit's subtotal, with where it is stored and who counted it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LedgerEntry {
    /// The subtotal that the record gives.
    pub subtotal: u128,
    /// The file that has the record.
    pub path: PathBuf,
    /// The number of the record's line, from 1. It is 0 if the record came straight from a worker.
    pub line: usize,
    /// The run that counted the unit, if that was recorded.
    pub run: Option<Run>,
}

impl fmt::Display for LedgerEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (", self.subtotal)?;
        if self.line != NO_LINE {
            write!(f, "{}, line {}, ", self.path.display(), self.line)?;
        }
        match &self.run {
            Some(run) => write!(f, "counted {run})"),
            None => write!(f, "counted by a run that is not recorded)"),
        }
    }
}

/// A unit whose records give different subtotals, so that at least one of them is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The unit's number.
    pub unit: usize,
    /// All the records of the unit.
    pub entries: Vec<LedgerEntry>,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: Vec<String> = self.entries.iter().map(LedgerEntry::to_string).collect();
        write!(f, "records conflict: unit {} is {}", self.unit, entries.join(" and "))
    }
}

/// The records and the runs of one count, without copies.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    /// The files that have been added, in order.
    files: Vec<PathBuf>,
    runs: BTreeMap<RunId, Run>,
    records: BTreeMap<Key, StoredRecord>,
}

/// What a ledger sorts its records by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    unit: usize,
    /// A number that rises with each further record of the unit.
    arrival: usize,
}

impl Key {
    /// Returns the range that holds the keys of all the records of `unit`.
    fn range_for(unit: usize) -> Range<Key> {
        Key { unit, arrival: 0 }..Key { unit: unit + 1, arrival: 0 }
    }
}

/// A record, and where it came from.
#[derive(Clone, Copy, Debug)]
struct StoredRecord {
    record: Record,
    /// The index of the record's file in [`Ledger::files`]. A ledger without files has 0 here.
    file_index: usize,
    /// The number of the record's line in that file, or [`NO_LINE`].
    line: usize,
}

impl Ledger {
    /// Returns a ledger of the one file at `path`, which has these `contents`.
    pub fn from_contents(path: &Path, contents: &Contents) -> Ledger {
        let mut ledger = Ledger::default();
        ledger.add_file(path, contents);
        ledger
    }

    /// Adds the runs and the records of the file at `path`, which has these `contents`.
    pub fn add_file(&mut self, path: &Path, contents: &Contents) {
        let file_index = self.files.len();
        self.files.push(path.to_owned());
        for RunLine { run, .. } in &contents.runs {
            self.add_run(run);
        }
        for &RecordLine { line, record } in &contents.records {
            self.insert(StoredRecord { record, file_index, line });
        }
    }

    /// Adds the files, the runs and the records of the `other` ledger.
    pub fn add_ledger(&mut self, other: &Ledger) {
        self.runs.extend(other.runs.clone());
        let earlier_files = self.files.len();
        self.files.extend_from_slice(&other.files);
        for &stored in other.records.values() {
            self.insert(StoredRecord { file_index: earlier_files + stored.file_index, ..stored });
        }
    }

    /// Adds a `run`, and returns whether it is new.
    pub fn add_run(&mut self, run: &Run) -> bool {
        self.runs.insert(run.id, run.clone()).is_none()
    }

    /// Adds a `record` that comes from a worker, and returns whether it is new rather than a copy.
    pub fn add_record(&mut self, record: Record) -> bool {
        let last_file = self.files.len().saturating_sub(1);
        self.insert(StoredRecord { record, file_index: last_file, line: NO_LINE })
    }

    /// Adds a record after the others of its unit, unless it is a copy of one of them. Returns whether it is
    /// new.
    fn insert(&mut self, new: StoredRecord) -> bool {
        let unit = new.record.unit;
        let mut arrival = 0;
        for (key, known) in self.records.range_mut(Key::range_for(unit)) {
            if known.record.is_copy_of(&new.record) {
                // A file of an older format may have been copied without its list of runs. If so, this copy
                // of the record may know the run that the first one does not.
                if known.record.run.is_none() {
                    known.record = new.record;
                }
                return false;
            }
            arrival = key.arrival + 1;
        }
        self.records.insert(Key { unit, arrival }, new);
        true
    }

    /// Removes the records that give `unit` this `subtotal`, and returns whether there were any.
    pub fn remove(&mut self, unit: usize, subtotal: u128) -> bool {
        let removed =
            self.records.extract_if(Key::range_for(unit), |_, stored| stored.record.subtotal == subtotal);
        removed.count() > 0
    }

    /// Returns the records of `unit`, in the order in which they were added.
    pub fn records_of(&self, unit: usize) -> impl Iterator<Item = Record> + '_ {
        self.records.range(Key::range_for(unit)).map(|(_, stored)| stored.record)
    }

    /// Returns the first record of `unit`, if it has any.
    pub fn get(&self, unit: usize) -> Option<Record> {
        self.records_of(unit).next()
    }

    /// Returns whether `unit` has a record.
    pub fn has(&self, unit: usize) -> bool {
        self.get(unit).is_some()
    }

    /// Returns all the records, in the order of their units.
    pub fn records(&self) -> impl Iterator<Item = Record> + '_ {
        self.records.values().map(|stored| stored.record)
    }

    /// Returns the first record of each unit that has one, in the order of the units. These are the records
    /// that add up to the count.
    pub fn first_records(&self) -> impl Iterator<Item = Record> + '_ {
        let mut previous_unit = None;
        self.records().filter(move |record| {
            let is_first = previous_unit != Some(record.unit);
            previous_unit = Some(record.unit);
            is_first
        })
    }

    /// Returns the run that counted `record`, if it is known.
    pub fn run_of(&self, record: &Record) -> Option<&Run> {
        self.runs.get(&record.run?)
    }

    /// Returns the host that counted each record of `unit`, leaving out the records whose run is not known.
    pub fn hosts_of(&self, unit: usize) -> impl Iterator<Item = &str> {
        self.records_of(unit).filter_map(|record| Some(self.run_of(&record)?.host.as_str()))
    }

    /// Returns the runs that counted some of these `units`, oldest first, each with the number that it
    /// counted.
    pub fn runs_of(&self, units: impl IntoIterator<Item = usize>) -> Vec<(Run, usize)> {
        let mut units_by_run: BTreeMap<(SystemTime, RunId), usize> = BTreeMap::new();
        for record in units.into_iter().flat_map(|unit| self.records_of(unit)) {
            if let Some(run) = self.run_of(&record) {
                *units_by_run.entry((run.started, run.id)).or_default() += 1;
            }
        }
        units_by_run.into_iter().map(|((_, id), counted)| (self.runs[&id].clone(), counted)).collect()
    }

    /// Returns for how long at least one run was counting. Where runs overlap, that time counts once.
    pub fn wall(&self) -> Duration {
        // A run lasts until its last record. The records without a known run share the key `None`.
        let mut lengths: BTreeMap<Option<(SystemTime, RunId)>, Duration> = BTreeMap::new();
        for record in self.records() {
            let run = self.run_of(&record).map(|run| (run.started, run.id));
            let length = lengths.entry(run).or_default();
            *length = record.wall.max(*length);
        }

        // Go through the runs from the oldest, and add the part of each that no earlier one covers. Times
        // count from the Unix epoch. The records without a known run are taken to start there, so they
        // overlap no real run.
        let mut total = Duration::ZERO;
        let mut covered_until = Duration::ZERO;
        for (run, length) in lengths {
            let start = match run {
                Some((started, _)) => started.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default(),
                None => Duration::ZERO,
            };
            let end = start + length;
            total += end.saturating_sub(start.max(covered_until));
            covered_until = covered_until.max(end);
        }
        total
    }

    /// Returns the records of `unit` as users see them, each with its file, its line and its run.
    pub fn entries(&self, unit: usize) -> Vec<LedgerEntry> {
        let to_entry = |stored: &StoredRecord| LedgerEntry {
            subtotal: stored.record.subtotal,
            path: self.files.get(stored.file_index).cloned().unwrap_or_default(),
            line: stored.line,
            run: self.run_of(&stored.record).cloned(),
        };
        self.records.range(Key::range_for(unit)).map(|(_, stored)| to_entry(stored)).collect()
    }

    /// Returns the conflict among the records of `unit`, if their subtotals differ.
    pub fn conflict(&self, unit: usize) -> Option<Conflict> {
        let first = self.get(unit)?;
        let differs = self.records_of(unit).any(|record| record.subtotal != first.subtotal);
        differs.then(|| Conflict { unit, entries: self.entries(unit) })
    }

    /// Returns all the conflicts, in the order of their units.
    pub fn conflicts(&self) -> Vec<Conflict> {
        self.first_records().filter_map(|record| self.conflict(record.unit)).collect()
    }

    /// Checks that no records conflict.
    ///
    /// # Errors
    /// Fails with a mismatch that names every conflict.
    pub fn check_no_conflicts(&self) -> Result<(), Error> {
        let conflicts: Vec<String> = self.conflicts().iter().map(Conflict::to_string).collect();
        if conflicts.is_empty() {
            return Ok(());
        }
        Err(Error::mismatch(conflicts.join("; ") + "; `queens audit` says which are right"))
    }

    /// Returns the text of a checkpoint with this `header`, all the records, and the runs that they name. Those are
    /// marked as gathered, since no count wrote this text as it ran.
    ///
    /// The same records give the same text, in whatever order they were added.
    pub fn to_text(&self, header: &Header) -> String {
        let mut records: Vec<Record> = self.records().collect();
        records.sort_by_key(|record| (record.unit, record.run, record.subtotal, record.cpu));
        let mut sorted = Ledger::default();
        for record in records {
            if let Some(run) = self.run_of(&record) {
                sorted.runs.entry(run.id).or_insert_with(|| run.clone());
            }
            sorted.add_record(record);
        }
        header.to_line() + &sorted.lines_missing_from(&Ledger::default(), header, Some(GATHERED_FILE_NUMBER))
    }

    /// Returns the lines that a file needs in order to hold all of this ledger. `in_file` is what the file
    /// holds now, `header` is the header that the lines will stand under, and `file_number` identifies the
    /// file.
    pub fn lines_missing_from(&self, in_file: &Ledger, header: &Header, file_number: Option<u64>) -> String {
        // `None` sorts below any run, so a record is written again if the file's copy does not name its run.
        let is_in_file = |record: &Record| {
            in_file.records_of(record.unit).any(|found| found.is_copy_of(record) && found.run >= record.run)
        };
        let missing_runs = self.runs.values().filter(|run| !in_file.runs.contains_key(&run.id));
        let missing_records = self.records().filter(|record| !is_in_file(record));
        let texts =
            missing_runs.map(|run| run.to_text(file_number)).chain(missing_records.map(Record::to_text));
        texts.map(|text| line::seal(&header.context, &text)).collect()
    }
}
