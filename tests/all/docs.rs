//! Runs the `console` examples of the README and of the pages in docs/, and checks that they print what they
//! show. The Rust examples of those pages are doc tests.
//!
//! An example must end with status 0, unless it says otherwise with a comment such as `# status 3`.
//! In one marked `# Your times will differ.`, every figure with a decimal point may differ, and so may the warnings.
#![cfg(all(feature = "cli", unix))]

use std::{
    path::{Path, PathBuf},
    process::{Command, Output},
};

/// One command of a `console` block.
struct Example<'a> {
    /// The line after the `$ ` prompt, with its comment if it has one.
    command: &'a str,
    /// The output that the page shows below the command.
    shown: &'a str,
}

impl Example<'_> {
    fn expected_status(&self) -> i32 {
        self.command.split_once("# status ").map_or(0, |(_, status)| status.parse().unwrap())
    }

    fn is_timed(&self) -> bool {
        self.command.ends_with("# Your times will differ.")
    }

    /// Runs the command in bash, with stderr merged into stdout, as a reader would see them.
    fn run_in(&self, folder: &Path) -> Output {
        // The argument after the script becomes `$0`, so `queens` is the program under test.
        let script = format!("queens() {{ \"$0\" \"$@\"; }}; set -eo pipefail; exec 2>&1; {}", self.command);
        Command::new("bash")
            .args(["-c", &script, env!("CARGO_BIN_EXE_queens")])
            .current_dir(folder)
            .output()
            .unwrap()
    }
}

/// Returns the paths of the Markdown pages in docs/, and of the README.
fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    docs.chain([root.join("README.md")]).filter(|page| page.extension().unwrap() == "md").collect()
}

/// Returns the examples in the text of a page, in their order.
fn examples_in(text: &str) -> Vec<Example<'_>> {
    let mut examples = Vec::new();
    for rest in text.split("```console\n$ ").skip(1) {
        let (block, _) = rest.split_once("```").unwrap();
        for example in block.split("\n$ ") {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            examples.push(Example { command, shown });
        }
    }
    examples
}

/// Splits output into lines of words, without what differs from one invocation to the next. Lines of progress
/// are dropped, and times, rates and the names of kernels become `_`.
fn stable_words(output: &str, is_timed: bool) -> Vec<Vec<&str>> {
    let mut lines = Vec::new();
    for line in output.trim_end().lines() {
        let is_progress = line.contains("% after ");
        if is_progress || (is_timed && line.starts_with("warning: ")) {
            continue;
        }
        let mut words: Vec<&str> = line.split_whitespace().collect();
        for at in 0..words.len() {
            if may_differ(words[at], words.get(at + 1).copied(), is_timed) {
                words[at] = "_";
            }
        }
        lines.push(words);
    }
    lines
}

/// Returns whether `word` depends on the machine or the clock.
fn may_differ(word: &str, next_word: Option<&str>, is_timed: bool) -> bool {
    let is_number = word.trim_end_matches('%').parse::<f64>().is_ok();
    if !is_number {
        return word.parse::<queens::Kernel>().is_ok();
    }
    let is_time = next_word == Some("s");
    // Rates are printed with an exponent, as in 7.18e8.
    let is_rate = word.contains('e');
    is_time || is_rate || (is_timed && word.contains('.'))
}

#[test]
fn the_examples_are_true() {
    // The examples share a folder, since some read the files of earlier ones.
    let folder = tempfile::tempdir().unwrap();
    let mut checked = 0;
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for example in examples_in(&text) {
            let output = example.run_in(folder.path());
            let printed = String::from_utf8(output.stdout).unwrap();
            assert_eq!(
                (stable_words(&printed, example.is_timed()), output.status.code()),
                (stable_words(example.shown, example.is_timed()), Some(example.expected_status())),
                "{}: {}",
                page.display(),
                example.command
            );
            checked += 1;
        }
    }
    assert!(checked > 10, "hardly any example was found");
}

#[test]
fn only_times_rates_and_kernels_may_differ() {
    assert_eq!(stable_words("8 0.25 avx2 0.021 s 7.18e8", false), [["8", "0.25", "_", "_", "s", "_"]]);
    assert_eq!(stable_words("warning: outliers\n18 0.25 93.1% no", true), [["18", "_", "_", "no"]]);
}
