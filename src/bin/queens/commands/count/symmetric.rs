//! `queens count --symmetric`.

use std::{io, time::Instant};

use queens::{Count, Symmetric, Variant};
use serde::Serialize;

use super::each_size;
use crate::{
    args::{Reporting, Sizes},
    output::{Block, Decimal, Report, Rows, words::span},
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
    each_size::run(
        sizes,
        reporting,
        |results| SymmetricReport { results },
        |n| {
            let began = Instant::now();
            let symmetric =
                progress.watch(format!("N = {n}"), |observe| request(n).symmetric_with(observe))?;
            let totals = Totals::of_turns(variant, symmetric);
            let Symmetric { half_turn, quarter_turn, .. } = symmetric;
            let row = Turns {
                n,
                half_turn: Decimal(half_turn),
                quarter_turn: Decimal(quarter_turn),
                wall_seconds: began.elapsed().as_secs_f64(),
                table: totals.table_fields(),
                variant,
            };
            Ok((row, Some(totals), format!("{half_turn} {quarter_turn}")))
        },
    )
}
