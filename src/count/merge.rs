//! Adds up the checkpoints of one count, finished or not.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use super::{
    branches::{self, Branch},
    squares::Squares,
};
use crate::{
    Board, Error, Method, Shard, Split,
    checkpoint::{Activity, Contents, Header, Ledger, Locked, Tally, runs},
    method,
    units::{Subject, Units},
};

/// The records of one count, from any number of files and any mix of shard counts.
///
/// ```
/// use queens::{Checkpoints, Count, Shard};
///
/// # let folder = tempfile::tempdir()?;
/// let files = [folder.path().join("0.ckpt"), folder.path().join("1.ckpt")];
/// for (index, file) in (0..).zip(&files) {
///     Count::new(12).shard(Shard::new(index, 2)?).checkpoint(file).run()?;
/// }
/// assert_eq!(Checkpoints::read(&files[..1])?.solutions(), None);
/// assert_eq!(Checkpoints::read(&files)?.solutions(), Some(14_200));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Checkpoints {
    subject: Subject,
    pub(super) ledger: Ledger,
    pub(super) units: Units,
    /// For each unit, by the model.
    pub(super) costs: Vec<f64>,
    /// The first shard of each dealing that the files were counted in.
    pub(super) dealings: BTreeSet<Shard>,
    /// For each file that has a header, in the order of the ledger's.
    pub(super) files: Vec<Activity>,
    warnings: Vec<String>,
}

