//! Lists of squares: as in chess, or as `(row, column)`, bare or in the atoms of logic programs.

use super::claims::Claims;
use super::line::{Content, Gap, Line};
use super::marks::Settings;
use super::text::{Parsed, Spot, refuse};
use super::token::Kind;
use super::words::{Sense, unknown_word};
use crate::board::{file_name, file_number};
use crate::{Board, MAX_BOARD_N, Square};

const QUEENS_OR_BLOCKED: &str = "these squares could be blocked, or queens; label each kind";

/// One item of a list.
#[derive(Clone, Copy)]
struct Named {
    at: Spot,
    /// `Number` for a bare pair.
    kind: Kind,
    /// From 1. In a pair they are as written, and the rank counts from the top.
    file: u32,
    rank: u32,
    /// The file, if a first letter q is no piece, as it can be from N = 443.
    whole_file: u32,
    /// Whether it is blocked, if it says so itself.
    is_blocked: Option<bool>,
}

/// The squares of `line`, which may be one pair of numbers.
fn named<'l>(line: &'l Line) -> impl Iterator<Item = Named> + 'l {
    let tokens = line.items().iter().filter(|item| item.kind != Kind::Blank);
    tokens.take(if line.content == Content::Row { 1 } else { usize::MAX }).map(|token| {
        let (text, kind, is_atom) = (token.text, token.kind, token.kind == Kind::Atom);
        let mut numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        let mut number = || numbers.next().and_then(|digits| digits.parse().ok()).unwrap_or(u32::MAX);
        let letters = text.trim_matches(|c: char| !c.is_ascii_alphabetic());
        let file_of = |letters: &str| file_number(letters).map(|column| column + 1);
        let after_piece = letters.strip_prefix(['Q', 'q']).and_then(file_of);
        let piece = after_piece.filter(|_| letters.starts_with('Q') && letters.ends_with(char::is_lowercase));
        let (rank, [file, whole_file]) = match kind {
            Kind::Number => (token.value as u32, [line.items()[1].value as u32; 2]),
            Kind::Atom => (number(), [number(); 2]),
            _ => (number(), [after_piece, piece].map(|own| own.or(file_of(letters)).unwrap_or(u32::MAX))),
        };
        let is_blocked = text.starts_with('#') || is_atom && text.starts_with(['b', 'B']);
        let says = is_blocked || piece.is_some() || is_atom || !text.is_ascii();
        Named { at: token.at(), kind, file, rank, whole_file, is_blocked: says.then_some(is_blocked) }
    })
}

/// How many of some squares are queens, and their least and greatest line.
type Extent = (u32, [u32; 2]);
const NO_EXTENT: Extent = (0, [1, 0]);

fn extend((queens, [least, most]): Extent, named: Named) -> Extent {
    let ends = [least.min(named.rank).min(named.file), most.max(named.rank).max(named.file)];
    (queens + u32::from(named.is_blocked != Some(true)), ends)
}

/// What the last label or heading says of the squares that follow it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heading {
    Queens,
    Blocked,
    /// Blocked squares have followed it, and more may or may not.
    Spent,
}

/// The squares of one board, as they are gathered.
#[derive(Default)]
pub(super) struct SquareList {
    pub at: Option<Spot>,
    pub heading: Option<Heading>,
    squares: Vec<Named>,
    extent: Option<Extent>,
    /// Whether two of its lines had no gap between them, and whether some of its queens are not called so.
    is_tight: bool,
    is_bare: bool,
    after_aside: bool,
}

impl SquareList {
    pub fn has_pairs(&self) -> bool {
        self.squares.last().is_some_and(|last| last.kind == Kind::Number)
    }

    /// Whether `line` is still of this board, if one has begun.
    pub fn takes(&self, line: &Line, size: Option<u32>, settings: &Settings) -> bool {
        let (words, extent) = (line.words, self.extent.unwrap_or(NO_EXTENT));
        let (is_blocked, is_pair) = (words.have(&[Sense::Blocked]), self.has_pairs() && line.is_pair());
        let names_board = words.have(&[Sense::Board, Sense::Total]) && !words.have(&[Sense::Queen]);
        let (is_apart, is_near) =
            (line.gap == Gap::Closed || names_board, line.gap == Gap::None && !self.after_aside);
        // A position's queens may be anywhere, but the next of a solver's lines may be another board.
        let is_open = !settings.finished || extent.0 == 0;

        match line.content {
            _ if self.at.is_none() => true,
            Content::Prose if size.is_none() && words.size.is_some() && line.gap != Gap::Closed => true,
            Content::Prose => is_blocked || !is_apart && (is_open || line.is_aside()),
            Content::Filler(_) => is_open,
            content if content != Content::Squares && !is_pair => false,
            _ if is_blocked || self.heading == Some(Heading::Blocked) => true,
            _ if is_apart || is_open => !is_apart,
            _ => {
                let (queens, [least, most]) = named(line).fold(extent, extend);
                let has_room = queens <= size.unwrap_or(most.saturating_add(1 - least));
                let is_new_row = is_pair && line.items()[0].value as u32 != self.squares[0].rank;
                let goes_on = has_room && (is_near || self.after_aside || !self.is_tight || is_new_row);
                if queens <= extent.0 + 1 {
                    is_near || goes_on
                } else {
                    goes_on && !line.is_marked && !self.after_aside
                }
            }
        }
    }

