//! The records of one count, from any number of files.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use super::activity::{self, Activities};
use crate::{
    Board, Conflict, Error, Goal, Method, Shard, Split, Turn,
    checkpoint::{self, Appender, Contents, Header, Ledger},
    method,
    progress::unfinished_share,
    request::usual_method,
    units::{Scheme, Share, Units},
};

/// The records of one count, finished or not, from any number of files and any mix of shard counts.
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
    pub(super) ledger: Ledger,
    pub(super) units: Units,
    /// For each unit, by the model.
    pub(super) costs: Vec<f64>,
    pub(super) activity: Activities,
    warnings: Vec<String>,
}

impl Checkpoints {
    /// Reads `paths`, which counts may still be writing. The lists of runs that lie beside checkpoints of older
    /// formats are read with those, and passed over here.
    ///
    /// # Errors
    /// If a file is unreadable, or of another count than the rest.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Checkpoints, Error> {
        let mut first: Option<(PathBuf, Header)> = None;
        let (mut ledger, mut activity, mut warnings) = (Ledger::default(), Activities::new(), Vec::new());
        for path in paths.iter().map(AsRef::as_ref).filter(|path| !checkpoint::is_runs_file(path)) {
            let contents = Contents::of_file(path)?;
            let Some(header) = contents.headers.first() else {
                warnings.push(format!("{}: it has no header yet, and is ignored", path.display()));
                continue;
            };
            let (first_path, expected) = first.get_or_insert_with(|| (path.to_owned(), header.clone()));
            refuse_another_count((path, header), (first_path, expected))?;
            activity::note(&mut activity, path, &contents);
            warnings.extend(contents.warning(path));
            ledger.add_file(path, &contents);
        }
        let (path, header) = first.ok_or_else(|| Error::invalid("no file has a checkpoint header yet"))?;
        let units = header.units_of(&path)?;
        let skipped =
            activity.keys().filter_map(|first| first.skipped.as_ref()).flat_map(|skipped| skipped.units());
        let absent: BTreeSet<usize> = skipped.filter(|&unit| ledger.get(unit).is_none()).collect();
        warnings.extend((!absent.is_empty()).then(|| {
            format!(
                "{} units were skipped for checkpoints that are not among these files; add those",
                absent.len()
            )
        }));
        Ok(Checkpoints { ledger, costs: method::modelled_seconds(&units), units, activity, warnings })
    }

    /// Whether the file at `path` begins as a checkpoint does, or as the list of runs of an older one.
    pub fn is_part_of_one(path: &Path) -> bool {
        checkpoint::begins_one(path) || checkpoint::is_runs_file(path)
    }

    /// The board that is being counted: empty, unless it is a position.
    pub fn board(&self) -> &Board {
        &self.units.subject.board
    }

    /// The method that it is counted by.
    pub fn method(&self) -> Method {
        self.units.subject.scheme.method()
    }

    /// The turn whose solutions are counted, if only those are.
    pub fn turn(&self) -> Option<Turn> {
        self.units.subject.scheme.turn()
    }

    /// The method, if a shard without a file would not take it unless told to.
    pub fn unusual_method(&self) -> Option<Method> {
        let goal = match self.units.subject.scheme {
            Scheme::Folded(turn) => Goal::Turn(turn),
            Scheme::BranchTiles(split) => Goal::Branches(split),
            Scheme::RowSeeds if self.board().is_empty() => Goal::Branches(Split::OneRow),
            scheme if scheme.has_squares() => Goal::Squares,
            _ => Goal::Solutions,
        };
        Some(self.method()).filter(|&method| method != usual_method(self.board(), goal, true))
    }

    /// The total, if every unit has a record and none conflict.
    pub fn solutions(&self) -> Option<u128> {
        let subtotals = self.ledger.firsts().map(|record| (record.unit, record.subtotal));
        (self.units_done() == self.units() && self.ledger.check().is_ok())
            .then(|| self.units.solutions(subtotals))
    }

    /// How many units the count has.
    pub fn units(&self) -> usize {
        self.units.len()
    }

    /// How many of them have a record.
    pub fn units_done(&self) -> usize {
        self.ledger.firsts().count()
    }

    /// The share of the work that is done, weighted by cost. It is 1 only if every unit has a record.
    pub fn share_done(&self) -> f64 {
        let done = self.cost_done();
        if self.units_done() == self.units() { 1.0 } else { unfinished_share(done, self.costs.iter().sum()) }
    }

    /// Of the recorded units, by the model.
    pub(super) fn cost_done(&self) -> f64 {
        self.ledger.firsts().map(|record| self.costs[record.unit]).sum()
    }

    /// The CPU time of the recorded units, each counted once.
    pub fn cpu(&self) -> Duration {
        self.ledger.firsts().map(|record| record.cpu).sum()
    }

    /// The shards that still have units without a record, for each number of shards among the files that
    /// skip nothing. Finishing those of any one number completes the count.
    pub fn unfinished_shards(&self) -> Vec<Shard> {
        let mut shards = BTreeSet::new();
        for first in self.activity.keys().filter(|first| first.skipped.is_none()) {
            let dealing = self.units.dealing(first);
            let gaps = dealing.deal().filter(|&(unit, _)| self.ledger.get(unit).is_none());
            shards.extend(gaps.map(|(_, index)| first.shard.sibling(index)));
        }
        shards.into_iter().collect()
    }

    /// What the user should hear about the files, such as damaged lines.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every unit whose records differ. An [`Audit`](crate::Audit) says which are right.
    pub fn conflicts(&self) -> Vec<Conflict> {
        self.ledger.conflicts()
    }

    /// Leaves out the records that give `unit` this wrong `subtotal`. The files stay as they are.
    ///
    /// # Errors
    /// If there is no such record.
    pub fn discard(&mut self, unit: usize, subtotal: u128) -> Result<(), Error> {
        let is_removed = unit < self.units() && self.ledger.remove(unit, subtotal);
        is_removed
            .then_some(())
            .ok_or_else(|| Error::invalid(format!("no record gives unit {unit} as {subtotal}")))
    }

    /// Writes all the records, with their runs, to one checkpoint from which an unsharded count can resume.
    /// If the file is already such a checkpoint, what it lacks is added.
    ///
    /// # Errors
    /// If records conflict, or the file holds anything else, and then it is left untouched; or if it cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.ledger.check()?;
        let (mut file, mut all) = Appender::open(path.as_ref(), &Header::new(&self.units, Share::WHOLE))?;
        let there = all.clone();
        all.add_all(&self.ledger);
        all.check()?;
        file.complete(&all, &there).and_then(|_| file.sync(&all))
    }
}

fn refuse_another_count(found: (&Path, &Header), expected: (&Path, &Header)) -> Result<(), Error> {
    let Some(mut problem) = found.1.difference(expected.1, &expected.0.display().to_string()) else {
        return Ok(());
    };
    let methods = [found, expected].map(|(path, header)| (path.display(), header.subject.scheme.method()));
    if found.1.subject.board == expected.1.subject.board && methods[0].1 != methods[1].1 {
        let [ways, other_ways] = methods.map(|(path, method)| format!("{path} with --method {method}"));
        problem += &format!("; a new shard fits {ways}, or {other_ways}");
    }
    Err(Error::checkpoint(found.0, problem))
}

impl fmt::Debug for Checkpoints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Checkpoints({}, {} of {} units)", self.units.subject, self.units_done(), self.units())
    }
}
