//! Goes through a document's items, and decides which of them make up each board.

use super::{
    Document, Parsed, Place, Problem, Skipped,
    decode::LINE_ENDS,
    grid::{self, Fillers, Layout, is_ruler, width},
    item::{Content, Item, Items, Row},
    lines::Lines,
    param, permutation,
    squares::Grouping,
    token::{Kind, Token, trim_blanks},
};
use crate::{Board, Error};

/// The boards of a [`Document`], in order. It ends after an error, which has its line and column.
pub struct Boards<'a> {
    document: &'a Document<'a>,
    items: Items<'a>,
    has_begun: bool,
    has_ended: bool,
    /// The size of the last board, and whether it was drawn.
    last: Option<(u32, bool)>,
    boards: u64,
    grouping: Grouping,
    skipped: Skipped,
    /// The end of the last line that was skipped.
    skipped_to: Option<Place>,
}

impl std::fmt::Debug for Boards<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Boards").field("skipped", &self.skipped).finish_non_exhaustive()
    }
}

impl Iterator for Boards<'_> {
    type Item = Result<Board, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = if self.has_ended { None } else { self.next_board().transpose() };
        self.has_ended |= !matches!(next, Some(Ok(_)));
        let located = |Problem { at, message, doubtful_mark }| match doubtful_mark {
            Some(mark) => Error::invalid(message).about_mark(mark).at(self.document.locate(at)),
            None => self.document.error(&message).at(self.document.locate(at)),
        };
        next.map(|board| board.map_err(located))
    }
}

/// What a row is, where no board is under way.
enum Reading {
    Drawing(Layout),
    Permutation,
    /// A permutation with one number to a line.
    Column,
    Size(u32),
    /// Or labels of columns, or a total.
    Title,
}

