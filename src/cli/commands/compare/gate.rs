//! `--fail-below`.

use super::report::CompareReport;
use crate::cli::{exit::Exit, output::streams::tell};

pub fn ratio(text: &str) -> Result<f64, String> {
    let ratio = text.parse().ok().filter(|&ratio: &f64| ratio.is_finite() && ratio > 0.0);
    ratio.ok_or_else(|| "give a ratio above zero, such as 0.8".to_owned())
}

/// It passes only if every row of the first run was judged in every other, and has a ratio of at least `least`.
/// A wide interval never helps a row to pass: it only keeps a slow one from being called slow for sure.
pub fn judge(report: &CompareReport, least: f64) -> Exit {
    let partial =
        report.runs.iter().filter(|run| run.partial).map(|run| format!("{} is a partial run", run.name));
    let lacking = report.unmatched.iter().filter(|row| row.run == 1).map(ToString::to_string);
    let (mut unjudged, mut has_failed) = (Vec::from_iter(partial.chain(lacking)), false);
    for row in report.results.iter().filter(|row| row.run > 1) {
        let what = format!("{} in {}", row.what, row.name);
        match row.ratio_high {
            None => unjudged.push(format!("{what} has no interval, which needs two runs on each side")),
            Some(high) if high < least => {
                tell(format_args!(
                    "too slow: {what} has a ratio of {:.3}, and at most {high:.3}; that is below {least}",
                    row.ratio
                ));
                has_failed = true;
            }
            Some(high) if row.ratio < least => unjudged.push(format!(
                "{what} has a ratio of {:.3}, below {least}, but the runs are so noisy that it may be up to {high:.3}; \
                 make more runs (bench --runs) on a quiet machine",
                row.ratio
            )),
            Some(_) => {}
        }
    }
    unjudged.iter().for_each(|cause| tell(format_args!("error: the gate cannot pass: {cause}")));
    if has_failed || unjudged.is_empty() { Exit::of_check(!has_failed) } else { Exit::Refused }
}
