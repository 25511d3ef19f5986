//! Reports on a pseudo-terminal.
#![cfg(all(feature = "cli", target_os = "linux"))]

use std::{
    ffi::OsStr,
    fs::File,
    io::Read,
    os::unix::ffi::OsStrExt,
    path::Path,
    process::{Command, Stdio},
};

use crate::common::{queens, stdout};
use rustix::{
    pty::{self, OpenptFlags},
    termios::{Winsize, tcsetwinsize},
};

/// What the program prints on a terminal of `columns`.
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
    for (command, columns) in commands.into_iter().flat_map(|command| [(command, 80), (command, 44)]) {
        let shown = on_terminal(command, columns, folder.path());
        assert!(shown.lines().all(|line| line.chars().count() <= columns.into()), "{command}:\n{shown}");
    }
}

#[test]
fn no_count_is_split_or_lost() {
    for (command, field) in [("count 8..14 --unique", "unique"), ("count 13 --squares", "solutions")] {
        let sheet = stdout(&mut queens(&format!("{command} --format csv")));
        let column = sheet.lines().next().unwrap().split(',').position(|name| name == field).unwrap();
        for columns in [12, 40, 80] {
            let shown = on_terminal(command, columns, Path::new("."));
            let mut words: Vec<&str> = shown.split_whitespace().collect();
            for count in sheet.lines().skip(1).map(|row| row.split(',').nth(column).unwrap()) {
                let at = words.iter().position(|word| *word == count);
                words.swap_remove(at.unwrap_or_else(|| panic!("no {count} in:\n{shown}")));
            }
        }
    }
}

#[test]
fn what_all_rows_share_moves_below_and_only_on_a_terminal() {
    const VERDICT: &str = "agrees (OEIS A000170)";
    let shown = on_terminal("count 13..15", 80, Path::new("."));
    assert_eq!((shown.lines().count(), shown.lines().last()), (5, Some(&*format!("published: {VERDICT}"))));
    assert_eq!(on_terminal("count 13..15", 0, Path::new(".")).matches(VERDICT).count(), 1);
    assert_eq!(on_terminal("count 13..15", 200, Path::new(".")).matches(VERDICT).count(), 3);
    assert_eq!(stdout(queens("count 13..15").env("COLUMNS", "40")).matches(VERDICT).count(), 3);
}
