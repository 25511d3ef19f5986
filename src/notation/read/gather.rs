//! Goes through the lines, and decides which of them make up each board.

use super::claims::Claims;
use super::grid::{self, Fillers, Grid, RowLayout, is_ruler, not_square, width};
use super::line::{Content, Cursor, Gap, Line};
use super::permutation::{self, run_together, values};
use super::squares::{Heading, SquareList};
use super::text::{Parsed, Spot, refuse};
use super::token::{Kind, Token};
use super::words::is_permutation;
use super::{fen, label::is_hashed};
use crate::Board;

pub(super) struct Gatherer<'a> {
    pub lines: Cursor<'a>,
    pub claims: Claims<'a>,
    /// The first row of the last board, if that was drawn and nothing but rules has followed it.
    drawn: Option<&'a str>,
    /// The number that must head the next line of a numbered list.
    numbering: Option<i32>,
}

impl<'a> Gatherer<'a> {
    pub fn new(lines: Cursor<'a>) -> Self {
        Gatherer { lines, claims: Claims::default(), drawn: None, numbering: None }
    }

    /// The next board and where it begins. `skip` gets the lines that are passed over.
    pub fn next(&mut self, mut skip: impl FnMut(Spot)) -> Parsed<Option<(Spot, Board)>> {
        let (settings, mut fillers, mut list) = (self.lines.settings, Fillers::new(), SquareList::default());
        let whole = |row: &Line, n| Grid::of_line(settings, row, n).map(|board| Some((row.at(), board)));
        while let Some(line) =
            self.lines.next_if(|line| list.takes(line, self.claims.size(settings), settings))?
        {
            let (at, content, size) = (line.at(), line.content, self.claims.size(settings));
            self.claims.hear(&line, settings)?;
            if let Content::Filler(mark) = content {
                let n = width(&line.cells).unwrap_or(0);
                self.claims.is_abridged |= mark == '.' && self.claims.last_size > Some(3);
                // No drawing has so many kinds of rule above it.
                if fillers.len() > 8 {
                    self.pass(std::mem::take(&mut fillers), &mut skip)?;
                }
                let after_rule = line.after_rule;
                let (first, rows) = fillers.entry((mark, n)).or_insert((line, 0));
                (*rows, first.after_rule) = (*rows + 1, first.after_rule || after_rule);
                if *rows == n && n >= 3 && mark != ' ' && list.at.is_none() {
                    return whole(first, n);
                }
                continue;
            }
            list.hear(&line)?;
            let is_row = content == Content::Row && !list.has_pairs() && !self.begins_pairs(&line);
            let board = match content {
                _ if is_row => self.row(&line, &mut fillers)?,
                Content::Fen => Some(fen::board(settings, line.items())?),
                Content::Prose => None,
                _ => list.add(&line).map(|()| None)?,
            };
            self.pass(std::mem::take(&mut fillers), &mut skip)?;
            let is_heard =
                size != self.claims.size(settings) || line.words.are_known() && list.heading.is_some();
            let has_other_atoms = line.words.unknown.is_some_and(|word| word.kind == Kind::Term);
            match board {
                Some(board) if list.heading == Some(Heading::Blocked) && board.blocked().is_empty() => {
                    refuse!(at, "these are called blocked, but stand for queens; draw blocked squares as #");
                }
                Some(board) => return Ok(Some((at, board))),
                None if !is_heard && (is_row || content == Content::Prose) || has_other_atoms => skip(at),
                None => {}
            }
            self.drawn = None;
        }
        // Blank cells after a board are only the rest of its sheet. A Markdown table has a row more.
        let is_whole = |n: usize, first: &Line, rows: usize| rows == n || rows == n + 1 && first.after_rule;
        match (list.at, fillers.iter().find(|((_, n), (first, rows))| is_whole(*n, first, *rows))) {
            (Some(at), _) => Ok(Some((at, list.board(at, settings, &mut self.claims)?))),
            (_, Some((&(_, n), (first, _)))) if self.claims.boards == 0 => whole(first, n),
            _ => self.pass(fillers, skip).and(self.claims.close()).map(|()| None),
        }
    }

    /// Passes over `fillers` as rules or ellipses, unless they could be rows.
    fn pass(&self, fillers: Fillers, mut skip: impl FnMut(Spot)) -> Parsed<()> {
        for ((mark, n), (first, rows)) in fillers {
            let is_like_last = rows >= 2 || self.drawn.is_some_and(|row| row.contains(mark));
            if mark != ' ' && (rows >= 3 || self.claims.last_size == Some(n as u32) && is_like_last) {
                return not_square(first.at(), rows, n);
            } else if mark == '.' {
                skip(first.at());
            }
        }
        Ok(())
    }

    fn begins_pairs(&self, line: &Line) -> bool {
        let later = || self.lines.ahead().filter(|line| !line.is_aside()).take(2).filter(Line::is_pair);
        let is_drawn = |line: &Line| line.items()[1].width > 1 || width(line.items()).is_some();
        let is_run = || later().count() == 2 && !(is_drawn(line) && later().all(|row| is_drawn(&row)));
        line.is_pair() && (!self.lines.settings.finished && !is_drawn(line) || is_run())
    }

