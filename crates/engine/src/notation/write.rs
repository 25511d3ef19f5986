//! Writes solutions in each [`Notation`].
//!
//! The notations with one line for a solution are written here. Grids and matrices are drawn by `drawing`,
//! and sheets of SVG by `svg`.

use std::io::{self, Write};

use super::{
    drawing::{self, Figure, MAX_DRAWN_N, Style},
    item_table::ItemTable,
    svg,
};
use crate::{
    board::{Board, MAX_POSITION_N, Solution, Square, file_name},
    error::{Error, unknown_name},
};

/// The number of solutions after which it pays to prepare an [`ItemTable`].
const LONG_LIST: u64 = 100;

/// A way to write solutions.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = crate::error::Error, parse_err_fn = unknown_name::<Notation>)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Notation {
    /// Rows of `Q` and `.`, with a blank line between boards. N may be at most 1,000.
    #[default]
    Grid,
    /// Rows of `1` and `0`, with a blank line between boards. N may be at most 1,000.
    Matrix,
    /// A line for each solution with the column of each row's queen, counted from 1: `2 4 1 3`.
    Perm,
    /// A line for each solution with its squares as in chess, where `a1` is the bottom left: `b4 d3 a2 c1`.
    Algebraic,
    /// A line for each solution with the piece placement field of FEN: `1Q2/3Q/Q3/2Q1`. On a large board, a
    /// number of empty squares may have several digits.
    Fen,
    /// One JSON object for all the solutions, with columns from 1: `{"n": 4, "solutions": [[2, 4, 1, 3]]}`.
    Json,
    /// One SVG image with up to 1,000 boards. N may be at most 200.
    Svg,
}

/// Writes solutions of one board size, in one [`Notation`].
///
/// Call [`Writer::finish`] after the last solution. Without it, JSON lacks its end and SVG is not written at
/// all.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
    notation: Notation,
    n: u32,
    /// How a grid is drawn.
    style: Style,
    /// The position that the solutions complete, if it is to be shown.
    position: Option<Board>,
    /// The number of solutions so far.
    written: u64,
    /// The text of the solution that is being written. The buffer is reused for each.
    text: String,
    /// The ready text for a queen on each square. It is made once a list has turned out to be long, if the
    /// notation allows it.
    items: Option<ItemTable>,
    /// The solutions for a sheet of SVG. Its size depends on their number, so they wait for the end.
    sheet: Vec<Solution>,
}

impl<W: Write> Writer<W> {
    /// Makes a writer that writes solutions of the `n` x `n` board to `out`.
    ///
    /// # Errors
    /// Fails if the notation draws every square, and `n` is past its limit.
    pub fn new(out: W, notation: Notation, n: u32) -> Result<Self, Error> {
        let limit = match notation {
            Notation::Grid | Notation::Matrix => MAX_DRAWN_N,
            Notation::Svg => svg::MAX_N,
            Notation::Perm | Notation::Algebraic | Notation::Fen | Notation::Json => u32::MAX,
        };
        if n > limit {
            return Err(Error::invalid(format!(
                "the {notation} format draws every square, up to N = {limit}; for N = {n} use the perm, algebraic, fen or json format"
            )));
        }
        Ok(Writer {
            out,
            notation,
            n,
            style: Style::default(),
            position: None,
            written: 0,
            text: String::new(),
            items: None,
            sheet: Vec::new(),
        })
    }

    /// Says whether to chequer a [`Notation::Grid`] with a terminal's colours. The default is plain text.
    #[must_use]
    pub fn colour(self, colour: bool) -> Self {
        Writer { style: Style { colour, ..self.style }, items: None, ..self }
    }

    /// Says whether to label the rows and columns of a [`Notation::Grid`] with their ranks and files, as in
    /// chess. By default a grid has no labels. An SVG sheet always has them.
    #[must_use]
    pub fn labels(self, labels: bool) -> Self {
        Writer { style: Style { labels, ..self.style }, items: None, ..self }
    }

    /// Shows the position that the solutions complete. A grid has `♛` for its queens and `#` for its
    /// blocked squares, and an SVG sheet has blue queens and crosses.
    #[must_use]
    pub fn position(self, board: Board) -> Self {
        Writer { position: Some(board), items: None, ..self }
    }

    /// Writes one more solution.
    ///
    /// # Errors
    /// Fails if the output fails. It also fails, with [`io::ErrorKind::InvalidInput`], if the solution is of
    /// another size, or if an SVG sheet is full.
    pub fn write(&mut self, solution: &Solution) -> io::Result<()> {
        let refuse = |problem: String| Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
        if solution.n() != self.n {
            return refuse(format!("a solution for N = {} among those for N = {}", solution.n(), self.n));
        }
        if let Some(items) = &mut self.items {
            return self.out.write_all(items.text_of(solution));
        }
        self.text.clear();
        match self.notation {
            Notation::Grid => self.draw(solution, self.style),
            Notation::Matrix => self.draw(solution, Style { digits: true, ..Style::default() }),
            Notation::Perm | Notation::Algebraic => self.list_queens(solution, Punctuation::line(" "))?,
            Notation::Fen => self.list_queens(solution, Punctuation::line("/"))?,
            Notation::Json => {
                let opening;
                let before = if self.written == 0 {
                    opening = self.json_opening() + "\n  [";
                    &opening
                } else {
                    ",\n  ["
                };
                self.list_queens(solution, Punctuation { before, between: ", ", after: "]" })?;
            }
            Notation::Svg if self.sheet.len() == svg::MAX_BOARDS => {
                return refuse(format!(
                    "an svg sheet holds up to {} boards; ask for fewer, or use another format",
                    svg::MAX_BOARDS
                ));
            }
            Notation::Svg => self.sheet.push(solution.clone()),
        }
        self.written += 1;
        self.out.write_all(self.text.as_bytes())
    }

