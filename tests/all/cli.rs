//! Tests the command line as a whole: each command's formats, exit statuses and refusals.
//!
//! docs/command-line.md describes the commands. A *branch* is one placement of the queens of the first one or
//! two rows, and a *position* is a board with given queens or blocked squares. With `-q`, only the result is
//! printed.
#![cfg(feature = "cli")]

use predicates::{prelude::*, str::contains};
use queens::Kernel;

use crate::common::{FAILED, INCOMPLETE, REFUSED, Sandbox, json, queens, stdout, with_wrong_subtotal};

#[test]
fn count_in_each_format() {
    assert_eq!(stdout(&mut queens("count 8 -q")), "92\n");
    assert_eq!(stdout(&mut queens("count 0..4 -q")), "0 1\n1 1\n2 0\n3 0\n4 2\n");
    assert_eq!(stdout(&mut queens("count 8 --unique -q")), "12\n");
    assert_eq!(stdout(&mut queens("count 14 --rowset 0x1b99 -q")), "200\n");
    queens("count 8").assert().success().stdout(contains("agrees (OEIS A000170)")).stderr("");

    let result = &json(&mut queens("count 13 --threads 3"))["results"][0];
    // A count is a string in JSON, not a number.
    assert_eq!(result["solutions"], "73712");
    assert_eq!(result["method"], "parity");
    assert_eq!(result["threads"], 3);
    assert_eq!(result["agrees"], true);
    assert!(result["wall_seconds"].is_f64() && result["cpu_seconds"].is_f64());

    let csv = stdout(&mut queens("count 5..6 --format csv"));
    assert!(csv.starts_with("n,solutions,method,kernel,threads,wall_seconds,cpu_seconds,"), "{csv}");
    assert_eq!(csv.lines().count(), 3, "{csv}");
}

#[test]
fn branches_as_csv() {
    const SECONDS_COLUMN: usize = 5;
    let csv = stdout(&mut queens("count 4 --branches 2 --format csv"));
    assert!(csv.starts_with("n,col1,col2,solutions,share,seconds,mirrored\n"));
    let without_seconds = |line: &str| {
        let mut cells: Vec<&str> = line.split(',').collect();
        cells.remove(SECONDS_COLUMN);
        cells.join(",")
    };
    let rows: Vec<String> = csv.lines().skip(1).map(without_seconds).collect();
    assert_eq!(
        rows,
        [
            "4,1,3,0,0.0,false",
            "4,1,4,0,0.0,false",
            "4,2,4,1,0.5,false",
            "4,3,1,1,0.5,true",
            "4,4,1,0,0.0,true",
            "4,4,2,0,0.0,true"
        ]
    );

    // With the whole first row blocked there is no branch, but still a heading.
    let no_branch = stdout(&mut queens("count 2 --block a2,b2 --branches 1 --format csv"));
    assert_eq!(no_branch, "n,col1,solutions,share,seconds,mirrored\n");
}

#[test]
fn branches_as_text_have_their_total_and_load() {
    queens("count 8 --branches 1").assert().success().stdout(contains("Total: 92").and(contains("Load: ")));
}

#[test]
fn levels_as_csv() {
    assert_eq!(stdout(&mut queens("count 2 --levels --format csv")), "n,level,nodes\n2,0,1\n2,1,2\n2,2,0\n");
}

#[test]
fn tables_name_their_published_sequences() {
    for (option, sequences) in [
        ("--branches 2", "A059963"),
        ("--squares", "A059963"),
        ("--levels", "A319284"),
        ("--unique", "A002562, A032522, A033148"),
    ] {
        let arguments = format!("count 8 {option}");
        let source = format!("OEIS {sequences}");
        queens(&arguments).assert().success().stdout(contains(format!("agrees ({source})")));
        let result = &json(&mut queens(&arguments))["results"][0];
        assert_eq!(result["table_source"], source);
        assert_eq!(result["table_agrees"], true);
    }
    // The program has no published table for these.
    for arguments in ["count 13 --branches 1", "count 8 --squares --queen a1"] {
        assert!(json(&mut queens(arguments))["results"][0]["table_agrees"].is_null());
    }
}

/// Returns what a successful invocation of the program prints in the sandbox.
fn stdout_in(here: &Sandbox, arguments: &str) -> String {
    stdout(queens(arguments).current_dir(&here.0))
}

