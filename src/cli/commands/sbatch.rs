//! `queens sbatch`, and the line that submits its script.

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
        to_stdout(|out| out.write_all(include_bytes!("../../../scripts/count.sbatch")));
        Ok(Exit::Done)
    }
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
    // The default cap is half of what the job may use. With devices it is more, and a driver needs room too.
    let planned = estimate.memory.div_ceil(1 << 20);
    let mebibytes = if gpus.is_empty() { (2 * planned).max(256) } else { (planned * 3 / 2).max(256) + 2048 };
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
