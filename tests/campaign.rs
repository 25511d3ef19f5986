//! A count in shards, from its plan to its audit.
#![cfg(all(feature = "cli", unix))]

mod common;

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, SystemTime},
};

use common::{json, queens, stdout, with_wrong_subtotal};
use predicates::{prelude::*, str::contains};
use queens::{Audit, Cancel, Checkpoints, Count, Event, Method, Shard};

fn script(path: &Path, text: &str) {
    fs::write(path, text).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Runs `line` with the program, and whatever else is in `folder`, on the path.
fn bash(line: &str, folder: &Path) -> Command {
    let programs = Path::new(env!("CARGO_BIN_EXE_queens")).parent().unwrap();
    let mut command = Command::new("bash");
    command.args(["-ec", line]).current_dir(folder).env(
        "PATH",
        format!("{}:{}:{}", folder.display(), programs.display(), std::env::var("PATH").unwrap()),
    );
    command
}

/// A stand-in for `sbatch` runs the array's tasks in turn. scripts/test-slurm has the real one.
#[test]
fn the_planned_line_counts_with_the_planned_threads() {
    let folder = tempfile::tempdir().unwrap();
    let stand_in = "#!/bin/bash -e\nlast=${1#--array=0-}; export SLURM_CPUS_PER_TASK=${2#--cpus-per-task=}; shift 4\n\
                    for task in $(seq 0 $last); do SLURM_ARRAY_TASK_ID=$task bash \"$@\" --format csv; done";
    script(&folder.path().join("sbatch"), stand_in);
    let plan =
        stdout(&mut queens("estimate 13 --shards 3 --threads 5 --budget 0.01 --branches 1 --queen a1"));
    let lines = plan.split_once("\n\n").unwrap().1;
    assert!(
        lines.starts_with("queens sbatch > count.sbatch\nsbatch --array=0-2 --cpus-per-task=5 --mem="),
        "{plan}"
    );
    let output = bash(lines, folder.path()).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout)
            .matches(",backtrack,")
            .filter(|_| output.status.success())
            .count(),
        3,
        "{output:?}"
    );
    assert!(
        String::from_utf8_lossy(&output.stdout)
            .lines()
            .filter(|line| line.starts_with("13,"))
            .all(|row| row.split(',').nth(4) == Some("5"))
    );
    let total = stdout(&mut queens("count 13 --queen a1 -q"));
    assert!(
        fs::read_to_string(folder.path().join("q13/report.txt"))
            .unwrap()
            .contains(&format!("Total: {total}"))
    );
}

#[test]
fn a_plan_is_of_the_largest_shard_and_warns_of_too_few_units() {
    let plan = json(&mut queens("estimate 19 --method backtrack --shards 2001 --threads 1 --budget 0.01"));
    let share = plan["wall_seconds"].as_f64().unwrap() / plan["core_seconds"].as_f64().unwrap();
    assert!((1.0..20.0).contains(&(share * 2001.0)), "{plan}");
    let lines: Vec<&str> = plan["sbatch"].as_str().unwrap().lines().collect();
    assert!(
        lines.len() == 3
            && lines[2].starts_with("FIRST_SHARD=2000 sbatch --array=0-0 ")
            && lines[2].ends_with("19 2001 q19 --method backtrack")
    );

    let folder = tempfile::tempdir().unwrap();
    for arguments in ["estimate 12 --shards 64", "count 12 --shard 0/64 --checkpoint file"] {
        queens(arguments)
            .current_dir(&folder)
            .assert()
            .success()
            .stderr(contains("too few units for 64 shards"));
    }
    queens("estimate 16 --method backtrack --shards 4 --budget 0.01").assert().success().stderr("");
}

#[test]
fn a_tight_memory_cap_is_named_with_each_size_that_it_slows() {
    let estimated = queens("estimate 22..23 --memory 100M --threads 2 --budget 0.01s").assert().success();
    estimated.stderr(contains("100 MiB costs some speed at N = 22").and(contains("speed at N = 23")));
}

#[test]
fn status_tells_the_four_states_apart() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = |index: u32| {
        format!("count 18 --method backtrack --threads 1 --shard {index}/40 --checkpoint {index}")
    };
    queens(&arguments(0)).current_dir(&folder).assert().success();
    queens(&format!("{} --kernel portable --time-limit 0.01s", arguments(1)))
        .current_dir(&folder)
        .assert()
        .code(3)
        .stderr(contains("shard 1/40 of N = 18 is"));
    let mut running = Command::new(env!("CARGO_BIN_EXE_queens"))
        .args(arguments(2).split(' '))
        .args(["--kernel", "portable", "-q"])
        .current_dir(&folder)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while fs::read_to_string(folder.path().join("2")).map_or(0, |text| text.lines().count()) < 2 {
        std::thread::sleep(Duration::from_millis(1));
    }
    // Held still, it has its lock and a fresh heartbeat, however slow the rest of the test is.
    assert!(bash(&format!("kill -STOP {}", running.id()), folder.path()).status().unwrap().success());
    let status = || {
        serde_json::from_slice::<serde_json::Value>(
            &bash("queens status * --format json", folder.path()).output().unwrap().stdout,
        )
        .unwrap()
    };
    let states = |status: &serde_json::Value| {
        [0, 1, 2, 3].map(|index| status["results"][index]["state"].as_str().unwrap().to_owned())
    };

    let alive = status();
    let lock = fs::File::options().write(true).open(folder.path().join(".2.lock")).unwrap();
    lock.set_modified(SystemTime::now() - Duration::from_secs(600)).unwrap();
    let hanging = status();
    lock.set_modified(SystemTime::now()).unwrap();
    running.kill().unwrap();
    running.wait().unwrap();
    let killed = status();

    assert_eq!(states(&alive), ["done", "stalled", "running", "unstarted"]);
    assert_eq!([&states(&hanging)[2], &states(&killed)[2]], ["stalled"; 2]);
    assert!(
        alive["results"].as_array().unwrap().len() == 40
            && alive["seconds_left"].as_f64() > Some(0.0)
            && killed["seconds_left"].is_null()
    );
    let (done, unstarted) = (&alive["results"][0], &alive["results"][3]);
    assert!(
        done["share_done"] == 1.0
            && done["version"] == env!("CARGO_PKG_VERSION")
            && done["host"].is_string()
            && done["last_record_age_seconds"].is_f64()
    );
    assert!(
        unstarted["share_done"] == 0.0
            && unstarted["core_hours_left"].as_f64() > Some(0.0)
            && unstarted["host"].is_null()
    );
    queens("status 0 1")
        .current_dir(&folder)
        .assert()
        .success()
        .stdout(contains("38 unstarted, 1 stalled, 1 done").and(contains("nothing is running")));
    assert_eq!(stdout(queens("status 0 --format csv").current_dir(&folder)).lines().count(), 41);
}

