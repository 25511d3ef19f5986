//! Boards that are drawn square by square, with or without rank labels.

use std::collections::BTreeMap;

use super::line::{Content, Cursor, Gap, Line, trim_blanks};
use super::marks::{Mark, Settings};
use super::text::{MAX_INPUT_BYTES, Parsed, Spot, quoted, refuse};
use super::token::{Kind, Token};
use crate::{Board, MAX_BOARD_N, Square};

/// The lines of filler since the last board or prose, by their mark and width: the first, and how many.
pub(super) type Fillers<'a> = BTreeMap<(char, usize), (Line<'a>, usize)>;

/// The squares that `cells` stand for; `None` if some are not marks.
pub(super) fn width(cells: &[Token]) -> Option<usize> {
    cells.iter().map(|cell| Some(usize::from(cell.width)).filter(|&width| width > 0)).sum()
}

/// Whether `line` is `1 2 3 ...` or `0 1 2 ...`, as the labels of columns are.
pub(super) fn is_ruler(line: &Line) -> bool {
    let counts_from = |first| (first..).zip(line.items()).all(|(label, item)| item.number() == Some(label));
    line.items().len() >= 3 && !line.is_marked && (counts_from(0) || counts_from(1))
}

/// How a drawing's rows are laid out.
#[derive(Clone, Copy)]
pub(super) struct RowLayout {
    /// Whether they have a rank label on the left, and on the right.
    labels: [bool; 2],
    /// Whether empty squares have a mark, so that blank cells at a row's ends are only margins.
    has_margins: bool,
}

impl RowLayout {
    /// That of the drawing which `first` starts; `None` if it is a line of numbers.
    pub fn of(first: &Line, lines: Cursor) -> Option<RowLayout> {
        let (cells, items) = (&first.cells[..], first.items());
        let has_marks = items.iter().any(|item| item.kind == Kind::Marks || item.kind == Kind::Square);
        if !has_marks && width(cells.get(1..cells.len() - 1).unwrap_or_default()).is_none() {
            return None;
        }
        let later: Vec<Line> = lines.rows_ahead().take(2).collect();
        let rows = || [cells].into_iter().chain(later.iter().map(|row| &row.cells[..]));
        // Labels go up or down by one, which cells of 0 and 1 cannot do three times.
        let labels = [0, 1].map(|side| {
            let ends = rows().map_while(|row| row[side * (row.len() - 1)].number().filter(|_| row.len() > 1));
            match ends.collect::<Vec<_>>()[..] {
                _ if first.is_marked => false,
                [a, b, c] if a.abs_diff(b) == 1 && b.abs_diff(c) == 1 && a != c => true,
                [1, 2, ..] | [2, 1, ..] => cells.len() <= 4 && has_marks,
                [1] => later.is_empty() && cells.len() <= 3 && has_marks,
                _ => false,
            }
        });
        let mut layout = RowLayout { labels, has_margins: false };
        if !has_marks && !rows().all(|row| width(layout.cells(row)).is_some()) {
            layout.labels = [false; 2];
        }
        let is_empty = |c: char| lines.settings.mark_of(c) == Some(Mark::Empty);
        layout.has_margins = layout.cells(cells).iter().any(|cell| cell.plain().contains(is_empty));
        let squares = width(layout.cells(cells));
        let next = later.first().map(|next| layout.cells(&next.cells));
        let slips = |row: &[Token]| row.iter().filter(|cell| cell.width == 0).count();
        let is_full = |row: &[Token]| row.iter().all(|cell| cell.number() == Some(1));
        let is_numbers = match (first.lone_number(), next) {
            // Such as "10" is a size, a total or a column, unless a row that fits no such reading follows.
            (Some(n), _) if cells.len() == 1 => {
                let is_row_next = next.and_then(width).is_some_and(|next| next != n as usize && next > 1);
                squares == Some(1) || !cells[0].text.starts_with('0') && !is_row_next
            }
            _ if items.len() < cells.len() || !lines.settings.finished => false,
            // A faulty program's columns may be all 0 and 1. A row has another like it, but for a slip.
            (_, Some(next)) => slips(next) > 1 || is_full(cells) && is_full(next),
            (_, None) => true,
        };
        (has_marks || squares.is_some() && !is_numbers).then_some(layout)
    }

