//! A checkpoint's first line, which says what its units are.

use std::{fmt, path::Path};

use super::line;
use crate::{
    Board, Error, MAX_N, Method, Shard, Split, Square, Variant,
    units::{Format, Scheme, Subject},
};

const MAGIC: &str = "queens-checkpoint format=";
const COLUMNS: &str = "unit,subtotal,cpu_seconds,wall_seconds,crc32";

/// What the `split` field calls a scheme. With the method and the board, it tells them apart.
fn split_name(scheme: Scheme) -> &'static str {
    match scheme {
        Scheme::RowSeeds => "rows",
        Scheme::BranchTiles(Split::OneRow) => "1",
        Scheme::BranchTiles(Split::TwoRows) => "2",
        Scheme::SquareTiles | Scheme::SquareSeeds => "squares",
        Scheme::EdgeSeeds => "edges",
        Scheme::BoardTiles | Scheme::PositionTiles | Scheme::FirstRow | Scheme::RowSetTiles(_) => "-",
    }
}

/// The schemes that a header can name. Of two with the same names, the empty board has the first.
const RECORDED: [Scheme; 8] = [
    Scheme::BoardTiles,
    Scheme::EdgeSeeds,
    Scheme::RowSeeds,
    Scheme::PositionTiles,
    Scheme::BranchTiles(Split::OneRow),
    Scheme::BranchTiles(Split::TwoRows),
    Scheme::SquareTiles,
    Scheme::SquareSeeds,
];

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let n = self.board.n();
        let (method, split) = (Method::of(self.scheme), split_name(self.scheme));
        let list = |squares: &[Square]| match squares {
            [] => "-".to_owned(),
            _ => squares.iter().map(|square| square.algebraic(n)).collect::<Vec<_>>().join(","),
        };
        let (queens, blocked) = (list(self.board.queens()), list(self.board.blocked()));
        write!(f, "n={n} method={method} split={split} queens={queens} blocked={blocked}")?;
        match self.board.variant() {
            Variant::Plain => Ok(()),
            variant => write!(f, " variant={variant}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Header {
    format: Format,
    pub subject: Subject,
    pub units: usize,
    pub shard: Shard,
}

impl Header {
    /// # Errors
    /// If no format records the subject's units.
    pub fn new(subject: Subject, units: usize, shard: Shard) -> Result<Header, Error> {
        let format = subject
            .scheme
            .format()
            .ok_or_else(|| Error::invalid("no checkpoint records this kind of count"))?;
        // Format 1 has one dealing, and one variant.
        let format = if shard.owns_tiles() || subject.board.variant() != Variant::Plain {
            Format::Two
        } else {
            format
        };
        Ok(Header { format, subject, units, shard })
    }

    /// # Errors
    /// If this header, of the file at `path`, is not the `wanted` one.
    pub fn expect(&self, wanted: &Header, path: &Path) -> Result<(), Error> {
        let difference = if self.subject != wanted.subject {
            format!(
                "it is for another count ({}), not this one ({}); use another file",
                self.subject, wanted.subject
            )
        } else if self.shard != wanted.shard {
            format!(
                "it holds shard {}, not {}; ask for that shard, or use another file",
                self.shard, wanted.shard
            )
        } else if self.units != wanted.units {
            format!("line 1 states {} units, but that count has {}", self.units, wanted.units)
        } else {
            return Ok(());
        };
        Err(Error::checkpoint(path, difference))
    }

    /// What every record's checksum also covers, so that a line from another count never passes.
    pub(super) fn context(&self) -> String {
        format!("{MAGIC}{} {} units={} ", self.format as u32, self.subject, self.units)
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
        let newest = Format::NEWEST as u32;
        if let Some(format) = rest.split_whitespace().next().and_then(|format| format.parse::<u32>().ok())
            && format > newest
        {
            return Err(format!(
                "line 1 states checkpoint format {format}, and this release reads up to {newest}; use a newer queens"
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
        let variant = field("variant").map_or(Some(Variant::Plain), |name| name.parse().ok())?;
        let mut board = Board::new(n).ok()?.with_variant(variant);
        let squares = |name| -> Option<Vec<Square>> {
            field(name)?
                .split(',')
                .filter(|&name| name != "-")
                .map(|name| Square::from_algebraic(name, n).ok())
                .collect()
        };
        squares("queens")?.into_iter().try_for_each(|square| board.add_queen(square)).ok()?;
        squares("blocked")?.into_iter().try_for_each(|square| board.block(square)).ok()?;
        let names = (field("method")?, field("split")?);
        let is_named = |scheme: &Scheme| {
            (Method::of(*scheme).name(), split_name(*scheme)) == names
                && (variant == Variant::Plain || Method::of(*scheme) == Method::Backtrack)
                && (board.is_empty() || scheme.takes_positions())
        };
        let scheme = RECORDED.into_iter().find(is_named)?;
        let shard = field("shard")?
            .parse()
            .ok()
            .filter(|shard: &Shard| !shard.owns_tiles() || Method::of(scheme) == Method::Parity)?;
        Header::new(Subject { board, scheme }, field("units")?.parse().ok()?, shard).ok()
    }
}

/// Whether `text`, which is all of a file, is the start of a header of a format that is read.
pub(super) fn is_torn(text: &[u8]) -> bool {
    let starts = |format: u32| text.iter().zip(format!("{MAGIC}{format} ").as_bytes()).all(|(a, b)| a == b);
    // The checksum has eight digits, and ends the line.
    let goes_on =
        String::from_utf8_lossy(text).split_once(COLUMNS).is_some_and(|(_, rest)| rest.len() > 1 + 8);
    !goes_on
        && text.iter().all(|byte| (b' '..=b'~').contains(byte))
        && (1..=Format::NEWEST as u32).any(starts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Units;

    fn digest(n: u32, scheme: Scheme) -> String {
        digest_of(Subject { board: Board::new(n).unwrap(), scheme }, false)
    }

    fn digest_of(subject: Subject, whole_tiles: bool) -> String {
        let units = Units::of(&subject).unwrap();
        let mut digest = crc32fast::Hasher::new();
        for (unit, shard) in units.dealing(whole_tiles).deal(1000) {
            [unit as u64, shard.into(), units.rank(unit).size]
                .iter()
                .for_each(|word| digest.update(&word.to_le_bytes()));
        }
        format!("{subject} units={} {:08x}\n", units.len(), digest.finalize())
    }

    /// The sample checkpoints are of small boards. This holds the units and shards of the large ones still.
    #[test]
    fn format_1_keeps_its_units_and_shards() {
        let tiles = (0..=32).map(|n| digest(n, Scheme::BoardTiles));
        let seeds =
            [Scheme::EdgeSeeds, Scheme::RowSeeds].map(|scheme| [1, 12, 17, 22].map(|n| digest(n, scheme)));
        let digests: String = tiles.chain(seeds.into_iter().flatten()).collect();
        let expected = include_str!("../../tests/data/format-1/digests.txt");
        assert!(digests.lines().eq(expected.lines()), "{digests}");
    }

    #[test]
    fn format_2_keeps_its_units_and_shards() {
        let mut digests = String::new();
        for scheme in RECORDED.into_iter().filter(|scheme| scheme.format() == Some(Format::Two)) {
            for n in [7, 12, 20, 23, 26, 29] {
                let mut board = Board::new(n).unwrap();
                board.add_queen(Square::new(3, 2)).unwrap();
                board.block(Square::new(0, 0)).unwrap();
                digests += &(digest(n, scheme) + &digest_of(Subject { board, scheme }, false));
            }
        }
        for (n, scheme) in [
            (17, Scheme::BoardTiles),
            (24, Scheme::BoardTiles),
            (28, Scheme::BoardTiles),
            (29, Scheme::BoardTiles),
            (24, Scheme::SquareTiles),
        ] {
            digests +=
                &digest_of(Subject { board: Board::new(n).unwrap(), scheme }, true).replace('\n', " tiles\n");
        }
        let expected = include_str!("../../tests/data/format-2/digests.txt");
        assert!(digests.lines().eq(expected.lines()), "{digests}");
    }

    #[test]
    fn the_variants_keep_their_units_and_shards() {
        let mut digests = String::new();
        for (variant, n) in [Variant::Toroidal, Variant::Superqueens]
            .into_iter()
            .flat_map(|variant| [1, 12, 17, 23].map(|n| (variant, n)))
        {
            let mut board = Board::new(n).unwrap().with_variant(variant);
            for scheme in [Scheme::EdgeSeeds, Scheme::RowSeeds, Scheme::SquareSeeds] {
                digests += &digest_of(Subject { board: board.clone(), scheme }, false);
            }
            board.add_queen(Square::new(n / 3, n / 4)).unwrap();
            digests += &digest_of(Subject { board, scheme: Scheme::RowSeeds }, false);
        }
        let expected = include_str!("../../tests/data/format-2/variant-digests.txt");
        assert!(digests.lines().eq(expected.lines()), "{digests}");
    }
}