#[test]
fn a_failed_audit_names_the_run_that_counted_the_unit() {
    let folder = tempfile::tempdir().unwrap();
    let (path, runs) = (folder.path().join("file"), folder.path().join("file.runs"));
    let count = |kernel: &str| {
        queens(&format!("count 12 --checkpoint file --kernel {kernel}"))
            .current_dir(&folder)
            .assert()
            .success()
    };
    count("portable");
    let first_run = fs::read_to_string(&runs).unwrap();
    let host = json(queens("status file").current_dir(&folder))["results"][0]["host"].take();
    fs::write(&runs, first_run.replace(&format!("\"host\":{host}"), "\"host\":\"node17\"")).unwrap();
    let two_records: String = fs::read_to_string(&path).unwrap().split_inclusive('\n').take(3).collect();
    fs::write(&path, with_wrong_subtotal(&two_records, 8)).unwrap();
    queens("count 12 --checkpoint file").current_dir(&folder).assert().code(1);

    let audit =
        queens("audit file file.runs --sample 99 --format json").current_dir(&folder).assert().code(1);
    let audit = audit
        .stderr(contains("will take roughly").and(contains("counted on node17 by portable, with queens")));
    let report: serde_json::Value = serde_json::from_slice(&audit.get_output().stdout).unwrap();
    let on = |host: &serde_json::Value| {
        report["results"].as_array().unwrap().iter().filter(|row| row["host"] == *host).count()
    };
    assert!(on(&"node17".into()) == 2 && on(&host) > 0);
}

#[test]
fn an_audit_moves_within_its_one_unit() {
    let folder = tempfile::tempdir().unwrap();
    for (method, n, shards) in [(Method::Parity, 21, 1000), (Method::Backtrack, 21, 100_000)] {
        let path = folder.path().join(method.name());
        Count::new(n).method(method).shard(Shard::new(20, shards).unwrap()).checkpoint(&path).run().unwrap();
        let (cancel, mut moved) = (Cancel::new(), false);
        let watch = |event| {
            if matches!(event, Event::Progress { done, .. } if 0.0 < done && done < 1.0) {
                moved = true;
                cancel.cancel();
            }
        };
        let _ =
            Audit::new(1).threads(1).cancel(cancel.clone()).run(&Checkpoints::read(&[&path]).unwrap(), watch);
        assert!(moved, "{method}");
    }
}

#[test]
fn a_count_that_has_finished_nothing_gives_no_time_left() {
    let run = queens("count 32 --method naive --time-limit 0.3s --progress always").assert().code(3);
    run.stderr(contains("0.0% after").and(contains(" left").not()));
}

/// The manual's line for several machines. Like sshd, the stand-in for ssh starts in another folder,
/// and sets `SHELL`, without which GNU parallel silently runs nothing.
#[test]
fn the_recipe_for_gnu_parallel_keeps_its_checkpoints_together() {
    let folder = tempfile::tempdir().unwrap();
    if !bash("parallel --version | grep GNU", folder.path()).output().unwrap().status.success() {
        let _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipping the recipe for GNU parallel, which is not installed\n",
        );
        return;
    }
    let manual =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/long-counts.md")).unwrap();
    let recipe = manual.lines().find(|line| line.contains("| parallel --sshloginfile")).unwrap();
    let login = tempfile::tempdir().unwrap();
    script(
        &folder.path().join("ssh"),
        "#!/bin/bash\nwhile [ \"$1\" != node ]; do shift; done; shift; [ \"$1\" != -- ] || shift\n\
         cd \"$HOME\"; export SHELL=$BASH; exec bash -c \"$*\"",
    );
    fs::write(folder.path().join("nodes"), "1/node\n").unwrap();
    let small = recipe.replace("count 26", "count 12").replace("63", "1").replace("64", "2");
    let output = bash(&format!("{small} >/dev/null; queens merge *.ckpt -q"), folder.path())
        .env("HOME", login.path())
        .env_remove("SHELL")
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "14200\n", "{output:?}");
}

#[test]
fn an_audit_says_why_a_torus_gets_no_check_by_symmetry() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments| queens(arguments).current_dir(&folder).assert().success();
    run("count 7 --variant toroidal --checkpoint torus");
    run("audit torus").stdout(contains("not of a torus"));
}