impl<'a> Boards<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        let items = Items { reader: &document.reader, lines: Lines::new(&document.reader, &document.text) };
        let (grouping, skipped) = (Grouping::Run, Skipped::default());
        Boards {
            document,
            items,
            has_begun: false,
            has_ended: false,
            last: None,
            boards: 0,
            grouping,
            skipped,
            skipped_to: None,
        }
    }

    /// The lines that have been passed over so far.
    pub fn skipped(&self) -> &Skipped {
        &self.skipped
    }

    /// The one board that is left.
    ///
    /// # Errors
    /// If something cannot be read, or there is no board or more than one.
    pub fn only(&mut self) -> Result<Board, Error> {
        let first = self.next().ok_or_else(|| self.document.error("there is no board"))??;
        match self.try_fold(1u64, |boards, board| board.map(|_| boards + 1))? {
            1 => Ok(first),
            boards => Err(Error::invalid(format!("there are {boards} boards, and one is needed"))),
        }
    }

    fn next_board(&mut self) -> Parsed<Option<Board>> {
        let Document { reader, text, .. } = self.document;
        if !std::mem::replace(&mut self.has_begun, true) && param::is_param(text) {
            self.has_ended = true;
            return self.accept(Place(0), param::board(reader, text)?, [reader.size], false);
        }
        let (mut fillers, mut announced) = (Fillers::default(), None::<(Place, u32)>);
        // Labels may follow a drawing directly.
        let mut columns_above = self.last.and_then(|(n, is_drawn)| is_drawn.then_some(n as usize));
        while let Some(Item { at, content, after_gap, after_rule, stated_size }) = self.items.next()? {
            columns_above = columns_above.filter(|_| !after_gap && !matches!(content, Content::Prose));
            let sizes = [reader.size, stated_size, announced.map(|(_, n)| n)];
            let grouping = std::mem::replace(&mut self.grouping, Grouping::Run);
            let row = match content {
                Content::Prose => {
                    self.skip(at);
                    fillers = Fillers::default();
                    continue;
                }
                Content::Filler(filler, width) => {
                    fillers.note(Some((filler, width)), after_rule);
                    continue;
                }
                Content::Whole(board) => return self.accept(at, board, sizes, false),
                Content::Squares(squares) => {
                    let size = sizes.into_iter().flatten().next();
                    // A new paragraph may be one board, whatever the last was.
                    let grouping =
                        if grouping == Grouping::Line && after_gap { Grouping::Paragraph } else { grouping };
                    self.grouping = grouping.settle(&squares, &self.items, size);
                    let board = self.grouping.board(squares, &mut self.items, size)?;
                    return self.accept(at, board, sizes, false);
                }
                Content::Row(row) => row,
            };
            let board = match self.reading(at, &row, columns_above)? {
                Reading::Drawing(layout) => {
                    fillers.note(None, after_rule);
                    let board = grid::board(layout, &row, fillers, &mut self.items)?;
                    return self.accept(at, board, sizes, true);
                }
                Reading::Permutation => {
                    permutation::board(reader, row.digits.as_deref().unwrap_or(trim_blanks(&row.tokens)))?
                }
                Reading::Column => self.column(trim_blanks(&row.tokens)[0])?,
                Reading::Size(_) if announced.is_some() => break,
                Reading::Size(n) => {
                    announced = Some((at, n));
                    continue;
                }
                Reading::Title => {
                    self.skip(at);
                    continue;
                }
            };
            return self.accept(at, board, sizes, false);
        }
        let sizes = [reader.size, announced.map(|(_, n)| n)];
        match (fillers.empty_board().filter(|_| self.last.is_none()), announced) {
            (Some(n), _) => self.accept(Place(0), reader.empty_board(Place(0), n)?, sizes, true),
            (None, Some((at, _))) => {
                at.problem("a number alone is no board, and no board of that size follows")
            }
            (None, None) => Ok(None),
        }
    }

    fn reading(&self, at: Place, row: &Row, columns_above: Option<usize>) -> Parsed<Reading> {
        let (items, own_width) = (&self.items, width(&row.tokens));
        let next = || items.rows_ahead().next();
        let is_like =
            |next: Row| next.may_be_title || own_width.is_some() && width(&next.tokens) == own_width;
        let columns_below = || {
            let mut rows = items.rows_ahead();
            let first = rows.next()?;
            width(Layout::of(&first, rows)?.cells(&first.tokens))
        };
        let is_pair = |row: &Row| {
            row.tokens.len() == 2
                && row.tokens.iter().all(|token| matches!(token.kind, Kind::Number { digits: ..=2, .. }))
        };
        let is_closing = || {
            self.last.is_some()
                && items.ahead().all(|item| matches!(item.content, Content::Prose | Content::Filler(..)))
        };
        if row.may_be_title
            && !next().is_some_and(is_like)
            && (self.last.is_some() || items.ahead().next().is_some())
        {
            return Ok(Reading::Title);
        }
        let columns = trim_blanks(&row.tokens).len();
        if is_ruler(row, columns) && (columns_above == Some(columns) || columns_below() == Some(columns)) {
            return Ok(Reading::Title);
        }
        if is_pair(row) {
            let later: Vec<Row> = items.rows_ahead().take(2).take_while(is_pair).collect();
            if later.len() == 2
                && (own_width.is_none() || later.iter().any(|row| width(&row.tokens).is_none()))
            {
                return at.problem(permutation::PAIRS);
            }
        }
        if let Some(layout) = Layout::of(row, items.rows_ahead()) {
            return Ok(Reading::Drawing(layout));
        }
        let Some(number) = row.lone_number() else { return Ok(Reading::Permutation) };
        // A total such as 14200 could be run together too, but it would be a board of another size.
        let is_run_together = |digits: &Vec<Token>| {
            let differ = digits
                .iter()
                .enumerate()
                .all(|(at, a)| digits[..at].iter().all(|b| a.number() != b.number()));
            differ || self.last.is_some_and(|(n, _)| n as usize == digits.len()) || !is_closing()
        };
        let goes_on = || {
            let mut rows = items.rows_ahead();
            rows.next().is_some_and(|next| {
                next.lone_number().is_some()
                    && next.digits.as_ref().is_none_or(|digits| digits.len() != number as usize)
                    && Layout::of(&next, rows).is_none()
            })
        };
        // A 1 is a board too, so it counts the boards only if a 2 follows the first.
        let counts_boards = |columns: usize| {
            u64::from(number) == self.boards + 1
                && columns != number as usize
                && (number > 1
                    || items.rows_ahead().nth(columns).is_some_and(|next| next.lone_number() == Some(2)))
        };
        Ok(match number {
            _ if row.digits.as_ref().is_some_and(is_run_together) => Reading::Permutation,
            _ if goes_on() => Reading::Column,
            _ if is_closing() || columns_below().is_some_and(counts_boards) => Reading::Title,
            0 | 1 => Reading::Permutation,
            _ => Reading::Size(number),
        })
    }

    /// Reads the numbers that follow `first`, each on a line of its own, up to a gap that is not usual.
    fn column(&mut self, first: Token) -> Parsed<Board> {
        let (mut column, mut next, mut double_spaced) = (vec![first], self.items.clone(), false);
        while let Some(Item { content: Content::Row(row), after_gap, .. }) = next.next()? {
            double_spaced |= after_gap && column.len() == 1;
            if row.lone_number().is_none()
                || after_gap && !double_spaced
                || column.len() > next.reader.most_rows()
            {
                break;
            }
            column.push(trim_blanks(&row.tokens)[0]);
            self.items = next.clone();
        }
        permutation::board(self.items.reader, &column)
    }

    /// Gives `board`, if it has each of the `sizes` that it was said to have.
    fn accept<const SAID: usize>(
        &mut self,
        at: Place,
        board: Board,
        sizes: [Option<u32>; SAID],
        is_drawn: bool,
    ) -> Parsed<Option<Board>> {
        if let Some(n) = sizes.into_iter().flatten().find(|&n| n != board.n()) {
            return at.problem(format!("N is given as {n}, but the board is {0} x {0}", board.n()));
        }
        self.boards += 1;
        self.last = Some((board.n(), is_drawn));
        Ok(Some(board))
    }

    fn skip(&mut self, at: Place) {
        const SHOWN: usize = 3;
        const LONGEST: usize = 40;
        // One line may have several items.
        if Some(at) <= self.skipped_to {
            return;
        }
        let (before, after) = self.document.text.split_at(at.0 as usize);
        // What came before it on its line has been read, unless that is only a bracket.
        let start = before.trim_end_matches(['[', '(', '{']).len();
        let end = before.len() + after.find(LINE_ENDS).unwrap_or(after.len());
        let line = &self.document.text[start..end];
        self.skipped_to = Some(Place(end as u32));
        self.skipped.lines += 1;
        if self.skipped.first.len() < SHOWN {
            self.skipped
                .first
                .push((self.document.locate(at).0, line.trim().chars().take(LONGEST).collect()));
        }
    }
}
