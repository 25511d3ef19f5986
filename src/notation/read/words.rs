//! The words that the reader knows, what a label or a line of prose states, and what no prose may hold.

use heck::ToSnakeCase;

use super::text::{Parsed, Spot, quoted, refuse};
use super::token::{Kind::*, Token, has_queen};
use Sense::{Board, Constraint, Title, Unknown};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sense {
    Queen,
    Blocked,
    Board,
    Total,
    Line,
    Title,
    Plain,
    /// It may change a position in a way that is not read.
    Constraint,
    Unknown,
}

const VOCABULARY: [(Sense, &str); 10] = [
    (Sense::Queen, "queen queens q qs given givens placed preplaced fixed initial"),
    (Sense::Blocked, "block blocks blocked forbidden excluded banned hole holes"),
    (Sense::Board, "solution board chessboard grid matrix perm permutation fen position positions pos"),
    (Sense::Total, "solutions boards total"),
    (Sense::Line, "row rows column columns col cols"),
    (Sense::Title, "answer homework puzzle problem exercise example test case page"),
    (Sense::Plain, "a the my of at on in for all there found enter number square squares cell cells"),
    (Sense::Plain, "n list array int chess eight placement none null"),
    (Sense::Constraint, "corner corners centre center diagonal diagonals edge rank"),
    (Sense::Constraint, "obstacles walls mask torus toroidal superqueens"),
];

/// What some words say.
#[derive(Clone, Copy, Default)]
pub(super) struct Words<'a> {
    /// A bit for each.
    senses: u16,
    pub size: Option<Token<'a>>,
    pub total: Option<Token<'a>>,
    /// The first word that is not known, and the first number that nothing explains.
    pub unknown: Option<Token<'a>>,
    pub unexplained: Option<Token<'a>>,
}

