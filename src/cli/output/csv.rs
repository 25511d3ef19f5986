//! Reports as CSV.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::printout::{Printout, Rows};

pub fn write(report: &impl Printout, out: &mut impl Write) -> io::Result<()> {
    let mut sheet = Sheet { writer: csv::Writer::from_writer(out), has_header: false };
    report.rows(&mut sheet)?;
    sheet.writer.flush()
}

struct Sheet<W: Write> {
    writer: csv::Writer<W>,
    has_header: bool,
}

impl<W: Write> Sheet<W> {
    fn record(&mut self, fields: impl IntoIterator<Item = impl AsRef<[u8]>>) -> io::Result<()> {
        // The crate's own conversion would hide the kind of error, and with it a closed pipe.
        self.writer.write_record(fields).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(cause) => cause,
            other => io::Error::other(format!("{other:?}")),
        })
    }
}

impl<W: Write> Rows for Sheet<W> {
    fn columns(&mut self, names: &[&str]) -> io::Result<()> {
        if std::mem::replace(&mut self.has_header, true) { Ok(()) } else { self.record(names) }
    }

    fn add(&mut self, rows: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
        for row in rows {
            // The crate cannot serialize a struct with flattened fields, and serde_json can.
            let Value::Object(mut fields) = serde_json::to_value(row)? else {
                unreachable!("a row is a struct")
            };
            fields.retain(|_, value| !value.is_array());
            self.columns(&fields.keys().map(String::as_str).collect::<Vec<_>>())?;
            self.record(fields.into_values().map(cell))?;
        }
        Ok(())
    }
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run such text as a formula.
        Value::String(text)
            if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text,
        other => other.to_string(),
    }
}
