//! Runs the `console` examples of the README and the docs. Their Rust examples are doc tests.
//!
//! An example must end with status 0, unless it says otherwise with a comment such as `# status 3`.
//! In one marked `# timed`, every figure with a decimal point may differ, and so may the warnings.
#![cfg(all(feature = "cli", unix))]

use std::process::Command;

#[test]
fn the_examples_are_true() {
    let folder = tempfile::tempdir().unwrap();
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut examples = 0;
    for page in pages.chain([root.join("README.md")]).filter(|page| page.extension().unwrap() == "md") {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```console\n$ ").skip(1).map(|rest| &rest[..rest.find("```").unwrap()]) {
            for example in block.split("\n$ ") {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let status = command.split_once("# status ").map_or(0, |(_, status)| status.parse().unwrap());
                let is_timed = command.ends_with("# timed");
                let script = format!("queens() {{ \"$0\" \"$@\"; }}; set -eo pipefail; exec 2>&1; {command}");
                let output = Command::new("bash")
                    .args(["-c", &script, env!("CARGO_BIN_EXE_queens")])
                    .current_dir(&folder)
                    .output()
                    .unwrap();
                let printed = String::from_utf8(output.stdout).unwrap();
                assert_eq!(
                    (steady(&printed, is_timed), output.status.code()),
                    (steady(shown, is_timed), Some(status)),
                    "{}: {command}",
                    page.display()
                );
                examples += 1;
            }
        }
    }
    assert!(examples > 10);
}

/// The words of some output, without what differs from run to run: progress, times, rates and the kernel.
fn steady(output: &str, is_timed: bool) -> Vec<Vec<&str>> {
    let words = |line| {
        let words: Vec<&str> = str::split_whitespace(line).collect();
        let varies = |at: usize| {
            let is_time_or_rate = words.get(at + 1) == Some(&"s") || words[at].contains('e');
            let is_number = words[at].trim_end_matches('%').parse::<f64>().is_ok();
            is_number && (is_time_or_rate || is_timed && words[at].contains('.'))
                || words[at].parse::<queens::Kernel>().is_ok()
        };
        (0..words.len()).map(|at| if varies(at) { "_" } else { words[at] }).collect()
    };
    let is_noise = |line: &str| line.contains("% after ") || is_timed && line.starts_with("warning: ");
    output.trim_end().lines().filter(|line| !is_noise(line)).map(words).collect()
}

#[test]
fn only_times_rates_and_kernels_may_differ() {
    assert_eq!(steady("8 0.25 avx2 0.021 s 7.18e8", false), [["8", "0.25", "_", "_", "s", "_"]]);
    assert_eq!(steady("warning: outliers\n18 0.25 93.1% no", true), [["18", "_", "_", "no"]]);
}
