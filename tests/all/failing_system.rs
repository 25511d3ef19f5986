//! A system that cannot answer: the program must say so, and never go on as if the answer had been "no".
#![cfg(all(feature = "cli", target_os = "linux", target_env = "gnu"))]

use predicates::{prelude::*, str::contains};

use crate::common::{Sandbox, data, records};

/// A folder with the library that makes system calls fail, which tests/drivers/failing.c describes.
fn with_failing_calls() -> Sandbox {
    let here = Sandbox::new();
    here.bash(concat!(
        "cc -shared -fPIC -o failing.so '",
        env!("CARGO_MANIFEST_DIR"),
        "'/tests/drivers/failing.c"
    ))
    .success();
    here
}

/// Runs the program again and again, and each time a later one of its looks at a file fails. `prepare` is a
/// line of bash that comes before each run, and `judge` is given each run's status.
fn with_each_look_failing(here: &Sandbox, prepare: &str, arguments: &str, judge: impl Fn(i32)) {
    for look in 1.. {
        let run =
            here.bash(&format!("{prepare}; FAIL_AT={look} LD_PRELOAD=$PWD/failing.so queens {arguments}"));
        let output = run.get_output();
        println!("look {look} of {arguments}: {output:?}");
        judge(output.status.code().unwrap());
        if !String::from_utf8_lossy(&output.stderr).contains("injected") {
            assert!(look > 3, "hardly any call was made to fail");
            return;
        }
    }
}

#[test]
fn a_file_that_cannot_be_examined_is_never_replaced() {
    let here = with_failing_calls();
    here.bash("queens count 12 --checkpoint c; queens count 6 --checkpoint six; queens solve 6 > board.svg")
        .success();
    here.bash("ln c c.svg; queens bench 8 --runs 1 --output-dir saved").success();
    let files = || ["c", "c.svg", "board.svg", "saved/speed.svg"].map(|name| here.read(name));
    let before = files();
    for arguments in [
        "count 8 --checkpoint c",
        "merge six --output c",
        "merge six --output c --overwrite",
        "count 6 --branches 1 --plot c.svg --overwrite",
        "count --board board.svg --branches 1 --plot board.svg --overwrite",
        "compare saved saved --output-dir saved --overwrite",
    ] {
        with_each_look_failing(&here, "true", arguments, |status| {
            assert_eq!(status, 2);
            assert!(files() == before);
        });
    }
}

#[test]
fn no_failing_look_loses_a_record_or_its_run() {
    let here = with_failing_calls();
    let old = data("format-2/runs-14-shard.ckpt");
    here.bash(&format!(
        "cp '{0}' old; cp '{0}.runs' old.runs; queens merge old --output half || true",
        old.display()
    ))
    .success();
    let half = here.read("half");
    assert!(!records(&half).is_empty() && half.contains("\nrun "));

    with_each_look_failing(&here, "rm -f new", "merge old --output new", |status| {
        // Once the file has its name, all that is left to fail is syncing that.
        assert!(!here.path("new").exists() && status == 2 || here.read("new") == half);
    });
    for arguments in ["count 14 --checkpoint c", "merge old --output c"] {
        with_each_look_failing(&here, "cp half c", arguments, |_| assert!(here.read("c").starts_with(&half)));
    }
}

#[test]
fn a_file_that_is_replaced_just_before_it_is_locked_is_opened_again() {
    let here = with_failing_calls();
    let shards = "for i in 0 1; do queens count 12 --shard $i/2 --checkpoint $i; done; queens merge 0 --output all || true";
    here.bash(shards).success();
    here.bash(
        "BEFORE_LOCK='queens merge 1 --output all' LD_PRELOAD=$PWD/failing.so queens merge 0 --output all",
    )
    .code(2)
    .stderr(contains("gained records"));
    here.run("merge all -q").success().stdout("14200\n");
}

#[test]
fn a_lock_that_cannot_be_looked_at_leaves_the_state_unknown() {
    let here = with_failing_calls();
    here.bash(
        "queens count 12 --checkpoint all; queens count 25 --time-limit 0.01s --checkpoint part || true",
    )
    .success();
    let run = |arguments| here.bash(&format!("FAIL_LOCKS=1 LD_PRELOAD=$PWD/failing.so queens {arguments}"));
    run("status part")
        .stdout(contains("unknown").and(contains("stalled").not()))
        .stderr(contains("cannot tell"));
    run("merge all -q").success().stdout("14200\n");
}

#[test]
fn cpus_that_cannot_be_listed_are_neither_called_pinned_nor_tested() {
    let here = with_failing_calls();
    let run =
        |arguments| here.bash(&format!("FAIL_AFFINITY=1 LD_PRELOAD=$PWD/failing.so queens {arguments}"));
    run("bench 8 --runs 1 --pin").code(2).stdout("").stderr(contains("cannot be pinned"));
    run("bench 8 --runs 1 --format json").success().stdout(contains(r#""pinned": false"#));
    run("stress --time-limit 0.5s --method backtrack")
        .code(3)
        .stdout(contains("No particular CPU was tested"));
}

/// An allocation that fails would abort the program.
#[test]
fn huge_boards_are_refused_where_they_do_not_fit_the_address_space() {
    let here = Sandbox::new();
    here.bash("queens solve 600000 --format perm > huge; yes 1 | head -n 600000 | paste -sd ' ' > attacks")
        .success();
    for arguments in [
        "solve 10000000 --format perm",
        "solve 9999997 --variant toroidal --format json",
        "check huge",
        "check attacks --format json",
    ] {
        let statuses = [45, 100, 160, 2000].map(|mebibytes| {
            let run = here.bash(&format!("ulimit -v {}; queens {arguments} > /dev/null", mebibytes << 10));
            let (status, told) =
                (run.get_output().status.code(), String::from_utf8_lossy(&run.get_output().stderr));
            assert!(
                matches!(status, Some(0 | 1)) || status == Some(2) && told.contains("ulimit -v"),
                "{arguments}: {told}"
            );
            status
        });
        assert!(statuses[0] == Some(2) && statuses[3] != Some(2), "{arguments}: {statuses:?}");
    }
}