#[test]
fn squares_and_branches_have_plots() {
    const PLOT: &str = "--plot plot.svg --overwrite";
    let here = Sandbox::new();
    let csv = stdout_in(&here, &format!("count 4 --squares --block c4 --format csv {PLOT}"));
    assert!(csv.starts_with("n,row,col,solutions,share\n4,1,1,0,0.0\n4,1,2,1,1.0\n4,1,3,0,0.0\n"));
    assert_eq!(csv.lines().count(), 1 + 4 * 4);
    assert!(here.read("plot.svg").contains("a queen on each square, N = 4"));

    let no_square = stdout_in(&here, &format!("count 0 --squares --format csv {PLOT}"));
    assert_eq!(no_square, "n,row,col,solutions,share\n");

    assert_eq!(stdout_in(&here, &format!("count 8 --branches 1 -q {PLOT}")), "92\n");
    assert!(here.read("plot.svg").contains("19.57"), "18 of 92 is 19.57%");
}

#[test]
fn shards_of_a_table_of_squares_merge_into_the_table_its_plot_or_the_total() {
    let here = Sandbox::new();
    for index in 0..2 {
        let printed =
            stdout_in(&here, &format!("count 8 --squares --shard {index}/2 --checkpoint {index} -q"));
        assert!(printed.starts_with("subtotal"));
    }
    assert_eq!(
        stdout_in(&here, "merge 0 1 --squares --format csv --plot plot.svg --overwrite"),
        stdout_in(&here, "count 8 --squares --format csv")
    );
    assert!(here.read("plot.svg").contains("N = 8"));
    assert_eq!(stdout_in(&here, "merge 0 1 -q"), "92\n");
}

#[test]
fn an_estimate_takes_the_options_of_a_count() {
    let here = Sandbox::new();
    let estimate = |options: &str| {
        json(queens(&format!("estimate 16 --budget 0.01 {options}")).current_dir(&here.0))["results"][0]
            .take()
    };
    for (options, method) in [
        ("--branches 1", "parity"),
        ("--branches 1 --checkpoint file", "parity"),
        ("--squares", "parity"),
        ("--queen a1 --block c2 --method parity", "parity"),
        ("--rowset 0x3333", "parity"),
        ("--levels", "backtrack"),
        ("--unique", "parity"),
        ("--shard 1/2 --checkpoint file", "parity"),
    ] {
        let row = estimate(options);
        assert!(row["method"] == method && row["samples"].as_u64() >= Some(3), "{options}: {row}");
    }
    assert!(here.names().is_empty(), "an estimate wrote a file");

    // Nothing is left to do in a finished checkpoint, or in a shard that has no unit.
    here.run("count 16 --checkpoint file").success();
    assert_eq!(estimate("--checkpoint file")["core_seconds"], 0.0);
    assert_eq!(estimate("--shard 99/100 --checkpoint other")["core_seconds"], 0.0);
    here.run("estimate 15 --checkpoint file").code(REFUSED).stderr(contains("another count"));
}

#[test]
fn threads_default_to_the_environment() {
    assert_eq!(json(queens("count 8").env("RAYON_NUM_THREADS", "5"))["results"][0]["threads"], 5);
    // The option wins over the environment, and a thread with nothing to do is not started.
    let result = &json(queens("count 1 --threads 4096").env("RAYON_NUM_THREADS", "5"))["results"][0];
    assert_eq!(result["threads"], 4096);
    assert_eq!(result["threads_started"], 1);
}

