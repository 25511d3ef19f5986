//! Figures in words.

use std::{borrow::Cow, ffi::OsStr, time::SystemTime};

pub use queens::span;

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes.div_ceil(1 << 20))
}

/// Rising numbers in the form `0,3-5`, as Slurm and taskset take them.
pub fn runs_of(numbers: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(run).collect::<Vec<_>>().join(",")
}

/// The command that started this process, quoted for a shell.
pub fn command_line() -> String {
    format!("queens {}", shell_words(std::env::args_os().skip(1)))
}

/// `words` as a shell would read them back. One that a terminal could not show takes the form `$'...'`.
pub fn shell_words(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let quote = |word: &OsStr| {
        let plain = word
            .to_str()
            .filter(|text| !text.contains(char::is_control))
            .and_then(|text| shlex::try_quote(text).ok());
        plain.map_or_else(|| format!("$'{}'", word.as_encoded_bytes().escape_ascii()), Cow::into_owned)
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// A time in UTC, to the second.
pub fn date(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

pub fn agreement(agrees: bool) -> &'static str {
    if agrees { "agrees" } else { "DIFFERS" }
}

pub fn outcome(passed: bool) -> &'static str {
    if passed { "passed" } else { "FAILED" }
}

/// `text` on one line, without the characters that terminals obey and XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_joined() {
        assert_eq!(runs_of(&[0, 3, 4, 5, 7, 8]), "0,3-5,7-8");
    }
}
