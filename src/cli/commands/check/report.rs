//! The report of `queens check`. There may be millions of boards, so they are read again as their
//! rows are written.

use std::io;

use queens::{
    Board, Solution, Variant,
    notation::{Document, draw_attacks},
};
use serde::{Serialize, Serializer};

use super::all::Coverage;
use crate::cli::output::{Block, Printout, Rows};

/// Boards that have been read once without an error, and how their queens attack.
#[derive(Clone, Copy)]
pub struct Checking<'a> {
    pub document: &'a Document<'a>,
    pub variant: Variant,
}

#[derive(Serialize)]
pub struct CheckReport<'a> {
    passed: bool,
    #[serde(serialize_with = "serialize_results")]
    results: Checking<'a>,
    /// Null without `--all`.
    holds_all: Option<bool>,
    repeated_solution: Option<String>,
    missing_solution: Option<String>,
    variant: Variant,
    #[serde(skip)]
    draws: bool,
    #[serde(skip)]
    sentences: Vec<String>,
}

impl<'a> CheckReport<'a> {
    pub fn new(passed: bool, checking: Checking<'a>, draws: bool, coverage: Option<&Coverage>) -> Self {
        CheckReport {
            passed,
            results: checking,
            variant: checking.variant,
            holds_all: coverage.map(Coverage::is_exact),
            repeated_solution: coverage.and_then(|coverage| Some(coverage.repeated.as_ref()?.0.to_string())),
            missing_solution: coverage
                .and_then(|coverage| coverage.missing.as_ref().map(Solution::to_string)),
            draws,
            sentences: coverage.map(Coverage::sentences).unwrap_or_default(),
        }
    }
}

#[derive(Serialize)]
struct Checked<Attacks> {
    board: u64,
    n: u32,
    is_solution: bool,
    missing: u32,
    attacks: Attacks,
}

fn numbered<'a>(Checking { document, variant }: Checking<'a>) -> impl Iterator<Item = (u64, Board)> + 'a {
    (1..).zip(
        document
            .boards()
            .map(move |board| board.expect("boards that were read before").with_variant(variant)),
    )
}

/// `list` puts a board's attacking pairs into the form that the format needs.
fn checked<'a, Attacks: 'a>(
    checking: Checking<'a>,
    list: fn(Vec<[String; 2]>) -> Attacks,
) -> impl Iterator<Item = Checked<Attacks>> + 'a {
    numbered(checking).map(move |(number, board)| {
        let verdict = board.check();
        let pairs = verdict.attacks.iter().map(|&(a, b)| [a, b].map(|square| square.algebraic(verdict.n)));
        Checked {
            board: number,
            n: verdict.n,
            is_solution: verdict.is_solution(),
            missing: verdict.missing,
            attacks: list(pairs.collect()),
        }
    })
}

fn serialize_results<S: Serializer>(checking: &Checking, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(checked(*checking, |pairs| pairs))
}

impl Printout for CheckReport<'_> {
    const IS_LONG: bool = true;

    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let of_board = |(number, board): (u64, Board)| {
            let verdict = board.check();
            let too_large = || Block::Line("It is too large to draw.".to_owned());
            let drawing = self.draws.then(|| draw_attacks(&board).map_or_else(too_large, Block::Drawing));
            [Block::Line(format!("board {number}: {verdict}"))].into_iter().chain(drawing)
        };
        numbered(self.results).flat_map(of_board).chain(self.sentences.iter().cloned().map(Block::Line))
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(checked(self.results, |pairs| {
            pairs.iter().map(|pair| pair.join("-")).collect::<Vec<_>>().join(" ")
        }))
    }
}
