//! The pieces of a line.

use super::marks::Mark;

pub(super) const BARS: [char; 4] = ['|', '│', '┃', '║'];
pub(super) const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Mark(Mark),
    /// A run of digits: a column, a label, or squares written as 0 and 1. Its value saturates.
    Number(u32),
}

impl Token<'_> {
    pub fn number(&self) -> Option<u32> {
        match self.kind {
            Kind::Number(value) => Some(value),
            Kind::Mark(_) => None,
        }
    }

    pub fn is_blank(&self) -> bool {
        self.kind == Kind::Mark(Mark::Blank)
    }
}

/// The pieces of `line` between separators of any kind.
pub(super) fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    let separates =
        |c: char| c.is_whitespace() || c == ',' || c == ';' || BARS.contains(&c) || QUOTES.contains(&c);
    line.split(separates).filter(|word| !word.is_empty())
}
