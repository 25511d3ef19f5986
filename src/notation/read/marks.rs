//! What the characters of a drawn board mean.

use super::{Parsed, Place, Problem, Reader};
use crate::error::unknown_name;

/// What a mark on a square stands for.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = crate::Error, parse_err_fn = unknown_name::<Meaning>)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Meaning {
    /// A queen stands there.
    Queen,
    /// Nothing does.
    Empty,
    /// Nothing may.
    Blocked,
}

pub(super) const QUEEN_GLYPHS: [char; 3] = ['♕', '♛', '👑'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Known(Meaning),
    /// `x`, `*` or `o`, in that order: sources disagree on them.
    Doubtful(u8),
    /// A spreadsheet cell with nothing in it.
    Blank,
}

const DOUBTFUL: [char; 3] = ['x', '*', 'o'];

impl Reader {
    pub(super) fn mark_of(&self, character: char) -> Option<Mark> {
        let character = match character.to_ascii_lowercase() {
            '×' => 'x',
            other => other,
        };
        if let Some(&(_, meaning)) = self.marks.iter().find(|(mark, _)| *mark == character) {
            return Some(Mark::Known(meaning));
        }
        Some(Mark::Known(match character {
            'q' | '1' => Meaning::Queen,
            _ if QUEEN_GLYPHS.contains(&character) => Meaning::Queen,
            '#' => Meaning::Blocked,
            '.' | '0' | '-' | '_' | '+' | '·' | '•' | '∙' | '⋅' | '–' | '—' | '−' | '…' => {
                Meaning::Empty
            }
            // Bytes that are not UTF-8, which in a drawing are the dots of an older encoding.
            char::REPLACEMENT_CHARACTER => Meaning::Empty,
            '□' | '■' | '◻' | '◼' | '▢' | '☐' | '⬜' | '⬛' | '░' => Meaning::Empty,
            _ => {
                return DOUBTFUL
                    .iter()
                    .position(|&mark| mark == character)
                    .map(|kind| Mark::Doubtful(kind as u8));
            }
        }))
    }

    /// Settles the doubtful marks of an `n` x `n` board from its other `cells`. `first_of` has the place
    /// of the first of each kind.
    pub(super) fn settle(
        &self,
        n: usize,
        cells: &[Mark],
        first_of: [Option<(Place, char)>; 3],
    ) -> Parsed<[Meaning; 3]> {
        let count = |wanted: Mark| cells.iter().filter(|&&mark| mark == wanted).count();
        let queens = count(Mark::Known(Meaning::Queen));
        let has_empty = count(Mark::Known(Meaning::Empty)) + count(Mark::Blank) > 0;
        let alone = first_of.iter().flatten().count() == 1;
        let mut meanings = [Meaning::Empty; 3];
        for (kind, first) in first_of.into_iter().enumerate() {
            let Some((at, written)) = first else { continue };
            let is_ring = DOUBTFUL[kind] == 'o';
            meanings[kind] = match (queens > 0, has_empty) {
                (true, false) if is_ring => Meaning::Empty,
                // Queens and empty squares have their marks, so this is the third kind.
                (true, true) if !is_ring => Meaning::Blocked,
                // No queen will be added, so blocked and empty come to the same.
                (true, _) if self.finished || queens >= n => Meaning::Empty,
                (false, true) if alone && (self.finished || count(Mark::Known(Meaning::Blocked)) > 0) => {
                    Meaning::Queen
                }
                _ => {
                    let message = format!(
                        "'{written}' is a queen in some sources, and a blocked or an empty square in others; say which"
                    );
                    return Err(Problem { at, message, doubtful_mark: Some(DOUBTFUL[kind]) });
                }
            };
        }
        Ok(meanings)
    }
}
