//! The options that say what to count, which `count` and `estimate` share.

use std::path::PathBuf;

use anyhow::bail;
use clap::Args;
use queens::{
    Board, Cancel, Count, Devices, Goal, Kernel, MAX_POSITION_N, Method, Setup, Shard, Split, Turn, Variant,
};

use crate::cli::{
    args::{self, Maybe, Shaping, Sizes, Threads, VariantChoice, choice},
    boards::PositionOptions,
};

#[derive(Args, Debug)]
pub struct CountOptions {
    /// The board size from 0 to 32, or an inclusive range A..B; up to 64 for a position, 44 for half turns and 80 for quarter turns
    #[arg(value_name = "N", value_parser = args::count_sizes, allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    #[command(flatten)]
    pub rules: VariantChoice,
    /// How to count; auto is the fastest that fits the request
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = choice::<Method>())]
    pub method: Method,
    /// The instruction set; auto is the widest that this CPU has
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = choice::<Kernel>())]
    kernel: Kernel,
    #[command(flatten)]
    shaping: Shaping,
    #[command(flatten)]
    threads: Threads,
    /// Print a count for each branch, which is a way to place the queens of the first one or two rows.
    /// --split only divides the work that way, and prints the total
    #[arg(long, value_name = "1|2", value_parser = args::split, group = "table", help_heading = "Other counts")]
    branches: Option<Split>,
    /// Count, for each square, the solutions with a queen on it
    #[arg(long, group = "table", help_heading = "Other counts")]
    squares: bool,
    /// Also count the solutions that are distinct under the eight symmetries
    #[arg(long, group = "table", help_heading = "Other counts")]
    unique: bool,
    /// Count only the solutions that a half turn or a quarter turn leaves unchanged, which is far quicker; without a value, both
    #[arg(long, value_name = "half|quarter", value_parser = turn_or_sizes, group = "table", help_heading = "Other counts")]
    symmetric: Option<Option<AfterSymmetric>>,
    /// Count the nodes at each level of the plain row-by-row tree
    #[arg(long, group = "table", help_heading = "Other counts")]
    levels: bool,
    /// Count one row set: the solutions whose white queens are in exactly these rows, with bit 0 the top
    /// row. White queens are those on squares of the top left corner's colour. The parity method adds up
    /// all the row sets
    #[arg(long, value_name = "0xMASK", value_parser = row_set, group = "table", help_heading = "Other counts")]
    rowset: Option<u32>,
    /// Save each finished unit in FILE, and resume from it
    #[arg(long, value_name = "FILE", help_heading = "Long counts")]
    pub checkpoint: Option<PathBuf>,
    /// Count only shard I of K, with I from 0; `queens merge` adds the shards up. With :tiles, each
    /// shard owns whole tiles, which keeps a GPU from waiting for plans
    #[arg(long, value_name = "I/K[:tiles]", help_heading = "Long counts")]
    pub shard: Option<Shard>,
    /// Leave out the units that this checkpoint holds, and deal the rest to the shards; repeat it for more
    #[arg(long, value_name = "FILE", help_heading = "Long counts")]
    pub skip: Vec<PathBuf>,
    #[command(flatten)]
    position: PositionOptions,
}

/// The value is optional, so the word after the flag may be N instead.
#[derive(Clone, Debug)]
enum AfterSymmetric {
    Turn(Turn),
    Sizes(Sizes),
}

fn turn_or_sizes(text: &str) -> Result<AfterSymmetric, String> {
    match text.starts_with(|first: char| first.is_ascii_digit()) {
        true => args::count_sizes(text).map(AfterSymmetric::Sizes),
        false => text.parse().map(AfterSymmetric::Turn).map_err(|error| error.to_string()),
    }
}

fn row_set(text: &str) -> Result<u32, String> {
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let mask = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    mask.ok_or_else(|| "a row set is a hexadecimal mask of at most 32 rows, as in 0x1b99".to_owned())
}

