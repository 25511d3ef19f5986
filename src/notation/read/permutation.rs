//! Permutations: each row's column.

use super::claims::Claims;
use super::line::{Cursor, Line};
use super::text::{Parsed, is_digits, quoted, refuse};
use super::token::{Kind, Token};
use super::words::{Sense, is_permutation};
use crate::{Board, Square};

pub(super) fn values<'t>(columns: &'t [Token]) -> impl Iterator<Item = i32> + 't {
    columns.iter().map(|column| column.value)
}

/// The digits of a lone `number`, if they could be the columns of a board, as in `2413`.
pub(super) fn run_together<'a>(number: &Token<'a>) -> Option<Vec<Token<'a>>> {
    let text = number.text.trim_end_matches('.');
    let greatest = text.bytes().max().filter(|_| (4..=10).contains(&text.len()) && is_digits(text))? - b'0';
    let digit =
        |at: usize| Token { text: &text[at..=at], value: (text.as_bytes()[at] - b'0').into(), ..*number };
    (2..=text.len()).contains(&greatest.into()).then(|| (0..text.len()).map(digit).collect())
}

/// Whether the numbers that head `first` and the next `lines` count up, and are not those boards' columns.
pub(super) fn is_numbered(first: &[Token], lines: Cursor) -> bool {
    if !(0..=1).contains(&first[0].value) || first.len() < 4 || is_permutation(values(first)) {
        return false;
    }
    let later: Vec<Line> = lines.rows_ahead().take(2).collect();
    let rows = || [first].into_iter().chain(later.iter().map(Line::items));
    let is_label = |(label, row): (i32, &[Token])| row[0].value == label && !is_permutation(values(row));
    let has_board = rows().any(|row| is_permutation(values(&row[1..])));
    !later.is_empty() && has_board && (first[0].value..).zip(rows()).all(is_label)
}

/// The numbers from `first` on, each of which has a line of its own, up to a gap that is not usual.
pub(super) fn column<'a>(first: &Line<'a>, lines: &mut Cursor<'a>) -> Parsed<Vec<Token<'a>>> {
    let (mut columns, mut usual_gap) = (first.items().to_vec(), None);
    if first.index > Some(1) {
        refuse!(first.at(), "rows that are numbered must count up from 0 or 1");
    }
    while let Some(line) = lines.next_if(|line| {
        let is_next = line.index == first.index.map(|first| first + columns.len() as i32);
        let is_number = line.is_plain_row() && line.lone_number().is_some();
        is_next && is_number && line.gap <= *usual_gap.get_or_insert(line.gap)
    })? {
        columns.extend(line.items());
        lines.settings.empty_board(line.at(), columns.len())?;
    }
    Ok(columns)
}

/// Adds the lines onto which `columns` are wrapped, if they or the stated `size` show that they are.
pub(super) fn unwrap<'a>(columns: &mut Vec<Token<'a>>, lines: &mut Cursor<'a>, size: Option<u32>) {
    let (mut after, own, mut most) = (*lines, columns.len(), values(columns).fold(0, i32::max) as u32);
    let mut has_zero = values(columns).any(|value| value == 0);
    while columns.len()
        < (size.unwrap_or(most + u32::from(has_zero)) as usize).min(after.settings.most_rows())
        && let Ok(Some(line)) = after.next_if(|line| line.is_plain_row())
    {
        most = values(line.items()).fold(most as i32, i32::max) as u32;
        has_zero |= values(line.items()).any(|value| value == 0);
        columns.extend(line.items());
    }
    let is_whole = || size.map_or_else(|| is_permutation(values(columns)), |n| columns.len() == n as usize);
    if columns.len() > own && is_whole() { *lines = after } else { columns.truncate(own) }
}

/// Refuses the `columns` of `line` if they make sense in another way than as one permutation.
pub(super) fn refuse_doubt(line: &Line, columns: &[Token], lines: Cursor, claims: &Claims) -> Parsed<()> {
    let (n, head) = (columns.len(), columns[0].value as usize);
    let name =
        |line: &Line| line.words.have(&[Sense::Line]).then(|| line.text.to_lowercase().contains("row"));
    let is_other_half = |own: bool| lines.rows_ahead().next().is_some_and(|next| name(&next) == Some(!own));
    let is_half = |first: usize| is_permutation(values(columns).skip(first).step_by(2));
    let may_be_pairs = n >= 8 && n.is_multiple_of(2) && values(columns).all(|value| value as usize <= n / 2);
    let read = |columns| board(columns, lines, &mut Claims::default());
    let solves = |columns| read(columns).is_ok_and(|board| board.check().is_solution());
    let may_be_headed = n > 4 && (head == n - 1 || head as u64 <= claims.boards + 1);
    let other = match () {
        () if name(line).is_some_and(is_other_half) => "one half of pairs that go on in the next line",
        () if claims.size(lines.settings).or(claims.last_size) == Some(n as u32) => return Ok(()),
        () if may_be_pairs && (0..2).any(is_half) => "a pair for each queen; put each pair in brackets",
        () if !may_be_headed || !solves(&columns[1..]) || solves(columns) => return Ok(()),
        () if head == n - 1 => "the size and then the columns; write N = before a size",
        () => "a line's number and then the columns; write a colon after a line's number",
    };
    refuse!(columns[0].at(), "these {n} numbers could be one permutation, or {other}")
}

/// A row with -1 has no queen.
pub(super) fn board(columns: &[Token], lines: Cursor, claims: &mut Claims) -> Parsed<Board> {
    let (at, settings) = (columns[0].at(), lines.settings);
    let mut board = settings.empty_board(at, columns.len())?;
    let (n, has) = (board.n() as i32, |wanted: i32| values(columns).any(|value| value == wanted));
    let shown = if has(0) { Some(0) } else { has(n).then_some(1) };
    // Programs that mark an open row by -1 do so because 0 is a column.
    let origin = claims.origin(at, shown)?.unwrap_or((!has(-1)).into()) as i32;
    let mut zeros = columns.iter().filter(|column| column.number() == Some(0) && !settings.finished);
    if let Some(zero) = zeros.nth(1) {
        refuse!(zero.at(), "0 is the first column, and has a queen already; write -1 for an open row");
    }
    for (row, column) in (0..).zip(columns).filter(|(_, column)| column.value != -1) {
        let square = Square::new(row, column.value.wrapping_sub(origin) as u32);
        if column.kind != Kind::Number || board.add_queen(square).is_err() {
            let rule = format!("{n} numbers give each row's column, from {origin} to {}", n - 1 + origin);
            refuse!(column.at(), "{} is no column: {rule}", quoted(column.text));
        }
    }
    Ok(board)
}
