//! The table of branches.

use queens::{Branch, Split};
use serde::Serialize;

use super::share;
use crate::output::{Block, Decimal};

#[derive(Serialize)]
#[serde(transparent)]
pub struct BranchTable {
    pub rows: Vec<BranchRow>,
    #[serde(skip)]
    pub n: u32,
    #[serde(skip)]
    pub split: Split,
}

#[derive(Serialize)]
pub struct BranchRow {
    n: u32,
    /// From 1; `None` if the board has no such row.
    pub col1: Option<u32>,
    /// Likewise, but there is no such field unless the split is at two rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub col2: Option<Option<u32>>,
    pub solutions: Decimal,
    share: f64,
    seconds: f64,
    mirrored: bool,
}

impl BranchTable {
    pub fn new(n: u32, split: Split, branches: &[Branch]) -> BranchTable {
        let total = branches.iter().map(|branch| branch.solutions).sum();
        let row = |branch: &Branch| {
            let column = |row: usize| branch.columns.get(row).map(|column| column + 1);
            BranchRow {
                n,
                col1: column(0),
                col2: (split.rows() > 1).then(|| column(1)),
                solutions: Decimal(branch.solutions),
                share: share(branch.solutions, total),
                seconds: branch.cpu.as_secs_f64(),
                mirrored: branch.mirrored,
            }
        };
        BranchTable { rows: branches.iter().map(row).collect(), n, split }
    }

    /// The names of a row's fields.
    pub fn columns(&self) -> Vec<&'static str> {
        [
            &["n", "col1", "col2"][..=self.split.rows() as usize],
            &["solutions", "share", "seconds", "mirrored"],
        ]
        .concat()
    }

    /// The solutions by the first row's queen alone.
    pub fn first_row(&self) -> Vec<u128> {
        let of_column =
            |column| self.rows.iter().filter(|row| row.col1 == Some(column)).map(|row| row.solutions.0).sum();
        (1..=self.n).map(of_column).collect()
    }

    pub fn block(&self) -> Block {
        let cells = |row: &BranchRow| {
            let columns = [row.col1].into_iter().chain(row.col2);
            let figures = [
                row.solutions.to_string(),
                format!("{:.2}%", 100.0 * row.share),
                if row.mirrored { "-".to_owned() } else { format!("{:.4}", row.seconds) },
                if row.mirrored { "yes" } else { "no" }.to_owned(),
            ];
            columns
                .map(|column| column.map_or_else(|| "-".to_owned(), |column| column.to_string()))
                .chain(figures)
                .collect()
        };
        Block::table(&self.columns()[1..], self.rows.iter().map(cells))
    }
}
