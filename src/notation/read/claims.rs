//! What a file states or shows of its boards, held against them.

use strum::VariantArray;

use super::line::{Content, Line};
use super::marks::Settings;
use super::text::{Parsed, Spot, quoted, refuse};
use super::token::Token;
use super::words::{Sense, unknown_word};
use crate::{Board, Square, Variant, published};

#[derive(Default)]
pub(super) struct Claims<'a> {
    pub boards: u64,
    pub last_size: Option<u32>,
    /// Whether its numbers count from 0 or from 1, once a board has shown that.
    origin: Option<u32>,
    /// The size of the boards to come, and its statement until one has come.
    size: Option<u32>,
    unmet: Option<Token<'a>>,
    /// The least and the greatest size of the boards for which none has been stated.
    unstated: Option<[u32; 2]>,
    pub totals: Vec<(Spot, u128)>,
    /// Whether `...` stands for some boards.
    pub is_abridged: bool,
    /// The first word of a position's prose that is not known.
    pub unknown: Option<&'a str>,
}

fn other_size<T>(at: Spot, stated: u32, n: u32) -> Parsed<T> {
    refuse!(at, "N is given as {stated}, but the board is {n} x {n}")
}

impl<'a> Claims<'a> {
    /// That of the next board.
    pub fn size(&self, settings: &Settings) -> Option<u32> {
        settings.size.or(self.size)
    }

    pub fn hear(&mut self, line: &Line<'a>, settings: &Settings) -> Parsed<()> {
        let words = line.words;
        words.size.map_or(Ok(()), |size| self.hear_size(size))?;
        let total = |total: Token| (total.at(), total.figure().replace(',', "").parse().unwrap_or(u128::MAX));
        self.totals.extend(words.total.map(total));
        if line.content != Content::Prose {
            return Ok(());
        }
        // A log has names such as x86 and v5, which are far off its boards.
        let n = if settings.finished { self.size(settings).or(self.last_size).unwrap_or(8) } else { 99 };
        let mut pieces = line.text.split(|c: char| !c.is_alphanumeric());
        let is_square = |name: &&str| Square::from_algebraic(name.trim_start_matches('Q'), n).is_ok();
        if let Some(square) = pieces.clone().find(is_square) {
            let advice = "give squares a line of their own, after queens: or blocked:";
            refuse!(Spot::of(square), "{square:?} may be a square, so its line is no title; {advice}");
        }
        let is_value = line.lone_number().is_some() && line.text.contains([':', '=']);
        let is_dated = !is_value && pieces.any(|piece| matches!(piece.parse::<u32>(), Ok(1901..2100)));
        let [queens, lines, blocked] =
            [Sense::Queen, Sense::Line, Sense::Blocked].map(|sense| words.have(&[sense]));
        self.unknown =
            self.unknown.or(words.unknown.map(|word| word.text)).or((queens && blocked).then_some(line.text));
        let is_label = !words.are_known() && line.text.ends_with([':', '=']);
        let is_title = queens || words.are_known() || words.have(&[Sense::Board, Sense::Title]);
        let is_rule = lines || blocked && !is_title || words.have(&[Sense::Constraint]);
        match words.unexplained.filter(|_| !is_dated || queens || blocked) {
            Some(word) if queens && lines || !settings.finished => {
                refuse!(word.at(), "{} may be part of the board, but is no square", quoted(word.text))
            }
            _ if settings.finished => Ok(()),
            _ if is_label || is_rule => unknown_word(line.text),
            _ => Ok(()),
        }
    }

    pub fn hear_size(&mut self, size: Token<'a>) -> Parsed<()> {
        let (at, stated) = (size.at(), size.value as u32);
        if let Some(sizes) = self.unstated.take() {
            // This file states it after its boards.
            return sizes.into_iter().find(|&n| n != stated).map_or(Ok(()), |n| other_size(at, stated, n));
        }
        match self.size.replace(stated) {
            Some(earlier) if earlier == stated => {}
            Some(earlier) if self.unmet.is_some() => refuse!(at, "N is given as {earlier} and {stated}"),
            // These have no solutions, so they may have no boards.
            _ => self.unmet = Some(size).filter(|size| !matches!(stated, 2 | 3) || size.number().is_some()),
        }
        Ok(())
    }

    /// The origin of the numbers `at` that place, which may be `shown` by them.
    pub fn origin(&mut self, at: Spot, shown: Option<u32>) -> Parsed<Option<u32>> {
        if let Some((earlier, own)) = self.origin.zip(shown).filter(|(earlier, own)| earlier != own) {
            refuse!(at, "this board counts from {own}, but an earlier one counts from {earlier}");
        }
        self.origin = self.origin.or(shown);
        Ok(self.origin)
    }

    /// Gives `board`, if it is as the file and the caller have said.
    pub fn accept(&mut self, at: Spot, board: Board, settings: &Settings) -> Parsed<Board> {
        let n = board.n();
        // A number alone before boards of another size is their total.
        if let Some(total) =
            self.unmet.filter(|size| size.number().is_some_and(|size| size as u32 != n) && settings.finished)
        {
            self.totals.push((total.at(), total.value as u128));
            self.size = None;
        }
        if let Some(size) = [settings.size, self.size].into_iter().flatten().find(|&size| size != n) {
            return other_size(at, size, n);
        }
        let [least, most] = self.unstated.map_or([n; 2], |[least, most]| [least.min(n), most.max(n)]);
        if least == 1 && most > 1 {
            refuse!(at, "a square beside a larger board could be part of it, or a board; state each N");
        }
        (self.unstated, self.unmet) = (self.size.is_none().then_some([least, most]), None);
        (self.boards, self.last_size) = (self.boards + 1, Some(n));
        Ok(board)
    }

    /// Refuses a last size that no board has met.
    pub fn close(&self) -> Parsed<()> {
        match (self.unmet, self.last_size) {
            (Some(size), Some(n)) => other_size(size.at(), size.value as u32, n),
            (Some(size), _) if size.number().is_some() => refuse!(size.at(), "a number alone is no board"),
            _ => Ok(()),
        }
    }

    /// Whether `total` counts solutions of which the file shows only some, as many programs print them.
    pub fn is_excerpt(&self, total: u128) -> bool {
        let (shown, n) = (u128::from(self.boards), self.last_size.unwrap_or(0));
        let known = |&variant: &Variant| [published::solutions(variant, n), published::unique(variant, n)];
        let is_known = Variant::VARIANTS.iter().flat_map(known).flatten().any(|known| known.value == total);
        total > shown && (self.is_abridged || is_known && shown <= 3.max(total / 2))
    }
}
