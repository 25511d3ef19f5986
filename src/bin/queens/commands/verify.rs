//! `queens verify`.

use std::{io, time::Duration};

use anyhow::bail;
use clap::Args;
use queens::{
    Count, Device, Devices, Kernel, Method, Split,
    published::{self, Published},
};
use serde::Serialize;

use crate::{
    args::{Maybe, OnDevices, Reporting, Sizes, Threads, Watching},
    devices::names,
    output::{
        Block, Report, Rows,
        streams::tell,
        words::{agreement, outcome, runs_of},
    },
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
count every N, and the others stop at about 20 s a count. The status is 1 on a mismatch.")]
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

/// A published table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Check {
    Solutions,
    FirstRow,
    Levels,
    Unique,
    Symmetric,
}

impl Check {
    fn name(self) -> &'static str {
        match self {
            Check::Solutions => "solutions",
            Check::FirstRow => "first_row",
            Check::Levels => "levels",
            Check::Unique => "unique",
            Check::Symmetric => "symmetric",
        }
    }

    fn published(self, n: u32) -> Option<(Vec<u128>, String)> {
        let one = |known: Published| (vec![known.value], known.source.to_owned());
        let many = |known: Published<&[u128]>| (known.value.to_vec(), known.source.to_owned());
        match self {
            Check::Solutions => published::solutions(n).map(one),
            Check::FirstRow => published::first_row(n).map(many),
            Check::Levels => published::levels(n).map(many),
            Check::Unique => published::unique(n).map(one),
            Check::Symmetric => {
                let (half, quarter) = published::half_turn(n).zip(published::quarter_turn(n))?;
                Some((vec![half.value, quarter.value], format!("{}, {}", half.source, quarter.source)))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Trial<'a> {
    /// `None` for the CPU.
    device: Option<&'a Device>,
    check: Check,
    method: Method,
    kernel: Kernel,
}

impl Trial<'_> {
    /// The device, or else the kernel.
    fn counter(&self) -> String {
        self.device.map_or_else(|| self.kernel.to_string(), |device| format!("device {}", device.index))
    }
}

struct Comparison<'a> {
    trial: Trial<'a>,
    n: u32,
    counted: Vec<u128>,
    published: Vec<u128>,
    source: String,
}

impl Comparison<'_> {
    fn agrees(&self) -> bool {
        self.counted == self.published
    }
}

fn trials<'a>(fastest: Trial<'a>, devices: &'a [Device]) -> Vec<Trial<'a>> {
    let mut trials = vec![Trial {
        device: None,
        check: Check::Solutions,
        method: Method::Naive,
        kernel: Kernel::Portable,
    }];
    let on_each_kernel = [
        (Check::Solutions, Method::Backtrack),
        (Check::Solutions, Method::Parity),
        (Check::FirstRow, Method::Backtrack),
        (Check::FirstRow, Method::Parity),
        (Check::Levels, Method::Backtrack),
    ];
    for (check, method) in on_each_kernel {
        trials.extend(Kernel::available().into_iter().map(|kernel| Trial {
            device: None,
            check,
            method,
            kernel,
        }));
    }
    for check in [Check::Solutions, Check::FirstRow] {
        trials.extend(devices.iter().map(|device| Trial { device: Some(device), check, ..fastest }));
    }
    trials.push(Trial { check: Check::Unique, ..fastest });
    trials.push(Trial {
        device: None,
        check: Check::Symmetric,
        method: Method::Backtrack,
        kernel: Kernel::Portable,
    });
    trials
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
            let count = Count::new(n).method(trial.method).kernel(trial.kernel).cancel(stop.graceful());
            let devices = trial.device.map(|device| Devices::Indices(vec![device.index]));
            count.maybe(self.threads.threads, Count::threads).maybe(devices, Count::devices)
        };
        let mut progress = self.watching.start(self.reporting.quiet);
        progress.warn_if_long(request(fastest, *range.end()).forecast()?);

        let mut comparisons = Vec::new();
        for trial in trials(fastest, &devices) {
            for n in range.clone() {
                let Some((published, source)) = trial.check.published(n) else { continue };
                let slowdown =
                    if trial.kernel == Kernel::Portable && trial.method != Method::Naive { 3 } else { 1 };
                let can_be_slow =
                    trial.check == Check::Solutions && trial != fastest && trial.device.is_none();
                if can_be_slow && request(trial, n).forecast()? > patience / slowdown {
                    break;
                }
                let counted = recount(trial, n, &request(trial, n), &comparisons, &mut progress)?;
                comparisons.push(Comparison { trial, n, counted, published, source });
            }
        }
        self.report(&comparisons)
    }

    fn report(&self, comparisons: &[Comparison]) -> anyhow::Result<Status> {
        let report = VerifyReport::new(comparisons);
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

fn status(comparisons: &[Comparison]) -> Status {
    Status::of_check(comparisons.iter().all(Comparison::agrees))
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
        Check::Solutions => vec![progress.watch(label, |observe| request.run_with(observe))?.solutions],
        Check::FirstRow => {
            let branches = request.clone().split(Split::OneRow).run()?.branches;
            branches.into_iter().flatten().map(|branch| branch.solutions).collect()
        }
        Check::Levels => request.levels(|_| {})?,
        Check::Unique => {
            // From the total that this method and kernel have just counted. A wrong one may have no whole eighth.
            let total = earlier
                .iter()
                .filter(|done| done.trial == Trial { check: Check::Solutions, ..trial } && done.n == n);
            let symmetric = request.symmetric()?;
            total.flat_map(|done| symmetric.unique(done.counted[0])).collect()
        }
        Check::Symmetric => {
            request.symmetric().map(|symmetric| vec![symmetric.half_turn, symmetric.quarter_turn])?
        }
    })
}

