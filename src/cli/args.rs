//! The arguments that several commands share, and their parsers.

use std::{fmt::Display, ops::RangeInclusive, str::FromStr, sync::Once, time::Duration};

use anyhow::bail;
use clap::{
    Args, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use queens::{Count, Devices, MAX_N, MAX_POSITION_N, MAX_THREADS, Setup, Split, Turn, Variant};
use strum::VariantArray;

use crate::cli::{
    output::{
        Format, Printout, print,
        streams::{say, tell},
    },
    progress::{Progress, When},
};

/// One board size, or an inclusive range of them.
#[derive(Clone, Debug)]
pub struct Sizes {
    pub range: RangeInclusive<u32>,
    /// Whether it was written as a range, even of one.
    pub is_range: bool,
}

impl Sizes {
    pub fn one(n: u32) -> Sizes {
        Sizes { range: n..=n, is_range: false }
    }

    fn parse(text: &str, size: fn(&str) -> Result<u32, String>) -> Result<Sizes, String> {
        let range = inclusive_range(text, size)
            .map_err(|problem| format!("{problem}; give N, or a range such as 8..12"))?;
        Ok(Sizes { range, is_range: text.contains("..") })
    }

    pub fn largest(&self) -> u32 {
        *self.range.end()
    }

    /// Refuses a range, because `what` is for one board.
    pub fn single(&self, what: &str) -> anyhow::Result<u32> {
        if self.is_range {
            bail!("{what} is for one N, not a range");
        }
        Ok(self.largest())
    }
}

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Sizes, String> {
        Sizes::parse(text, size)
    }
}

/// `A..B`, `A..=B` or just `A`.
pub fn inclusive_range<T: PartialOrd>(
    text: &str,
    one: fn(&str) -> Result<T, String>,
) -> Result<RangeInclusive<T>, String> {
    let (first, last) = text.split_once("..=").or_else(|| text.split_once("..")).unwrap_or((text, text));
    let range = one(first)?..=one(last)?;
    if range.is_empty() {
        Err(format!("the range runs backwards; did you mean {last}..{first}?"))
    } else {
        Ok(range)
    }
}

pub fn whole_number(text: &str, what: &str, allowed: RangeInclusive<u64>) -> Result<u64, String> {
    let number = text.trim().parse().ok().filter(|number| allowed.contains(number));
    number
        .ok_or_else(|| format!("{what} must be a whole number from {} to {}", allowed.start(), allowed.end()))
}

pub fn size(text: &str) -> Result<u32, String> {
    whole_number(text, "N", 0..=MAX_N.into()).map(|n| n as u32)
}

/// The size of a board that may be a position. The library refuses an empty one past its own limit.
pub fn position_size(text: &str) -> Result<u32, String> {
    let wide = whole_number(text, "N", 0..=MAX_POSITION_N.into());
    wide.map(|n| n as u32).map_err(|_| {
        format!("N must be a whole number from 0 to {MAX_N}, or to {MAX_POSITION_N} for a position")
    })
}

/// The sizes of any count. The library refuses those past the limit of the one that is asked for.
pub fn count_sizes(text: &str) -> Result<Sizes, String> {
    const LARGEST: u32 = Turn::Quarter.largest_n();
    Sizes::parse(text, |text| {
        whole_number(text, "N", 0..=LARGEST.into()).map(|n| n as u32).map_err(|_| {
            format!("N must be a whole number from 0 to {MAX_N}, or to {MAX_POSITION_N} for a position, or to {LARGEST} for quarter turns")
        })
    })
}

pub fn any_size(text: &str) -> Result<u32, String> {
    whole_number(text, "N", 0..=queens::MAX_BOARD_N.into()).map(|n| n as u32)
}

pub fn threads(text: &str) -> Result<usize, String> {
    whole_number(text, "the number of threads", 1..=MAX_THREADS as u64).map(|threads| threads as usize)
}

pub fn split(text: &str) -> Result<Split, String> {
    whole_number(text, "the rows to split at", 1..=2)
        .map(|rows| if rows == 1 { Split::OneRow } else { Split::TwoRows })
}

/// Seconds, or a span such as `90m` or `1h 30m`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    // To humantime a capital M is a month, which no one means here.
    let span = seconds.or_else(|| humantime::parse_duration(&text.to_ascii_lowercase()).ok());
    span.filter(|span| !span.is_zero())
        .ok_or_else(|| "give a time above zero, such as 30s, 90m or 12h".to_owned())
}

