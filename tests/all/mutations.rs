//! Valid files with one token changed, dropped or added. The reader must give what a plain model of the
//! spoilt file gives, or refuse it.

use std::collections::BTreeSet;

use crate::common::listed;
use fastrand::Rng;
use queens::{Board, List, Solution, notation::Reader};

/// Rows and columns count from 0 at the top left.
#[derive(Clone, Debug, Default, PartialEq)]
struct Model {
    n: i32,
    queens: BTreeSet<(i32, i32)>,
    blocked: BTreeSet<(i32, i32)>,
}

impl Model {
    fn of(board: &Board) -> Model {
        let set =
            |squares: &[queens::Square]| squares.iter().map(|at| (at.row as i32, at.column as i32)).collect();
        Model { n: board.n() as i32, queens: set(board.queens()), blocked: set(board.blocked()) }
    }

    fn is_solution(&self) -> bool {
        let attack = |a: &(i32, i32), b: &(i32, i32)| {
            a.0 == b.0 || a.1 == b.1 || (a.0 - b.0).abs() == (a.1 - b.1).abs()
        };
        self.queens.len() == self.n as usize
            && self.queens.iter().all(|a| self.queens.iter().all(|b| a == b || !attack(a, b)))
    }

    fn mark(&self, square: (i32, i32)) -> usize {
        usize::from(self.queens.contains(&square)) + 2 * usize::from(self.blocked.contains(&square))
    }
}

