//! `queens check`.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use anyhow::{Context, bail};
use clap::Args;
use queens::Verdict;
use serde_json::json;

use crate::{
    Status,
    args::{self, Format, Reporting},
    boards::{Marks, name_of, read_input},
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
        match self.print(&verdicts, solutions) {
            // The verdict stands even if no one reads to the end.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(Status::of_check(solutions == verdicts.len())),
        }
    }

    /// There may be millions of boards, so each is written as it is formatted.
    fn print(&self, verdicts: &[Verdict], solutions: usize) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        let mut numbered = (1u64..).zip(verdicts);
        match self.reporting.format {
            _ if self.reporting.quiet => writeln!(out, "{solutions}")?,
            Format::Table => {
                numbered.try_for_each(|(number, verdict)| writeln!(out, "board {number}: {verdict}"))?
            }
            Format::Csv => {
                writeln!(out, "board,n,is_solution,missing,attacks")?;
                for (number, verdict) in numbered {
                    let attacks: Vec<String> = attacks(verdict).map(|pair| pair.join("-")).collect();
                    writeln!(
                        out,
                        "{number},{},{},{},{}",
                        verdict.n,
                        verdict.is_solution(),
                        verdict.missing,
                        attacks.join(" ")
                    )?;
                }
            }
            Format::Json => {
                write!(out, "{{\"passed\": {}, \"results\": [", solutions == verdicts.len())?;
                for (number, verdict) in numbered {
                    let result = json!({
                        "board": number,
                        "n": verdict.n,
                        "is_solution": verdict.is_solution(),
                        "missing": verdict.missing,
                        "attacks": attacks(verdict).collect::<Vec<_>>(),
                    });
                    write!(out, "{}\n  {result}", if number > 1 { "," } else { "" })?;
                }
                writeln!(out, "\n]}}")?;
            }
        }
        out.flush()
    }
}

fn attacks(verdict: &Verdict) -> impl Iterator<Item = [String; 2]> {
    verdict.attacks.iter().map(|&(a, b)| [a, b].map(|square| square.algebraic(verdict.n)))
}
