//! What each statement is. What is neither part of a board nor harmless is refused here.

use super::label::{cells_of, index_of, introduces, part};
use super::marks::Settings;
use super::structure::{Statement, Statements};
use super::text::{Parsed, Spot, quoted, refuse};
use super::token::{Kind, Kind::*, Token, Tokens};
use super::words::{Sense, Words, has_word, holds_run, unknown_word};
use crate::board::file_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Prose,
    /// One mark over and over, or blank cells. It may be a row, or just a rule or a gap.
    Filler(char),
    /// Marks or numbers.
    Row,
    Squares,
    Fen,
}

/// What lies between two lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    None,
    Blank,
    /// The end of an object, or of a list of rows.
    Closed,
}

pub(super) struct Line<'a> {
    pub text: &'a str,
    pub content: Content,
    /// Those of its label, or all of them in prose.
    pub words: Words<'a>,
    /// The number that ends its label.
    pub index: Option<i32>,
    pub cells: Vec<Token<'a>>,
    /// Whether a label or brackets mark out its cells.
    pub is_marked: bool,
    pub gap: Gap,
    /// Whether a frame or the letters of files came since the last line.
    pub after_rule: bool,
}

impl<'a> Line<'a> {
    pub fn at(&self) -> Spot {
        Spot::of(self.text)
    }

    pub fn items(&self) -> &[Token<'a>] {
        trim_blanks(&self.cells)
    }

    pub fn lone_number(&self) -> Option<i32> {
        if let [item] = self.items() { item.number() } else { None }
    }

    /// Whether it is prose without a number, which may stand among the lines of a list.
    pub fn is_aside(&self) -> bool {
        self.content == Content::Prose && !self.text.contains(char::is_numeric)
    }

    pub fn is_pair(&self) -> bool {
        matches!(self.items(), [a, b] if a.number().and(b.number()).is_some())
    }

    /// Whether it can go on from the row before, with nothing in its label to be heard.
    pub fn is_plain_row(&self) -> bool {
        let is_silent = self.words.size.or(self.words.total).is_none() && !self.words.have(&[Sense::Blocked]);
        self.content == Content::Row && is_silent && self.gap != Gap::Closed
    }
}

pub(super) fn trim_blanks<'t, 'a>(cells: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let end = cells.iter().rposition(|cell| cell.kind != Blank).map_or(0, |last| last + 1);
    &cells[cells.iter().position(|cell| cell.kind != Blank).unwrap_or(0)..end]
}

/// A copy looks ahead.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub settings: &'a Settings,
    statements: Statements<'a>,
    gap: Gap,
}

impl<'a> Cursor<'a> {
    pub fn new(settings: &'a Settings, text: &'a str) -> Self {
        Cursor { settings, statements: Statements::new(Tokens { settings, rest: text }), gap: Gap::None }
    }