#[test]
fn bad_input_gets_one_message_and_status_2() {
    // No CPU has the kernels of both x86 and Arm.
    let lacking =
        <Kernel as strum::VariantArray>::VARIANTS.iter().find(|kernel| kernel.resolve().is_err()).unwrap();
    // Each case is the arguments, and some words that the message must have.
    let cases = [
        ("count 33", "0 to 32"),
        ("count -1", "0 to 32"),
        ("count 8.5", "whole number"),
        ("count eight", "whole number"),
        ("count 12..8", "8..12"),
        ("count 123456789012345678901234567890", "0 to 32"),
        ("count", "give N"),
        ("count 8 --threads 99999999", "1 to 4096"),
        ("count 8 --threads 0", "1 to 4096"),
        ("count 8 --branches 3", "1 to 2"),
        ("count 8 --rowset 0x100", "beyond"),
        ("count 8 --kernel sse9", "possible values"),
        (&format!("count 8 --kernel {lacking}"), "needs"),
        ("count 8 --branches 1 --method naive", "no table"),
        ("count 8 --squares --split 1", "not both"),
        ("count 8 --squares --unique", "cannot be used with"),
        ("count 8 --plot a.svg", "table of squares or of branches"),
        ("count 8 --squares --plot a.png", ".svg"),
        ("count 8 --squares --plot missing/a.svg", "cannot write"),
        ("count 8..9 --squares --plot a.svg", "one N"),
        ("count 8 --squares --plot a.svg --checkpoint a.svg", "both"),
        ("count 8 --squares --plot a.svg --checkpoint file --shard 0/2", "merge"),
        ("estimate 8 --levels --queen a1", "whole empty board"),
        ("count 8..9 --rowset 0x3", "one N"),
        ("count 8..9 --queen a1", "one N"),
        ("count 8..9 --checkpoint file", "one N"),
        ("count 8 --levels --checkpoint file", "without"),
        ("count 8 --unique --queen a1", "position"),
        ("count 8 --method naive --checkpoint file", "naive"),
        ("count 8 --shard 0/2", "--checkpoint"),
        ("count 8 --shard 2/2 --checkpoint file", "K - 1"),
        ("count 18 --symmetric --shard 0/2", "say half or quarter"),
        ("count 8 --split 2 --branches 1", "its own rows"),
        ("count 8 --mark x=queen", "--mark is for"),
        ("list 10 --unique --queen a1 --limit 0", "position"),
        ("count 8 --time-limit soon", "90m"),
        ("count 8 --queen a1,h8", "h8 (row 1, column 8) attacks a1"),
        ("count 8 --queen a9", "off the 8 x 8 board"),
        ("count 8 --queen a1 --block a1", "both"),
        ("count 20..26 --memory 1M", "needs at least"),
        ("list 33", "0 to 32"),
        ("list 10 --unique --queen a1", "position"),
        ("list 11 --format svg", "1000 boards"),
        ("solve 1001", "perm"),
        ("solve 10000001 --format perm", "10000000"),
        ("solve 65 --queen a1", "up to 64"),
        ("check missing", "cannot read missing"),
        ("check -", "no board"),
        ("merge missing", "cannot open missing"),
        ("verify 30", "published"),
        ("bench 8 --threads 2..1", "backwards"),
    ];
    let here = Sandbox::new();
    for (arguments, cause) in cases {
        let one_message = predicate::function(|text: &str| text.matches("error:").count() == 1);
        here.run(arguments).code(REFUSED).stdout("").stderr(contains(cause).and(one_message));
    }
    assert!(here.names().is_empty(), "a refused command wrote a file");
}

#[test]
fn a_count_of_days_warns_and_a_time_limit_gives_no_total() {
    let run = queens("count 27 --threads 1 --time-limit 0.2s -q").assert();
    run.code(INCOMPLETE).stdout("").stderr(contains("days").and(contains("nothing is saved")));
}

#[test]
fn progress_goes_to_stderr_when_asked_for() {
    queens("count 12 -q --progress always").assert().success().stdout("14200\n").stderr(contains("N = 12: "));
}

#[test]
fn verify_makes_its_checks_on_every_kernel() {
    const CHECKS_WITHOUT_A_KERNEL: usize = 12;
    const CHECKS_PER_KERNEL: usize = 18;
    let verified = json(&mut queens("verify 7..8"));
    assert_eq!(verified["passed"], true);
    assert_eq!(
        verified["results"].as_array().unwrap().len(),
        CHECKS_WITHOUT_A_KERNEL + CHECKS_PER_KERNEL * Kernel::available().len()
    );
}

#[test]
fn info_names_the_kernel_that_auto_takes() {
    let info = json(&mut queens("info"));
    assert_eq!(info["results"][0]["kernel"], Kernel::Auto.resolve().unwrap().to_string());
}

/// The arithmetic of estimates is tested on scripted samples. Here, four more rows must cost more on any
/// clock.
#[test]
fn a_larger_board_gets_a_longer_estimate() {
    for method in ["naive", "backtrack", "parity", "shapes"] {
        let results =
            &json(&mut queens(&format!("estimate 13..17 --budget 0.05s --method {method}")))["results"];
        let [smallest, largest] = [0, 4].map(|index| results[index]["core_seconds"].as_f64().unwrap());
        assert_eq!(results[4]["method"], method);
        assert!(0.0 < smallest && smallest < largest, "{results}");
    }
}

#[test]
fn the_smallest_boards_have_estimates() {
    assert_eq!(stdout(&mut queens("estimate 0..3 --format csv")).lines().count(), 1 + 4);
}

