//! Boards that are drawn square by square, with or without rank labels.

use std::collections::HashMap;

use super::{
    Meaning, Parsed, Place, Reader,
    item::{Content, Items, Row},
    marks::Mark,
    token::{Kind, Token, trim_blanks},
};
use crate::{Board, MAX_BOARD_N, Square};

/// The squares that `tokens` stand for; `None` if some are not marks.
pub(super) fn width(tokens: &[Token]) -> Option<usize> {
    tokens.iter().map(Token::squares).sum()
}

/// Whether `row` is `1 2 3 ...` or `0 1 2 ...`, as the labels of so many `columns` are.
pub(super) fn is_ruler(row: &Row, columns: usize) -> bool {
    let tokens = trim_blanks(&row.tokens);
    let counts_from = |first: u32| (first..).zip(tokens).all(|(label, token)| token.number() == Some(label));
    tokens.len() == columns && columns >= 3 && (counts_from(0) || counts_from(1))
}

/// How a drawing's rows are laid out.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Whether they have a rank label on the left, and on the right.
    labels: [bool; 2],
    /// Whether empty squares have a mark, so that blank cells at a row's ends are only margins.
    has_margins: bool,
}

impl Layout {
    /// That of the drawing which `first` starts; `None` if it is a line of numbers. `later` has the next rows.
    pub fn of(first: &Row, later: impl Iterator<Item = Row>) -> Option<Layout> {
        let tokens = &first.tokens[..];
        let has_marks = trim_blanks(tokens).iter().any(|token| token.number().is_none() && !token.is_blank());
        if !has_marks && width(tokens.get(1..tokens.len() - 1).unwrap_or_default()).is_none() {
            return None;
        }
        let later: Vec<Row> = later.take(2).collect();
        let rows = || [tokens].into_iter().chain(later.iter().map(|row| &row.tokens[..]));
        // Labels go up or down by one, which cells of 0 and 1 cannot do three times.
        let are_labels = |end: fn(&[Token]) -> Option<&Token>| {
            let numbers: Vec<u32> =
                rows().map_while(|row| end(row).filter(|_| row.len() > 1)?.number()).collect();
            match numbers[..] {
                [a, b, c] if a.abs_diff(b) == 1 && b.abs_diff(c) == 1 && a != c => true,
                [1, 2, ..] | [2, 1, ..] => {
                    tokens.len() <= 4 && tokens.iter().any(|token| token.number().is_none())
                }
                [1] => later.is_empty() && tokens.len() <= 3 && tokens[1].number().is_none(),
                _ => false,
            }
        };
        let mut layout = Layout {
            labels: [are_labels(<[Token]>::first), are_labels(<[Token]>::last)],
            has_margins: false,
        };
        if !has_marks && !rows().all(|row| width(layout.cells(row)).is_some()) {
            layout.labels = [false; 2];
        }
        let is_marked_empty = |token: &Token| match token.kind {
            Kind::Mark(mark, _) => mark == Mark::Known(Meaning::Empty),
            Kind::Number { value, digits, .. } => value == 0 || digits > 1,
        };
        layout.has_margins = layout.cells(tokens).iter().any(is_marked_empty);
        let next_width = later.first().and_then(|row| width(trim_blanks(&row.tokens)));
        let is_numbers = match (first.lone_number(), width(layout.cells(tokens))) {
            (_, None) => true,
            // Such as "10" is a size, a total or a column, unless a row that fits no such reading follows.
            (Some(number), Some(digits)) if tokens.len() == 1 => {
                let has_leading_zero = digits > number.checked_ilog10().unwrap_or(0) as usize + 1;
                !has_leading_zero
                    && (digits == 1 || next_width.is_none_or(|width| width == number as usize || width == 1))
            }
            // Alone, "0 1" is a permutation.
            (_, Some(squares)) => squares == 2 && later.is_empty() && !tokens.iter().any(Token::is_blank),
        };
        (has_marks || !is_numbers).then_some(layout)
    }

    /// `row` without its margins and labels.
    pub fn cells(self, row: &[Token]) -> &[Token] {
        let row = if self.has_margins { trim_blanks(row) } else { row };
        let is_label = |has_labels: bool, end: Option<&Token>| {
            usize::from(has_labels && end.and_then(Token::number).is_some())
        };
        let row = &row[is_label(self.labels[0], row.first())..];
        &row[..row.len() - is_label(self.labels[1], row.last())]
    }
}

/// The lines of filler before a drawing, which may turn out to be its first rows.
#[derive(Default)]
pub(super) struct Fillers {
    /// How many lines have each character and length.
    lines: HashMap<(char, usize), usize>,
    /// Whether a rule follows the first, as it does the header of a Markdown table.
    has_header: bool,
}

impl Fillers {
    /// Notes the next line, which is a `filler` or else the drawing's first sure row.
    pub fn note(&mut self, filler: Option<(char, usize)>, after_rule: bool) {
        self.has_header |= after_rule && self.lines.len() == 1 && self.lines.values().eq([&1]);
        filler.into_iter().for_each(|filler| *self.lines.entry(filler).or_default() += 1);
    }

    /// The side of the empty board that they alone make.
    pub fn empty_board(&self) -> Option<usize> {
        let (&(_, width), &rows) = self.lines.iter().next().filter(|_| self.lines.len() == 1)?;
        (width > 1 && (rows == width || self.has_header && rows == width + 1)).then_some(width)
    }
}

/// The rows of one board, as they are gathered.
struct Grid<'a> {
    reader: &'a Reader,
    layout: Layout,
    width: usize,
    /// For each row, whether it is sure. One of filler counts only if the board needs it.
    rows: Vec<bool>,
    /// Of the sure rows.
    cells: Vec<Mark>,
    first_doubtful: [Option<(Place, char)>; 3],
}

