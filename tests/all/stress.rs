//! `queens stress`.
#![cfg(all(feature = "cli", target_os = "linux"))]

use predicates::{prelude::*, str::contains};

use crate::common::{Sandbox, q};

const QUICK: &str = "--method backtrack --kernel portable --time-limit 3s";

#[test]
fn every_cpu_has_a_row_and_a_curve() {
    let here = Sandbox::new();
    here.run(&format!("stress {QUICK} --output-dir out")).success().stdout(contains("passed: 0 of"));
    let report: serde_json::Value = serde_json::from_str(&here.read("out/stress.json")).unwrap();
    let mut usable = queens::Machine::detect().affinity;
    usable.sort_unstable();
    let rows = report["results"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["cpu"].as_u64().unwrap() as usize)), usable);
    assert!(
        here.read("out/stress.svg").contains("CPU ") && here.read("out/stress.csv").starts_with("cpu,core,")
    );
    for (arguments, cause) in [
        ("--output-dir out", "--overwrite"),
        ("--cpus 65535", "affinity"),
        ("--cpus 3-1", "backwards"),
        ("--method naive", "not naive"),
    ] {
        here.run(&format!("stress {arguments}")).code(2).stdout("").stderr(contains(cause));
    }
    here.run("stress --time-limit 1us --method parity -q").code(3).stdout("incomplete\n");
}

/// In a copy of the program, one bit of the published value is flipped.
#[test]
fn a_fault_is_told_at_once_and_outranks_a_stop() {
    let (here, mut program) = (Sandbox::new(), std::fs::read(env!("CARGO_BIN_EXE_queens")).unwrap());
    let published = [q(14), q(15)].map(u128::to_ne_bytes).concat();
    let places =
        Vec::from_iter((0..program.len()).step_by(8).filter(|&at| program[at..].starts_with(&published)));
    places.into_iter().for_each(|at| program[at] ^= 1);
    std::fs::write(here.path("bytes"), program).unwrap();
    let cpu = queens::Machine::detect().affinity[0];
    let repeat = format!("stress --cpus {cpu} --method backtrack --kernel portable");
    let line = format!(
        "install bytes faulty; ./faulty {repeat} 2>told & until grep -sq error told; do kill -0 $!; sleep 0.01; done; kill $!; wait $!"
    );
    here.bash(&line).code(1).stdout(contains("WRONG").and(contains("FAILED")));
    assert!(
        here.read("told").contains(&format!("CPU {cpu} went wrong")) && here.read("told").contains(&repeat)
    );
}
