//! What one logical line is. Its wrappers are taken off here, once for every notation.

use super::{
    Parsed, Place, Reader, fen, json,
    lines::{Line, Lines},
    permutation,
    prose::{has_word, holds_run, is_file_labels, is_frame, states_size},
    quoted,
    squares::{self, Named},
    token::{Token, after_index, is_decimal, is_digits, tokens, trim_blanks, words},
};
use crate::Board;

pub(super) struct Item {
    pub at: Place,
    pub content: Content,
    /// Whether a blank line came since the last item, and whether a frame or file labels did.
    pub after_gap: bool,
    pub after_rule: bool,
    /// By the JSON object that it is in.
    pub stated_size: Option<u32>,
}

pub(super) enum Content {
    Prose,
    /// So many blank cells, dashes or underscores. They may be an empty row, or just a rule or a gap.
    Filler(char, usize),
    Row(Row),
    Squares(Vec<Named>),
    Whole(Board),
}

/// A row of a drawing, or numbers.
pub(super) struct Row {
    pub tokens: Vec<Token>,
    /// Just past its text.
    pub end: Place,
    /// Into how many parts wide gaps cut it.
    pub groups: usize,
    /// Whether it is such as `#1`, `1.` or `...`, which is no row unless others like it follow.
    pub may_be_title: bool,
    /// Its digits, if it is one number that could be a permutation run together.
    pub digits: Option<Vec<Token>>,
}

impl Row {
    pub fn lone_number(&self) -> Option<u32> {
        match trim_blanks(&self.tokens) {
            [token] => token.number(),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Items<'a> {
    pub reader: &'a Reader,
    pub lines: Lines<'a>,
}

impl Items<'_> {
    pub fn next(&mut self) -> Parsed<Option<Item>> {
        let (mut after_gap, mut after_rule) = (false, false);
        while let Some(line) = self.lines.next()? {
            let (text, stated_size) = (&*line.text, self.lines.stated_size());
            let at = line.place(text.trim_start());
            let content = if text.trim().is_empty() && !text.contains('\t') {
                after_gap = true;
                // The one solution for N = 0 is an empty list within a list.
                if stated_size != Some(0) || !self.lines.is_nested() {
                    continue;
                }
                Content::Whole(self.reader.empty_board(at, 0)?)
            } else if is_frame(text) || is_file_labels(text) {
                after_rule = true;
                continue;
            } else {
                self.content(&line)?
            };
            return Ok(Some(Item { at, content, after_gap, after_rule, stated_size }));
        }
        Ok(None)
    }

    /// The items to come, up to any that cannot be read.
    pub fn ahead(&self) -> impl Iterator<Item = Item> + use<'_> {
        let mut items = self.clone();
        std::iter::from_fn(move || items.next().ok()?)
    }

