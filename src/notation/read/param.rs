//! The `.param` files of CSPLib's problems 79 and 80, which hold one position.

use super::{Parsed, Place, Reader, decode::LINE_ENDS, quoted};
use crate::{Board, Square};

/// A few diagonals block many squares, so the text does not bound the memory.
const LARGEST: u32 = 1000;
const LISTS: [&str; 3] = ["blocks", "init", "diags"];

/// Whether `text` has a `letting`, or sets `n` and one of the lists of pairs.
pub(super) fn is_param(text: &str) -> bool {
    let value = |name: &'static str| {
        let after_name = text.split(LINE_ENDS).filter_map(move |line| line.trim_start().strip_prefix(name));
        after_name.filter_map(|rest| rest.trim_start().strip_prefix('=').or_else(|| rest.strip_prefix(" be")))
    };
    let is_of_pairs =
        |value: &str| value.split(']').next().is_some_and(|first| first.matches(',').count() <= 1);
    value("letting n").next().is_some()
        || value("n").next().is_some() && LISTS.into_iter().flat_map(value).any(is_of_pairs)
}

struct Words<'a> {
    whole: &'a str,
    rest: &'a str,
}

impl<'a> Words<'a> {
    /// The next word or sign, past any comment; empty at the end.
    fn peek(&mut self) -> (Place, &'a str) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(['$', '%']) || self.rest.starts_with("language ") {
            self.rest = self.rest.trim_start_matches(|c| !LINE_ENDS.contains(&c)).trim_start();
        }
        let length = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.rest.len());
        (
            Place((self.whole.len() - self.rest.len()) as u32),
            &self.rest[..self.rest.ceil_char_boundary(length.max(1))],
        )
    }

    fn takes(&mut self, word: &str) -> bool {
        let is_next = self.peek().1 == word;
        self.rest = &self.rest[if is_next { word.len() } else { 0 }..];
        is_next
    }

    fn lacks<T>(&mut self, wanted: &str) -> Parsed<T> {
        let (at, found) = self.peek();
        let found = if found.is_empty() { "the end".to_owned() } else { quoted(found) };
        at.problem(format!("a CSPLib file needs {wanted} here, not {found}"))
    }

    fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.takes(sign) { Ok(()) } else { self.lacks(sign) }
    }

    fn number(&mut self) -> Parsed<u32> {
        let word = self.peek().1;
        let number = word.parse().or_else(|_| self.lacks("a number"))?;
        self.expect(word).map(|()| number)
    }

    fn pairs(&mut self) -> Parsed<Vec<(Place, [u32; 2])>> {
        let mut pairs = Vec::new();
        self.expect("[")?;
        while !self.takes("]") {
            let at = self.peek().0;
            let first = self.expect("[").and_then(|()| self.number())?;
            let second = self.expect(",").and_then(|()| self.number())?;
            self.expect("]")?;
            self.takes(",");
            pairs.push((at, [first, second]));
        }
        Ok(pairs)
    }
}

pub(super) fn board(reader: &Reader, text: &str) -> Parsed<Board> {
    let mut words = Words { whole: text, rest: text };
    let (mut size, mut diagonals, mut lists) = (None, None, [const { None }; LISTS.len()]);
    while !words.peek().1.is_empty() {
        words.takes("letting");
        let (at, name) = words.peek();
        let list = LISTS.iter().position(|&known| known == name);
        if list.is_none() && name != "n" && name != "numdiags" {
            return words.lacks("n, blocks, init, diags or numdiags");
        }
        words.takes(name);
        if !words.takes("be") {
            words.expect("=")?;
        }
        let was_set = match list {
            Some(list) => lists[list].replace(words.pairs()?).is_some(),
            None => {
                if name == "n" { &mut size } else { &mut diagonals }.replace((at, words.number()?)).is_some()
            }
        };
        if was_set {
            return at.problem(format!("{name} is set twice"));
        }
        words.takes(";");
    }
    let Some((at, n)) = size else { return words.lacks("n") };
    if n > LARGEST {
        return at.problem(format!("a CSPLib file has at most {LARGEST} rows here, not {n}"));
    }
    let (mut board, [blocks, init, mut diags]) =
        (reader.empty_board(at, n as usize)?, lists.map(Option::unwrap_or_default));
    if let Some((at, stated)) = diagonals.filter(|&(_, stated)| stated as usize != diags.len()) {
        return at.problem(format!("numdiags is {stated}, but diags has {}", diags.len()));
    }
    let square = |(at, [row, column]): (Place, [u32; 2]), base: u32| match [row, column]
        .map(|line| line.wrapping_sub(base))
    {
        [row, column] if row < n && column < n => Ok((Square::new(row, column), at)),
        _ => at.problem(format!(
            "[{row}, {column}] is off the {n} x {n} board, whose lines count from {base} here"
        )),
    };
    let mut blocked = blocks.into_iter().map(|pair| square(pair, 1)).collect::<Parsed<Vec<_>>>()?;
    diags.sort_unstable_by_key(|&(_, diagonal)| diagonal);
    diags.dedup_by_key(|&mut (_, diagonal)| diagonal);
    for (at, [k, rises]) in diags {
        if rises > 1 || k >= (2 * n).saturating_sub(1) {
            return at.problem(format!("[{k}, {rises}] is no diagonal of the {n} x {n} board"));
        }
        let column = |row: u32| if rises == 1 { k.checked_sub(row) } else { (row + n - 1).checked_sub(k) };
        blocked.extend(
            (0..n).filter_map(|row| Some((Square::new(row, column(row).filter(|&column| column < n)?), at))),
        );
    }
    let mut queens = init.into_iter().map(|pair| square(pair, 0)).collect::<Parsed<Vec<_>>>()?;
    // In order, each is added in constant time.
    blocked.sort_unstable();
    queens.sort_unstable();
    blocked
        .into_iter()
        .try_for_each(|(square, at)| board.block(square).or_else(|error| at.problem(error)))?;
    queens
        .into_iter()
        .try_for_each(|(square, at)| board.add_queen(square).or_else(|error| at.problem(error)))?;
    Ok(board)
}
