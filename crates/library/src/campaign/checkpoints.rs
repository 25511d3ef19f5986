//! [`Checkpoints`], which holds the records of one count from any number of files.
//!
//! A count is cut into numbered *units*, which may be dealt to several *shards*. A checkpoint has a *record*
//! of the subtotal of each unit that is finished (docs/checkpoints.md). This file reads the checkpoints, says
//! how far they have come, and saves them as one file. `merge.rs` and `status.rs` add more methods to the
//! same type.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use queens_engine::{
    board::{Board, Turn},
    error::Error,
    method,
    platform::address_space,
    units::{Method, Scheme, Shard, Share, Split, Units},
};
use sha2::{Digest, Sha256};

use super::activity::{self, Activities};
use crate::{
    checkpoint::{self, Conflict, Contents, Header, Ledger, Rewrite},
    progress::unfinished_share,
    request::{Goal, usual_method},
};

/// The records of one count, finished or not, as read from its checkpoint files.
///
/// There may be any number of files, and they need not all divide the count into the same number of shards.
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
    /// The records and the runs of all the files.
    pub(super) ledger: Ledger,
    /// All the units of the count, whether or not they have a record.
    pub(super) units: Units,
    /// The cost of each unit: the seconds that it takes on one core, by the model.
    pub(super) costs: Vec<f64>,
    /// What the files show of the work on each shard.
    pub(super) activities: Activities,
    warnings: Vec<String>,
    /// Each unit and subtotal that has been passed to [`Checkpoints::discard`].
    discarded: Vec<(usize, u128)>,
    /// The output that was named to [`Checkpoints::read_with_output`], whether or not that file existed.
    output: Option<PathBuf>,
}

impl Checkpoints {
    /// Reads the checkpoints at `paths`. Counts may still be writing to them.
    ///
    /// A checkpoint of an older format may have a list of its runs beside it, in `NAME.runs`. That file is
    /// read with its checkpoint, and is ignored if it is among the `paths`.
    ///
    /// # Errors
    /// Fails if a file is unreadable or is of another count than the rest, or if no file has a header yet.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Checkpoints, Error> {
        let mut ledger = Ledger::default();
        let mut activities = Activities::new();
        let mut warnings = Vec::new();
        // The first file that has a header says which count all the others must be of.
        let mut first: Option<(&Path, Header)> = None;
        for path in checkpoint::without_runs_files(paths)? {
            let contents = Contents::from_file(path)?;
            let Some(header) = contents.headers.first() else {
                warnings.push(format!("{}: it has no header yet, and is ignored", path.display()));
                continue;
            };
            let (first_path, first_header) = first.get_or_insert_with(|| (path, header.clone()));
            check_same_count(path, header, first_path, first_header)?;
            warnings.extend(activity::add_file(&mut activities, path, &contents)?);
            warnings.extend(contents.damage_warning(path));
            ledger.add_file(path, &contents);
        }

