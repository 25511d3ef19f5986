//! Reports as plain text.

use std::io::{self, Write};

use comfy_table::{CellAlignment, presets};

use super::{
    fit::{self, GUTTER},
    printout::{Block, Printout, Table},
};

/// Fits the report into `width` columns, if that is given.
pub fn write(report: &impl Printout, width: Option<usize>, out: &mut impl Write) -> io::Result<()> {
    let fitted = |block| match width {
        Some(width) => fit::block(block, width),
        None => vec![block],
    };
    report.blocks().into_iter().flat_map(fitted).try_for_each(|block| match block {
        Block::Table(table) => writeln!(out, "{}", aligned(&table)),
        Block::Facts(facts) => {
            let width = fit::names_width(&facts);
            facts.iter().try_for_each(|(name, value)| writeln!(out, "{name:width$}{value}"))
        }
        Block::Line(line) | Block::Command(line) => writeln!(out, "{line}"),
        Block::Drawing(rows) => write!(out, "{rows}"),
        Block::Gap => writeln!(out),
    })
}

/// Columns of figures are aligned to the right.
fn aligned(Table { header, rows }: &Table) -> String {
    let is_figure =
        |cell: &String| cell.chars().next().is_none_or(|first| first.is_ascii_digit() || first == '-');
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, GUTTER as u16));
        if rows.iter().all(|row| row.get(index).is_none_or(is_figure)) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
