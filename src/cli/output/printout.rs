//! What the writers need of a report.

use std::io;

use serde::Serialize;

/// A report, whose fields are its JSON.
pub trait Printout: Serialize {
    /// Whether it may have millions of rows, which then take one line of JSON each.
    const IS_LONG: bool = false;

    /// The report for people.
    fn blocks(&self) -> impl IntoIterator<Item = Block>;

    /// The report for spreadsheets.
    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(serde_json::to_value(self)?["results"].as_array().into_iter().flatten())
    }
}

/// Takes the rows of a report, which all have the same fields. Those that are lists are left out.
pub trait Rows {
    /// Names the fields ahead of the rows, for a report that may have none.
    fn columns(&mut self, names: &[&str]) -> io::Result<()>;

    fn add(&mut self, rows: impl IntoIterator<Item = impl Serialize>) -> io::Result<()>;
}

pub enum Block {
    Table(Table),
    /// Names and values, one to a line.
    Facts(Vec<(&'static str, String)>),
    Line(String),
    /// A line for a shell.
    Command(String),
    /// Rows of characters that must stay as they are, each with its line end.
    Drawing(String),
    /// Space between other blocks.
    Gap,
}

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Block {
    /// A table from rows whose cells each have their heading.
    pub fn headed(rows: impl IntoIterator<Item = Vec<(&'static str, String)>>) -> Block {
        let (headers, rows): (Vec<Vec<&str>>, Vec<Vec<String>>) =
            rows.into_iter().map(|cells| cells.into_iter().unzip()).unzip();
        Block::table(headers.first().map_or(&[][..], Vec::as_slice), rows)
    }

    pub fn table(header: &[impl ToString], rows: impl IntoIterator<Item = Vec<String>>) -> Block {
        Block::Table(Table {
            header: header.iter().map(ToString::to_string).collect(),
            rows: rows.into_iter().collect(),
        })
    }
}
