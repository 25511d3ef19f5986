//! `queens status`.

use std::{io, path::PathBuf, time::Duration};

use clap::Args;
use queens::{Run, ShardState, ShardStatus};
use serde::Serialize;

use crate::{
    output::{
        Block, Format, Report, Rows, print,
        words::{date, percent, printable, span},
    },
    status::Status,
};

/// Show how each shard of a count is doing, and when the count will end
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens status q26/*.ckpt
  queens status q26/*.ckpt --format csv

It only reads, and the files may be in use. A shard is stalled if it has work left and its process has
ended or hangs.")]
pub struct Command {
    /// Checkpoints of one count; a shard without one is shown as unstarted
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
}

impl Command {
    pub fn run(&self) -> anyhow::Result<Status> {
        let checkpoints = super::merge::read(&self.files)?;
        let (n, status) = (checkpoints.board().n(), checkpoints.status());
        let report = StatusReport {
            n,
            method: checkpoints.method().name(),
            complete: checkpoints.solutions().is_some(),
            share_done: checkpoints.share_done(),
            core_hours: hours(checkpoints.cpu()),
            core_hours_left: status.cpu_left.map(hours),
            seconds_left: status.time_left.map(|left| left.as_secs_f64()),
            results: status.shards.iter().map(|shard| Watched::new(n, shard)).collect(),
            variant: checkpoints.board().variant(),
        };
        print(&report, self.format);
        Ok(Status::Done)
    }
}

fn hours(time: Duration) -> f64 {
    time.as_secs_f64() / 3600.0
}

#[derive(Serialize)]
struct StatusReport {
    n: u32,
    method: &'static str,
    complete: bool,
    share_done: f64,
    core_hours: f64,
    core_hours_left: Option<f64>,
    seconds_left: Option<f64>,
    results: Vec<Watched>,
    variant: queens::Variant,
}

#[derive(Serialize)]
struct Watched {
    #[serde(flatten)]
    row: Row,
    runs: Vec<RunFields>,
}

#[derive(Serialize)]
struct Row {
    n: u32,
    shard: String,
    state: &'static str,
    share_done: f64,
    core_hours: f64,
    core_hours_left: Option<f64>,
    last_record_age_seconds: Option<f64>,
    /// Of its last run.
    #[serde(flatten)]
    run: RunFields,
}

#[derive(Default, Serialize)]
struct RunFields {
    host: Option<String>,
    version: Option<String>,
    counter: Option<String>,
    started: Option<String>,
}

impl RunFields {
    fn new(run: &Run) -> RunFields {
        let [host, version, counter] = [&run.host, &run.version, &run.counter].map(|text| Some(text.clone()));
        RunFields { host, version, counter, started: Some(date(run.started)) }
    }
}

impl Watched {
    fn new(n: u32, shard: &ShardStatus) -> Watched {
        let row = Row {
            n,
            shard: shard.shard.to_string(),
            state: shard.state.name(),
            share_done: shard.share_done,
            core_hours: hours(shard.cpu),
            core_hours_left: shard.cpu_left.map(hours),
            last_record_age_seconds: shard
                .last_record
                .map(|time| time.elapsed().unwrap_or_default().as_secs_f64()),
            run: shard.runs.last().map(RunFields::new).unwrap_or_default(),
        };
        Watched { row, runs: shard.runs.iter().map(RunFields::new).collect() }
    }
}

impl Row {
    fn cells(&self) -> Vec<(&'static str, String)> {
        let cells = [
            ("shard", Some(self.shard.clone())),
            ("state", Some(self.state.to_owned())),
            ("done", Some(percent(self.share_done))),
            ("core-hours", Some(format!("{:.2}", self.core_hours))),
            ("left", self.core_hours_left.map(|hours| format!("{hours:.2}"))),
            ("last record", self.last_record_age_seconds.map(|age| format!("{} ago", span(age.round())))),
            ("host", self.run.host.clone()),
            ("on", self.run.counter.clone()),
            ("version", self.run.version.clone()),
            ("started", self.run.started.clone()),
        ];
        cells
            .map(|(heading, cell)| (heading, cell.map_or_else(|| "-".to_owned(), |text| printable(&text))))
            .into()
    }
}

impl Report for StatusReport {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let in_state =
            |state: ShardState| self.results.iter().filter(|shard| shard.row.state == state.name()).count();
        let states = ShardState::ALL
            .iter()
            .filter(|&&state| in_state(state) > 0)
            .map(|&state| format!("{} {state}", in_state(state)));
        let left = self.core_hours_left.map_or_else(String::new, |hours| format!(", about {hours:.2} left"));
        let time_left = match self.seconds_left {
            _ if self.complete => "none; `queens merge` gives the total".to_owned(),
            Some(seconds) => format!("about {}, at the present rate", span(seconds.ceil())),
            None if in_state(ShardState::Running) > 0 => {
                "unknown until a running shard finishes a unit".to_owned()
            }
            None => "unknown, since nothing is running".to_owned(),
        };
        let facts = vec![
            ("count", format!("N = {} by {}, {} done", self.n, self.method, percent(self.share_done))),
            ("shards", states.collect::<Vec<_>>().join(", ")),
            ("core-hours", format!("{:.2} used{left}", self.core_hours)),
            ("time left", time_left),
        ];
        [Block::headed(self.results.iter().map(|shard| shard.row.cells())), Block::Gap, Block::Facts(facts)]
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(self.results.iter().map(|shard| &shard.row))
    }
}
