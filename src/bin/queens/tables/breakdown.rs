//! A total broken down, by branches or by squares.

use std::io;

use serde::Serialize;

use super::{branches::BranchTable, squares::SquareTable, totals::TableFields};
use crate::output::{Block, Rows};

/// In JSON it is one field, named for its kind.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Breakdown {
    Branches(BranchTable),
    Squares(SquareTable),
}

impl Breakdown {
    pub fn first_row(&self) -> Vec<u128> {
        match self {
            Breakdown::Branches(table) => table.first_row(),
            Breakdown::Squares(table) => table.first_row(),
        }
    }

    pub fn blocks(&self, total: u128, compared: &TableFields) -> Vec<Block> {
        let (table, remark) = match self {
            Breakdown::Branches(table) => (table.block(), ""),
            Breakdown::Squares(table) => (table.block(), ", in every row and every column"),
        };
        [table, Block::Line(format!("Total: {total}{remark}"))]
            .into_iter()
            .chain(compared.line("First row"))
            .chain([Block::Gap])
            .collect()
    }

    /// A position may allow no branch at all, and its CSV still needs a header.
    pub fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        match self {
            Breakdown::Branches(table) => rows.columns(&table.columns()).and_then(|()| rows.add(&table.rows)),
            Breakdown::Squares(table) => {
                rows.columns(&SquareTable::COLUMNS).and_then(|()| rows.add(&table.rows))
            }
        }
    }
}
