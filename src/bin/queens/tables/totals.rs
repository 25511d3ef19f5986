//! A finished count's totals and tables, set against the published ones.

use std::fmt::Debug;

use queens::{
    Symmetric, Variant,
    published::{self, Published},
};
use serde::Serialize;

use crate::output::{
    Block, Decimal,
    streams::tell,
    words::{agreement, outcome},
};

pub struct Totals {
    n: u32,
    pub solutions: u128,
    /// Only a count of a whole board has published values.
    whole_board: bool,
    variant: Variant,
    pub classes: Option<Classes>,
    /// The published sequences that its table was compared with.
    table_sources: Vec<&'static str>,
    table_differences: Vec<String>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Classes {
    unique: Decimal,
    half_turn: Decimal,
    quarter_turn: Decimal,
}

/// The fields that compare a total with its published value; null where there is none.
#[derive(Clone, Default, Serialize)]
pub struct TotalFields {
    published: Option<Decimal>,
    published_source: Option<String>,
    agrees: Option<bool>,
    #[serde(flatten)]
    classes: Option<Classes>,
    #[serde(skip)]
    identity_holds: Option<bool>,
}

/// The same for a table of branches, squares, levels or classes.
#[derive(Clone, Default, Serialize)]
pub struct TableFields {
    table_source: Option<String>,
    table_agrees: Option<bool>,
}

impl Totals {
    pub fn new(n: u32, solutions: u128, whole_board: bool) -> Totals {
        Totals {
            n,
            solutions,
            whole_board,
            variant: Variant::Plain,
            classes: None,
            table_sources: Vec::new(),
            table_differences: Vec::new(),
        }
    }

    pub fn of(self, variant: Variant) -> Totals {
        Totals { variant, ..self }
    }

    /// The symmetric counts alone, with no total to compare.
    pub fn of_turns(variant: Variant, symmetric: Symmetric) -> Totals {
        let mut totals = Totals::new(symmetric.n, 0, true).of(variant);
        totals.compare_turns(symmetric);
        Totals { whole_board: false, ..totals }
    }

    /// A table that is published for the plain variant alone.
    fn plain<T>(&self, table: fn(u32) -> Option<T>) -> Option<T> {
        table(self.n).filter(|_| self.variant == Variant::Plain)
    }

    fn compare_turns(&mut self, symmetric: Symmetric) {
        self.compare("half-turn solutions", symmetric.half_turn, self.plain(published::half_turn));
        self.compare("quarter-turn solutions", symmetric.quarter_turn, self.plain(published::quarter_turn));
    }

    pub fn add_classes(&mut self, symmetric: Symmetric) -> Result<(), queens::Error> {
        let [unique, half_turn, quarter_turn] =
            [symmetric.unique(self.solutions)?, symmetric.half_turn, symmetric.quarter_turn];
        self.compare("distinct solutions", unique, published::unique_of(self.variant, self.n));
        self.compare_turns(symmetric);
        self.classes = Some(Classes {
            unique: Decimal(unique),
            half_turn: Decimal(half_turn),
            quarter_turn: Decimal(quarter_turn),
        });
        Ok(())
    }

    pub fn compare_first_row(&mut self, counts: &[u128]) {
        self.compare("solutions by the first row's queen", counts, self.plain(published::first_row));
    }

    pub fn compare_levels(&mut self, nodes: &[u128]) {
        self.compare("nodes by level", nodes, self.plain(published::levels));
    }

    fn compare<T: Copy + Debug + PartialEq>(&mut self, name: &str, counted: T, known: Option<Published<T>>) {
        if let Some(known) = known.filter(|_| self.whole_board) {
            self.table_sources.push(known.source);
            self.table_differences.extend(self.difference(name, counted, known));
        }
    }

    fn difference<T: Copy + Debug + PartialEq>(
        &self,
        name: &str,
        counted: T,
        known: Published<T>,
    ) -> Option<String> {
        (counted != known.value).then(|| {
            format!(
                "N = {}: counted {counted:?} {name}, but the published value is {:?} ({})",
                self.n,
                known.value,
                source(known)
            )
        })
    }

    fn published(&self) -> Option<Published> {
        published::solutions_of(self.variant, self.n).filter(|_| self.whole_board)
    }

    /// The multiple-of-8 check, which guards the sizes that have symmetric counts but no published total.
    fn identity(&self) -> Option<Result<u128, queens::Error>> {
        let symmetric =
            self.plain(Symmetric::published).filter(|_| self.whole_board && self.published().is_none())?;
        Some(symmetric.unique(self.solutions))
    }

