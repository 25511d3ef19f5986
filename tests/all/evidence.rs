//! Who counted what, how often, and what an audit makes of it.
#![cfg(all(feature = "cli", unix))]

use predicates::{prelude::*, str::contains};
use queens::{Audit, Checkpoints, Count, Event, Route, Variant};

use crate::common::{Sandbox, on_host, records, with_wrong_subtotal};

/// Counts N = 12 into the file that is named for `host`.
fn count_on(here: &Sandbox, host: &str, options: &str) -> String {
    here.run(&format!("count 12 --checkpoint {host} {options}")).success();
    here.write(host, &on_host(&here.read(host), host));
    here.read(host)
}

#[test]
fn who_counted_each_unit_survives_merging_joining_and_copying() {
    let here = Sandbox::new();
    count_on(&here, "alpha", "--shard 0/2 --kernel portable");
    count_on(&here, "beta", "--shard 1/2");
    here.bash(
        "queens merge alpha beta --output merged; cat alpha beta > joined; rm alpha beta; cp merged copy",
    )
    .success();
    for file in ["merged", "joined", "copy"] {
        let rows = here.json(&format!("audit {file} --sample 99"))["results"].take();
        let on = |host: &str| rows.as_array().unwrap().iter().filter(|row| row["host"] == host).count();
        assert!(
            on("alpha") > 0 && on("beta") > 0 && on("alpha") + on("beta") == rows.as_array().unwrap().len()
        );
        here.run(&format!("status {file}"))
            .success()
            .stdout(contains("alpha").and(contains("beta")).and(contains("portable")));
    }
    assert_eq!(here.names(), ["copy", "joined", "merged"]);
}

#[test]
fn independent_counts_are_kept_and_copies_count_once() {
    let here = Sandbox::new();
    let units = records(&count_on(&here, "alpha", "")).len();
    let half = records(&count_on(&here, "beta", "--shard 0/2")).len();
    here.run("count 12 --checkpoint again").success();
    here.write("again", &on_host(&here.read("again"), "alpha"));
    here.bash(
        "cp alpha copy; queens merge alpha beta copy --output all; queens merge alpha beta --output all",
    )
    .success();
    let shares = |files: &str| {
        let row = here.json(&format!("merge {files}"))["results"][0].take();
        ["share_counted_twice", "share_counted_apart"].map(|name| row[name].as_f64().unwrap())
    };
    let part = half as f64 / units as f64;
    assert_eq!(
        ["alpha copy", "alpha again", "alpha beta", "all", "all again beta"].map(shares),
        [[0.0, 0.0], [1.0, 0.0], [part, part], [part, part], [1.0, part]]
    );
    assert_eq!(records(&here.read("all")).len(), units + half);
}

#[test]
fn conflicts_are_all_named_and_an_audit_settles_them() {
    let here = Sandbox::new();
    count_on(&here, "right", "");
    for (host, shard) in [("node1", "0/2"), ("node2", "1/2")] {
        here.write(host, &with_wrong_subtotal(&count_on(&here, host, &format!("--shard {shard}")), 8));
    }
    let both =
        || contains("counted on node1").and(contains("counted on node2")).and(contains("counted on right"));
    here.run("merge node1 node2 right --output all").code(1).stdout("").stderr(both());
    here.run("status node1 node2 right").code(1).stdout(contains("records conflict")).stderr(both());
    here.bash("cat right node1 node2 > joined; queens count 12 --checkpoint joined").code(1).stderr(both());

    let audit =
        here.run("audit node1 node2 right --sample 1").code(1).stderr(contains("is right as").count(2));
    let told = String::from_utf8(audit.get_output().stderr.clone()).unwrap();
    here.bash(told.split_once("wrong records: ").unwrap().1).success().stdout(contains("14200"));
    here.run("audit NEW --sample 99").success();
    here.run("merge NEW --drop 0=1").code(2).stderr(contains("no record gives unit 0 as 1"));
    assert!(!here.path("all").exists());
}

#[test]
fn the_output_of_a_merge_holds_exactly_what_it_reported() {
    let here = Sandbox::new();
    // A position has no published total to show a wrong record.
    const COUNT: &str = "count 12 --queen a2 --method parity -q";
    here.run(&format!("{COUNT} --checkpoint good")).success().stdout("806\n");
    let bad = with_wrong_subtotal(&here.read("good"), 8);
    here.write("bad", &bad);
    let wrong = records(&bad)[0].split(' ').take(2).collect::<Vec<_>>().join("=");

    here.run("merge bad --output all -q").success().stdout("814\n");
    here.run(&format!("merge bad --drop {wrong} --output all -q")).code(3);
    assert_eq!(records(&here.read("all")).len(), records(&bad).len() - 1);
    here.run(&format!("{COUNT} --checkpoint all")).success().stdout("806\n");

    // A record that only the output has is reported, conflicts, and can be dropped like any other.
    here.bash("cp bad all; head -n 1 good > none").success();
    here.run("merge none --output all -q").success().stdout("814\n");
    here.run("merge good --output all").code(1).stderr(contains("records conflict"));
    here.run(&format!("merge good --drop {wrong} --output all -q")).success().stdout("806\n");
    here.run("merge all -q").success().stdout("806\n");
}

