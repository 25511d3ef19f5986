//! Boards from files and from the command line, and solutions to stdout.

use std::{
    fs::File,
    io::{self, BufWriter, IsTerminal, Read, StdoutLock},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use clap::Args;
use queens::{
    Board, Square,
    notation::{MAX_INPUT_BYTES, Meaning, Notation, Reader, Skipped, Writer},
};

use crate::cli::{
    args::{Maybe, choice},
    output::streams::tell,
};

#[derive(Args, Debug)]
pub struct MarkOptions {
    /// What a character in a drawn board means: queen, blocked or empty, as in 'x=blocked'
    #[arg(long = "mark", value_name = "CHAR=MEANING", value_parser = mark, allow_hyphen_values = true)]
    marks: Vec<(char, Meaning)>,
}

fn mark(text: &str) -> Result<(char, Meaning), String> {
    let mut characters = text.chars();
    match (characters.next(), characters.next()) {
        (Some(mark), Some('=')) => {
            Ok((mark, characters.as_str().parse().map_err(|error: queens::Error| error.to_string())?))
        }
        _ => Err("write one character, =, and queen, blocked or empty".to_owned()),
    }
}

impl MarkOptions {
    pub fn reader(&self, n: Option<u32>) -> Reader {
        let reader = Reader::new().maybe(n, Reader::size);
        self.marks.iter().fold(reader, |reader, &(mark, meaning)| reader.mark(mark, meaning))
    }
}

/// What to call an input in messages.
pub fn name_of(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// Says which lines of an input were not read as boards.
pub fn tell_skipped(path: &Path, skipped: &Skipped) {
    if skipped.lines > 0 {
        tell(format_args!("note: {}: {skipped}", name_of(path)));
    }
}

/// The bytes of a file, or of stdin for `-`. Endless input is cut just past the reader's limit.
pub fn read_input(path: &Path) -> anyhow::Result<Vec<u8>> {
    let limit = MAX_INPUT_BYTES as u64;
    let mut bytes = Vec::new();
    let mut read = || {
        if path == "-" {
            return io::stdin().take(limit + 1).read_to_end(&mut bytes);
        }
        let file = File::open(path)?;
        if file.metadata()?.len() > limit {
            return Err(io::Error::other(format!(
                "it is over {} MiB, the most that is read; split it",
                limit >> 20
            )));
        }
        file.take(limit + 1).read_to_end(&mut bytes)
    };
    read().with_context(|| format!("cannot read {}", name_of(path)))?;
    Ok(bytes)
}

/// Queens that must stay, and squares that must stay empty.
#[derive(Args, Debug)]
#[command(next_help_heading = "Position")]
pub struct PositionOptions {
    /// Start from the board in FILE, or on stdin for -; # is a blocked square
    #[arg(long, value_name = "FILE")]
    pub board: Option<PathBuf>,
    /// Start with queens on these squares, as in a1,c2; a1 is the bottom left
    #[arg(long, value_name = "SQUARES", value_delimiter = ',')]
    queen: Vec<String>,
    /// Keep these squares empty
    #[arg(long, value_name = "SQUARES", value_delimiter = ',')]
    block: Vec<String>,
    #[command(flatten)]
    marks: MarkOptions,
}

impl PositionOptions {
    pub fn is_given(&self) -> bool {
        self.board.is_some() || !self.queen.is_empty() || !self.block.is_empty()
    }

    fn read_file(&self, path: &Path, n: Option<u32>, largest: u32) -> anyhow::Result<Board> {
        let input = read_input(path)?;
        let reader = self.marks.reader(n).largest(largest);
        let document = reader.open(&input).with_context(|| name_of(path))?;
        let mut boards = document.boards();
        let board = boards.only();
        tell_skipped(path, boards.skipped());
        let board = board.with_context(|| name_of(path))?;
        if let Some(row) = board.wholly_blocked_row() {
            tell(format_args!(
                "note: {}: all of row {} is blocked, so there is no solution; if # is an empty square there, say so with --mark '#=empty'",
                name_of(path),
                row + 1
            ));
        }
        Ok(board)
    }

    /// The board's size, from `n` or the file, and the position if one is given. A file's board has at most
    /// `largest` rows.
    pub fn read(&self, n: Option<u32>, largest: u32) -> anyhow::Result<(u32, Option<Board>)> {
        let mut board = match (&self.board, n) {
            (Some(path), _) => self.read_file(path, n, largest)?,
            (None, _) if !self.marks.marks.is_empty() => {
                bail!("--mark is for a board that is read from a file, and none is")
            }
            (None, Some(n)) => Board::new(n)?,
            (None, None) => bail!("give N, or a board with --board"),
        };
        let n = board.n();
        let squares = |names: &[String]| -> Result<Vec<Square>, queens::Error> {
            let names = names.iter().flat_map(|names| names.split_whitespace());
            // No position is wide enough for a file that begins with q, so that is the piece.
            let without_piece = |name| {
                Some(name)
                    .and_then(|name: &str| name.strip_prefix(['Q', 'q']))
                    .filter(|rest| rest.starts_with(char::is_alphabetic))
            };
            names.map(|name| Square::from_algebraic(without_piece(name).unwrap_or(name), n)).collect()
        };
        squares(&self.queen)?.into_iter().try_for_each(|square| board.add_queen(square))?;
        squares(&self.block)?.into_iter().try_for_each(|square| board.block(square))?;
        Ok((n, self.is_given().then_some(board)))
    }
}

#[derive(Args, Debug)]
pub struct Writing {
    /// The notation of the output
    #[arg(long, default_value = "grid", ignore_case = true, value_parser = choice::<Notation>())]
    format: Notation,
    /// Add ranks and files to a grid, and show given queens as ♛ and blocked squares as #
    #[arg(long)]
    labels: bool,
}

impl Writing {
    /// A writer of the solutions that complete `position`.
    pub fn writer(
        &self,
        n: u32,
        position: Option<&Board>,
    ) -> anyhow::Result<Writer<BufWriter<StdoutLock<'static>>>> {
        if self.labels && ![Notation::Grid, Notation::Svg].contains(&self.format) {
            bail!("--labels is for the grid and svg formats, not {}", self.format);
        }
        let no_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let is_terminal = io::stdout().is_terminal();
        // Programs read a plain grid, and know only Q and the dot.
        let is_for_people = is_terminal || self.labels || self.format == Notation::Svg;
        let writer = Writer::new(BufWriter::with_capacity(1 << 16, io::stdout().lock()), self.format, n)?;
        let writer = writer.colour(is_terminal && !no_colour && !dumb).labels(self.labels);
        Ok(writer.maybe(position.filter(|_| is_for_people).cloned(), Writer::position))
    }
}

/// What to say when there is nothing to print.
pub fn no_solution(n: u32, is_position: bool) -> String {
    if is_position {
        "no solution completes this position".to_owned()
    } else {
        format!("there is no solution for N = {n}")
    }
}
