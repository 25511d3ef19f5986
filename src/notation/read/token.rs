//! A line as marks and numbers: a row of a drawing, or a permutation.

use super::{Meaning, Parsed, Place, Reader, lines::Line, marks::Mark, prose::has_word};

pub(super) const BARS: [char; 4] = ['|', '│', '┃', '║'];
const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];
/// A wider drawing would pass the limit on the input.
const WIDEST_DRAWING: usize = super::MAX_INPUT_BYTES.isqrt();

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub at: Place,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Mark(Mark, char),
    /// A column, a label, or squares that are written as digits, if it `is_drawn`. The value saturates.
    Number {
        value: u32,
        digits: u8,
        is_drawn: bool,
    },
}

impl Token {
    pub fn number(&self) -> Option<u32> {
        match self.kind {
            Kind::Number { value, .. } => Some(value),
            Kind::Mark(..) => None,
        }
    }

    /// The squares that it stands for; `None` for a number that is not made of marks.
    pub fn squares(&self) -> Option<usize> {
        match self.kind {
            Kind::Number { digits, is_drawn, .. } => is_drawn.then_some(digits.into()),
            Kind::Mark(..) => Some(1),
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.kind, Kind::Mark(Mark::Blank, _))
    }

    /// Its character, if a line of only such could be a rule or a gap as well as an empty row.
    pub fn filler(&self) -> Option<char> {
        match self.kind {
            Kind::Mark(Mark::Blank | Mark::Known(Meaning::Empty), filler @ (' ' | '-' | '_')) => Some(filler),
            _ => None,
        }
    }
}

pub(super) fn trim_blanks(tokens: &[Token]) -> &[Token] {
    let start = tokens.iter().position(|token| !token.is_blank()).unwrap_or(0);
    &tokens[start..tokens.iter().rposition(|token| !token.is_blank()).map_or(0, |last| last + 1)]
}

/// The pieces of `line` between separators of any kind.
pub(super) fn words(line: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    let separates =
        |c: char| c.is_whitespace() || c == ',' || c == ';' || BARS.contains(&c) || QUOTES.contains(&c);
    line.split(separates).filter(|word| !word.is_empty())
}

/// Splits off the digits that `text` starts with, or else its first character.
pub(super) fn first_piece(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    Some(text.split_at(digits.max(text.chars().next()?.len_utf8())))
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// What follows an index such as R's `[1]` at the start of `line`, if that is a number or a square.
pub(super) fn after_index(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix(['[', '('])?.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix([']', ')'])
        .filter(|rest| rest.starts_with(' ') && rest.trim_start().starts_with(char::is_alphanumeric))
}

/// Whether squares are drawn as `[Q][ ][ ]`.
pub(super) fn has_boxed_cells(line: &str) -> bool {
    let is_box =
        |(inside, after): (&str, &str)| inside.trim().chars().nth(1).is_none() && !after.contains(',');
    line.matches('[').nth(1).is_some()
        && line.split('[').skip(1).all(|rest| rest.split_once(']').is_some_and(is_box))
}

/// NumPy and spreadsheets write 1 as `1.`, `1.0` or `1.000e+00`. But `10.` is three squares.
fn without_decimals(word: &str) -> &str {
    let plain = word.strip_suffix("e+00").or_else(|| word.strip_suffix("E+00")).unwrap_or(word);
    let (whole, zeros) = plain.split_once('.').unwrap_or((plain, "0"));
    let may_be_squares = zeros.is_empty() && whole.len() > 1 && whole.bytes().all(|digit| digit <= b'1');
    if is_digits(whole) && !may_be_squares && zeros.bytes().all(|byte| byte == b'0') { whole } else { word }
}

/// Whether `word` is a whole number with a decimal point.
pub(super) fn is_decimal(word: &str) -> bool {
    without_decimals(word) != word
}

/// The tokens of `text`, or else the first piece of it that is none.
pub(super) fn tokens<'a>(reader: &Reader, line: &Line, text: &'a str) -> Parsed<Result<Vec<Token>, &'a str>> {
    let (boxed, barred) = (has_boxed_cells(text), text.contains(BARS));
    let separators: &[char] = match () {
        () if boxed => &[']'],
        () if barred => &BARS,
        () if text.contains([',', ';']) => &[',', ';'],
        () => &['\t'],
    };
    let is_padding = |c: char| c.is_whitespace() || QUOTES.contains(&c) || boxed && c == '[';
    let mut row = Scanner { reader, line, tokens: Vec::new(), filled: 0, marks: 0 };
    let (mut fields, mut crowded) = (0, false);
    for field in text.split(separators) {
        let before = row.tokens.len();
        for word in field.split(is_padding).filter(|word| !word.is_empty()) {
            if let Some(stray) = row.scan(word)? {
                return Ok(Err(stray));
            }
        }
        if row.tokens.len() == before {
            row.push(field, Kind::Mark(Mark::Blank, ' '))?;
        }
        fields += 1;
        crowded |= row.tokens.len() > fields;
    }
    let mut tokens = row.tokens;
    if crowded && !boxed {
        // The separators were only a frame or an indent around the cells.
        tokens.retain(|token| !token.is_blank());
    } else if boxed || barred {
        let framed = boxed || tokens[0].is_blank() || tokens[0].number().is_some();
        tokens.pop_if(|last| framed && last.is_blank());
        if barred && tokens.first().is_some_and(Token::is_blank) {
            tokens.remove(0);
        }
    }
    Ok(Ok(tokens))
}

