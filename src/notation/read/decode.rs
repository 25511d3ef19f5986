//! From the bytes of a file to plain text with `\n` line ends.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::MAX_INPUT_BYTES;
use crate::Error;

const MAX_LINES: usize = 20_000_000;

pub(super) fn decode(input: &[u8]) -> Result<String, Error> {
    if input.len() > MAX_INPUT_BYTES {
        return Err(Error::invalid(format!(
            "the input is over {} MiB, the most that is read; split it",
            MAX_INPUT_BYTES >> 20
        )));
    }
    let (decoded, ..) = guess_encoding(input).decode(input);
    let mut text = String::with_capacity(decoded.len());
    let mut characters = decoded.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\r' if characters.peek() == Some(&'\n') => {}
            '\r' | '\u{c}' | '\u{85}' | '\u{2028}' => text.push('\n'),
            // A terminal's colour code, from a saved screen.
            '\u{1b}' if characters.peek() == Some(&'[') => _ = characters.find(char::is_ascii_alphabetic),
            // Invisible: byte-order marks of joined files, emoji selectors, and the end mark of DOS.
            '\u{feff}' | '\u{200b}' | '\u{fe0e}' | '\u{fe0f}' | '\u{1a}' => {}
            // What a word processor makes of three dots.
            '…' => text.push_str("..."),
            '\0' => {
                return Err(Error::invalid(
                    "the input is not text in UTF-8, UTF-16 or Windows-1252; save it as plain text or CSV",
                ));
            }
            _ => text.push(character),
        }
    }
    if text.bytes().filter(|&byte| byte == b'\n').count() > MAX_LINES {
        return Err(Error::invalid(format!(
            "the input has over {MAX_LINES} lines, the most that are read; split it"
        )));
    }
    Ok(text)
}

/// The encoding to use if there is no byte-order mark.
fn guess_encoding(input: &[u8]) -> &'static Encoding {
    let zeros_from =
        |start| input.iter().skip(start).step_by(2).take(1024).filter(|&&byte| byte == 0).count();
    match (zeros_from(0), zeros_from(1)) {
        (0, 0) if std::str::from_utf8(input).is_ok() => UTF_8,
        (0, 0) => WINDOWS_1252,
        (even, odd) if odd > even => UTF_16LE,
        _ => UTF_16BE,
    }
}