    /// Notes what the words of `line` say of its squares, or of later ones.
    pub fn hear(&mut self, line: &Line) -> Parsed<()> {
        let (words, is_prose) = (line.words, line.content == Content::Prose);
        let is_blocked = self.heading == Some(Heading::Blocked);
        self.after_aside = is_prose;
        self.heading = match [Sense::Queen, Sense::Blocked].map(|sense| words.have(&[sense])) {
            [true, true] if !is_prose => refuse!(line.at(), "{QUEENS_OR_BLOCKED}"),
            [true, false] if words.are_known() => Some(Heading::Queens),
            [false, true] if words.are_known() => Some(Heading::Blocked),
            _ if is_blocked && self.is_tight && line.gap >= Gap::Blank => Some(Heading::Spent),
            _ => self.heading.filter(|_| !is_prose || words.size.is_some()),
        };
        Ok(())
    }

    pub fn add(&mut self, line: &Line) -> Parsed<()> {
        let [is_blocked, is_spent] = [Heading::Blocked, Heading::Spent].map(|own| self.heading == Some(own));
        for mut named in named(line) {
            if self.squares.len() == MAX_BOARD_N as usize {
                refuse!(named.at, "a list has at most {MAX_BOARD_N} squares");
            } else if named.is_blocked.map_or(is_spent, |own| !own && is_blocked && line.is_marked) {
                refuse!(named.at, "{QUEENS_OR_BLOCKED}");
            }
            self.is_bare |= named.is_blocked.is_none() && self.heading.is_none();
            named.is_blocked = named.is_blocked.or(Some(is_blocked));
            self.extent = Some(extend(self.extent.unwrap_or(NO_EXTENT), named));
            self.squares.push(named);
        }
        self.is_tight |= self.at.is_some() && line.gap == Gap::None || is_blocked;
        self.heading = if is_blocked && line.is_marked { Some(Heading::Spent) } else { self.heading };
        self.at.get_or_insert(line.at());
        Ok(())
    }

    pub fn board(self, at: Spot, settings: &Settings, claims: &mut Claims) -> Parsed<Board> {
        let (mut squares, size) = (self.squares, claims.size(settings));
        let ranks = size.or(squares.iter().map(|named| named.rank).max());
        if ranks >= Some(443) && squares.iter().any(|named| named.file == named.whole_file) {
            squares.iter_mut().for_each(|named| named.file = named.whole_file);
        }
        let (queens, [least, most]) = squares.iter().copied().fold(NO_EXTENT, extend);
        let has = |kind: Kind| squares.iter().any(|named| named.kind == kind);
        let shown = if least == 0 { Some(0) } else { (most == size.unwrap_or(queens)).then_some(1) };
        let origin = if has(Kind::Square) { least } else { claims.origin(at, shown)?.unwrap_or(1) };
        let n = size.unwrap_or(most.saturating_add(1 - origin));
        let alternates = squares.iter().zip(squares.iter().skip(2)).all(|(a, b)| a.file == b.file);
        if has(Kind::Number) && !settings.finished {
            refuse!(
                at,
                "pairs of numbers are not read as a position, as sources differ; name squares as in a1"
            );
        } else if let Some(word) = claims.unknown.filter(|_| self.is_bare && !settings.finished) {
            return unknown_word(word);
        } else if queens == 0 && !squares.is_empty() && claims.boards > 0 {
            refuse!(at, "these blocked squares are no part of the board before them; draw them in it as #");
        } else if size.is_none() && (!settings.finished || squares.is_empty()) {
            refuse!(at, "a list of squares does not show the size of its board; give N too");
        } else if squares.len() >= 4 && alternates && Some(n) > ranks && has(Kind::Square) {
            let other = "rows and columns that are named by a letter; give N for the first";
            refuse!(at, "these could be squares of a {n} x {n} board, or {other}");
        }
        let mut board = settings.empty_board(at, n as usize)?;
        let square = |named: &Named| match named.kind {
            Kind::Square => Square::new(n.wrapping_sub(named.rank), named.file - 1),
            _ => Square::new(named.rank - origin, named.file - origin),
        };
        let refuse = |named: &Named, fault: String| match named.kind {
            Kind::Square => refuse!(named.at, "{}{} {fault}", file_name(named.file - 1), named.rank),
            _ => refuse!(named.at, "({}, {}) {fault}", named.rank as i32, named.file as i32),
        };
        // In order, each is added in constant time.
        squares.sort_unstable_by_key(|named| (square(named), named.at));
        for (index, named) in squares.iter().enumerate() {
            let add = if named.is_blocked == Some(true) { Board::block } else { Board::add_queen };
            if index > 0 && square(&squares[index - 1]) == square(named) {
                return refuse(named, "is listed twice".to_owned());
            } else if add(&mut board, square(named)).is_err() {
                return refuse(named, format!("is off the {n} x {n} board"));
            }
        }
        Ok(board)
    }
}
