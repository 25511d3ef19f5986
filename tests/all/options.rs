//! Every pair of options of each command is honoured, or refused with its cause before any work.
#![cfg(all(feature = "cli", unix))]

use std::collections::BTreeSet;

use crate::common::{Sandbox, queens, stdout};

/// An option with its value, and after `=>` the signs of which one shows that it was honoured. They are looked for
/// in the JSON report without its spaces, in stderr, and in the names of the files. A `*` stands for any run that
/// succeeds, where the option leaves no trace.
type Options = &'static [&'static str];

const SHOWING: Options = &["--format csv => ,", "--quiet => *", "--progress always => *"];
const WHAT_TO_COUNT: Options = &[
    r#"--variant superqueens => "variant":"superqueens""#,
    r#"--variant toroidal => "variant":"toroidal""#,
    r#"--method naive => "method":"naive""#,
    r#"--method backtrack => "method":"backtrack""#,
    r#"--method parity => "method":"parity""#,
    r#"--method shapes => "method":"shapes""#,
    r#"--method folded => "method":"folded""#,
    r#"--kernel portable => "kernel":"portable""#,
    r#"--kernel VECTOR => "kernel":"VECTOR""#,
    "--device gpu => no driver is there, so this must be refused",
    r#"--split 2 => row-seeds | branch-tiles-2"#,
    // These take next to none.
    r#"--memory 1 => "first-row" | "levels" | "turns" | quarter-turns"#,
    r#"--threads 3 => "threads":3"#,
    "--symmetric => turns",
    "--symmetric quarter => quarter-turns | \"turns\"",
    r#"--levels => "levels""#,
    "--rowset 0x333 => row-set-tiles",
    "--squares => square-seeds | square-tiles",
];
const POSITIONS: Options = &["--board board", "--queen a1", "--block c3", "--mark y=blocked"];

struct Command {
    line: &'static str,
    options: Vec<String>,
}

