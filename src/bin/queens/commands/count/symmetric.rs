//! `queens count --symmetric`.

use std::{io, time::Instant};

use queens::{Count, Symmetric, Variant};
use serde::Serialize;

use crate::{
    args::{Reporting, Sizes},
    output::{Block, Decimal, Report, Rows, print, words::span},
    progress::Progress,
    status::Status,
    tables::totals::{TableFields, Totals},
};

#[derive(Serialize)]
struct SymmetricReport {
    results: Vec<Turns>,
}

#[derive(Serialize)]
struct Turns {
    n: u32,
    half_turn: Decimal,
    quarter_turn: Decimal,
    wall_seconds: f64,
    #[serde(flatten)]
    table: TableFields,
    variant: Variant,
}

impl Report for SymmetricReport {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let cells = |turns: &Turns| {
            let mut cells = vec![("N", turns.n.to_string())];
            cells.extend((turns.variant != Variant::Plain).then(|| ("variant", turns.variant.to_string())));
            cells.extend([
                ("half turn", turns.half_turn.to_string()),
                ("quarter turn", turns.quarter_turn.to_string()),
                ("wall", span(turns.wall_seconds)),
                ("published", turns.table.verdict()),
            ]);
            cells
        };
        [Block::headed(self.results.iter().map(cells))]
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(&self.results)
    }
}

pub fn run(
    sizes: &Sizes,
    variant: Variant,
    request: impl Fn(u32) -> Count,
    reporting: &Reporting,
    progress: &mut Progress,
) -> anyhow::Result<Status> {
    let (mut results, mut agreed) = (Vec::new(), true);
    let counted = sizes.range.clone().try_for_each(|n| {
        let began = Instant::now();
        let symmetric = progress.watch(format!("N = {n}"), |observe| request(n).symmetric_with(observe))?;
        let totals = Totals::of_turns(variant, symmetric);
        agreed &= totals.agree_or_tell();
        let Symmetric { half_turn, quarter_turn, .. } = symmetric;
        reporting.answer(sizes, n, format_args!("{half_turn} {quarter_turn}"));
        results.push(Turns {
            n,
            half_turn: Decimal(half_turn),
            quarter_turn: Decimal(quarter_turn),
            wall_seconds: began.elapsed().as_secs_f64(),
            table: totals.table_fields(),
            variant,
        });
        anyhow::Ok(())
    });
    if !reporting.quiet && !results.is_empty() {
        print(&SymmetricReport { results }, reporting.format);
    }
    counted.or_else(|error| if agreed { Err(error) } else { Ok(()) })?;
    Ok(Status::of_check(agreed))
}