    /// The board that `line` begins; `None` for labels of columns, or a number that is no board.
    fn row(&mut self, line: &Line<'a>, fillers: &mut Fillers) -> Parsed<Option<Board>> {
        let (lines, items, size) = (self.lines, line.items(), self.claims.size(self.lines.settings));
        let (n, next) = (items.len(), || lines.rows_ahead().next());
        let is_as_wide = self.claims.last_size == Some(n as u32);
        let is_below = self.drawn.take().is_some() && line.gap == Gap::None && is_as_wide;
        let is_numbering =
            is_hashed(&items[0]) || line.text.ends_with('.') && (1..1000).contains(&items[0].value);
        let is_unlike = |next: Line| width(next.items()) != width(items) && next.lone_number().is_none();
        let labels_columns = is_ruler(line) && (is_below || columns_below(lines) == Some(n));
        if labels_columns || n == 1 && is_numbering && next().is_some_and(is_unlike) {
            return Ok(None);
        }
        let may_be_flat =
            lines.settings.finished && n >= 16 && n.isqrt().pow(2) == n && size != Some(n as u32);
        let is_mixed = || width(items) == Some(n) && items.iter().any(|item| item.text != items[0].text);
        if may_be_flat && is_mixed() && (size == Some(n.isqrt() as u32) || next().is_none()) {
            return Grid::of_line(lines.settings, line, n.isqrt()).map(Some);
        }
        let columns = match RowLayout::of(line, lines) {
            Some(layout) => {
                self.drawn = Some(line.text);
                return grid::board(layout, line, &std::mem::take(fillers), &mut self.lines).map(Some);
            }
            None if n == 1 => self.lone_number(line)?,
            // A row too many for the drawing above is no permutation.
            None if is_below && width(items).is_some() => return not_square(line.at(), 1, n),
            None => Some(self.columns(line, size)?),
        };
        let Some(columns) = columns else { return Ok(None) };
        permutation::refuse_doubt(line, &columns, self.lines, &self.claims)?;
        permutation::board(&columns, self.lines, &mut self.claims).map(Some)
    }

    /// The columns that it has run together, or begins one to a line; `None` for a label, size or total.
    fn lone_number(&mut self, line: &Line<'a>) -> Parsed<Option<Vec<Token<'a>>>> {
        const OTHERS: &str = "one more column of the last board, or a total";
        let (mut after, number, boards) = (self.lines, line.items()[0], self.claims.boards);
        let is_last = is_all_prose(after);
        let counts_boards = number.value as u64 == boards + 1 && line.index.is_none();
        let next = after.next_if(|next| next.is_plain_row() && next.lone_number().is_some())?;
        let is_board = |digits: Vec<Token>| digits.len() == number.value as usize || counts_boards;
        let is_column = |next: &Line| !run_together(&next.items()[0]).is_some_and(is_board);
        let goes_on = next.filter(is_column).is_some_and(|next| RowLayout::of(&next, after).is_none());
        let is_closing = is_last && boards > 0 && !line.is_marked;
        let is_as_long = self.claims.last_size == Some(number.text.trim_end_matches('.').len() as u32);
        let total = number.text.parse().unwrap_or(0);
        match run_together(&number)
            .filter(|digits| !is_closing || is_as_long || is_permutation(values(digits)))
        {
            _ if counts_boards && !is_last && !goes_on && after.settings.finished => Ok(None),
            Some(digits) => Ok(Some(digits)),
            None if goes_on || line.index.is_some() => permutation::column(line, &mut self.lines).map(Some),
            None if line.is_marked || boards == 0 && number.value <= 1 => Ok(Some(vec![number])),
            None if !is_last || boards == 0 => self.claims.hear_size(number).map(|()| None),
            None if after.settings.finished && (total == boards.into() || self.claims.is_excerpt(total)) => {
                self.claims.totals.push((line.at(), total));
                Ok(None)
            }
            None => refuse!(line.at(), "this number could be {OTHERS}, but the boards number {boards}"),
        }
    }

    /// The numbers of `line`, without its own number and with those of any lines onto which it is wrapped.
    fn columns(&mut self, line: &Line<'a>, size: Option<u32>) -> Parsed<Vec<Token<'a>>> {
        let (items, expected) = (line.items(), self.numbering.filter(|_| !line.is_marked));
        let begins = || !line.is_marked && permutation::is_numbered(items, self.lines);
        let is_numbered = expected == Some(items[0].value) || begins();
        if let Some(expected) = expected.filter(|_| !is_numbered) {
            refuse!(line.at(), "the lines above are numbered, so this one must begin with {expected}");
        }
        self.numbering = is_numbered.then(|| items[0].value + 1);
        let mut columns = items[usize::from(is_numbered)..].to_vec();
        permutation::unwrap(&mut columns, &mut self.lines, size);
        Ok(columns)
    }
}

/// The width of the drawing that comes next.
fn columns_below(mut lines: Cursor) -> Option<usize> {
    while lines.next_if(|line| matches!(line.content, Content::Filler(_))).ok()?.is_some() {}
    let first = lines.next_if(|line| line.is_plain_row()).ok()??;
    width(RowLayout::of(&first, lines)?.cells(&first.cells))
}

fn is_all_prose(mut lines: Cursor) -> bool {
    let is_prose = |line: &Line| matches!(line.content, Content::Prose | Content::Filler(_));
    while matches!(lines.next_if(is_prose), Ok(Some(_))) {}
    matches!(lines.next_if(|_| true), Ok(None))
}
