//! Sorts one logical line by what it looks like.

use super::{
    Meaning, Parsed, Reader,
    layout::has_boxed_cells,
    lists::{self, is_square},
    marks::Mark,
    problem, quoted,
    token::{BARS, Kind, QUOTES, Token, words},
};
use crate::board::file_name;

pub(super) enum Line<'a> {
    Blank,
    /// Part of a frame, or file labels.
    Border,
    /// Words, such as a title.
    Prose,
    Fen(&'a str),
    Squares(&'a str),
    /// A row of a drawing, or numbers.
    Cells(Vec<Token<'a>>),
}

impl Reader {
    pub(super) fn classify<'a>(&self, line: &'a str) -> Parsed<'a, Line<'a>> {
        if line.trim().is_empty() && !line.contains('\t') {
            return Ok(Line::Blank);
        }
        if is_frame(line) || is_file_labels(line) {
            return Ok(Line::Border);
        }
        if states_size(line) {
            return Ok(Line::Prose);
        }
        let stray = match self.board_line(line) {
            Ok(found) => return Ok(found),
            Err(stray) => stray,
        };
        // As in "Solution 3: 2 4 1 3". A title may have a colon too, as in "Date: 2026-12-25".
        if let Some((label, rest)) = line.rsplit_once([':', '=']).or_else(|| line.split_once(')')) {
            match self.board_line(rest) {
                Ok(Line::Cells(tokens)) if has_word(label) && !looks_like_a_row(&tokens) => {}
                Ok(found) => return Ok(found),
                Err(_) => {}
            }
        }
        // A board with a slip in it must not pass for a title.
        let board_like = words(line).filter(|word| self.board_line(word).is_ok()).count();
        let is_comment = line.trim_start().starts_with("//") || line.trim_start().starts_with("```");
        if is_comment || has_word(line) && (board_like < 4 || 2 * board_like <= words(line).count()) {
            return Ok(Line::Prose);
        }
        let stray =
            words(line).find(|word| !is_square(word)).filter(|_| words(line).any(is_square)).unwrap_or(stray);
        problem(
            stray,
            format!(
                "{} is not part of a board: write Q for a queen, . for an empty square and # for a blocked one",
                quoted(stray)
            ),
        )
    }

    /// The line as part of a board, or else the first piece of it that is none.
    fn board_line<'a>(&self, line: &'a str) -> Result<Line<'a>, &'a str> {
        if let Some(fen) = lists::find_fen(line) {
            return Ok(Line::Fen(fen));
        }
        // "Q1" alone could be either, but no drawing mixes its letters with digits.
        if lists::is_square_list(line) {
            return Ok(Line::Squares(line));
        }
        self.tokens(line).map(Line::Cells)
    }

    fn tokens<'a>(&self, line: &'a str) -> Result<Vec<Token<'a>>, &'a str> {
        let boxed = has_boxed_cells(line);
        let barred = line.contains(BARS);
        let separators: &[char] = match () {
            () if boxed => &[']'],
            () if barred => &BARS,
            () if line.contains([',', ';']) => &[',', ';'],
            () => &['\t'],
        };
        let is_padding = |c: char| c.is_whitespace() || QUOTES.contains(&c) || boxed && c == '[';
        let mut tokens = Vec::new();
        let (mut fields, mut crowded) = (0, false);
        for field in line.split(separators) {
            let before = tokens.len();
            for word in field.split(is_padding).filter(|word| !word.is_empty()) {
                self.scan(word, &mut tokens)?;
            }
            if tokens.len() == before {
                tokens.push(Token { text: &field[..0], kind: Kind::Mark(Mark::Blank) });
            }
            fields += 1;
            crowded |= tokens.len() > fields;
        }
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
        Ok(tokens)
    }

    fn scan<'a>(&self, word: &'a str, tokens: &mut Vec<Token<'a>>) -> Result<(), &'a str> {
        const SPELT: [(&str, Meaning); 6] = [
            ("true", Meaning::Queen),
            ("false", Meaning::Empty),
            ("none", Meaning::Empty),
            ("null", Meaning::Empty),
            ("nan", Meaning::Empty),
            ("empty", Meaning::Empty),
        ];
        if let Some(&(_, meaning)) = SPELT.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
            tokens.push(Token { text: word, kind: Kind::Mark(Mark::Known(meaning)) });
            return Ok(());
        }
        let mut rest = without_decimals(word);
        while let Some(first) = rest.chars().next() {
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let text;
            (text, rest) = rest.split_at(digits.max(first.len_utf8()));
            let kind = match digits {
                0 => Kind::Mark(self.mark_of(first).ok_or(text)?),
                _ => Kind::Number(text.parse().unwrap_or(u32::MAX)),
            };
            tokens.push(Token { text, kind });
        }
        Ok(())
    }
}

