//! Runs the `console` examples of the README and the docs. Their Rust examples are doc tests.
#![cfg(all(feature = "cli", unix))]

#[test]
fn the_examples_are_true() {
    let folder = tempfile::tempdir().unwrap();
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut examples = 0;
    for page in pages.chain([root.join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        for block in text.split("```console\n$ ").skip(1).map(|rest| &rest[..rest.find("```").unwrap()]) {
            for example in block.split("\n$ ") {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let script = format!("queens() {{ \"$0\" \"$@\"; }}; exec 2>&1; {command}");
                let mut shell = std::process::Command::new("sh");
                let output = shell
                    .args(["-c", &script, env!("CARGO_BIN_EXE_queens")])
                    .current_dir(&folder)
                    .output()
                    .unwrap();
                let printed = String::from_utf8(output.stdout).unwrap();
                assert_eq!(steady(&printed), steady(shown), "{}: {command}", page.display());
                examples += 1;
            }
        }
    }
    assert!(examples > 10);
}

/// The words of some output, without what differs from run to run: progress, times and the kernel.
fn steady(output: &str) -> Vec<Vec<&str>> {
    let varies = |word: &str| {
        word.parse::<f64>().is_ok() && word.contains('.') || word.parse::<queens::Kernel>().is_ok()
    };
    let words =
        |line| str::split_whitespace(line).map(|word| if varies(word) { "_" } else { word }).collect();
    output.trim_end().lines().filter(|line| !line.contains("% after ")).map(words).collect()
}
