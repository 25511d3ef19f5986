//! `queens count --levels`.

use std::io;

use queens::Count;
use serde::Serialize;

use super::each_size;
use crate::{
    args::{Reporting, Sizes},
    output::{Block, Decimal, Report, Rows},
    progress::Progress,
    status::Status,
    tables::totals::{TableFields, TotalFields, Totals},
};

#[derive(Serialize)]
struct LevelsReport {
    results: Vec<Tree>,
}

#[derive(Serialize)]
struct Tree {
    n: u32,
    solutions: Decimal,
    nodes: Decimal,
    levels: Vec<Level>,
    #[serde(flatten)]
    total: TotalFields,
    #[serde(flatten)]
    table: TableFields,
}

#[derive(Serialize)]
struct Level {
    n: u32,
    level: usize,
    nodes: Decimal,
}

impl Report for LevelsReport {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let blocks = |tree: &Tree| {
            let cells =
                |Level { n, level, nodes }: &Level| vec![n.to_string(), level.to_string(), nodes.to_string()];
            let total = format!("Total: {} nodes; the last level {}", tree.nodes, tree.total.verdict());
            let table = Block::table(&["N", "level", "nodes"], tree.levels.iter().map(cells));
            [Block::Gap, table, Block::Line(total)].into_iter().chain(tree.table.line("Levels"))
        };
        self.results.iter().flat_map(blocks).skip(1)
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(self.results.iter().flat_map(|tree| &tree.levels))
    }
}

pub fn run(
    sizes: &Sizes,
    request: impl Fn(u32) -> Count,
    reporting: &Reporting,
    progress: &mut Progress,
) -> anyhow::Result<Status> {
    each_size::run(
        sizes,
        reporting,
        |results| LevelsReport { results },
        |n| {
            let nodes = progress.watch(format!("N = {n}"), |observe| request(n).levels(observe))?;
            let mut totals = Totals::new(n, nodes[n as usize], true);
            totals.compare_levels(&nodes);
            let all = Decimal(nodes.iter().sum());
            let row = Tree {
                n,
                solutions: Decimal(totals.solutions),
                nodes: all,
                levels: nodes
                    .into_iter()
                    .enumerate()
                    .map(|(level, nodes)| Level { n, level, nodes: Decimal(nodes) })
                    .collect(),
                total: totals.fields(),
                table: totals.table_fields(),
            };
            Ok((row, Some(totals), all.to_string()))
        },
    )
}
