//! Real processes that are killed, signalled, or cut off from their disk or their reader.
#![cfg(all(feature = "cli", unix))]

mod common;

use std::{
    io::{BufRead, BufReader},
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

use common::{q, queens, stdout};

fn start(arguments: &str, folder: &Path) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_queens"));
    command
        .args(arguments.split(' '))
        .current_dir(folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn lines(path: &Path) -> usize {
    std::fs::read(path).map_or(0, |bytes| bytes.iter().filter(|&&byte| byte == b'\n').count())
}

/// Waits until the file has this many lines, or its writer has ended.
fn wait_for_lines(child: &mut Child, path: &Path, wanted: usize) {
    while lines(path) < wanted && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
}

#[test]
fn kills_at_random_moments_end_in_the_right_total() {
    let mut random = fastrand::Rng::with_seed(8);
    for (method, n, step) in [("parity", 19, 8), ("backtrack", 16, 3000)] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        for _ in 0..8 {
            let arguments =
                format!("count {n} --method {method} --checkpoint file --threads {}", random.usize(1..6));
            let mut child = start(&arguments, folder.path());
            wait_for_lines(&mut child, &path, lines(&path) + random.usize(..step));
            std::thread::sleep(Duration::from_micros(random.u64(..5000)));
            child.kill().unwrap();
            child.wait().unwrap();
        }
        assert!(lines(&path) > 1);
        assert_eq!(
            stdout(queens(&format!("count {n} --checkpoint file -q")).current_dir(&folder)),
            format!("{}\n", q(n))
        );
    }
}

#[test]
fn signals_save_and_say_how_to_resume() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    for (name, status) in [("TERM", (Some(3), None)), ("USR1", (Some(3), None)), ("INT", (None, Some(2)))] {
        let before = lines(&path).max(1);
        let mut child = start("count 20 --method backtrack --checkpoint file", folder.path());
        wait_for_lines(&mut child, &path, before + 1);
        signal(&child, name);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.status.signal()), status);
        assert!(output.stdout.is_empty() && lines(&path) > before);
        assert!(
            String::from_utf8_lossy(&output.stderr)
                .contains("queens count 20 --method backtrack --checkpoint file")
        );
    }
}

/// A limit on file size fails a write part-way, as a full disk does.
#[test]
fn a_failed_write_keeps_what_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let script = "ulimit -f 4; exec \"$0\" count 12 --method backtrack --checkpoint file";
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_queens")])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("saved so far are kept")
            && lines(&folder.path().join("file")) > 20
    );
    assert_eq!(stdout(queens("count 12 --checkpoint file -q").current_dir(&folder)), "14200\n");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = start("list 18 --format perm", Path::new("."));
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((first.split(' ').count(), output.status.code(), output.stderr.len()), (18, Some(0), 0));
}

#[test]
fn ctrl_c_keeps_the_complete_rows_of_a_benchmark() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = start("bench 8..22 --threads 1 --runs 2 --output-dir . --progress always", folder.path());
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().contains("N = 10")));
    signal(&child, "INT");
    assert_eq!(child.wait_with_output().unwrap().status.signal(), Some(2));
    let csv = std::fs::read_to_string(folder.path().join("bench.csv")).unwrap();
    assert!(csv.contains("\n9,1,2,") && !csv.contains("\n22,"), "{csv}");
}

/// Looks at the real threads of a benchmark that is under way.
#[cfg(target_os = "linux")]
#[test]
fn pinned_workers_each_keep_to_one_cpu() {
    let cpus = common::json(&mut queens("info"))["affinity"].as_array().unwrap().clone();
    let mut expected: Vec<String> = cpus.iter().cycle().take(2).map(ToString::to_string).collect();
    expected.sort();
    let mut child = start("bench 19 --method backtrack --threads 2 --pin", Path::new("."));
    let tasks = Path::new("/proc").join(child.id().to_string()).join("task");
    let mut allowed = Vec::new();
    for _ in 0..3000 {
        let statuses = tasks
            .read_dir()
            .unwrap()
            .filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("status")).ok());
        let list = |status: String| {
            Some(status.split_once("Cpus_allowed_list:")?.1.split_whitespace().next()?.to_owned())
        };
        allowed = statuses.filter(|status| status.starts_with("Name:\tqueens-")).filter_map(list).collect();
        allowed.sort();
        if allowed == expected {
            break;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(allowed, expected);
}
