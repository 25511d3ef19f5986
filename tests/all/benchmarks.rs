//! `queens bench` and `queens compare`.
#![cfg(feature = "cli")]

use std::{collections::HashMap, path::Path};

use crate::common::{data, json, queens, stdout};
use predicates::{prelude::*, str::contains};
use serde_json::Value;

fn sheet(text: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Saves as `name` a run of release 1.0.0, for N = 9 and 10 on 1 and 2 threads, in which every
/// series took these `seconds`.
fn save(folder: &Path, name: &str, seconds: &[f64], change: impl FnOnce(&mut Value)) {
    let mut run: Value =
        serde_json::from_slice(&std::fs::read(data("release-1.0/bench.json")).unwrap()).unwrap();
    for row in run["results"].as_array_mut().unwrap() {
        row["median_seconds"] = seconds[seconds.len() / 2].into();
        row["samples"] = seconds.iter().map(|time| serde_json::json!({ "wall_seconds": time })).collect();
    }
    change(&mut run);
    std::fs::write(folder.join(name), run.to_string()).unwrap();
}

fn set_in_rows(run: &mut Value, field: &str, value: impl Into<Value> + Copy) {
    run["results"].as_array_mut().unwrap().iter_mut().for_each(|row| row[field] = value.into());
}

#[test]
fn bench_writes_its_files_and_keeps_a_label_as_text() {
    const LABEL: &str = "=SUM(1,2) <b>&\"x\"|\n*y*";
    let folder = tempfile::tempdir().unwrap();
    let bench = |more: &str| {
        let mut command =
            queens(&format!("bench 9..10 --threads 2,3 --runs 2 --project 64 --output-dir out {more}"));
        command.args(["--label", LABEL]).current_dir(&folder).assert()
    };
    bench("").success().stdout(contains("2 threads, since one thread").and(contains("simulation")));
    let read = |name: &str| std::fs::read_to_string(folder.path().join("out").join(name)).unwrap();
    let json: serde_json::Value = serde_json::from_str(&read("bench.json")).unwrap();
    assert_eq!(
        (json["label"].as_str(), json["results"][3]["samples"].as_array().unwrap().len()),
        (Some(LABEL), 2)
    );
    let csv = read("bench.csv");
    let rows = sheet(&csv);
    assert_eq!(
        (rows.len(), &*rows[0]["speedup"], &*rows[3]["threads"], &rows[0]["label"]),
        (4, "1.0", "3", &format!("'{LABEL}"))
    );
    assert!(read("bench.md").contains("- label: =SUM(1,2) &lt;b&gt;&amp;\"x\"\\| \\*y\\*\n"));
    for plot in ["speedup.svg", "efficiency.svg", "speed.svg", "time.svg", "timeline.svg"].map(read) {
        assert!(plot.contains("&lt;b&gt;&amp;") && !plot.contains("<b>"));
    }
    bench("").code(2).stderr(contains("--overwrite"));
    assert_eq!(read("bench.csv"), csv);
    bench("--overwrite").success();
    queens("bench 8 --output-dir out/bench.csv/x").current_dir(&folder).assert().code(2).stdout("");
}

#[test]
fn methods_and_kernels_take_lists() {
    let report = json(&mut queens(
        "bench 10 --threads 1 --runs 1 --method backtrack,PARITY --kernel portable,portable,auto",
    ));
    let best = queens::Kernel::Auto.resolve().unwrap().into();
    let mut expected =
        [["backtrack", "portable"], ["backtrack", best], ["parity", "portable"], ["parity", best]].to_vec();
    expected.dedup();
    let rows = report["results"].as_array().unwrap().iter();
    assert_eq!(
        rows.map(|row| ["method", "kernel"].map(|name| row[name].as_str().unwrap())).collect::<Vec<_>>(),
        expected
    );
    assert!(humantime::parse_rfc3339(report["date"].as_str().unwrap()).is_ok());
    assert!(report["machine"]["threads_per_core"].as_u64().unwrap() >= 1);
    queens("bench 8 --method auto,parity").assert().code(2).stderr(contains("stands alone"));
    for other in
        ["9", "--threads 2", "--runs 1", "--method parity", "--split 1", "--memory 1G", "--device gpu"]
    {
        queens(&format!("bench --standard {other}")).assert().code(2).stderr(contains("cannot be used with"));
    }
}

#[test]
fn projections_have_a_file_of_their_own_and_are_dashed() {
    let folder = tempfile::tempdir().unwrap();
    let bench = |more: &str| {
        queens(&format!("bench 10 --threads 1,2 --runs 1 --format csv {more}"))
            .current_dir(&folder)
            .assert()
            .success()
    };
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name));
    bench("--project 64,256").stderr(contains("leaves out the projections"));
    bench("--project 64,256 --output-dir .").stderr(contains("projections.csv"));
    let rows = sheet(&read("projections.csv").unwrap());
    assert_eq!(rows.iter().map(|row| &*row["threads"]).collect::<Vec<_>>(), ["64", "256"]);
    assert!(read("speedup.svg").unwrap().contains("projected"));
    bench("--output-dir . --overwrite").stderr(contains("projections").not());
    assert!(read("projections.csv").is_err() && !read("speedup.svg").unwrap().contains("projected"));
}

