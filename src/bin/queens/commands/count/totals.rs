//! A finished count's totals, set against the published ones.

use queens::{
    Count, Symmetric,
    published::{self, Published},
};
use serde_json::{Value, json};

use crate::output::{joined, tell};

pub struct Totals {
    n: u32,
    pub solutions: u128,
    published: Option<Published>,
    /// The distinct solutions, and the symmetric ones.
    pub classes: Option<(u128, Symmetric)>,
}

impl Totals {
    /// Only a count of a `whole_board` has a published value.
    pub fn new(n: u32, solutions: u128, whole_board: bool) -> Totals {
        Totals { n, solutions, published: published::solutions(n).filter(|_| whole_board), classes: None }
    }

    pub fn with_classes(self, request: &Count) -> Result<Totals, queens::Error> {
        let symmetric = request.symmetric()?;
        Ok(Totals { classes: Some((symmetric.unique(self.solutions)?, symmetric)), ..self })
    }

    /// The one number for `-q`.
    pub fn answer(&self) -> u128 {
        self.classes.map_or(self.solutions, |(unique, _)| unique)
    }

    /// Each figure that has a published value: its name, its value, and that.
    fn comparisons(&self) -> Vec<(&'static str, u128, Published)> {
        let mut figures = vec![("solutions", self.solutions, self.published)];
        if let Some((unique, symmetric)) = self.classes {
            figures.extend([
                ("distinct solutions", unique, published::unique(self.n)),
                ("half-turn solutions", symmetric.half_turn, published::half_turn(self.n)),
                ("quarter-turn solutions", symmetric.quarter_turn, published::quarter_turn(self.n)),
            ]);
        }
        figures.into_iter().filter_map(|(name, value, known)| Some((name, value, known?))).collect()
    }

    fn differences(&self) -> Vec<String> {
        let differing = self.comparisons().into_iter().filter(|(_, value, known)| *value != known.value);
        let describe = |(name, value, known): (&str, u128, Published)| {
            format!(
                "N = {}: counted {value} {name}, but the published value is {} ({})",
                self.n,
                known.value,
                source(known)
            )
        };
        differing.map(describe).collect()
    }

    /// Whether nothing differs from a published value. What does is told on stderr.
    pub fn agree_or_tell(&self) -> bool {
        let differences = self.differences();
        differences.iter().for_each(|difference| tell(format_args!("error: {difference}")));
        differences.is_empty()
    }

    /// The comparison, for a table.
    pub fn verdict(&self) -> String {
        match self.published {
            Some(known) if self.differences().is_empty() => format!("agrees ({})", source(known)),
            Some(known) => format!("DIFFERS ({})", source(known)),
            None => "none".to_owned(),
        }
    }

    /// The fields of the comparison, and of the classes if they were counted.
    pub fn fields(totals: Option<&Totals>) -> Value {
        let known = totals.and_then(|totals| totals.published);
        let comparison = json!({
            "published": known.map(|known| known.value.to_string()),
            "published_source": known.map(source),
            "agrees": known.and(totals).map(|totals| totals.differences().is_empty()),
        });
        let classes = totals.and_then(|totals| totals.classes).map(|(unique, symmetric)| {
            json!({
                "unique": unique.to_string(),
                "half_turn": symmetric.half_turn.to_string(),
                "quarter_turn": symmetric.quarter_turn.to_string(),
            })
        });
        joined(comparison, classes.unwrap_or_default())
    }

    /// The names of the classes' counts in a table, with their values.
    pub fn class_facts(&self) -> Vec<(&'static str, String)> {
        let counts = self
            .classes
            .into_iter()
            .flat_map(|(unique, symmetric)| [unique, symmetric.half_turn, symmetric.quarter_turn]);
        ["unique", "half turn", "quarter turn"]
            .into_iter()
            .zip(counts.map(|count| count.to_string()))
            .collect()
    }
}

fn source(known: Published) -> String {
    format!("{}{}", known.source, if known.confirmed { "" } else { "; unconfirmed" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_total_differs() {
        assert_eq!(Totals::new(8, 92, true).verdict(), "agrees (OEIS A000170)");
        assert_eq!(Totals::new(8, 91, true).verdict(), "DIFFERS (OEIS A000170)");
        assert_eq!(Totals::new(8, 91, false).verdict(), "none");
    }

    #[test]
    fn a_difference_from_the_unconfirmed_value_says_so() {
        assert!(Totals::new(29, 1, true).differences()[0].ends_with("unconfirmed)"));
    }
}