pub fn bytes(text: &str) -> Result<u64, String> {
    let parsed = parse_size::Config::new().with_binary().parse_size(text);
    parsed.map_err(|_| "give an amount of memory, such as 512M or 4G".to_owned())
}

/// A parser of the library's named choices, which also lists them in help and completions.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + FromStr<Err = queens::Error> + Into<&'static str> + Copy + Send + Sync,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(|&one| one.into())).try_map(|text| text.parse::<T>())
}

/// What shapes a count's work, beside its method, kernel and threads.
#[derive(Args, Debug)]
pub struct Shaping {
    #[command(flatten)]
    pub on: OnDevices,
    /// Divide the work by the queens of the first one or two rows; by backtracking, unless --method says
    /// otherwise. This changes how a total is counted, where `count --branches` prints each branch's count
    #[arg(long, value_name = "1|2", value_parser = split)]
    pub split: Option<Split>,
    /// Cap the memory, as in 512M [default: 1G a thread and at least 4G, or 48G with a device; less on a
    /// smaller machine]
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    pub memory: Option<u64>,
}

impl Shaping {
    pub fn count(&self, n: u32, setup: Setup) -> Count {
        let setup = Setup { devices: self.on.devices.clone(), memory: self.memory, ..setup };
        Count::new(n).setup(setup).maybe(self.split, Count::divide_at)
    }
}

#[derive(Args, Debug)]
pub struct OnDevices {
    /// Count on the CPU, on every GPU, or on the OpenCL devices with these numbers in `queens info`
    #[arg(long = "device", value_name = "cpu|gpu|I[,J...]", default_value = "cpu")]
    pub devices: Devices,
}

#[derive(Args, Debug)]
pub struct Threads {
    /// The most worker threads, up to 4096 [default: RAYON_NUM_THREADS, or the cores that this process may
    /// use]
    #[arg(long, value_name = "T", value_parser = threads, allow_negative_numbers = true)]
    pub threads: Option<usize>,
}

#[derive(Args, Debug)]
pub struct VariantChoice {
    /// How queens attack: on a torus the diagonals wrap around, and a superqueen also moves as a knight
    #[arg(long, default_value = "plain", ignore_case = true, value_parser = choice::<Variant>())]
    pub variant: Variant,
}

impl VariantChoice {
    /// Says so, once, if a theorem and no search gives the answer for `n`.
    pub fn tell_if_ruled_out(&self, n: u32) {
        static ONCE: Once = Once::new();
        if let Some(reason) = self.variant.why_ruled_out(n) {
            ONCE.call_once(|| tell(format_args!("note: {reason}")));
        }
    }
}

/// Applies an optional setting to a builder.
pub trait Maybe: Sized {
    fn maybe<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<T> Maybe for T {}

/// How figures are reported.
#[derive(Args, Debug)]
pub struct Reporting<Form: ValueEnum + Send + Sync + 'static = Format> {
    /// The form of the output
    #[arg(long, default_value = "table", ignore_case = true)]
    pub format: Form,
    /// Print only the answer
    #[arg(short, long, conflicts_with = "format")]
    pub quiet: bool,
}

impl Reporting {
    /// Prints `report`, or with -q only its `answer`.
    pub fn print(&self, report: &impl Printout, answer: impl Display) {
        if self.quiet { say(answer) } else { print(report, self.format) }
    }

    /// With -q, prints the `answer` for one of some `sizes` as soon as it is known.
    pub fn answer(&self, sizes: &Sizes, n: u32, answer: impl Display) {
        match (self.quiet, sizes.is_range) {
            (false, _) => {}
            (true, false) => say(answer),
            (true, true) => say(format_args!("{n} {answer}")),
        }
    }
}

#[derive(Args, Debug)]
pub struct Watching {
    /// Show progress on stderr: a bar on a terminal, an occasional line elsewhere
    #[arg(long, default_value = "auto", value_name = "WHEN")]
    progress: When,
}

impl Watching {
    pub fn start(&self, quiet: bool) -> Progress {
        Progress::new(if quiet && self.progress == When::Auto { When::Never } else { self.progress })
    }
}