    fn differences(&self) -> Vec<String> {
        let of_total = self.published().and_then(|known| self.difference("solutions", self.solutions, known));
        let of_identity = self.identity().and_then(Result::err).map(|error| error.to_string());
        of_total.into_iter().chain(of_identity).chain(self.table_differences.clone()).collect()
    }

    /// Whether nothing differs from a published value. What does is told on stderr.
    pub fn agree_or_tell(&self) -> bool {
        let differences = self.differences();
        differences.iter().for_each(|difference| tell(format_args!("error: {difference}")));
        differences.is_empty()
    }

    /// The one number for `-q`.
    pub fn answer(&self) -> u128 {
        self.classes.map_or(self.solutions, |classes| classes.unique.0)
    }

    pub fn fields(&self) -> TotalFields {
        let known = self.published();
        TotalFields {
            published: known.map(|known| Decimal(known.value)),
            published_source: known.map(source),
            agrees: known.map(|_| self.differences().is_empty()),
            classes: self.classes,
            identity_holds: self.identity().map(|unique| unique.is_ok()),
        }
    }

    pub fn table_fields(&self) -> TableFields {
        let sources =
            (!self.table_sources.is_empty()).then(|| self.table_sources.join(", ").replace(", OEIS", ","));
        TableFields {
            table_agrees: sources.as_ref().map(|_| self.table_differences.is_empty()),
            table_source: sources,
        }
    }
}

impl TotalFields {
    /// The comparison, for people.
    pub fn verdict(&self) -> String {
        let identity = self.identity_holds.map(|holds| format!("; multiple-of-8 check {}", outcome(holds)));
        verdict(self.agrees, self.published_source.as_deref()) + &identity.unwrap_or_default()
    }

    /// The names of the classes' counts for people, with their values.
    pub fn class_facts(&self) -> Vec<(&'static str, String)> {
        let counts = self
            .classes
            .into_iter()
            .flat_map(|classes| [classes.unique, classes.half_turn, classes.quarter_turn]);
        ["unique", "half turn", "quarter turn"]
            .into_iter()
            .zip(counts.map(|count| count.to_string()))
            .collect()
    }

    pub fn has_classes(&self) -> bool {
        self.classes.is_some()
    }
}

impl TableFields {
    /// The comparison, for people.
    pub fn verdict(&self) -> String {
        verdict(self.table_agrees, self.table_source.as_deref())
    }

    /// That as a line about `what`, if there was anything to compare with.
    pub fn line(&self, what: &str) -> Option<Block> {
        self.table_agrees.map(|_| Block::Line(format!("{what}: {}", self.verdict())))
    }
}

fn verdict(agrees: Option<bool>, source: Option<&str>) -> String {
    agrees
        .zip(source)
        .map_or_else(|| "none".to_owned(), |(agrees, source)| format!("{} ({source})", agreement(agrees)))
}

fn source<T>(known: Published<T>) -> String {
    format!("{}{}", known.source, if known.confirmed { "" } else { "; unconfirmed" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_total_differs() {
        assert_eq!(Totals::new(8, 92, true).fields().verdict(), "agrees (OEIS A000170)");
        assert_eq!(Totals::new(8, 91, true).fields().verdict(), "DIFFERS (OEIS A000170)");
        assert_eq!(Totals::new(8, 91, false).fields().verdict(), "none");
    }

    #[test]
    fn a_wrong_table_differs_though_its_total_is_right() {
        let mut totals = Totals::new(4, 2, true);
        totals.compare_first_row(&[1, 0, 0, 1]);
        assert_eq!(totals.table_fields().verdict(), "DIFFERS (OEIS A059963)");
        assert!(!totals.agree_or_tell());
    }

    /// 14,589,438,024 is a multiple of 8 itself.
    #[test]
    fn a_size_without_a_published_total_has_the_multiple_of_8_check() {
        assert_eq!(Totals::new(30, 800, true).fields().verdict(), "none; multiple-of-8 check passed");
        assert!(Totals::new(30, 804, true).differences()[0].contains("no multiple of 8"));
        assert!(Totals::new(30, 804, false).differences().is_empty());
    }

    #[test]
    fn a_difference_from_the_unconfirmed_value_says_so() {
        assert!(Totals::new(29, 1, true).differences()[0].ends_with("unconfirmed)"));
    }
}
