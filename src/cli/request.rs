//! The options that say what to count and how, which `count` and `estimate` share.
//!
//! [`CountOptions`] turns them into the library's [`Count`], which decides what combines with what. It can
//! also turn them back into arguments, for the commands that the program suggests. The doc comment of each
//! option's field is its help text, and docs/command-line.md defines the terms.

use std::path::PathBuf;

use clap::Args;
use queens::{
    Board, Cancel, Count, Devices, Goal, Kernel, MAX_POSITION_N, Method, Setup, Shard, Split, Turn, Variant,
};

use crate::cli::{
    args::{SetIfSome, ThreadsOption, VariantOption, WorkOptions},
    boards::PositionOptions,
    parse,
    sizes::Sizes,
};

/// The options of a count. Those in the group "table" each choose a [`Goal`], so they exclude each other.
#[derive(Args, Debug)]
pub struct CountOptions {
    /// The board size from 0 to 32, or an inclusive range A..B; up to 64 with given queens or blocked
    /// squares, 35 on a torus, 44 with --symmetric half, and 80 with --symmetric quarter
    #[arg(value_name = "N", value_parser = Sizes::parse_for_count, allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    #[command(flatten)]
    pub rules: VariantOption,
    /// How to count; auto is normally the fastest that fits the request
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = parse::choice::<Method>())]
    method: Method,
    /// The instruction set; auto is the widest that this CPU has
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = parse::choice::<Kernel>())]
    kernel: Kernel,
    #[command(flatten)]
    work: WorkOptions,
    #[command(flatten)]
    threads: ThreadsOption,
    /// Print a count for each branch, which is a way to place the queens of the first one or two rows.
    /// --split only divides the work that way, and prints the total
    #[arg(long, value_name = "1|2", value_parser = parse::split)]
    #[arg(group = "table", help_heading = "Other counts")]
    branches: Option<Split>,
    /// Count, for each square, the solutions with a queen on it
    #[arg(long, group = "table", help_heading = "Other counts")]
    squares: bool,
    /// Also count the solutions that are distinct under the eight symmetries
    #[arg(long, group = "table", help_heading = "Other counts")]
    unique: bool,
    // The flag without a value is `Some(None)`.
    /// Count only the solutions that a half turn or a quarter turn leaves unchanged, which is far quicker;
    /// without a value, both
    #[arg(long, value_name = "half|quarter", group = "table", help_heading = "Other counts")]
    symmetric: Option<Option<Turn>>,
    /// Count the nodes at each level of the plain row-by-row tree
    #[arg(long, group = "table", help_heading = "Other counts")]
    levels: bool,
    /// Count one row set: the solutions whose white queens are in exactly these rows, with bit 0 the top
    /// row. White queens are those on squares of the top left corner's colour. The parity method adds up
    /// all the row sets
    #[arg(long, value_name = "0xMASK", value_parser = parse_row_set)]
    #[arg(group = "table", help_heading = "Other counts")]
    rowset: Option<u32>,
    /// Save each finished unit of work in FILE, and resume from it
    #[arg(long, value_name = "FILE", help_heading = "Long counts")]
    pub checkpoint: Option<PathBuf>,
    /// Count only shard I of K, with I from 0; `queens merge` adds the shards up. Add :tiles on GPUs: it
    /// keeps together the units that share their preparation
    #[arg(long, value_name = "I/K[:tiles]", help_heading = "Long counts")]
    pub shard: Option<Shard>,
    /// Leave out the units that the checkpoint FILE holds, and deal the rest to the shards; give it once for
    /// each file
    #[arg(long, value_name = "FILE", help_heading = "Long counts")]
    pub skip: Vec<PathBuf>,
    #[command(flatten)]
    position: PositionOptions,
}

/// Parses a mask of rows, in hexadecimal after `0x`.
fn parse_row_set(text: &str) -> Result<u32, String> {
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let mask = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    mask.ok_or_else(|| "a row set is a hexadecimal mask of at most 32 rows, as in 0x1b99".to_owned())
}

