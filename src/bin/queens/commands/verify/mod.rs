//! `queens verify`.

mod report;
mod trials;

use report::VerifyReport;
use trials::{Check, Comparison, Omission, Trial, status, trials};

use std::time::Duration;

use anyhow::bail;
use clap::Args;
use queens::{
    Count, Devices, Kernel, Method, Split,
    published::{self},
};

use crate::{
    args::{Maybe, OnDevices, Reporting, Sizes, Threads, Watching},
    output::{streams::tell, words::outcome},
    progress::Progress,
    status::Status,
    stop::Stop,
};

/// Recount published values by every method and kernel, and compare
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens verify
  queens verify 16..21

With --device, each device is verified too. In a given range the devices, or else the fastest method,
count every N, and the others stop at about 20 s a count. The report says what was skipped, and
why. The status is 1 on a mismatch.")]
pub struct Command {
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

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let devices = self.on.devices.resolve()?;
        // OpenCL on a CPU is far slower than the CPU's own kernels.
        let on_any_cpu = devices.iter().any(|device| !device.is_gpu);
        let (range, patience) = match &self.sizes {
            Some(sizes) => (sizes.range.clone(), Duration::from_secs(20)),
            None => (0..=if on_any_cpu { 15 } else { 19 }, Duration::from_secs(1)),
        };
        if published::solutions(*range.end()).is_none() {
            bail!("no count is published for N = {}; the last is for N = 29", range.end());
        }
        let fastest = Trial {
            device: devices.first(),
            check: Check::Solutions,
            method: Method::Parity,
            kernel: Kernel::Auto.resolve()?,
        };
        let request = |trial: Trial, n| {
            let count = Count::new(n)
                .variant(trial.check.variant())
                .method(trial.method)
                .kernel(trial.kernel)
                .cancel(stop.graceful());
            let devices = trial.device.map(|device| Devices::Indices(vec![device.index]));
            count.maybe(self.threads.threads, Count::threads).maybe(devices, Count::devices)
        };
        let mut progress = self.watching.start(self.reporting.quiet);
        progress.warn_if_long(request(fastest, *range.end()).forecast()?);

        let (mut comparisons, mut omissions) = (Vec::new(), Vec::new());
        for trial in trials(fastest, &devices) {
            for n in range.clone() {
                let Some((published, source)) = trial.check.published(n) else {
                    omissions.push(Omission { trial, n, reason: "we hold no published value" });
                    continue;
                };
                let slowdown =
                    if trial.kernel == Kernel::Portable && trial.method != Method::Naive { 3 } else { 1 };
                let is_total = matches!(trial.check, Check::Solutions | Check::Toroidal | Check::Superqueens);
                let can_be_slow = is_total && trial != fastest && trial.device.is_none();
                let reason = match () {
                    () if trial.method != Method::Naive && trial.check.variant().rules_out(n) => {
                        Some("0 by Pólya's theorem, with no search")
                    }
                    () if can_be_slow && request(trial, n).forecast()? > patience / slowdown => {
                        Some("too slow")
                    }
                    () if trial.check.total().is_some() && total_of(trial, n, &comparisons).is_none() => {
                        Some("its total was skipped")
                    }
                    () => None,
                };
                if let Some(reason) = reason {
                    omissions.push(Omission { trial, n, reason });
                    continue;
                }
                let counted = recount(trial, n, &request(trial, n), &comparisons, &mut progress)?;
                comparisons.push(Comparison { trial, n, counted, published, source });
            }
        }
        self.report(&comparisons, &omissions)
    }

    fn report(&self, comparisons: &[Comparison], omissions: &[Omission]) -> anyhow::Result<Status> {
        let report = VerifyReport::new(comparisons, omissions);
        self.reporting.print(&report, outcome(report.passed));
        for Comparison { trial, n, counted, published, source } in
            comparisons.iter().filter(|comparison| !comparison.agrees())
        {
            let (check, method, counter) = (trial.check.name(), trial.method, trial.counter());
            tell(format_args!(
                "error: {check} for N = {n} by {method} on {counter}: counted {counted:?}, but {source} has {published:?}"
            ));
        }
        Ok(status(comparisons))
    }
}

/// The total that the same method and kernel have counted, for a check that follows from it.
fn total_of(trial: Trial, n: u32, earlier: &[Comparison]) -> Option<u128> {
    let of_total = Trial { check: trial.check.total()?, ..trial };
    earlier.iter().find(|done| done.trial == of_total && done.n == n).map(|done| done.counted[0])
}

fn recount(
    trial: Trial,
    n: u32,
    request: &Count,
    earlier: &[Comparison],
    progress: &mut Progress,
) -> Result<Vec<u128>, queens::Error> {
    let label = format!("N = {n} by {} on {}", trial.method, trial.counter());
    Ok(match trial.check {
        Check::Solutions | Check::Toroidal | Check::Superqueens => {
            vec![progress.watch(label, |observe| request.run_with(observe))?.solutions]
        }
        Check::FirstRow => {
            let branches = request.clone().split(Split::OneRow).run()?.branches;
            branches.into_iter().flatten().map(|branch| branch.solutions).collect()
        }
        Check::Levels => request.levels(|_| {})?,
        Check::Unique | Check::UniqueSuperqueens => {
            // A wrong total may have no whole eighth.
            let symmetric = request.symmetric()?;
            total_of(trial, n, earlier).into_iter().flat_map(|total| symmetric.unique(total)).collect()
        }
        Check::Symmetric => {
            request.symmetric().map(|symmetric| vec![symmetric.half_turn, symmetric.quarter_turn])?
        }
    })
}
