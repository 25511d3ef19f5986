//! FEN, with `#` for a blocked square and empty runs of any length.

use super::{
    Parsed, Reader,
    lines::Line,
    marks::QUEEN_GLYPHS,
    prose::holds_run,
    token::{first_piece, is_digits, words},
};
use crate::{Board, Square};

fn is_queen(piece: char) -> bool {
    piece.eq_ignore_ascii_case(&'q') || QUEEN_GLYPHS.contains(&piece)
}

fn is_placement(word: &str) -> bool {
    let fits = |c: char| c.is_ascii_digit() || "/#pnbrkPNBRK".contains(c) || is_queen(c);
    word.contains('/') && !word.starts_with('/') && word.chars().all(fits)
}

/// Whether `word` is FEN's first field, and no date or fraction.
pub(super) fn has_queens(word: &str) -> bool {
    word.matches('/').nth(2).is_some() && is_placement(word) && word.contains(is_queen)
}

/// `None` if `text` is not FEN.
pub(super) fn parse(reader: &Reader, line: &Line, text: &str) -> Parsed<Option<Board>> {
    /// Who moves, castling, en passant, and two counts of moves.
    const LATER_FIELDS: usize = 5;
    let mut words = words(text).skip_while(|word| word.eq_ignore_ascii_case("fen"));
    let Some(field) = words.next().filter(|word| is_placement(word)) else { return Ok(None) };
    let mut words = words.peekable();
    if words.peek().is_some_and(|side| ["w", "b", "W", "B"].contains(side)) {
        (0..LATER_FIELDS).for_each(|_| _ = words.next_if(|word| !word.contains('/')));
    }
    if let Some(more) = words
        .next()
        .map(|word| &text[word.as_ptr().addr() - text.as_ptr().addr()..])
        .filter(|more| holds_run(reader, more))
    {
        return line.problem(more, "more follows this FEN; give each board a line of its own");
    }
    match board(reader, line, field) {
        // A date.
        Err(_) if field.split('/').all(is_digits) && field.matches('/').count() <= 2 => Ok(None),
        board => board.map(Some),
    }
}

fn board(reader: &Reader, line: &Line, field: &str) -> Parsed<Board> {
    let ranks = field.trim_end_matches('/').split('/');
    let mut board = reader.empty_board(line.place(field), ranks.clone().count())?;
    let n = board.n();
    for (row, rank) in (0..).zip(ranks) {
        let (mut column, mut rest) = (0u32, rank);
        while let Some((piece, later)) = first_piece(rest) {
            // A piece beyond the board is reported below, with the rank's length.
            let _ = match piece {
                _ if is_digits(piece) => Ok(()),
                "#" => board.block(Square::new(row, column)),
                _ if piece.starts_with(is_queen) => board.add_queen(Square::new(row, column)),
                _ => return line.problem(piece, format!("'{piece}' is a piece other than a queen")),
            };
            column =
                column.saturating_add(if is_digits(piece) { piece.parse().unwrap_or(u32::MAX) } else { 1 });
            rest = later;
        }
        if column != n {
            return line.problem(
                rank,
                format!("this rank of the FEN has {column} squares, but there are {n} ranks"),
            );
        }
    }
    Ok(board)
}
