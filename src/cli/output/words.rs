//! Small pieces of text that several reports share: figures, verdicts, and commands quoted for a shell.

use std::{
    borrow::Cow,
    ffi::{OsStr, OsString},
    time::SystemTime,
};

pub use queens::plumbing::{distinct, span};
use queens::{Comparison, DeviceTime};

/// Writes a share as a percentage. Less than the whole is never rounded up to 100.0%.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", if share < 1.0 { (100.0 * share).min(99.9) } else { 100.0 * share })
}

/// Writes a positive `share` as a percentage, with two digits that mean something however small it is.
pub fn two_digit_percent(share: f64) -> String {
    let percent = 100.0 * share;
    let decimals = (1.0 - percent.log10().floor()).max(0.0) as usize;
    format!("{percent:.decimals$}%")
}

/// Writes a size in MiB, rounded up.
pub fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes.div_ceil(1 << 20))
}

/// Writes rising numbers in the form `0,3-5`, as Slurm and taskset take them.
pub fn number_ranges(numbers: &[usize]) -> String {
    let range = |consecutive: &[usize]| match consecutive {
        [first, .., last] => format!("{first}-{last}"),
        _ => consecutive[0].to_string(),
    };
    numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(range).collect::<Vec<_>>().join(",")
}

/// Returns the words after the program's name in the command that started this process.
pub fn arguments() -> &'static [OsString] {
    crate::cli::ARGUMENTS.get().map_or(&[], Vec::as_slice)
}

/// Returns the command that started this process, quoted for a shell.
pub fn command_line() -> String {
    format!("queens {}", shell_words(arguments()))
}

/// Returns the command that started this process, quoted for a shell in ASCII alone.
pub fn ascii_command_line() -> String {
    format!("queens {}", quote_all(arguments(), |c| c.is_control() || !c.is_ascii()))
}

/// Quotes `words` so that a shell reads them back as they are. A word that a terminal could not show takes
/// the form `$'...'`.
pub fn shell_words(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    quote_all(words, char::is_control)
}

/// Quotes `words` for a shell, and spells out the bytes of any that has a character which `needs_escape`.
fn quote_all(words: impl IntoIterator<Item = impl AsRef<OsStr>>, needs_escape: fn(char) -> bool) -> String {
    let quote = |word: &OsStr| {
        let plain = word
            .to_str()
            .filter(|text| !text.contains(needs_escape))
            .and_then(|text| shlex::try_quote(text).ok());
        plain.map_or_else(|| format!("$'{}'", word.as_encoded_bytes().escape_ascii()), Cow::into_owned)
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Writes a time in UTC, to the second.
pub fn date(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

/// Describes a position, as in "2 given queens and 1 blocked square".
pub fn position_size(given_queens: usize, blocked_squares: usize) -> String {
    let plural = |count: usize| if count == 1 { "" } else { "s" };
    format!(
        "{given_queens} given queen{} and {blocked_squares} blocked square{}",
        plural(given_queens),
        plural(blocked_squares)
    )
}

/// Returns the word for a comparison. A difference is in capitals, so that it stands out in a table.
pub fn agreement(agrees: bool) -> &'static str {
    if agrees { "agrees" } else { "DIFFERS" }
}

/// Says how some values compare with the published ones, if there are any.
pub fn verdict(comparison: Option<Comparison>) -> String {
    comparison.map_or_else(
        || "none".to_owned(),
        |found| format!("{} ({})", agreement(found.agrees()), found.source),
    )
}

/// Says how long a device was busy, with its share of this run's `wall_seconds` if those are known.
pub fn busy(DeviceTime { device, busy, .. }: &DeviceTime, wall_seconds: Option<f64>) -> String {
    let share = wall_seconds.map(|wall| format!(", {} of the time", percent(busy.as_secs_f64() / wall)));
    let (name, time) = (printable(&device.name), span(busy.as_secs_f64()));
    format!("Device {}, {name}, was busy for {time}{}.", device.index, share.unwrap_or_default())
}

/// Returns the word for the result of a check. A failure outranks being unfinished.
pub fn outcome(has_failed: bool, is_finished: bool) -> &'static str {
    match (has_failed, is_finished) {
        (true, _) => "FAILED",
        (false, true) => "passed",
        (false, false) => "incomplete",
    }
}

/// Returns `text` on one line, without the characters that terminals obey and XML forbids.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_take_a_fitting_unit_and_shares_stop_short_of_the_whole() {
        assert_eq!(
            [0.25, 90.0, 150.0, 9000.0, 1e6, 1e9, 1e30].map(span),
            ["0.250 s", "90 s", "2.5 min", "2.5 h", "11.6 days", "31.7 years", "3e22 years"]
        );
        assert_eq!([0.348, 0.99999, 1.0, 1.02].map(percent), ["34.8%", "99.9%", "100.0%", "102.0%"]);
    }

    #[test]
    fn consecutive_numbers_are_joined() {
        assert_eq!(number_ranges(&[0, 3, 4, 5, 7, 8]), "0,3-5,7-8");
    }
}
