//! The result of an approximation: an interval if the trials can give an honest one, and otherwise the reason.

use std::{f64::consts::LN_10, fmt, time::Duration};

use queens_engine::{approximate::Tally, board::Variant};

use crate::published::{self, Published};

/// An interval of 95% reaches this many standard errors to either side.
const STANDARD_ERRORS_IN_MARGIN: f64 = 1.96;

/// The interval assumes that the mean weight is close to normal, and that the weights' spread has been seen. So
/// there is none with fewer effective trials than this, or if one weight is more than that share of the sum.
const LEAST_EFFECTIVE_TRIALS: f64 = 300.0;
const GREATEST_SHARE: f64 = 0.02;

/// What an [`Approximate`](super::Approximate) found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Approximation {
    /// The size of the board.
    pub n: u32,
    /// How many queens the position has from the start.
    pub given_queens: usize,
    /// How many of the position's squares are blocked.
    pub blocked_squares: usize,
    /// The estimate, or `None` if the trials cannot tell. [`Approximation::doubt`] then says why.
    pub interval: Option<Interval>,
    /// The number of trials. With the `seed`, it is enough to repeat the result.
    pub trials: u64,
    /// The number of equal weights that would be as precise as the trials' uneven ones. It is 0 if no trial found
    /// a solution.
    pub effective_trials: f64,
    /// The seed of the trials.
    pub seed: u64,
    /// The number of threads that were allowed.
    pub threads: usize,
    /// The time from start to end.
    pub wall: Duration,
}

impl Approximation {
    /// Says why there is no interval, if there is none.
    pub fn doubt(&self) -> Option<String> {
        if self.interval.is_some() {
            return None;
        }
        let trials = self.trials;
        Some(if self.effective_trials == 0.0 {
            format!(
                "none of {trials} trials found a solution, which does not show that there is none; only an exact \
                 search could"
            )
        } else if (trials as f64) < LEAST_EFFECTIVE_TRIALS {
            format!(
                "an interval needs at least {LEAST_EFFECTIVE_TRIALS} trials, not {trials}; allow more time or trials"
            )
        } else {
            format!(
                "a few of the {trials} trials carry the sum, and they are worth only {:.0} even ones; allow more \
                 time or trials",
                self.effective_trials
            )
        })
    }

    /// Returns the published number of solutions, if this is of an empty board that has one.
    pub fn published(&self) -> Option<Published> {
        published::solutions(Variant::Plain, self.n).filter(|_| self.given_queens + self.blocked_squares == 0)
    }

    /// Returns whether the interval holds the published number, if there are both. One time in twenty it does not.
    pub fn holds_published(&self) -> Option<bool> {
        Some(self.interval?.holds(self.published()?.value))
    }
}

/// An estimate of a number of solutions, with its 95% confidence interval. The numbers are given by their
/// logarithms to base 10.
///
/// It displays as in `~3.39e20`, with only the digits that mean something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interval {
    /// The logarithm of the estimate.
    pub log10_solutions: f64,
    /// The logarithm of the interval's lower end.
    pub log10_low: f64,
    /// The logarithm of the interval's upper end.
    pub log10_high: f64,
    /// How far the interval reaches to either side, as a share of the estimate. It is 1.96 standard errors.
    pub error: f64,
}

impl Interval {
    /// Returns the interval of the trials in `tally`, or `None` if it would not be honest.
    pub(super) fn from_tally(tally: Tally) -> Option<Interval> {
        if tally.effective_trials() < LEAST_EFFECTIVE_TRIALS || tally.greatest_share() > GREATEST_SHARE {
            return None;
        }
        // The interval is even on the scale of logarithms, so it reaches a little further up than down. That
        // suits a mean of weights whose long tail is upwards.
        let error = Interval::error_of(tally);
        Some(Interval {
            log10_solutions: tally.log_mean() / LN_10,
            log10_low: (tally.log_mean() - error) / LN_10,
            log10_high: (tally.log_mean() + error) / LN_10,
            error,
        })
    }

    /// Returns the [`error`](Interval::error) that an interval of `tally` would have.
    pub(super) fn error_of(tally: Tally) -> f64 {
        STANDARD_ERRORS_IN_MARGIN * tally.relative_standard_error()
    }

    /// Returns whether `solutions` lies in the interval.
    pub fn holds(&self, solutions: u128) -> bool {
        (self.log10_low..=self.log10_high).contains(&(solutions as f64).log10())
    }

    /// Returns by how many standard errors `solutions` is above the estimate, or below it if that is negative.
    pub fn standard_errors_to(&self, solutions: u128) -> f64 {
        let ratio = 10f64.powf((solutions as f64).log10() - self.log10_solutions);
        (ratio - 1.0) / (self.error / STANDARD_ERRORS_IN_MARGIN)
    }

    /// Writes the interval as in `3.37e20 to 3.41e20`. Its ends are rounded outwards.
    pub fn range_text(&self) -> String {
        format!(
            "{} to {}",
            self.number_text(self.log10_low, f64::floor),
            self.number_text(self.log10_high, f64::ceil)
        )
    }

    /// Writes the number with this logarithm, rounded by `round` to the first digit that the error can change.
    fn number_text(&self, log10: f64, round: fn(f64) -> f64) -> String {
        let last_place = (self.log10_solutions + self.error.log10()).floor();
        let digits = round(10f64.powf(log10 - last_place)).to_string();
        let exponent = last_place as i64 + digits.len() as i64 - 1;
        match digits.split_at(1) {
            (first, "") => format!("{first}e{exponent}"),
            (first, rest) => format!("{first}.{rest}e{exponent}"),
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "~{}", self.number_text(self.log10_solutions, f64::round))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(log10_solutions: f64, error: f64) -> Interval {
        let reach = error / LN_10;
        Interval {
            log10_solutions,
            log10_low: log10_solutions - reach,
            log10_high: log10_solutions + reach,
            error,
        }
    }

    #[test]
    fn only_the_digits_that_mean_something_are_written() {
        let texts = |interval: Interval| format!("{interval}, {}", interval.range_text());
        assert_eq!(texts(around(3.386_4e20f64.log10(), 0.002)), "~3.386e20, 3.379e20 to 3.394e20");
        assert_eq!(texts(around(2.43e117f64.log10(), 0.1)), "~2.4e117, 2.1e117 to 2.7e117");
        assert_eq!(texts(around(9.999e8f64.log10(), 0.004)), "~1.000e9, 9.95e8 to 1.004e9");
    }

    #[test]
    fn there_is_no_interval_from_few_trials_or_if_one_carries_the_sum() {
        let even = |trials| std::iter::repeat_n(Tally::of_one(0.0), trials).fold(Tally::EMPTY, Tally::and);
        assert!(Interval::from_tally(even(299)).is_none());
        assert!(
            Interval::from_tally(even(10_000))
                .is_some_and(|interval| interval.holds(1) && interval.error > 0.0)
        );
        assert!(Interval::from_tally(even(10_000).and(Tally::of_one(300f64.ln()))).is_none());
    }
}