#[test]
fn the_benchmarks_of_every_release_compare_with_new_ones() {
    let here = crate::common::Sandbox::new();
    for release in ["1.0", "1.1"] {
        std::fs::copy(data(&format!("release-{release}/bench.json")), here.path(release)).unwrap();
    }
    here.run("bench 9..10 --threads 1,2 --runs 2 --split 2 --memory 1024M --output-dir new").success();
    let report = here.json("compare 1.1 new 1.0 --output-dir all");
    let differs = |what: &str| {
        report["differences"].as_array().unwrap().iter().find(|row| row["what"] == what).unwrap()
    };
    assert_eq!(report["results"].as_array().unwrap().len(), 12);
    assert_eq!(differs("--memory")["values"], serde_json::json!(["1024 MiB", "1024 MiB", "not given"]));
    assert_eq!(differs("--split")["values"], serde_json::json!(["2", "2", "not given"]));
    here.run("compare 1.1 --output-dir again").success();
    assert!(
        here.read("again/speedup.svg").contains("projected")
            && here.read("again/timeline.svg").contains("N = 10, by backtrack on ")
    );
}

#[test]
fn compare_tells_a_difference_from_noise() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "a", &[1.96, 1.98, 2.0, 2.02, 2.04], |_| ());
    save(folder.path(), "fast", &[0.98, 0.99, 1.0, 1.01, 1.02], |run| {
        run["machine"]["cpu"] = "Chip 9000".into()
    });
    save(folder.path(), "noisy", &[1.0, 1.5, 1.6, 2.5, 3.0], |_| ());
    save(folder.path(), "once", &[4.0], |run| set_in_rows(run, "kernel", "neon"));
    let compare =
        |more: &str| stdout(queens(&format!("compare a fast noisy once {more}")).current_dir(&folder));

    let rows = sheet(&compare("--format csv"));
    let found: Vec<_> =
        rows[..4].iter().map(|row| ["name", "ratio", "within_noise"].map(|name| &*row[name])).collect();
    assert_eq!(
        found,
        [["a", "1.0", ""], ["fast", "2.0", "false"], ["noisy", "1.25", "true"], ["once", "0.5", ""]]
    );
    let [low, high] = ["ratio_low", "ratio_high"].map(|name| rows[1][name].parse::<f64>().unwrap());
    assert!(rows.len() == 16 && (1.9..2.0).contains(&low) && (2.0..2.1).contains(&high), "{low} {high}");

    let text = compare("");
    assert!(
        ["faster", "within noise", "too few runs", "Chip 9000"].iter().all(|words| text.contains(words)),
        "{text}"
    );
    let report: Value = serde_json::from_str(&compare("--format json")).unwrap();
    let differences = report["differences"].as_array().unwrap().iter().map(|difference| &difference["what"]);
    assert_eq!(differences.collect::<Vec<_>>(), ["CPU", "kernel"]);
}

