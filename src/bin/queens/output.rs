//! Figures as tables, CSV and JSON.

use std::{
    fmt::Display,
    io::{self, Write},
};

use comfy_table::{CellAlignment, Table, presets};
use serde_json::Value;

use crate::args::Format;

/// Writes a line to stderr. If that is closed there is no one to tell.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Writes a line to stdout.
pub fn say(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// The same figures in each format.
pub struct Figures {
    pub table: String,
    pub json: Value,
    /// Flat objects, each a row of the CSV.
    pub rows: Vec<Value>,
}

impl Figures {
    pub fn print(&self, format: Format) -> io::Result<()> {
        match format {
            Format::Table => say(&self.table),
            Format::Json => say(format_args!("{:#}", self.json)),
            Format::Csv => io::stdout().write_all(&csv(&self.rows)?),
        }
    }
}

/// The fields of two objects in one.
pub fn joined(mut first: Value, second: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut first, second) {
        fields.extend(more);
    }
    first
}

/// A header from the first row's keys, then the rows. One of only nulls just lends its keys.
pub fn csv(rows: &[Value]) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let rows: Vec<_> = rows.iter().filter_map(Value::as_object).collect();
    if let Some(first) = rows.first() {
        writer.write_record(first.keys())?;
    }
    for row in rows.iter().filter(|row| !row.values().all(Value::is_null)) {
        writer.write_record(row.values().map(|value| match value {
            Value::Null => String::new(),
            // A spreadsheet would run such text as a formula.
            Value::String(text)
                if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) =>
            {
                format!("'{text}")
            }
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }))?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// A table whose columns of figures are aligned to the right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().collect();
    let is_figure =
        |cell: &String| cell.chars().next().is_none_or(|first| first.is_ascii_digit() || first == '-');
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(&rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if rows.iter().all(|row| row.get(index).is_none_or(is_figure)) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Names and values, one to a line.
pub fn facts(facts: &[(&str, String)]) -> String {
    let width = facts.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    facts.iter().map(|(name, value)| format!("{name:width$}  {value}")).collect::<Vec<_>>().join("\n")
}

/// Seconds in the largest unit that suits them.
pub fn span(seconds: f64) -> String {
    const UNITS: [(f64, &str); 4] =
        [(365.25 * 86_400.0, "years"), (86_400.0, "days"), (3600.0, "h"), (60.0, "min")];
    match UNITS.iter().find(|(unit, _)| seconds >= 2.0 * unit) {
        Some((unit, name)) => format!("{:.1} {name}", seconds / unit),
        None if seconds.fract() == 0.0 => format!("{seconds} s"),
        None => format!("{seconds:.3} s"),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes.div_ceil(1 << 20))
}

/// Rising numbers in the form `0,3-5`, as Slurm and taskset take them.
pub fn runs_of(numbers: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(",")
}

/// The command that started this process, quoted for a shell.
pub fn command_line() -> String {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    format!("queens {}", shell_words::join(arguments))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_joined() {
        assert_eq!(runs_of(&[0, 3, 4, 5, 7, 8]), "0,3-5,7-8");
    }

    #[test]
    fn spans_take_a_fitting_unit() {
        assert_eq!(
            [0.25, 90.0, 150.0, 9000.0, 1e6].map(span),
            ["0.250 s", "90 s", "2.5 min", "2.5 h", "11.6 days"]
        );
    }
}
