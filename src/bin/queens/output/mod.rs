//! A command's result is a [`Report`], and each format has one writer for all of them.

pub mod csv;
pub mod json;
pub mod markdown;
mod report;
pub mod text;
pub mod words;

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
};

use clap::ValueEnum;
pub use report::{Block, Decimal, Report, Rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

/// Writes a report to stdout.
pub fn print(report: &impl Report, format: Format) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Table => text::write(report, &mut out)?,
        Format::Json => json::write(report, &mut out)?,
        Format::Csv => csv::write(report, &mut out)?,
    }
    out.flush()
}

/// Writes a line to stderr. If that is closed there is no one to tell.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Writes a line to stdout.
pub fn say(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}
