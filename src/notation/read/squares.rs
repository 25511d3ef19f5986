//! Lists of squares: as in chess, or as atoms of logic programs, `queen(row, column)`.

use super::{
    Parsed, Place, Reader,
    item::{Content, Items},
    lines::Line,
    marks::QUEEN_GLYPHS,
    token::{is_digits, words},
};
use crate::{
    Board, MAX_BOARD_N, Square,
    board::{file_name, file_number},
};

/// One item of a list.
#[derive(Clone, Copy)]
pub(super) struct Named {
    at: Place,
    /// From 1, as is `rank`. In an atom they are as written, and the rank counts from the top.
    file: u32,
    rank: u32,
    /// The file, if its first letter is the piece's.
    after_piece: Option<std::num::NonZero<u32>>,
    is_atom: bool,
    is_blocked: bool,
}

fn chess_square(word: &str) -> Option<Named> {
    const LONGEST_FILE: usize = 5;
    let name = word.strip_prefix('#').or_else(|| word.strip_prefix(QUEEN_GLYPHS)).unwrap_or(word);
    let (letters, digits) = name.split_at(name.bytes().take_while(u8::is_ascii_alphabetic).count());
    // From N = 443 a file can begin with q, so there `Q` is surely the piece only before small letters.
    let is_marked = letters.starts_with('Q') && letters.ends_with(|c: char| c.is_ascii_lowercase());
    let file = |letters: &str| Some(file_number(letters).filter(|_| letters.len() <= LONGEST_FILE)? + 1);
    let after_piece = letters.strip_prefix(['Q', 'q']).and_then(file);
    Some(Named {
        at: Place::default(),
        file: after_piece.filter(|_| is_marked || letters.len() > LONGEST_FILE).or_else(|| file(letters))?,
        rank: digits.parse().ok().filter(|_| is_digits(digits) && !digits.starts_with('0'))?,
        after_piece: after_piece.and_then(std::num::NonZero::new),
        is_atom: false,
        is_blocked: word.starts_with('#'),
    })
}

impl Named {
    /// Whether its file has at most two letters, unlike that of a title such as `Board1`.
    fn is_short(&self) -> bool {
        self.after_piece.map_or(self.file, u32::from) <= 26 * 27
    }
}

pub(super) fn is_short_square(word: &str) -> bool {
    chess_square(word).is_some_and(|square| square.is_short())
}

/// The atom that `text` starts with, and what follows it.
fn atom(text: &str) -> Option<(Named, &str)> {
    let (name, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let is = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let is_blocked = is(&["block", "blocked"]);
    let (pair, rest) =
        rest.strip_prefix('(').filter(|_| is_blocked || is(&["q", "queen", "queens"]))?.split_once(')')?;
    let (rank, file) = pair.split_once(',')?;
    let (rank, file) = (rank.trim().parse().ok()?, file.trim().parse().ok()?);
    let named = Named { at: Place::default(), file, rank, after_piece: None, is_atom: true, is_blocked };
    Some((named, rest.trim_start_matches(|c: char| c.is_whitespace() || ".,;".contains(c))))
}

pub(super) fn starts_with_atom(line: &str) -> bool {
    atom(line.trim_start().trim_start_matches('{')).is_some()
}

/// The squares of `text`; or else the first piece that is none, if some came before it.
pub(super) fn parse<'a>(line: &Line, text: &'a str) -> Parsed<Result<Vec<Named>, Option<&'a str>>> {
    const FIRST_LONG_FILE: usize = 26 * 27 + 1;
    let (mut squares, mut rest) = (Vec::new(), text.trim_start());
    while let Some((named, later)) = atom(rest) {
        add(&mut squares, Named { at: line.place(rest), ..named })?;
        rest = later;
    }
    let has_atoms = !squares.is_empty();
    for word in words(rest) {
        match chess_square(word).filter(|_| !has_atoms) {
            Some(named) => add(&mut squares, Named { at: line.place(word), ..named })?,
            None => return Ok(Err(squares.first().filter(|first| first.is_short()).map(|_| word))),
        }
    }
    let is_list = squares.len() >= FIRST_LONG_FILE
        || has_atoms
        || !squares.is_empty() && squares.iter().all(Named::is_short);
    Ok(if is_list { Ok(squares) } else { Err(None) })
}

fn add(squares: &mut Vec<Named>, named: Named) -> Parsed<()> {
    if squares.len() == MAX_BOARD_N as usize {
        return named.at.problem(format!("a list has at most {MAX_BOARD_N} squares"));
    }
    squares.push(named);
    Ok(())
}

/// What some squares say of their board.
#[derive(Clone, Copy, Default)]
struct Extent {
    queens: u32,
    rank: u32,
    /// The last file, if a first letter q is a file's and if it is the piece.
    files: [u32; 2],
    lacks_a_piece_letter: bool,
    counts_from_zero: bool,
}

