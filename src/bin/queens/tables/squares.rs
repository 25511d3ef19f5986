//! The table of squares.

use queens::Squares;
use serde::Serialize;

use super::share;
use crate::output::{Block, Decimal};

#[derive(Serialize)]
#[serde(transparent)]
pub struct SquareTable {
    /// Row by row from the top.
    pub rows: Vec<SquareRow>,
    #[serde(skip)]
    pub n: u32,
}

#[derive(Serialize)]
pub struct SquareRow {
    n: u32,
    /// Both from 1.
    pub row: u32,
    pub col: u32,
    pub solutions: Decimal,
    share: f64,
}

impl SquareTable {
    pub const COLUMNS: [&str; 5] = ["n", "row", "col", "solutions", "share"];

    pub fn new(squares: &Squares) -> SquareTable {
        let n = squares.rows().len() as u32;
        let rows = (1..).zip(squares.rows()).flat_map(|(row, counts)| {
            let total = counts.iter().sum();
            (1..).zip(counts).map(move |(col, &count)| SquareRow {
                n,
                row,
                col,
                solutions: Decimal(count),
                share: share(count, total),
            })
        });
        SquareTable { rows: rows.collect(), n }
    }

    pub fn first_row(&self) -> Vec<u128> {
        self.rows.iter().take(self.n as usize).map(|square| square.solutions.0).collect()
    }

    /// A grid, as the board lies.
    pub fn block(&self) -> Block {
        let header: Vec<String> =
            ["row\\col".to_owned()].into_iter().chain((1..=self.n).map(|col| col.to_string())).collect();
        let cells = |squares: &[SquareRow]| {
            [squares[0].row.to_string()]
                .into_iter()
                .chain(squares.iter().map(|square| square.solutions.to_string()))
                .collect()
        };
        Block::table(&header, self.rows.chunk_by(|a, b| a.row == b.row).map(cells))
    }
}
