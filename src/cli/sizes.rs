//! The argument N of the commands that take either one board size or a range of them.

use std::{ops::RangeInclusive, str::FromStr};

use anyhow::bail;
use queens::{MAX_APPROXIMATE_N, MAX_N, MAX_POSITION_N, MAX_TORUS_N, Turn};

use crate::cli::parse;

/// One board size, or an inclusive range of them.
#[derive(Clone, Debug)]
pub struct Sizes {
    /// The sizes, of which there is at least one.
    pub range: RangeInclusive<u32>,
    /// Whether the user wrote a range, even one of a single size such as `8..8`.
    pub is_range: bool,
}

impl Sizes {
    /// Returns the single size `n`.
    pub fn one(n: u32) -> Sizes {
        Sizes { range: n..=n, is_range: false }
    }

    /// Parses the sizes of `count` and `estimate`.
    ///
    /// The limit depends on what is counted, which a parser cannot know. So this accepts the highest limit of
    /// all, that of quarter turns, and the library refuses a size that is too large for the request.
    pub fn parse_for_count(text: &str) -> Result<Sizes, String> {
        const LARGEST: u32 = Turn::Quarter.largest_n();
        Sizes::parse_with(text, |text| {
            parse::size_up_to(text, LARGEST).map_err(|_| {
                format!(
                    "N must be a whole number from 0 to {MAX_N}, or to {MAX_TORUS_N} for the torus, or to \
                     {MAX_POSITION_N} for a position, or to {LARGEST} for quarter turns"
                )
            })
        })
    }

    /// Parses the sizes of `approximate`.
    pub fn parse_for_approximation(text: &str) -> Result<Sizes, String> {
        Sizes::parse_with(text, |text| parse::size_up_to(text, MAX_APPROXIMATE_N))
    }

    /// Parses one size or a range, with `parse_size` for each number.
    fn parse_with(text: &str, parse_size: fn(&str) -> Result<u32, String>) -> Result<Sizes, String> {
        let range = parse::inclusive_range(text, parse_size)
            .map_err(|problem| format!("{problem}; give N, or a range such as 8..12"))?;
        Ok(Sizes { range, is_range: text.contains("..") })
    }

    /// Returns the last size of the range.
    pub fn largest(&self) -> u32 {
        *self.range.end()
    }

    /// Fails if the user wrote a range. `what` names the thing that needs a single size, such as "a plot".
    pub fn require_single(&self, what: &str) -> anyhow::Result<()> {
        if self.is_range {
            bail!("{what} is for one N, not a range");
        }
        Ok(())
    }
}

/// Parses sizes up to [`MAX_N`].
impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Sizes, String> {
        Sizes::parse_with(text, parse::size)
    }
}