#[test]
fn runs_with_nothing_in_common_get_a_command_that_has() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| queens(arguments).current_dir(&folder).assert();
    save(folder.path(), "old", &[1.0, 1.1], |_| ());
    save(folder.path(), "other", &[1.0, 1.1], |run| set_in_rows(run, "method", "parity"));
    const COMMAND: &str = "bench 9..10 --method backtrack --threads 1,2";
    run("compare old other").code(2).stdout("").stderr(contains(format!("queens {COMMAND}\n")));
    run(&format!("{COMMAND} --output-dir new")).success();
    run("compare old other new").success().stderr(contains("in common with other;"));
    assert_eq!(json(queens("compare old new").current_dir(&folder))["results"].as_array().unwrap().len(), 8);
}

#[test]
fn kernels_are_paired_and_standard_runs_meet_on_all_cores() {
    let folder = tempfile::tempdir().unwrap();
    let rows = |standard: Option<u32>, series: &[(usize, &str, f64)]| {
        let series: Vec<_> =
            series.iter().map(|&(threads, kernel, time)| (threads, kernel.to_owned(), time)).collect();
        move |run: &mut Value| {
            let row = |(threads, kernel, time): &(usize, String, f64)| {
                let mut row = run["results"][0].clone();
                (row["threads"], row["kernel"], row["median_seconds"]) =
                    ((*threads).into(), kernel.as_str().into(), (*time).into());
                row["samples"][0]["wall_seconds"] = (*time).into();
                row
            };
            run["results"] = series.iter().map(row).collect();
            run["standard"] = standard.into();
        }
    };
    save(folder.path(), "a", &[1.0], rows(Some(1), &[(8, "portable", 8.0), (8, "avx2", 2.0)]));
    save(folder.path(), "b", &[1.0], rows(Some(1), &[(64, "portable", 1.0), (64, "neon", 0.5)]));
    save(folder.path(), "c", &[1.0], rows(Some(2), &[(64, "portable", 1.0)]));
    let found = sheet(&stdout(queens("compare a b --format csv").current_dir(&folder)));
    assert_eq!(
        found
            .iter()
            .map(|row| ["kernel", "baseline_kernel", "ratio"].map(|name| &*row[name]).join(" "))
            .collect::<Vec<_>>(),
        ["portable portable 1.0", "portable portable 8.0", "avx2 avx2 1.0", "neon avx2 4.0"]
    );
    queens("compare a c").current_dir(&folder).assert().code(2).stderr(contains("queens bench --standard"));
}

#[test]
fn compare_overlays_plots_and_redraws_one_run() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| queens(arguments).current_dir(&folder).assert();
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    run("bench 9..10 --method backtrack --threads 1,2 --runs 2 --project 8 --output-dir new --label =<b>|")
        .success();
    save(folder.path(), "old", &[1.0, 1.1], |_| ());
    run("compare new old --output-dir both --format csv").success().stdout(contains(",'=<b>|,"));
    for plot in ["speedup", "efficiency", "speed", "time"].map(|name| read(&format!("both/{name}.svg"))) {
        assert!(plot.contains("=&lt;b&gt;|: ") && plot.contains("old: ") && !plot.contains("<b>"));
    }
    assert!(
        read("both/compare.md").contains("=&lt;b&gt;\\|") && read("both/compare.md").contains("(speed.svg)")
    );
    assert!(
        read("both/speed.svg").contains("WARNING: this run had")
            && read("new/timeline.svg").contains("by backtrack on")
    );
    run("compare new old --output-dir both").code(2).stderr(contains("--overwrite"));
    run("compare new old --output-dir new --overwrite").code(2).stderr(contains("holds a benchmark"));

    let plots = ["new/speedup.svg", "new/timeline.svg"];
    let drawn = plots.map(read);
    plots.iter().for_each(|plot| std::fs::remove_file(folder.path().join(plot)).unwrap());
    run("compare new").code(2).stderr(contains("--overwrite"));
    run("compare new --overwrite").success().stderr(contains("redrew"));
    assert_eq!(plots.map(read), drawn);

    // Release 1.0.0 drew a timeline, but did not save its figures.
    save(folder.path(), "new/bench.json", &[1.0, 1.1], |_| ());
    run("compare new/bench.json --overwrite").success();
    assert!(read(plots[0]) != drawn[0] && read(plots[1]) == drawn[1]);
}

