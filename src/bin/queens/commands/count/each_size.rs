//! Runs a count over a range of sizes, and reports it.

use crate::{
    args::{Reporting, Sizes},
    output::{Report, print},
    status::Status,
    tables::totals::Totals,
};

/// `count` gives one size's row of the `report`, what to compare with the published values, and the
/// answer for `-q`. The rows that are done are printed even if a later size fails.
pub fn run<Row, Rows: Report>(
    sizes: &Sizes,
    reporting: &Reporting,
    report: impl FnOnce(Vec<Row>) -> Rows,
    mut count: impl FnMut(u32) -> anyhow::Result<(Row, Option<Totals>, String)>,
) -> anyhow::Result<Status> {
    let (mut rows, mut all_totals) = (Vec::new(), Vec::new());
    let counted = sizes.range.clone().try_for_each(|n| {
        let (row, totals, answer) = count(n)?;
        all_totals.extend(totals);
        reporting.answer(sizes, n, answer);
        rows.push(row);
        anyhow::Ok(())
    });
    if !reporting.quiet && !rows.is_empty() {
        print(&report(rows), reporting.format);
    }
    let agreed = all_totals.iter().filter(|totals| !totals.agree_or_tell()).count() == 0;
    // A wrong count matters more than whatever stopped the range.
    counted.or_else(|error| if agreed { Err(error) } else { Ok(()) })?;
    Ok(Status::of_check(agreed))
}