struct Scanner<'a> {
    reader: &'a Reader,
    line: &'a Line<'a>,
    tokens: Vec<Token>,
    /// How many are no filler, and how many could be squares.
    filled: usize,
    marks: usize,
}

impl Scanner<'_> {
    /// Adds the tokens of `word`, up to the piece of it that is none.
    fn scan<'w>(&mut self, word: &'w str) -> Parsed<Option<&'w str>> {
        const EMPTY: [&str; 5] = ["false", "none", "null", "nan", "empty"];
        /// More digits than a column has.
        const LONG: usize = 10;
        // As NumPy prints a scalar.
        let call = word
            .split_once('(')
            .filter(|(name, _)| ["np.", "numpy.", "int", "float"].iter().any(|kind| name.starts_with(kind)));
        let typed = call.map(|(_, inside)| inside).or_else(|| word.strip_prefix("np."));
        let word = typed.map_or(word, |inside| inside.trim_end_matches([')', '_']));
        let is = |name: &str| name.eq_ignore_ascii_case(word);
        if is("true") || EMPTY.into_iter().any(is) {
            let meaning = if is("true") { Meaning::Queen } else { Meaning::Empty };
            return self.push(word, Kind::Mark(Mark::Known(meaning), '.')).map(|()| None);
        }
        let mut rest = without_decimals(word);
        while let Some((piece, later)) = first_piece(rest) {
            let is_drawn = piece.chars().all(|c| self.reader.mark_of(c).is_some());
            if is_digits(piece) && !(is_drawn && piece.len() >= LONG) {
                let (value, digits) = (piece.parse().unwrap_or(u32::MAX), piece.len().min(LONG + 1) as u8);
                self.push(piece, Kind::Number { value, digits, is_drawn })?;
            } else {
                for (at, c) in piece.char_indices() {
                    let Some(mark) = self.reader.mark_of(c) else {
                        return Ok(Some(if word.starts_with(piece) || has_word(word) {
                            word
                        } else {
                            piece
                        }));
                    };
                    // What a word processor makes of three dots.
                    (0..if c == '…' { 3 } else { 1 })
                        .try_for_each(|_| self.push(&piece[at..], Kind::Mark(mark, c)))?;
                }
            }
            rest = later;
        }
        Ok(None)
    }

    fn push(&mut self, piece: &str, kind: Kind) -> Parsed<()> {
        const LABELS: usize = 2;
        let token = Token { at: self.line.place(piece), kind };
        self.filled += usize::from(token.filler().is_none());
        self.marks += usize::from(token.squares().is_some());
        self.tokens.push(token);
        let is_too_wide_to_draw = self.marks > WIDEST_DRAWING + LABELS;
        if is_too_wide_to_draw || self.filled > self.reader.most_rows() + LABELS {
            let most =
                self.reader.most_rows().min(if is_too_wide_to_draw { WIDEST_DRAWING } else { usize::MAX });
            return token
                .at
                .problem(format!("this row is too wide: a board has at most {most} columns here"));
        }
        Ok(())
    }
}