#[test]
fn an_output_that_has_grown_since_it_was_read_or_is_damaged_is_left_alone() {
    let here = Sandbox::new();
    here.run("count 12 --shard 0/2 --checkpoint half").success();
    let merge = Checkpoints::read_with_output(&[here.path("half")], &here.path("all")).unwrap();
    here.run("count 12 --checkpoint all").success();
    let grown = here.read("all");
    assert!(merge.save(here.path("all")).unwrap_err().to_string().contains("gained records"));
    assert_eq!(here.read("all"), grown);
    here.write("all", &format!("{grown}1 2 3\n"));
    here.run("merge half --output all").code(2).stderr(contains("would lose it"));
}

#[test]
fn a_finished_checkpoint_does_not_pose_as_a_recount() {
    let here = Sandbox::new();
    let text = count_on(&here, "alpha", "--kernel portable");
    let row = here.json("count 12 --checkpoint alpha")["results"][0].take();
    assert!(
        row["kernel"] == "portable" && row["was_complete"] == true && row["runs"][0]["host"] == "alpha",
        "{row}"
    );
    here.run("count 12 --checkpoint alpha -q")
        .success()
        .stderr(contains("was complete").and(contains("by portable on alpha")));
    assert_eq!(here.read("alpha"), text);
    here.bash("grep -v '^run' alpha > nameless").success();
    assert!(here.json("count 12 --checkpoint nameless")["results"][0]["kernel"].is_null());
}

#[test]
fn an_audit_fails_a_wrong_total_whatever_it_draws() {
    let here = Sandbox::new();
    here.run("count 14 --checkpoint right").success();
    here.write("wrong", &with_wrong_subtotal(&here.read("right"), 8));
    for seed in 0..8 {
        here.run(&format!("audit wrong --sample 1 --seed {seed} -q"))
            .code(1)
            .stdout("FAILED\n")
            .stderr(contains("365596"));
    }
}

#[test]
fn an_audit_draws_the_units_that_weigh_and_some_others() {
    let here = Sandbox::new();
    Count::new(13).variant(Variant::Toroidal).checkpoint(here.path("torus")).run().unwrap();
    let torus = Checkpoints::read(&[here.path("torus")]).unwrap();
    let zeros = |seed| {
        let report = Audit { seed, ..Audit::new(4) }.run(&torus, |_| {}).unwrap();
        report.recounts.iter().filter(|recount| recount.recounted == 0).count()
    };
    assert_eq!((0..30).map(zeros).max(), Some(1));
    here.run("audit torus").success().stdout(contains("not of a torus"));
}

#[test]
fn a_stopped_audit_keeps_its_mismatches() {
    let here = Sandbox::new();
    here.run("count 19 --shard 0/4 --checkpoint right").success();
    // The least unit is the last, and its conflict puts it first.
    let text = here.read("right");
    here.write(
        "wrong",
        &with_wrong_subtotal(
            &format!("{}\n{}\n", text.lines().next().unwrap(), records(&text).pop().unwrap()),
            8,
        ),
    );
    let checkpoints = Checkpoints::read(&[here.path("right"), here.path("wrong")]).unwrap();
    let mut audit = Audit { route: Route::Scalar, ..Audit::new(99) };
    audit.setup.threads = Some(1);
    let stop_later = |event| {
        if matches!(event, Event::Progress { done, .. } if done > 0.2) {
            audit.setup.cancel.cancel();
        }
    };
    let report = audit.run(&checkpoints, stop_later).unwrap();
    assert!(report.interruption.is_some() && report.has_failed() && !report.recounts[1].agrees());
}

#[test]
fn a_stopped_audit_or_verification_reports_what_it_has() {
    let here = Sandbox::new();
    here.run("count 18 --checkpoint right").success();
    here.write("wrong", &with_wrong_subtotal(&here.read("right"), 8));
    let stop = |arguments: &str, cue: &str| {
        let line = format!(
            "queens {arguments} --progress always 2> told & until grep -sq '{cue}' told; do sleep 0.01; done"
        );
        here.bash(&format!("{line}; kill $!; wait $!"))
    };
    stop("audit wrong --sample 99 --threads 1", "will take").code(1).stdout(contains("FAILED"));
    assert!(here.read("told").contains("the published value is 666090624"));
    stop("audit right --sample 99 --threads 1 -q", "Audit: ").code(3).stdout("incomplete\n");
    stop("verify 11..20", "N = 12 by naive")
        .code(3)
        .stdout(contains("naive").and(contains("agrees")).and(contains("ended early")));
}
