//! Writes solutions in each notation.

use std::io::{self, Write};

use super::svg;
use crate::{Error, Solution, board::file_name, names::named};

/// A way to write solutions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notation {
    /// Rows of `Q` and `.`, with a blank line between boards. Up to N = 1,000.
    #[default]
    Grid,
    /// Rows of `1` and `0`, with a blank line between boards. Up to N = 1,000.
    Matrix,
    /// One line a solution: each row's column, from 1.
    Perm,
    /// One line a solution: its squares as in chess, where `a1` is the bottom left.
    Algebraic,
    /// One line a solution: the piece placement field of FEN. Empty runs may pass 9.
    Fen,
    /// One object, `{"n": 4, "solutions": [[2, 4, 1, 3]]}`, with columns from 1.
    Json,
    /// One sheet of up to 1,000 boards. Up to N = 200.
    Svg,
}

named!(
    Notation,
    "notation",
    Grid = "grid",
    Matrix = "matrix",
    Perm = "perm",
    Algebraic = "algebraic",
    Fen = "fen",
    Json = "json",
    Svg = "svg"
);

/// Writes the solutions of one board size. Call [`Writer::finish`] after the last.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
    notation: Notation,
    n: u32,
    colour: bool,
    written: u64,
    text: Vec<u8>,
    /// A sheet's size depends on all its boards, so they wait for the end.
    sheet: Vec<Solution>,
}

impl<W: Write> Writer<W> {
    /// A writer of solutions for the `n` x `n` board.
    ///
    /// # Errors
    /// If the notation draws every square and `n` is past its limit.
    pub fn new(out: W, notation: Notation, n: u32) -> Result<Self, Error> {
        let limit = match notation {
            Notation::Grid | Notation::Matrix => 1000,
            Notation::Svg => 200,
            Notation::Perm | Notation::Algebraic | Notation::Fen | Notation::Json => u32::MAX,
        };
        if n > limit {
            return Err(Error::invalid(format!(
                "the {notation} format draws every square, up to N = {limit}; for N = {n} use the perm, algebraic, fen or json format"
            )));
        }
        Ok(Writer { out, notation, n, colour: false, written: 0, text: Vec::new(), sheet: Vec::new() })
    }

    /// Whether to chequer a grid with a terminal's colours.
    #[must_use]
    pub fn colour(self, colour: bool) -> Self {
        Writer { colour, ..self }
    }

    /// Writes one more solution.
    ///
    /// # Errors
    /// If the output fails; or, as `InvalidInput`, if the solution is of another size or a sheet is full.
    pub fn write(&mut self, solution: &Solution) -> io::Result<()> {
        let refuse = |problem: String| Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
        if solution.n() != self.n {
            return refuse(format!("a solution for N = {} among those for N = {}", solution.n(), self.n));
        }
        self.text.clear();
        match self.notation {
            Notation::Grid if self.colour => self.draw(solution, "", chequered_square),
            Notation::Grid => self.draw(solution, " ", |queen, _| if queen { "Q" } else { "." }),
            Notation::Matrix => self.draw(solution, " ", |queen, _| if queen { "1" } else { "0" }),
            Notation::Perm => {
                self.list(solution, ["", " ", "\n"], |text, _, column| push_number(text, column + 1))
            }
            Notation::Algebraic => self.list(solution, ["", " ", "\n"], |text, row, column| {
                text.extend(file_name(column).bytes());
                push_number(text, solution.n() - row);
            }),
            Notation::Fen => self.list(solution, ["", "/", "\n"], |text, _, column| {
                push_empty_run(text, column);
                text.push(b'Q');
                push_empty_run(text, solution.n() - 1 - column);
            }),
            Notation::Json => {
                let before =
                    if self.written == 0 { self.json_opening() + "\n  [" } else { ",\n  [".to_owned() };
                self.list(solution, [&before, ", ", "]"], |text, _, column| push_number(text, column + 1));
            }
            Notation::Svg if self.sheet.len() == svg::MAX_BOARDS => {
                return refuse(format!(
                    "an svg sheet holds up to {} boards; set a limit, or use another format",
                    svg::MAX_BOARDS
                ));
            }
            Notation::Svg => self.sheet.push(solution.clone()),
        }
        self.written += 1;
        self.out.write_all(&self.text)
    }

    /// Flushes what has been written so far.
    ///
    /// # Errors
    /// If the output fails.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Ends the document, flushes, and gives the output back.
    ///
    /// # Errors
    /// If the output fails.
    pub fn finish(mut self) -> io::Result<W> {
        match (self.notation, self.written) {
            (Notation::Json, 0) => writeln!(self.out, "{}]}}", self.json_opening())?,
            (Notation::Json, _) => writeln!(self.out, "\n]}}")?,
            (Notation::Svg, 1..) => svg::write_sheet(&mut self.out, self.n, &self.sheet)?,
            _ => {}
        }
        self.out.flush()?;
        Ok(self.out)
    }

    fn json_opening(&self) -> String {
        format!("{{\"n\": {}, \"solutions\": [", self.n)
    }

    /// `square` is told whether there is a queen, and whether the square is white.
    fn draw(&mut self, solution: &Solution, between: &str, square: fn(bool, bool) -> &'static str) {
        if self.written > 0 {
            self.text.push(b'\n');
        }
        for queen in solution.queens() {
            for column in 0..self.n {
                self.text.extend_from_slice(if column > 0 { between.as_bytes() } else { &[] });
                self.text.extend_from_slice(
                    square(column == queen.column, (queen.row + column) % 2 == 0).as_bytes(),
                );
            }
            self.text.push(b'\n');
        }
    }

    fn list(
        &mut self,
        solution: &Solution,
        [before, between, after]: [&str; 3],
        item: impl Fn(&mut Vec<u8>, u32, u32),
    ) {
        self.text.extend(before.bytes());
        for queen in solution.queens() {
            if queen.row > 0 {
                self.text.extend(between.bytes());
            }
            item(&mut self.text, queen.row, queen.column);
        }
        self.text.extend(after.bytes());
    }
}

/// An empty square keeps a dot in its own colour, so that a copy of the screen still reads back.
fn chequered_square(queen: bool, white: bool) -> &'static str {
    match (queen, white) {
        (true, true) => "\x1b[1;38;5;16;48;5;223m Q \x1b[0m",
        (true, false) => "\x1b[1;38;5;16;48;5;137m Q \x1b[0m",
        (false, true) => "\x1b[38;5;223;48;5;223m . \x1b[0m",
        (false, false) => "\x1b[38;5;137;48;5;137m . \x1b[0m",
    }
}

fn push_number(text: &mut Vec<u8>, number: u32) {
    text.extend(itoa::Buffer::new().format(number).bytes());
}

fn push_empty_run(text: &mut Vec<u8>, squares: u32) {
    if squares > 0 {
        push_number(text, squares);
    }
}
