//! Adds up the weights of trials, and says how far their mean can be trusted.

/// The sums of some trials' weights. A weight can pass the range of a float, so they are kept as multiples of
/// the greatest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    trials: u64,
    /// The natural logarithm of the greatest weight, or minus infinity if no trial has found a solution.
    log_greatest: f64,
    /// The sum of the weights, each divided by the greatest.
    sum: f64,
    /// The sum of the squares of those.
    squares: f64,
}

impl Tally {
    /// The tally of no trials.
    pub const EMPTY: Tally = Tally { trials: 0, log_greatest: f64::NEG_INFINITY, sum: 0.0, squares: 0.0 };

    /// Returns the tally of one trial, given the natural logarithm of its weight.
    pub fn of_one(log_weight: f64) -> Tally {
        let size = if log_weight == f64::NEG_INFINITY { 0.0 } else { 1.0 };
        Tally { trials: 1, log_greatest: log_weight, sum: size, squares: size }
    }

    /// Returns the tally of these trials and the `other` ones.
    #[must_use]
    pub fn and(self, other: Tally) -> Tally {
        let (greater, lesser) =
            if self.log_greatest >= other.log_greatest { (self, other) } else { (other, self) };
        let scale =
            if lesser.has_found_any() { (lesser.log_greatest - greater.log_greatest).exp() } else { 0.0 };
        Tally {
            trials: self.trials + other.trials,
            log_greatest: greater.log_greatest,
            sum: greater.sum + lesser.sum * scale,
            squares: greater.squares + lesser.squares * scale * scale,
        }
    }

    /// Returns the number of trials.
    pub fn trials(self) -> u64 {
        self.trials
    }

    /// Returns whether some trial found a solution.
    pub fn has_found_any(self) -> bool {
        self.sum > 0.0
    }

    /// Returns the natural logarithm of the mean weight, which estimates the number of solutions.
    pub fn log_mean(self) -> f64 {
        self.log_greatest + (self.sum / self.trials as f64).ln()
    }

    /// Returns the natural logarithm of the greatest weight.
    pub(super) fn log_greatest(self) -> f64 {
        self.log_greatest
    }

    /// Returns the greatest weight's share of the sum, or 1 if nothing was found.
    pub fn greatest_share(self) -> f64 {
        1.0 / self.sum.max(1.0)
    }

    /// Returns how many times the mean the greatest weight is. If nothing was found it is the number of trials,
    /// which is the least that it would be once something is.
    pub fn unevenness(self) -> f64 {
        self.trials as f64 * self.greatest_share()
    }

    /// Returns the number of equal weights that would give as precise a mean as these do.
    pub fn effective_trials(self) -> f64 {
        if self.has_found_any() { self.sum * self.sum / self.squares } else { 0.0 }
    }

    /// Returns the standard error of the mean weight, as a share of it.
    pub fn relative_standard_error(self) -> f64 {
        /// The chances are rounded to 24 bits at each step.
        const ROUNDING: f64 = 1e-6;
        /// How many times the greatest weight so far the trials are taken to have missed. Without this the
        /// intervals of N = 100 and 128 hold the truth only 90% of the time, and are nearly always too low when
        /// they fail. With 2 they would be needlessly wide for small boards.
        const UNSEEN_WEIGHT: f64 = 1.5;
        let trials = self.trials as f64;
        let seen_variance = (1.0 / self.effective_trials() - 1.0 / trials).max(0.0);
        // The weights have a long tail upwards. Trials that happen to miss it have a low mean and also a small
        // spread, which hides their error. So this allows for one more weight, greater than any that was seen.
        let unseen_variance = (UNSEEN_WEIGHT * self.greatest_share()).powi(2);
        (seen_variance + unseen_variance).sqrt().max(ROUNDING)
    }
}
