//! The flags, JSON fields and CSV columns of the program, against one snapshot and against the manual.
#![cfg(feature = "cli")]

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::{Sandbox, data, queens, stdout};

/// They run in this order, in one folder.
const REPORTS: [&str; 21] = [
    "count 8",
    "count 8 --unique",
    "count 6 --branches 1",
    "count 6 --branches 2",
    "count 5 --squares",
    "count 4 --levels",
    "count 8 --symmetric",
    "count 8 --symmetric half",
    "count 9 --split 2 --shard 0/2 --checkpoint 0",
    "merge 0",
    "count 9 --split 2 --shard 1/2 --checkpoint 1",
    "merge 0 1 --unique",
    "merge 0 1 --branches 2",
    "status 0 1",
    "audit 0 1",
    "estimate 12 --shards 2 --budget 0.01",
    "verify 6",
    "check board --all",
    "bench 9 --threads 1,2 --runs 2 --project 4 --output-dir run --overwrite",
    "compare run run",
    "stress --time-limit 0.1",
];

/// The paths of the fields of `value`. Counts must stay strings, so those that are have a quotation mark.
fn fields(path: &str, value: &Value) -> BTreeSet<String> {
    match value {
        Value::Object(all) => {
            all.iter().flat_map(|(name, value)| fields(&format!("{path}.{name}"), value)).collect()
        }
        Value::Array(items) if items.first().is_some_and(Value::is_object) && !path.ends_with("devices") => {
            fields(path, &items[0])
        }
        Value::String(text) if text.parse::<u128>().is_ok() => [format!("{path}\"")].into(),
        _ => [path.to_owned()].into(),
    }
}

fn interface() -> String {
    let (here, mut text) = (Sandbox::new(), String::new());
    here.write("board", "1 2 3 4\n");
    for command in
        "count estimate status merge audit verify bench compare stress list solve check trace info".split(' ')
    {
        let help = stdout(&mut queens(&format!("{command} --help")));
        let words = help
            .lines()
            .filter(|line| line.starts_with("  -") || line.starts_with("      --"))
            .flat_map(|line| line.split_whitespace().take(2));
        text += &format!(
            "{command}: {}\n",
            Vec::from_iter(words.filter(|word| word.starts_with("--"))).join(" ")
        );
    }
    for report in REPORTS.into_iter().chain(["info"]) {
        let json = Vec::from_iter(fields("", &here.json(report))).join(" ");
        let csv = String::from_utf8(here.run(&format!("{report} --format csv")).get_output().stdout.clone())
            .unwrap();
        text += &format!("\n$ {report}\njson: {json}\ncsv: {}\n", csv.lines().next().unwrap());
    }
    text
}

/// To change the snapshot on purpose, run this with `QUEENS_NEW_SNAPSHOT=1`, and read the diff.
#[test]
fn the_interface_is_that_of_the_snapshot_and_the_manual_names_every_field() {
    let (found, path) = (interface(), data("interface.txt"));
    if std::env::var_os("QUEENS_NEW_SNAPSHOT").is_some() {
        std::fs::write(&path, &found).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap();
    found.lines().zip(expected.lines()).for_each(|(found, expected)| assert_eq!(found, expected));
    assert_eq!(found.lines().count(), expected.lines().count());

    let manual = include_str!("../../docs/reports.md");
    let names = found
        .lines()
        .filter_map(|line| line.strip_prefix("json: "))
        .flat_map(|line| line.split([' ', '.', '"']));
    let unnamed: BTreeSet<&str> =
        names.filter(|name| !name.is_empty() && !manual.contains(&format!("`{name}`"))).collect();
    assert_eq!(unnamed, BTreeSet::new());
}
