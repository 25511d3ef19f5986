//! Shows the effect of each option that leaves no mark on a small command.
//!
//! Each function is given the folder to work in, the command and the option. Wherever the command could
//! behave in the same way without the option, the function runs it both ways.

use std::{
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use predicates::str::contains;
use queens::{Board, Count, Goal, Solution, Square, Turn, Variant};

use crate::common::Sandbox;

/// Returns what `line` prints, whatever its status.
fn printed(here: &Sandbox, line: &str) -> String {
    String::from_utf8(here.run(line).get_output().stdout.clone()).unwrap()
}

/// Returns the solutions that `list` or `solve` prints, of which there must be at least one.
fn solutions(here: &Sandbox, line: &str) -> Vec<Solution> {
    let text = printed(here, &format!("{line} --format perm"));
    assert!(!text.is_empty(), "{line}");
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// A program that is killed when this is dropped. Nobody reads its output, so a long list keeps it waiting.
struct Background(Child);

impl Background {
    /// Starts the program, with one thread as its default.
    fn start(here: &Sandbox, line: &str) -> Background {
        let mut command = Command::new(env!("CARGO_BIN_EXE_queens"));
        command.args(line.split_whitespace()).current_dir(&here.0).env("RAYON_NUM_THREADS", "1");
        Background(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap())
    }

    fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub fn prints_csv(here: &Sandbox, command: &str, option: &str) {
    let text = printed(here, &format!("{command} {option}"));
    let header = text.lines().next().unwrap();
    assert!(header.contains(',') && !header.contains(' '), "{command}: {text}");
}

pub fn prints_only_the_answer(here: &Sandbox, command: &str, option: &str) {
    let answer = printed(here, &format!("{command} {option}"));
    assert_eq!(answer.split_whitespace().count(), 1, "{command}: {answer}");
    assert!(printed(here, command).split_whitespace().count() > 1, "{command}");
}

pub fn shows_progress(here: &Sandbox, command: &str, option: &str) {
    // A merge has nothing to wait for unless it counts the symmetric solutions.
    let command = command.replace("merge", "merge --unique");
    here.run(&format!("{command} {option}")).success().stderr(contains("% after"));
    let told = here.run(&format!("{command} --progress never")).success().get_output().stderr.clone();
    assert!(!String::from_utf8(told).unwrap().contains("% after"), "{command}");
}

pub fn starts_nine_threads(here: &Sandbox, command: &str, option: &str) {
    // These keep their threads for far longer than it takes to look at them.
    let long_command = match command.split(' ').next().unwrap() {
        "audit" => {
            here.run("count 22 --shard 0/100 --checkpoint large").success();
            "audit large --sample 100"
        }
        "verify" => "verify 24",
        "list" => "list 20",
        other => panic!("there is no long form of {other}"),
    };
    let mut program = Background::start(here, &format!("{long_command} {option}"));
    let deadline = Instant::now() + Duration::from_secs(120);
    while std::fs::read_dir(format!("/proc/{}/task", program.0.id())).unwrap().count() <= 9 {
        assert!(!program.has_ended() && Instant::now() < deadline, "{long_command} never had nine workers");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn stops_at_the_time_limit(here: &Sandbox, _: &str, _: &str) {
    here.run("count 24 --time-limit 0.05 --quiet").code(3).stdout("");
}

pub fn takes_few_samples(here: &Sandbox, _: &str, option: &str) {
    // Without a budget, an estimate times at least 30 pieces.
    let samples = &here.json(&format!("estimate 22 --threads 1 {option}"))["results"][0]["samples"];
    assert!(samples.as_u64().unwrap() < 30, "{samples}");
}

/// Returns the row of an approximation with these `options`.
fn approximation(here: &Sandbox, options: &str) -> serde_json::Value {
    here.json(&format!("approximate 30 {options}"))["results"][0].clone()
}

pub fn approximates_for_a_time(here: &Sandbox, _: &str, _: &str) {
    // So many trials would take hours.
    assert!(
        approximation(here, "--time-limit 0.05 --trials 1000000000")["trials"].as_u64().unwrap() < 1_000_000
    );
}

pub fn approximates_to_an_error(here: &Sandbox, _: &str, option: &str) {
    assert!((0.04..=0.05).contains(&approximation(here, option)["error"].as_f64().unwrap()));
}

pub fn makes_a_thousand_trials(here: &Sandbox, _: &str, option: &str) {
    assert_eq!(approximation(here, option)["trials"], 1000);
}

pub fn repeats_the_sample(here: &Sandbox, command: &str, option: &str) {
    let sample = |option: &str| solutions(here, &format!("{command} --sample 5 {option}"));
    assert_eq!(sample(option), sample(option));
    assert_ne!(sample(""), sample(""));
}

pub fn warms_up(here: &Sandbox, _: &str, option: &str) {
    let command = "bench 16 --threads 1 --runs 2";
    let began = Instant::now();
    here.run(&format!("{command} {option}")).success();
    let without_warming_up = began.elapsed();
    // This is no test of speed: however noisy the machine, it cannot make 500 times the counts in twice the time.
    let mut program = Background::start(here, &format!("{command} --warmup 1000"));
    std::thread::sleep(2 * without_warming_up);
    assert!(!program.has_ended());
}

pub fn replaces_the_output(here: &Sandbox, command: &str, option: &str) {
    here.write("old.svg", "old");
    let line = format!("{command} --squares --plot old.svg");
    here.run(&line).code(2);
    here.run(&format!("{line} {option}")).success();
    assert!(here.read("old.svg").starts_with("<svg"));
}

pub fn recounts_every_unit(here: &Sandbox, command: &str, option: &str) {
    let share_with =
        |option: &str| here.json(&format!("{command} {option}"))["share_of_units"].as_f64().unwrap();
    assert!(share_with("") < 1.0 && share_with(option) == 1.0);
}

pub fn recounts_one_unit(here: &Sandbox, command: &str, option: &str) {
    let recounts = |line: &str| here.json(line)["results"].as_array().unwrap().len();
    assert_eq!(recounts(&format!("{command} {option}")), 1);
    assert!(recounts(command) > 1);
}

pub fn fails_below_the_ratio(here: &Sandbox, command: &str, option: &str) {
    // A benchmark has a ratio of exactly 1 to itself.
    here.run(&format!("{command} {option}")).success();
    here.run(&format!("{command} --fail-below 2")).failure();
}

pub fn prints_permutations(here: &Sandbox, command: &str, option: &str) {
    let first_line = |line: &str| printed(here, line).lines().next().unwrap().to_owned();
    assert_eq!(first_line(&format!("{command} {option}")).parse::<Solution>().unwrap().columns().len(), 11);
    assert!(first_line(command).contains('Q'));
}

pub fn prints_superqueens(here: &Sandbox, command: &str, option: &str) {
    let are_superqueens = |line: &str| {
        let mut boards = solutions(here, line).into_iter().map(|solution| Board::from(&solution));
        boards.all(|board| board.with_variant(Variant::Superqueens).check().is_solution())
    };
    assert!(are_superqueens(&format!("{command} {option}")));
    assert!(!are_superqueens(command));
}

pub fn lists_the_right_number(here: &Sandbox, command: &str, option: &str) {
    let report = Count::new(11).goal(Goal::Unique).run().unwrap();
    let expected = match option {
        "--limit 1" => 1,
        "--sample 3" => 3,
        "--unique" => report.answer.unique().unwrap(),
        "--symmetric half" => report.unchanged_by(Turn::Half).unwrap(),
        other => panic!("no number is known for {other}"),
    };
    assert_eq!(solutions(here, &format!("{command} {option}")).len() as u128, expected);
}

pub fn keeps_to_the_position(here: &Sandbox, command: &str, option: &str) {
    // Each option is made to rule out the first solution of the empty board.
    let first = solutions(here, command).remove(0);
    let taken = first.queens().next().unwrap();
    let beside = Square::new(0, taken.column + 1);
    let write_board = |mark: &str| {
        let cell = |square: Square| if square == taken { mark } else { "." };
        let row = |row| Vec::from_iter((0..11).map(|column| cell(Square::new(row, column)))).join(" ") + "\n";
        here.write("drawing", &String::from_iter((0..11).map(row)));
    };
    let options = match option.split(' ').next().unwrap() {
        "--queen" => format!("--queen {}", beside.algebraic(11)),
        "--block" => format!("--block {}", taken.algebraic(11)),
        "--board" => {
            write_board("#");
            "--board drawing".to_owned()
        }
        _ => {
            write_board("y");
            format!("--board drawing {option}")
        }
    };
    for solution in solutions(here, &format!("{command} {options}")) {
        assert!(solution.queens().all(|queen| queen != taken), "{command} {options}");
    }
}

pub fn fails_without_a_solution(here: &Sandbox, _: &str, option: &str) {
    here.run("solve 3").success();
    here.run(&format!("solve 3 {option}")).code(1);
}

pub fn expects_one_of_each_class(here: &Sandbox, _: &str, option: &str) {
    here.write("classes", &printed(here, "list 8 --unique"));
    here.run("check classes --all").code(1);
    here.run(&format!("check classes --all {option}")).success();
}

pub fn draws_the_board(here: &Sandbox, command: &str, option: &str) {
    let queens_drawn = |line: &str| printed(here, line).matches('Q').count();
    assert_eq!((queens_drawn(command), queens_drawn(&format!("{command} {option}"))), (0, 11));
}

pub fn reads_the_mark(here: &Sandbox, _: &str, option: &str) {
    here.write("marked", "y Q . .\n. . . Q\nQ . . .\n. . Q .\n");
    here.run("check marked").code(2);
    here.run(&format!("check marked {option}")).success();
}
