//! `queens check`.

use std::{io, path::PathBuf};

use anyhow::{Context, bail};
use clap::Args;
use queens::Verdict;
use serde::{Serialize, Serializer};

use crate::{
    args::{self, Reporting},
    boards::{Marks, name_of, read_input},
    output::{Block, Report, Rows},
    status::Status,
};

/// Say of each board in a file whether it is a solution
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens check homework.txt
  echo 'a2 b4 c1 d3' | queens check -
  queens list 8 --format fen | queens check - -q

With -q the answer is the number of boards that are solutions. The status is 1 if any is not.")]
pub struct Command {
    /// One or many boards in any notation but svg, or - for stdin
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The size that every board must have; a list of squares is otherwise on the smallest board that holds it
    #[arg(long, value_name = "N", value_parser = args::any_size)]
    size: Option<u32>,
    #[command(flatten)]
    marks: Marks,
    #[command(flatten)]
    reporting: Reporting,
}

impl Command {
    pub fn run(&self) -> anyhow::Result<Status> {
        // Nothing is printed until all is read, so that a refusal leaves no half of a report.
        let mut verdicts = Vec::new();
        let reader = self.marks.reader(self.size).finished(true);
        reader
            .read_each(&read_input(&self.file)?, |board| verdicts.push(board.check()))
            .with_context(|| name_of(&self.file))?;
        if verdicts.is_empty() {
            bail!("{}: there is no board to check", name_of(&self.file));
        }
        let solutions = verdicts.iter().filter(|verdict| verdict.is_solution()).count();
        let report = CheckReport { passed: solutions == verdicts.len(), results: &verdicts };
        self.reporting.print(&report, solutions);
        Ok(Status::of_check(report.passed))
    }
}

/// There may be millions of boards, so each row is made only as it is written.
#[derive(Serialize)]
struct CheckReport<'a> {
    passed: bool,
    #[serde(serialize_with = "serialize_results")]
    results: &'a [Verdict],
}

#[derive(Serialize)]
struct Checked<Attacks> {
    board: u64,
    n: u32,
    is_solution: bool,
    missing: u32,
    attacks: Attacks,
}

/// `list` puts a board's attacking pairs into the form that the format needs.
fn checked<Attacks>(
    verdicts: &[Verdict],
    list: fn(Vec<[String; 2]>) -> Attacks,
) -> impl Iterator<Item = Checked<Attacks>> {
    (1..).zip(verdicts).map(move |(board, verdict)| {
        let pairs = verdict.attacks.iter().map(|&(a, b)| [a, b].map(|square| square.algebraic(verdict.n)));
        Checked {
            board,
            n: verdict.n,
            is_solution: verdict.is_solution(),
            missing: verdict.missing,
            attacks: list(pairs.collect()),
        }
    })
}

fn serialize_results<S: Serializer>(verdicts: &[Verdict], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(checked(verdicts, |pairs| pairs))
}

impl Report for CheckReport<'_> {
    const IS_LONG: bool = true;

    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        (1u64..).zip(self.results).map(|(number, verdict)| Block::Line(format!("board {number}: {verdict}")))
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(checked(self.results, |pairs| {
            pairs.iter().map(|pair| pair.join("-")).collect::<Vec<_>>().join(" ")
        }))
    }
}
