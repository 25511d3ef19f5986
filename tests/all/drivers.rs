//! Drivers that fail: PoCL in want of something, and the mock in tests/drivers.
#![cfg(all(feature = "cli", feature = "opencl", target_os = "linux"))]

use predicates::{prelude::*, str::contains};
use queens::Checkpoints;

use crate::{
    common::{Sandbox, q},
    devices::lacks_a_device,
};

const POCL: &str = "/etc/OpenCL/vendors/pocl.icd";
const COMPILE: &str = concat!("cc -shared -fPIC '", env!("CARGO_MANIFEST_DIR"), "'/tests/drivers");

/// A folder that registers PoCL, and a mock for each of the `faults`. `None` without PoCL.
fn with_pocl_and(faults: &str) -> Option<Sandbox> {
    if lacks_a_device() || !std::path::Path::new(POCL).exists() {
        return None;
    }
    let here = Sandbox::new();
    let register = format!(
        r#"cp {POCL} .; for fault in {faults}; do
             {COMPILE}/mock.c -DFAULT=\"$fault\" -o $fault.so; echo $PWD/$fault.so > $fault.icd
           done"#
    );
    here.bash(&register).success();
    Some(here)
}

fn run(here: &Sandbox, line: &str) -> assert_cmd::assert::Assert {
    here.bash(&format!("export OCL_ICD_VENDORS=$PWD; unset OCL_ICD_FILENAMES; {line}"))
}

#[test]
fn a_driver_that_aborts_fails_or_is_empty_costs_only_its_own_devices() {
    let Some(here) = with_pocl_and("aborts fails empty") else { return };
    let told = contains("usable")
        .and(contains("0: pthread"))
        .and(contains("aborts.icd ended with signal: 6 (SIGABRT)"))
        .and(contains("the mock gives up"))
        .and(contains("mock fails cannot list its devices: CL_OUT_OF_HOST_MEMORY"))
        .and(contains("mock empty is installed, but offers no device"));
    run(&here, "queens info").success().stdout(told);
    run(&here, "queens count 8 --device 0 -q").success().stdout("92\n").stderr(contains("aborts.icd"));
    run(&here, "rm pocl.icd; queens count 8 --device 0").code(2).stderr(contains("the mock gives up"));
}

#[test]
fn a_device_that_cannot_run_the_kernels_is_listed_with_the_reason() {
    let Some(here) = with_pocl_and("is_old") else { return };
    let reason = "unusable: it has OpenCL C 1.1, and the kernels need 1.2";
    run(&here, "queens info").success().stdout(contains(reason).and(contains("unusable").count(1)));
    run(&here, "queens count 8 --device gpu").code(2).stderr(contains(reason));
}

#[test]
fn a_drivers_own_exit_status_is_not_the_programs() {
    let Some(here) = with_pocl_and("exits") else { return };
    run(&here, "queens info")
        .success()
        .stdout(contains("unusable: trying the kernels ended with exit status: 1"));
    run(&here, "queens count 8 --device gpu").code(2).stdout("").stderr(contains("fault of their driver"));
}

#[test]
fn a_driver_that_hangs_as_it_loads_is_given_up_on() {
    let Some(here) = with_pocl_and("hangs") else { return };
    let both = "queens count 8 --device 0 --time-limit 0.1s & queens info; wait $!";
    run(&here, both)
        .code(3)
        .stdout(contains("0: pthread").and(contains("hangs.icd gave no answer")))
        .stderr(contains("while an OpenCL driver was loading"));
}

#[test]
fn a_driver_that_hangs_in_a_count_does_not_outlast_a_stop() {
    let Some(here) = with_pocl_and("stalls") else { return };
    let start = "env --default-signal=INT queens count 8 --device gpu 2> told & until grep -sq stalls told; do sleep 0.01; done";
    let stopped = format!(
        "queens count 8 --device gpu --time-limit 1s & limited=$!; {start}; kill $!; wait $! || echo $?; wait $limited"
    );
    run(&here, &stopped).code(3).stdout("3\n").stderr(contains("did not let the work stop"));
    // The process that drives the device is paused, so only the second Ctrl-C can end it.
    let interrupted = format!(
        "rm told; {start}; kill -STOP $(cat /proc/$!/task/$!/children); while kill -INT $! 2> /dev/null; do sleep 0.1; done; wait $!"
    );
    run(&here, &interrupted).code(130);
}

#[test]
fn pocl_without_its_linker_or_its_cache() {
    let Some(here) = with_pocl_and("") else { return };
    let unlinked = |command| run(&here, &format!("POCL_CACHE_DIR=$PWD PATH= $(which queens) {command}"));
    unlinked("info")
        .success()
        .stdout(contains("kernel chosen").and(contains("unusable")).and(contains("link")));
    unlinked("count 8 --device 0").code(2).stderr(contains("link").and(contains("SIGABRT")));
    let uncached = run(&here, "POCL_CACHE_DIR=/dev/null/cache queens count 8 --device 0");
    uncached.code(2).stderr(contains("POCL_CACHE_DIR").and(contains("install your").not()));
}

#[test]
fn a_crash_in_a_count_keeps_its_finished_units() {
    let Some(here) = with_pocl_and("") else { return };
    // LLVM's handler takes the first signal.
    let crash = "queens count 19 --device 0 --checkpoint c -q & until grep -sq '^[0-9]' c; do sleep 0.01; done; \
                 driver=$(cat /proc/$!/task/$!/children); while kill -ABRT $driver; do sleep 0.01; done; wait $!";
    run(&here, crash).code(2).stdout("").stderr(contains("SIGABRT"));
    assert!(Checkpoints::read(&[here.path("c")]).unwrap().units_done() > 0);
    here.run("count 19 --checkpoint c -q").success().stdout(format!("{}\n", q(19)));
}

/// PoCL 3.1 runs the first round of a loop in threads that have none.
#[cfg(target_env = "gnu")]
#[test]
fn no_kernel_reads_past_a_buffer() {
    let Some(here) = with_pocl_and("") else { return };
    here.bash(&format!("{COMPILE}/fence.c -o fence.so")).success();
    for count in [
        "15 --branches 1 --block c3,h9 --shard 0/2 --checkpoint c",
        "1..14 --method shapes",
        "15 --rowset 0x7c3f",
    ] {
        let fenced = format!("LD_PRELOAD=$PWD/fence.so queens count {count} --device 0 --threads 1 -q");
        run(&here, &fenced).success().stderr(contains("fenced"));
    }
}

/// The scripts are no part of the packaged crate.
#[test]
fn the_script_for_a_card_passes_and_goes_on_after_a_failure() {
    let script = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/check-gpu"));
    let Some(here) = with_pocl_and("").filter(|_| script.exists()) else { return };
    let check = |arguments| run(&here, &format!("QUEENS=queens '{}' --small {arguments}", script.display()));
    check("0 sound").success();
    check("9 missing").code(1);
    check("9 sound").failure();
    let [sound, missing] = ["sound", "missing"].map(|name| here.read(name));
    assert!(sound.contains("Portable Computing Language") && sound.contains("14200"), "{sound}");
    assert_eq!(
        (sound.matches("\npassed").count(), missing.matches("\nFAILED with status 2").count()),
        (11, 10)
    );
}
