//! The command line: formats, exit statuses and refusals.
#![cfg(feature = "cli")]

use crate::common::{json, queens, stdout, with_wrong_subtotal};
use predicates::{prelude::*, str::contains};
use queens::Kernel;

#[test]
fn count_in_each_format() {
    assert_eq!(stdout(&mut queens("count 8 -q")), "92\n");
    assert_eq!(stdout(&mut queens("count 0..4 -q")), "0 1\n1 1\n2 0\n3 0\n4 2\n");
    assert_eq!(stdout(&mut queens("count 8 --unique -q")), "12\n");
    assert_eq!(stdout(&mut queens("count 14 --rowset 0x1b99 -q")), "200\n");
    queens("count 8").assert().success().stdout(contains("agrees (OEIS A000170)")).stderr("");

    let result = &json(&mut queens("count 13 --threads 3"))["results"][0];
    let fields = ["solutions", "method", "threads", "agrees"].map(|field| result[field].to_string());
    assert_eq!(fields, ["\"73712\"", "\"parity\"", "3", "true"]);
    assert!(result["wall_seconds"].is_f64() && result["cpu_seconds"].is_f64());
    let csv = stdout(&mut queens("count 5..6 --format csv"));
    assert!(
        csv.starts_with("n,solutions,method,kernel,threads,wall_seconds,cpu_seconds,")
            && csv.lines().count() == 3,
        "{csv}"
    );
}

#[test]
fn branches_and_levels_as_csv() {
    let csv = stdout(&mut queens("count 4 --branches 2 --format csv"));
    let without_seconds = |line: &str| {
        [&line.split(',').collect::<Vec<_>>()[..5], &[line.rsplit(',').next().unwrap()]].concat().join(",")
    };
    assert!(csv.starts_with("n,col1,col2,solutions,share,seconds,mirrored\n"));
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
    let no_branch = stdout(&mut queens("count 2 --block a2,b2 --branches 1 --format csv"));
    assert_eq!(no_branch, "n,col1,solutions,share,seconds,mirrored\n");
    queens("count 8 --branches 1").assert().success().stdout(contains("Total: 92").and(contains("Load: ")));
    assert_eq!(stdout(&mut queens("count 2 --levels --format csv")), "n,level,nodes\n2,0,1\n2,1,2\n2,2,0\n");
}

#[test]
fn tables_name_their_published_sequences() {
    for (option, source) in [
        ("--branches 2", "A059963"),
        ("--squares", "A059963"),
        ("--levels", "A319284"),
        ("--unique", "A002562, A032522, A033148"),
    ] {
        queens(&format!("count 8 {option}"))
            .assert()
            .success()
            .stdout(contains(format!("agrees (OEIS {source})")));
        let result = &json(&mut queens(&format!("count 8 {option}")))["results"][0];
        assert_eq!(
            (&result["table_source"], &result["table_agrees"]),
            (&format!("OEIS {source}").into(), &true.into())
        );
    }
    for arguments in ["count 13 --branches 1", "count 8 --squares --queen a1"] {
        assert!(json(&mut queens(arguments))["results"][0]["table_agrees"].is_null());
    }
}

#[test]
fn squares_and_their_plots() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| stdout(queens(arguments).current_dir(&folder));
    let plot = || std::fs::read_to_string(folder.path().join("plot.svg")).unwrap();
    let csv = run("count 4 --squares --block c4 --format csv --plot plot.svg --overwrite");
    assert!(
        csv.starts_with("n,row,col,solutions,share\n4,1,1,0,0.0\n4,1,2,1,1.0\n4,1,3,0,0.0\n")
            && csv.lines().count() == 17
    );
    assert!(plot().contains("a queen on each square, N = 4"));
    assert_eq!(
        run("count 0 --squares --format csv --plot plot.svg --overwrite"),
        "n,row,col,solutions,share\n"
    );
    assert_eq!(run("count 8 --branches 1 -q --plot plot.svg --overwrite"), "92\n");
    assert!(plot().contains("19.57"), "18 of 92 is 19.57%");

    let shard = |index| run(&format!("count 8 --squares --shard {index}/2 --checkpoint {index} -q"));
    assert!(shard(0).starts_with("subtotal") && shard(1).starts_with("subtotal"));
    assert_eq!(
        run("merge 0 1 --squares --format csv --plot plot.svg --overwrite"),
        run("count 8 --squares --format csv")
    );
    assert!(plot().contains("N = 8") && run("merge 0 1 -q") == "92\n");
}

