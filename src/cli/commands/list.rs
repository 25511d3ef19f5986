//! `queens list` prints the solutions of an empty board, or of a position with given queens or blocked
//! squares: all of them in order, or a random sample.

use std::ops::ControlFlow;

use anyhow::{bail, ensure};
use clap::Args;
use queens::{List, MAX_APPROXIMATE_N, MAX_N, MAX_POSITION_N, Solution, Turn, Variant};

use crate::cli::{
    args::{SetIfSome, ThreadsOption, VariantOption},
    boards::PositionOptions,
    exit::Exit,
    output::streams::tell,
    parse,
    solutions::{NotationOptions, no_solution_message},
};

/// From this size on, bursts of solutions may be seconds apart, so each burst is flushed.
const FLUSH_FROM_N: u32 = 19;

/// Print every solution, in lexicographic order of the columns from the top row down; or random ones
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens list 6
  queens list 8 --unique --format svg > eight.svg
  queens list 12 --symmetric quarter
  queens list 32 --limit 1 --format algebraic
  queens list 50 --sample 10 --seed 1 --format perm
  queens list --board puzzle.txt")]
pub struct ListCommand {
    // Negative numbers are let through so that the message says what is allowed. Otherwise clap would call
    // them unknown flags.
    /// The board size, from 0 to 32, or to 64 for a position, or to 128 with --sample
    #[arg(value_parser = parse_size, allow_negative_numbers = true)]
    n: Option<u32>,
    /// Stop after this many solutions
    #[arg(long, value_name = "K", allow_negative_numbers = true)]
    limit: Option<u64>,
    /// Print K independent, uniformly random solutions instead, among which some may be the same
    #[arg(long, value_name = "K", conflicts_with = "limit", allow_negative_numbers = true)]
    sample: Option<u64>,
    /// Draw the sample with this seed, which gives the same solutions on any number of threads [default: a
    /// random one]
    #[arg(long, requires = "sample")]
    seed: Option<u64>,
    /// Print only the least solution of each class under the eight symmetries
    #[arg(long)]
    unique: bool,
    /// Print only the solutions that this turn of the board leaves unchanged
    #[arg(long, value_name = "TURN", ignore_case = true, value_parser = parse::choice::<Turn>())]
    symmetric: Option<Turn>,
    #[command(flatten)]
    rules: VariantOption,
    #[command(flatten)]
    notation: NotationOptions,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    position: PositionOptions,
}

/// Parses N. The limit depends on the other options, which a parser cannot know, so this accepts the highest.
fn parse_size(text: &str) -> Result<u32, String> {
    parse::size_up_to(text, MAX_APPROXIMATE_N).map_err(|_| size_limits())
}

fn size_limits() -> String {
    format!(
        "N must be a whole number from 0 to {MAX_N}, or to {MAX_POSITION_N} for a position, or to \
         {MAX_APPROXIMATE_N} with --sample"
    )
}

impl ListCommand {
    /// Prints the solutions as they are found, until there are no more, enough are printed or a write fails.
    pub fn run(&self) -> anyhow::Result<Exit> {
        let largest_n = if self.sample.is_some() { MAX_APPROXIMATE_N } else { MAX_POSITION_N };
        let (n, position) = self.position.read(self.n, largest_n)?;
        if self.sample.is_none() && position.is_none() && n > MAX_N {
            let is_plain = !self.unique && self.symmetric.is_none() && self.rules.variant == Variant::Plain;
            let advice =
                if is_plain { "; --sample gives random solutions, and `queens solve` gives one" } else { "" };
            bail!("N runs from 0 to {MAX_N} for the empty board, not {n}{advice}");
        }
        ensure!(n <= largest_n, size_limits());
        let mut writer = self.notation.writer(n, position.as_ref())?;
        let list = List::new(n)
            .unique(self.unique)
            .variant(self.rules.variant)
            .set_if_some(self.symmetric, List::symmetric)
            .set_if_some(position, List::position)
            .set_if_some(self.threads.threads, List::threads);

        let most = self.sample.or(self.limit);
        let mut listed = 0;
        let mut written = Ok(());
        let mut write = |solution: &Solution, ends_a_burst: bool| {
            written = writer.write(solution);
            if written.is_ok() && ends_a_burst && n >= FLUSH_FROM_N {
                written = writer.flush();
            }
            listed += 1;
            if written.is_err() || Some(listed) == most {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        if let Some(size) = self.sample {
            let seed = self.seed.unwrap_or_else(|| fastrand::u64(..));
            list.sample(size, seed, |solution| write(solution, true))?;
            if self.seed.is_none() && listed > 0 {
                writer.flush()?;
                tell(format!("--seed {seed} draws this sample again"));
            }
        } else if self.limit == Some(0) {
            // Making the iterator checks the request, so a bad one is refused all the same.
            drop(list.solutions()?);
        } else {
            list.run_in_bursts(write)?;
        }
        written?;
        if listed == 0 && most != Some(0) {
            self.tell_no_solution(n);
        }
        writer.finish()?;
        Ok(Exit::Done)
    }

    fn tell_no_solution(&self, n: u32) {
        self.rules.tell_if_ruled_out(n);
        let mut message = no_solution_message(n, self.position.is_given());
        if let Some(turn) = self.symmetric {
            message += &format!(" with the symmetry of a {turn} turn");
        }
        tell(message);
    }
}