impl CountOptions {
    /// Returns the sizes to count, and the position if there is one. This reads any file that `--board`
    /// names.
    pub fn read_boards(&self) -> anyhow::Result<(Sizes, Option<Board>)> {
        if let Some(sizes) = &self.sizes
            && let Some(what) = self.what_needs_one_size()
        {
            sizes.require_single(what)?;
        }
        let (n, position) = self.position.read(self.sizes.as_ref().map(Sizes::largest), MAX_POSITION_N)?;
        Ok((self.sizes.clone().unwrap_or(Sizes::one(n)), position))
    }

    /// Names something in the options that makes no sense for a range of sizes, if there is any.
    fn what_needs_one_size(&self) -> Option<&'static str> {
        if self.position.is_given() {
            Some("a position")
        } else if self.checkpoint.is_some() || !self.skip.is_empty() {
            Some("a checkpoint")
        } else if self.shard.is_some() {
            Some("a shard")
        } else if self.rowset.is_some() {
            Some("a row set")
        } else {
            None
        }
    }

    /// Returns what is to be counted.
    pub fn goal(&self) -> Goal {
        if self.squares {
            Goal::Squares
        } else if self.unique {
            Goal::Unique
        } else if let Some(turn) = self.symmetric {
            turn.map_or(Goal::Symmetric, Goal::Turn)
        } else if self.levels {
            Goal::Levels
        } else if let Some(split) = self.branches {
            Goal::Branches(split)
        } else if let Some(rows) = self.rowset {
            Goal::RowSet(rows)
        } else {
            Goal::Solutions
        }
    }

    /// Returns the files that the count reads or keeps, which no output may replace.
    pub fn files(&self) -> Vec<PathBuf> {
        self.checkpoint.iter().chain(&self.skip).chain(&self.position.board).cloned().collect()
    }

    /// Returns the request for the board of size `n`, or for the `position` on it. Raising `cancel` stops it.
    pub fn to_count(&self, n: u32, position: Option<Board>, cancel: Cancel) -> Count {
        let setup = Setup { kernel: self.kernel, threads: self.threads.threads, cancel, ..Setup::default() };
        let mut count =
            self.work.to_count(n, setup).goal(self.goal()).variant(self.rules.variant).method(self.method);
        for file in &self.skip {
            count = count.skip(file);
        }
        count
            .set_if_some(self.checkpoint.clone(), Count::checkpoint)
            .set_if_some(self.shard, Count::shard)
            .set_if_some(position, Count::position)
    }

    /// Returns the arguments with which a Slurm job asks `queens count` for the same thing. They leave out
    /// the size, the threads, the shard and the files, which the job's script supplies. The goals that cannot
    /// have shards, such as `--levels`, have been refused before this is called.
    pub fn job_arguments(&self, position: Option<&Board>) -> Vec<String> {
        let mut arguments = Vec::new();
        let mut add = |flag: &str, value: String| arguments.extend([flag.to_owned(), value]);
        if self.rules.variant != Variant::Plain {
            add("--variant", self.rules.variant.to_string());
        }
        if self.method != Method::Auto {
            add("--method", self.method.to_string());
        }
        if self.kernel != Kernel::Auto {
            add("--kernel", self.kernel.to_string());
        }
        if self.work.device.devices != Devices::Cpu {
            // A scheduler gives a job its own GPUs, whose numbers are not this machine's.
            add("--device", Devices::Gpus.to_string());
        }
        if let Goal::Turn(turn) = self.goal() {
            add("--symmetric", turn.to_string());
        }
        if let Some(split) = self.work.split {
            add("--split", split.rows().to_string());
        }
        if let Some(bytes) = self.work.memory {
            add("--memory", bytes.to_string());
        }
        if let Some(board) = position {
            for (flag, squares) in [("--queen", board.queens()), ("--block", board.blocked())] {
                if !squares.is_empty() {
                    add(flag, board.names(squares));
                }
            }
        }
        // `count` names its other goals by the same flags as `merge`.
        arguments.extend(self.merge_arguments());
        arguments
    }

    /// Returns the arguments that `queens merge` needs in order to give this goal from the shards'
    /// checkpoints.
    pub fn merge_arguments(&self) -> Vec<String> {
        match self.goal() {
            Goal::Branches(split) => vec!["--branches".to_owned(), split.rows().to_string()],
            Goal::Squares => vec!["--squares".to_owned()],
            Goal::Unique => vec!["--unique".to_owned()],
            _ => Vec::new(),
        }
    }
}
