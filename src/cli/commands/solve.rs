//! `queens solve`.

use clap::Args;
use queens::{Board, Cancel, Variant};

use crate::cli::{
    args::{self, VariantChoice},
    boards::{PositionOptions, Writing, no_solution},
    exit::Exit,
    output::streams::tell,
};

/// Print one solution: by construction for an empty board, by search for a position
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens solve 8
  queens solve 1000000 --format perm
  queens solve 8 --queen d4 --labels
  queens solve --board instance.param --exit-code

If there is no solution it says so on stderr, and the status is 0 unless --exit-code is given.")]
pub struct SolveCommand {
    /// The board size, up to 10000000, or up to 64 for a position
    #[arg(value_parser = args::any_size, allow_negative_numbers = true)]
    n: Option<u32>,
    /// Exit with status 1 if there is no solution
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    rules: VariantChoice,
    #[command(flatten)]
    drawing: Writing,
    #[command(flatten)]
    position: PositionOptions,
}

impl SolveCommand {
    pub fn run(&self) -> anyhow::Result<Exit> {
        // A file may hold an empty board, which needs no search.
        let (n, position) = self.position.read(self.n, queens::MAX_BOARD_N)?;
        let mut writer = self.drawing.writer(n, position.as_ref())?;
        let board = position.map_or_else(|| Board::new(n), Ok)?.with_variant(self.rules.variant);
        let is_plain = board.is_empty() && board.variant() == Variant::Plain;
        let solution = if is_plain { queens::solve(n)? } else { board.complete(&Cancel::new())? };
        self.rules.tell_if_ruled_out(n);
        match &solution {
            Some(solution) => writer.write(solution)?,
            None => tell(no_solution(n, self.position.is_given())),
        }
        writer.finish()?;
        Ok(Exit::of_check(solution.is_some() || !self.exit_code))
    }
}
