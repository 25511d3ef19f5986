//! `queens check`.

mod all;
mod report;

use std::path::PathBuf;

use all::Collection;
use anyhow::{Context, bail};
use clap::Args;
use queens::notation::StatedTotal;
use report::{CheckReport, Checking};

use crate::cli::{
    args::{self, Reporting, VariantChoice},
    boards::{MarkOptions, name_of, read_input, tell_skipped},
    exit::Exit,
    output::{Format, streams::tell, words::shell_words},
};

/// Say of each board in a file whether it is a solution
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens check homework.txt --draw
  echo 'a2 b4 c1 d3' | queens check -
  queens list 8 --format fen | queens check - --all -q

With -q the answer is the number of boards that are solutions. The status is 1 if any is not.")]
pub struct CheckCommand {
    /// One or many boards in any notation but svg, or - for stdin
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The size that every board must have; a list of squares is otherwise on the smallest board that holds
    /// it
    #[arg(long, value_name = "N", value_parser = args::any_size)]
    size: Option<u32>,
    /// Also say whether the file holds every solution exactly once, and any total that it states is right;
    /// the status is 1 if not
    #[arg(long)]
    all: bool,
    /// With --all, expect one solution of each class under the eight symmetries
    #[arg(long, requires = "all")]
    unique: bool,
    /// Draw each board, with X for an attacked queen and a line for each attack
    #[arg(long, conflicts_with = "quiet")]
    draw: bool,
    #[command(flatten)]
    rules: VariantChoice,
    #[command(flatten)]
    marks: MarkOptions,
    #[command(flatten)]
    reporting: Reporting,
}

impl CheckCommand {
    pub fn run(&self) -> anyhow::Result<Exit> {
        let is_for_programs = matches!(self.reporting.format, Format::Csv | Format::Json);
        if self.draw && is_for_programs {
            bail!("--draw is for people to read, and does not go with csv or json");
        }
        let (input, name) = (self.input()?, name_of(&self.file));
        let document = self.marks.reader(self.size).finished(true).open(&input).context(name.clone())?;

        // Nothing is printed until all is read, so that a refusal leaves no half of a report.
        let variant = self.rules.variant;
        let mut collection = self.all.then(|| Collection::new(self.size, variant, self.unique));
        let (mut boards, mut read, mut solutions) = (document.boards(), 0u64, 0u64);
        let all_read = boards.try_for_each(|board| {
            let board = board?.with_variant(variant);
            let is_solution = board.check().is_solution();
            (read, solutions) = (read + 1, solutions + u64::from(is_solution));
            collection.iter_mut().try_for_each(|collection| collection.add(read, &board, is_solution))
        });
        tell_skipped(&self.file, boards.skipped());
        all_read.context(name.clone())?;
        if read == 0 && !(self.all && self.size.is_some()) {
            bail!("{name}: there is no board to check");
        }

        let coverage = collection.map(Collection::coverage).transpose()?;
        // A file may show only some of its solutions, so its total matters only if it is to hold them all.
        let wrong_total = boards.stated_total().filter(|_| self.all);
        if let Some(StatedTotal { total, line, .. }) = wrong_total {
            tell(format_args!(
                "mismatch: {name}: line {line} states a total of {total}, but the boards number {read}"
            ));
        }
        let passed = solutions == read
            && wrong_total.is_none()
            && coverage.as_ref().is_none_or(|coverage| coverage.is_exact());
        self.reporting.print(
            &CheckReport::new(
                passed,
                Checking { document: &document, variant },
                self.draw,
                coverage.as_ref(),
            ),
            solutions,
        );
        if self.reporting.quiet && !passed || self.reporting.format == Format::Csv {
            coverage.iter().flat_map(|coverage| coverage.sentences()).for_each(tell);
        }
        Ok(Exit::of_check(passed))
    }

    /// The bytes to check, or a hint if the name of the file looks like a board.
    fn input(&self) -> anyhow::Result<Vec<u8>> {
        let text = self.file.to_string_lossy();
        // Windows allows no name with some of a board's characters, and any other error comes up again on
        // reading.
        let is_absent = || match self.file.try_exists() {
            Ok(exists) => !exists,
            Err(cause) => cause.kind() == std::io::ErrorKind::InvalidFilename,
        };
        let is_a_board = || self.marks.reader(None).finished(true).read_one(text.as_bytes()).is_ok();
        if self.file != std::path::Path::new("-") && is_absent() && is_a_board() {
            bail!(
                "there is no file called {text:?}; to check that board, give it on standard input with -, as in: echo {} | queens check -",
                shell_words([&self.file])
            );
        }
        read_input(&self.file)
    }
}
