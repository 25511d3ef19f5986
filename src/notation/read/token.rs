//! Cuts text into tokens. Spaces and quotes only part them.

use std::borrow::Cow;

use logos::Logos;

use super::marks::Settings;
use super::text::{INVISIBLE, Spot, is_digits, split_digits};

/// The longest match wins. Those up to `Fen` are what boards are made of, and those up to `Assign` labels.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[logos(skip r#"[ \p{Zs}"'`“”‘’<>⟨⟩]"#)]
#[logos(subpattern letter = r#"[^\s"'`“”‘’<>⟨⟩,;，；、|│┃║:=：＝→\[\](){}（）\\]|\\[^nr\s]|->"#)]
#[logos(subpattern is = r#"["']? *([:=：]| is | be )[ "']*"#, subpattern side = "[2-9]|[1-9][0-9]+")]
#[logos(subpattern rank = "[0-9#qpnbrkQPNBRK♕♛👑]+", subpattern count = "[0-9]+(,[0-9]{3}){0,9}")]
#[logos(subpattern size = "(?i-u:dimension|(board_?)?size( of (the )?board)?)")]
pub(super) enum Kind {
    /// NumPy and spreadsheets also write 1 as `1.`, `1.0`, `1.000e+00` and `np.int64(1)`.
    #[regex(r"[-−]?[0-9]+(\.0*|(\.[0-9]+)?[eE]\+[0-9]+)?", priority = 3)]
    #[regex(r"(np\.|numpy\.)?(u?int|float)[0-9]*\(-?[0-9]+(\.0*)?\)", priority = 4)]
    Number,
    /// Most are words at first. These are drawn as `[Q][ ][ ]`.
    #[regex(r"(\[ *[^\s\[\]]? *\] *){2,}")]
    Marks,
    #[regex(r"(?i-u)(np\.)?(true|false|none|null|nan|empty)_?", priority = 3)]
    Truth,
    /// A cell of a sheet with nothing in it.
    Blank,
    #[regex(r"[#♕♛👑]?[qQ]?[a-zA-Z]{1,5}[1-9][0-9]*\.?", priority = 3)]
    Square,
    #[regex(r"(?i-u)(q|queens?|block|blocked)\( *[0-9]+ *, *[0-9]+ *\)\.?", priority = 4)]
    Atom,
    /// Who moves, castling, en passant and two counts of moves may follow the ranks.
    #[regex(
        r"(?&rank)(\\?/(?&rank))+/?\.?( [wbWB] [-KQkq]+ [-a-h36]+( [0-9]+ [0-9]+)?| [wbWB])?",
        priority = 2
    )]
    Fen,
    #[regex(r"(?&side) *[xX×] *(?&side)|[01]\.\.(?&side)|(?i-u:(n|size)\([0-9]+\)\.?)", priority = 5)]
    #[regex(r"(?i-u:n|(?&size)|(number of|num_?) ?queens)((?&is)| )[0-9]+(\.[0-9]*)?")]
    #[regex(r"([4-9]|[1-9][0-9]+)[- ]?(?i-u:queens)", priority = 5)]
    Size,
    #[regex(r"(?i-u:([0-9]+ |n|num_?)?(solutions|models|total)( found|_?count)?|count)(?&is)(?&count)")]
    #[regex(r"(?&count) (?i-u:solutions?)|(?i-u:total) (?&count)")]
    Total,
    /// Any other name with one or two arguments, as in `row(1)` and `q[1]`.
    #[regex(r"-?[a-zA-Z][a-zA-Z0-9_]*([(\[][-a-zA-Z0-9_]+(, ?[-a-zA-Z0-9_]+)?[)\]])+\.?", priority = 3)]
    Term,
    /// Also a time of day.
    #[regex(r"(?&letter)+(:[0-9][0-9]:[0-9][0-9](?&letter)*)?", priority = 1)]
    Word,
    #[regex("[:=：＝→]|->|(?i-u:is|are|be)", priority = 3)]
    Assign,
    #[regex("[,;\t，；、|│┃║]")]
    Separator,
    #[regex(r"[\[({（]")]
    Open,
    #[regex(r"[\])}）]")]
    Close,
    /// Also as it is escaped in a string.
    #[regex(r"\r\n|[\n\r\x0c\x85\u2028]|(\\r)?\\n")]
    LineEnd,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind,
    /// Of a number, a size or a truth, for which `None` is -1. It saturates.
    pub value: i32,
    /// How many squares it would draw, or 0 if it is not made of marks. It saturates.
    pub width: u16,
}