#[test]
fn compare_reads_any_saving_and_refuses_what_is_no_benchmark() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| queens(arguments).current_dir(&folder).assert();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let text = std::fs::read_to_string(data("release-1.0/bench.json")).unwrap().replace('\n', "\r\n");
    write("marked", format!("\u{feff}{text}").as_bytes());
    write("wide", &format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    run("compare marked wide").success().stdout(contains("within noise").and(contains("are the same")));

    write("count", stdout(&mut queens("count 8 --format json")).as_bytes());
    write("cut", &text.as_bytes()[..500]);
    save(folder.path(), "zero", &[0.0], |_| ());
    save(folder.path(), "idle", &[1.0], |run| set_in_rows(run, "threads", 0));
    for (name, cause) in [
        ("count", "is not the JSON of"),
        ("cut", "EOF"),
        ("zero", "impossible"),
        ("idle", "impossible"),
        (".", "bench.json"),
        ("absent", "cannot read"),
    ] {
        run(&format!("compare marked {name}")).code(2).stdout("").stderr(contains(cause).and(contains(name)));
    }
}

#[test]
fn a_gate_fails_only_beyond_the_noise_and_never_passes_a_low_ratio() {
    let here = crate::common::Sandbox::new();
    let (folder, steady) = (here.0.path(), [1.98, 2.0, 2.02]);
    save(folder, "base", &steady, |_| ());
    save(folder, "slow", &[2.97, 3.0, 3.03], |_| ());
    save(folder, "noisy", &[1.5, 3.0, 6.0], |run| run["warnings"] = serde_json::json!(["it was shared"]));
    save(folder, "paused", &[0.37, 0.375, 30.0], |_| ());
    save(folder, "once", &[2.0], |_| ());
    save(folder, "fewer", &steady, |run| _ = run["results"].as_array_mut().unwrap().pop());
    save(folder, "stopped", &steady, |run| run["partial"] = true.into());
    const LAST_ROW: &str = "N = 10, backtrack on ";
    for (arguments, status, told) in [
        ("base base --fail-below 0.8", 0, ""),
        ("base noisy --fail-below 0.6", 0, ""),
        ("base noisy --fail-below 0.8", 2, "make more runs"),
        ("paused slow --fail-below 0.8", 2, "make more runs"),
        ("base slow --fail-below 0.6", 0, ""),
        ("fewer base --fail-below 0.8", 0, ""),
        ("base slow --fail-below 0.8", 1, "threads = 2 in slow has a ratio of 0.667"),
        ("base fewer slow --fail-below 0.8", 1, "cannot pass"),
        ("base fewer --fail-below 0.8", 2, LAST_ROW),
        ("base once --fail-below 0.8", 2, "two runs on each side"),
        ("stopped base --fail-below 0.8", 2, "stopped is a partial run"),
        ("base --fail-below 0.8", 2, "needs a run"),
        ("base base --fail-below NaN", 2, "above zero"),
        ("base fewer --format csv", 0, "run 2 has no match"),
    ] {
        let ended = here.run(&format!("compare {arguments}")).code(status).stderr(contains(told));
        assert_eq!(ended.get_output().stderr.is_empty(), told.is_empty(), "{arguments}");
    }
    here.run("compare fewer noisy")
        .stdout(contains(format!("run 2 has {LAST_ROW}")).and(contains("it was shared")));
    assert_eq!(here.json("compare base fewer")["unmatched"][0]["lacked_by"], 2);
}

#[test]
fn simulated_threads_need_no_memory() {
    let report = json(&mut queens("bench 18 --threads 1 --runs 1 --warmup 0 --project 4096 --memory 4G"));
    assert_eq!(report["projections"][0]["threads"], 4096);
    assert!(report["results"][0]["cpu_share"].as_f64() > Some(0.0));
}
