//! The boards of a text, and what else it had.

use super::text::{LINE_ENDS, Parsed, Problem, Spot};
use super::{gather::Gatherer, line::Cursor, marks::Settings, param};
use crate::{Board, Error};

/// The boards of a [`Document`](super::Document), in order. It ends after an error.
pub struct Boards<'a> {
    text: &'a str,
    gatherer: Gatherer<'a>,
    is_param: bool,
    has_ended: bool,
    /// Where the last board began.
    last: Spot,
    skipped: Skipped,
    /// The end of the last line that was skipped.
    skipped_to: Option<Spot>,
}

/// The lines that were passed over as titles, comments or totals.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// How many.
    pub lines: u64,
    /// The first few, each as its number from 1 and the start of its text.
    pub first: Vec<(usize, String)>,
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shown: Vec<String> =
            self.first.iter().map(|(line, text)| format!("line {line}, {text:?}")).collect();
        let more = if self.lines > self.first.len() as u64 { "; ..." } else { "" };
        let plural = if self.lines == 1 { "" } else { "s" };
        write!(f, "skipped {} line{plural} as prose: {}{more}", self.lines, shown.join("; "))
    }
}

/// A number of solutions that a file states, and that is not the number of its boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StatedTotal {
    /// The number.
    pub total: u128,
    /// Its line, from 1.
    pub line: usize,
    /// Whether the file shows only some: it has `...`, or at most three or a half of a published count.
    pub is_excerpt: bool,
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
        self.has_ended |= self.is_param || !matches!(next, Some(Ok(_)));
        let located = |Problem { at, mut message, doubtful_mark }| {
            if self.text.contains(char::REPLACEMENT_CHARACTER) {
                message += "; the input is not UTF-8, so save it as UTF-8";
            }
            Error::invalid(message).at(at.locate(self.text), doubtful_mark)
        };
        next.map(|board| board.map_err(located))
    }
}

impl<'a> Boards<'a> {
    pub(super) fn new(settings: &'a Settings, text: &'a str) -> Self {
        let (gatherer, is_param) = (Gatherer::new(Cursor::new(settings, text)), param::is_param(text));
        let (last, skipped) = (Spot::of(text), Skipped::default());
        Boards { text, gatherer, is_param, has_ended: false, last, skipped, skipped_to: None }
    }

    /// The lines that have been passed over so far.
    pub fn skipped(&self) -> &Skipped {
        &self.skipped
    }

    /// Once all are read: the last total that is stated, unless one of them or their sum is right.
    pub fn stated_total(&self) -> Option<StatedTotal> {
        let claims = &self.gatherer.claims;
        let (totals, &(at, total)) =
            (|| claims.totals.iter().map(|&(_, total)| total), claims.totals.last()?);
        let mut all = totals().chain([totals().fold(0, u128::saturating_add)]);
        let is_excerpt = || totals().any(|total| claims.is_excerpt(total));
        let stated = || StatedTotal { total, line: at.locate(self.text).0, is_excerpt: is_excerpt() };
        all.all(|total| total != claims.boards.into()).then(stated)
    }

    /// The one board that is left.
    ///
    /// # Errors
    /// If something cannot be read, or there is no board or more than one.
    pub fn only(&mut self) -> Result<Board, Error> {
        let first = self.next().ok_or_else(|| Error::invalid("there is no board"))??;
        let second = Error::invalid("a second board begins here, and one is needed");
        self.next().transpose()?.map_or(Ok(first), |_| Err(second.at(self.last.locate(self.text), None)))
    }

    fn next_board(&mut self) -> Parsed<Option<Board>> {
        const SHOWN: usize = 3;
        const LONGEST: usize = 40;
        let (text, settings) = (self.text, self.gatherer.lines.settings);
        let skip = |at: Spot| {
            // One line may have several statements.
            if Some(at) > self.skipped_to {
                let (before, after) = at.split(text);
                let end = before.len() + after.find(LINE_ENDS).unwrap_or(after.len());
                let line = &text[before.trim_end_matches(['[', '(', '{', '"']).len()..end];
                (self.skipped.lines, self.skipped_to) = (self.skipped.lines + 1, Some(Spot::after(line)));
                let shown = || (at.locate(text).0, line.trim().chars().take(LONGEST).collect());
                self.skipped.first.extend((self.skipped.lines <= SHOWN as u64).then(shown));
            }
        };
        let param = self.is_param.then(|| param::board(settings, text).map(|board| Some((self.last, board))));
        let Some((at, board)) = param.unwrap_or_else(|| self.gatherer.next(skip))? else { return Ok(None) };
        self.last = at;
        self.gatherer.claims.accept(at, board, settings).map(Some)
    }
}