        let (path, header) = first.ok_or_else(|| Error::invalid("no file has a checkpoint header yet"))?;
        let bytes_to_list = header.subject.scheme.bytes_to_list(header.subject.board.n());
        address_space::require(bytes_to_list, "listing the units of this count")?;
        let units = header.list_units(path)?;
        warnings.extend(skipped_units_warning(&activities, &ledger));
        let costs = method::modelled_seconds(&units);
        Ok(Checkpoints { ledger, units, costs, activities, warnings, discarded: Vec::new(), output: None })
    }

    /// Reads `paths` for a merge that will be [saved](Checkpoints::save) as `output`. If `output` is a
    /// checkpoint already, it is read too, so that the merge reports exactly what the file will hold.
    ///
    /// # Errors
    /// Fails for the same reasons as [`Checkpoints::read`].
    pub fn read_with_output(paths: &[impl AsRef<Path>], output: &Path) -> Result<Checkpoints, Error> {
        let mut paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        if !paths.contains(&output) && checkpoint::looks_like_checkpoint(output)? {
            paths.push(output);
        }
        Ok(Checkpoints { output: Some(output.to_owned()), ..Checkpoints::read(&paths)? })
    }

    /// Returns whether the file at `path` holds stored work: it begins as a checkpoint does, or as the list
    /// of runs beside a checkpoint of an older format does. Ask this before overwriting a file.
    ///
    /// # Errors
    /// Fails if something is there that cannot be read.
    pub fn is_part_of_one(path: &Path) -> Result<bool, Error> {
        Ok(checkpoint::looks_like_checkpoint(path)? || checkpoint::is_runs_file(path)?)
    }

    /// Returns the board that is being counted. It is empty unless the count is of a position.
    pub fn board(&self) -> &Board {
        &self.units.subject.board
    }

    /// Returns the method by which the board is being counted.
    pub fn method(&self) -> Method {
        self.units.subject.scheme.method()
    }

    /// Returns the turn, if the count is only of the solutions that a turn leaves unchanged.
    pub fn turn(&self) -> Option<Turn> {
        self.units.subject.scheme.turn()
    }

    /// Returns the count's method if it is not the one that [`Method::Auto`] would choose. A new shard must
    /// then be told this method, or its file will not merge with these.
    pub fn unusual_method(&self) -> Option<Method> {
        use Scheme::*;
        // This is the goal for which a count would have chosen the scheme.
        let goal = match self.units.subject.scheme {
            Folded(turn) | Orbits(turn) => Goal::Turn(turn),
            BranchTiles(split) => Goal::Branches(split),
            RowSeeds if self.board().is_empty() => Goal::Branches(Split::OneRow),
            SquareSeeds | SquareTiles => Goal::Squares,
            Levels => Goal::Levels,
            RowSetTiles(rows) => Goal::RowSet(rows),
            FirstRow | RowSeeds | EdgeSeeds | BoardTiles | BoardShapes | PositionTiles | Wide
            | TorusTriples => Goal::Solutions,
        };
        let is_saved = true;
        let is_usual = self.method() == usual_method(self.board(), goal, is_saved);
        if is_usual { None } else { Some(self.method()) }
    }

    /// Returns the total, if every unit has a record and no records conflict.
    pub fn solutions(&self) -> Option<u128> {
        if !self.is_complete() || self.ledger.check_no_conflicts().is_err() {
            return None;
        }
        Some(self.units.solutions(self.ledger.first_records().map(|record| (record.unit, record.subtotal))))
    }

    /// Returns a SHA-256 digest of the records, as 64 hexadecimal digits.
    ///
    /// It covers what is counted, and the subtotal of each unit that has one. So it does not depend on the files, on
    /// the order of the records, or on who counted them. docs/checkpoints.md gives the text that is hashed.
    pub fn digest(&self) -> String {
        let subtotals: BTreeSet<(usize, u128)> =
            self.ledger.records().map(|record| (record.unit, record.subtotal)).collect();
        let mut hasher = Sha256::new();
        hasher.update(format!("{} units={}\n", self.units.subject, self.units()));
        for (unit, subtotal) in subtotals {
            hasher.update(format!("{unit} {subtotal}\n"));
        }
        hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Returns the number of units in the whole count.
    pub fn units(&self) -> usize {
        self.units.len()
    }

    /// Returns the number of units that have a record.
    pub fn units_done(&self) -> usize {
        self.ledger.first_records().count()
    }

    /// Returns the fraction of the work that is done, with each unit weighted by its predicted cost. It is 1
    /// only if every unit has a record.
    pub fn share_done(&self) -> f64 {
        if self.is_complete() { 1.0 } else { unfinished_share(self.cost_done(), self.costs.iter().sum()) }
    }

    /// Returns the CPU time of the recorded units. A unit that was counted twice adds only its first time.
    pub fn cpu(&self) -> Duration {
        self.ledger.first_records().map(|record| record.cpu).sum()
    }

    /// Returns the shards that still have units without a record, whether or not they have a file.
    ///
    /// If the files divide the count in several ways, such as into 4 shards and into 6, this returns the
    /// unfinished shards of each way, and finishing those of any one way completes the count. Shards that
    /// [skip](crate::count::Count::skip) other files are left out.
    pub fn unfinished_shards(&self) -> Vec<Shard> {
        let mut shards = BTreeSet::new();
        for shard_0 in self.activities.keys().filter(|share| share.skipped.is_none()) {
            for (unit, shard_index) in self.units.dealing(shard_0).deal() {
                if !self.ledger.has(unit) {
                    shards.insert(shard_0.shard.sibling(shard_index));
                }
            }
        }
        shards.into_iter().collect()
    }

    /// Returns the warnings about the files that the user should see, such as of damaged lines.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Returns every unit whose records differ. An [`Audit`](crate::campaign::Audit) says which records are
    /// right.
    pub fn conflicts(&self) -> Vec<Conflict> {
        self.ledger.conflicts()
    }

    /// Leaves out the records that give `unit` this wrong `subtotal`. The files stay as they are.
    ///
    /// # Errors
    /// Fails if there is no such record.
    pub fn discard(&mut self, unit: usize, subtotal: u128) -> Result<(), Error> {
        let was_removed = unit < self.units() && self.ledger.remove(unit, subtotal);
        if !was_removed {
            return Err(Error::invalid(format!("no record gives unit {unit} as {subtotal}")));
        }
        self.discarded.push((unit, subtotal));
        Ok(())
    }

    /// Returns the text of one checkpoint that has all the records and their runs. A count without shards can
    /// resume from it.
    ///
    /// # Errors
    /// Fails if records conflict.
    pub fn to_text(&self) -> Result<String, Error> {
        self.ledger.check_no_conflicts()?;
        Ok(self.ledger.to_text(&Header::new(&self.units, Share::WHOLE)))
    }

    /// Writes all the records to [one checkpoint](Checkpoints::to_text) at `path`, either whole or not at
    /// all.
    ///
    /// If the file is already a checkpoint of this count without shards, its records are kept too, except for
    /// those that were [discarded](Checkpoints::discard).
    ///
    /// # Errors
    /// Fails, and leaves the file untouched, if:
    ///
    /// - records conflict;
    /// - the file holds anything else, is in use, or has a damaged line;
    /// - the file was [read as the output](Checkpoints::read_with_output), and has gained records since;
    /// - the new file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let header = Header::new(&self.units, Share::WHOLE);
        let (rewrite, mut combined) = Rewrite::begin(path, &header)?;
        for &(unit, subtotal) in &self.discarded {
            combined.remove(unit, subtotal);
        }
        combined.add_ledger(&self.ledger);
        // The output must hold exactly what the merge has reported.
        let is_output = self.output.as_deref() == Some(path);
        if is_output && combined.records().count() > self.ledger.records().count() {
            return Err(Error::checkpoint(path, "it has gained records since it was read; merge again"));
        }
        combined.check_no_conflicts()?;
        rewrite.finish(&combined.to_text(&header))
    }

    /// Returns the modelled cost of the units that have a record.
    pub(super) fn cost_done(&self) -> f64 {
        self.ledger.first_records().map(|record| self.costs[record.unit]).sum()
    }

    /// Returns whether every unit has a record.
    fn is_complete(&self) -> bool {
        self.units_done() == self.units()
    }
}

