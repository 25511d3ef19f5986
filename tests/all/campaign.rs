//! Tests a *campaign*, which is one count spread over several jobs, from its estimate to its audit.
//!
//! A count is a sum of *units*. A *shard* is the share of them that one job counts, and it appends a *record*
//! of each finished unit to its checkpoint file. `estimate --shards` proposes the jobs, `status` shows how
//! far they are, `merge` adds them up, and `audit` recounts a sample. docs/long-counts.md describes all four.
#![cfg(all(feature = "cli", unix))]

use std::{
    fs,
    io::Write,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, SystemTime},
};

use predicates::{prelude::*, str::contains};
use queens::{Audit, Checkpoints, Count, Event, Method, Shard};

use crate::common::{INCOMPLETE, REFUSED, Sandbox, json, queens, records, stdout};

/// Writes an executable script, which [`Sandbox::bash`] finds ahead of any real program of that name.
fn write_script(here: &Sandbox, name: &str, text: &str) {
    here.write(name, text);
    fs::set_permissions(here.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Returns the one row of results of a quick `queens estimate`.
fn estimate(arguments: &str) -> serde_json::Value {
    json(&mut queens(&format!("estimate {arguments} --budget 0.01")))["results"][0].take()
}

/// A stand-in for Slurm's `sbatch`, which runs the tasks of a job array in turn, with CSV output. It reads
/// the first two of its four options. scripts/test-slurm tests with the real one.
const FAKE_SBATCH: &str = r#"#!/bin/bash -e
last=${1#--array=0-}
export SLURM_CPUS_PER_TASK=${2#--cpus-per-task=}
shift 4
for task in $(seq 0 $last); do
    SLURM_ARRAY_TASK_ID=$task bash "$@" --format csv
done
"#;

#[test]
fn the_proposed_sbatch_line_counts_with_the_same_threads_and_options() {
    const THREADS_COLUMN: usize = 4;
    let position_total = format!("Total: {}", stdout(&mut queens("count 13 --queen a1 -q")));
    // The job script picks the table to merge from its options, so it must know both spellings of
    // `--branches`.
    for (options, spelling, reported) in [
        ("--branches 1 --queen a1", "--branches 1", &*position_total),
        ("--branches 1", "--branches=1", "Total: 73712"),
        ("--unique", "", "9233"),
    ] {
        let here = Sandbox::new();
        write_script(&here, "sbatch", FAKE_SBATCH);
        let proposal =
            stdout(&mut queens(&format!("estimate 13 --shards 3 --threads 5 --budget 0.01 {options}")));
        let (_table, commands) = proposal.split_once("\n\n").unwrap();
        let commands = commands.replace("--branches 1", spelling);
        assert!(
            commands.starts_with("queens sbatch > count.sbatch\nsbatch --array=0-2 --cpus-per-task=5 --mem="),
            "{proposal}"
        );

        let printed = String::from_utf8(here.bash(&commands).success().get_output().stdout.clone()).unwrap();
        let shard_rows = printed.lines().filter(|line| line.starts_with("13,"));
        let threads: Vec<&str> = shard_rows.map(|row| row.split(',').nth(THREADS_COLUMN).unwrap()).collect();
        assert_eq!(threads, ["5"; 3]);
        assert!(here.read("q13/report.txt").contains(reported), "{options}");
    }
}

#[test]
fn a_run_that_finishes_no_unit_says_so() {
    Sandbox::new()
        .run("count 26 --method backtrack --shard 5/20000 --checkpoint c --time-limit 0.01s")
        .code(INCOMPLETE)
        .stderr(
            contains("saved nothing").and(contains("one needs roughly")).and(contains("are saved").not()),
        );
}

#[test]
fn a_job_that_runs_out_of_time_is_requeued_only_if_it_finished_a_unit() {
    let here = Sandbox::new();
    write_script(&here, "scontrol", "#!/bin/sh\necho requeued");
    // Slurm sends SIGUSR1 shortly before the time limit. Here it comes once the checkpoint matches `cue`.
    let signal_job = |n: u32, cue: &str| {
        here.bash(&format!(
            "queens sbatch > job
             export SLURM_ARRAY_JOB_ID=1 SLURM_ARRAY_TASK_ID=0
             bash job {n} 1 q{n} --method backtrack -q 2>&1 &
             until grep -sq '{cue}' q{n}/0.ckpt; do sleep 0.01; done
             kill -USR1 $!
             wait $!"
        ))
    };
    // The line of the run is written at the start, and only a record begins with a digit.
    signal_job(26, "^run").code(INCOMPLETE).stdout(contains("not requeued"));
    signal_job(18, "^[0-9]").success().stdout(contains("requeued\n"));
}

#[test]
fn the_proposed_time_limit_allows_for_the_longest_unit() {
    let row = estimate("28 --method backtrack --shards 1000 --threads 1");
    let (_, limit) = row["sbatch"].as_str().unwrap().split_once("--time=").unwrap();
    let whole_hours: f64 = limit.split(':').next().unwrap().parse().unwrap();
    let seconds_rounded_up = 3600.0 * (whole_hours + 1.0);
    assert!(seconds_rounded_up > 3.0 * row["unit_seconds"].as_f64().unwrap(), "{row}");
}

#[test]
fn an_estimate_says_how_much_a_kill_would_lose() {
    queens("estimate 12 --budget 0.01").assert().stdout(contains("a kill loses up to"));
    queens("estimate 12 --levels --budget 0.01").assert().stdout(contains("a kill loses all"));
}

#[test]
fn an_estimate_of_many_shards_times_the_largest_and_submits_them_in_several_arrays() {
    let row = estimate("19 --method backtrack --shards 2001 --threads 1");
    let mean_shard_seconds = row["core_seconds"].as_f64().unwrap() / 2001.0;
    assert!((1.0..20.0).contains(&(row["wall_seconds"].as_f64().unwrap() / mean_shard_seconds)), "{row}");

    // Two arrays of 1,000 tasks leave one shard for a third.
    let lines: Vec<&str> = row["sbatch"].as_str().unwrap().lines().collect();
    assert_eq!(lines.len(), 3);
    assert!(lines[2].starts_with("FIRST_SHARD=2000 sbatch --array=0-0 "));
    assert!(lines[2].ends_with("19 2001 q19 --method backtrack"));
}

#[test]
fn too_few_units_for_the_shards_get_a_warning() {
    let here = Sandbox::new();
    for arguments in ["estimate 12 --shards 64", "count 12 --shard 0/64 --checkpoint file"] {
        here.run(arguments).success().stderr(contains("too few units for 64 shards"));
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
    let here = Sandbox::new();
    let count_shard = |index: u32| {
        format!("count 18 --method backtrack --threads 1 --shard {index}/40 --checkpoint {index}")
    };
    // Shard 0 finishes, shard 1 stops early, shard 2 is under way, and the others never start.
    here.run(&count_shard(0)).success();
    here.run(&format!("{} --kernel portable --time-limit 0.01s", count_shard(1)))
        .code(INCOMPLETE)
        .stderr(contains("shard 1/40 of N = 18 is"));
    let mut child = Command::new(env!("CARGO_BIN_EXE_queens"))
        .args(count_shard(2).split(' '))
        .args(["--kernel", "portable", "-q"])
        .current_dir(&here.0)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while fs::read_to_string(here.path("2")).map_or(0, |text| records(&text).len()) < 2 {
        std::thread::sleep(Duration::from_millis(1));
    }
    // A suspended count keeps its lock and cannot finish, however slow the rest of the test is.
    here.bash(&format!("kill -STOP {}", child.id())).success();

    // A count's heartbeat is the modification time of its checkpoint, which it renews while it runs.
    let status_with_heartbeat = |heartbeat: SystemTime| {
        fs::File::options().write(true).open(here.path("2")).unwrap().set_modified(heartbeat).unwrap();
        here.json("status 0 1 2")
    };
    let alive = status_with_heartbeat(SystemTime::now());
    let hanging = status_with_heartbeat(SystemTime::now() - Duration::from_secs(600));
    child.kill().unwrap();
    child.wait().unwrap();
    let killed = status_with_heartbeat(SystemTime::now());

    let states = [0, 1, 2, 3].map(|index| &alive["results"][index]["state"]);
    assert_eq!(states, ["done", "stalled", "running", "unstarted"]);
    assert_eq!(hanging["results"][2]["state"], "stalled");
    assert_eq!(killed["results"][2]["state"], "stalled");
    assert!(alive["seconds_left"].as_f64() > Some(0.0));
    assert!(killed["seconds_left"].is_null());

    let done = &alive["results"][0];
    assert_eq!(done["share_done"], 1.0);
    assert_eq!(done["version"], env!("CARGO_PKG_VERSION"));
    assert!(done["host"].is_string());
    assert!(done["last_record_age_seconds"].is_f64());

    let unstarted = &alive["results"][3];
    assert_eq!(unstarted["share_done"], 0.0);
    assert!(unstarted["host"].is_null());
    assert!(unstarted["core_hours_left"].as_f64() > Some(0.0));

    // The text gathers the unstarted shards in one row, while CSV has a heading and a row for every shard.
    here.run("status 0 1")
        .success()
        .stdout(contains("38 unstarted, 1 stalled, 1 done"))
        .stdout(contains("2-39/40  unstarted").and(contains("nothing is running")));
    assert_eq!(stdout(queens("status 0 --format csv").current_dir(&here.0)).lines().count(), 1 + 40);
    assert_eq!(here.names(), ["0", "1", "2"], "status writes no file");
}

#[cfg(target_os = "linux")]
#[test]
fn status_of_a_million_shards_is_small_and_names_the_board() {
    let here = Sandbox::new();
    here.run("count 13 --variant superqueens --queen a1 --block c2 --shard 7/1000000 --checkpoint c")
        .success();
    let shown = here.bash("ulimit -v 200000; queens status c").success();
    let shown = shown.stdout(contains("superqueens").and(contains("a1")).and(contains("c2")));
    assert!(shown.get_output().stdout.len() < 2000);
}

/// One unit of many is missing, so rounding to the nearest tenth of a per cent would give 100.0%.
#[test]
fn a_missing_unit_is_never_all_done() {
    let here = Sandbox::new();
    here.run("count 14 --method backtrack --checkpoint all").success();
    here.bash("sed '$d' all > c; queens merge c")
        .code(INCOMPLETE)
        .stdout(contains("99.9%"))
        .stderr(contains("99.9% done"));
    here.run("status c").stdout(contains("100.0%").not());
}

/// Each method has units of its own, so shards by different methods cannot be merged.
#[test]
fn merge_names_the_option_that_fits_a_new_shard_to_an_old_campaign() {
    let here = Sandbox::new();
    here.run("count 14 --branches 1 --shard 0/2 --checkpoint old --method backtrack").success();
    // A shard that has a file takes its method from that. Any other would choose parity.
    let resumed = here.json("count 14 --branches 1 --shard 0/2 --checkpoint old");
    assert_eq!(resumed["results"][0]["method"], "backtrack");
    here.run("merge old")
        .code(INCOMPLETE)
        .stderr(contains("a shard without a file needs --method backtrack"));

    here.run("count 14 --branches 1 --shard 1/2 --checkpoint new").success();
    here.run("merge new").code(INCOMPLETE).stderr(contains("--method").not());
    here.run("merge old new")
        .code(REFUSED)
        .stderr(contains("fits new with --method parity, or old with --method backtrack"));
}

#[test]
fn a_campaign_by_shapes_works_in_little_memory() {
    let here = Sandbox::new();
    let count_shard = |index: u32| {
        let shard = format!("--shard {index}/2 --checkpoint {index}");
        here.run(&format!("count 15 --method shapes --unique {shard} --memory 40M --threads 2")).success();
    };
    count_shard(0);
    here.run("status 0").success().stdout(contains("unstarted"));
    here.run("merge 0").code(INCOMPLETE).stderr(contains("a shard without a file needs --method shapes"));
    count_shard(1);
    // The 15 x 15 board has 2,279,184 solutions, of which 285,053 are distinct.
    here.run("merge 0 1 --unique").success().stdout(contains("2279184").and(contains("285053")));
    here.run("audit 0 1 --sample 4").success().stdout(contains("filtered lists"));
    assert_eq!(here.json("estimate 15 --method shapes --budget 0.1s")["results"][0]["method"], "shapes");
}

#[test]
fn shapes_refuses_all_but_the_total_of_an_empty_board() {
    for other in ["--queen a1", "--branches 1", "--split 1", "--squares"] {
        queens(&format!("count 8 --method shapes {other}"))
            .assert()
            .code(REFUSED)
            .stderr(contains("the total of an empty board"));
    }
}

#[test]
fn an_audit_shows_progress_within_its_one_unit() {
    let folder = tempfile::tempdir().unwrap();
    // The many shards make the one that is counted small, and N = 19 makes each unit long.
    for (method, shards) in [(Method::Parity, 1000), (Method::Backtrack, 100_000)] {
        let path = folder.path().join(method.to_string());
        Count::new(19).method(method).shard(Shard::new(20, shards).unwrap()).checkpoint(&path).run().unwrap();
        let checkpoints = Checkpoints::read(&[&path]).unwrap();

        let mut audit = Audit::new(1);
        audit.setup.threads = Some(1);
        let cancel_part_way = |event| {
            if matches!(event, Event::Progress { done, .. } if 0.0 < done && done < 1.0) {
                audit.setup.cancel.cancel();
            }
        };
        audit.run(&checkpoints, cancel_part_way).unwrap();
        assert!(audit.setup.cancel.is_cancelled(), "{method}");
    }
}

#[test]
fn a_count_that_has_finished_nothing_gives_no_time_left() {
    let run = queens("count 32 --method naive --time-limit 0.3s --progress always").assert().code(INCOMPLETE);
    run.stderr(contains("0.0% after").and(contains(" left").not()).and(contains("--checkpoint").not()));
}

/// A stand-in for `ssh`, which runs the command for the host `node` on this machine. Like sshd, it starts in
/// the home folder, and sets `SHELL`, without which GNU parallel silently runs nothing.
const FAKE_SSH: &str = r#"#!/bin/bash
while [ "$1" != node ]; do shift; done
shift
[ "$1" != -- ] || shift
cd "$HOME"
export SHELL=$BASH
exec bash -c "$*"
"#;

/// Runs the manual's line for several machines. The checkpoints must end up in the working folder, and not in
/// the home folder, where ssh starts.
#[test]
fn the_recipe_for_gnu_parallel_keeps_its_checkpoints_together() {
    let here = Sandbox::new();
    if here.bash("parallel --version | grep GNU").try_success().is_err() {
        // The test runner would capture `eprintln!`, but not this.
        let _ = writeln!(std::io::stderr(), "skipping the recipe for GNU parallel, which is not installed");
        return;
    }
    write_script(&here, "ssh", FAKE_SSH);
    here.write("nodes", "1/node\n");

    let manual =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/long-counts.md")).unwrap();
    let recipe = manual.lines().find(|line| line.contains("| parallel --sshloginfile")).unwrap();
    // The manual counts N = 26 in the shards 0 to 63 of 64. This counts N = 12 in two.
    let small_recipe = recipe.replace("count 26", "count 12").replace("63", "1").replace("64", "2");
    let script = format!(
        "mkdir login
         export HOME=$PWD/login
         export -n SHELL
         {small_recipe} >/dev/null
         queens merge *.ckpt -q"
    );
    here.bash(&script).success().stdout("14200\n");
}
