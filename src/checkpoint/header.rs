//! A checkpoint's first line, which says what its units are.

use std::fmt;

use super::line;
use crate::{Board, MAX_N, Method, Shard, Square, units::seeds::Layout};

pub(super) const MAGIC: &str = "queens-checkpoint format=";
pub(super) const FORMAT: u32 = 1;
const COLUMNS: &str = "unit,subtotal,cpu_seconds,wall_seconds,crc32";

/// All that defines a count's units and their subtotals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Subject {
    pub board: Board,
    /// Never `Auto`.
    pub method: Method,
    /// For the backtracker only.
    pub layout: Option<Layout>,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let n = self.board.n();
        let layout = match self.layout {
            Some(Layout::Rows) => "rows",
            Some(Layout::Edges) => "edges",
            None => "-",
        };
        let list = |squares: &[Square]| match squares {
            [] => "-".to_owned(),
            _ => squares.iter().map(|square| square.algebraic(n)).collect::<Vec<_>>().join(","),
        };
        let (queens, blocked) = (list(self.board.queens()), list(self.board.blocked()));
        write!(f, "n={n} method={} split={layout} queens={queens} blocked={blocked}", self.method)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Header {
    pub subject: Subject,
    pub units: usize,
    pub shard: Shard,
}

impl Header {
    /// What every record's checksum also covers, so that a line from another count never passes.
    pub(super) fn context(&self) -> String {
        format!("{MAGIC}{FORMAT} {} units={} ", self.subject, self.units)
    }

    pub(super) fn to_line(&self) -> String {
        line::seal("", &format!("{}shard={} columns={COLUMNS}", self.context(), self.shard))
    }

    /// The header in `first_line`, or what is wrong with it.
    pub(super) fn from_line(first_line: &[u8]) -> Result<Header, String> {
        let text = String::from_utf8_lossy(first_line);
        let Some(rest) = text.strip_prefix(MAGIC) else {
            return Err("line 1 is not the header of a queens checkpoint".to_owned());
        };
        if let Some(format) = rest.split_whitespace().next().and_then(|format| format.parse::<u32>().ok())
            && format > FORMAT
        {
            return Err(format!(
                "line 1 states checkpoint format {format}, and this release reads up to {FORMAT}; use a newer queens"
            ));
        }
        let header = line::unseal("", first_line).and_then(Header::from_fields);
        header.filter(|header| header.to_line().trim_end() == text.trim_end()).ok_or_else(|| {
            "line 1, the header, is damaged; restore it from a copy, or start a new file".to_owned()
        })
    }

    fn from_fields(text: &str) -> Option<Header> {
        let field =
            |name: &str| text.split(' ').find_map(|field| field.strip_prefix(name)?.strip_prefix('='));
        let n = field("n")?.parse().ok().filter(|&n| n <= MAX_N)?;
        let mut board = Board::new(n).ok()?;
        let squares = |name| -> Option<Vec<Square>> {
            field(name)?
                .split(',')
                .filter(|&name| name != "-")
                .map(|name| Square::from_algebraic(name, n).ok())
                .collect()
        };
        squares("queens")?.into_iter().try_for_each(|square| board.add_queen(square)).ok()?;
        squares("blocked")?.into_iter().try_for_each(|square| board.block(square)).ok()?;
        let (method, layout) = match (field("method")?, field("split")?, board.is_empty()) {
            ("parity", "-", true) => (Method::Parity, None),
            ("backtrack", "edges", true) => (Method::Backtrack, Some(Layout::Edges)),
            ("backtrack", "rows", _) => (Method::Backtrack, Some(Layout::Rows)),
            _ => return None,
        };
        Some(Header {
            subject: Subject { board, method, layout },
            units: field("units")?.parse().ok()?,
            shard: field("shard")?.parse().ok()?,
        })
    }
}
