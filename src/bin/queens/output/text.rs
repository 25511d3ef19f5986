//! Reports as plain text.

use std::io::{self, Write};

use comfy_table::{CellAlignment, presets};

use super::report::{Block, Report, Table};

pub fn write(report: &impl Report, out: &mut impl Write) -> io::Result<()> {
    report.blocks().into_iter().try_for_each(|block| match block {
        Block::Table(table) => writeln!(out, "{}", aligned(&table)),
        Block::Facts(facts) => {
            let width = facts.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
            facts.iter().try_for_each(|(name, value)| writeln!(out, "{name:width$}  {value}"))
        }
        Block::Line(line) => writeln!(out, "{line}"),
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
        column.set_padding((0, 2));
        if rows.iter().all(|row| row.get(index).is_none_or(is_figure)) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