    /// Flushes what has been written so far.
    ///
    /// # Errors
    /// Fails if the output fails.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Ends the document, flushes, and gives the output back.
    ///
    /// # Errors
    /// Fails if the output fails.
    pub fn finish(mut self) -> io::Result<W> {
        match (self.notation, self.written) {
            (Notation::Json, 0) => writeln!(self.out, "{}]}}", self.json_opening())?,
            (Notation::Json, _) => writeln!(self.out, "\n]}}")?,
            (Notation::Svg, 1..) => {
                svg::write_sheet(&mut self.out, self.n, &self.sheet, self.position.as_ref())?
            }
            _ => {}
        }
        self.out.flush()?;
        Ok(self.out)
    }

    /// Returns whether this is the moment to prepare an [`ItemTable`]. Only a board that can be searched has
    /// long lists, and the table of a larger one would be huge.
    fn wants_items(&self) -> bool {
        self.written == LONG_LIST && (1..=MAX_POSITION_N).contains(&self.n)
    }

    /// Returns the start of the JSON object, up to the bracket that opens its list of solutions.
    fn json_opening(&self) -> String {
        format!("{{\"n\": {}, \"solutions\": [", self.n)
    }

    /// Draws `solution` into the buffer, with a blank line above it unless it is the first.
    fn draw(&mut self, solution: &Solution, style: Style) {
        if self.written > 0 {
            self.text.push('\n');
        }
        let has_queen = |square: Square| solution.columns()[square.row as usize] == square.column;
        // A matrix has only 0s and 1s, so it cannot show a position.
        let position = if style.digits { None } else { self.position.as_ref() };
        // Long lists of solutions have no position, and are drawn faster without the look-ups.
        let Some(position) = position else {
            // Without colours or labels, a row of the drawing depends on nothing but its queen's column.
            if self.wants_items() && !style.colour && !style.labels {
                let row_with_queen_in = |column: u32| {
                    let mut rows = String::new();
                    let figure_on =
                        |square: Square| if square.column == column { Figure::Queen } else { Figure::Empty };
                    drawing::draw(&mut rows, self.n, style, figure_on);
                    rows.split_inclusive('\n').next().unwrap_or_default().to_owned()
                };
                let rows: Vec<String> = (0..self.n).map(row_with_queen_in).collect();
                self.items = Some(ItemTable::new(self.n, |text, queen| {
                    // A blank line comes before each board.
                    *text += if queen.row == 0 { "\n" } else { "" };
                    *text += &rows[queen.column as usize];
                }));
            }
            let figure_on = |square| if has_queen(square) { Figure::Queen } else { Figure::Empty };
            return drawing::draw(&mut self.text, self.n, style, figure_on);
        };
        let figure_on = |square| match (has_queen(square), Figure::on(position, square)) {
            (true, Figure::Queen) => Figure::Given,
            (true, _) => Figure::Queen,
            (false, Figure::Blocked) => Figure::Blocked,
            (false, _) => Figure::Empty,
        };
        drawing::draw(&mut self.text, self.n, style, figure_on);
    }

    /// Puts `solution` into the buffer as a list, with an item for each queen.
    fn list_queens(
        &mut self,
        solution: &Solution,
        Punctuation { before, between, after }: Punctuation,
    ) -> io::Result<()> {
        /// The line of a huge board goes out in pieces of this size, so that the buffer stays small.
        const PIECE_BYTES: usize = 1 << 16;
        if self.wants_items() {
            let (notation, n) = (self.notation, self.n);
            self.items = Some(ItemTable::new(n, |text, queen| {
                *text += if queen.row == 0 { before } else { between };
                push_item(text, notation, n, queen);
                if queen.row + 1 == n {
                    *text += after;
                }
            }));
            // Later solutions are written by the table alone, but this one still takes the long way.
        }
        self.text += before;
        for queen in solution.queens() {
            if queen.row > 0 {
                self.text += between;
            }
            push_item(&mut self.text, self.notation, self.n, queen);
            if self.text.len() >= PIECE_BYTES {
                self.out.write_all(self.text.as_bytes())?;
                self.text.clear();
            }
        }
        self.text += after;
        Ok(())
    }
}

/// The text around and between the items of one solution.
struct Punctuation<'a> {
    before: &'a str,
    between: &'a str,
    after: &'a str,
}

impl<'a> Punctuation<'a> {
    /// Returns the punctuation of a solution that has a line to itself, with this text `between` its items.
    #[inline(always)]
    fn line(between: &'a str) -> Self {
        Punctuation { before: "", between, after: "\n" }
    }
}

/// Appends the item for one `queen` of an `n` x `n` board, in a `notation` that lists the queens.
fn push_item(text: &mut String, notation: Notation, n: u32, queen: Square) {
    match notation {
        Notation::Algebraic => {
            *text += &file_name(queen.column);
            push_number(text, n - queen.row);
        }
        Notation::Fen => {
            push_empty_squares(text, queen.column);
            text.push('Q');
            push_empty_squares(text, n - 1 - queen.column);
        }
        _ => push_number(text, queen.column + 1),
    }
}

fn push_number(text: &mut String, number: u32) {
    *text += itoa::Buffer::new().format(number);
}

/// Appends the number that stands in a FEN for `count` empty squares side by side, unless there are none.
fn push_empty_squares(text: &mut String, count: u32) {
    if count > 0 {
        push_number(text, count);
    }
}
