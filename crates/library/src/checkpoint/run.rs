//! A *run*, which is one start of a count on one machine, and its line in a checkpoint (docs/checkpoints.md).
//!
//! The record of each finished unit names its run. That tells who counted the unit, and it tells a copy of a
//! record from a second count of the same unit.

use std::{
    fmt,
    fs::Metadata,
    hash::{BuildHasher, RandomState},
    time::{Instant, SystemTime},
};

use serde_json::{Value, json};

use crate::machine::cpu_model;

/// The [`file_number`] that is written for a run whose records were gathered after they were counted, as by a
/// merge. No real file has this number.
pub(super) const GATHERED_FILE_NUMBER: u64 = 0;

/// The number by which records name their run. It is written as 12 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RunId(pub(super) u64);

impl RunId {
    /// Returns an id of 48 random bits.
    fn random() -> RunId {
        // The operating system seeds `RandomState`. `fastrand` seeds itself from the clock, which could
        // repeat among machines that boot together.
        RunId(RandomState::new().hash_one(std::process::id()) >> 16)
    }

    pub(super) fn from_text(text: &str) -> Option<RunId> {
        u64::from_str_radix(text, 16).ok().map(RunId)
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:012x}", self.0)
    }
}

/// One start of a count on one machine. A count that was resumed or sharded has several runs.
///
/// It displays as a phrase that says who counted, and when.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// When the run started.
    pub started: SystemTime,
    /// The name of the machine.
    pub host: String,
    /// The release of `queens` that counted.
    pub version: String,
    /// What counted: the name of the CPU's kernel, or the names of the devices.
    pub counter: String,
    /// The model of the machine's CPU, if it is known. Releases before 3.0.0 did not record it.
    pub cpu: Option<String>,
    /// The git commit from which `queens` was built, if it is known.
    pub commit: Option<String>,
    pub(crate) id: RunId,
    /// The [`file_number`] of the file that the run's line was written to. It is `None` unless the run was
    /// read from a line that gives one.
    file_number: Option<u64>,
}

impl Run {
    /// Returns a new run on this machine, which started at `began` and counts with `counter`.
    pub(crate) fn on_this_machine(counter: String, began: Instant) -> Run {
        Run {
            started: SystemTime::now() - began.elapsed(),
            host: host_name(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            counter,
            cpu: cpu_model().map(str::to_owned),
            commit: option_env!("QUEENS_COMMIT").map(str::to_owned),
            id: RunId::random(),
            file_number: None,
        }
    }

    /// Returns whether the run was read from a mere copy of the file that it wrote to. It may then still be
    /// going on elsewhere, though no process holds the copy's lock.
    ///
    /// `read_from` is the [`file_number`] of the file that the run was read from. Where files have no
    /// numbers, any file but the output of a merge is taken for a copy.
    pub(crate) fn was_read_from_a_copy(&self, read_from: Option<u64>) -> bool {
        let is_its_own_file = read_from.is_some() && self.file_number == read_from;
        !is_its_own_file && self.file_number != Some(GATHERED_FILE_NUMBER)
    }

    /// Returns the run's line, without the checksum, for the file that has this `file_number`.
    pub(super) fn to_text(&self, file_number: Option<u64>) -> String {
        let fields = json!({
            "commit": self.commit,
            "counter": self.counter,
            "cpu": self.cpu,
            "file": file_number,
            "host": self.host,
            "started": humantime::format_rfc3339_millis(self.started).to_string(),
            "version": self.version,
        });
        format!("run {} {fields}", self.id)
    }

    /// Parses a line of a checkpoint, without its checksum. Returns `None` if the line is not a run.
    pub(super) fn from_text(text: &str) -> Option<Run> {
        let (id, fields) = text.strip_prefix("run ")?.split_once(' ')?;
        Run::from_fields(RunId::from_text(id)?, &serde_json::from_str(fields).ok()?)
    }

    /// Returns the run that a JSON object describes, or `None` if one of its `fields` is missing or invalid.
    pub(super) fn from_fields(id: RunId, fields: &Value) -> Option<Run> {
        Some(Run {
            started: humantime::parse_rfc3339(fields["started"].as_str()?).ok()?,
            host: fields["host"].as_str()?.to_owned(),
            version: fields["version"].as_str()?.to_owned(),
            counter: fields["counter"].as_str()?.to_owned(),
            cpu: fields["cpu"].as_str().map(str::to_owned),
            commit: fields["commit"].as_str().map(str::to_owned),
            id,
            file_number: fields["file"].as_u64(),
        })
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Run { host, counter, version, .. } = self;
        let date = humantime::format_rfc3339_seconds(self.started);
        write!(f, "on {host} by {counter}, with queens {version}, in a run of {date}")
    }
}

/// Returns the name under which this machine's runs are recorded. The variable `QUEENS_HOST` overrides the
/// system's name, because machines that were cloned from one image all have the same.
pub(crate) fn host_name() -> String {
    let given = std::env::var("QUEENS_HOST").ok().filter(|name| !name.is_empty());
    given.or_else(sysinfo::System::host_name).unwrap_or_else(|| "unknown".to_owned())
}

/// Returns a number that tells a file from its copies, and is the same on every machine that shares its disk.
/// That is the inode on Unix, and other systems give `None`.
pub(crate) fn file_number(metadata: &Metadata) -> Option<u64> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(metadata));
    #[cfg(not(unix))]
    {
        let _ = metadata;
        None
    }
}
