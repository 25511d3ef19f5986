//! Who counted what: the list of a checkpoint's runs, in a file beside it.
//!
//! Programs read a checkpoint line by line, so its lines stay as they are. This file only informs:
//! a count never needs it, and a line of it that cannot be read is passed over.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde_json::{Value, json};

use super::lock::beside;

const MAGIC: &str = "queens-runs format=1\n";

/// The counter of a run that only copied records from other files.
pub(crate) const MERGED: &str = "merge";

/// One time that a count was started on a checkpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// When.
    pub started: SystemTime,
    /// The machine's name.
    pub host: String,
    /// The release of queens.
    pub version: String,
    /// The kernel, or the names of the devices.
    pub counter: String,
    /// The line of the checkpoint at which its records begin.
    pub(crate) first_line: usize,
}

impl Run {
    /// One that starts now, on this machine.
    pub(crate) fn here(counter: String) -> Run {
        let host = sysinfo::System::host_name().unwrap_or_else(|| "unknown".to_owned());
        Run {
            started: SystemTime::now(),
            host,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            counter,
            first_line: 0,
        }
    }

    fn from_line(line: &str) -> Option<Run> {
        let fields: Value = serde_json::from_str(line).ok()?;
        let text = |name: &str| fields[name].as_str().map(str::to_owned);
        Some(Run {
            started: humantime::parse_rfc3339(&text("started")?).ok()?,
            host: text("host")?,
            version: text("version")?,
            counter: text("counter")?,
            first_line: fields["first_line"].as_u64()?.try_into().ok()?,
        })
    }
}

fn path_of(checkpoint: &Path) -> PathBuf {
    beside(checkpoint, "", ".runs")
}

/// Whether the file at `path` is such a list, and so no checkpoint.
pub(crate) fn is_list(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    // Reading from a pipe would take the start of a checkpoint out of it.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC.as_bytes()
}

/// The runs of `checkpoint`, in order.
pub(crate) fn read(checkpoint: &Path) -> Vec<Run> {
    let path = path_of(checkpoint);
    let text = if is_list(&path) { std::fs::read_to_string(path).unwrap_or_default() } else { String::new() };
    text.lines().filter_map(Run::from_line).collect()
}

/// Adds `run`. If the checkpoint `is_new`, any runs that are listed were of an earlier one, and go.
pub(super) fn add(checkpoint: &Path, run: &Run, is_new: bool) -> io::Result<()> {
    let path = path_of(checkpoint);
    let is_ours = is_list(&path);
    if !is_ours && path.metadata().is_ok_and(|found| found.len() > 0) {
        return Err(io::Error::other(format!("{} holds something else", path.display())));
    }
    let Run { started, host, version, counter, first_line } = run;
    let started = humantime::format_rfc3339_millis(*started).to_string();
    let line = json!({ "counter": counter, "first_line": first_line, "host": host, "started": started, "version": version });
    if is_ours && !is_new {
        File::options().append(true).open(path)?.write_all(format!("{line}\n").as_bytes())
    } else {
        std::fs::write(path, format!("{MAGIC}{line}\n"))
    }
}
