//! Gathers records without counting any unit twice.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{Contents, Record};
use crate::Error;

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

    /// The file of a unit's record, its place among the files, and the record's line.
    pub fn source(&self, unit: usize) -> Option<(&Path, usize, usize)> {
        self.records.get(&unit).map(|&(_, file, line)| (self.files[file].as_path(), file, line))
    }

    /// In unit order.
    pub fn records(&self) -> impl ExactSizeIterator<Item = Record> + '_ {
        self.records.values().map(|&(record, ..)| record)
    }
}
