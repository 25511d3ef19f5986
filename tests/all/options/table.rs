//! Every option of every command, each with the evidence that it is honoured.

use super::effects;
use crate::common::Sandbox;

/// How a test can tell that an option was honoured. There is no variant for an option that is merely
/// accepted.
#[derive(Clone, Copy)]
pub enum Evidence {
    /// Whenever the command succeeds, its JSON has one of these texts, or stderr does. The JSON is searched
    /// without its spaces.
    Reported(&'static [&'static str]),
    /// Whenever the command succeeds, what it prints has this text, in any format.
    Printed(&'static str),
    /// Whenever the command succeeds, it has made a file or folder of this name.
    Creates(&'static str),
    /// The option cannot be honoured in this setting, so the command must never succeed.
    Refused,
    /// The option leaves no mark on a small command. This function shows its effect in a setting of its own.
    /// It is given the command and the option.
    Effect(fn(&Sandbox, &str, &str)),
}

use Evidence::*;

/// An option with its value. `VECTOR` stands for the name of this CPU's best kernel.
pub type Case = (&'static str, Evidence);

/// A small command, and all the options that it has.
pub struct Command {
    pub line: &'static str,
    pub options: Vec<Case>,
}

const CSV: Case = ("--format csv", Effect(effects::prints_csv));
const QUIET: Case = ("--quiet", Effect(effects::prints_only_the_answer));
const PROGRESS: Case = ("--progress always", Effect(effects::shows_progress));
const THREADS: Case = ("--threads 9", Effect(effects::starts_nine_threads));
/// The tests hide every OpenCL driver.
const DEVICE: Case = ("--device gpu", Refused);

/// The options that `count` and `estimate` share.
const WHAT_TO_COUNT: &[Case] = &[
    ("--variant superqueens", Reported(&[r#""variant":"superqueens""#])),
    ("--variant toroidal", Reported(&[r#""variant":"toroidal""#])),
    ("--method naive", Reported(&[r#""method":"naive""#])),
    ("--method backtrack", Reported(&[r#""method":"backtrack""#])),
    ("--method parity", Reported(&[r#""method":"parity""#])),
    ("--method shapes", Reported(&[r#""method":"shapes""#])),
    ("--method folded", Reported(&[r#""method":"folded""#])),
    ("--method triples", Reported(&[r#""method":"triples""#])),
    ("--kernel portable", Reported(&[r#""kernel":"portable""#])),
    ("--kernel VECTOR", Reported(&[r#""kernel":"VECTOR""#])),
    DEVICE,
    ("--split 2", Reported(&["row-seeds", "branch-tiles-2"])),
    // Only these schemes can count within a byte, so any other must be refused.
    ("--memory 1", Reported(&[r#""first-row""#, r#""levels""#, r#""turns""#, "quarter-turns"])),
    ("--threads 3", Reported(&[r#""threads":3"#])),
    ("--symmetric", Reported(&["turns"])),
    ("--symmetric quarter", Reported(&["quarter-turns", r#""turns""#])),
    ("--levels", Reported(&[r#""levels""#])),
    ("--rowset 0x333", Reported(&["row-set-tiles"])),
    ("--squares", Reported(&["square-seeds", "square-tiles"])),
];

const COUNT: &[Case] = &[
    ("--branches 1", Reported(&[r#""col1":1,"solutions""#, r#""col1":2,"solutions""#])),
    ("--unique", Reported(&[r#""unique""#])),
    ("--checkpoint new", Creates("new")),
    ("--shard 0/2", Reported(&[r#""shard":"0/2""#])),
    ("--shard 0/2:tiles", Reported(&[r#""shard":"0/2:tiles""#])),
    ("--skip empty", Reported(&[r#""scope":"shard""#])),
    ("--plot new.svg", Creates("new.svg")),
    ("--overwrite", Creates("new.svg")),
    ("--time-limit 1h", Effect(effects::stops_at_the_time_limit)),
];

/// Only a count that can be saved has a time for its longest unit.
const HAS_UNITS: Evidence = Reported(&[r#""unit_seconds":0"#, "e-"]);

const ESTIMATE: &[Case] = &[
    ("--branches 1", Reported(&["row-seeds", "branch-tiles-1"])),
    ("--unique", Reported(&["--unique", r#""sbatch":null"#])),
    ("--checkpoint new", HAS_UNITS),
    ("--shard 0/2", HAS_UNITS),
    ("--skip empty", HAS_UNITS),
    ("--shards 2", Reported(&[r#""shards":2"#])),
    ("--budget 0.001", Effect(effects::takes_few_samples)),
    ("--seed 7", Reported(&[r#""seed":"7""#])),
];

const APPROXIMATE: &[Case] = &[
    ("--time-limit 1h", Effect(effects::approximates_for_a_time)),
    ("--error 5%", Effect(effects::approximates_to_an_error)),
    ("--trials 1000", Effect(effects::makes_a_thousand_trials)),
    ("--seed 7", Reported(&[r#""seed":"7""#])),
    ("--threads 3", Reported(&[r#""threads":3"#])),
];

const BENCH: &[Case] = &[
    // The standard benchmark chooses its own N.
    ("--standard", Refused),
    ("--threads 3", Reported(&[r#""threads":3"#])),
    ("--runs 2", Reported(&[r#""runs":2"#])),
    ("--warmup 0", Effect(effects::warms_up)),
    ("--pin", Reported(&[r#""pinned":true"#])),
    ("--project 7", Reported(&[r#""threads":7"#])),
    ("--output-dir new", Creates("new")),
    ("--overwrite", Creates("new")),
    ("--label mine", Reported(&[r#""label":"mine""#])),
    ("--method naive,parity", Reported(&[r#""method":"naive""#])),
    ("--method naive", Reported(&[r#""method":"naive""#])),
    ("--method shapes", Reported(&[r#""method":"shapes""#])),
    ("--kernel portable,VECTOR", Reported(&[r#""kernel":"VECTOR""#])),
    DEVICE,
    ("--split 2", Reported(&[r#""split":2"#])),
    ("--memory 1G", Reported(&[r#""memory_bytes":1073741824"#])),
];

const MERGE: &[Case] = &[
    ("--output new", Creates("new")),
    // The checkpoint has no such record, and its units give no branches.
    ("--drop 0=1", Refused),
    ("--branches 1", Refused),
    ("--squares", Reported(&[r#""squares""#])),
    ("--unique", Reported(&[r#""unique""#])),
    ("--plot new.svg", Creates("new.svg")),
    ("--overwrite", Effect(effects::replaces_the_output)),
];

const AUDIT: &[Case] = &[
    ("--sample 1", Effect(effects::recounts_one_unit)),
    ("--unit 0", Reported(&[r#""unit":0,"#])),
    ("--time-limit 1h", Effect(effects::recounts_every_unit)),
    ("--seed 7", Reported(&[r#""seed":"7""#])),
    ("--kernel portable", Reported(&["portablekernel"])),
    ("--scalar", Reported(&["scalar"])),
    DEVICE,
    ("--memory 1", Reported(&["filteredlists", "scalar"])),
    THREADS,
];

const COMPARE: &[Case] = &[
    ("--output-dir new", Creates("new")),
    ("--overwrite", Creates("new")),
    ("--fail-below 0.5", Effect(effects::fails_below_the_ratio)),
];

/// The options that `list` and `solve` share.
const WRITING: &[Case] = &[
    ("--format perm", Effect(effects::prints_permutations)),
    ("--labels", Printed("abcdefghijk")),
    ("--variant superqueens", Effect(effects::prints_superqueens)),
];

const LIST: &[Case] = &[
    ("--limit 1", Effect(effects::lists_the_right_number)),
    ("--sample 3", Effect(effects::lists_the_right_number)),
    ("--seed 7", Effect(effects::repeats_the_sample)),
    ("--unique", Effect(effects::lists_the_right_number)),
    ("--symmetric half", Effect(effects::lists_the_right_number)),
    THREADS,
];

const CHECK: &[Case] = &[
    ("--size 11", Reported(&[r#""n":11"#])),
    ("--all", Reported(&[r#""holds_all":false"#])),
    ("--unique", Effect(effects::expects_one_of_each_class)),
    ("--draw", Effect(effects::draws_the_board)),
    ("--variant toroidal", Reported(&["toroidal"])),
    ("--mark y=blocked", Effect(effects::reads_the_mark)),
];

/// Returns the options that give a position, each with this `evidence`.
fn positions(evidence: Evidence) -> [Case; 4] {
    ["--board board", "--queen a1", "--block c3", "--mark y=blocked"].map(|option| (option, evidence))
}

pub fn commands() -> Vec<Command> {
    let command = |line, lists: &[&[Case]]| Command { line, options: lists.concat() };
    let showing = &[CSV, QUIET, PROGRESS];
    let position_schemes = &["row-seeds", "position-tiles", "square-", "branch-", "first-row"];
    let has_a_position = &[r#""given_queens":1"#, r#""blocked_squares":1"#, r#""blocked_squares":2"#];
    let kept_positions = &positions(Effect(effects::keeps_to_the_position));
    vec![
        command(
            "count 11",
            &[showing, WHAT_TO_COUNT, COUNT, &positions(Reported(&[r#""scope":"position""#]))],
        ),
        command("estimate 11", &[showing, WHAT_TO_COUNT, ESTIMATE, &positions(Reported(position_schemes))]),
        command(
            "approximate 11 --trials 2000",
            &[showing, APPROXIMATE, &positions(Reported(has_a_position))],
        ),
        command("bench 6", &[&[CSV, PROGRESS], BENCH]),
        command("merge squares", &[showing, MERGE]),
        command("audit squares", &[showing, AUDIT]),
        command("verify 4", &[showing, &[DEVICE, THREADS]]),
        command("compare saved saved", &[&[CSV], COMPARE]),
        command("list 11", &[WRITING, LIST, kept_positions]),
        command(
            "solve 11",
            &[WRITING, &[("--exit-code", Effect(effects::fails_without_a_solution))], kept_positions],
        ),
        command("check solution", &[&[CSV, QUIET], CHECK]),
        command("status squares", &[&[CSV]]),
        command("info", &[&[CSV]]),
    ]
}
