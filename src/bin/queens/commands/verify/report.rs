//! The report of `queens verify`.

use std::io;

use queens::Kernel;
use serde::Serialize;

use super::trials::{Comparison, Omission, status};
use crate::{
    devices::names,
    output::{
        Block, Report, Rows,
        words::{agreement, runs_of},
    },
    status::Status,
};

#[derive(Serialize)]
pub struct VerifyReport<'a> {
    pub passed: bool,
    results: Vec<Verified<'a>>,
    skipped: Vec<Skipped>,
    /// Those that this CPU lacks.
    skipped_kernels: Vec<Kernel>,
}

/// Some sizes that one trial left out for one reason.
#[derive(Serialize)]
struct Skipped {
    check: &'static str,
    method: &'static str,
    kernel: String,
    sizes: Vec<usize>,
    reason: &'static str,
}

impl Skipped {
    fn all(omissions: &[Omission]) -> Vec<Skipped> {
        let mut all: Vec<Skipped> = Vec::new();
        for Omission { trial, n, reason } in omissions {
            let (check, method, kernel) = (trial.check.name(), trial.method.name(), trial.counter());
            let is_alike = |other: &&mut Skipped| {
                (other.check, other.method, &other.kernel, other.reason) == (check, method, &kernel, *reason)
            };
            match all.iter_mut().find(is_alike) {
                Some(alike) => alike.sizes.push(*n as usize),
                None => all.push(Skipped { check, method, kernel, sizes: vec![*n as usize], reason }),
            }
        }
        all
    }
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
    pub fn new(comparisons: &'a [Comparison], omissions: &[Omission]) -> Self {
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
            skipped: Skipped::all(omissions),
            skipped_kernels: Kernel::ALL.iter().copied().filter(|kernel| kernel.resolve().is_err()).collect(),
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
        let mut blocks =
            vec![Block::table(&["check", "method", "kernel", "N", "result", "source"], runs.map(cells))];
        // Kernels that skipped the same share a row.
        let mut skipped: Vec<Vec<String>> = Vec::new();
        for Skipped { check, method, kernel, sizes, reason } in &self.skipped {
            let row = [*check, method, kernel, &runs_of(sizes), reason].map(str::to_owned).to_vec();
            match skipped.iter_mut().find(|other| other[..2] == row[..2] && other[3..] == row[3..]) {
                Some(other) => other[2] += &format!(", {kernel}"),
                None => skipped.push(row),
            }
        }
        if !skipped.is_empty() {
            blocks
                .extend([Block::Gap, Block::table(&["skipped", "method", "kernel", "N", "reason"], skipped)]);
        }
        let lacking: Vec<&str> = self.skipped_kernels.iter().map(|kernel| kernel.name()).collect();
        blocks.push(Block::Line(format!("Kernels that this CPU lacks: {}.", lacking.join(", "))));
        blocks
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(&self.results)
    }
}

#[cfg(test)]
mod tests {
    use queens::Method;

    use super::{
        super::trials::{Check, Trial},
        *,
    };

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
            crate::output::text::write(&VerifyReport::new(&comparisons, &[]), None, &mut text).unwrap();
            String::from_utf8(text).unwrap()
        };
        assert!(table.contains("6-7  agrees") && table.contains("8  DIFFERS"), "{table}");
        assert_eq!([status(&comparisons), status(&comparisons[..2])], [Status::CheckFailed, Status::Done]);
    }
}
