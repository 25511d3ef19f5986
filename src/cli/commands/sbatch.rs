//! `queens sbatch`, and the line that submits its script.

use std::io::{self, Write};

use clap::Args;
use queens::{Estimate, Shard};

use crate::cli::{
    exit::Exit,
    output::{streams::to_stdout, words::shell_words},
};

/// Print the Slurm script that counts one shard for each task of a job array
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens sbatch > count.sbatch
  queens estimate 26 --shards 64 --threads 32    Prints the line that submits it")]
pub struct SbatchCommand {}

impl SbatchCommand {
    pub fn run(&self) -> anyhow::Result<Exit> {
        to_stdout(|out| write_with_unix_line_ends(include_str!("../../../scripts/count.sbatch"), out));
        Ok(Exit::Done)
    }
}

/// Slurm refuses a script whose lines end in CRLF, as they may in a checkout on Windows.
fn write_with_unix_line_ends(script: &str, out: &mut dyn Write) -> io::Result<()> {
    script.lines().try_for_each(|line| writeln!(out, "{line}"))
}

/// The memory to ask Slurm for, in MiB, for a count that is planned to take `planned` MiB.
fn mebibytes_to_ask(planned: u64, has_devices: bool, has_own_cap: bool) -> u64 {
    /// For the program itself, and what its allocator keeps.
    const LEAST: u64 = 256;
    const FOR_A_DRIVER: u64 = 2048;
    let for_the_count = match (has_own_cap, has_devices) {
        (true, _) => planned + LEAST.max(planned / 32),
        // The default cap is a share of what the job may use: a half, or with devices three quarters.
        (false, false) => 2 * planned,
        (false, true) => planned * 3 / 2,
    };
    for_the_count.max(LEAST) + if has_devices { FOR_A_DRIVER } else { 0 }
}

/// The lines that submit all the siblings of `shard`, with these further `options` of `count`. There
/// are several if Slurm's usual limit on an array is passed.
pub fn lines(estimate: &Estimate, shard: Shard, options: &[String]) -> Vec<String> {
    const LONGEST_ARRAY: u32 = 1000;
    /// A task requeues itself, so a day is mostly enough to ask for, and most partitions allow it.
    const MOST_MINUTES: f64 = 24.0 * 60.0;
    // Half as long again, since threads slow each other, and ten minutes to start and to save.
    let usual = (1.5 * estimate.wall_seconds / 60.0 + 10.0).min(MOST_MINUTES);
    // A task that finishes no unit saves nothing, and the longest unit's time is only roughly known.
    let minutes = usual.max(3.0 * estimate.unit_seconds.unwrap_or_default() / 60.0 + 10.0).ceil() as u64;
    let gpus = match estimate.devices.len() {
        0 => String::new(),
        gpus => format!(" --ntasks=1 --gpus-per-task={gpus}"),
    };
    let has_own_cap = options.iter().any(|word| word == "--memory");
    let mebibytes = mebibytes_to_ask(estimate.memory.div_ceil(1 << 20), !gpus.is_empty(), has_own_cap);
    let needs = format!(
        "--cpus-per-task={}{gpus} --mem={mebibytes}M --time={}:{:02}:00",
        estimate.threads,
        minutes / 60,
        minutes % 60
    );
    let shards = format!("{}{}", shard.of(), if shard.owns_tiles() { ":tiles" } else { "" });
    let arguments =
        shell_words([estimate.n.to_string(), shards, format!("q{}", estimate.n)].iter().chain(options));
    let line = |first: u32| {
        let offset = if first == 0 { String::new() } else { format!("FIRST_SHARD={first} ") };
        format!(
            "{offset}sbatch --array=0-{} {needs} count.sbatch {arguments}",
            LONGEST_ARRAY.min(shard.of() - first) - 1
        )
    };
    (0..shard.of()).step_by(LONGEST_ARRAY as usize).map(line).collect()
}

#[test]
fn a_script_that_was_checked_out_with_crlf_is_printed_with_lf() {
    let mut printed = Vec::new();
    write_with_unix_line_ends("#!/bin/sh\r\n\r\ntrue\r\n", &mut printed).unwrap();
    assert_eq!(printed, b"#!/bin/sh\n\ntrue\n");
}

#[test]
fn only_the_default_cap_needs_twice_its_memory() {
    let asked = |has_own_cap| mebibytes_to_ask(320 << 10, false, has_own_cap) >> 10;
    assert_eq!((asked(true), asked(false)), (330, 640));
}
