//! Groups tokens into statements: a line, a field of an object, or an innermost list, however long.

use super::text::{Parsed, Spot, refuse};
use super::token::{Kind, Kind::*, Token, Tokens};
use crate::{MAX_BOARD_N, platform::address_space};

const QUOTES: [char; 2] = ['"', '\''];

#[derive(Default)]
pub(super) struct Statement<'a> {
    pub tokens: Vec<Token<'a>>,
    /// Where its list begins among them, and whether that is within another.
    pub list: Option<usize>,
    pub is_nested: bool,
    /// Whether it begins with the key of an object.
    pub is_field: bool,
    /// Whether an object or a list of rows closes after it.
    pub is_last: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Statements<'a> {
    pub tokens: Tokens<'a>,
    /// How many brackets are open, a bit for each that is an object's, and where the first is.
    depth: u32,
    objects: u64,
    outermost: Spot,
    /// What parts the rows of the list under way, if it has several.
    between_rows: Option<&'a str>,
}

impl<'a> Statements<'a> {
    pub fn new(tokens: Tokens<'a>) -> Self {
        Statements { tokens, depth: 0, objects: 0, outermost: Spot::of(tokens.rest), between_rows: None }
    }

    pub fn next(&mut self) -> Parsed<Option<Statement<'a>>> {
        let (list, is_field, text) = (self.between_rows.map(|_| 0), self.objects & 1 == 1, self.tokens.rest);
        let mut statement = Statement { list, is_field, ..Statement::default() };
        // Only the first separator of each kind can show that a list has rows.
        let mut separators = Vec::new();
        while let Some(token) = self.tokens.next() {
            if statement.tokens.len() == statement.tokens.capacity() {
                // The tokens are about to double, and each may become a queen that is checked and reported.
                let bytes = 2 * statement.tokens.len() as u64 * 256;
                if let Err(error) = address_space::require(bytes, "a board of this length") {
                    refuse!(token.at(), "{error}");
                }
            }
            let (in_object, rest) = (self.objects & 1 == 1, self.tokens.rest);
            let in_list = self.depth > 0 && !in_object;
            let last = statement.tokens.last().map(|last| last.kind);
            let items = &statement.tokens[statement.list.unwrap_or(0)..];
            match token.kind {
                Open if token.text == "{" && starts_with_key(rest) => {
                    if self.objects == 0 && rest.trim_start().starts_with('"') {
                        check_json(token.at().split(text).1)?;
                    }
                    return self.open(token, true).map(|()| Some(Statement { list: None, ..statement }));
                }
                Open if in_list || self.opens_list(last, in_object) => {
                    // Within a list, only the name of its type may come before another, or its index.
                    let named = &items[..items.len().saturating_sub((last == Some(Word)).into())];
                    refuse_items(if in_list && last != Some(Assign) { named } else { &[] })?;
                    statement.tokens.truncate(if in_list { statement.list.unwrap_or(0) } else { usize::MAX });
                    (statement.list, statement.is_nested) = (Some(statement.tokens.len()), in_list);
                    self.open(token, false)?;
                }
                Close if in_list || token.text == "}" && in_object => {
                    refuse_items(if in_list && statement.list.is_none() { items } else { &[] })?;
                    statement.is_last = statement.list.is_none() | self.between_rows.take().is_some();
                    (self.depth, self.objects) = (self.depth - 1, self.objects >> 1);
                    let goes_on = |next: Token| next.kind != LineEnd && is_closing(next);
                    while self.depth == 0 && { self.tokens }.next().is_some_and(goes_on) {
                        self.tokens.next();
                    }
                    return Ok(Some(statement));
                }
                // As in `1)` and `[1]`.
                Close if last == Some(Number) => statement.tokens.push(Token { kind: Assign, ..token }),
                Separator | LineEnd if in_list && statement.list.is_some() => {
                    if !separators.contains(&token.text) && (!items.is_empty() || token.text == "|") {
                        separators.push(token.text);
                        self.between_rows = self.between_rows.or(self.parts_rows(token, items));
                    }
                    match self.between_rows == Some(token.text) {
                        true if !items.is_empty() => return Ok(Some(statement)),
                        false if [",", ";"].contains(&token.text) => statement.tokens.push(token),
                        _ => {}
                    }
                }
                Separator if in_object && rest.trim_start().starts_with(QUOTES) => {
                    return Ok(Some(statement));
                }
                LineEnd if self.depth == 0 || token.text.starts_with('\\') => return Ok(Some(statement)),
                Open | Close | LineEnd => {}
                Separator if self.depth > 0 && last.is_none() => {}
                _ if statement.tokens.len() > 2 * MAX_BOARD_N as usize + 100 => {
                    refuse!(token.at(), "a line or a list has at most {MAX_BOARD_N} items");
                }
                _ => statement.tokens.push(token),
            }
            if self.depth == 0 && token.kind == Square && self.is_label_next(&statement.tokens) {
                return Ok(Some(statement));
            }
        }
        match self.depth {
            0 => Ok(Some(statement).filter(|statement| !statement.tokens.is_empty())),
            _ => refuse!(self.outermost, "this bracket is never closed"),
        }
    }

    fn open(&mut self, bracket: Token, is_object: bool) -> Parsed<()> {
        self.outermost = if self.depth == 0 { bracket.at() } else { self.outermost };
        (self.depth, self.objects) = (self.depth + 1, self.objects << 1 | u64::from(is_object));
        if self.depth == u64::BITS {
            refuse!(bracket.at(), "brackets are nested too deeply here");
        }
        Ok(())
    }

    /// Whether the bracket just passed, which follows `last`, holds data and no aside or label.
    fn opens_list(&self, last: Option<Kind>, in_object: bool) -> bool {
        const ENOUGH: usize = 12;
        let (is_value, mut tokens) = (last.is_none_or(|last| last == Assign), self.tokens);
        if is_value && in_object || tokens.rest.trim_start().strip_prefix('{').is_some_and(starts_with_key) {
            return true;
        }
        // As in `array([`, where the list is an argument.
        if last == Some(Word) && tokens.rest.starts_with('[') {
            return false;
        }
        let inside = tokens.by_ref().filter(|token| token.kind != LineEnd).take(ENOUGH);
        let inside: Vec<Token> = inside.take_while(|token| token.kind != Close).collect();
        let mut items = 0;
        for (at, token) in inside.iter().enumerate() {
            match (token.kind, inside.get(at + 1).map(|next| next.kind)) {
                (_, Some(Assign)) if token.text.contains(char::is_numeric) => {}
                (Open | Assign, _) | (Word, Some(Open)) => {}
                (Word, Some(Separator)) if at == 0 => {}
                (Separator, _) => items += usize::from(token.text == ","),
                _ if token.is_data() => items += 1,
                _ => return items >= 3 - usize::from(is_value),
            }
        }
        items >= 2 || is_value && tokens.next().is_none_or(is_closing)
    }

    /// The `separator`, if it follows a whole row of `items`, as in MiniZinc, MATLAB and lists of strings.
    fn parts_rows(&self, separator: Token<'a>, items: &[Token]) -> Option<&'a str> {
        let is_row = items.iter().filter(|item| item.is_data()).nth(1).is_some();
        let is_quoted = |item: &Token| Spot::after(item.text) < separator.at();
        let parts = match (separator.text, items) {
            ("|", _) => items.is_empty(),
            (";", _) => is_row,
            (",", [item]) if item.kind == Number => item.text.len() >= 4 && is_quoted(item),
            (",", [item]) => item.kind == Fen || item.kind == Marks && item.width > 1,
            (",", _) => is_row && items.iter().all(Token::is_data),
            // NumPy wraps its permutations, and the rows of its matrices.
            (text, _) => text != "\t" && is_row && self.depth == 1 && items.iter().all(|item| item.width > 0),
        };
        parts.then_some(separator.text)
    }

    /// Whether another label follows on the line of these `tokens`, as in `queens: a1 blocked: b2`.
    fn is_label_next(&self, tokens: &[Token]) -> bool {
        let kinds = self.tokens.take(4).map(|token| token.kind).skip_while(|&kind| kind == Separator);
        tokens.iter().take(8).any(|token| token.kind == Assign)
            && matches!(kinds.collect::<Vec<_>>()[..], [Size, ..] | [Word, Assign, ..])
    }
}

