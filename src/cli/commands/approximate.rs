//! `queens approximate` estimates the number of solutions by random trials, with a 95% interval.

use std::time::Duration;

use clap::Args;
use queens::{Approximate, Approximation, MAX_APPROXIMATE_N};
use serde::Serialize;

use crate::cli::{
    args::{OutputOptions, ProgressOption, SetIfSome, ThreadsOption},
    boards::PositionOptions,
    exit::Exit,
    output::{
        Block, Printout, print,
        streams::tell,
        words::{position_size, span, two_digit_percent},
    },
    parse,
    sizes::Sizes,
    stop::Stop,
};

/// Approximate the number of solutions by random trials, for boards that are too large to count
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens approximate 100
  queens approximate 30..40 --error 0.5%
  queens approximate 50 --queen a1 --time-limit 1m
  queens approximate 64 --seed 7 --trials 100000 --format json

Each N stops at the first limit that it reaches. If none is given, those are 3s and 0.1%.
The status is 3 if the trials cannot tell.")]
pub struct ApproximateCommand {
    /// The board size from 0 to 128, or an inclusive range A..B
    #[arg(value_name = "N", value_parser = Sizes::parse_for_approximation, allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    /// Stop each N after this long, as in 30s
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    time_limit: Option<Duration>,
    /// Stop when the 95% interval reaches only this far to either side, as in 1% or 0.01
    #[arg(long, value_name = "SHARE", value_parser = parse_share, allow_negative_numbers = true)]
    error: Option<f64>,
    /// Stop after this many trials
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..), allow_negative_numbers = true)]
    trials: Option<u64>,
    /// Make the trials with this seed; as many trials then give the same result on any number of threads
    /// [default: a random one, which is reported]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    threads: ThreadsOption,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    progress: ProgressOption,
    #[command(flatten)]
    position: PositionOptions,
}

/// Parses a share such as `0.01` or `1%`. The library says which are allowed.
fn parse_share(text: &str) -> Result<f64, &'static str> {
    let share = match text.trim().strip_suffix('%') {
        Some(percent) => percent.trim_end().parse().map(|percent: f64| percent / 100.0),
        None => text.trim().parse(),
    };
    share.map_err(|_| "give a share of the estimate, such as 1% or 0.01")
}

impl ApproximateCommand {
    /// Approximates each size in turn. If one fails or is stopped, the results before it are still printed.
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Exit> {
        if let Some(sizes) = &self.sizes
            && self.position.is_given()
        {
            sizes.require_single("a position")?;
        }
        let (n, position) = self.position.read(self.sizes.as_ref().map(Sizes::largest), MAX_APPROXIMATE_N)?;
        let sizes = self.sizes.clone().unwrap_or(Sizes::one(n));

        let mut progress = self.progress.start(self.output.quiet);
        let mut results = Vec::new();
        let outcome = sizes.range.clone().try_for_each(|n| {
            let request = Approximate::new(n)
                .set_if_some(position.clone(), Approximate::position)
                .set_if_some(self.time_limit, Approximate::time_limit)
                .set_if_some(self.error, Approximate::error)
                .set_if_some(self.trials, Approximate::trials)
                .set_if_some(self.seed, Approximate::seed)
                .set_if_some(self.threads.threads, Approximate::threads)
                .cancel(stop.cancel_flag());
            let found = progress.watch(format!("N = {n}"), |observe| request.run_with(observe))?;
            if let Some(interval) = found.interval {
                self.output.print_answer_if_quiet(&sizes, n, interval);
            }
            self.tell_notes(&found);
            results.push(found);
            anyhow::Ok(())
        });

        if !self.output.quiet && !results.is_empty() {
            print(&ApproximateReport { results: &results }, self.output.format);
        }
        outcome?;
        Ok(if results.iter().all(|found| found.interval.is_some()) { Exit::Done } else { Exit::Incomplete })
    }

    /// Tells the user on stderr if there is no interval, or a wider one than was asked for.
    fn tell_notes(&self, found: &Approximation) {
        if let Some(doubt) = found.doubt() {
            tell(format_args!("incomplete: cannot tell for N = {}: {doubt}", found.n));
        } else if self.error.zip(found.interval).is_some_and(|(asked, interval)| interval.error > asked) {
            tell(format_args!("note: N = {} stopped before its error was as small as asked", found.n));
        }
    }
}

/// The report of `queens approximate`.
#[derive(Serialize)]
struct ApproximateReport<'a> {
    /// A row for each board size. There is at least one.
    results: &'a [Approximation],
}

impl Printout for ApproximateReport<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let mut blocks = vec![Block::headed(self.results.iter().map(cells))];
        // A position is for one size, so only the first result can have one.
        let Approximation { given_queens, blocked_squares, .. } = self.results[0];
        if given_queens + blocked_squares > 0 {
            blocks.push(Block::Line(format!(
                "The position has {}.",
                position_size(given_queens, blocked_squares)
            )));
        }
        blocks.push(Block::Line("These are estimates from random trials, and not counts.".to_owned()));
        blocks
    }
}

/// Returns the cells of one row of the table for people, each with its heading.
fn cells(found: &Approximation) -> Vec<(&'static str, String)> {
    let [estimate, range, error] = match found.interval {
        Some(interval) => [interval.to_string(), interval.range_text(), two_digit_percent(interval.error)],
        None => ["cannot tell", "-", "-"].map(str::to_owned),
    };
    let published = match (found.published(), found.holds_published()) {
        (Some(published), Some(holds)) => {
            format!(
                "{} the interval ({})",
                if holds { "in" } else { "outside" },
                published.described_source()
            )
        }
        (Some(published), None) => format!("{} ({})", published.value, published.described_source()),
        (None, _) => "none".to_owned(),
    };
    vec![
        ("N", found.n.to_string()),
        ("estimate", estimate),
        ("95% interval", range),
        ("error", error),
        ("trials", found.trials.to_string()),
        ("seed", found.seed.to_string()),
        ("wall", span(found.wall.as_secs_f64())),
        ("published", published),
    ]
}
