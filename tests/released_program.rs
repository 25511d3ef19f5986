//! The flags, JSON fields and CSV columns of each release, which every later one keeps.
#![cfg(feature = "cli")]

mod common;

use common::{data, queens, stdout};
use serde_json::Value;

const RELEASES: [&str; 2] = ["1.0", "1.1"];

fn recorded(release: &str, name: &str) -> String {
    std::fs::read_to_string(data(&format!("release-{release}/{name}"))).unwrap()
}

/// A release's commands, each with its status and the shape of its reports, and a folder to run them in, in order.
fn reports_of(release: &str) -> (Vec<Value>, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("board"), "1 2 3 4\n").unwrap();
    (
        recorded(release, "reports.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
        folder,
    )
}

/// Where `value` fails to have the old `shape`: its fields first and in order, with their types.
fn departure(shape: &Value, value: &Value) -> Option<String> {
    match (shape, value) {
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys().take(old.len())) => {
            old.iter().find_map(|(name, shape)| Some(format!(".{name}{}", departure(shape, &new[name])?)))
        }
        (Value::Array(old), Value::Array(new)) => {
            departure(old.first()?, new.first().unwrap_or(&Value::Null))
        }
        // A field that had no value may have one on another machine, or in a later release.
        (Value::String(kind), _) if kind == "null" => None,
        (Value::String(kind), Value::String(_)) if kind == "string" => None,
        (Value::String(kind), Value::Number(_)) if kind == "number" => None,
        (Value::String(kind), Value::Bool(_)) if kind == "boolean" => None,
        _ => Some(format!(" was {shape}, and is {value}")),
    }
}

#[test]
fn reports_keep_their_fields_and_columns() {
    let releases = RELEASES.map(reports_of);
    for (old, folder) in
        releases.iter().flat_map(|(reports, folder)| reports.iter().map(move |old| (old, folder)))
    {
        let command = old["command"].as_str().unwrap();
        let print = |format: &str| {
            let run = queens(&format!("{command} --format {format}")).current_dir(folder).assert();
            String::from_utf8(run.code(old["status"].as_i64().unwrap() as i32).get_output().stdout.clone())
                .unwrap()
        };
        let new: Value = serde_json::from_str(&print("json")).unwrap();
        assert_eq!(departure(&old["json"], &new), None, "{command}");
        assert!(new["results"].is_array(), "{command}");
        let header = format!("{},", print("csv").lines().next().unwrap());
        assert!(header.starts_with(&format!("{},", old["csv"].as_str().unwrap())), "{command}: {header}");
    }
}

#[test]
fn a_field_that_moves_or_changes_its_type_is_noticed() {
    let shape = serde_json::json!({ "a": "number", "b": ["string"] });
    let departs = |value: &str| departure(&shape, &serde_json::from_str(value).unwrap()).is_some();
    assert!(!departs(r#"{"a": 1, "b": ["x"], "new": 0}"#));
    assert!(
        [r#"{"a": 1, "new": 0, "b": ["x"]}"#, r#"{"a": 1, "b": [2]}"#, r#"{"a": 1}"#]
            .into_iter()
            .all(departs)
    );
}

#[test]
fn commands_keep_their_flags() {
    for line in RELEASES.map(|release| recorded(release, "flags.txt")).concat().lines() {
        let (command, flags) = line.split_once(' ').unwrap();
        let help = stdout(&mut queens(&format!("{command} --help")));
        let listed =
            |flag: &str| help.lines().any(|line| line.split_whitespace().take(2).any(|word| word == flag));
        assert_eq!(flags.split(' ').find(|flag| !listed(flag)), None, "{command}");
    }
}

#[test]
fn the_manual_names_every_field() {
    fn names(value: &Value) -> Vec<String> {
        match value {
            Value::Object(fields) => {
                fields.iter().flat_map(|(name, value)| [vec![name.clone()], names(value)].concat()).collect()
            }
            Value::Array(items) => items.iter().flat_map(names).collect(),
            _ => Vec::new(),
        }
    }
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reports.md")).unwrap();
    let (reports, folder) = reports_of(RELEASES[RELEASES.len() - 1]);
    for command in reports.iter().map(|report| report["command"].as_str().unwrap()) {
        let output = queens(&format!("{command} --format json")).current_dir(&folder).output().unwrap();
        let missing = names(&serde_json::from_slice(&output.stdout).unwrap())
            .into_iter()
            .find(|name| !manual.contains(&format!("`{name}`")));
        assert_eq!(missing, None, "{command}");
    }
}
