//! `queens trace`.

use std::{
    io::{self, BufWriter, Write},
    ops::ControlFlow,
};

use anyhow::ensure;
use clap::{Args, ValueEnum};
use queens::{Action, Board, MAX_N, TraceStep, notation::draw_attacks};
use serde_json::{Value, json};

use crate::cli::{
    args::{self, VariantChoice},
    boards::PositionOptions,
    exit::Exit,
    plot::tree::Tree,
};

const MASKS: [&str; 3] = ["columns", "rightward", "leftward"];

/// Watch the plain row-by-row search, step by step
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens trace 4
  queens trace 4 --draw --bits
  queens trace 6 --all --format svg > tree.svg
  queens trace 8 --queen d4")]
pub struct TraceCommand {
    /// The board size, from 0 to 32
    #[arg(value_parser = args::size, allow_negative_numbers = true)]
    n: Option<u32>,
    /// Go on after the first solution
    #[arg(long)]
    all: bool,
    /// Stop after this many steps
    #[arg(long, value_name = "K", default_value_t = 2000, allow_negative_numbers = true)]
    limit: u64,
    /// Show the board at each step
    #[arg(long)]
    draw: bool,
    /// Show the bitboard search's three masks of attacked squares in each step's row, from column a
    #[arg(long)]
    bits: bool,
    /// The form of the output: svg is the search tree
    #[arg(long, default_value = "text", ignore_case = true)]
    format: TraceFormat,
    #[command(flatten)]
    rules: VariantChoice,
    #[command(flatten)]
    position: PositionOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum TraceFormat {
    Text,
    Json,
    Svg,
}

/// The steps so far.
#[derive(Default)]
struct Tally {
    /// By [`Action`].
    actions: [u64; 4],
    is_cut_short: bool,
}

impl Tally {
    fn steps(&self) -> u64 {
        self.actions.iter().sum()
    }

    /// The tries, placements, backtracks and solutions.
    fn figures(&self) -> [u64; 4] {
        let [rejections, placements, backtracks, solutions] = self.actions;
        [rejections + placements, placements, backtracks, solutions]
    }

    fn sentence(&self) -> String {
        let counted =
            |count, [one, several]: [&str; 2]| format!("{count} {}", if count == 1 { one } else { several });
        let [tries, placements, backtracks, solutions] = self.figures();
        let found = if solutions == 0 {
            "no solution".to_owned()
        } else {
            counted(solutions, ["solution", "solutions"])
        };
        let cut = format!(
            " so far; cut short after {}, so raise --limit to see more",
            counted(self.steps(), ["step", "steps"])
        );
        format!(
            "{}, {}, {}: {found}{}",
            counted(tries, ["try", "tries"]),
            counted(placements, ["placement", "placements"]),
            counted(backtracks, ["backtrack", "backtracks"]),
            if self.is_cut_short { &cut } else { "" }
        )
    }
}

impl TraceCommand {
    pub fn run(&self) -> anyhow::Result<Exit> {
        ensure!(
            self.format == TraceFormat::Text || !(self.draw || self.bits),
            "--draw and --bits are for text; json always has the queens and the masks"
        );
        let (n, position) = self.position.read(self.n, MAX_N)?;
        let board = position.map_or_else(|| Board::new(n), Ok)?.with_variant(self.rules.variant);
        // A refusal comes before any output.
        board.trace(|_| ControlFlow::Break(()))?;
        let mut out = BufWriter::new(io::stdout().lock());
        match self.format {
            TraceFormat::Text => {
                let tally = self
                    .follow(&board, |number, step| Ok(out.write_all(self.text(number, step).as_bytes())?))?;
                writeln!(out, "{}", tally.sentence())?;
            }
            TraceFormat::Json => {
                write!(out, r#"{{"n": {n}, "variant": "{}", "results": ["#, board.variant())?;
                let tally = self.follow(&board, |number, step| {
                    Ok(write!(out, "{}\n  {}", if number > 1 { "," } else { "" }, fields(step))?)
                })?;
                let [tries, placements, backtracks, solutions] = tally.figures();
                let figures = format!(
                    r#""tries": {tries}, "placements": {placements}, "backtracks": {backtracks}, "solutions": {solutions}"#
                );
                writeln!(out, "\n], {figures}, \"cut_short\": {}}}", tally.is_cut_short)?;
            }
            TraceFormat::Svg => {
                let mut tree = Tree::new(n);
                let tally = self.follow(&board, |_, step| tree.add(step))?;
                out.write_all(tree.draw(&tally.sentence())?.as_bytes())?;
            }
        }
        out.flush()?;
        Ok(Exit::Done)
    }

    /// Gives `show` each step that is wanted, with its number from 1.
    fn follow(
        &self,
        board: &Board,
        mut show: impl FnMut(u64, &TraceStep) -> anyhow::Result<()>,
    ) -> anyhow::Result<Tally> {
        let (mut tally, mut shown) = (Tally::default(), Ok(()));
        board.trace(|step| {
            tally.is_cut_short = tally.steps() == self.limit;
            if !tally.is_cut_short {
                tally.actions[step.action as usize] += 1;
                shown = show(tally.steps(), &step);
            }
            let ends = tally.is_cut_short || shown.is_err() || step.action == Action::Solution && !self.all;
            if ends { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        shown.map(|()| tally)
    }

    fn text(&self, number: u64, step: &TraceStep) -> String {
        let n = step.board.n();
        let digits = |mask: u32| {
            String::from_iter((0..n).map(|column| if mask >> column & 1 == 1 { '1' } else { '0' }))
        };
        let masks =
            MASKS.into_iter().zip(step.masks.map(digits)).filter(|_| self.bits && step.square.is_some());
        if !self.draw {
            let indent = 2 * step.square.map_or(n, |square| square.row) as usize;
            let beside: String = masks.map(|(name, digits)| format!("  {name} {digits}")).collect();
            let (sentence, width) =
                (format!("{:indent$}{step}", ""), if beside.is_empty() { 0 } else { 2 * n as usize + 30 });
            return format!("{number:4}  {sentence:width$}{beside}\n");
        }
        // With a queen on a rejected square, the drawing shows her attackers.
        let mut board = step.board.clone();
        step.attacker
            .and(step.square)
            .into_iter()
            .for_each(|square| board.add_queen(square).expect("an open square"));
        let drawing = draw_attacks(&board).unwrap_or_default();
        let (mut rows, width) = (
            Vec::from_iter(drawing.lines().map(str::to_owned)),
            drawing.lines().map(str::len).max().unwrap_or(0),
        );
        for (index, (name, digits)) in masks.enumerate() {
            rows.resize(rows.len().max(index + 1), String::new());
            rows[index] = format!("{:width$}    {name:9} {digits}", rows[index]);
        }
        rows.iter().fold(format!("{number:4}  {step}\n"), |text, row| format!("{text}      {row}\n")) + "\n"
    }
}

fn fields(TraceStep { action, square, attacker, board, masks, .. }: &TraceStep) -> Value {
    let name = |square: &queens::Square| square.algebraic(board.n());
    let mut fields = json!({
        "action": <&str>::from(action),
        "square": square.as_ref().map(name),
        "attacker": attacker.as_ref().map(name),
        "queens": Vec::from_iter(board.queens().iter().map(name)),
    });
    MASKS.into_iter().zip(masks).for_each(|(name, &mask)| fields[name] = json!(square.map(|_| mask)));
    fields
}
