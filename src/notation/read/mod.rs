//! The board reader. Bytes become text (`decode`), text becomes logical lines (`layout`), each line
//! is sorted by what it looks like (`line`), and runs of lines become boards (`grid`, `lists`).
//! All along, pieces of text stay slices of the whole, which is how an error finds its place.

mod decode;
mod grid;
mod layout;
mod line;
mod lists;
mod marks;
mod parser;
mod token;

pub use marks::Meaning;
use parser::Parser;

use crate::{Board, Error};

/// The most input that is read.
pub const MAX_INPUT_BYTES: usize = 256 << 20;

/// Reads boards in any notation that it can tell for sure.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    size: Option<u32>,
    marks: Vec<(char, Meaning)>,
    finished: bool,
}

impl Reader {
    /// A reader of positions, which guesses nothing.
    pub fn new() -> Reader {
        Reader::default()
    }

    /// Every board must be `n` x `n`. A list of squares needs this, since it does not show its size.
    pub fn size(self, n: u32) -> Reader {
        Reader { size: Some(n), ..self }
    }

    /// Says what a character in a drawn board means, in either case.
    pub fn mark(mut self, mark: char, meaning: Meaning) -> Reader {
        self.marks.insert(0, (mark.to_ascii_lowercase(), meaning));
        self
    }

    /// Whether the boards are meant as whole solutions. If so, a list of squares is on the smallest
    /// board that holds it, and where `x` or `*` is the only mark besides empty squares it is a queen.
    pub fn finished(self, finished: bool) -> Reader {
        Reader { finished, ..self }
    }

    /// Gives `visit` each board in `input`, in order. There may be none.
    ///
    /// # Errors
    /// At the first thing that cannot be read for sure, with its line and column.
    pub fn read_each(&self, input: &[u8], mut visit: impl FnMut(Board)) -> Result<(), Error> {
        let text = decode::decode(input)?;
        let read = layout::document(&text).and_then(|document| Parser::new(self, document, &mut visit).run());
        read.map_err(|problem| problem.locate(&text))
    }

    /// The one board in `input`.
    ///
    /// # Errors
    /// As [`Reader::read_each`], and if there is no board or more than one.
    pub fn read_one(&self, input: &[u8]) -> Result<Board, Error> {
        let (mut first, mut boards) = (None, 0);
        self.read_each(input, |board| {
            first.get_or_insert(board);
            boards += 1;
        })?;
        match first {
            Some(board) if boards == 1 => Ok(board),
            Some(_) => Err(Error::invalid(format!("there are {boards} boards, and one is needed"))),
            None => Err(Error::invalid("there is no board")),
        }
    }
}

/// What is wrong, and the piece of the text where.
struct Problem<'a> {
    at: &'a str,
    message: String,
}

type Parsed<'a, T> = Result<T, Problem<'a>>;

fn problem<T>(at: &str, message: impl ToString) -> Parsed<'_, T> {
    Err(Problem { at, message: message.to_string() })
}

/// A piece of the user's text, made safe and short enough for a message.
fn quoted(text: &str) -> String {
    const LONGEST: usize = 24;
    let shown: String = text.chars().take(LONGEST).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}

impl Problem<'_> {
    fn locate(self, text: &str) -> Error {
        let offset = self.at.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        let before = text.get(..offset).unwrap_or(text);
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|&c| c != '\n').count();
        Error::invalid(format!("line {line}, column {column}: {}", self.message))
    }
}