#[derive(Serialize)]
struct VerifyReport<'a> {
    passed: bool,
    results: Vec<Verified<'a>>,
}

#[derive(Serialize)]
struct Verified<'a> {
    check: &'static str,
    n: u32,
    method: &'static str,
    kernel: &'static str,
    counted: String,
    published: String,
    published_source: &'a str,
    agrees: bool,
    device: String,
    #[serde(skip)]
    counter: String,
}

impl<'a> VerifyReport<'a> {
    fn new(comparisons: &'a [Comparison]) -> Self {
        let listed = |values: &[u128]| values.iter().map(u128::to_string).collect::<Vec<_>>().join(" ");
        let verified = |comparison: &'a Comparison| Verified {
            check: comparison.trial.check.name(),
            n: comparison.n,
            method: comparison.trial.method.name(),
            kernel: comparison.trial.kernel.name(),
            counted: listed(&comparison.counted),
            published: listed(&comparison.published),
            published_source: &comparison.source,
            agrees: comparison.agrees(),
            device: names(comparison.trial.device),
            counter: comparison.trial.counter(),
        };
        VerifyReport {
            passed: status(comparisons) == Status::Done,
            results: comparisons.iter().map(verified).collect(),
        }
    }
}

impl Verified<'_> {
    /// Its row for people, which stands for these `sizes`.
    fn cells(&self, sizes: &[usize]) -> Vec<String> {
        [
            self.check,
            self.method,
            &self.counter,
            &runs_of(sizes),
            agreement(self.agrees),
            self.published_source,
        ]
        .map(str::to_owned)
        .to_vec()
    }
}

impl Report for VerifyReport<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let cells = |alike: &[Verified]| {
            alike[0].cells(&alike.iter().map(|result| result.n as usize).collect::<Vec<_>>())
        };
        let runs = self.results.chunk_by(|a, b| a.cells(&[]) == b.cells(&[]));
        [Block::table(&["check", "method", "kernel", "N", "result", "source"], runs.map(cells))]
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(&self.results)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mismatch_fails_and_gets_its_own_row() {
        let trial =
            Trial { device: None, check: Check::Solutions, method: Method::Parity, kernel: Kernel::Portable };
        let compare = |n, counted| {
            let (published, source) = trial.check.published(n).unwrap();
            Comparison { trial, n, counted: vec![counted], published, source }
        };
        let comparisons = [compare(6, 4), compare(7, 40), compare(8, 93)];
        let table = {
            let mut text = Vec::new();
            crate::output::text::write(&VerifyReport::new(&comparisons), &mut text).unwrap();
            String::from_utf8(text).unwrap()
        };
        assert!(table.contains("6-7  agrees") && table.contains("8  DIFFERS"), "{table}");
        assert_eq!([status(&comparisons), status(&comparisons[..2])], [Status::CheckFailed, Status::Done]);
    }
}
