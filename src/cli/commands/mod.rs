//! The program's subcommands, each in a module of its own.
//!
//! A subcommand is a struct of its arguments with a method `run`. Clap makes the help text from the doc
//! comments of those structs and their fields, so they are written for users, and notes on the code are in
//! `//` comments.

mod approximate;
mod audit;
mod bench;
mod check;
mod compare;
mod count;
mod cross_check;
mod estimate;
mod info;
mod list;
mod manual;
mod merge;
mod sbatch;
mod solve;
mod status;
mod stress;
mod trace;
mod verify;

use clap::{Parser, Subcommand};

use crate::cli::{exit::Exit, stop::Stop};

/// Counts the ways to put N non-attacking queens on an N x N board
#[derive(Debug, Parser)]
#[command(
    name = "queens",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  queens count 20                 Count, on every core
  queens list 8 --limit 3         Draw the first solutions
  queens bench                    Measure how this CPU scales

Exit status: 0 done, 1 a check failed, 2 bad usage or input, 3 incomplete."
)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

// The help lists the subcommands in this order.
#[derive(Debug, Subcommand)]
enum Command {
    Count(count::CountCommand),
    Approximate(approximate::ApproximateCommand),
    Estimate(estimate::EstimateCommand),
    Sbatch(sbatch::SbatchCommand),
    Status(status::StatusCommand),
    Merge(merge::MergeCommand),
    Audit(audit::AuditCommand),
    Verify(verify::VerifyCommand),
    Bench(bench::BenchCommand),
    Compare(compare::CompareCommand),
    Stress(stress::StressCommand),
    List(list::ListCommand),
    Solve(solve::SolveCommand),
    Check(check::CheckCommand),
    Trace(trace::TraceCommand),
    Info(info::InfoCommand),
    Completions(manual::CompletionsCommand),
    Man(manual::ManCommand),
}

impl Cli {
    /// Runs the chosen subcommand. Those that get `stop` wind down by themselves on a signal, and the others
    /// are ended at once.
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Exit> {
        match &self.command {
            Command::Count(command) => command.run(stop),
            Command::Approximate(command) => command.run(stop),
            Command::Estimate(command) => command.run(stop),
            Command::Sbatch(command) => command.run(),
            Command::Status(command) => command.run(),
            Command::Merge(command) => command.run(),
            Command::Audit(command) => command.run(stop),
            Command::Verify(command) => command.run(stop),
            Command::Bench(command) => command.run(stop),
            Command::Compare(command) => command.run(),
            Command::Stress(command) => command.run(stop),
            Command::List(command) => command.run(),
            Command::Solve(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::Trace(command) => command.run(),
            Command::Info(command) => command.run(),
            Command::Completions(command) => command.run(),
            Command::Man(command) => command.run(),
        }
    }
}
