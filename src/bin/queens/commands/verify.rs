//! `queens verify`.

use std::time::Duration;

use anyhow::bail;
use clap::Args;
use queens::{
    Count, Kernel, Method, Split,
    published::{self, Published},
};
use serde_json::{Value, json};

use crate::{
    Status,
    args::{Maybe, Reporting, Sizes, Threads, Watching},
    output::{Figures, runs_of, say, table, tell},
    progress::Progress,
    stop::Stop,
};

/// Recount published values by every method and kernel, and compare
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens verify
  queens verify 16..21

In a given range the fastest method counts every N, and the others stop at about 20 s a count.
The status is 1 on a mismatch.")]
pub struct Command {
    /// A board size or an inclusive range A..B [default: as far as each method is quick]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    sizes: Option<Sizes>,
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
struct Case {
    check: Check,
    method: Method,
    kernel: Kernel,
}

struct Comparison {
    case: Case,
    n: u32,
    counted: Vec<u128>,
    published: Vec<u128>,
    source: String,
}

impl Comparison {
    fn agrees(&self) -> bool {
        self.counted == self.published
    }
}

fn cases(fastest: Case) -> Vec<Case> {
    let mut cases = vec![Case { check: Check::Solutions, method: Method::Naive, kernel: Kernel::Portable }];
    let on_each_kernel = [
        (Check::Solutions, Method::Backtrack),
        (Check::Solutions, Method::Parity),
        (Check::FirstRow, Method::Backtrack),
        (Check::Levels, Method::Backtrack),
    ];
    for (check, method) in on_each_kernel {
        cases.extend(Kernel::available().into_iter().map(|kernel| Case { check, method, kernel }));
    }
    cases.push(Case { check: Check::Unique, ..fastest });
    cases.push(Case { check: Check::Symmetric, method: Method::Backtrack, kernel: Kernel::Portable });
    cases
}

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let (range, patience) = match &self.sizes {
            Some(sizes) => (sizes.range.clone(), Duration::from_secs(20)),
            None => (0..=19, Duration::from_secs(1)),
        };
        if published::solutions(*range.end()).is_none() {
            bail!("no count is published for N = {}; the last is for N = 29", range.end());
        }
        let fastest =
            Case { check: Check::Solutions, method: Method::Parity, kernel: Kernel::Auto.resolve()? };
        let request = |case: Case, n| {
            let count = Count::new(n).method(case.method).kernel(case.kernel).cancel(stop.graceful());
            count.maybe(self.threads.threads, Count::threads)
        };
        let mut progress = self.watching.start(self.reporting.quiet);
        progress.warn_if_long(request(fastest, *range.end()).forecast()?);

        let mut comparisons = Vec::new();
        for case in cases(fastest) {
            for n in range.clone() {
                let Some((published, source)) = case.check.published(n) else { continue };
                let slowdown =
                    if case.kernel == Kernel::Portable && case.method != Method::Naive { 3 } else { 1 };
                let can_be_slow = case.check == Check::Solutions && case != fastest;
                if can_be_slow && request(case, n).forecast()? > patience / slowdown {
                    break;
                }
                let counted = recount(case, n, &request(case, n), &comparisons, &mut progress)?;
                comparisons.push(Comparison { case, n, counted, published, source });
            }
        }
        self.report(&comparisons)
    }

    fn report(&self, comparisons: &[Comparison]) -> anyhow::Result<Status> {
        let status = status(comparisons);
        let passed = status == Status::Done;
        if self.reporting.quiet {
            say(if passed { "passed" } else { "FAILED" })?;
        } else {
            figures(comparisons, passed).print(self.reporting.format)?;
        }
        for Comparison { case, n, counted, published, source } in
            comparisons.iter().filter(|comparison| !comparison.agrees())
        {
            let (check, method, kernel) = (case.check.name(), case.method, case.kernel);
            tell(format_args!(
                "error: {check} for N = {n} by {method} on {kernel}: counted {counted:?}, but {source} has {published:?}"
            ));
        }
        Ok(status)
    }
}

fn status(comparisons: &[Comparison]) -> Status {
    Status::of_check(comparisons.iter().all(Comparison::agrees))
}

fn recount(
    case: Case,
    n: u32,
    request: &Count,
    earlier: &[Comparison],
    progress: &mut Progress,
) -> Result<Vec<u128>, queens::Error> {
    let label = format!("N = {n} by {} on {}", case.method, case.kernel);
    Ok(match case.check {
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
                .filter(|done| done.case == Case { check: Check::Solutions, ..case } && done.n == n);
            let symmetric = request.symmetric()?;
            total.flat_map(|done| symmetric.unique(done.counted[0])).collect()
        }
        Check::Symmetric => {
            request.symmetric().map(|symmetric| vec![symmetric.half_turn, symmetric.quarter_turn])?
        }
    })
}

fn figures(comparisons: &[Comparison], passed: bool) -> Figures {
    let listed = |values: &[u128]| values.iter().map(u128::to_string).collect::<Vec<_>>().join(" ");
    let row = |comparison: &Comparison| {
        json!({
            "check": comparison.case.check.name(),
            "n": comparison.n,
            "method": comparison.case.method.name(),
            "kernel": comparison.case.kernel.name(),
            "counted": listed(&comparison.counted),
            "published": listed(&comparison.published),
            "published_source": comparison.source,
            "agrees": comparison.agrees(),
        })
    };
    let cells = |alike: &[Comparison]| {
        let Comparison { case, source, .. } = &alike[0];
        let sizes: Vec<usize> = alike.iter().map(|comparison| comparison.n as usize).collect();
        let result = if alike[0].agrees() { "agrees" } else { "DIFFERS" };
        [case.check.name(), case.method.name(), case.kernel.name(), &runs_of(&sizes), result, source]
            .map(str::to_owned)
            .to_vec()
    };
    let groups =
        comparisons.chunk_by(|a, b| (a.case, a.agrees(), &a.source) == (b.case, b.agrees(), &b.source));
    let rows: Vec<Value> = comparisons.iter().map(row).collect();
    Figures {
        table: table(&["check", "method", "kernel", "N", "result", "source"], groups.map(cells)),
        json: json!({ "passed": passed, "results": rows }),
        rows,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mismatch_fails_and_gets_its_own_row() {
        let case = Case { check: Check::Solutions, method: Method::Parity, kernel: Kernel::Portable };
        let compare = |n, counted| {
            let (published, source) = case.check.published(n).unwrap();
            Comparison { case, n, counted: vec![counted], published, source }
        };
        let comparisons = [compare(6, 4), compare(7, 40), compare(8, 93)];
        let table = figures(&comparisons, false).table;
        assert!(table.contains("6-7  agrees") && table.contains("8  DIFFERS"), "{table}");
        assert_eq!([status(&comparisons), status(&comparisons[..2])], [Status::CheckFailed, Status::Done]);
    }
}
