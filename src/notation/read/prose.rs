//! What may be passed over: decoration, and words that hold no run of numbers, squares or marks.

use super::{
    Meaning, Reader, fen,
    marks::Mark,
    squares,
    token::{BARS, is_decimal, words},
};
use crate::board::file_name;

const NUMBERS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
];

/// Whether `text` may hold a board or a row, even one with a slip in it.
pub(super) fn holds_run(reader: &Reader, text: &str) -> bool {
    let pieces = words(text).flat_map(|word| word.split(['[', ']', '(', ')', '{', '}', '=']));
    let (mut side_by_side, mut data, mut others, mut greatest) = (0, 0, 0, 0);
    let mut before = [""; 2];
    for piece in pieces.filter(|piece| !piece.is_empty()) {
        let bare = piece.trim_end_matches(['.', ':', '!', '?', '>']).trim_start_matches(['-', '<']);
        let spelt = || NUMBERS.iter().position(|name| name.eq_ignore_ascii_case(bare));
        let number = bare.parse().ok().or_else(spelt).or_else(|| is_decimal(piece).then_some(0));
        let marks = || piece.chars().map(|c| reader.mark_of(c));
        let is_drawn = number.is_none() && marks().all(|mark| mark.is_some());
        let has = |meaning| marks().any(|mark| mark == Some(Mark::Known(meaning)));
        if is_drawn && marks().count() >= 4 && !piece.contains(char::is_numeric) && has(Meaning::Queen)
            || fen::has_queens(bare)
            || joins_columns(bare)
        {
            return true;
        }
        let is_times = |piece| ["x", "X", "×"].contains(&piece);
        let [second_last, last] = before;
        before = [last, piece];
        if is_times(piece) && last.parse::<u32>().is_ok() {
            // It may be no mark, but part of a size such as "8 x 8".
        } else if is_times(last) && piece.parse::<u32>().is_ok() && piece == second_last && data > 0 {
            (side_by_side, data) = (0, data - 1);
        } else if number.is_some() || squares::is_short_square(bare) {
            (side_by_side, data, greatest) = (side_by_side + 1, data + 1, greatest.max(number.unwrap_or(0)));
        } else if is_drawn && marks().count() == 1 {
            side_by_side += 1;
        } else {
            (side_by_side, others) = (0, others + usize::from(has_word(piece)));
        }
        if side_by_side == 3 {
            return true;
        }
    }
    // A row of a spreadsheet has few words but many cells.
    let cells =
        || text.split([',', ';', '\t', '|']).map(str::trim).filter(|cell| cell.chars().nth(1).is_none());
    let is_queen = |cell: &str| {
        cell.starts_with(|c: char| !c.is_numeric() && reader.mark_of(c) == Some(Mark::Known(Meaning::Queen)))
    };
    if cells().nth(3).is_some() && cells().any(is_queen) {
        return true;
    }
    // Numbers that are apart count too, if they far outnumber the words or could all be columns.
    data >= 3 && data > 2 * others || data >= 4 && greatest <= data
}

/// Whether `word` has the columns of a board in it, as `2-4-1-3`, `a1b2c3d4` and `2413` do.
fn joins_columns(word: &str) -> bool {
    const YEARS: [&str; 2] = ["2013", "2031"];
    let numbers = || word.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let count = numbers().count();
    // Times have leading zeros.
    let is_column = |digits: &str| {
        (digits == "0" || !digits.starts_with('0'))
            && digits.parse().is_ok_and(|number: usize| number <= count)
    };
    let has_digits_from =
        |first: u8| (first..).take(word.len()).all(|digit| word.as_bytes().contains(&digit));
    count >= 4 && numbers().all(is_column)
        || (4..=10).contains(&word.len())
            && !YEARS.contains(&word)
            && (has_digits_from(b'0') || has_digits_from(b'1'))
}

/// Whether `text` has a run of letters that no board would.
pub(super) fn has_word(text: &str) -> bool {
    let is_word = |run: &str| {
        let unlike_marks = run.chars().filter(|c| !"qxoQXO".contains(*c)).count();
        unlike_marks >= 2 && (run.chars().count() >= 3 || !run.is_ascii()) || ["No", "Nr"].contains(&run)
    };
    text.split(|c: char| !c.is_alphabetic()).any(is_word)
}

/// Whether `line` is part of a frame. Lines of dashes alone may be empty rows, and are left to the grid.
pub(super) fn is_frame(line: &str) -> bool {
    let is_drawn =
        |c: char| ('\u{2500}'..='\u{257f}').contains(&c) && !BARS.contains(&c) || c == '=' || c == '~';
    let is_plain = |c: char| c.is_whitespace() || "+-_:".contains(c) || BARS.contains(&c);
    let is_ruled = || {
        let has_corners = line.trim().starts_with('+')
            || line.contains("-+-")
            || line.contains("-|-")
            || line.contains("- | -");
        has_corners && line.contains("--") || line.contains(":-") || line.contains("-:")
    };
    line.chars().all(|c| is_drawn(c) || is_plain(c)) && (line.contains(is_drawn) || is_ruled())
}

/// Whether `line` is `a b c ...`, or that backwards or run together.
pub(super) fn is_file_labels(line: &str) -> bool {
    fn count_up<'a>(labels: impl DoubleEndedIterator<Item = &'a str> + Clone) -> bool {
        let is_named = |(column, label): (u32, &str)| label.eq_ignore_ascii_case(&file_name(column));
        (0..).zip(labels.clone()).all(is_named) || (0..).zip(labels.rev()).all(is_named)
    }
    words(line).next().is_some_and(|first| first.bytes().all(|byte| byte.is_ascii_alphabetic()))
        && (count_up(words(line)) || count_up(line.trim().split_inclusive(|_| true)))
}

/// Whether `line` is just `8 x 8`.
pub(super) fn states_size(line: &str) -> bool {
    let sides =
        line.trim_matches(|c: char| c.is_whitespace() || "#,;\":".contains(c)).split_once(['x', 'X', '×']);
    sides.is_some_and(|(left, right)| {
        left.trim() == right.trim() && left.trim().parse::<u32>().is_ok_and(|n| n > 1)
    })
}
