//! What a finished count gives, for the reports of `count` and `merge`.

pub mod branches;
pub mod breakdown;
pub mod squares;
pub mod totals;

/// `part` of `total`; zero if there is nothing to share.
fn share(part: u128, total: u128) -> f64 {
    part as f64 / total.max(1) as f64
}