/// Whether `tokens` are enough, and alike enough, for a row or a permutation.
fn looks_like_a_row(tokens: &[Token]) -> bool {
    let filled = || tokens.iter().filter(|token| !token.is_blank());
    let is_drawn = |token: &Token| token.number().is_none() || token.text.bytes().all(|digit| digit <= b'1');
    filled().count() >= 4 && (filled().all(is_drawn) || filled().all(|token| token.number().is_some()))
}

/// NumPy and spreadsheets write 1 as `1.`, `1.0` or `1.000e+00`. But `10.` is three squares.
fn without_decimals(word: &str) -> &str {
    let plain = word.strip_suffix("e+00").or_else(|| word.strip_suffix("E+00")).unwrap_or(word);
    let (whole, zeros) = plain.split_once('.').unwrap_or((plain, "0"));
    let is_number = !whole.is_empty() && whole.bytes().all(|byte| byte.is_ascii_digit());
    let may_be_squares = zeros.is_empty() && whole.len() > 1 && whole.bytes().all(|digit| digit <= b'1');
    if is_number && !may_be_squares && zeros.bytes().all(|byte| byte == b'0') { whole } else { word }
}

/// Whether `text` has a run of letters that no board would.
fn has_word(text: &str) -> bool {
    let is_word = |run: &str| {
        let unlike_marks = run.chars().filter(|c| !"qxoQXO".contains(*c)).count();
        unlike_marks >= 2 && (run.chars().count() >= 3 || !run.is_ascii())
    };
    text.split(|c: char| !c.is_alphabetic()).any(is_word)
}

/// Lines of dashes alone may be empty rows, and are left for the grid to decide.
fn is_frame(line: &str) -> bool {
    let is_drawn =
        |c: char| ('\u{2500}'..='\u{257f}').contains(&c) && !BARS.contains(&c) || c == '=' || c == '~';
    let is_plain = |c: char| c.is_whitespace() || "+-_:|".contains(c) || BARS.contains(&c);
    let has_corners =
        line.trim().starts_with('+') && line.contains("--") || line.contains("-+-") && line.contains("--");
    line.chars().all(|c| is_drawn(c) || is_plain(c))
        && (line.contains(is_drawn) || has_corners || line.contains(":-") || line.contains("-:"))
}

/// Whether the line is `a b c ...`, or that backwards or run together.
fn is_file_labels(line: &str) -> bool {
    if !words(line).next().is_some_and(|first| first.bytes().all(|byte| byte.is_ascii_alphabetic())) {
        return false;
    }
    let mut labels: Vec<&str> = words(line).collect();
    if let [together] = labels[..] {
        labels = together.split_inclusive(|_| true).collect();
    }
    let named = |(column, label): (u32, &&str)| label.eq_ignore_ascii_case(&file_name(column));
    (0..).zip(&labels).all(named) || (0..).zip(labels.iter().rev()).all(named)
}

/// Whether the line is just `N = 8` or `8 x 8`.
fn states_size(line: &str) -> bool {
    let line = line.trim_matches(|c: char| c.is_whitespace() || "#,;\":".contains(c));
    let Some((left, right)) = line.split_once(['=', 'x', 'X', '×']) else { return false };
    let (left, right) = (left.trim(), right.trim());
    right.parse::<u32>().is_ok_and(|n| left.eq_ignore_ascii_case("n") || left == right && n > 1)
}
