//! A count in shards, from its plan to its audit.
#![cfg(all(feature = "cli", unix))]

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, SystemTime},
};

use predicates::{prelude::*, str::contains};
use queens::{Audit, Checkpoints, Count, Event, Method, Shard};

use crate::common::{Sandbox, json, queens, records, stdout};

fn script(here: &Sandbox, name: &str, text: &str) {
    here.write(name, text);
    fs::set_permissions(here.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A stand-in for `sbatch` runs the array's tasks in turn. scripts/test-slurm has the real one.
#[test]
fn the_planned_line_counts_with_the_planned_threads_and_options() {
    const STAND_IN: &str = "#!/bin/bash -e\nlast=${1#--array=0-}; export SLURM_CPUS_PER_TASK=${2#--cpus-per-task=}; shift 4\n\
                            for task in $(seq 0 $last); do SLURM_ARRAY_TASK_ID=$task bash \"$@\" --format csv; done";
    let total = format!("Total: {}", stdout(&mut queens("count 13 --queen a1 -q")));
    for (options, spelling, reported) in [
        ("--branches 1 --queen a1", "--branches 1", &*total),
        ("--branches 1", "--branches=1", "Total: 73712"),
        ("--unique", "", "9233"),
    ] {
        let here = Sandbox::new();
        script(&here, "sbatch", STAND_IN);
        let plan =
            stdout(&mut queens(&format!("estimate 13 --shards 3 --threads 5 --budget 0.01 {options}")));
        let lines = plan.split_once("\n\n").unwrap().1.replace("--branches 1", spelling);
        assert!(
            lines.starts_with("queens sbatch > count.sbatch\nsbatch --array=0-2 --cpus-per-task=5 --mem="),
            "{plan}"
        );
        let printed = String::from_utf8(here.bash(&lines).success().get_output().stdout.clone()).unwrap();
        let threads =
            printed.lines().filter(|line| line.starts_with("13,")).map(|row| row.split(',').nth(4).unwrap());
        assert_eq!(Vec::from_iter(threads), ["5"; 3]);
        assert!(here.read("q13/report.txt").contains(reported), "{options}");
    }
}

#[test]
fn a_run_that_finishes_no_unit_says_so_and_is_not_requeued() {
    let here = Sandbox::new();
    let stopped =
        here.run("count 26 --method backtrack --shard 5/20000 --checkpoint c --time-limit 0.01s").code(3);
    stopped.stderr(
        contains("saved nothing").and(contains("one needs roughly")).and(contains("are saved").not()),
    );
    script(&here, "scontrol", "#!/bin/sh\necho requeued");
    for (n, pattern, status, said) in [(26, "^run", 3, "not requeued"), (18, "^[0-9]", 0, "requeued\n")] {
        let line = format!(
            "queens sbatch > job; SLURM_ARRAY_JOB_ID=1 SLURM_ARRAY_TASK_ID=0 bash job {n} 1 q{n} --method backtrack -q 2>&1 & \
             until grep -sq '{pattern}' q{n}/0.ckpt; do sleep 0.01; done; kill -USR1 $!; wait $!"
        );
        here.bash(&line).code(status).stdout(contains(said));
    }
}

#[test]
fn a_plan_allows_time_for_the_longest_unit() {
    let plan = json(&mut queens("estimate 28 --method backtrack --shards 1000 --threads 1 --budget 0.01"))["results"][0].take();
    let limit = plan["sbatch"].as_str().unwrap().split_once("--time=").unwrap().1.split(':').next().unwrap();
    assert!(
        3600.0 * (limit.parse::<f64>().unwrap() + 1.0) > 3.0 * plan["unit_seconds"].as_f64().unwrap(),
        "{plan}"
    );
    queens("estimate 12 --budget 0.01").assert().stdout(contains("a kill loses up to"));
    queens("estimate 12 --levels --budget 0.01").assert().stdout(contains("a kill loses all"));
}

#[test]
fn a_plan_is_of_the_largest_shard_and_warns_of_too_few_units() {
    let plan = json(&mut queens("estimate 19 --method backtrack --shards 2001 --threads 1 --budget 0.01"))["results"][0].take();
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
    let here = Sandbox::new();
    let arguments = |index: u32| {
        format!("count 18 --method backtrack --threads 1 --shard {index}/40 --checkpoint {index}")
    };
    here.run(&arguments(0)).success();
    here.run(&format!("{} --kernel portable --time-limit 0.01s", arguments(1)))
        .code(3)
        .stderr(contains("shard 1/40 of N = 18 is"));
    let mut running = Command::new(env!("CARGO_BIN_EXE_queens"));
    let running =
        running.args(arguments(2).split(' ')).args(["--kernel", "portable", "-q"]).current_dir(&here.0);
    let mut running = running.stdout(Stdio::null()).spawn().unwrap();
    while fs::read_to_string(here.path("2")).map_or(0, |text| records(&text).len()) < 2 {
        std::thread::sleep(Duration::from_millis(1));
    }
    // Held still, it has its lock and a fresh heartbeat, however slow the rest of the test is.
    here.bash(&format!("kill -STOP {}", running.id())).success();
    let status_at = |heartbeat: SystemTime| {
        fs::File::options().write(true).open(here.path("2")).unwrap().set_modified(heartbeat).unwrap();
        here.json("status 0 1 2")
    };
    let (alive, hanging) =
        (status_at(SystemTime::now()), status_at(SystemTime::now() - Duration::from_secs(600)));
    running.kill().and_then(|()| running.wait()).unwrap();
    let killed = status_at(SystemTime::now());

    assert_eq!(
        [0, 1, 2, 3].map(|index| &alive["results"][index]["state"]),
        ["done", "stalled", "running", "unstarted"]
    );
    assert_eq!([&hanging, &killed].map(|status| &status["results"][2]["state"]), ["stalled"; 2]);
    assert!(alive["seconds_left"].as_f64() > Some(0.0) && killed["seconds_left"].is_null());
    let (done, unstarted) = (&alive["results"][0], &alive["results"][3]);
    assert!(
        done["share_done"] == 1.0 && done["version"] == env!("CARGO_PKG_VERSION") && done["host"].is_string()
    );
    assert!(done["last_record_age_seconds"].is_f64() && unstarted["host"].is_null());
    assert!(unstarted["share_done"] == 0.0 && unstarted["core_hours_left"].as_f64() > Some(0.0));
    let shown = here.run("status 0 1").success().stdout(contains("38 unstarted, 1 stalled, 1 done"));
    shown.stdout(contains("2-39/40  unstarted").and(contains("nothing is running")));
    assert_eq!(stdout(queens("status 0 --format csv").current_dir(&here.0)).lines().count(), 41);
    assert_eq!(here.names(), ["0", "1", "2"]);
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

#[test]
fn a_missing_unit_is_never_all_done() {
    let here = Sandbox::new();
    here.run("count 14 --method backtrack --checkpoint all").success();
    here.bash("sed '$d' all > c; queens merge c")
        .code(3)
        .stdout(contains("99.9%"))
        .stderr(contains("99.9% done"));
    here.run("status c").stdout(contains("100.0%").not());
}

#[test]
fn merge_names_the_option_that_fits_a_new_shard_to_an_old_campaign() {
    let here = Sandbox::new();
    here.run("count 14 --branches 1 --shard 0/2 --checkpoint old --method backtrack").success();
    assert_eq!(
        here.json("count 14 --branches 1 --shard 0/2 --checkpoint old")["results"][0]["method"],
        "backtrack"
    );
    here.run("merge old").code(3).stderr(contains("a shard without a file needs --method backtrack"));
    here.run("count 14 --branches 1 --shard 1/2 --checkpoint new").success();
    here.run("merge new").code(3).stderr(contains("--method").not());
    here.run("merge old new")
        .code(2)
        .stderr(contains("fits new with --method parity, or old with --method backtrack"));
}

#[test]
fn a_campaign_by_shapes_in_little_memory() {
    let here = Sandbox::new();
    let count = |shard| {
        format!(
            "count 15 --method shapes --unique --shard {shard}/2 --checkpoint {shard} --memory 40M --threads 2"
        )
    };
    here.run(&count(0)).success();
    here.run("status 0").success().stdout(contains("unstarted"));
    here.run("merge 0").code(3).stderr(contains("a shard without a file needs --method shapes"));
    here.run(&count(1)).success();
    here.run("merge 0 1 --unique").success().stdout(contains("2279184").and(contains("285053")));
    here.run("audit 0 1 --sample 4").success().stdout(contains("a scalar search of each colour"));
    assert_eq!(here.json("estimate 15 --method shapes --budget 0.1s")["results"][0]["method"], "shapes");
    for other in ["--queen a1", "--branches 1", "--split 1", "--squares"] {
        here.run(&format!("count 8 --method shapes {other}"))
            .code(2)
            .stderr(contains("the total of an empty board"));
    }
}

#[test]
fn an_audit_moves_within_its_one_unit() {
    let folder = tempfile::tempdir().unwrap();
    for (method, n, shards) in [(Method::Parity, 19, 1000), (Method::Backtrack, 19, 100_000)] {
        let path = folder.path().join(method.to_string());
        Count::new(n).method(method).shard(Shard::new(20, shards).unwrap()).checkpoint(&path).run().unwrap();
        let (mut audit, checkpoints) = (Audit::new(1), Checkpoints::read(&[&path]).unwrap());
        audit.setup.threads = Some(1);
        let stop_once_moved = |event| {
            if matches!(event, Event::Progress { done, .. } if 0.0 < done && done < 1.0) {
                audit.setup.cancel.cancel();
            }
        };
        audit.run(&checkpoints, stop_once_moved).unwrap();
        assert!(audit.setup.cancel.is_cancelled(), "{method}");
    }
}

#[test]
fn a_count_that_has_finished_nothing_gives_no_time_left() {
    let run = queens("count 32 --method naive --time-limit 0.3s --progress always").assert().code(3);
    run.stderr(contains("0.0% after").and(contains(" left").not()).and(contains("--checkpoint").not()));
}

/// The manual's line for several machines. Like sshd, the stand-in for ssh starts in another folder,
/// and sets `SHELL`, without which GNU parallel silently runs nothing.
#[test]
fn the_recipe_for_gnu_parallel_keeps_its_checkpoints_together() {
    let here = Sandbox::new();
    if here.bash("parallel --version | grep GNU").try_success().is_err() {
        let _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipping the recipe for GNU parallel, which is not installed\n",
        );
        return;
    }
    let manual =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/long-counts.md")).unwrap();
    let recipe = manual.lines().find(|line| line.contains("| parallel --sshloginfile")).unwrap();
    script(
        &here,
        "ssh",
        "#!/bin/bash\nwhile [ \"$1\" != node ]; do shift; done; shift; [ \"$1\" != -- ] || shift\n\
         cd \"$HOME\"; export SHELL=$BASH; exec bash -c \"$*\"",
    );
    here.write("nodes", "1/node\n");
    let small = recipe.replace("count 26", "count 12").replace("63", "1").replace("64", "2");
    let line = format!(
        "mkdir login; export HOME=$PWD/login; export -n SHELL; {small} >/dev/null; queens merge *.ckpt -q"
    );
    here.bash(&line).success().stdout("14200\n");
}
