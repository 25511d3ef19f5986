//! A share of a plan, for plans that are too large to hold whole.
//!
//! The join is a sum over prefixes, so any share of them can be joined apart. Cutting the row sets
//! instead would shorten the programs, and cutting the `y` would list every placement again for each piece.

use super::program::MAX_SUFFIX;
use crate::{
    method::parity::{colour::Colour, geometry::Streamed},
    units::parity::Part,
};

/// One of several shares. A prefix's share follows from the columns of its first queens alone, so it
/// is the same in every plan that has the prefix, whatever the row sets or the suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stretch {
    pub index: u32,
    pub of: u32,
}

impl Stretch {
    pub const WHOLE: Stretch = Stretch { index: 0, of: 1 };

    /// Only the heavy colour's plans are cut.
    pub fn for_colour(self, part: &Part, colour: Colour) -> Stretch {
        if colour == Colour::heavy(part) { self } else { Stretch::WHOLE }
    }

    /// How many first queens decide. Each has some eight columns, and a stretch needs several
    /// choices to come out near the average.
    pub(super) fn deciding_queens(self, streamed: &Streamed) -> usize {
        let enough = streamed.given + 2 + self.of.ilog(8);
        streamed.queens().saturating_sub(MAX_SUFFIX).min(enough as usize)
    }

    /// Whether it has the prefixes whose deciding queens are in these `columns`.
    pub(super) fn has(self, columns: impl Iterator<Item = u32>) -> bool {
        let mixed =
            columns.fold(0u32, |mixed, column| (mixed ^ column).wrapping_mul(0x9e37_79b1).rotate_left(15));
        mixed % self.of == self.index
    }
}
