//! The notations that name the queens' places: permutations, squares and FEN.

use super::{
    Parsed, Problem,
    marks::QUEEN_GLYPHS,
    problem, quoted,
    token::{Token, words},
};
use crate::{Board, Square, board::file_number};

pub(super) fn empty_board(at: &str, n: usize) -> Parsed<'_, Board> {
    Board::new(u32::try_from(n).unwrap_or(u32::MAX)).or_else(|error| problem(at, error))
}

/// A board from each row's column, counted from 0 if any is 0, and otherwise from 1.
pub(super) fn permutation<'a>(columns: &[Token<'a>]) -> Parsed<'a, Board> {
    let mut board = empty_board(columns[0].text, columns.len())?;
    let n = board.n();
    let base = u32::from(columns.iter().all(|column| column.number() != Some(0)));
    for (row, column) in (0..).zip(columns) {
        let square = column.number().map(|number| Square::new(row, number - base));
        if square.is_none_or(|square| board.add_queen(square).is_err()) {
            let (text, last) = (quoted(column.text), n - 1 + base);
            return problem(
                column.text,
                format!(
                    "{text} is no column: a line of {n} numbers gives each row's column, from {base} to {last}"
                ),
            );
        }
    }
    Ok(board)
}

/// The piece placement field in `line`, if it is FEN.
pub(super) fn find_fen(line: &str) -> Option<&str> {
    if !line.contains('/') {
        return None;
    }
    let word = words(line).find(|word| !word.eq_ignore_ascii_case("fen"))?;
    let in_fen = |c: char| c.is_ascii_digit() || "/#pnbrqkPNBRQK".contains(c) || QUEEN_GLYPHS.contains(&c);
    (word.contains('/') && !word.starts_with('/') && word.chars().all(in_fen)).then_some(word)
}

pub(super) fn fen(field: &str) -> Parsed<'_, Board> {
    let ranks = field.trim_end_matches('/').split('/');
    let mut board = empty_board(field, ranks.clone().count())?;
    let n = board.n();
    for (row, rank) in (0..).zip(ranks) {
        let (mut column, mut rest) = (0u32, rank);
        while let Some(piece) = rest.chars().next() {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let text;
            (text, rest) = rest.split_at(digits.max(piece.len_utf8()));
            // A piece beyond the board is reported below, with the rank's length.
            let _ = match piece {
                '0'..='9' => Ok(()),
                '#' => board.block(Square::new(row, column)),
                _ if piece.eq_ignore_ascii_case(&'q') || QUEEN_GLYPHS.contains(&piece) => {
                    board.add_queen(Square::new(row, column))
                }
                _ => return problem(text, format!("'{piece}' is a piece other than a queen")),
            };
            column = column.saturating_add(if digits > 0 { text.parse().unwrap_or(u32::MAX) } else { 1 });
        }
        if column != n {
            return problem(
                rank,
                format!("this rank of the FEN has {column} squares, but there are {n} ranks"),
            );
        }
    }
    Ok(board)
}

/// One item of a list of squares.
struct Named<'a> {
    text: &'a str,
    blocked: bool,
    /// The file, perhaps after the piece letter.
    letters: &'a str,
    rank: u32,
}

impl Named<'_> {
    fn parse(text: &str) -> Option<Named<'_>> {
        const LONGEST_FILE: usize = 5;
        let name = text.strip_prefix('#').or_else(|| text.strip_prefix(QUEEN_GLYPHS)).unwrap_or(text);
        let (letters, digits) = name.split_at(name.bytes().take_while(u8::is_ascii_alphabetic).count());
        let rank = digits.parse().ok().filter(|_| digits.starts_with(|c: char| c.is_ascii_digit()))?;
        (1..=LONGEST_FILE + 1).contains(&letters.len()).then_some(Named {
            text,
            blocked: text.starts_with('#'),
            letters,
            rank,
        })
    }

    fn may_have_piece_letter(&self) -> bool {
        self.letters.len() > 1 && self.letters.starts_with(['q', 'Q'])
    }

    /// From N = 443 a file can begin with q, so there `Q` is the piece only before small letters.
    fn column(&self, q_is_piece: bool) -> u32 {
        let marked =
            self.letters.starts_with('Q') && self.letters.ends_with(|c: char| c.is_ascii_lowercase());
        let file = if self.may_have_piece_letter() && (q_is_piece || marked) {
            &self.letters[1..]
        } else {
            self.letters
        };
        file_number(file).unwrap_or(u32::MAX - 1)
    }
}

pub(super) fn is_square(word: &str) -> bool {
    Named::parse(word).is_some()
}

fn named(line: &str) -> impl Iterator<Item = Named<'_>> + Clone {
    words(line).filter_map(Named::parse)
}

/// Whether `line` is all squares: not a title like `Board1`, nor a row like `Q000`.
pub(super) fn is_square_list(line: &str) -> bool {
    const FIRST_LONG_FILE: usize = 703;
    let is_short = |square: Named| square.letters.len() - usize::from(square.may_have_piece_letter()) <= 2;
    let has_rank = |word: &str| {
        Named::parse(word).is_some_and(|square| {
            !word.trim_start_matches(|c: char| !c.is_ascii_digit()).starts_with('0') && square.rank > 0
        })
    };
    words(line).next().is_some()
        && words(line).all(has_rank)
        && (named(line).all(is_short) || named(line).count() >= FIRST_LONG_FILE)
}

/// The squares of one board, on one or more lines.
pub(super) struct SquareList<'a, 'b> {
    lines: &'b [&'a str],
    q_is_piece: bool,
}

impl<'a, 'b> SquareList<'a, 'b> {
    pub fn new(lines: &'b [&'a str], size: Option<u32>) -> Self {
        const FIRST_Q_FILE: u32 = 443;
        let squares = || lines.iter().flat_map(|line| named(line));
        let small =
            size.or_else(|| squares().map(|square| square.rank).max()).is_none_or(|n| n < FIRST_Q_FILE);
        SquareList { lines, q_is_piece: small || squares().all(|square| square.may_have_piece_letter()) }
    }

    fn squares(&self) -> impl Iterator<Item = Named<'a>> + '_ {
        self.lines.iter().flat_map(|line| named(line))
    }

    pub fn queens(&self) -> usize {
        self.squares().filter(|square| !square.blocked).count()
    }

    /// The side of the smallest board that has all the squares.
    pub fn reach(&self) -> u32 {
        self.squares().map(|square| square.rank.max(square.column(self.q_is_piece) + 1)).max().unwrap_or(0)
    }

    pub fn board(&self, n: u32) -> Parsed<'a, Board> {
        let mut board = empty_board(self.lines[0], n as usize)?;
        let place = |named: Named<'a>| match named.column(self.q_is_piece) {
            column if column < n && named.rank <= n => {
                Ok((Square::new(n - named.rank, column), named.blocked, named.text))
            }
            _ => problem(named.text, format!("{} is off the {n} x {n} board", named.text)),
        };
        let mut squares = self.squares().map(place).collect::<Result<Vec<_>, Problem>>()?;
        // In order, each is added in constant time.
        squares.sort_by_key(|&(square, ..)| square);
        if let Some(pair) = squares.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return problem(pair[1].2, format!("{} is listed twice", pair[1].2));
        }
        for (square, blocked, text) in squares {
            let added = if blocked { board.block(square) } else { board.add_queen(square) };
            added.or_else(|error| problem(text, error))?;
        }
        Ok(board)
    }
}
