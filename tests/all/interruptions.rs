//! Real processes that are killed, signalled, or cut off from their disk or their reader.
#![cfg(all(feature = "cli", unix))]

use std::{
    io::{BufRead, BufReader, Read},
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Child, Command, Stdio},
    time::Duration,
};

use crate::common::{q, queens, stdout};

fn start(arguments: &str, folder: &Path) -> Child {
    // The tests may themselves have been started to ignore SIGINT, which the program would inherit.
    let reset = cfg!(target_os = "linux").then_some("--default-signal=INT,HUP");
    Command::new("env")
        .args(reset)
        .arg(env!("CARGO_BIN_EXE_queens"))
        .args(arguments.split(' '))
        .current_dir(folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn records(path: &Path) -> usize {
    std::fs::read_to_string(path).map_or(0, |text| crate::common::records(&text).len())
}

/// Waits until the file has this many records, or its writer has ended.
fn wait_for_records(child: &mut Child, path: &Path, wanted: usize) {
    while records(path) < wanted && child.try_wait().unwrap().is_none() {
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
    for (method, n, step) in [("parity", 18, 6), ("shapes", 17, 40), ("backtrack", 15, 1500)] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        for _ in 0..8 {
            let arguments =
                format!("count {n} --method {method} --checkpoint file --threads {}", random.usize(1..6));
            let mut child = start(&arguments, folder.path());
            wait_for_records(&mut child, &path, records(&path) + random.usize(..step));
            std::thread::sleep(Duration::from_micros(random.u64(..5000)));
            child.kill().unwrap();
            child.wait().unwrap();
        }
        assert!(records(&path) > 0 && folder.path().read_dir().unwrap().count() == 1);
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
    for (name, status) in [
        ("TERM", (Some(3), None)),
        ("USR1", (Some(3), None)),
        ("HUP", (Some(3), None)),
        ("INT", (None, Some(2))),
    ] {
        let before = records(&path);
        let mut child = start("count 18 --method backtrack --threads 1 --checkpoint file", folder.path());
        wait_for_records(&mut child, &path, before + 1);
        signal(&child, name);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.status.signal()), status);
        assert!(output.stdout.is_empty() && records(&path) > before);
        assert!(
            String::from_utf8_lossy(&output.stderr)
                .contains("queens count 18 --method backtrack --threads 1 --checkpoint file")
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
            && records(&folder.path().join("file")) > 20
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
fn a_stopped_benchmark_keeps_its_rounds_and_replaces_no_complete_run() {
    let here = crate::common::Sandbox::new();
    let stopped = |name: &str| {
        let mut child = start(
            "bench 8..22 --threads 1 --runs 2 --output-dir . --overwrite --progress always",
            here.0.path(),
        );
        let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(progress.any(|line| line.unwrap().contains("N = 10")));
        signal(&child, name);
        child.wait_with_output().unwrap()
    };
    let ended = stopped("INT");
    assert_eq!(ended.status.signal(), Some(2));
    assert!(String::from_utf8(ended.stdout).unwrap().contains("it ended before all its runs"));
    let csv = here.read("bench.csv");
    assert!(csv.contains("\n9,1,2,") && !csv.contains("\n22,") && csv.ends_with(",true\n"), "{csv}");

    here.run("bench 8 --output-dir . --overwrite").success();
    let complete = here.read("bench.json");
    for name in ["TERM", "HUP"] {
        assert_eq!(stopped(name).status.code(), Some(3));
        assert_eq!(here.read("bench.json"), complete);
        assert!(
            here.read("partial/bench.json").contains(r#""partial": true"#)
                && !here.path("partial/partial").exists()
        );
    }
}

/// Looks at the real threads of a benchmark that is under way.
#[cfg(target_os = "linux")]
#[test]
fn pinned_workers_each_keep_to_one_cpu() {
    let cpus = crate::common::json(&mut queens("info"))["results"][0]["affinity"].as_array().unwrap().clone();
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

fn shell(script: &str, folder: &Path) -> std::process::Output {
    let script = format!("queens() {{ \"$0\" \"$@\"; }}; {script}");
    Command::new("bash")
        .args(["-c", &script, env!("CARGO_BIN_EXE_queens")])
        .current_dir(folder)
        .output()
        .unwrap()
}

#[test]
fn the_status_and_stderr_do_not_depend_on_stdout() {
    let folder = tempfile::tempdir().unwrap();
    queens("count 12 --checkpoint right").current_dir(&folder).assert().success();
    let right = std::fs::read_to_string(folder.path().join("right")).unwrap();
    std::fs::write(folder.path().join("wrong"), crate::common::with_wrong_subtotal(&right, 8)).unwrap();
    std::fs::write(folder.path().join("part"), right.lines().next().unwrap()).unwrap();
    std::fs::write(folder.path().join("board"), "1 2 3 4").unwrap();
    let cases = [
        ("count 4..25 --time-limit 0.3s", 3, "nothing is saved"),
        ("count 4..25 --time-limit 0.3s -q", 3, "nothing is saved"),
        ("count 12 --checkpoint wrong --format csv", 1, "published value"),
        ("merge wrong", 1, "published value"),
        ("merge part --format json", 3, "still to finish"),
        ("audit wrong --sample 99", 1, "recounts as"),
        ("check board", 1, ""),
        ("count 8", 0, ""),
    ];
    for (arguments, status, told) in cases {
        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        let full = std::fs::File::options()
            .write(true)
            .open("/dev/full")
            .ok()
            .map(|full| (Stdio::from(full), if status == 0 { 2 } else { status }));
        for (stdout, status) in [(closed.into(), status)].into_iter().chain(full) {
            let output = Command::new(env!("CARGO_BIN_EXE_queens"))
                .args(arguments.split(' '))
                .current_dir(&folder)
                .stdout(stdout)
                .output()
                .unwrap();
            assert!(
                output.status.code() == Some(status)
                    && String::from_utf8_lossy(&output.stderr).contains(told),
                "{arguments}: {output:?}"
            );
        }
    }
}

#[test]
fn work_is_kept_when_its_file_is_replaced_removed_or_cut() {
    let changes =
        ["cp file copy; sleep 0.1; mv copy file", "rm file", "head -n 2 file > copy; cat copy > file"];
    for change in changes.into_iter().chain(["echo notes > other; mv other file"]) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut child = start("count 18 --method backtrack --threads 1 --checkpoint file", folder.path());
        wait_for_records(&mut child, &path, 4);
        let before = records(&path);
        assert!(shell(change, folder.path()).status.success());
        signal(&child, "TERM");
        let output = child.wait_with_output().unwrap();
        let told = String::from_utf8_lossy(&output.stderr);
        if changes.contains(&change) {
            assert!(
                output.status.code() == Some(3) && told.contains("written again") && records(&path) >= before,
                "{change}: {told}"
            );
            assert!(queens::Checkpoints::read(&[&path]).unwrap().warnings().is_empty());
        } else {
            assert!(
                output.status.code() == Some(2) && told.contains("not saved") && !told.contains("are saved"),
                "{told}"
            );
            assert_eq!(std::fs::read_to_string(&path).unwrap(), "notes\n");
        }
    }
}

#[test]
fn a_signal_ends_a_report_that_no_one_reads() {
    for (name, status) in [("TERM", (Some(3), None)), ("INT", (None, Some(2)))] {
        // This is far more than a pipe holds.
        let mut child = start("count 1..14 --branches 2 --format json", Path::new("."));
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        signal(&child, name);
        let ended = child.wait().unwrap();
        assert_eq!((ended.code(), ended.signal()), status);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_ignored_interrupt_stays_ignored() {
    let folder = tempfile::tempdir().unwrap();
    let script = "trap '' INT; \"$0\" count 18 --method backtrack --threads 1 --checkpoint file & until [ -s file ]; do sleep 0.01; done; \
                  kill -INT $!; sleep 0.3; kill -TERM $!; wait $!";
    assert_eq!(shell(script, folder.path()).status.code(), Some(3));
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_ends_process_1_cleanly() {
    let folder = tempfile::tempdir().unwrap();
    let unshare = "unshare --user --map-root-user --pid --fork";
    if !shell(&format!("{unshare} true"), folder.path()).status.success() {
        let _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipping the test as process 1: no namespace can be made\n",
        );
        return;
    }
    // The inner shell is process 1, and becomes the program.
    let inner = "(until [ -s file ]; do sleep 0.01; done; kill -INT 1) & exec env --default-signal=INT \"$0\" count 18 --method backtrack --threads 1 --checkpoint file";
    assert_eq!(shell(&format!("{unshare} sh -c '{inner}' \"$0\""), folder.path()).status.code(), Some(130));
}

#[cfg(target_os = "linux")]
#[test]
fn the_resume_command_names_the_same_file() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    for name in
        [&b"{a,b} *'~.ckpt"[..], b"caf\xe9\x1b[31m'\\\n.ckpt", "größe".as_bytes()].map(OsStr::from_bytes)
    {
        let folder = tempfile::tempdir().unwrap();
        let run = queens("count 25 --time-limit 0.01s --checkpoint")
            .arg(name)
            .current_dir(&folder)
            .assert()
            .code(3);
        let told = String::from_utf8(run.get_output().stderr.clone()).unwrap();
        let command = told.lines().find_map(|line| line.split_once("run again: ")).unwrap().1;
        // The limit was too short for one unit, so a longer one is offered. Here the short one will do again.
        let (start, rest) = command.split_once("--time-limit ").unwrap();
        let (seconds, rest) = rest.split_once("s ").unwrap();
        assert!(seconds.parse::<f64>().unwrap() >= 1.0, "{command}");
        let command = &format!("{start}--time-limit 0.01s {rest}");
        assert!(!told.contains('\x1b') && shell(command, folder.path()).status.code() == Some(3), "{told}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1, "{command}");
    }
}

/// A datagram socket keeps each write apart.
#[test]
fn a_line_on_stderr_is_one_write() {
    let (ours, theirs) = std::os::unix::net::UnixDatagram::pair().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_queens"));
    command.args(["merge", "missing"]).stderr(std::os::fd::OwnedFd::from(theirs)).status().unwrap();
    let mut first = [0; 200];
    let length = ours.recv(&mut first).unwrap();
    assert!(first.starts_with(b"error: cannot open missing: ") && first[..length].ends_with(b"\n"));
}

/// An allocation that fails would abort the program.
#[cfg(target_os = "linux")]
#[test]
fn under_a_limit_on_the_address_space_a_count_runs_or_is_refused() {
    let under = |mebibytes: u32, arguments: &str, arenas: Option<&str>| {
        let line = format!("ulimit -v {}; exec \"$0\" count {arguments} -q", mebibytes << 10);
        let mut command = std::process::Command::new("bash");
        command.args(["-c", &line, env!("CARGO_BIN_EXE_queens")]).env_remove("MALLOC_ARENA_MAX");
        let output = command.envs(arenas.map(|arenas| ("MALLOC_ARENA_MAX", arenas))).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() != Some(2) || said.contains("ulimit -v"), "{said}");
        output.status.code()
    };
    assert_eq!(under(293, "24 --threads 8 --memory 100M --time-limit 1s", None), Some(3));
    assert_eq!(under(293, "28", None), Some(2));
    assert_eq!(under(70, "25 --method backtrack --threads 2", None), Some(2));
    if cfg!(target_env = "gnu") {
        assert_eq!(under(293, "17 --threads 8", Some("16")), Some(2));
    }
    for arguments in ["17 --threads 8", "17 --threads 100", "14 --method backtrack --threads 40"] {
        let statuses = [80, 120, 200, 350, 1200].map(|mebibytes| under(mebibytes, arguments, None));
        assert!(statuses.iter().all(|status| matches!(status, Some(0 | 2))), "{arguments}: {statuses:?}");
        assert_eq!(statuses[4], Some(0));
    }
}
