//! The table of branches.

use queens::{Branch, Split};
use serde_json::{Value, json};

use crate::output::{Figures, joined, table};

/// The JSON is an array of the rows.
pub fn figures(n: u32, split: Split, branches: &[Branch]) -> Figures {
    let names = &["col1", "col2"][..split.rows() as usize];
    let total: u128 = branches.iter().map(|branch| branch.solutions).sum();
    let share = |solutions: u128| solutions as f64 / total.max(1) as f64;
    let column = |branch: &Branch, row: usize| branch.columns.get(row).map(|column| column + 1);

    let row = |branch: &Branch| {
        let mut place = json!({ "n": n });
        (0..).zip(names).for_each(|(row, &name)| place[name] = column(branch, row).into());
        let figures = json!({
            "solutions": branch.solutions.to_string(),
            "share": share(branch.solutions),
            "seconds": branch.cpu.as_secs_f64(),
            "mirrored": branch.mirrored,
        });
        joined(place, figures)
    };
    let cells = |branch: &Branch| {
        let columns = (0..names.len())
            .map(|row| column(branch, row).map_or_else(|| "-".to_owned(), |column| column.to_string()));
        let figures = [
            branch.solutions.to_string(),
            format!("{:.2}%", 100.0 * share(branch.solutions)),
            if branch.mirrored { "-".to_owned() } else { format!("{:.4}", branch.cpu.as_secs_f64()) },
            if branch.mirrored { "yes" } else { "no" }.to_owned(),
        ];
        columns.chain(figures).collect()
    };
    let header = [names, &["solutions", "share", "seconds", "mirrored"]].concat();
    let rows: Vec<Value> = branches.iter().map(row).collect();
    // A position may allow no branch at all, and its CSV still needs a header.
    let keys = ["n"].iter().chain(&header).map(|&key| (key, Value::Null)).collect();
    Figures {
        table: format!("{}\nTotal: {total}", table(&header, branches.iter().map(cells))),
        json: rows.clone().into(),
        rows: [vec![keys], rows].concat(),
    }
}