    /// `row` without its margins and labels.
    pub fn cells<'t, 'a>(self, row: &'t [Token<'a>]) -> &'t [Token<'a>] {
        let row = if self.has_margins { trim_blanks(row) } else { row };
        let row = &row[usize::from(self.labels[0] && row.first().and_then(Token::number).is_some())..];
        &row[..row.len() - usize::from(self.labels[1] && row.last().and_then(Token::number).is_some())]
    }
}

pub(super) fn not_square<T>(at: Spot, rows: usize, n: usize) -> Parsed<T> {
    let hint = "; if several boards stand side by side, put each below the last";
    let (plural, hint) = (if rows == 1 { "" } else { "s" }, if are_abreast(rows, n) { hint } else { "" });
    refuse!(at, "the board that starts here has {rows} row{plural} of {n} squares, and must be square{hint}")
}

fn are_abreast(rows: usize, n: usize) -> bool {
    rows >= 3 && n > rows && n.is_multiple_of(rows)
}

/// Reads the drawing whose first sure row is `first`, and leaves `lines` after its last.
pub(super) fn board(layout: RowLayout, first: &Line, fillers: &Fillers, lines: &mut Cursor) -> Parsed<Board> {
    let (mut grid, cells) = (Grid::new(lines.settings), layout.cells(&first.cells));
    let n = cells.iter().map(|cell| usize::from(cell.width).max(1)).sum::<usize>().max(1);
    let uses = |mark: char| cells.iter().any(|cell| cell.plain().contains(mark));
    let is_row = |mark: char, width: Option<usize>| width == Some(n) && (mark != ' ' || uses(mark));
    // Blank cells, and a rule of another mark, are rows only if the board needs them.
    let (mut spare, mut has_header) = (Vec::new(), first.after_rule);
    let above = fillers.iter().filter(|&(&(mark, width), _)| is_row(mark, Some(width)));
    if let Some((&(mark, _), (line, rows))) = above.max_by_key(|((mark, _), _)| uses(*mark)) {
        (0..*rows).try_for_each(|_| grid.add(line.text, &line.cells, n))?;
        (spare, has_header) = (vec![mark == ' ' || !uses(mark); *rows], has_header || line.after_rule);
    }
    grid.add(first.text, cells, n)?;
    spare.push(false);
    let ends_blank = |cells: &[Token]| cells.last().is_some_and(|last| last.kind == Kind::Blank);
    let groups = first.text.split("  ").filter(|group| !group.trim().is_empty()).count();
    let mut sure = spare.iter().filter(|&&spare| !spare).count();
    let (mut has_tail, mut is_spaced) = (ends_blank(cells), false);
    while sure < n
        && let Some(line) = lines.next_if(|line| {
            let rows = spare.len();
            let is_tailed = has_tail && sure + 1 == n && grid.settings.finished;
            let may_end = rows >= n || is_tailed || are_abreast(rows, n) && groups == n / rows;
            let is_over = may_end && (line.gap == Gap::Blank && !is_spaced || is_ruler(line));
            let is_filler = matches!(line.content, Content::Filler(_)) && line.gap != Gap::Closed;
            !is_over && (line.is_plain_row() || is_filler)
        })?
    {
        is_spaced |= line.gap == Gap::Blank;
        if !matches!(line.content, Content::Filler(mark) if !is_row(mark, width(&line.cells))) {
            let (cells, is_spare) = (layout.cells(&line.cells), line.content == Content::Filler(' '));
            grid.add(line.text, cells, n)?;
            (sure, has_tail) = (sure + usize::from(!is_spare), has_tail && ends_blank(cells));
            spare.push(is_spare);
        }
    }
    // Rows that use spaces for empty squares each look like a whole board.
    if n == 1 && lines.rows_ahead().next().is_some_and(|next| next.gap == Gap::None && !next.is_marked) {
        refuse!(first.at(), "this row has one square, but more rows follow; write . for each empty square");
    }
    // A sheet may have a separator after each row, and a Markdown table a blank header.
    let side = n - usize::from(has_tail && spare.len() != n && [sure, spare.len()].contains(&(n - 1)));
    let has_header = has_header && spare.len() == side + 1 && first.text.starts_with('|');
    let is_kept = |row: usize| !spare[row] || sure != side && !(has_header && row == 0);
    let mut index = 0..;
    grid.cells.retain(|_| index.next().is_some_and(|index| is_kept(index / n) && index % n < side));
    match grid.cells.len() / side {
        rows if rows == side => grid.board(first.at(), side),
        rows => not_square(first.at(), rows, n),
    }
}

