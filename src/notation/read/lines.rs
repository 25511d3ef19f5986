//! Cuts text into logical lines. Within brackets of any kind those are the innermost lists, wherever
//! the real lines end.

use std::borrow::Cow;

use super::{
    Parsed, Place, Reader,
    decode::LINE_ENDS,
    json,
    prose::holds_run,
    squares,
    token::{after_index, has_boxed_cells, is_decimal, words},
};

const OPENING: [char; 3] = ['[', '(', '{'];
const CLOSING: [char; 3] = [']', ')', '}'];

pub(super) struct Line<'a> {
    pub text: Cow<'a, str>,
    start: Place,
}

impl Line<'_> {
    /// Where a `piece` of its text is. Decoded text has only its start.
    pub fn place(&self, piece: &str) -> Place {
        match self.text {
            Cow::Borrowed(text) => {
                Place(self.start.0 + (piece.as_ptr().addr() - text.as_ptr().addr()) as u32)
            }
            Cow::Owned(_) => self.start,
        }
    }

    pub fn problem<T>(&self, piece: &str, message: impl ToString) -> Parsed<T> {
        self.place(piece).problem(message)
    }
}

/// An empty line stands for a break between boards, such as the end of a list of lists.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    reader: &'a Reader,
    whole: &'a str,
    rest: &'a str,
    /// The bytes of `rest` that follow the real line that was last begun.
    after_line: usize,
    /// How many brackets are open, and the first of them.
    depth: usize,
    outermost: &'a str,
    /// What is left of a list or a string that has several rows, and what parts them.
    rows: Option<(&'a str, &'static str)>,
    /// Within a JSON object, the size that it states and the text after it.
    object: Option<(Option<u32>, &'a str)>,
}

impl<'a> Lines<'a> {
    pub fn new(reader: &'a Reader, text: &'a str) -> Self {
        Lines {
            reader,
            whole: text,
            rest: text,
            after_line: text.len(),
            depth: 0,
            outermost: text,
            rows: None,
            object: None,
        }
    }

    pub fn stated_size(&self) -> Option<u32> {
        self.object?.0
    }

    /// Whether the last line was a list within a list.
    pub fn is_nested(&self) -> bool {
        self.depth > 0
    }