/// Reads the drawing whose first sure row is `first`, and leaves `items` after its last.
pub(super) fn board(layout: Layout, first: &Row, mut fillers: Fillers, items: &mut Items) -> Parsed<Board> {
    let (reader, at) = (items.reader, first.tokens[0].at);
    let mut grid =
        Grid { reader, layout, width: 0, rows: Vec::new(), cells: Vec::new(), first_doubtful: [None; 3] };
    grid.width = grid.add_cells(first)?;
    let (n, mut board) = (grid.width, reader.empty_board(at, grid.width)?);
    let is_row = |filler: char, width: usize| {
        width == n && layout.cells(&first.tokens).iter().any(|token| token.filler() == Some(filler))
    };
    fillers.lines.retain(|&(filler, width), _| is_row(filler, width));
    grid.rows.resize(fillers.lines.values().sum(), false);
    grid.rows.push(true);

    let (mut next, mut double_spaced) = (items.clone(), false);
    let are_side_by_side = |rows: usize| rows >= 3 && n > rows && n.is_multiple_of(rows);
    while grid.cells.len() < n * n {
        let Some(item) = next.next()? else { break };
        let (rows, may_end) =
            (grid.rows.len(), grid.rows.len() == n || fillers.has_header && grid.rows.len() == n + 1);
        if item.after_gap && !double_spaced && (may_end || are_side_by_side(rows) && first.groups == n / rows)
        {
            break;
        }
        double_spaced |= item.after_gap;
        match item.content {
            Content::Filler(filler, width) => grid.rows.extend(is_row(filler, width).then_some(false)),
            Content::Row(row) if !(may_end && is_ruler(&row, n)) => grid.add(&row)?,
            _ => break,
        }
        *items = next.clone();
    }
    // Rows that use spaces for empty squares each look like a whole board.
    let is_row_next = || {
        items.ahead().next().is_some_and(|item| !item.after_gap && matches!(item.content, Content::Row(_)))
    };
    if n == 1 && first.tokens[0].number().is_none() && is_row_next() {
        return at.problem("this row has one square, but more rows follow; write . for each empty square");
    }
    if grid.cells.len() == n * n {
        grid.rows.retain(|&is_sure| is_sure);
    } else if fillers.has_header && grid.rows.len() == n + 1 && !grid.rows[0] {
        grid.rows.remove(0);
    }
    let rows = grid.rows.len();
    if rows != n {
        let hint = if are_side_by_side(rows) {
            "; if several boards stand side by side, put each below the last"
        } else {
            ""
        };
        return at.problem(format!(
            "the board that starts here has {rows} row{} of {n} squares, and must be square{hint}",
            if rows == 1 { "" } else { "s" }
        ));
    }
    grid.place(&mut board, at).map(|()| board)
}

impl Grid<'_> {
    fn add(&mut self, row: &Row) -> Parsed<()> {
        let squares = self.add_cells(row)?;
        if squares != self.width {
            let mut passed = 0;
            let is_extra = |token: &&Token| {
                passed += token.squares().unwrap_or(1);
                passed > self.width
            };
            let at = self.layout.cells(&row.tokens).iter().find(is_extra).map_or(row.end, |extra| extra.at);
            return at.problem(format!(
                "this row has {squares} squares, but the board's first row has {}",
                self.width
            ));
        }
        self.rows.push(true);
        Ok(())
    }

    /// Gives how many there were.
    fn add_cells(&mut self, row: &Row) -> Parsed<usize> {
        let before = self.cells.len();
        for token in self.layout.cells(&row.tokens) {
            match token.kind {
                Kind::Mark(mark, written) => {
                    if let Mark::Doubtful(kind) = mark {
                        self.first_doubtful[usize::from(kind)].get_or_insert((token.at, written));
                    }
                    self.cells.push(mark);
                }
                Kind::Number { value, digits, is_drawn: true } => {
                    let digits = (0..digits)
                        .rev()
                        .filter_map(|power| char::from_digit(value / 10u32.pow(power.into()) % 10, 10));
                    self.cells.extend(digits.filter_map(|digit| self.reader.mark_of(digit)));
                }
                Kind::Number { value, .. } => {
                    return token
                        .at
                        .problem(format!("\"{value}\" is neither a square nor one of a run of rank labels"));
                }
            }
        }
        Ok(self.cells.len() - before)
    }

    fn place(&self, board: &mut Board, at: Place) -> Parsed<()> {
        let doubtful = self.reader.settle(self.width, &self.cells, self.first_doubtful)?;
        let sure_rows = (0..).zip(&self.rows).filter(|(_, is_sure)| **is_sure);
        for ((row, _), cells) in sure_rows.zip(self.cells.chunks(self.width.max(1))) {
            for (column, &mark) in (0..).zip(cells) {
                let meaning = match mark {
                    Mark::Known(meaning) => meaning,
                    Mark::Doubtful(kind) => doubtful[usize::from(kind)],
                    Mark::Blank => Meaning::Empty,
                };
                match meaning {
                    Meaning::Queen => board.add_queen(Square::new(row, column)),
                    Meaning::Blocked => board.block(Square::new(row, column)),
                    Meaning::Empty => Ok(()),
                }
                .or_else(|error| at.problem(error))?;
            }
            if board.queens().len() + board.blocked().len() > MAX_BOARD_N as usize {
                return at.problem(format!("a drawing has at most {MAX_BOARD_N} queens and blocked squares"));
            }
        }
        Ok(())
    }
}
