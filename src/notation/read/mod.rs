//! The board reader. Bytes become text (`decode`), and text becomes logical `lines`, without their
//! brackets. Each line is an `item`: parsed whole by one notation, or `prose`, or an error. `boards`
//! gathers the items of each board.
//!
//! The notations are `grid`, `permutation`, `squares`, `fen` and `param`. The first two share `token`s.

mod boards;
mod decode;
mod fen;
mod grid;
mod item;
mod json;
mod lines;
mod marks;
mod param;
mod permutation;
mod prose;
mod squares;
mod token;

use std::borrow::Cow;

pub use boards::Boards;
pub use marks::Meaning;

use crate::{Board, Error, MAX_BOARD_N};

/// The most input that is read.
pub const MAX_INPUT_BYTES: usize = 256 << 20;

/// Reads boards in any notation that it can tell for sure.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    size: Option<u32>,
    largest: Option<u32>,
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

    /// Refuses a board of more than `n` rows, as soon as a row shows that.
    pub fn largest(self, n: u32) -> Reader {
        Reader { largest: Some(n), ..self }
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

    /// Decodes `input`, to read its boards one at a time and learn which lines were skipped.
    ///
    /// ```
    /// let document = queens::notation::Reader::new().open(b"Homework\n2 4 1 3\n3 1 4 2\n")?;
    /// let mut boards = document.boards();
    /// assert_eq!(boards.by_ref().collect::<Result<Vec<_>, _>>()?.len(), 2);
    /// assert_eq!(boards.skipped().first, [(1, "Homework".to_owned())]);
    /// # Ok::<(), queens::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it is too long, or not text.
    pub fn open<'a>(&self, input: &'a [u8]) -> Result<Document<'a>, Error> {
        let (text, is_suspect) = decode::decode(input)?;
        Ok(Document { reader: self.clone(), text, is_suspect })
    }

    /// Gives `visit` each board in `input`, in order. There may be none.
    ///
    /// # Errors
    /// At the first thing that cannot be read for sure, with its line and column.
    pub fn read_each(&self, input: &[u8], mut visit: impl FnMut(Board)) -> Result<(), Error> {
        self.open(input)?.boards().try_for_each(|board| board.map(&mut visit))
    }

    /// The one board in `input`.
    ///
    /// # Errors
    /// As [`Reader::read_each`], and if there is no board or more than one.
    pub fn read_one(&self, input: &[u8]) -> Result<Board, Error> {
        self.open(input)?.boards().only()
    }

    /// The most rows of any board.
    fn most_rows(&self) -> usize {
        self.largest.unwrap_or(MAX_BOARD_N) as usize
    }

    fn empty_board(&self, at: Place, n: usize) -> Parsed<Board> {
        if n > self.most_rows() {
            return at.problem(format!("a board has at most {} rows here, not {n}", self.most_rows()));
        }
        Board::new(n as u32).or_else(|error| at.problem(error))
    }
}

/// Some text that may hold boards.
#[derive(Debug)]
pub struct Document<'a> {
    reader: Reader,
    text: Cow<'a, str>,
    /// Whether it had bytes that UTF-8 text would not.
    is_suspect: bool,
}

impl Document<'_> {
    /// Its boards, from the first.
    pub fn boards(&self) -> Boards<'_> {
        Boards::new(self)
    }

    /// What to add to a message that it could not be read: advice on its encoding if that may be the cause.
    /// It is public for the `queens` program alone.
    #[doc(hidden)]
    pub fn advice(&self) -> &'static str {
        if self.is_suspect { decode::ADVICE } else { "" }
    }

    /// The line and the column of `at`, both from 1.
    fn locate(&self, at: Place) -> (usize, usize) {
        let lines = self.text[..at.0 as usize].split(decode::LINE_ENDS);
        (lines.clone().count(), 1 + lines.rev().take(1).flat_map(str::chars).count())
    }

    fn error(&self, message: &str) -> Error {
        Error::invalid(format!("{message}{}", self.advice()))
    }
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

/// A byte of a document's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place(u32);

impl Place {
    fn problem<T>(self, message: impl ToString) -> Parsed<T> {
        Err(Problem { at: self, message: message.to_string(), doubtful_mark: None })
    }
}

/// What is wrong, and where.
#[derive(Clone, Debug)]
struct Problem {
    at: Place,
    message: String,
    doubtful_mark: Option<char>,
}

type Parsed<T> = Result<T, Problem>;

/// A piece of the user's text, made safe and short enough for a message.
fn quoted(text: &str) -> String {
    const LONGEST: usize = 24;
    let shown: String = text.chars().take(LONGEST).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}
