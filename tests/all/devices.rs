//! Counts on the first OpenCL device, through the library and the program.
#![cfg(all(feature = "cli", feature = "opencl"))]

use std::io::Write;

use crate::common::{json, q, queens, reference, stdout, with_wrong_subtotal};
use predicates::{prelude::*, str::contains};
use queens::{Checkpoints, Count, Device, Devices, Shard};

/// Whether there is none, which is then said past the test runner's capture. `QUEENS_NEED_OPENCL` makes it a failure.
pub fn lacks_a_device() -> bool {
    static TOLD: std::sync::Once = std::sync::Once::new();
    let Err(cause) = Device::all() else { return false };
    assert!(std::env::var_os("QUEENS_NEED_OPENCL").is_none(), "{cause}");
    TOLD.call_once(|| _ = writeln!(std::io::stderr(), "skipping the tests on a device: {cause}"));
    true
}

fn check_row_sets(sizes: std::ops::RangeInclusive<u32>) {
    for (n, row) in sizes.flat_map(|n| reference("rowsets.csv", n).into_iter().map(move |row| (n, row))) {
        let count = Count::new(n)
            .devices(Devices::Indices(vec![0]))
            .goal(queens::Goal::RowSet(u32::from_str_radix(&row[0][2..], 16).unwrap()));
        assert_eq!(count.run().unwrap().solutions.to_string(), row[1], "N = {n}");
    }
}

#[test]
fn row_sets() {
    if !lacks_a_device() {
        check_row_sets(9..=22);
    }
}

#[test]
#[ignore = "takes minutes on a CPU device"]
fn large_row_sets() {
    if !lacks_a_device() {
        check_row_sets(23..=28);
    }
}

#[test]
fn every_command_takes_a_device_and_names_it() {
    if lacks_a_device() {
        return;
    }
    let name = Device::all().unwrap().remove(0).name;
    assert_eq!(json(&mut queens("info"))["results"][0]["devices"][0]["name"], name);
    queens("count 12 --device 0")
        .assert()
        .success()
        .stdout(contains("14200").and(contains(format!("{name}, was busy for"))));
    for command in [
        "count 9 --queen a1",
        "count 9 --branches 2",
        "count 9 --squares",
        "count 9 --unique",
        "bench 9 --runs 1 --threads 1",
    ] {
        let [on_cpu, on_device] = ["cpu", "0"]
            .map(|device| json(&mut queens(&format!("{command} --device {device}")))["results"][0].take());
        assert_eq!(
            (&on_device["solutions"], &on_device["squares"]),
            (&on_cpu["solutions"], &on_cpu["squares"])
        );
        assert!(
            on_device["device"] == name
                && on_device["device_busy_seconds"].is_f64()
                && on_cpu["device"] == "cpu"
        );
    }
    let estimate = json(&mut queens("estimate 14 --device 0 --budget 0.01"))["results"][0].take();
    assert!(estimate["device"] == name && estimate["device_seconds"].as_f64() > Some(0.0), "{estimate}");
    let verified = json(&mut queens("verify 8 --device 0"));
    assert_eq!(
        verified["results"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["device"] == name && row["agrees"] == true)
            .count(),
        4
    );

    for (arguments, cause) in [
        ("count 31 --device 0", "up to N = 30"),
        ("count 8 --device 0 --method backtrack", "parity and shapes methods only"),
        ("count 8 --device 0 --levels", "on no device"),
        ("count 8 --device 63", "no usable OpenCL device 63"),
        ("count 8 --device cuda", "cpu, gpu"),
    ] {
        queens(arguments).assert().code(2).stdout("").stderr(contains(cause));
    }
}

#[test]
fn shards_of_either_back_end_merge_and_audit_each_other() {
    if lacks_a_device() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| queens(arguments).current_dir(&folder).assert();
    run("count 14 --shard 0/2:tiles --checkpoint 0 --device 0").success();
    run("merge 0 -q").code(3).stderr(contains("shard 1 of 2:tiles"));
    run("count 14 --shard 0/2 --checkpoint 0").code(2).stderr(contains("holds shard 0/2:tiles"));
    run("count 14 --shard 1/2:tiles --checkpoint 1").success();
    run("merge 0 1 -q --output all").success().stdout("365596\n");
    run("audit 0 --sample 99 --kernel auto -q").success();
    run("audit 1 --sample 99 --device 0").success().stdout(contains("was busy"));
    let all = std::fs::read_to_string(folder.path().join("all")).unwrap();
    std::fs::write(folder.path().join("wrong"), with_wrong_subtotal(&all, 8)).unwrap();
    run("audit wrong --sample 99 --device 0").code(1);
}