/// The marks are for empty, queen and blocked.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Notation {
    Columns { origin: i32 },
    Drawing([&'static str; 3]),
    Fen,
    Squares,
    Pairs { name: &'static str, origin: i32 },
}

/// What goes before a board, between its tokens, between its rows, and after it. `@` is the board's number.
type Wrapper = [&'static str; 4];

const LISTS: &[Wrapper] = &[
    ["", " ", "", "\n"],
    ["", ",", "", "\n"],
    ["", "\n", "", "\n\n"],
    ["Solution @: ", " ", "", "\n"],
    ["@. ", " ", "", "\n"],
    ["Solution @:\n", "\t", "", "\n----------\n"],
    ["queens = [", ", ", "", "];\n"],
    ["[\n", ",\n", "", "\n]\n"],
];
const ROWS: &[Wrapper] = &[
    ["", " ", "\n", "\n\n"],
    ["", "", "\n", "\n"],
    ["Board @\n", ",", "\n", "\n"],
    ["| ", " | ", " |\n| ", " |\n\n"],
    ["board = [[", ", ", "],\n [", "]]\n"],
    ["[\"", "", "\", \"", "\"]\n"],
    ["{\"board\": [[\"", "\", \"", "\"], [\"", "\"]]}\n"],
    ["[| ", ", ", "\n | ", " |];\n"],
];
const WORDS: [&str; 5] = ["oops", "four", "?", "walls", "Z"];

impl Notation {
    fn wrappers(self) -> Vec<Wrapper> {
        match self {
            Notation::Columns { .. } => [
                LISTS,
                &[
                    ["columns\t", ", ", "", ",\n"],
                    ["@\t", " ", "", "\n"],
                    ["{\"solution\": [", ",", "", "]}\n"],
                ],
            ]
            .concat(),
            Notation::Drawing(_) => ROWS.to_vec(),
            Notation::Fen => vec![
                ["", "", "/", "\n"],
                ["FEN: ", "", "/", " w - - 0 1\n"],
                ["{\"fen\": \"", "", "/", "\"}\n"],
            ],
            Notation::Squares => [LISTS, &[["{\"queens\": [\"", "\", \"", "", "\"]}\n"]]].concat(),
            Notation::Pairs { name: "", .. } => {
                vec![["[", ", ", "", "]\n"], ["Solution @:\n", "\n", "", "\n"]]
            }
            Notation::Pairs { .. } => vec![
                ["Answer: @\n", " ", "", "\n"],
                ["Solution @\n", ".\n", "", ".\n"],
                ["{", ", ", "", "}\n"],
            ],
        }
    }

    fn tokens(self, model: &Model) -> Vec<Vec<String>> {
        let (n, marked) = (model.n, || model.queens.iter().chain(&model.blocked));
        let drawn = |marks: [&str; 3]| {
            (0..n)
                .map(|row| (0..n).map(|column| marks[model.mark((row, column))].to_owned()).collect())
                .collect()
        };
        let name = |&(row, column): &(i32, i32)| match self {
            Notation::Pairs { name, origin } => {
                format!(
                    "{}({},{})",
                    if model.mark((row, column)) == 2 { "block" } else { name },
                    row + origin,
                    column + origin
                )
            }
            _ => format!(
                "{}{}{}",
                ["", "", "#"][model.mark((row, column))],
                (b'a' + column as u8) as char,
                n - row
            ),
        };
        match self {
            Notation::Columns { origin } => {
                let column = |row| {
                    model.queens.iter().find(|queen| queen.0 == row).map_or(-1, |queen| queen.1 + origin)
                };
                vec![(0..n).map(|row| column(row).to_string()).collect()]
            }
            Notation::Drawing(marks) => drawn(marks),
            Notation::Fen => {
                let rank = |row: Vec<String>| {
                    let runs = row.chunk_by(|a, b| a == "." && b == ".");
                    runs.map(|run| if run[0] == "." { run.len().to_string() } else { run[0].clone() })
                        .collect()
                };
                Vec::into_iter(drawn([".", "Q", "#"])).map(rank).collect()
            }
            _ => vec![marked().map(name).collect()],
        }
    }

    /// The board that `rows` stand for, and the origin that they show; `None` if they make no sense.
    fn model(self, rows: &[Vec<String>], size: Option<i32>) -> Option<(Model, Option<i32>)> {
        // Each as its row, its column and its mark.
        let mut items: Vec<(i32, i32, usize)> = Vec::new();
        let (mut n, mut origin) = (rows.len() as i32, None);
        for (row, tokens) in (0..).zip(rows) {
            let mut column = 0;
            let runs = tokens.concat();
            let fen = runs
                .as_bytes()
                .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
                .map(|run| String::from_utf8_lossy(run).into());
            for token in if self == Notation::Fen { fen.collect() } else { tokens.clone() } {
                let mut width = 1;
                match self {
                    Notation::Columns { .. } => items.push((column, token.parse().ok()?, 1)),
                    Notation::Drawing(marks) => {
                        items.push((row, column, marks.iter().position(|mark| *mark == token)?))
                    }
                    Notation::Fen if token == "Q" || token == "#" => {
                        items.push((row, column, 1 + usize::from(token == "#")))
                    }
                    Notation::Fen => width = token.parse().ok()?,
                    Notation::Squares => {
                        let (file, rank) = token.trim_start_matches('#').split_at_checked(1)?;
                        items.push((
                            rank.parse().ok()?,
                            i32::from(file.as_bytes()[0] - b'a'),
                            1 + usize::from(token.starts_with('#')),
                        ));
                    }
                    Notation::Pairs { .. } => {
                        let (row, column) = token.split_once('(')?.1.trim_end_matches(')').split_once(',')?;
                        items.push((
                            row.parse().ok()?,
                            column.parse().ok()?,
                            1 + usize::from(token.starts_with('b')),
                        ));
                    }
                }
                column += width;
            }
            if matches!(self, Notation::Drawing(_) | Notation::Fen) && column != n {
                return None;
            }
        }
        let has = |items: &[(i32, i32, usize)], column: i32| items.iter().any(|item| item.1 == column);
        match self {
            Notation::Columns { .. } => {
                n = items.len() as i32;
                origin = if has(&items, 0) { Some(0) } else { has(&items, n).then_some(1) };
                let first = origin.unwrap_or((!has(&items, -1)).into());
                items = items
                    .iter()
                    .filter(|item| item.1 != -1)
                    .map(|item| (item.0, item.1 - first, 1))
                    .collect();
            }
            Notation::Squares => {
                n = size.or(items.iter().map(|item| item.0.max(item.1 + 1)).max())?;
                items.iter_mut().for_each(|item| item.0 = n - item.0);
            }
            Notation::Pairs { .. } => {
                let first = i32::from(items.iter().all(|item| item.0 != 0 && item.1 != 0));
                items.iter_mut().for_each(|item| (item.0, item.1) = (item.0 - first, item.1 - first));
                (n, origin) = (size.or(items.iter().map(|item| item.0.max(item.1) + 1).max())?, Some(first));
            }
            _ => {}
        }
        let marked = |mark| items.iter().filter(|item| item.2 == mark).map(|item| (item.0, item.1)).collect();
        let is_on_board = items.iter().all(|item| (0..n).contains(&item.0) && (0..n).contains(&item.1));
        let are_apart =
            items.iter().map(|item| (item.0, item.1)).collect::<BTreeSet<_>>().len() == items.len();
        (is_on_board && are_apart && size.is_none_or(|size| size == n))
            .then(|| (Model { n, queens: marked(1), blocked: marked(2) }, origin))
    }
}

struct File {
    is_position: bool,
    notation: Notation,
    wrapper: Wrapper,
    boards: Vec<Vec<Vec<String>>>,
    size: Option<i32>,
    total: Option<usize>,
    /// A last line of a position, which blocks one more square if its label is the usual one.
    postscript: Option<[&'static str; 2]>,
}

impl File {
    fn text(&self) -> String {
        let [before, between, between_rows, after] = self.wrapper;
        let mut text = self.size.map_or_else(String::new, |n| format!("N = {n}\n"));
        for (number, rows) in (1..).zip(&self.boards) {
            let rows: Vec<String> = rows.iter().map(|row| row.join(between)).collect();
            text +=
                &format!("{}{}{after}", before.replace('@', &format!("{number}")), rows.join(between_rows));
        }
        text + &self.total.map_or_else(String::new, |total| format!("Total solutions: {total}\n"))
            + &self.postscript.map_or_else(String::new, |[label, square]| format!("{label} {square}\n"))
    }

    fn model(&self) -> Option<Vec<Model>> {
        let mut boards = self.boards.clone();
        // A word with a line to itself is a remark.
        if self.wrapper[1].contains('\n') && !self.wrapper[0].contains('[') {
            boards.iter_mut().for_each(|rows| rows[0].retain(|token| !WORDS.contains(&token.as_str())));
        }
        // A word before the items of a line is the program's own, unless this is a position.
        if !self.is_position && !matches!(self.notation, Notation::Drawing(_)) {
            for rows in &mut boards {
                if rows[0].first().is_some_and(|first| WORDS.contains(&first.as_str())) {
                    rows[0].remove(0);
                }
            }
        }
        let (mut models, origins): (Vec<_>, Vec<_>) =
            boards.iter().map(|rows| self.notation.model(rows, self.size)).collect::<Option<_>>()?;
        if let Some([label, square]) = self.postscript {
            let (added, _) = Notation::Squares
                .model(&[vec![square.to_owned()]], Some(models[0].n))
                .filter(|_| label == "blocked:")?;
            models[0].blocked.extend(added.queens);
        }
        (origins.iter().flatten().collect::<BTreeSet<_>>().len() <= 1).then_some(models)
    }

    fn mutate(&mut self, random: &mut Rng, others: &[String]) {
        let other_number = |random: &mut Rng, number: i32| number + random.choice([-1, 1, 2]).unwrap();
        match (random.u8(..10), &mut self.size, &mut self.total, &mut self.postscript) {
            (0, Some(size), ..) => *size = other_number(random, *size),
            (1, _, Some(total), _) => *total = other_number(random, *total as i32) as usize,
            (2..=4, .., Some([label, _])) => {
                *label = random.choice(["walls:", "not", "also a queen at", "keep free:", "x ="]).unwrap()
            }
            _ => {
                let board = random.usize(..self.boards.len());
                let row = random.choice(&mut self.boards[board]).unwrap();
                let word = random.choice(WORDS).unwrap().to_owned();
                let token = if random.u8(..4) == 0 { word } else { random.choice(others).unwrap().clone() };
                let (at, before) = (random.usize(..row.len()), random.usize(..=row.len()));
                match random.u8(..3) {
                    0 => row[at] = token,
                    1 if row.len() > 1 => drop(row.remove(at)),
                    _ => row.insert(before, token),
                }
            }
        }
    }
}

/// A valid file of solutions, or of one position, and the boards that it holds.
fn valid_file(random: &mut Rng, solutions: &[Solution], is_position: bool) -> (File, Vec<Model>) {
    let origin = random.i32(0..=1);
    let drawing = Notation::Drawing(
        random.choice([[".", "Q", "#"], ["0", "1", "#"], ["-", "Q", "#"], ["·", "♛", "#"]]).unwrap(),
    );
    let pairs = |name| Notation::Pairs { name, origin: if is_position { 1 } else { origin } };
    let notations = [
        Notation::Columns { origin: if is_position { 0 } else { origin } },
        drawing,
        drawing,
        Notation::Fen,
        Notation::Squares,
        pairs("queen"),
        pairs(""),
    ];
    let notation = notations[random.usize(..notations.len() - usize::from(is_position))];
    let is_list = matches!(notation, Notation::Squares | Notation::Pairs { .. });
    // A position has no log, so there "Answer:" is an unknown label.
    let wrappers =
        notation.wrappers().into_iter().filter(|wrapper| !is_position || wrapper[0] != "Answer: @\n");
    let wrapper = random.choice(wrappers.collect::<Vec<_>>()).unwrap();
    let boards = if is_position { 1 } else { random.usize(1..=3) };
    let mut models: Vec<Model> =
        (0..boards).map(|_| Model::of(&Board::from(random.choice(solutions).unwrap()))).collect();
    let n = models[0].n;
    let postscript = (is_position && notation == Notation::Squares && !wrapper[0].contains('{'))
        .then_some(["blocked:", "a1"]);
    if is_position {
        let kept =
            random.choose_multiple(models[0].queens.iter().copied().filter(|queen| *queen != (n - 1, 0)), 2);
        let blocked = (random.i32(0..n - 1), random.i32(0..n));
        models[0].blocked.extend(
            (!kept.contains(&blocked) && !matches!(notation, Notation::Columns { .. })).then_some(blocked),
        );
        models[0].queens = kept.into_iter().collect();
    }
    let file = File {
        is_position,
        notation,
        wrapper,
        boards: models.iter().map(|model| notation.tokens(model)).collect(),
        size: (is_position && is_list || random.bool()).then_some(n),
        total: (!is_position && random.bool()).then_some(boards),
        postscript,
    };
    models[0].blocked.extend(postscript.map(|_| (n - 1, 0)));
    (file, models)
}

/// The boards, and whether any stated total is their number.
fn read(file: &File) -> Result<(Vec<Model>, bool), queens::Error> {
    let (text, is_position) = (file.text(), file.is_position);
    let document = Reader::new().finished(!is_position).open(text.as_bytes())?;
    let mut boards = document.boards();
    let read = if is_position { vec![boards.only()?] } else { boards.by_ref().collect::<Result<_, _>>()? };
    Ok((read.iter().map(Model::of).collect(), boards.stated_total().is_none()))
}

fn try_mutations(files: u32) {
    let mut random = Rng::with_seed(21);
    let solutions: Vec<Vec<Solution>> = (4..=9).map(|n| listed(&List::new(n))).collect();
    let (mut refused, mut exact, mut failed, mut wrong) = (0, 0, 0, Vec::new());
    for _ in 0..files {
        let (is_position, solutions) = (random.bool(), random.choice(&solutions).unwrap());
        let (mut file, models) = valid_file(&mut random, solutions, is_position);
        assert_eq!(file.model().as_ref(), Some(&models), "the model of:\n{}", file.text());
        let unspoilt = read(&file).map_err(|error| error.to_string());
        if unspoilt != Ok((models, true)) {
            wrong.push(format!("{}is valid, and gave {unspoilt:?}", file.text()));
        }

        // Tokens of a board that is one larger, so that some are off this one.
        let n = solutions[0].n() as i32 + 1;
        let square = |random: &mut Rng| BTreeSet::from([(random.i32(0..n), random.i32(0..n))]);
        let mut other = Model { n, queens: square(&mut random), blocked: BTreeSet::new() };
        other.blocked.extend(square(&mut random).difference(&other.queens).filter(|_| is_position));
        let mut others = file.notation.tokens(&other).concat();
        others.dedup();
        file.mutate(&mut random, &others);

        let total_holds = file.total.is_none_or(|total| total == file.boards.len());
        let passes =
            |models: &[Model], total_holds: bool| total_holds && models.iter().all(Model::is_solution);
        match (read(&file), file.model()) {
            (Err(_), _) => refused += 1,
            (Ok((read, holds)), Some(truth)) if read == truth && holds == total_holds => exact += 1,
            // The verdict on the file is the true one, though its boards were told apart in another way.
            (Ok((read, holds)), truth)
                if !is_position
                    && !passes(&read, holds)
                    && truth.as_ref().is_none_or(|truth| !passes(truth, total_holds)) =>
            {
                failed += 1;
            }
            // A remark ends a list whose first items are a whole smaller board, unless N is stated.
            (Ok((read, _)), Some(truth))
                if file.size.is_none()
                    && file.wrapper[1].contains('\n')
                    && read.iter().any(|board| board.n < truth[0].n && board.is_solution())
                    && WORDS.iter().any(|word| file.text().contains(word)) => {}
            (Ok(read), truth) => wrong.push(format!("{}gave {read:?}\nand not {truth:?}", file.text())),
        }
    }
    println!(
        "{files} files: {exact} read as the model does, {failed} more rightly failed, {refused} refused, {} wrong",
        wrong.len()
    );
    assert!(wrong.is_empty(), "{}", wrong[..wrong.len().min(20)].join("\n\n"));
    assert!(exact > files / 5, "too many were refused to show anything");
}

#[test]
fn a_spoilt_file_gets_its_true_answer_or_a_refusal() {
    try_mutations(10_000);
}

#[test]
#[ignore = "a hundred times as long"]
fn a_million_spoilt_files() {
    try_mutations(1_000_000);
}
