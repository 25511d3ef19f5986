//! Goes through a document's lines, and decides which of them make up each board.

use super::{
    Parsed, Reader,
    grid::{Grid, Labels, filler, is_drawn, trim_blanks},
    layout::Document,
    line::Line,
    lists::{self, SquareList},
    problem,
    token::{Kind, Token, words},
};
use crate::Board;

pub(super) struct Parser<'a, 'b> {
    reader: &'b Reader,
    document: Document<'a>,
    visit: &'b mut dyn FnMut(Board),
    /// The next line to read.
    at: usize,
    /// A number alone on a line, which must be the size of the board that follows it.
    announced: Option<Token<'a>>,
    boards: usize,
}

impl<'a, 'b> Parser<'a, 'b> {
    pub fn new(reader: &'b Reader, document: Document<'a>, visit: &'b mut dyn FnMut(Board)) -> Self {
        Parser { reader, document, visit, at: 0, announced: None, boards: 0 }
    }

    pub fn run(mut self) -> Parsed<'a, ()> {
        // Lines of filler that may turn out to be the first rows of a drawing.
        let mut fillers = Vec::new();
        let mut after_drawing = false;
        while let Some(line) = self.line(self.at)? {
            let was_after_drawing = std::mem::take(&mut after_drawing);
            match line {
                Line::Cells(tokens) if filler(&tokens).is_some() => {
                    after_drawing = was_after_drawing;
                    fillers.push(tokens);
                }
                Line::Blank => {}
                Line::Border => after_drawing = was_after_drawing,
                Line::Prose => fillers.clear(),
                Line::Fen(field) => self.give(field, lists::fen(field)?)?,
                Line::Squares(_) => self.square_lists()?,
                Line::Cells(tokens)
                    if is_ruler(&tokens) && (was_after_drawing || self.drawing_at(self.at + 1).is_some()) => {
                }
                Line::Cells(tokens) if tokens.len() == 2 && self.has_coordinates() => {
                    let cause =
                        "pairs of numbers are not read, since sources differ on their order and origin";
                    return problem(tokens[0].text, format!("{cause}; name squares as in a1"));
                }
                Line::Cells(tokens) => match self.labels_of_drawing(&tokens, self.at) {
                    Some(labels) => {
                        self.drawing(labels, &tokens, &std::mem::take(&mut fillers))?;
                        after_drawing = true;
                    }
                    None => self.numbers(trim_blanks(&tokens))?,
                },
            }
            self.at += 1;
        }
        self.finish(&fillers)
    }

    fn finish(mut self, fillers: &[Vec<Token<'a>>]) -> Parsed<'a, ()> {
        if let Some(number) = self.announced {
            return problem(number.text, "a number alone is no board, and no board of that size follows");
        }
        match (self.boards, self.document.size, fillers) {
            // The one solution for N = 0 is a list with an empty list in it.
            (0, Some((0, list)), _) if list.matches('[').count() == 2 => {
                self.give(list, lists::empty_board(list, 0)?)
            }
            (0, _, [first, _, ..]) if fillers.iter().all(|row| row.len() == fillers.len()) => {
                self.give(first[0].text, lists::empty_board(first[0].text, fillers.len())?)
            }
            _ => Ok(()),
        }
    }

    fn line(&self, index: usize) -> Parsed<'a, Option<Line<'a>>> {
        self.document.lines.get(index).map(|line| self.reader.classify(line)).transpose()
    }

    /// The next lines of cells from `index` on, with their indices, up to anything else that matters.
    fn rows_from(&self, index: usize) -> impl Iterator<Item = (usize, Vec<Token<'a>>)> + '_ {
        let lines = (index..).map_while(|index| Some((index, self.line(index).ok()??)));
        let rows = lines.map_while(|(index, line)| match line {
            Line::Cells(tokens) => Some(filler(&tokens).is_none().then_some((index, tokens))),
            Line::Blank | Line::Border => Some(None),
            _ => None,
        });
        rows.flatten()
    }

    /// Whether the next lines are pairs such as `(2, 0)`, and not rows with labels.
    fn has_coordinates(&self) -> bool {
        let rows: Vec<_> = self.rows_from(self.at).take(3).map(|(_, row)| row).collect();
        let is_pair = |row: &Vec<Token>| {
            row.len() == 2 && row.iter().all(|token| token.number().is_some() && token.text.len() <= 2)
        };
        rows.len() == 3 && rows.iter().all(is_pair) && !rows.iter().all(|row| is_drawn(row))
    }

    fn drawing_at(&self, index: usize) -> Option<Labels> {
        let (index, tokens) = self.rows_from(index).next()?;
        self.labels_of_drawing(&tokens, index)
    }

    /// If `first`, at line `index`, starts a drawing and is not a line of numbers, its labels.
    fn labels_of_drawing(&self, first: &[Token<'a>], index: usize) -> Option<Labels> {
        let trimmed = trim_blanks(first);
        let has_marks = trimmed.iter().any(|token| token.number().is_none() && !token.is_blank());
        if !has_marks && !is_drawn(first.get(1..first.len() - 1).unwrap_or_default()) {
            return None;
        }
        let rows: Vec<_> = self.rows_from(index).take(3).map(|(_, tokens)| tokens).collect();
        let labels = Labels::find(&rows);
        if has_marks || labels.any() && rows.iter().all(|row| is_drawn(labels.strip(row))) {
            return Some(labels);
        }
        // Alone, "0" and "0 1" are permutations; and "10" above a board is its size.
        let is_short = first.len() <= 2 && first.iter().all(|token| token.text.len() == 1) && rows.len() == 1;
        let is_size = matches!((first, rows.get(1)), ([size], Some(next)) if size.text.len() == 2 && (next.len() > 2 || next[0].text.len() > 2));
        let starts_column = first.len() == 1 && rows.iter().any(|row| row.len() == 1 && !is_drawn(row));
        (is_drawn(first) && !is_short && !is_size && !starts_column).then_some(Labels::default())
    }

    /// Reads the drawing whose first sure row is `first`, and stops on its last line.
    fn drawing(&mut self, labels: Labels, first: &[Token<'a>], fillers: &[Vec<Token<'a>>]) -> Parsed<'a, ()> {
        let mut grid = Grid::new(self.reader, labels, first)?;
        for row in fillers.iter().map(Vec::as_slice).chain([first]) {
            grid.add(self.reader, row)?;
        }
        let mut double_spaced = false;
        while !grid.is_full() {
            match self.line(self.at + 1)? {
                Some(Line::Blank) if grid.may_end() && !double_spaced => break,
                Some(Line::Blank) => double_spaced = true,
                Some(Line::Border) => {}
                Some(Line::Cells(tokens)) if grid.may_end() && is_ruler(&tokens) => break,
                Some(Line::Cells(tokens)) => grid.add(self.reader, &tokens)?,
                _ => break,
            }
            self.at += 1;
        }
        // Rows that use spaces for empty squares each look like a whole board.
        if grid.width == 1
            && matches!(self.line(self.at + 1)?, Some(Line::Cells(_)))
            && first[0].number().is_none()
        {
            return problem(
                first[0].text,
                "this row has one square, but more rows follow; write . for each empty square",
            );
        }
        let board = grid.board(self.reader, first[0].text)?;
        self.give(first[0].text, board)
    }

    /// Reads a permutation: on one line, one number to a line, or with its digits run together.
    fn numbers(&mut self, tokens: &[Token<'a>]) -> Parsed<'a, ()> {
        let at = tokens[0].text;
        let [only] = tokens else {
            return self.give(at, lists::permutation(tokens)?);
        };
        let digits: Vec<Token> = (only.text.split_inclusive(|_| true).take(11))
            .map(|text| Token { text, kind: Kind::Number(text.parse().unwrap_or(u32::MAX)) })
            .collect();
        let is_run_together = |digits: &[Token]| {
            let mut columns: Vec<_> = digits.iter().filter_map(Token::number).collect();
            columns.sort_unstable();
            columns.dedup();
            (4..=10).contains(&digits.len()) && columns.last() <= Some(&(digits.len() as u32))
        };
        if is_run_together(&digits) {
            return self.give(at, lists::permutation(&digits)?);
        }
        let alone = |(index, row): (usize, Vec<Token<'a>>)| match trim_blanks(&row) {
            [number] if number.number().is_some() && !number.text.starts_with("00") => Some((index, *number)),
            _ => None,
        };
        let (indices, column): (Vec<usize>, Vec<Token>) = self.rows_from(self.at).map_while(alone).unzip();
        let is_size = only.number() > Some(1) && (column.len() <= 1 || is_drawn(&column[1..]));
        if is_size && self.announced.is_none() {
            self.announced = Some(*only);
            return Ok(());
        }
        self.at = indices.last().copied().unwrap_or(self.at);
        self.give(at, lists::permutation(if column.is_empty() { tokens } else { &column })?)
    }

    /// Reads a run of lines of squares, and stops on its last.
    fn square_lists(&mut self) -> Parsed<'a, ()> {
        let mut paragraphs = vec![Vec::new()];
        for index in self.at.. {
            match (self.line(index)?, paragraphs.last_mut()) {
                (Some(Line::Squares(line)), Some(paragraph)) => paragraph.push(line),
                (Some(Line::Blank), _) => paragraphs.push(Vec::new()),
                _ => break,
            }
            self.at = index;
        }
        let lines = paragraphs.concat();
        let size = self.size();
        let fits = |lines: &[&str]| {
            let list = SquareList::new(lines, size);
            lines.len() == 1 || list.queens() <= size.unwrap_or_else(|| list.reach()) as usize
        };
        if fits(&lines) {
            return self.square_list(&lines);
        }
        for paragraph in paragraphs.iter().filter(|paragraph| !paragraph.is_empty()) {
            if fits(paragraph) || paragraph.iter().all(|line| words(line).count() == 1) {
                self.square_list(paragraph)?;
            } else {
                paragraph.chunks(1).try_for_each(|line| self.square_list(line))?;
            }
        }
        Ok(())
    }

    fn square_list(&mut self, lines: &[&'a str]) -> Parsed<'a, ()> {
        let list = SquareList::new(lines, self.size());
        match self.size().or_else(|| self.reader.finished.then(|| list.reach())) {
            Some(n) => self.give(lines[0], list.board(n)?),
            None => problem(lines[0], "a list of squares does not show the size of its board; give N too"),
        }
    }

    fn size(&self) -> Option<u32> {
        self.sizes().next()
    }

    /// Every size that the next board has been said to have.
    fn sizes(&self) -> impl Iterator<Item = u32> {
        let stated = [
            self.reader.size,
            self.document.size.map(|(n, _)| n),
            self.announced.and_then(|token| token.number()),
        ];
        stated.into_iter().flatten()
    }

    fn give(&mut self, at: &'a str, board: Board) -> Parsed<'a, ()> {
        if let Some(n) = self.sizes().find(|&n| n != board.n()) {
            return problem(at, format!("N is given as {n}, but the board is {0} x {0}", board.n()));
        }
        self.announced = None;
        self.boards += 1;
        (self.visit)(board);
        Ok(())
    }
}

/// Whether the line is `1 2 3 ...` or `0 1 2 ...`, as column labels are.
fn is_ruler(tokens: &[Token]) -> bool {
    let tokens = trim_blanks(tokens);
    let counts_from = |first: u32| (first..).zip(tokens).all(|(label, token)| token.number() == Some(label));
    tokens.len() >= 3 && (counts_from(0) || counts_from(1))
}
