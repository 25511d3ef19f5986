//! Tests reports on a pseudo-terminal, where the program rearranges its tables to fit the width.
#![cfg(all(feature = "cli", target_os = "linux"))]

use std::{
    ffi::OsStr,
    fs::File,
    io::Read,
    os::unix::ffi::OsStrExt,
    path::Path,
    process::{Command, Stdio},
};

use rustix::{
    pty::{self, OpenptFlags},
    termios::{Winsize, tcsetwinsize},
};

use crate::common::{queens, stdout};

/// Runs the program in `folder`, with its stdout on a terminal that is `columns` wide, and returns what it
/// prints there. The program must succeed.
fn on_terminal(arguments: &str, columns: u16, folder: &Path) -> String {
    let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    pty::unlockpt(&master).unwrap();
    tcsetwinsize(&master, Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let name = pty::ptsname(&master, Vec::new()).unwrap();
    let screen = File::options().write(true).open(OsStr::from_bytes(name.as_bytes())).unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_queens"))
        .args(arguments.split(' '))
        .current_dir(folder)
        .stdout(screen)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut shown = Vec::new();
    // Linux ends a terminal's output with an error, once its last writer has gone.
    let end = File::from(master).read_to_end(&mut shown).unwrap_err();
    assert_eq!(end.raw_os_error(), Some(rustix::io::Errno::IO.raw_os_error()));
    assert!(child.wait().unwrap().success(), "{arguments}");
    String::from_utf8(shown).unwrap().replace("\r\n", "\n")
}

#[test]
fn every_report_fits() {
    let folder = tempfile::tempdir().unwrap();
    // Some commands read what earlier ones wrote: the checkpoint `all`, and the benchmark `a`.
    let commands = [
        "count 11..13 --threads 2",
        "count 4..12 --unique",
        "count 13 --squares",
        "count 9 --branches 2",
        "count 9 --levels",
        "count 13 --checkpoint all",
        "status all",
        "merge all --unique",
        "audit all",
        "estimate 14..16 --budget 0.05 --shards 4",
        "verify 6",
        "bench 9..10 --runs 2 --method backtrack,parity --project 256 --output-dir a --overwrite",
        "compare a a",
        "info",
    ];
    for command in commands {
        for columns in [80, 44] {
            let shown = on_terminal(command, columns, folder.path());
            // A digest stays in one piece, so that it can be copied.
            let is_digest =
                |line: &str| line.len() == 64 && line.bytes().all(|byte| byte.is_ascii_hexdigit());
            let fits = |line: &str| line.chars().count() <= columns.into() || is_digest(line);
            assert!(shown.lines().all(fits), "{command}:\n{shown}");
        }
    }
}

/// Each count in the CSV of a report must be a whole word on a terminal, however narrow that is.
#[test]
fn no_count_is_split_or_lost() {
    for (command, field) in [("count 8..14 --unique", "unique"), ("count 13 --squares", "solutions")] {
        let csv = stdout(&mut queens(&format!("{command} --format csv")));
        let mut lines = csv.lines();
        let field_index = lines.next().unwrap().split(',').position(|name| name == field).unwrap();
        let counts: Vec<&str> = lines.map(|row| row.split(',').nth(field_index).unwrap()).collect();

        for columns in [12, 40, 80] {
            let shown = on_terminal(command, columns, Path::new("."));
            let mut words: Vec<&str> = shown.split_whitespace().collect();
            for count in &counts {
                let Some(at) = words.iter().position(|word| word == count) else {
                    panic!("no {count} in:\n{shown}");
                };
                // A count that occurs twice must be shown twice.
                words.swap_remove(at);
            }
        }
    }
}

#[test]
fn what_all_rows_share_moves_below_and_only_on_a_terminal() {
    const COMMAND: &str = "count 13..15";
    const VERDICT: &str = "agrees (OEIS A000170)";
    let at_width = |columns| on_terminal(COMMAND, columns, Path::new("."));

    // The heading and three rows are followed by the verdict that they share.
    let shown = at_width(80);
    assert_eq!(shown.lines().count(), 5);
    assert_eq!(shown.lines().last().unwrap(), format!("published: {VERDICT}"));
    // A terminal that does not know its width says 0.
    assert_eq!(at_width(0).matches(VERDICT).count(), 1);

    // Each row keeps its verdict where there is room, and in a pipe, whatever `COLUMNS` says.
    assert_eq!(at_width(200).matches(VERDICT).count(), 3);
    assert_eq!(stdout(queens(COMMAND).env("COLUMNS", "40")).matches(VERDICT).count(), 3);
}