impl CountOptions {
    /// The sizes to count, and the position if there is one.
    pub fn boards(&self) -> anyhow::Result<(Sizes, Option<Board>)> {
        let sizes = match (&self.sizes, &self.symmetric) {
            (Some(_), Some(Some(AfterSymmetric::Sizes(_)))) => {
                bail!("--symmetric takes half or quarter, and no number")
            }
            (None, Some(Some(AfterSymmetric::Sizes(sizes)))) => Some(sizes),
            (sizes, _) => sizes.as_ref(),
        };
        let for_one_board = [
            (self.position.is_given(), "a position"),
            (self.checkpoint.is_some() || !self.skip.is_empty(), "a checkpoint"),
            (self.shard.is_some(), "a shard"),
            (self.rowset.is_some(), "a row set"),
        ];
        if let Some((sizes, (_, what))) = sizes.zip(for_one_board.iter().find(|(given, _)| *given)) {
            sizes.single(what)?;
        }
        let (n, position) = self.position.read(sizes.map(Sizes::largest), MAX_POSITION_N)?;
        Ok((sizes.cloned().unwrap_or(Sizes::one(n)), position))
    }

    pub fn goal(&self) -> Goal {
        let symmetric = match self.symmetric {
            Some(Some(AfterSymmetric::Turn(turn))) => Goal::Turn(turn),
            _ => Goal::Symmetric,
        };
        let flags = [
            (self.squares, Goal::Squares),
            (self.unique, Goal::Unique),
            (self.symmetric.is_some(), symmetric),
            (self.levels, Goal::Levels),
        ];
        let flagged = flags.into_iter().find_map(|(is_given, goal)| is_given.then_some(goal));
        flagged.or(self.branches.map(Goal::Branches)).or(self.rowset.map(Goal::RowSet)).unwrap_or_default()
    }

    /// Those that it reads or keeps.
    pub fn files(&self) -> Vec<PathBuf> {
        self.checkpoint.iter().chain(&self.skip).chain(&self.position.board).cloned().collect()
    }

    /// The options that give `count` this request again, apart from its size, threads and files.
    pub fn options(&self, position: Option<&Board>) -> Vec<String> {
        let (Shaping { on, split, memory }, variant) = (&self.shaping, self.rules.variant);
        let squares = |of: fn(&Board) -> &[_]| {
            position.map(|board| board.names(of(board))).filter(|names| !names.is_empty())
        };
        let options = [
            ("--variant", (variant != Variant::Plain).then(|| variant.to_string())),
            ("--method", (self.method != Method::Auto).then(|| self.method.to_string())),
            ("--kernel", (self.kernel != Kernel::Auto).then(|| self.kernel.to_string())),
            // A scheduler gives a job its own GPUs, whose numbers are not this machine's.
            ("--device", (on.devices != Devices::Cpu).then(|| Devices::Gpus.to_string())),
            ("--symmetric", if let Goal::Turn(turn) = self.goal() { Some(turn.to_string()) } else { None }),
            ("--split", split.map(|split| split.rows().to_string())),
            ("--memory", memory.map(|bytes| bytes.to_string())),
            ("--queen", squares(Board::queens)),
            ("--block", squares(Board::blocked)),
        ];
        let valued =
            options.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).flatten();
        valued.chain(self.merge_options()).collect()
    }

    /// Those of them that `merge` needs too.
    pub fn merge_options(&self) -> Vec<String> {
        match self.goal() {
            Goal::Branches(split) => vec!["--branches".to_owned(), split.rows().to_string()],
            Goal::Squares => vec!["--squares".to_owned()],
            Goal::Unique => vec!["--unique".to_owned()],
            _ => Vec::new(),
        }
    }

    pub fn count(&self, n: u32, position: Option<Board>, cancel: Cancel) -> Count {
        let setup = Setup { kernel: self.kernel, threads: self.threads.threads, cancel, ..Setup::default() };
        let count =
            self.shaping.count(n, setup).goal(self.goal()).variant(self.rules.variant).method(self.method);
        self.skip
            .iter()
            .fold(count, Count::skip)
            .maybe(self.checkpoint.clone(), Count::checkpoint)
            .maybe(self.shard, Count::shard)
            .maybe(position, Count::position)
    }
}