impl Checkpoints {
    /// Reads `paths`, which counts may still be writing. A unit that stands twice counts once, and
    /// the lists of runs that lie beside checkpoints are passed over.
    ///
    /// # Errors
    /// If a file is unreadable, or of another count than the rest; or, with
    /// [`ErrorKind::Mismatch`](crate::ErrorKind::Mismatch), if a unit has two subtotals.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Checkpoints, Error> {
        let mut first: Option<(PathBuf, Header)> = None;
        let (mut ledger, mut dealings, mut warnings) = (Ledger::default(), BTreeSet::new(), Vec::new());
        let mut files = Vec::new();
        for path in paths.iter().map(AsRef::as_ref).filter(|path| !runs::is_list(path)) {
            let contents = Contents::of_file(path)?;
            let Some(header) = &contents.header else {
                warnings.push(format!("{}: it has no header yet, and is ignored", path.display()));
                continue;
            };
            let (first_path, expected) = first.get_or_insert_with(|| (path.to_owned(), header.clone()));
            if (&header.subject, header.units) != (&expected.subject, expected.units) {
                let (first_path, found, expected) =
                    (first_path.display(), &header.subject, &expected.subject);
                return Err(Error::checkpoint(
                    path,
                    format!("it is for another count ({found}) than {first_path} ({expected})"),
                ));
            }
            dealings.extend(
                [&header.shard].into_iter().chain(&contents.later_shards).map(|shard| shard.sibling(0)),
            );
            files.push(Activity::read(path, header.shard, &contents));
            warnings.extend(contents.warning(path));
            ledger.add(path, &contents)?;
        }
        let (path, Header { subject, units, .. }) =
            first.ok_or_else(|| Error::invalid("no file has a checkpoint header yet"))?;
        let (stated, units) = (units, Units::of(&subject)?);
        if units.len() != stated {
            return Err(Error::checkpoint(
                &path,
                format!("line 1 states {stated} units, but that count has {}", units.len()),
            ));
        }
        Ok(Checkpoints {
            subject,
            ledger,
            costs: method::modelled_seconds(&units)?,
            units,
            dealings,
            files,
            warnings,
        })
    }

    /// Whether the file at `path` begins as a checkpoint does, or as the list of runs of an older one.
    pub fn is_part_of_one(path: &Path) -> bool {
        runs::is_list(path) || !matches!(Contents::of_file(path), Err(_) | Ok(Contents { header: None, .. }))
    }

    /// The board that is being counted: empty, unless it is a position.
    pub fn board(&self) -> &Board {
        &self.subject.board
    }

    /// The method that it is counted by.
    pub fn method(&self) -> Method {
        Method::of(self.subject.scheme)
    }

    /// The total, if every unit has a record.
    pub fn solutions(&self) -> Option<u128> {
        (self.units_done() == self.units())
            .then(|| self.subject.solutions(self.ledger.records().map(|record| record.tally.subtotal).sum()))
    }

    /// How many units the count has.
    pub fn units(&self) -> usize {
        self.units.len()
    }

    /// How many of them have a record.
    pub fn units_done(&self) -> usize {
        self.ledger.records().len()
    }

    /// The share of the work that is done, from 0 to 1, weighted by cost.
    pub fn share_done(&self) -> f64 {
        let done: f64 = self.ledger.records().map(|record| self.costs[record.unit]).sum();
        let all: f64 = self.costs.iter().sum();
        if self.units() == 0 { 1.0 } else { done.abs() / all }
    }

    /// The CPU time of the recorded units.
    pub fn cpu(&self) -> Duration {
        self.ledger.records().map(|record| record.tally.cpu).sum()
    }

    /// The shards that still have units without a record, for each number of shards among the
    /// files. Finishing those of any one number completes the count.
    pub fn unfinished_shards(&self) -> Vec<Shard> {
        let mut shards = BTreeSet::new();
        for first in &self.dealings {
            let dealing = self.units.dealing(first.owns_tiles());
            let gaps = dealing.deal(first.of()).filter(|&(unit, _)| self.ledger.get(unit).is_none());
            shards.extend(gaps.map(|(_, index)| first.sibling(index)));
        }
        shards.into_iter().collect()
    }

    /// What the user should hear about the files, such as damaged lines.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The table of branches, or `None` while the count is unfinished.
    ///
    /// # Errors
    /// If the count was not split at that many rows.
    pub fn branches(&self, split: Split) -> Result<Option<Vec<Branch>>, Error> {
        let refusal = || {
            Error::invalid(
                "these checkpoints have no branches: the count was not started with a split at that many rows",
            )
        };
        let branches =
            branches::tabulate(&self.subject, &self.units, split, &self.tallies()).ok_or_else(refusal)?;
        Ok(self.solutions().map(|_| branches))
    }

    /// Whether the count is of a table of squares.
    pub fn has_squares(&self) -> bool {
        self.subject.scheme.has_squares()
    }

    /// The table of squares, or `None` while the count is unfinished.
    ///
    /// # Errors
    /// If the count is of no such table; or, with [`ErrorKind::Mismatch`](crate::ErrorKind::Mismatch),
    /// if its rows and columns do not all add up to the total.
    pub fn squares(&self) -> Result<Option<Squares>, Error> {
        if !self.has_squares() {
            return Err(Error::invalid(
                "these checkpoints have no table of squares: the count was not started for one",
            ));
        }
        self.solutions().map(|_| Squares::tabulate(&self.subject, &self.units, &self.tallies())).transpose()
    }

    /// For each unit; zero where there is no record.
    fn tallies(&self) -> Vec<Tally> {
        (0..self.units())
            .map(|unit| self.ledger.get(unit).map(|record| record.tally).unwrap_or_default())
            .collect()
    }

    /// Writes all the records to one checkpoint, from which an unsharded count can resume. If the
    /// file is already such a checkpoint, the records that it lacks are added.
    ///
    /// # Errors
    /// If the file holds anything else, and then it is left untouched; or if it cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let locked = Locked::open(path)?;
        let mut there = Ledger::default();
        there.add(path, &locked.contents)?;
        let mut journal = locked.begin(&Header::new(self.subject.clone(), self.units(), Shard::WHOLE)?)?;
        self.ledger.agrees_with(&there)?;
        journal.disown();
        let mut new = self.ledger.records().filter(|record| there.get(record.unit).is_none());
        new.try_for_each(|record| journal.append(record))?;
        journal.sync()
    }
}

impl fmt::Debug for Checkpoints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Checkpoints({}, {} of {} units)", self.subject, self.units_done(), self.units())
    }
}
