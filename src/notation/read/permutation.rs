//! Permutations: each row's column.

use super::{
    Parsed, Reader,
    lines::Line,
    token::{Kind, Token, is_digits},
};
use crate::{Board, Square};

pub(super) const PAIRS: &str =
    "pairs of numbers are not read, since sources differ on their order and origin; name squares as in a1";

/// The `columns` count from 0 if any is 0, and otherwise from 1.
pub(super) fn board(reader: &Reader, columns: &[Token]) -> Parsed<Board> {
    let mut board = reader.empty_board(columns[0].at, columns.len())?;
    let (n, base) = (board.n(), u32::from(columns.iter().all(|column| column.number() != Some(0))));
    for (row, column) in (0..).zip(columns) {
        if column.number().is_none_or(|number| board.add_queen(Square::new(row, number - base)).is_err()) {
            let text = column
                .number()
                .filter(|&number| number < u32::MAX)
                .map_or("this".to_owned(), |number| format!("\"{number}\""));
            let last = n - 1 + base;
            return column.at.problem(format!(
                "{text} is no column: a line of {n} numbers gives each row's column, from {base} to {last}"
            ));
        }
    }
    Ok(board)
}

/// The digits of `word`, if they could be the columns of a board and not its squares, as in `2413`.
pub(super) fn run_together(line: &Line, word: &str) -> Option<Vec<Token>> {
    let greatest = word.bytes().max().filter(|_| (4..=10).contains(&word.len()) && is_digits(word))? - b'0';
    let digit = |(at, digit): (usize, u8)| Token {
        at: line.place(&word[at..]),
        kind: Kind::Number { value: u32::from(digit - b'0'), digits: 1, is_drawn: false },
    };
    (2..=word.len()).contains(&greatest.into()).then(|| word.bytes().enumerate().map(digit).collect())
}

/// Refuses `0,2 1,0 2,3`.
pub(super) fn refuse_pairs(line: &Line, text: &str) -> Parsed<()> {
    let mut items =
        text.split(|c: char| c.is_whitespace() || c == ';' || c == '|').filter(|item| !item.is_empty());
    let is_pair = |item: &str| {
        item.trim_end_matches(',').split_once(',').is_some_and(|(a, b)| is_digits(a) && is_digits(b))
    };
    if items.clone().nth(1).is_some() && items.all(is_pair) {
        return line.problem(
            text.trim_start(),
            format!("this could be one permutation, or a pair for each queen; {PAIRS}"),
        );
    }
    Ok(())
}