#[test]
fn an_estimate_takes_the_options_of_a_count() {
    let folder = tempfile::tempdir().unwrap();
    let estimate = |options: &str| {
        json(queens(&format!("estimate 16 --budget 0.01 {options}")).current_dir(&folder))["results"][0]
            .take()
    };
    let cases = [
        ("--branches 1", "parity"),
        ("--branches 1 --checkpoint file", "parity"),
        ("--squares", "parity"),
        ("--queen a1 --block c2 --method parity", "parity"),
        ("--rowset 0x3333", "parity"),
        ("--levels", "backtrack"),
        ("--unique", "parity"),
        ("--shard 1/2 --checkpoint file", "parity"),
    ];
    for (options, method) in cases {
        let estimate = estimate(options);
        assert!(
            estimate["method"] == method && estimate["samples"].as_u64() >= Some(3),
            "{options}: {estimate}"
        );
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    queens("count 16 --checkpoint file").current_dir(&folder).assert().success();
    assert_eq!(estimate("--checkpoint file")["core_seconds"], 0.0);
    assert_eq!(estimate("--shard 99/100 --checkpoint other")["core_seconds"], 0.0);
    queens("estimate 15 --checkpoint file")
        .current_dir(&folder)
        .assert()
        .code(2)
        .stderr(contains("another count"));
}

#[test]
fn threads_default_to_the_environment() {
    assert_eq!(json(queens("count 8").env("RAYON_NUM_THREADS", "5"))["results"][0]["threads"], 5);
    let result = &json(queens("count 1 --threads 4096").env("RAYON_NUM_THREADS", "5"))["results"][0];
    assert_eq!((&result["threads"], &result["threads_started"]), (&4096.into(), &1.into()));
}

#[test]
fn bad_input_gets_one_message_and_status_2() {
    let lacking =
        <Kernel as strum::VariantArray>::VARIANTS.iter().find(|kernel| kernel.resolve().is_err()).unwrap();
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
    let folder = tempfile::tempdir().unwrap();
    for (arguments, cause) in cases {
        let one_message = predicate::function(|text: &str| text.matches("error:").count() == 1);
        queens(arguments)
            .current_dir(&folder)
            .assert()
            .code(2)
            .stdout("")
            .stderr(contains(cause).and(one_message));
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_count_of_days_warns_and_a_time_limit_gives_no_total() {
    let run = queens("count 27 --threads 1 --time-limit 0.2s -q").assert();
    run.code(3).stdout("").stderr(contains("days").and(contains("nothing is saved")));
}

#[test]
fn progress_goes_to_stderr_when_asked_for() {
    queens("count 12 -q --progress always").assert().success().stdout("14200\n").stderr(contains("N = 12: "));
}

#[test]
fn verify_info_and_estimate() {
    let verified = json(&mut queens("verify 7..8"));
    assert_eq!(verified["passed"], true);
    assert_eq!(verified["results"].as_array().unwrap().len(), 12 + 17 * Kernel::available().len());
    assert_eq!(
        json(&mut queens("info"))["results"][0]["kernel"],
        Kernel::Auto.resolve().unwrap().to_string()
    );
    // The arithmetic is tested on scripted samples. Here, four more rows must cost more on any clock.
    for method in ["naive", "backtrack", "parity", "shapes"] {
        let results =
            &json(&mut queens(&format!("estimate 13..17 --budget 0.05s --method {method}")))["results"];
        let seconds = |index: usize| results[index]["core_seconds"].as_f64().unwrap();
        assert!(results[4]["method"] == method && 0.0 < seconds(0) && seconds(0) < seconds(4), "{results}");
    }
    assert_eq!(stdout(&mut queens("estimate 0..3 --format csv")).lines().count(), 5);
}

#[test]
fn list_solve_and_check() {
    assert_eq!(
        stdout(&mut queens("list 4 --format matrix")),
        "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0\n\n0 0 1 0\n1 0 0 0\n0 0 0 1\n0 1 0 0\n"
    );
    assert_eq!(stdout(&mut queens("list 8 --limit 2 --format perm")), "1 5 8 6 3 7 2 4\n1 6 8 3 7 4 2 5\n");
    assert_eq!(
        json(&mut queens("list 4")),
        serde_json::json!({ "n": 4, "solutions": [[2, 4, 1, 3], [3, 1, 4, 2]] })
    );
    assert_eq!(stdout(&mut queens("list 6 --format svg")).matches("<use").count(), 24);
    for arguments in ["list 3", "solve 2", "solve 4 --queen a1", "list 4 --block b4,c4"] {
        queens(arguments).assert().success().stdout("").stderr(contains("no solution"));
    }
    let large = stdout(&mut queens("solve 100000 --format algebraic"));
    queens("check -").write_stdin(large).assert().success().stdout("board 1: a solution for N = 100000\n");
    let checked = queens("check - --format csv").write_stdin("2 4 1 3\n1Q2/4/1Q2/4\n").assert();
    checked.code(1).stdout("board,n,is_solution,missing,attacks\n1,4,true,0,\n2,4,false,2,b4-b2\n");
}

#[test]
fn positions_from_a_file_and_from_options() {
    let board = "8/8/8/8/8/8/8/Q7";
    queens("count --board - -q").write_stdin(board).assert().success().stdout("4\n");
    queens("count 8 --board - --block b5 -q").write_stdin(board).assert().success().stdout("3\n");
    queens("count 9 --board -").write_stdin(board).assert().code(2).stderr(contains("N is given as 9"));
    queens("count --board - -q --mark x=blocked")
        .write_stdin(".x..\n....\n....\n....")
        .assert()
        .success()
        .stdout("1\n");
    assert_eq!(stdout(&mut queens("solve 4 --queen Qb4 --format perm")), "2 4 1 3\n");
}

#[test]
fn shards_merge_and_audit() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| queens(arguments).current_dir(&folder).assert();
    run("count 16 --shard 0/3 --checkpoint 0 -q").success().stdout(contains("subtotal "));
    run("count 16 --shard 1/3 --checkpoint 1 --unique")
        .success()
        .stdout(contains("subtotal").and(contains("published").not()));
    run("merge 0 -q").code(3).stdout("").stderr(contains("shards 1-2 of 3"));
    run("count 16 --shard 2/3 --checkpoint 2 --format json")
        .success()
        .stdout(contains("\"solutions\": null"));
    run("merge 2 0 1 1 --output all").success().stdout(contains("14772512").and(contains("agrees")));
    run("merge all --unique -q").success().stdout("1846955\n");
    run("count 16 --checkpoint all").success().stdout(contains("14772512").and(contains("all the runs")));
    run("audit 0 1 2 --sample 1 --seed 1").success().stdout(contains("a scalar search of each colour"));

    let wrong = with_wrong_subtotal(&std::fs::read_to_string(folder.path().join("all")).unwrap(), 8);
    std::fs::write(folder.path().join("wrong"), wrong).unwrap();
    run("merge all wrong").code(1).stdout("").stderr(contains("conflict"));
    for arguments in ["merge wrong", "count 16 --checkpoint wrong"] {
        run(arguments).code(1).stdout(contains("DIFFERS")).stderr(contains("published value is 14772512"));
    }
    run("audit wrong --sample 999 --kernel portable").code(1).stderr(contains("wrong, line 5"));
}

#[test]
fn completions_and_the_man_page_cover_the_commands() {
    assert!(stdout(&mut queens("completions bash")).contains("--checkpoint"));
    let page = stdout(&mut queens("man"));
    assert!(
        page.contains(".TH queens 1") && page.contains("QUEENS AUDIT") && page.contains("\\-\\-time\\-limit")
    );
}