#[test]
fn list_in_each_format() {
    assert_eq!(
        stdout(&mut queens("list 4 --format matrix")),
        "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0\n\n0 0 1 0\n1 0 0 0\n0 0 0 1\n0 1 0 0\n"
    );
    assert_eq!(stdout(&mut queens("list 8 --limit 2 --format perm")), "1 5 8 6 3 7 2 4\n1 6 8 3 7 4 2 5\n");
    assert_eq!(
        json(&mut queens("list 4")),
        serde_json::json!({ "n": 4, "solutions": [[2, 4, 1, 3], [3, 1, 4, 2]] })
    );
    // Each queen is one `<use>` element, and there are four solutions of six queens.
    assert_eq!(stdout(&mut queens("list 6 --format svg")).matches("<use").count(), 4 * 6);
}

#[test]
fn finding_no_solution_is_no_failure() {
    for arguments in ["list 3", "solve 2", "solve 4 --queen a1", "list 4 --block b4,c4"] {
        queens(arguments).assert().success().stdout("").stderr(contains("no solution"));
    }
}

#[test]
fn check_accepts_a_large_solution_from_solve() {
    let large = stdout(&mut queens("solve 100000 --format algebraic"));
    queens("check -").write_stdin(large).assert().success().stdout("board 1: a solution for N = 100000\n");
}

#[test]
fn check_fails_if_any_board_is_no_solution() {
    let checked = queens("check - --format csv").write_stdin("2 4 1 3\n1Q2/4/1Q2/4\n").assert();
    checked.code(FAILED).stdout("board,n,is_solution,missing,attacks\n1,4,true,0,\n2,4,false,2,b4-b2\n");
}

#[test]
fn positions_from_a_file_and_from_options() {
    let board = "8/8/8/8/8/8/8/Q7";
    queens("count --board - -q").write_stdin(board).assert().success().stdout("4\n");
    queens("count 8 --board - --block b5 -q").write_stdin(board).assert().success().stdout("3\n");
    queens("count 9 --board -").write_stdin(board).assert().code(REFUSED).stderr(contains("N is given as 9"));
    queens("count --board - -q --mark x=blocked")
        .write_stdin(".x..\n....\n....\n....")
        .assert()
        .success()
        .stdout("1\n");
    assert_eq!(stdout(&mut queens("solve 4 --queen Qb4 --format perm")), "2 4 1 3\n");
}

#[test]
fn shards_merge_and_audit() {
    // The 16 x 16 board has so many solutions, and so many distinct ones.
    const TOTAL: &str = "14772512";
    const UNIQUE: &str = "1846955";
    let here = Sandbox::new();

    // In no format does a shard, or a merge of too few, pass its subtotal off as the total.
    here.run("count 16 --shard 0/3 --checkpoint 0 -q").success().stdout(contains("subtotal "));
    here.run("count 16 --shard 1/3 --checkpoint 1 --unique")
        .success()
        .stdout(contains("subtotal").and(contains("published").not()));
    here.run("merge 0 -q").code(INCOMPLETE).stdout("").stderr(contains("shards 1-2 of 3"));
    here.run("count 16 --shard 2/3 --checkpoint 2 --format json")
        .success()
        .stdout(contains("\"solutions\": null"));

    // The shards merge in any order, even if one is given twice, into an ordinary checkpoint.
    here.run("merge 2 0 1 1 --output all").success().stdout(contains(TOTAL).and(contains("agrees")));
    here.run("merge all --unique -q").success().stdout(format!("{UNIQUE}\n"));
    here.run("count 16 --checkpoint all").success().stdout(contains(TOTAL).and(contains("all the runs")));
    here.run("audit 0 1 2 --sample 1 --seed 1").success().stdout(contains("filtered lists"));

    // A wrong record is caught by a right one, by the published total, and by a recount.
    here.write("wrong", &with_wrong_subtotal(&here.read("all"), 8));
    here.run("merge all wrong").code(FAILED).stdout("").stderr(contains("conflict"));
    for arguments in ["merge wrong", "count 16 --checkpoint wrong"] {
        here.run(arguments)
            .code(FAILED)
            .stdout(contains("DIFFERS"))
            .stderr(contains(format!("published value is {TOTAL}")));
    }
    // The first record follows the header and the lines of the three runs.
    here.run("audit wrong --sample 999 --kernel portable").code(FAILED).stderr(contains("wrong, line 5"));
}

#[test]
fn completions_and_the_man_page_cover_the_commands() {
    assert!(stdout(&mut queens("completions bash")).contains("--checkpoint"));
    let page = stdout(&mut queens("man"));
    assert!(
        page.contains(".TH queens 1") && page.contains("QUEENS AUDIT") && page.contains("\\-\\-time\\-limit")
    );
}