#[cfg(unix)]
#[test]
fn a_killed_count_resumes_on_the_other_back_end() {
    if lacks_a_device() {
        return;
    }
    for (first, second) in [("0", "cpu"), ("cpu", "0")] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_queens"));
        let arguments = [
            "count",
            "17",
            "-q",
            "--threads",
            "1",
            "--kernel",
            "portable",
            "--device",
            first,
            "--checkpoint",
        ];
        let mut child =
            command.args(arguments).arg(&path).stdout(std::process::Stdio::null()).spawn().unwrap();
        while std::fs::read_to_string(&path).map_or(0, |text| text.lines().count()) < 4
            && child.try_wait().unwrap().is_none()
        {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(Checkpoints::read(&[&path]).unwrap().units_done() > 0);
        let resumed =
            stdout(queens(&format!("count 17 -q --checkpoint file --device {second}")).current_dir(&folder));
        assert_eq!(resumed, format!("{}\n", q(17)));
    }
}

/// A driver that is built on LLVM replaces the handlers of signals.
#[cfg(target_os = "linux")]
#[test]
fn signals_work_once_a_driver_has_loaded_and_the_cpu_loads_none() {
    for (device, signal) in
        [("0", "USR1"), ("0", "HUP"), ("0", "INT"), ("cpu", "USR1")].into_iter().filter(|_| !lacks_a_device())
    {
        let line = format!(
            "env --default-signal queens count 25 --device {device} --checkpoint c --time-limit 10m & \
             until grep -sq '^run' c; do sleep 0.01; done; for id in $! $(cat /proc/$!/task/$!/children); do cat /proc/$id/maps; done | grep -c libOpenCL || true; \
              kill -{signal} $!; wait $!"
        );
        let began = std::time::Instant::now();
        let ended = crate::common::Sandbox::new()
            .bash(&line)
            .code(if signal == "INT" { 130 } else { 3 })
            .stderr(contains("to resume"));
        assert!(began.elapsed().as_secs() < 600, "the time limit stopped it");
        assert_eq!(ended.get_output().stdout == b"0\n", device == "cpu");
    }
}

#[test]
fn a_time_limit_stops_a_device() {
    if !lacks_a_device() {
        queens("count 26 --device 0 --time-limit 1s -q").assert().code(3).stdout("");
    }
}

/// PoCL offers as many devices as it is told to. Other drivers ignore that, and then there may be only one.
#[test]
fn several_devices_share_a_count() {
    let with_two = |arguments: &str| json(queens(arguments).env("POCL_DEVICES", "pthread pthread"));
    if !lacks_a_device() && with_two("info")["results"][0]["devices"].as_array().unwrap().len() > 1 {
        let printed =
            stdout(queens("count 15 --device 0,1 --threads 3").env("POCL_DEVICES", "pthread pthread"));
        assert!(
            printed.contains("2279184")
                && printed.matches("was busy").count() == 2
                && !printed.contains("for 0 s"),
            "{printed}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_driver_the_cpu_counts_and_a_gpu_is_refused_with_advice() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| {
        queens(arguments).env("OCL_ICD_VENDORS", folder.path()).env_remove("OCL_ICD_FILENAMES").assert()
    };
    run("count 8 -q").success().stdout("92\n");
    run("info").success().stdout(contains("OpenCL device").and(contains("none: ")));
    run("count 8 --device gpu").code(2).stderr(contains("install").and(contains("/etc/OpenCL/vendors")));
}

#[test]
fn shards_of_whole_tiles_partition_the_units() {
    let folder = tempfile::tempdir().unwrap();
    let files = [0, 1, 2].map(|index| folder.path().join(index.to_string()));
    let count = |index: u32| {
        Count::new(15).shard(Shard::new(index, 3).unwrap().of_tiles()).checkpoint(&files[index as usize])
    };
    assert_eq!((0..3).map(|index| count(index).run().unwrap().solutions).sum::<u128>(), q(15));
    assert!(std::fs::read_to_string(&files[2]).unwrap().contains(" shard=2/3:tiles "));
    assert_eq!(Checkpoints::read(&files[1..]).unwrap().unfinished_shards(), ["0/3:tiles".parse().unwrap()]);
    assert!(
        count(0)
            .method(queens::Method::Backtrack)
            .run()
            .unwrap_err()
            .to_string()
            .contains("only the parity and shapes methods have tiles")
    );
}
