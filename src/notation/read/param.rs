//! The `.param` files of CSPLib's problems 79 and 80, which hold one position.

use std::collections::{BTreeMap, BTreeSet};

use super::marks::Settings;
use super::structure::{Statement, Statements};
use super::text::{LINE_ENDS, Parsed, Spot, refuse};
use super::token::{Kind, Token, Tokens};
use crate::{Board, Square};

/// A few diagonals block many squares, so the text does not bound the memory.
const LARGEST: u32 = 1000;
const LISTS: [&str; 3] = ["blocks", "init", "diags"];

/// Whether `text` has a `letting`, or sets one of the lists to numbers.
pub(super) fn is_param(text: &str) -> bool {
    let is_of_pairs = |value: &str| value.split(']').take(1).all(|first| first.matches(',').count() < 2);
    let is_list =
        |value: &str| value.contains('[') && !value.contains(char::is_alphabetic) && is_of_pairs(value);
    let sets = |line: &str| LISTS.iter().any(|name| line.strip_prefix(name).is_some_and(is_list));
    text.split(LINE_ENDS).map(str::trim_start).any(|line| line.starts_with("letting n") || sets(line))
}

pub(super) fn board(settings: &Settings, text: &str) -> Parsed<Board> {
    let mut statements = Statements::new(Tokens { settings, rest: text });
    let (mut size, mut diagonals, mut name, mut pairs, mut listed) = (None, None, "", BTreeMap::new(), 0);
    while let Some(Statement { mut tokens, list, .. }) = statements.next()? {
        let is_comment = |token: &Token| token.text.starts_with(['$', '%']) || token.text == "language";
        tokens.truncate(tokens.iter().position(is_comment).unwrap_or(usize::MAX));
        tokens.retain(|token| token.kind < Kind::Assign && token.text != "letting");
        if tokens.first().is_some_and(|first| LISTS.contains(&first.text)) {
            name = tokens.remove(0).text;
        }
        match tokens[..] {
            [] => {}
            [a, b] if list.is_some() && !name.is_empty() && a.number().and(b.number()).is_some() => {
                listed += usize::from(name == "diags");
                pairs.insert((name, (a.value, b.value)), a.at());
            }
            [n] if n.kind == Kind::Size && size.is_none() => size = Some(n),
            [word, count] if word.text == "numdiags" && diagonals.is_none() => diagonals = Some(count),
            [first, ..] => refuse!(first.at(), "a CSPLib file needs n, blocks, init, diags or numdiags"),
        }
    }
    let Some((at, n @ ..=LARGEST)) = size.map(|size| (size.at(), size.value as u32)) else {
        refuse!(Spot::of(text), "a CSPLib file needs n, of at most {LARGEST}");
    };

    if let Some(stated) = diagonals.filter(|stated| stated.value as usize != listed) {
        refuse!(stated.at(), "numdiags is {}, but diags has {listed}", stated.text);
    }
    let (mut board, n, mut marked) = (settings.empty_board(at, n as usize)?, n as i32, BTreeSet::new());
    for ((name, (a, b)), at) in pairs {
        let origin = i32::from(name == "blocks");
        let mut squares = match name {
            "diags" if b == 1 => (0..n).map(|row| (row, a.saturating_sub(row))).collect(),
            "diags" => (0..n).filter(|_| b == 0).map(|row| (row, (row + n - 1).saturating_sub(a))).collect(),
            _ => vec![(a.saturating_sub(origin), b.saturating_sub(origin))],
        };
        squares.retain(|(row, column)| (0..n).contains(row) && (0..n).contains(column));
        if squares.is_empty() {
            let fault = if name == "diags" { "no diagonal of" } else { "off" };
            refuse!(at, "[{a}, {b}] is {fault} the {n} x {n} board, whose lines count from {origin} here");
        }
        marked.extend(squares.into_iter().map(|square| (square, name == "init", at)));
    }
    // In order, each is added in constant time.
    for ((row, column), is_queen, at) in marked {
        let add = if is_queen { Board::add_queen } else { Board::block };
        add(&mut board, Square::new(row as u32, column as u32)).or_else(|error| refuse!(at, "{error}"))?;
    }
    Ok(board)
}
