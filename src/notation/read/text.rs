//! From the bytes of a file to text, and problems that point into it.

use std::borrow::Cow;

use crate::{Error, platform::address_space};

/// The most input that is read.
pub const MAX_INPUT_BYTES: usize = 256 << 20;

/// Each ends a line, and so does `\r\n`.
pub(super) const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{c}', '\u{85}', '\u{2028}'];
/// Byte-order marks of joined files, a space of no width, emoji selectors, and the end mark of DOS.
pub(super) const INVISIBLE: [char; 5] = ['\u{feff}', '\u{200b}', '\u{fe0e}', '\u{fe0f}', '\u{1a}'];

/// The text without what a reader would not see, such as the colour codes of a saved screen.
pub(super) fn decode(input: &[u8]) -> Result<Cow<'_, str>, Error> {
    if input.len() > MAX_INPUT_BYTES {
        let most = MAX_INPUT_BYTES >> 20;
        return Err(Error::invalid(format!("the input is over {most} MiB, the most that is read; split it")));
    }
    // A byte may become three of UTF-8, and each cleaning below makes one more copy.
    let room_for_a_copy = |bytes: usize| address_space::require(bytes as u64, "decoding this input");
    if std::str::from_utf8(input).is_err() {
        room_for_a_copy(4 * input.len())?;
    }
    let mut text = encoding_rs::UTF_8.decode(input).0;
    if text.contains(INVISIBLE) {
        room_for_a_copy(2 * text.len())?;
        text = text.replace(INVISIBLE, "").into();
    }
    // These codes open a string for the terminal, and stripping one could take boards with it.
    let hides_text = text.split('\x1b').skip(1).any(|code| code.starts_with([']', 'P', 'X', '^', '_']));
    if hides_text || text.bytes().any(|c| c.is_ascii_control() && !c.is_ascii_whitespace() && c != 0x1b) {
        return Err(Error::invalid("the input is not text in UTF-8; save it as plain text or CSV, in UTF-8"));
    }
    if text.contains('\x1b') {
        room_for_a_copy(2 * text.len())?;
        text = text.split_inclusive(LINE_ENDS).flat_map(anstream::adapter::strip_str).collect();
    }
    Ok(text)
}

/// The address of a byte of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot(usize);

impl Spot {
    pub fn of(piece: &str) -> Spot {
        Spot(piece.as_ptr().addr())
    }

    pub fn after(piece: &str) -> Spot {
        Spot::of(&piece[piece.len()..])
    }

    /// What comes before it in `text`, and the rest.
    pub fn split(self, text: &str) -> (&str, &str) {
        text.split_at(self.0 - Spot::of(text).0)
    }

    /// Its line and its column in `text`, both from 1.
    pub fn locate(self, text: &str) -> (usize, usize) {
        let before = self.split(text).0;
        let line = before.split(LINE_ENDS).count() - before.matches("\r\n").count();
        (line, 1 + before.rsplit(LINE_ENDS).take(1).flat_map(str::chars).count())
    }
}

/// Returns a [`Problem`] at a place, with a formatted message.
macro_rules! refuse {
    ($at:expr, $($message:tt)*) => {
        return Err(super::text::Problem { at: $at, message: format!($($message)*), doubtful_mark: None })
    };
}
pub(super) use refuse;

/// What is wrong, and where.
#[derive(Clone, Debug)]
pub(super) struct Problem {
    pub at: Spot,
    pub message: String,
    pub doubtful_mark: Option<char>,
}

pub(super) type Parsed<T> = Result<T, Problem>;

/// A piece of the user's text, made safe and short enough for a message.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 24;
    let shown: String = text.chars().take(LONGEST).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "..." } else { "" })
}

/// Splits off the digits that `text` starts with.
pub(super) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
