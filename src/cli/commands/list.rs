//! `queens list`.

use std::ops::ControlFlow;

use anyhow::bail;
use clap::Args;
use queens::{List, MAX_N, MAX_POSITION_N, Turn};

use crate::cli::{
    args::{self, Maybe, Threads, VariantChoice, choice},
    boards::{PositionOptions, Writing, no_solution},
    exit::Exit,
    output::streams::tell,
};

/// Print every solution, in lexicographic order of the columns from the top row down
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens list 6
  queens list 8 --unique --format svg > eight.svg
  queens list 12 --symmetric quarter
  queens list 32 --limit 1 --format algebraic
  queens list --board puzzle.txt")]
pub struct ListCommand {
    /// The board size, from 0 to 32, or to 64 for a position
    #[arg(value_parser = args::position_size, allow_negative_numbers = true)]
    n: Option<u32>,
    /// Stop after this many solutions
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    limit: Option<u64>,
    /// Print only the least solution of each class under the eight symmetries
    #[arg(long)]
    unique: bool,
    /// Print only the solutions that this turn of the board leaves unchanged
    #[arg(long, value_name = "TURN", ignore_case = true, value_parser = choice::<Turn>())]
    symmetric: Option<Turn>,
    #[command(flatten)]
    rules: VariantChoice,
    #[command(flatten)]
    drawing: Writing,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    position: PositionOptions,
}

/// From this size, solutions can be so far apart that none should wait in a buffer.
const SLOW_FROM: u32 = 19;

impl ListCommand {
    pub fn run(&self) -> anyhow::Result<Exit> {
        let (n, position) = self.position.read(self.n, MAX_POSITION_N)?;
        if position.is_none() && n > MAX_N {
            bail!("N runs from 0 to {MAX_N} for the empty board, not {n}; `queens solve` gives one solution");
        }
        let mut writer = self.drawing.writer(n, position.as_ref())?;
        let list = List::new(n)
            .unique(self.unique)
            .variant(self.rules.variant)
            .maybe(self.symmetric, List::symmetric)
            .maybe(position, List::position)
            .maybe(self.threads.threads, List::threads);
        let (mut listed, mut outcome) = (0, Ok(()));
        // A request is refused even if none of its solutions is wanted.
        drop(list.solutions()?);
        if self.limit != Some(0) {
            list.run(|solution| {
                outcome = writer
                    .write(solution)
                    .and_then(|()| if n >= SLOW_FROM { writer.flush() } else { Ok(()) });
                listed += 1;
                if outcome.is_err() || Some(listed) == self.limit {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
            outcome?;
            if listed == 0 {
                self.rules.tell_if_ruled_out(n);
                let kind = self.symmetric.map(|turn| format!(" with the symmetry of a {turn} turn"));
                tell(no_solution(n, self.position.is_given()) + &kind.unwrap_or_default());
            }
        }
        writer.finish()?;
        Ok(Exit::Done)
    }
}
