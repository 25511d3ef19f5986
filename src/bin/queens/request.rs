//! The options that say what to count, which `count` and `estimate` share.

use std::path::PathBuf;

use anyhow::bail;
use clap::Args;
use queens::{Board, Count, Devices, Kernel, MAX_POSITION_N, Method, Shard, Split, Square, Variant};

use crate::{
    args::{self, Algorithm, Maybe, Rules, Setup, Sizes, Threads},
    boards::Position,
};

#[derive(Args, Debug)]
pub struct Request {
    /// The board size from 0 to 32, or an inclusive range A..B; up to 64 for a position
    #[arg(value_name = "N", value_parser = args::position_sizes, allow_negative_numbers = true)]
    sizes: Option<Sizes>,
    #[command(flatten)]
    pub rules: Rules,
    #[command(flatten)]
    pub algorithm: Algorithm,
    #[command(flatten)]
    threads: Threads,
    /// Print a count for each branch, which is a way to place the queens of the first one or two rows.
    /// --split only divides the work that way, and prints the total
    #[arg(long, value_name = "1|2", value_parser = args::split, group = "table", help_heading = "Other counts")]
    pub branches: Option<Split>,
    /// Count, for each square, the solutions with a queen on it
    #[arg(long, group = "table", help_heading = "Other counts")]
    pub squares: bool,
    /// Also count the solutions that are distinct under the eight symmetries
    #[arg(long, group = "table", help_heading = "Other counts")]
    pub unique: bool,
    /// Count only the solutions that a half turn and a quarter turn leave unchanged, which is far quicker
    #[arg(long, group = "table", conflicts_with_all = ["checkpoint", "split", "method", "kernel", "devices"], help_heading = "Other counts")]
    pub symmetric: bool,
    /// Count the nodes at each level of the plain row-by-row tree
    #[arg(long, group = "table", help_heading = "Other counts")]
    pub levels: bool,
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
    #[arg(long, value_name = "I/K[:tiles]", requires = "checkpoint", help_heading = "Long counts")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    position: Position,
}

fn row_set(text: &str) -> Result<u32, String> {
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let mask = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    mask.ok_or_else(|| "a row set is a hexadecimal mask of at most 32 rows, as in 0x1b99".to_owned())
}

impl Request {
    /// The sizes to count, and the position if there is one.
    pub fn boards(&self) -> anyhow::Result<(Sizes, Option<Board>)> {
        if self.unique {
            self.rules.variant.check_has_classes()?;
        }
        let for_one_board = [
            (self.position.is_given(), "a position"),
            (self.checkpoint.is_some(), "a checkpoint"),
            (self.rowset.is_some(), "a row set"),
        ];
        let n = match (&self.sizes, for_one_board.iter().find(|(given, _)| *given)) {
            (Some(sizes), None) => return Ok((sizes.clone(), None)),
            (Some(sizes), Some((_, what))) => Some(sizes.single(what)?),
            (None, _) => None,
        };
        let (n, position) = self.position.read(n, MAX_POSITION_N)?;
        if self.unique && position.is_some() {
            bail!("--unique counts symmetry classes of the empty board, not of a position");
        }
        Ok((Sizes::one(n), position))
    }

    /// Those that it reads or keeps.
    pub fn files(&self) -> Vec<PathBuf> {
        self.checkpoint.iter().chain(&self.position.board).cloned().collect()
    }

    /// The options that give `count` this request again, apart from its size, threads and files.
    pub fn options(&self, position: Option<&Board>) -> Vec<String> {
        let Algorithm { method, kernel, setup: Setup { on, split, memory } } = &self.algorithm;
        let squares = |of: fn(&Board) -> &[Square]| {
            let board = position.filter(|board| !of(board).is_empty())?;
            Some(of(board).iter().map(|square| square.algebraic(board.n())).collect::<Vec<_>>().join(","))
        };
        let options = [
            ("--variant", (self.rules.variant != Variant::Plain).then(|| self.rules.variant.to_string())),
            ("--method", (*method != Method::Auto).then(|| method.to_string())),
            ("--kernel", (*kernel != Kernel::Auto).then(|| kernel.to_string())),
            // A scheduler gives a job its own GPUs, whose numbers are not this machine's.
            ("--device", (on.devices != Devices::Cpu).then(|| Devices::Gpus.to_string())),
            ("--split", split.map(|split| split.rows().to_string())),
            ("--memory", memory.map(|bytes| bytes.to_string())),
            ("--branches", self.branches.map(|split| split.rows().to_string())),
            ("--queen", squares(Board::queens)),
            ("--block", squares(Board::blocked)),
        ];
        let valued =
            options.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).flatten();
        valued.chain(self.squares.then(|| "--squares".to_owned())).collect()
    }

    pub fn count(&self, n: u32, position: Option<Board>) -> Count {
        let count = self.algorithm.count(n).variant(self.rules.variant);
        (if self.squares { count.squares() } else { count })
            .maybe(self.threads.threads, Count::threads)
            .maybe(self.branches, Count::branches)
            .maybe(self.rowset, Count::row_set)
            .maybe(self.checkpoint.clone(), Count::checkpoint)
            .maybe(self.shard, Count::shard)
            .maybe(position, Count::position)
    }
}