    /// Passes the next line, if it is `wanted`.
    pub fn next_if(&mut self, wanted: impl FnOnce(&Line) -> bool) -> Parsed<Option<Line<'a>>> {
        let (mut statements, mut gap, rest) = (self.statements, self.gap, self.statements.tokens.rest);
        let mut after_rule = false;
        while let Some(statement) = statements.next()? {
            let after = if statement.is_last { Gap::Closed } else { Gap::None };
            let text = match (statement.tokens.first(), statement.tokens.last()) {
                (Some(first), Some(last)) => first.at().split(Spot::after(last.text).split(rest).0).1,
                _ => &statements.tokens.rest[..0],
            };
            if statement.tokens.is_empty() && !statement.is_nested {
                gap = gap.max(after).max(Gap::Blank);
            } else if is_frame(text) || is_file_letters(&statement.tokens) {
                (gap, after_rule) = (gap.max(after), true);
            } else {
                let line = Some(Line { after_rule, ..self.line(statement, text, gap)? }).filter(wanted);
                return Ok(line.inspect(|_| (self.statements, self.gap) = (statements, after)));
            }
        }
        Ok(None)
    }

    /// The lines to come but filler, up to any that cannot be read.
    pub fn ahead(mut self) -> impl Iterator<Item = Line<'a>> {
        let lines = std::iter::from_fn(move || self.next_if(|_| true).ok()?);
        lines.filter(|line| !matches!(line.content, Content::Filler(_)))
    }

    pub fn rows_ahead(self) -> impl Iterator<Item = Line<'a>> {
        self.ahead().take_while(Line::is_plain_row)
    }

    fn line(&self, mut statement: Statement<'a>, text: &'a str, gap: Gap) -> Parsed<Line<'a>> {
        let start = part(&mut statement);
        let Statement { tokens, list, is_field, is_nested, .. } = statement;
        let (label, cells) = (&tokens[..start], cells_of(&tokens[start..]));
        let (words, content) = (Words::of(label), self.content(&cells));
        let is_data = match trim_blanks(&cells) {
            [] if list.is_some() && cells.is_empty() => is_nested || words.have(&[Sense::Queen]),
            [item] if item.kind == Truth => false,
            items => list.is_some() || introduces(label, &words, items, self.settings.finished),
        };
        let index = label.iter().rfind(|token| token.kind < Assign).and_then(index_of).map(|named| named.1);
        let is_marked = start > 0 || list.is_some();
        let line = Line { text, content, words, index, cells, is_marked, gap, after_rule: false };
        if is_data && content != Content::Prose && !holds_run(label) {
            let is_strict = !self.settings.finished || is_field || words.have(&[Sense::Blocked]);
            let is_vague = content == Content::Squares && !words.name_squares();
            let vague =
                label.iter().find(|token| is_vague && [Word, Marks, Truth].contains(&token.kind)).copied();
            return words
                .unknown
                .or(vague)
                .filter(|_| is_strict)
                .map_or(Ok(line), |word| unknown_word(word.text));
        }
        let is_remark = has_word(text) || text.starts_with(['#', '/', '%']) || text.parse::<f64>().is_ok();
        let has_signs = label.iter().any(|token| [Assign, Size, Term].contains(&token.kind));
        let has_marks = text.contains(|c: char| c.is_numeric() || self.settings.mark_of(c).is_some());
        if !is_data && !holds_run(&tokens) && (is_remark || has_signs || !has_marks) {
            return Ok(Line { content: Content::Prose, words: Words::of(&tokens), ..line });
        }
        // A slip is likeliest after the label.
        let sign = label.iter().rposition(|token| token.kind == Assign && token.text.len() == 1);
        let value = &tokens[sign.filter(|&at| !holds_run(&label[..at])).map_or(0, |at| at + 1)..];
        let mut suspects = value.iter().chain(&tokens).filter(|token| token.kind < Assign);
        let first = suspects.clone().next().unwrap_or(&tokens[0]);
        let word = suspects.clone().find(|token| !token.is_data());
        let stray = word.or_else(|| suspects.find(|token| token.kind != first.kind)).unwrap_or(first);
        let advice = match text.contains(char::is_numeric) {
            true => "a line with a run of numbers or squares must hold only those",
            false => "write Q for a queen, . for an empty square and # for a blocked one",
        };
        let slip = stray.text.find(|c| self.settings.mark_of(c).is_none()).filter(|_| !has_word(stray.text));
        refuse!(
            Spot::of(&stray.text[slip.unwrap_or(0)..]),
            "{} is not part of a board: {advice}",
            quoted(stray.text)
        )
    }

    /// The notation that fits all the `cells`, or else `Prose`.
    fn content(&self, cells: &[Token]) -> Content {
        let all = |kind: Kind| cells.iter().all(|cell| [kind, Blank].contains(&cell.kind));
        // No position's row of blocked squares may pass for a rule. Of dots, only an ellipsis may.
        let fillers = if self.settings.finished { " -_.#*" } else { " -_." };
        let fills = |mark: char| cells.iter().all(|cell| cell.plain().chars().all(|c| c == mark));
        let width = || cells.iter().map(|cell| usize::from(cell.width)).sum::<usize>();
        match fillers.chars().find(|&mark| !cells.is_empty() && fills(mark)) {
            Some(mark) if mark == ' ' || mark != '.' && width() > 1 || width() == 3 => Content::Filler(mark),
            _ if all(Square) || all(Atom) => Content::Squares,
            _ if all(Fen) => Content::Fen,
            _ if cells.iter().all(|cell| cell.width > 0 || cell.kind == Number) => Content::Row,
            _ => Content::Prose,
        }
    }
}

/// Whether `line` is part of a frame. Lines of dashes alone may be empty rows, and are left to the drawing.
fn is_frame(line: &str) -> bool {
    let is_plain = |c: char| c.is_whitespace() || "+-_:|│┃║".contains(c);
    let is_drawn = |c: char| ('\u{2500}'..='\u{257f}').contains(&c) && !is_plain(c) || c == '=' || c == '~';
    let has = |parts: &[&str]| parts.iter().any(|part| line.contains(part));
    let is_ruled =
        || (line.starts_with('+') || has(&["-+-", "-|-", "- | -"])) && has(&["--"]) || has(&[":-", "-:"]);
    line.chars().all(|c| is_plain(c) || is_drawn(c)) && (line.contains(is_drawn) || is_ruled())
}

/// Whether `tokens` are `a b c ...`, or that backwards or run together.
fn is_file_letters(tokens: &[Token]) -> bool {
    const MAX_LETTERS: usize = 50_000;
    let labels = || tokens.iter().filter(|token| token.kind != Separator).map(|token| token.text);
    if !(1..=MAX_LETTERS).contains(&labels().map(str::len).sum())
        || !labels().all(|label| label.chars().all(char::is_alphabetic))
    {
        return false;
    }
    let letters = labels().collect::<String>().to_lowercase();
    let files =
        (0..if labels().count() > 1 { labels().count() } else { letters.len() } as u32).map(file_name);
    [files.clone().collect(), files.rev().collect()].contains(&letters)
}