impl<'a> Words<'a> {
    pub fn of(tokens: &[Token<'a>]) -> Words<'a> {
        let (mut words, mut last) = (Words::default(), Words::default());
        for (at, &token) in tokens.iter().enumerate().filter(|(_, token)| token.kind != Assign) {
            let own = Words::of_one(&token);
            // "Heap size: 512" and "Total: 30 ms" are not of the boards.
            let is_qualified = !last.are_known() && tokens[at - 1].kind == Word;
            let is_plain = !is_qualified || token.text.starts_with(|c| "nN0123456789".contains(c));
            let is_next_known = || tokens.get(at + 1).is_none_or(|next| Words::of_one(next).are_known());
            let has_unit = || token.text.ends_with(char::is_numeric) && !is_next_known();
            let follows_size = || at >= 2 && tokens[at - 2].kind == Size && words.have(&[Sense::Total]);
            let is_title = [own, last].iter().any(|word| word.have(&[Title, Board]));
            let is_figure = !is_title && token.text.contains(char::is_numeric);
            match token.kind {
                Size if is_plain => words.size = words.size.or(Some(token)),
                Total if is_plain && !has_unit() => words.total = Some(token),
                Number if follows_size() => words.total = Some(token),
                _ => words.unexplained = words.unexplained.or(is_figure.then_some(token)),
            }
            words.unknown = words.unknown.or((!own.are_known()).then_some(token));
            (words.senses, last) = (words.senses | own.senses, own);
        }
        words
    }

    fn of_one(token: &Token) -> Words<'a> {
        let is_name = [Word, Term, Marks, Square, Truth].contains(&token.kind);
        // An index is no part of a name, and neither is the end of `array2d`.
        let name =
            token.text.split(char::is_numeric).find(|name| is_name && name.contains(char::is_alphabetic));
        let is_sign = token.kind == Word && !token.text.contains(char::is_alphanumeric);
        let is_atom = token.kind == Term && token.text.contains('(');
        let name = if is_sign || is_atom { "?".to_owned() } else { name.unwrap_or_default().to_snake_case() };
        let senses = name.split_terminator('_').map(sense_of);
        Words { senses: senses.fold(0, |all, sense| all | 1 << sense as u16), ..Words::default() }
    }

    pub fn have(&self, senses: &[Sense]) -> bool {
        senses.iter().any(|&sense| self.senses >> sense as u16 & 1 == 1)
    }

    /// Whether they say what kind some squares are.
    pub fn name_squares(&self) -> bool {
        self.have(&[Sense::Queen, Sense::Blocked, Board, Sense::Total])
    }

    pub fn are_known(&self) -> bool {
        !self.have(&[Unknown, Constraint])
    }
}

fn sense_of(word: &str) -> Sense {
    let has = |words: &str| words.contains(word) && words.split(' ').any(|known| known == word);
    VOCABULARY.iter().find(|(_, words)| has(words)).map_or(Unknown, |&(sense, _)| sense)
}

pub(super) fn unknown_word<T>(word: &str) -> Parsed<T> {
    let doubt = "may say what these squares or numbers are, and is not known; write queens or blocked";
    refuse!(Spot::of(word), "{} {doubt}", quoted(word))
}

/// Whether `text` has a run of letters that no board would.
pub(super) fn has_word(text: &str) -> bool {
    let is_word = |run: &str| {
        let unlike_marks = run.chars().filter(|c| !"qxoQXO".contains(*c)).count();
        unlike_marks >= 2 && run.len() >= 3 || ["No", "Nr", "no", "ms"].contains(&run)
    };
    text.split(|c: char| !c.is_alphabetic()).any(is_word)
}

/// Whether `tokens` may hold a board or a row, even one with a slip in it.
pub(super) fn holds_run(tokens: &[Token]) -> bool {
    const SPELT: &str = "zero one two three four five six seven eight nine ten";
    // A row of a sheet has few words but many cells.
    let is_sheet = tokens.iter().filter(|token| token.kind == Separator).nth(2).is_some();
    let (mut side_by_side, mut numbers, mut words) = (0, Vec::new(), 0);
    for token in tokens.iter().filter(|token| token.kind < Assign) {
        let spelt = || SPELT.split(' ').position(|name| name.eq_ignore_ascii_case(token.text));
        let is_figure = token.kind == Square || token.text.chars().all(char::is_numeric);
        let number = token.number().or_else(|| Some(spelt()? as i32)).or(is_figure.then_some(-1));
        side_by_side = if number.is_some() || token.width == 1 { side_by_side + 1 } else { 0 };
        let is_word = number.is_none() && token.text.chars().filter(|c| c.is_alphabetic()).nth(1).is_some();
        words += usize::from(is_word && !Words::of_one(token).have(&[Board, Sense::Line]));
        numbers.extend(number);
        let is_drawn = token.kind == Fen || token.kind == Marks && (token.width >= 4 || is_sheet);
        // As `EEQE` is, with a letter for empty squares.
        let mut others = token.text.chars().filter(|&c| c != 'Q');
        let is_drawn = is_drawn
            || token.text.len() >= 4 && others.next().is_some_and(|first| others.all(|c| c == first));
        let is_board = is_drawn && has_queen(token.text) || token.kind == Atom || joins_columns(token.text);
        if side_by_side == 3 || is_board || tokens.len() == 1 && spelt().is_some() {
            return true;
        }
    }
    // As in "Solution 2 2413" and "b d a c".
    let is_letter = |token: &Token| token.text.len() == 1 && token.kind != Assign;
    let digits = |number: &Token| is_permutation(number.text.bytes().map(|digit| i32::from(digit) - 48));
    if matches!(tokens, [.., a, b] if a.kind == Number && b.text.len() >= 4 && digits(b)) {
        return true;
    }
    if tokens.len() >= 4 && words == 0 && tokens.iter().all(is_letter) {
        return true;
    }
    // Numbers that are apart count too, if they far outnumber the words or are a permutation.
    numbers.len() >= 3 && numbers.len() > 2 * words || numbers.len() >= 4 && is_permutation(numbers)
}

/// Whether `numbers` have each of 0 to N - 1, or of 1 to N.
pub(super) fn is_permutation(numbers: impl IntoIterator<Item = i32>) -> bool {
    let mut numbers: Vec<i32> = numbers.into_iter().collect();
    numbers.sort_unstable();
    matches!(numbers[..], [first @ (0 | 1), ..] if (first..).zip(&numbers).all(|(a, &b)| a == b))
}

/// Whether `word` has the columns of a board in it, as `2-4-1-3` and `a1b2c3d4` do.
fn joins_columns(word: &str) -> bool {
    let numbers = || word.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let count = numbers().count();
    // Times have leading zeros.
    let is_plain = |digits: &str| digits == "0" || !digits.starts_with('0');
    count >= 4 && numbers().all(|digits| is_plain(digits) && digits.parse().is_ok_and(|n: usize| n <= count))
}
