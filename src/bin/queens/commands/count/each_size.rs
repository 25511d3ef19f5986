//! Runs a count that has a report of its own over a range of sizes.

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
    mut count: impl FnMut(u32) -> anyhow::Result<(Row, Totals, String)>,
) -> anyhow::Result<Status> {
    let (mut rows, mut agreed) = (Vec::new(), true);
    let counted = sizes.range.clone().try_for_each(|n| {
        let (row, totals, answer) = count(n)?;
        agreed &= totals.agree_or_tell();
        reporting.answer(sizes, n, answer);
        rows.push(row);
        anyhow::Ok(())
    });
    if !reporting.quiet && !rows.is_empty() {
        print(&report(rows), reporting.format);
    }
    // A wrong count matters more than whatever stopped the range.
    counted.or_else(|error| if agreed { Err(error) } else { Ok(()) })?;
    Ok(Status::of_check(agreed))
}
