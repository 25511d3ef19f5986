//! What `queens merge` does with the checkpoints of one board by several methods: it gives each method's total, and
//! says whether they agree.

use queens::{CrossCheck, CrossMerge, Merge, PartTotals};

use super::merge::{describe_what_is_counted, shards_to_finish};
use crate::cli::{
    args::OutputOptions,
    checkpoints::{tell_conflicts, tell_warnings},
    exit::Exit,
    output::{
        Block, Printout, print,
        streams::tell,
        words::{agreement, percent},
    },
    tables,
};

/// Reports on the counts of `cross_check`. It passes only if they are all complete, and agree with each other and with
/// any published total.
///
/// If there is no total and no part to compare, the files are more likely shards that were meant to fit each other. It
/// then fails with the `refusal` to merge them, which says how to make them fit.
pub fn run(cross_check: &CrossCheck, output: OutputOptions, refusal: anyhow::Error) -> anyhow::Result<Exit> {
    let mut has_conflicts = false;
    for checkpoints in &cross_check.counts {
        tell_warnings(checkpoints);
        has_conflicts |= tell_conflicts(checkpoints);
    }
    if has_conflicts {
        return Ok(Exit::CheckFailed);
    }
    let cross_merge = cross_check.merge()?;
    let reports: Vec<_> = cross_merge.merges.iter().filter_map(|merge| merge.report.as_ref()).collect();
    if reports.is_empty() && cross_merge.parts.iter().all(|part| part.agrees().is_none()) {
        return Err(refusal);
    }
    let is_complete = reports.len() == cross_merge.merges.len();
    let methods_differ = tell_differences(&cross_merge);
    if is_complete && !methods_differ {
        output.print(&cross_merge, tables::quiet_answer(reports[0]));
    } else if !output.quiet {
        print(&cross_merge, output.format);
    }

    let mut has_failed = methods_differ;
    for report in reports {
        has_failed |= tables::tell_differences(report);
    }
    for Merge { checkpoints, .. } in cross_merge.merges.iter().filter(|merge| merge.report.is_none()) {
        tell(format_args!(
            "incomplete: {} done by --method {}, whose shards fit no other method's; still to finish: {}",
            percent(checkpoints.share_done()),
            checkpoints.method(),
            shards_to_finish(checkpoints)
        ));
    }
    Ok(match (has_failed, is_complete) {
        (true, _) => Exit::CheckFailed,
        (false, true) => Exit::Done,
        (false, false) => Exit::Incomplete,
    })
}

/// Tells the user where the methods differ, and returns whether they do.
fn tell_differences(cross_merge: &CrossMerge) -> bool {
    let totals_differ = cross_merge.totals_agree() == Some(false);
    if totals_differ {
        tell("error: the methods give different totals");
    }
    let differing: Vec<&PartTotals> =
        cross_merge.parts.iter().filter(|part| part.agrees() == Some(false)).collect();
    for part in &differing {
        tell(format_args!("error: the methods differ in the part with k = {}", part.k));
    }
    totals_differ || !differing.is_empty()
}

impl Printout for CrossMerge<'_> {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let row = |name: String, totals: &[Option<u128>], agrees: Option<bool>| {
            let mut cells = vec![name];
            cells.extend(totals.iter().map(|total| total.map_or("-".to_owned(), |total| total.to_string())));
            cells.push(agrees.map_or("-", agreement).to_owned());
            cells
        };
        let mut header = vec!["part".to_owned()];
        header.extend(self.merges.iter().map(|merge| merge.checkpoints.method().to_string()));
        header.push("result".to_owned());
        let mut rows: Vec<Vec<String>> = self
            .parts
            .iter()
            .map(|part| row(format!("k = {}", part.k), &part.totals, part.agrees()))
            .collect();
        let totals: Vec<Option<u128>> =
            self.merges.iter().map(|merge| merge.checkpoints.solutions()).collect();
        rows.push(row("total".to_owned(), &totals, self.totals_agree()));

        let mut facts = describe_what_is_counted(self.merges[0].checkpoints);
        if self.totals_agree() == Some(true)
            && let Some(report) = self.merges.iter().find_map(|merge| merge.report.as_ref())
        {
            facts.extend(tables::verdicts(report));
        }
        for Merge { checkpoints, .. } in &self.merges {
            facts.push(("digest", format!("{} ({})", checkpoints.digest(), checkpoints.method())));
        }
        [Block::table(&header, rows), Block::Gap, Block::Facts(facts)]
    }
}