    fn line(&self, text: &'a str) -> Line<'a> {
        Line { text: text.into(), start: Place((text.as_ptr().addr() - self.whole.as_ptr().addr()) as u32) }
    }

    fn decoded(&self, text: &'a str) -> Line<'a> {
        Line { text: json::unescaped(text), ..self.line(text) }
    }

    fn problem<T>(&self, piece: &'a str, message: impl ToString) -> Parsed<T> {
        self.line(piece).start.problem(message)
    }

    pub fn next(&mut self) -> Parsed<Option<Line<'a>>> {
        if let Some((rows, between)) = self.rows {
            let (row, later) = rows.split_once(between).unwrap_or((rows, &rows[rows.len()..]));
            self.rows = Some((later, between)).filter(|_| !rows.is_empty());
            return Ok(Some(self.decoded(row)));
        }
        if self.depth > 0 {
            return self.next_list().map(Some);
        }
        if let Some((_, after)) = self.object.take() {
            self.rest = after_closing(after);
            return Ok(Some(self.line(&after[..0])));
        }
        if self.rest.is_empty() {
            return Ok(None);
        }
        // A line may have many lists, so its end is looked for only once.
        let begins = self.rest.len() <= self.after_line;
        if begins {
            self.after_line = self.rest.len() - self.rest.find(LINE_ENDS).unwrap_or(self.rest.len());
        }
        let (line, after) = self.rest.split_at(self.rest.len() - self.after_line);
        match self.opening_bracket(line).filter(|_| !(begins && has_boxed_cells(line))) {
            Some(at) => self.open(&self.rest[at..]),
            None => {
                self.rest = after.strip_prefix(LINE_ENDS).unwrap_or(after);
                Ok(Some(self.line(line)))
            }
        }
    }

    /// Where a list opens in `line`: at its start, after a name and `=`, or wherever it holds a run.
    fn opening_bracket(&self, line: &str) -> Option<usize> {
        let mut first = line.find(OPENING)?;
        // As in `board[4][4] = {`, where the first brackets are part of the name.
        if line[first..].starts_with('[') && line[..first].ends_with(char::is_alphanumeric) {
            let is_index = |c: char| c.is_alphanumeric() || "[] ".contains(c);
            let value = line[first..].trim_start_matches(is_index).strip_prefix('=');
            first =
                value.map_or(Some(first), |value| Some(line.len() - value.len() + value.find(OPENING)?))?;
        }
        // As in `array([`, where the list is an argument.
        let inner = line[first + 1..].find(['[', '{', ')']).map(|at| first + 1 + at);
        let at = inner
            .filter(|&at| line[first..].starts_with('(') && !line[at..].starts_with(')'))
            .unwrap_or(first);
        let before = line[..at].trim_matches(|c: char| c.is_whitespace() || c == '"');
        let inside = line[at + 1..].split(CLOSING).next().unwrap_or_default();
        let is_plain = match line[at..].starts_with('(') {
            true => before.is_empty() && !inside.starts_with(char::is_alphabetic),
            false => before.is_empty() || before.ends_with(['=', ':', '(']),
        };
        let opens = (is_plain || holds_run(self.reader, inside)) && after_index(line).is_none();
        (opens && !holds_run(self.reader, before) && !squares::starts_with_atom(line)).then_some(at)
    }

    fn open(&mut self, text: &'a str) -> Parsed<Option<Line<'a>>> {
        self.rest = text;
        if text.starts_with('{') && json::opens_object(text) {
            let object = json::object(text).or_else(|(piece, message)| self.problem(piece, message))?;
            (self.rest, self.object) = (object.boards, Some((object.size, object.after)));
            if object.boards.starts_with('"') {
                self.rows = Some((object.boards.trim_matches('"'), "\\n"));
                return self.next();
            }
        }
        self.outermost = self.rest;
        self.next_list().map(Some)
    }

    /// Goes on to the next closing bracket.
    fn next_list(&mut self) -> Parsed<Line<'a>> {
        let (mut is_innermost, mut from) = (false, 0);
        loop {
            let Some(at) =
                self.rest[from..].find(|c| OPENING.contains(&c) || CLOSING.contains(&c)).map(|at| from + at)
            else {
                return self.problem(self.outermost, "this bracket is never closed");
            };
            let (before, bracket) = self.rest.split_at(at);
            if let Some(length) = typed_scalar(before, bracket) {
                from = at + length;
                continue;
            }
            if bracket.starts_with('{') && json::opens_object(bracket) {
                return self.problem(
                    bracket,
                    "objects within a list are not read; give each board as rows, columns, squares or FEN",
                );
            }
            let opens = bracket.starts_with(OPENING);
            // A list may have the name of its type before it.
            let between = before.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
            let is_name = opens && between.chars().all(char::is_alphabetic);
            if (opens || !is_innermost) && !between.is_empty() && !is_name {
                return self.problem(between, "a list holds both lists and other things");
            }
            (self.rest, from) = (&bracket[1..], 0);
            if opens {
                (self.depth, is_innermost) = (self.depth + 1, true);
                continue;
            }
            self.depth -= 1;
            if self.depth == 0 {
                self.rest = after_closing(self.rest);
            }
            let list = if is_innermost { before.trim().trim_end_matches(',') } else { &before[..0] };
            self.rows = self.between_rows(list).map(|between| (list, between));
            return Ok(self.decoded(if self.rows.is_some() { &list[..0] } else { list }));
        }
    }

    /// What parts the rows of `list`, if it has several.
    fn between_rows(&self, list: &str) -> Option<&'static str> {
        let items = || list.split(',').map(str::trim);
        let is_long_string = |item: &str| {
            item.starts_with(['"', '\''])
                && json::unescaped(item).trim_matches(['"', '\'', ' ']).chars().nth(1).is_some()
        };
        let is_bare_row = |item: &str| {
            item.len() >= 4 && !is_decimal(item) && item.chars().all(|c| self.reader.mark_of(c).is_some())
        };
        match list.split_once(';') {
            // As MiniZinc and MATLAB write them.
            _ if list.starts_with('|') => Some("|"),
            Some((first, _)) if words(first).nth(1).is_some() => Some(";"),
            _ => (items().all(is_long_string) || items().all(is_bare_row)).then_some(","),
        }
    }
}

/// The length of `(2)` in `np.int64(2)`, which is an item and not a list.
fn typed_scalar(before: &str, bracket: &str) -> Option<usize> {
    let inside =
        bracket.strip_prefix('(').filter(|_| before.ends_with(|c: char| c.is_alphanumeric() || c == '_'))?;
    let end = inside.find(['(', '[', ',', ' ', ')'])?;
    inside[end..].starts_with(')').then_some(end + 2)
}

/// `text` after what may close a list: more brackets, a full stop or a semicolon, and the line's end.
fn after_closing(text: &str) -> &str {
    let rest = text.trim_start_matches([')', ',', ';', '"', ' ', '\t']);
    let after_stop = rest.strip_prefix('.').map(|rest| rest.trim_start_matches([' ', '\t']));
    let rest = after_stop.filter(|rest| rest.is_empty() || rest.starts_with(LINE_ENDS)).unwrap_or(rest);
    rest.strip_prefix(LINE_ENDS).unwrap_or(rest)
}