/// Whether it may follow a list: the end of a call, a semicolon, a full stop.
fn is_closing(token: Token) -> bool {
    matches!(token.kind, Close | LineEnd | Separator) || token.text == "."
}

fn refuse_items(items: &[Token]) -> Parsed<()> {
    let stray = items.iter().find(|item| item.kind != Separator);
    stray.map_or(Ok(()), |stray| refuse!(stray.at(), "a list holds both lists and other things"))
}

/// Whether what follows a brace is a key, and not the first of a set of strings.
fn starts_with_key(text: &str) -> bool {
    let key = text.trim_start().strip_prefix(QUOTES).and_then(|rest| rest.split_once(QUOTES));
    key.is_some_and(|(_, after)| !after.trim_start().starts_with([',', '}']))
}

/// Refuses `text` if the object that it starts with is damaged, since its fields could be mistaken.
fn check_json(text: &str) -> Parsed<()> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&serde_json::value::RawValue>();
    let Some(Err(cause)) = values.next() else { return Ok(()) };
    let line = text.split('\n').nth(cause.line().saturating_sub(1)).unwrap_or(text);
    let (column, reason) = (line.floor_char_boundary(cause.column().saturating_sub(1)), cause.to_string());
    let reason = reason.split(" at line ").next().unwrap_or_default();
    refuse!(Spot::of(&line[column..]), "this is not valid JSON: {reason}")
}