/// The cells of one board, as they are gathered.
pub(super) struct Grid<'a> {
    settings: &'a Settings,
    cells: Vec<Mark>,
    /// How and where each doubtful mark is first written.
    doubtful: BTreeMap<Mark, (char, Spot)>,
}

impl<'a> Grid<'a> {
    fn new(settings: &'a Settings) -> Self {
        Grid { settings, cells: Vec::new(), doubtful: BTreeMap::new() }
    }

    /// The board of `n` rows that has the cells of `line`, over and over if they are one row.
    pub fn of_line(settings: &Settings, line: &Line, n: usize) -> Parsed<Board> {
        let mut grid = Grid::new(settings);
        line.cells.chunks(n).cycle().take(n).try_for_each(|row| grid.add(line.text, row, n))?;
        grid.board(line.at(), n)
    }

    /// Adds the `row` of `line`, which must have `n` squares.
    fn add(&mut self, line: &str, row: &[Token], n: usize) -> Parsed<()> {
        // A wider drawing would pass the limit on the input. One more column may be a sheet's blank tail.
        let widest = self.settings.most_rows().min(MAX_INPUT_BYTES.isqrt());
        let (before, mut extra) = (self.cells.len(), Spot::after(row.last().map_or(line, |last| last.text)));
        for cell in row {
            if cell.width == 0 {
                refuse!(cell.at(), "{} is neither a square nor the next rank's label", quoted(cell.text));
            }
            for (offset, written) in cell.plain().char_indices() {
                let mark = self.settings.mark_of(written).unwrap_or(Mark::Empty);
                let at = Spot::of(cell.text.get(offset..).unwrap_or(cell.text));
                if self.cells.len() - before > widest {
                    refuse!(at, "this row is too wide: a board has at most {widest} columns here");
                } else if mark > Mark::Blocked {
                    self.doubtful.entry(mark).or_insert((written, at));
                }
                extra = if self.cells.len() - before == n { at } else { extra };
                self.cells.push(mark);
            }
        }
        match self.cells.len() - before {
            squares if squares == n => Ok(()),
            squares => {
                refuse!(extra, "this row has {squares} squares, but the board's first row has {n}")
            }
        }
    }

    fn board(mut self, at: Spot, n: usize) -> Parsed<Board> {
        let (mut board, cells) = (self.settings.empty_board(at, n)?, &self.cells);
        self.doubtful.retain(|mark, _| cells.contains(mark));
        let settle = |(&mark, &(written, at))| Ok((mark, self.settings.settle(mark, written, at, cells, n)?));
        let settled: BTreeMap<Mark, Mark> = self.doubtful.iter().map(settle).collect::<Parsed<_>>()?;
        let marks = (0..).zip(cells.iter().map(|mark| *settled.get(mark).unwrap_or(mark)));
        for (count, (index, mark)) in (1..).zip(marks.filter(|&(_, mark)| mark != Mark::Empty)) {
            if count > MAX_BOARD_N {
                refuse!(at, "a drawing has at most {MAX_BOARD_N} queens and blocked squares");
            }
            let square = Square::new(index / board.n(), index % board.n());
            let added = if mark == Mark::Queen { board.add_queen(square) } else { board.block(square) };
            added.or_else(|error| refuse!(at, "{error}"))?;
        }
        Ok(board)
    }
}
