//! `queens status`.

use std::{collections::BTreeMap, io, path::PathBuf, time::Duration};

use clap::Args;
use queens::{ShardState, ShardStatus, Status, Variant};

use super::merge;
use crate::cli::{
    exit::Exit,
    output::{
        Block, Format, Printout, Rows, print,
        words::{date, percent, printable, span},
    },
};

/// Show how each shard of a count is doing, and when the count will end
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens status q26/*.ckpt
  queens status q26/*.ckpt --format csv

It only reads, and the files may be in use. A shard is stalled if it has work left and its process has
ended or hangs; a copy is judged by the dates in its records. The status is 1 if records conflict.")]
pub struct StatusCommand {
    /// Checkpoints of one count; a shard without one is shown as unstarted
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
}

impl StatusCommand {
    pub fn run(&self) -> anyhow::Result<Exit> {
        let checkpoints = merge::read(&self.files)?;
        print(&checkpoints.status(), self.format);
        Ok(Exit::of_check(!merge::tell_conflicts(&checkpoints)))
    }
}

fn hours(time: Duration) -> String {
    format!("{:.2}", time.as_secs_f64() / 3600.0)
}

/// The row of the shards from `first` to the index `last`.
fn cells((first, last): &(ShardStatus, u32)) -> Vec<(&'static str, String)> {
    let skipped = first.skipped.map(|units| format!(", {units} units skipped")).unwrap_or_default();
    let (run, name) = (first.runs.last().map(|(run, _)| run), format!("{}{skipped}", first.shard));
    let age = first.last_record.map(|time| time.elapsed().unwrap_or_default().as_secs_f64());
    let cells = [
        (
            "shard",
            Some(if *last == first.shard.index() { name } else { name.replace('/', &format!("-{last}/")) }),
        ),
        ("state", Some(first.state.to_string())),
        ("done", Some(percent(first.share_done))),
        ("core-hours", Some(hours(first.cpu))),
        ("left", first.cpu_left.map(hours)),
        ("last record", age.map(|age| format!("{} ago", span(age.round())))),
        ("host", run.map(|run| run.host.clone())),
        ("on", run.map(|run| run.counter.clone())),
        ("version", run.map(|run| run.version.clone())),
        ("started", run.map(|run| date(run.started))),
    ];
    cells
        .map(|(heading, cell)| (heading, cell.map_or_else(|| "-".to_owned(), |text| printable(&text))))
        .into()
}

/// Shards that follow each other share a row if they are alike, and no one has worked on them.
fn join_idle(shards: impl Iterator<Item = ShardStatus>) -> Vec<(ShardStatus, u32)> {
    let is_idle = |shard: &ShardStatus| {
        shard.runs.is_empty()
            && shard.cpu.is_zero()
            && [ShardState::Unstarted, ShardState::Done].contains(&shard.state)
    };
    let mut rows: Vec<(ShardStatus, u32)> = Vec::new();
    for shard in shards {
        let index = shard.shard.index();
        match rows.last_mut() {
            Some((first, last))
                if index > 0 && first.state == shard.state && is_idle(first) && is_idle(&shard) =>
            {
                (*last, first.cpu_left) =
                    (index, first.cpu_left.zip(shard.cpu_left).map(|(a, b)| a.saturating_add(b)));
            }
            _ => rows.push((shard, index)),
        }
    }
    rows
}

/// Who counted how much, if the shards' last runs do not tell it all.
fn counters(rows: &[(ShardStatus, u32)]) -> Vec<Block> {
    let mut units: BTreeMap<[String; 3], usize> = BTreeMap::new();
    let mut is_told = true;
    for (shard, _) in rows {
        for (run, counted) in shard.runs.iter().filter(|(_, counted)| *counted > 0) {
            let who = |run: &queens::Run| [&run.host, &run.counter, &run.version].map(|text| printable(text));
            is_told &= shard.runs.last().is_some_and(|(last, _)| who(last) == who(run));
            *units.entry(who(run)).or_default() += counted;
        }
    }
    let cells = units.into_iter().map(|(who, units)| who.into_iter().chain([units.to_string()]).collect());
    if is_told {
        Vec::new()
    } else {
        vec![Block::table(&["host", "on", "version", "units"], cells), Block::Gap]
    }
}

impl Printout for Status<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let (checkpoints, board) = (self.checkpoints, self.checkpoints.board());
        let mut states: BTreeMap<ShardState, usize> = BTreeMap::new();
        let rows = join_idle(self.shards().inspect(|shard| *states.entry(shard.state).or_default() += 1));
        let time_left = match self.time_left {
            _ if checkpoints.solutions().is_some() => "none; `queens merge` gives the total".to_owned(),
            _ if checkpoints.units_done() == checkpoints.units() => "none, but records conflict".to_owned(),
            Some(left) => format!("about {}, at the present rate", span(left.as_secs_f64().ceil())),
            None if states.contains_key(&ShardState::Running) => {
                "unknown until a running shard finishes a unit".to_owned()
            }
            None if states.contains_key(&ShardState::Unknown) => "unknown".to_owned(),
            None => "unknown, since nothing is running".to_owned(),
        };
        let left = self.cpu_left.map_or_else(String::new, |left| format!(", about {} left", hours(left)));
        let mut facts = vec![
            (
                "count",
                format!(
                    "N = {} by {}, {} done",
                    board.n(),
                    checkpoints.method(),
                    percent(checkpoints.share_done())
                ),
            ),
            (
                "variant",
                if board.variant() == Variant::Plain { String::new() } else { board.variant().to_string() },
            ),
            ("symmetric", checkpoints.turn().map(|turn| turn.to_string()).unwrap_or_default()),
            ("queens", board.names(board.queens()).replace(',', ", ")),
            ("blocked", board.names(board.blocked()).replace(',', ", ")),
            (
                "shards",
                states
                    .iter()
                    .map(|(state, shards)| format!("{shards} {state}"))
                    .collect::<Vec<_>>()
                    .join(", "),
            ),
            ("core-hours", format!("{} used{left}", hours(checkpoints.cpu()))),
            ("time left", time_left),
        ];
        facts.retain(|(_, value)| !value.is_empty());
        [Block::headed(rows.iter().map(cells)), Block::Gap]
            .into_iter()
            .chain(counters(&rows))
            .chain([Block::Facts(facts)])
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(self.shards())
    }
}
