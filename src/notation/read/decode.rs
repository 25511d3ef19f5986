//! From the bytes of a file to text without invisible characters.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use super::MAX_INPUT_BYTES;
use crate::Error;

/// Each ends one line: the `\n` of `\r\n` is dropped.
pub(super) const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{c}', '\u{85}', '\u{2028}'];
pub(super) const ADVICE: &str = "; the input is not UTF-8, so save it as UTF-8";
const ESCAPE: char = '\u{1b}';
/// NUL, byte-order marks of joined files, emoji selectors, and the end mark of DOS.
const INVISIBLE: [char; 6] = ['\0', '\u{feff}', '\u{200b}', '\u{fe0e}', '\u{fe0f}', '\u{1a}'];

/// The text, and whether it had bytes that UTF-8 text would not.
pub(super) fn decode(input: &[u8]) -> Result<(Cow<'_, str>, bool), Error> {
    if input.len() > MAX_INPUT_BYTES {
        let most = MAX_INPUT_BYTES >> 20;
        return Err(Error::invalid(format!("the input is over {most} MiB, the most that is read; split it")));
    }
    let (decoded, _, is_malformed) = UTF_8.decode(input);
    let is_suspect = is_malformed || decoded.contains('\0');
    let text = visible(decoded);
    if text.bytes().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        return Err(Error::invalid("the input is not text; save it as plain text or CSV, in UTF-8"));
    }
    Ok((text, is_suspect))
}

/// `text` without what a reader would not see, such as the colour codes of a saved screen.
pub(super) fn visible(mut text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains(|c| c == '\r' || c == ESCAPE || INVISIBLE.contains(&c)) {
        let (mut last, mut in_code) = ('\n', false);
        text.to_mut().retain(|c| {
            if in_code || c == ESCAPE {
                in_code = c == ESCAPE || c == '[' || c.is_ascii_digit() || c == ';' || c == '?';
                return LINE_ENDS.contains(&c);
            }
            !INVISIBLE.contains(&c) && (std::mem::replace(&mut last, c), c) != ('\r', '\n')
        });
    }
    text
}