impl<'a> Token<'a> {
    pub fn at(&self) -> Spot {
        Spot::of(self.text)
    }

    pub fn is_data(&self) -> bool {
        self.kind <= Kind::Fen
    }

    pub fn number(&self) -> Option<i32> {
        (self.kind == Kind::Number).then_some(self.value)
    }

    /// The last number in it.
    pub fn figure(&self) -> &'a str {
        let text = self.text.trim_end_matches(|c: char| !c.is_ascii_digit());
        let last = text.rsplit(|c| " (:=：\"'xX×".contains(c)).next().unwrap_or(text);
        last.rsplit("..").next().unwrap_or(last)
    }

    /// Its characters, with one for each square if it is drawn.
    pub fn plain(&self) -> Cow<'a, str> {
        let unboxed = |inside: &str| inside.trim_start().chars().next().filter(|&c| c != ']').unwrap_or('.');
        match self.kind {
            Kind::Number if is_digits(self.text) || self.value < 0 => self.text.into(),
            Kind::Number | Kind::Truth => ["0", "1", "?"][self.value.clamp(0, 2) as usize].into(),
            Kind::Blank => " ".into(),
            _ if self.text.starts_with('[') => self.text.split('[').skip(1).map(unboxed).collect(),
            // What a word processor makes of three dots.
            _ if self.text.contains('…') => self.text.replace('…', "...").into(),
            _ if self.text.contains('\\') => serde_json::from_str::<String>(&format!("\"{}\"", self.text))
                .map_or(self.text.into(), |text| text.replace(INVISIBLE, "").into()),
            _ => self.text.into(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    pub settings: &'a Settings,
    pub rest: &'a str,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let mut lexer = Kind::lexer(self.rest);
        let kind = lexer.next()?.unwrap_or(Kind::Word);
        let mut token = Token { text: lexer.slice(), kind, value: 0, width: 0 };
        // In "solutions: 2 4 1 3", the 2 is a column.
        let is_column =
            || lexer.remainder().split(' ').skip(1).take(2).filter(|word| is_digits(word)).count() == 2;
        if kind == Kind::Total
            && lexer.remainder().starts_with(' ')
            && is_column()
            && let Some((name, _)) = token.text.split_once([':', '='])
        {
            (token.text, token.kind) = (name, Kind::Word);
        } else if kind < Kind::Assign {
            self.refine(&mut token);
        }
        self.rest = Spot::after(token.text).split(self.rest).1;
        Some(token)
    }
}

impl Tokens<'_> {
    /// Gives `token` its value and its width, and the kind that those show.
    fn refine(&self, token: &mut Token) {
        let text = token.text;
        let is_drawn = |text: &str| text.chars().all(|c| self.settings.mark_of(c).is_some());
        let (label, after) = split_digits(text);
        // A rank's label may cling to its row.
        let row = after.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_row = || row.chars().nth(2).is_some() && !row.contains(['0', '1']) && is_drawn(row);
        match token.kind {
            Kind::Number if after.is_empty() => token.value = text.parse().unwrap_or(i32::MAX),
            Kind::Number | Kind::Size => match token.figure().replace('−', "-").parse::<f64>() {
                Ok(n) if n.fract() == 0.0 => token.value = (n + f64::from(text.starts_with("0.."))) as i32,
                _ => token.kind = Kind::Word,
            },
            Kind::Truth if text.contains(['r', 'R']) => token.value = 1,
            Kind::Truth if !text.contains(['f', 'F']) => token.value = -1,
            Kind::Fen if !has_queen(text) && is_date(text) => token.kind = Kind::Word,
            Kind::Word if row.len() < text.len() && is_row() => {
                token.text = if label.is_empty() { row } else { label };
                token.kind = if label.is_empty() { Kind::Word } else { Kind::Number };
                return self.refine(token);
            }
            _ => {}
        }
        let is_fraction = !label.is_empty() && token.kind == Kind::Word && text.parse::<f64>().is_ok();
        let plain = token.plain();
        if is_drawn(&plain) && !is_fraction && token.number().is_none_or(|value| value >= 0) {
            token.width = plain.chars().count().try_into().unwrap_or(u16::MAX);
            token.kind = if token.kind == Kind::Word { Kind::Marks } else { token.kind };
        }
    }
}

pub(super) fn has_queen(text: &str) -> bool {
    text.contains(|c| "Qq♕♛👑".contains(c))
}

/// Or a fraction, which have slashes as FEN does.
fn is_date(text: &str) -> bool {
    let parts = text.split('/').count();
    parts < 4 && !text.contains(['#', ' ']) && text.split('/').any(|part| part.parse() != Ok(parts))
}