    /// The rows to come, up to anything but filler.
    pub fn rows_ahead(&self) -> impl Iterator<Item = Row> + use<'_> {
        let items = self.ahead().filter(|item| !matches!(item.content, Content::Filler(..)));
        items.map_while(|item| if let Content::Row(row) = item.content { Some(row) } else { None })
    }

    fn content(&self, line: &Line) -> Parsed<Content> {
        let whole = &*line.text;
        if states_size(whole) {
            return Ok(Content::Prose);
        }
        let text = without_stop(without_number(without_bullet(after_index(whole).unwrap_or(whole))));
        let mut stray = match self.parse(line, text)? {
            Ok(content) if !text.trim().is_empty() || text.len() == whole.len() => return Ok(content),
            Ok(_) => return Ok(Content::Prose),
            Err(stray) => stray,
        };
        let labelled = text.rsplit_once([':', '=']).or_else(|| text.split_once(')'));
        if let Some((label, rest)) = labelled.filter(|(label, _)| !holds_run(self.reader, label)) {
            match self.parse(line, rest)? {
                Ok(content) if self.is_labelled_data(label, rest, &content) => return Ok(content),
                Ok(_) => {}
                Err(later) => stray = later,
            }
        }
        let has_board_marks = || text.contains(|c: char| c.is_numeric() || self.reader.mark_of(c).is_some());
        let is_comment = text.trim_start().starts_with("//");
        if (has_word(text) || text.contains([':', '=']) || is_comment || !has_board_marks())
            && !holds_run(self.reader, text)
        {
            return Ok(Content::Prose);
        }
        let advice = match text.contains(|c: char| c.is_ascii_digit()) {
            true => "a line with a run of numbers or squares must hold only those",
            false => "write Q for a queen, . for an empty square and # for a blocked one",
        };
        line.problem(stray, format!("{} is not part of a board: {advice}", quoted(stray)))
    }

    /// Tells "Solution 3: 2 4 1 3" from "Date: 2026-12-25" and "Solutions: 14200".
    fn is_labelled_data(&self, label: &str, rest: &str, content: &Content) -> bool {
        let label = label.trim();
        let names_a_board = label.ends_with(char::is_numeric)
            || json::KEYS[2..].iter().any(|key| key.eq_ignore_ascii_case(label));
        match content {
            Content::Prose => false,
            Content::Whole(_) | Content::Squares(_) => true,
            Content::Filler(..) => names_a_board && !rest.trim().is_empty(),
            Content::Row(row) if row.lone_number().is_some() => {
                names_a_board && (row.digits.is_some() || row.tokens[0].squares() >= Some(4))
            }
            Content::Row(row) => {
                holds_run(self.reader, rest) || row.tokens.len() >= 3 && !rest.contains(char::is_numeric)
            }
        }
    }

    /// `text` in the one notation that fits all of it, or else the first piece of it that fits none.
    fn parse<'t>(&self, line: &Line, text: &'t str) -> Parsed<Result<Content, &'t str>> {
        // Other brackets have been taken off, unless they hold atoms.
        let inside =
            text.trim().strip_prefix(['<', '⟨', '{']).and_then(|rest| rest.strip_suffix(['>', '⟩', '}']));
        let text = inside.unwrap_or(text);
        if let Some(board) = fen::parse(self.reader, line, text)? {
            return Ok(Ok(Content::Whole(board)));
        }
        // "Q1" alone could be a row too, but no drawing mixes its letters with digits.
        let not_a_square = match squares::parse(line, text)? {
            Ok(squares) => return Ok(Ok(Content::Squares(squares))),
            Err(stray) => stray,
        };
        let tokens = match tokens(self.reader, line, text)? {
            Ok(tokens) => tokens,
            Err(stray) => return Ok(Err(not_a_square.unwrap_or(stray))),
        };
        let filler = tokens.first().map_or(Some(' '), Token::filler);
        if let Some(filler) = filler.filter(|_| tokens.iter().all(|token| token.filler() == filler)) {
            return Ok(Ok(Content::Filler(filler, tokens.len())));
        }
        permutation::refuse_pairs(line, text)?;
        let bare = text.trim();
        let number = bare.strip_prefix('#').or_else(|| bare.strip_suffix('.'));
        let only_word = words(text).next().filter(|_| trim_blanks(&tokens).len() == 1);
        let digits = only_word.and_then(|word| permutation::run_together(line, word.trim_end_matches('.')));
        let is_numbering = digits.is_none() && number.is_some_and(|number| is_digits(number.trim()));
        Ok(Ok(Content::Row(Row {
            end: line.place(&bare[bare.len()..]),
            groups: bare.split("  ").filter(|group| !group.trim().is_empty()).count(),
            may_be_title: is_numbering || bare == "..." || bare == "…",
            digits,
            tokens,
        })))
    }
}

/// A permutation without its bullet or its `#1`, which in a drawing would be squares.
fn without_bullet(line: &str) -> &str {
    let is_bullet =
        |word: &str| ["-", "*", "•", ">"].contains(&word) || word.strip_prefix('#').is_some_and(is_digits);
    let is_permutation =
        |rest: &str| words(rest).all(is_digits) && words(rest).nth(2).is_some() && rest.contains('2');
    line.trim_start()
        .split_once(' ')
        .filter(|&(first, rest)| is_bullet(first) && is_permutation(rest))
        .map_or(line, |(_, rest)| rest)
}

/// `line` without its number, as in `1. `, `1) ` or `1: `. But NumPy writes `1. 3. 0. 2.`.
fn without_number(line: &str) -> &str {
    let Some((number, rest)) =
        line.split_once(['.', ')', ':']).filter(|(number, _)| is_digits(number.trim_start()))
    else {
        return line;
    };
    let is_float = |word: &str| is_decimal(word) || word.strip_suffix('.').is_some_and(is_digits);
    let is_numbered = match line.as_bytes()[number.len()] {
        b'.' => {
            rest.starts_with(char::is_whitespace) && words(rest).next().is_some_and(|next| !is_float(next))
        }
        // A time of day has more colons.
        _ => rest.starts_with(char::is_whitespace) || !rest.contains(':'),
    };
    if is_numbered { rest } else { line }
}

/// `line` without the full stop that closes a list of numbers or squares, or FEN.
fn without_stop(line: &str) -> &str {
    let is_sentence = |rest: &&str| {
        !rest.contains('.')
            && (rest.contains('/') || rest.ends_with(char::is_numeric) && words(rest).nth(2).is_some())
    };
    line.trim_end().strip_suffix('.').filter(is_sentence).unwrap_or(line)
}
