//! Parts a statement into its label and its cells.

use super::structure::Statement;
use super::text::is_digits;
use super::token::{Kind::*, Token};
use super::words::{Sense, Words, has_word, is_permutation};

/// Puts the label of `statement` first, and gives its length. What follows may be data.
pub(super) fn part(Statement { tokens, list, .. }: &mut Statement) -> usize {
    // A file has three letters only from N = 703, so on a shorter line `Board1` is a word.
    let is_short_line = tokens.len() < 703;
    for token in tokens.iter_mut().filter(|token| token.kind == Square && is_short_line) {
        if token.text.trim_start_matches(['Q', 'q']).bytes().filter(u8::is_ascii_alphabetic).count() > 2 {
            token.kind = if token.width > 0 { Marks } else { Word };
        }
    }
    if let Some((start, values)) = named_values(tokens).filter(|named| named.0 <= list.unwrap_or(usize::MAX))
    {
        tokens.splice(start.., values);
        *list = Some(start);
    } else if let Some(first) = tokens.iter().position(|token| token.kind == Atom) {
        *list = list.filter(|&list| list == first);
        // A solver prints its other atoms among them.
        let is_cell = |token: &Token| ![Term, Size].contains(&token.kind);
        tokens[first..].sort_by_key(is_cell);
        return first + tokens[first..].iter().take_while(|token| !is_cell(token)).count();
    }
    let is_label = |token: &Token| !token.is_data() && token.kind != Separator;
    let start = list.unwrap_or_else(|| tokens.iter().rposition(is_label).map_or(0, |last| last + 1));
    let (None, [first, rest @ ..]) = (list, &tokens[start..]) else { return start };
    // But NumPy writes `1. 3. 0. 2.`, and in a drawing a bullet is a square.
    let has_point = |token: &Token| token.kind == Number && token.text.contains('.');
    let is_numbered =
        has_point(first) && first.text.ends_with('.') && rest.first().is_some_and(|next| !has_point(next));
    let is_bullet = ["-", "*", "•"].contains(&first.text) || is_hashed(first);
    let is_undrawn = rest.iter().all(|token| token.kind != Marks)
        && rest.iter().any(|token| token.is_data() && token.width == 0);
    start + usize::from(is_numbered || is_bullet && is_undrawn && rest.len() >= 3)
}

/// Whether it is such as `#1`.
pub(super) fn is_hashed(token: &Token) -> bool {
    token.text.strip_prefix('#').is_some_and(is_digits)
}

/// The name before the number that `token` ends with, and that number.
pub(super) fn index_of<'a>(token: &Token<'a>) -> Option<(&'a str, i32)> {
    let text = token.text.trim_end_matches(['.', ')', ']']);
    let name = text.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((name, text[name.len()..].parse().ok().filter(|_| token.kind != Size)?))
}

/// Where `r_0=2, r_1=4, ...` or `0: 2, 1: 4, ...` begins at the end of `tokens`, and its values in order.
fn named_values<'a>(tokens: &[Token<'a>]) -> Option<(usize, Vec<Token<'a>>)> {
    let mut rest = tokens.iter().enumerate().rev().filter(|(_, token)| token.kind != Separator);
    let (mut values, mut start, mut stem) = (Vec::new(), 0, None);
    while let (Some((_, value)), Some((_, sign)), Some((at, name))) = (rest.next(), rest.next(), rest.next())
        && (value.kind, sign.kind) == (Number, Assign)
        && let Some((_, index)) = index_of(name).filter(|&(name, _)| *stem.get_or_insert(name) == name)
    {
        values.push((index, *value));
        start = at;
    }
    values.sort_by_key(|&(index, _)| index);
    let is_whole = values.len() >= 3 && is_permutation(values.iter().map(|&(index, _)| index));
    is_whole.then(|| (start, values.into_iter().map(|(_, value)| value).collect()))
}

/// `tokens` without their separators, and with a blank cell for each empty field.
pub(super) fn cells_of<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let strength = |token: &Token| match token.text {
        _ if token.kind != Separator => 0,
        "\t" => 1,
        text => 2 + u8::from("|│┃║".contains(text)),
    };
    let strongest = tokens.iter().map(strength).max().unwrap_or(0).max(1);
    let is_framed = strongest == 3 && [Separator, Number].contains(&tokens[0].kind);
    let blank = |beside: &Token<'a>| Token { kind: Blank, width: 1, ..*beside };
    let (mut cells, mut is_empty, mut fields) = (Vec::new(), !is_framed, 1);
    for token in tokens.iter().filter(|token| [0, strongest].contains(&strength(token))) {
        let was_empty = std::mem::replace(&mut is_empty, token.kind == Separator);
        cells.extend(if is_empty { was_empty.then(|| blank(token)) } else { Some(*token) });
        fields += usize::from(is_empty);
    }
    cells.extend(tokens.last().filter(|_| is_empty && !is_framed).map(blank));
    // Cells that share a field show that the separators are only a frame or an indent.
    let is_crowded = cells.len() > fields;
    cells.retain(|cell| !is_crowded || cell.kind != Blank);
    cells
}

/// Whether `label` introduces the `items` as data. It does in "Solution 3: 2413", but not in "Nodes: 2413".
pub(super) fn introduces(label: &[Token], words: &Words, items: &[Token], is_log: bool) -> bool {
    let (Some(last), Some(first)) = (label.last(), items.first()) else { return label.is_empty() };
    let is_known = words.are_known();
    let is_signed = last.kind == Assign || last.is_data() || is_hashed(last);
    let is_name = is_known && label.iter().all(|token| token.kind == Word && has_word(token.text));
    let is_indexed = label.iter().rev().nth(1).and_then(index_of).is_some();
    let names_row = words.have(&[Sense::Line, Sense::Queen]) || label.len() == 2 && !has_word(label[0].text);
    let names_board = is_known && (is_indexed || words.have(&[Sense::Board, Sense::Queen]));

    match (first.kind, items.len()) {
        (Atom, _) => is_name || is_signed || label.iter().all(|token| token.kind != Word),
        (Square, _) if is_log && items.len() < 3 && !words.name_squares() => false,
        (Square, _) => is_name || is_signed,
        (Fen, _) => is_signed || is_name && first.text.len() > 5,
        (Number, 1) => is_signed && (is_indexed && names_row || names_board && first.text.len() >= 4),
        (Number, 2) => is_signed && is_known,
        (Number, _) => is_signed || is_name && items[1].kind == Number,
        (_, cells) => is_signed && cells.max(first.width.into()) >= 3 && (is_known || first.text != "..."),
    }
}
