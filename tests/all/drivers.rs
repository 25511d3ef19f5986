//! Tests that the program survives OpenCL drivers that fail, crash or hang, and says which was to blame.
//!
//! The working driver is PoCL, which runs kernels on the CPU. The faulty ones are built from
//! tests/drivers/mock.c. Every test needs PoCL, so they are ignored unless asked for:
//! `cargo test -- --ignored on_a_device`.
//!
//! In the scripts, `$!` is the program, and `/proc/$!/task/$!/children` names the child in which it runs
//! drivers.
#![cfg(all(feature = "cli", feature = "opencl", target_os = "linux"))]

use std::path::Path;

use assert_cmd::assert::Assert;

use crate::common::Sandbox;

/// The file that registers PoCL with OpenCL's loader.
const POCL: &str = "/etc/OpenCL/vendors/pocl.icd";
/// The start of a command that compiles a file of tests/drivers into a shared library.
const COMPILE: &str = concat!("cc -shared -fPIC '", env!("CARGO_MANIFEST_DIR"), "'/tests/drivers");

/// Returns a folder that registers PoCL, and a mock driver for each of the `faults`, which mock.c defines.
fn with_pocl_and(faults: &[&str]) -> Sandbox {
    queens::Device::all().expect("an OpenCL device");
    let sandbox = Sandbox::new();
    std::fs::copy(POCL, sandbox.path("pocl.icd")).expect("an installed PoCL");
    for fault in faults {
        sandbox.bash(&format!(r#"{COMPILE}/mock.c -DFAULT=\"{fault}\" -o {fault}.so"#)).success();
        sandbox.bash(&format!("echo $PWD/{fault}.so > {fault}.icd")).success();
    }
    sandbox
}

/// Runs a bash `script` in `sandbox`, with only the drivers that are registered there.
fn run(sandbox: &Sandbox, script: &str) -> Assert {
    sandbox.bash(&format!("export OCL_ICD_VENDORS=$PWD; unset OCL_ICD_FILENAMES; {script}"))
}

mod on_a_device {
    use predicates::{prelude::*, str::contains};
    use queens::Checkpoints;

    use super::*;
    use crate::common::q;

    #[test]
    #[ignore = "needs an OpenCL device"]
    fn a_driver_that_aborts_fails_or_is_empty_costs_only_its_own_devices() {
        let sandbox = with_pocl_and(&["aborts", "fails", "empty"]);
        run(&sandbox, "queens info")
            .success()
            .stdout(contains("usable").and(contains("0: pthread")))
            .stdout(contains("aborts.icd ended with signal: 6 (SIGABRT)").and(contains("the mock gives up")))
            .stdout(contains("mock fails cannot list its devices: CL_OUT_OF_HOST_MEMORY"))
            .stdout(contains("mock empty is installed, but offers no device"));
        run(&sandbox, "queens count 8 --device 0 -q").success().stdout("92\n").stderr(contains("aborts.icd"));
        run(&sandbox, "rm pocl.icd; queens count 8 --device 0").code(2).stderr(contains("the mock gives up"));
    }

    #[test]
    #[ignore = "needs an OpenCL device"]
    fn a_device_that_cannot_run_the_kernels_is_listed_with_the_reason() {
        let sandbox = with_pocl_and(&["is_old"]);
        let reason = "unusable: it has OpenCL C 1.1, and the kernels need 1.2";
        run(&sandbox, "queens info").success().stdout(contains(reason).and(contains("unusable").count(1)));
        run(&sandbox, "queens count 8 --device gpu").code(2).stderr(contains(reason));
    }

    /// The mock exits with status 1, by which the program would mean that a check has failed.
    #[test]
    #[ignore = "needs an OpenCL device"]
    fn a_drivers_own_exit_status_is_not_the_programs() {
        let sandbox = with_pocl_and(&["exits"]);
        run(&sandbox, "queens info")
            .success()
            .stdout(contains("unusable: trying the kernels ended with exit status: 1"));
        run(&sandbox, "queens count 8 --device gpu")
            .code(2)
            .stdout("")
            .stderr(contains("fault of their driver"));
    }

    #[test]
    #[ignore = "needs an OpenCL device"]
    fn a_driver_that_hangs_as_it_loads_is_given_up_on() {
        let sandbox = with_pocl_and(&["hangs"]);
        // Both commands wait for seconds, so they run side by side. The status is the count's.
        run(&sandbox, "queens count 8 --device 0 --time-limit 0.1s & queens info; wait $!")
            .code(3)
            .stdout(contains("0: pthread").and(contains("hangs.icd gave no answer")))
            .stderr(contains("while an OpenCL driver was loading"));
    }

    #[test]
    #[ignore = "needs an OpenCL device"]
    fn a_driver_that_hangs_in_a_count_does_not_outlast_a_stop() {
        let sandbox = with_pocl_and(&["stalls"]);
        let start_and_stall = "env --default-signal=INT queens count 8 --device gpu 2> told &
                               until grep -sq stalls told; do sleep 0.01; done";
        // One count is stopped by a signal, and prints its status. The other is stopped by its time limit.
        let stop_both = format!(
            "queens count 8 --device gpu --time-limit 1s & limited=$!
             {start_and_stall}
             kill $!; wait $! || echo $?
             wait $limited"
        );
        run(&sandbox, &stop_both).code(3).stdout("3\n").stderr(contains("did not let the work stop"));
        // The process that drives the device is paused, so only the second Ctrl-C can end it.
        let pause_and_interrupt = format!(
            "rm told
             {start_and_stall}
             kill -STOP $(cat /proc/$!/task/$!/children)
             while kill -INT $! 2> /dev/null; do sleep 0.1; done
             wait $!"
        );
        run(&sandbox, &pause_and_interrupt).code(130);
    }

    #[test]
    #[ignore = "needs an OpenCL device"]
    fn pocl_without_its_linker_or_its_cache() {
        let sandbox = with_pocl_and(&[]);
        // An empty PATH hides `ld`, and a fresh cache has no kernel that is already linked.
        let without_linker =
            |command| run(&sandbox, &format!("POCL_CACHE_DIR=$PWD PATH= $(which queens) {command}"));
        without_linker("info")
            .success()
            .stdout(contains("kernel chosen").and(contains("unusable")).and(contains("link")));
        without_linker("count 8 --device 0").code(2).stderr(contains("link").and(contains("SIGABRT")));
        run(&sandbox, "POCL_CACHE_DIR=/dev/null/cache queens count 8 --device 0")
            .code(2)
            .stderr(contains("POCL_CACHE_DIR").and(contains("install your").not()));
    }

    #[test]
    #[ignore = "needs an OpenCL device"]
    fn a_crash_in_a_count_keeps_its_finished_units() {
        let sandbox = with_pocl_and(&[]);
        // The signal is sent until the child is gone, because LLVM's handler takes the first.
        let crash_after_a_unit = "queens count 19 --device 0 --checkpoint c -q &
                                  until grep -sq '^[0-9]' c; do sleep 0.01; done
                                  driver=$(cat /proc/$!/task/$!/children)
                                  while kill -ABRT $driver; do sleep 0.01; done
                                  wait $!";
        run(&sandbox, crash_after_a_unit).code(2).stdout("").stderr(contains("SIGABRT"));
        assert!(Checkpoints::read(&[sandbox.path("c")]).unwrap().units_done() > 0);
        sandbox.run("count 19 --checkpoint c -q").success().stdout(format!("{}\n", q(19)));
    }

    /// PoCL 3.1 runs the first round of a loop even in threads that have none, so the buffers need padding.
    /// With fence.c loaded, any read past a buffer is a crash.
    #[cfg(target_env = "gnu")]
    #[test]
    #[ignore = "needs an OpenCL device"]
    fn no_kernel_reads_past_a_buffer() {
        let sandbox = with_pocl_and(&[]);
        sandbox.bash(&format!("{COMPILE}/fence.c -o fence.so")).success();
        for count in [
            "15 --branches 1 --block c3,h9 --shard 0/2 --checkpoint c",
            "1..14 --method shapes",
            "15 --rowset 0x7c3f",
        ] {
            let fenced = format!("LD_PRELOAD=$PWD/fence.so queens count {count} --device 0 --threads 1 -q");
            run(&sandbox, &fenced).success().stderr(contains("fenced"));
        }
    }

    /// This needs a checkout of the repository, since the scripts are no part of the packaged crate.
    #[test]
    #[ignore = "needs an OpenCL device"]
    fn the_script_for_a_card_passes_and_goes_on_after_a_failure() {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/check-gpu");
        let sandbox = with_pocl_and(&[]);
        let check = |device: u32, report: &str| {
            run(&sandbox, &format!("QUEENS=queens '{}' --small {device} {report}", script.display()))
        };
        check(0, "sound").success();
        check(9, "missing").code(1);
        // A report that exists is not replaced.
        check(9, "sound").failure();

        let sound = sandbox.read("sound");
        assert!(sound.contains("Portable Computing Language") && sound.contains("14200"), "{sound}");
        assert_eq!(sound.matches("\npassed").count(), 10);
        assert_eq!(sandbox.read("missing").matches("\nFAILED with status 2").count(), 9);
    }
}
