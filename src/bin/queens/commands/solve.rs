//! `queens solve`.

use clap::Args;
use queens::Cancel;

use crate::{
    args,
    boards::{Drawing, Position, no_solution},
    output::streams::tell,
    status::Status,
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
pub struct Command {
    /// The board size, up to 10000000, or up to 64 for a position
    #[arg(value_parser = args::any_size, allow_negative_numbers = true)]
    n: Option<u32>,
    /// Exit with status 1 if there is no solution
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    position: Position,
}

impl Command {
    pub fn run(&self) -> anyhow::Result<Status> {
        // A file may hold an empty board, which needs no search.
        let (n, position) = self.position.read(self.n, queens::MAX_BOARD_N)?;
        let mut writer = self.drawing.writer(n, position.as_ref())?;
        let solution = match position.filter(|board| !board.is_empty()) {
            Some(board) => board.complete(&Cancel::new())?,
            None => queens::solve(n)?,
        };
        match &solution {
            Some(solution) => writer.write(solution)?,
            None => tell(no_solution(n, self.position.is_given())),
        }
        writer.finish()?;
        Ok(Status::of_check(solution.is_some() || !self.exit_code))
    }
}
