//! Boards that are drawn square by square, with or without rank labels.

use super::{
    Meaning, Parsed, Reader,
    lists::empty_board,
    marks::Mark,
    problem, quoted,
    token::{Kind, Token},
};
use crate::{Board, Square};

/// Which ends of the rows have rank labels.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Labels {
    left: bool,
    right: bool,
}

impl Labels {
    /// Finds labels in the first three `rows`: numbers that go up or down by one. Cells of 0 and 1
    /// cannot do that.
    pub fn find(rows: &[Vec<Token>]) -> Labels {
        let counts = |end: &dyn Fn(&[Token]) -> Option<u32>| {
            let numbers: Vec<u32> = rows.iter().map_while(|row| end(row).filter(|_| row.len() > 1)).collect();
            match (&numbers[..], rows.len()) {
                (&[a, b, c], _) if a.abs_diff(b) == 1 && b.abs_diff(c) == 1 && a != c => true,
                (&[1, 2, ..] | &[2, 1, ..], _) => {
                    rows[0].len() <= 4 && rows[0].iter().any(|token| token.number().is_none())
                }
                (&[1], 1) => rows[0].len() <= 3 && rows[0][1].number().is_none(),
                _ => false,
            }
        };
        Labels { left: counts(&|row| row.first()?.number()), right: counts(&|row| row.last()?.number()) }
    }

    pub fn any(self) -> bool {
        self.left || self.right
    }

    /// `row` without its labels.
    pub fn strip<'a, 'b>(self, mut row: &'b [Token<'a>]) -> &'b [Token<'a>] {
        if self.left && row.first().is_some_and(|label| label.number().is_some()) {
            row = &row[1..];
        }
        if self.right && row.last().is_some_and(|label| label.number().is_some()) {
            row = &row[..row.len() - 1];
        }
        row
    }
}

/// Whether every token can be one or more squares.
pub(super) fn is_drawn(tokens: &[Token]) -> bool {
    tokens.iter().all(|token| token.number().is_none() || token.text.bytes().all(|digit| digit <= b'1'))
}

/// If a line of only blank cells, dashes or underscores, that filler. Such a line may be an empty
/// row, or just a rule or a gap.
pub(super) fn filler<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let first = tokens.first().map_or("", |token| token.text);
    (["", "-", "_"].contains(&first) && tokens.iter().all(|token| token.text == first)).then_some(first)
}

type Cell<'a> = (&'a str, Mark);

/// The rows of one board, as they are gathered.
pub(super) struct Grid<'a> {
    labels: Labels,
    /// Whether empty squares have a mark, so that blank cells at a row's ends are only margins.
    has_margins: bool,
    pub width: usize,
    /// The first row, to point at and to compare fillers with.
    first: Vec<Cell<'a>>,
    /// `None` for a line of filler, which counts only if the board needs it.
    rows: Vec<Option<Vec<Cell<'a>>>>,
    sure_rows: usize,
}

impl<'a> Grid<'a> {
    /// A grid as wide as `first`, which is not added yet.
    pub fn new(reader: &Reader, labels: Labels, first: &[Token<'a>]) -> Parsed<'a, Grid<'a>> {
        let mut grid =
            Grid { labels, has_margins: false, width: 0, first: Vec::new(), rows: Vec::new(), sure_rows: 0 };
        let is_marked_empty = |(_, mark): &Cell| *mark == Mark::Known(Meaning::Empty);
        grid.has_margins = grid.cells(reader, first)?.iter().any(is_marked_empty);
        grid.first = grid.cells(reader, first)?;
        grid.width = grid.first.len();
        Ok(grid)
    }

    fn cells(&self, reader: &Reader, tokens: &[Token<'a>]) -> Parsed<'a, Vec<Cell<'a>>> {
        let tokens = self.labels.strip(if self.has_margins { trim_blanks(tokens) } else { tokens });
        let mut cells = Vec::with_capacity(tokens.len());
        for token in tokens {
            if let Kind::Mark(mark) = token.kind {
                cells.push((token.text, mark));
                continue;
            }
            for digit in token.text.split_inclusive(|_| true) {
                match digit.chars().find_map(|digit| reader.mark_of(digit)) {
                    Some(mark) => cells.push((digit, mark)),
                    None => {
                        return problem(
                            token.text,
                            format!(
                                "{} is neither a square nor one of a run of rank labels",
                                quoted(token.text)
                            ),
                        );
                    }
                }
            }
        }
        Ok(cells)
    }

    pub fn add(&mut self, reader: &Reader, tokens: &[Token<'a>]) -> Parsed<'a, ()> {
        if let Some(filler) = filler(tokens) {
            if tokens.len() == self.width && self.first.iter().any(|(text, _)| *text == filler) {
                self.rows.push(None);
            }
            return Ok(());
        }
        let cells = self.cells(reader, tokens)?;
        if cells.len() != self.width {
            let at = match (cells.get(self.width), cells.last()) {
                (Some(&(extra, _)), _) => extra,
                (None, Some(&(last, _))) => &last[last.len()..],
                (None, None) => tokens[0].text,
            };
            return problem(
                at,
                format!("this row has {} squares, but the board's first row has {}", cells.len(), self.width),
            );
        }
        self.rows.push(Some(cells));
        self.sure_rows += 1;
        Ok(())
    }

    /// Whether no further row can belong to this board.
    pub fn is_full(&self) -> bool {
        self.sure_rows >= self.width
    }

    /// Whether the board is whole if it ends here.
    pub fn may_end(&self) -> bool {
        self.is_full() || self.rows.len() == self.width
    }

    pub fn board(mut self, reader: &Reader, at: &'a str) -> Parsed<'a, Board> {
        let n = self.width;
        if !self.may_end() {
            return problem(
                at,
                format!(
                    "the board that starts here has {} rows of {n} squares, and must be square",
                    self.rows.len()
                ),
            );
        }
        if self.is_full() {
            self.rows.retain(Option::is_some);
        }
        let (rows, cells): (Vec<u32>, Vec<Vec<Cell>>) =
            (0..).zip(self.rows).filter_map(|(row, cells)| Some((row, cells?))).unzip();
        let cells = cells.concat();
        let doubtful = reader.settle(n, &cells)?;
        let mut board = empty_board(at, n)?;
        for (index, &(text, mark)) in cells.iter().enumerate() {
            let square = Square::new(rows[index / n], (index % n) as u32);
            let meaning = match mark {
                Mark::Known(meaning) => meaning,
                Mark::Doubtful(kind) => doubtful[kind],
                Mark::Blank => Meaning::Empty,
            };
            let added = match meaning {
                Meaning::Queen => board.add_queen(square),
                Meaning::Blocked => board.block(square),
                Meaning::Empty => Ok(()),
            };
            added.or_else(|error| problem(text, error))?;
        }
        Ok(board)
    }
}

pub(super) fn trim_blanks<'a, 'b>(tokens: &'b [Token<'a>]) -> &'b [Token<'a>] {
    let start = tokens.iter().position(|token| !token.is_blank()).unwrap_or(0);
    let end = tokens.iter().rposition(|token| !token.is_blank()).map_or(0, |last| last + 1);
    &tokens[start..end]
}