fn commands() -> Vec<Command> {
    let command = |line, lists: &[&[&str]]| Command {
        line,
        options: lists.concat().into_iter().map(str::to_owned).collect(),
    };
    let positions =
        |signs: &str| Vec::from_iter(POSITIONS.iter().map(|option| format!("{option} => {signs}")));
    let with = |mut command: Command, more: Vec<String>| {
        command.options.extend(more);
        command
    };
    let counting: Options = &[
        r#"--branches 1 => "col1":1,"solutions" | "col1":2,"solutions""#,
        r#"--unique => "unique""#,
        "--checkpoint new => file:new",
        r#"--shard 0/2 => "shard":"0/2""#,
        r#"--shard 0/2:tiles => "shard":"0/2:tiles""#,
        r#"--skip empty => "scope":"shard""#,
        "--plot new.svg => file:new.svg",
        "--overwrite => file:new.svg",
        "--time-limit 1h => *",
    ];
    let estimating: Options = &[
        "--branches 1 => row-seeds | branch-tiles-1",
        r#"--unique => --unique | "sbatch":null"#,
        "--checkpoint new => \"unit_seconds\":0 | e-",
        "--shard 0/2 => \"unit_seconds\":0 | e-",
        "--skip empty => \"unit_seconds\":0 | e-",
        r#"--shards 2 => "shards":2"#,
        "--budget 0.001 => *",
        "--seed 1 => *",
    ];
    let benchmarking: Options = &[
        "--standard => it takes no N, so this must be refused",
        r#"--threads 3 => "threads":3"#,
        r#"--runs 2 => "runs":2"#,
        "--warmup 0 => *",
        r#"--pin => "pinned":true"#,
        r#"--project 7 => "threads":7"#,
        "--output-dir new => file:new",
        "--overwrite => file:new",
        r#"--label mine => "label":"mine""#,
        r#"--method naive,parity => "method":"naive""#,
        r#"--method naive => "method":"naive""#,
        r#"--method shapes => "method":"shapes""#,
        r#"--kernel portable,VECTOR => "kernel":"VECTOR""#,
        "--device gpu => refused",
        r#"--split 2 => "split":2"#,
        r#"--memory 1G => "memory_bytes":1073741824"#,
    ];
    let merging: Options = &[
        "--output new => file:new",
        "--drop 0=1 => refused",
        "--branches 1 => refused",
        r#"--squares => "squares""#,
        r#"--unique => "unique""#,
        "--plot new.svg => file:new.svg",
        "--overwrite => file:new",
    ];
    let auditing: Options = &[
        "--sample 1 => *",
        r#"--seed 7 => "seed":"7""#,
        "--kernel portable => portablekernel",
        "--scalar => scalar",
        "--device gpu => refused",
        "--memory 1 => scalar",
        "--threads 3 => *",
    ];
    let writing: Options = &["--format perm => *", "--labels => abcdefghijk", "--variant superqueens => *"];
    let listing: Options = &["--limit 1 => *", "--unique => *", "--symmetric half => *", "--threads 3 => *"];
    let checking: Options = &[
        r#"--size 11 => "n":11"#,
        "--all => \"holds_all\":false",
        "--unique => *",
        "--draw => refused",
        "--variant toroidal => toroidal",
        "--mark y=blocked => *",
    ];
    vec![
        with(command("count 11", &[SHOWING, WHAT_TO_COUNT, counting]), positions(r#""scope":"position""#)),
        with(
            command("estimate 11", &[SHOWING, WHAT_TO_COUNT, estimating]),
            positions("row-seeds | position-tiles | square- | branch- | first-row"),
        ),
        command("bench 6", &[&[SHOWING[0], SHOWING[2]], benchmarking]),
        command("merge squares", &[SHOWING, merging]),
        command("audit squares", &[SHOWING, auditing]),
        command("verify 4", &[SHOWING, &["--device gpu => refused", "--threads 3 => *"]]),
        command(
            "compare saved saved",
            &[
                &SHOWING[..1],
                &["--output-dir new => file:new", "--overwrite => file:new", "--fail-below 0.5 => *"],
            ],
        ),
        with(command("list 11", &[writing, listing]), positions("*")),
        with(command("solve 11", &[writing, &["--exit-code => *"]]), positions("*")),
        command("check solution", &[&SHOWING[..2], checking]),
        command("status squares", &[&SHOWING[..1]]),
        command("info", &[&SHOWING[..1]]),
    ]
}

fn flags_in(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| c != '-' && !c.is_ascii_lowercase()).filter(|word| word.starts_with("--")).collect()
}

/// The status and stderr of a run, and all that may show an option's effect. New files are removed.
fn run(here: &Sandbox, line: &str) -> (i32, String, String) {
    let before = here.names();
    let output = queens(line)
        .current_dir(&here.0)
        .env("OCL_ICD_VENDORS", here.path("saved"))
        .env_remove("OCL_ICD_FILENAMES")
        .output()
        .unwrap();
    let [printed, told] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let mut traces = printed.replace([' ', '\n'], "");
    for name in here.names().into_iter().filter(|name| !before.contains(name)) {
        std::fs::remove_file(here.path(&name))
            .or_else(|_| std::fs::remove_dir_all(here.path(&name)))
            .unwrap();
        traces += &format!("file:{name}");
    }
    (output.status.code().unwrap(), told, traces)
}

fn check_pair(here: &Sandbox, command: &Command, pair: [(&str, &str); 2]) {
    let line = format!("{} {} {}", command.line, pair[0].0, pair[1].0);
    let has_json = !["--format", "--quiet", "list ", "solve "].iter().any(|other| line.contains(other));
    let (status, told, traces) =
        run(here, &format!("{line}{}", if has_json { " --format json" } else { "" }));
    if status == 2 {
        assert!(traces.is_empty() && told.matches("error:").count() == 1, "{line}: {told}");
        let cause = told.split("Usage:").next().unwrap();
        for advised in flags_in(cause).difference(&flags_in(&format!("{line} --format --help"))) {
            let option = command.options.iter().find(|option| option.starts_with(advised)).unwrap();
            let (_, again, _) = run(here, &format!("{line} {}", option.split(" => ").next().unwrap()));
            assert!(!again.contains(&advised[2..]), "{line}: {told} and then: {again}");
        }
        return;
    }
    assert!(status == 0 || line.starts_with("check") || line.contains("--exit-code"), "{line}: {told}");
    for (option, signs) in pair.into_iter().filter(|&(_, signs)| signs != "*") {
        // Without the JSON, it is enough that the option is accepted just where it is with it.
        let is_shown = has_json || signs.starts_with("file:") || option == "--labels";
        let is_honoured = signs.split(" | ").any(|sign| traces.contains(sign) || told.contains(sign));
        assert!(
            is_honoured || !is_shown && !signs.contains("refused") || line.contains("--draw"),
            "{line}: no sign of {option} in {traces}"
        );
    }
}

#[test]
fn every_pair_of_options_is_honoured_or_refused() {
    let here = Sandbox::new();
    here.write("empty", "");
    here.write("board", "11/11/11/11/11/3#7/11/11/11/11/11");
    here.bash("queens count 6 --squares --checkpoint squares; queens solve 11 > solution; queens bench 6 --runs 2 --output-dir saved").success();
    let vector = queens::Kernel::Auto.resolve().unwrap().to_string();
    for mut command in commands() {
        command.options.iter_mut().for_each(|option| *option = option.replace("VECTOR", &vector));
        let help = stdout(&mut queens(&format!("{} --help", command.line)));
        let listed: String = help
            .lines()
            .filter(|line| line.starts_with("  -") || line.starts_with("      --"))
            .flat_map(|line| line.split_whitespace().take(2))
            .collect::<Vec<_>>()
            .join(" ");
        let options: Vec<(&str, &str)> =
            command.options.iter().map(|option| option.split_once(" => ").unwrap()).collect();
        let covered = options.iter().map(|(option, _)| option.split(' ').next().unwrap()).chain(["--help"]);
        assert_eq!(flags_in(&listed), covered.collect(), "{}", command.line);
        for (index, &first) in options.iter().enumerate() {
            for &second in options[..index]
                .iter()
                .chain(&[("", "*")])
                .filter(|other| flags_in(other.0) != flags_in(first.0))
            {
                check_pair(&here, &command, [first, second]);
            }
        }
    }
}