impl Extent {
    fn with(self, squares: &[Named]) -> Extent {
        squares.iter().fold(self, |extent, named| Extent {
            queens: extent.queens + u32::from(!named.is_blocked),
            rank: extent.rank.max(named.rank),
            files: [
                extent.files[0].max(named.file),
                extent.files[1].max(named.after_piece.map_or(named.file, u32::from)),
            ],
            lacks_a_piece_letter: extent.lacks_a_piece_letter || named.after_piece.is_none(),
            counts_from_zero: extent.counts_from_zero || named.rank == 0 || named.file == 0,
        })
    }

    fn q_is_piece(self, size: Option<u32>) -> bool {
        const FIRST_Q_FILE: u32 = 443;
        size.unwrap_or(self.rank) < FIRST_Q_FILE || !self.lacks_a_piece_letter
    }

    /// The `size`, or else the side of the smallest board that has all the squares.
    fn side(self, size: Option<u32>) -> u32 {
        size.unwrap_or_else(|| {
            self.rank
                .max(self.files[usize::from(self.q_is_piece(size))])
                .saturating_add(self.counts_from_zero.into())
        })
    }
}

/// What makes one board, in a run of lines of squares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grouping {
    Run,
    Paragraph,
    Line,
}

impl Grouping {
    /// The largest that gives the board which starts with `first` no more queens than rows. It is no
    /// larger than `self`, which the last board had.
    pub fn settle(self, first: &[Named], items: &Items, size: Option<u32>) -> Grouping {
        let (mut extent, mut has_gap, mut one_to_a_line) =
            (Extent::default().with(first), false, first.len() == 1);
        for item in items.ahead().take_while(|item| self.joins(item.after_gap)) {
            let Content::Squares(squares) = item.content else { break };
            (extent, has_gap, one_to_a_line) =
                (extent.with(&squares), has_gap || item.after_gap, one_to_a_line && squares.len() == 1);
            if extent.queens > extent.side(size) {
                return if has_gap || one_to_a_line { Grouping::Paragraph } else { Grouping::Line };
            }
        }
        self
    }

    fn joins(self, after_gap: bool) -> bool {
        self == Grouping::Run || self == Grouping::Paragraph && !after_gap
    }

    /// The board of `squares`, and of the `items` that join them.
    pub fn board(self, mut squares: Vec<Named>, items: &mut Items, size: Option<u32>) -> Parsed<Board> {
        let mut next = items.clone();
        while let Some(item) = (self != Grouping::Line).then(|| next.next().ok().flatten()).flatten() {
            let (Content::Squares(more), true) = (item.content, self.joins(item.after_gap)) else { break };
            more.into_iter().try_for_each(|named| add(&mut squares, named))?;
            *items = next.clone();
        }
        board(items.reader, squares, size)
    }
}

fn board(reader: &Reader, mut squares: Vec<Named>, size: Option<u32>) -> Parsed<Board> {
    let (first, extent) = (squares[0], Extent::default().with(&squares));
    let (n, q_is_piece, base) =
        (extent.side(size), extent.q_is_piece(size), u32::from(!extent.counts_from_zero));
    if size.is_none() && !reader.finished {
        return first.at.problem("a list of squares does not show the size of its board; give N too");
    }
    let alternates = squares.len() >= 4 && squares.iter().zip(&squares[2..]).all(|(a, b)| a.file == b.file);
    if size.is_none() && alternates && n > extent.rank && !first.is_atom {
        return first.at.problem(format!(
            "these could be squares of a {n} x {n} board, or rows and columns that are named by a letter; \
             give N for the first, or name squares as in a1"
        ));
    }
    let mut board = reader.empty_board(first.at, n as usize)?;
    let square = |named: &Named| match named.is_atom {
        true => Square::new(named.rank - base, named.file - base),
        false => Square::new(
            n.wrapping_sub(named.rank),
            named.after_piece.filter(|_| q_is_piece).map_or(named.file, u32::from) - 1,
        ),
    };
    let name = |named: &Named| match named.is_atom {
        true => format!("({}, {})", named.rank, named.file),
        false => format!("{}{}", file_name(square(named).column), named.rank),
    };
    if let Some(named) = squares.iter().find(|named| square(named).row.max(square(named).column) >= n) {
        return named.at.problem(format!("{} is off the {n} x {n} board", name(named)));
    }
    // In order, each is added in constant time.
    squares.sort_unstable_by_key(|named| (square(named), named.at));
    if let Some(pair) = squares.windows(2).find(|pair| square(&pair[0]) == square(&pair[1])) {
        return pair[1].at.problem(format!("{} is listed twice", name(&pair[1])));
    }
    for named in &squares {
        let added =
            if named.is_blocked { board.block(square(named)) } else { board.add_queen(square(named)) };
        added.or_else(|error| named.at.problem(error))?;
    }
    Ok(board)
}