impl fmt::Debug for Checkpoints {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Checkpoints({}, {} of {} units)", self.units.subject, self.units_done(), self.units())
    }
}

/// Checks that the file at `path`, which has this `header`, is of the same count as the first file.
fn check_same_count(
    path: &Path,
    header: &Header,
    first_path: &Path,
    first_header: &Header,
) -> Result<(), Error> {
    let Some(mut problem) = header.difference(first_header, &first_path.display().to_string()) else {
        return Ok(());
    };
    let method = header.subject.scheme.method();
    let first_method = first_header.subject.scheme.method();
    if header.subject.board == first_header.subject.board && method != first_method {
        problem += &format!(
            "; a new shard fits {} with --method {method}, or {} with --method {first_method}",
            path.display(),
            first_path.display()
        );
    }
    Err(Error::checkpoint(path, problem))
}

/// Returns a warning if some shard has skipped units that have no record in `ledger`. The files that had
/// those records are then missing from the ones that were read.
fn skipped_units_warning(activities: &Activities, ledger: &Ledger) -> Option<String> {
    let skipped =
        activities.keys().filter_map(|share| share.skipped.as_ref()).flat_map(|skipped| skipped.units());
    let absent: BTreeSet<usize> = skipped.filter(|&unit| !ledger.has(unit)).collect();
    if absent.is_empty() {
        return None;
    }
    Some(format!(
        "{} units were skipped for checkpoints that are not among these files; add those",
        absent.len()
    ))
}
