//! `queens verify`.

use clap::Args;
use queens::{Comparison, Event, Kernel, Setup, Trial, Verification};
use strum::VariantArray;

use crate::cli::{
    args::{OnDevices, Reporting, Sizes, Threads, Watching},
    exit::Exit,
    output::{
        Block, Printout,
        streams::tell,
        words::{agreement, outcome, runs_of},
    },
    stop::Stop,
};

/// Recount published values by every method and kernel, and compare
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens verify
  queens verify 16..21

With --device, each device is verified too. In a given range the devices, or else the method that
`queens count` takes, count every N, and the others stop at about 20 s a count. The report says what
was skipped, and why. The status is 1 on a mismatch, even if it is stopped.")]
pub struct VerifyCommand {
    /// A board size or an inclusive range A..B [default: as far as each method is quick]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    #[command(flatten)]
    on: OnDevices,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    watching: Watching,
}

impl VerifyCommand {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Exit> {
        let (devices, threads) = (self.on.devices.clone(), self.threads.threads);
        let setup = Setup { devices, threads, cancel: stop.graceful(), ..Setup::default() };
        let mut progress = self.watching.start(self.reporting.quiet);
        let found =
            Verification::run(self.sizes.clone().map(|sizes| sizes.range), &setup, |trial, n, event| {
                if let Event::Started { .. } = event {
                    progress.begin(format!("N = {n} by {} on {}", trial.method, trial.counter()));
                }
                progress.observe(event);
            })?;
        progress.end();
        self.reporting.print(&found, outcome(found.has_failed(), found.passed()));
        for (trial, comparison) in found.results.iter().filter(|(_, comparison)| !comparison.agrees()) {
            tell(format_args!(
                "error: {} by {} on {}: {comparison}",
                trial.check(),
                trial.method,
                trial.counter()
            ));
        }
        Exit::of_checks(found.has_failed(), found.interruption)
    }
}

fn cells(trial: &Trial, sizes: impl Iterator<Item = u32>, rest: &[&str]) -> Vec<String> {
    let sizes = runs_of(&Vec::from_iter(sizes.map(|n| n as usize)));
    let names = [trial.check().to_owned(), trial.method.to_string(), trial.counter(), sizes];
    names.into_iter().chain(rest.iter().map(|&cell| cell.to_owned())).collect()
}

impl Printout for Verification {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let alike = self.results.chunk_by(|(a, ours), (b, others)| {
            a == b && ours.agrees() == others.agrees() && ours.source == others.source
        });
        let row = |alike: &[(Trial, Comparison)]| {
            let (trial, first) = &alike[0];
            cells(
                trial,
                alike.iter().map(|(_, comparison)| comparison.n),
                &[agreement(first.agrees()), &first.source],
            )
        };
        let mut blocks =
            vec![Block::table(&["check", "method", "kernel", "N", "result", "source"], alike.map(row))];
        // Kernels that skipped the same share a row.
        let mut skipped: Vec<Vec<String>> = Vec::new();
        for (trial, sizes, reason) in &self.skipped {
            let row = cells(trial, sizes.iter().copied(), &[reason]);
            match skipped.iter_mut().find(|other| other[..2] == row[..2] && other[3..] == row[3..]) {
                Some(other) => other[2] += &format!(", {}", row[2]),
                None => skipped.push(row),
            }
        }
        if !skipped.is_empty() {
            blocks
                .extend([Block::Gap, Block::table(&["skipped", "method", "kernel", "N", "reason"], skipped)]);
        }
        let lacking =
            Kernel::VARIANTS.iter().filter(|kernel| kernel.resolve().is_err()).map(Kernel::to_string);
        blocks.push(Block::Line(format!(
            "Kernels that this CPU lacks: {}.",
            Vec::from_iter(lacking).join(", ")
        )));
        blocks.extend(
            self.interruption
                .as_ref()
                .map(|_| Block::Line("It ended early, before the other checks.".to_owned())),
        );
        blocks
    }
}
