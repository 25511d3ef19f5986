//! `queens count --levels`.

use queens::{Count, published};
use serde_json::{Value, json};

use super::totals::Totals;
use crate::{
    Status,
    args::{Reporting, Sizes},
    output::{Figures, joined, say, table, tell},
    progress::Progress,
};

pub fn run(
    sizes: &Sizes,
    request: impl Fn(u32) -> Count,
    reporting: &Reporting,
    progress: &mut Progress,
) -> anyhow::Result<Status> {
    let (mut tables, mut results, mut rows, mut agreed) = (Vec::new(), Vec::new(), Vec::new(), true);
    let counted = sizes.range.clone().try_for_each(|n| {
        let nodes = progress.watch(format!("N = {n}"), |observe| request(n).levels(observe))?;
        let (all, totals) = (nodes.iter().sum::<u128>(), Totals::new(n, nodes[n as usize], true));
        agreed &= totals.agree_or_tell();
        if let Some(known) = published::levels(n).filter(|known| known.value != nodes) {
            tell(format_args!("error: N = {n}: the levels differ from the published {:?} ({})", known.value, known.source));
            agreed = false;
        }
        if reporting.quiet {
            say(if sizes.is_range { format!("{n} {all}") } else { all.to_string() })?;
        }
        let levels = || nodes.iter().map(u128::to_string).enumerate();
        let cells = levels().map(|(level, nodes)| vec![n.to_string(), level.to_string(), nodes]);
        tables.push(format!("{}\nTotal: {all} nodes; the last level {}", table(&["N", "level", "nodes"], cells), totals.verdict()));
        let levels: Vec<Value> = levels().map(|(level, nodes)| json!({ "n": n, "level": level, "nodes": nodes })).collect();
        let result = json!({ "n": n, "solutions": totals.solutions.to_string(), "nodes": all.to_string(), "levels": levels });
        results.push(joined(result, Totals::fields(Some(&totals))));
        rows.extend(levels);
        anyhow::Ok(())
    });
    if !reporting.quiet && !results.is_empty() {
        Figures { table: tables.join("\n\n"), json: json!({ "results": results }), rows }
            .print(reporting.format)?;
    }
    counted.or_else(|error| if agreed { Err(error) } else { Ok(()) })?;
    Ok(Status::of_check(agreed))
}
