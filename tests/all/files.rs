//! The one rule for files that are written, and the lock of a checkpoint.
#![cfg(all(feature = "cli", unix))]

use predicates::{prelude::*, str::contains};

use crate::common::Sandbox;

const BENCH: &str = "bench 8 --threads 1 --runs 1";

#[test]
fn an_existing_file_is_replaced_only_on_request() {
    let writers = [
        ("count 6 --branches 1 --plot f.svg", "f.svg"),
        ("merge c --squares --plot f.svg", "f.svg"),
        ("merge c --output notes", "notes"),
        (&format!("{BENCH} --output-dir ."), "bench.md"),
        ("compare bench.json", "speedup.svg"),
        ("compare saved --output-dir out", "out/compare.md"),
    ];
    for (arguments, name) in writers {
        let here = Sandbox::new();
        here.bash(&format!(
            "queens count 6 --squares --checkpoint c; queens {BENCH} --output-dir saved; mkdir out"
        ))
        .success();
        if arguments == "compare bench.json" {
            here.bash("cp saved/bench.json .").success();
        }
        here.write(name, "mine");
        let before = here.names();
        here.run(arguments)
            .code(2)
            .stdout("")
            .stderr(contains("already exists").and(contains("--overwrite")));
        assert_eq!((here.read(name), here.names()), ("mine".to_owned(), before), "{arguments}");
        here.run(&format!("{arguments} --overwrite")).success();
        assert_ne!(here.read(name), "mine");
    }
}

#[test]
fn an_input_or_a_checkpoint_is_never_replaced_under_any_link() {
    let here = Sandbox::new();
    let setup = "queens count 6 --checkpoint c; queens solve 6 > board; mkdir out; ln c out/speed.svg; ln -s future.svg dangling; \
                 for name in c board; do ln -s $name soft-$name.svg; ln $name hard-$name.svg; done";
    here.bash(setup).success();
    let before = (here.read("c"), here.read("board"), here.names());
    let plots = ["soft-c", "hard-c", "soft-board", "hard-board"]
        .map(|name| format!("count --board board --branches 1 --plot {name}.svg"));
    let others = [
        "count --board - --branches 1 --plot hard-board.svg < board",
        "count 6 --branches 1 --checkpoint dangling --plot future.svg",
        "merge c --output dangling --branches 1 --plot future.svg",
        &format!("{BENCH} --output-dir out"),
    ];
    for arguments in plots.iter().map(String::as_str).chain(others) {
        for overwrite in ["", "--overwrite"] {
            here.bash(&format!("queens {arguments} {overwrite}"))
                .code(2)
                .stdout("")
                .stderr(contains("--overwrite").not());
        }
    }
    assert_eq!((here.read("c"), here.read("board"), here.names()), before);
}

#[test]
fn a_failed_write_leaves_the_earlier_files_and_withholds_no_count() {
    let here = Sandbox::new();
    here.bash(&format!("queens {BENCH} --output-dir old; cp -r old kept; queens count 8 --squares --checkpoint c --plot old.svg")).success();
    let plot = here.read("old.svg");
    let limited = |arguments: &str| {
        here.bash(&format!("ulimit -f 2; queens {arguments} --overwrite"))
            .code(2)
            .stderr(contains("cannot write"))
    };
    limited("bench 9 --runs 1 --output-dir old").stdout(contains("median"));
    limited("count 9 --squares --plot old.svg -q").stdout("352\n");
    limited("merge c --squares --plot old.svg -q").stdout("92\n");
    here.bash("diff -r old kept; queens count 10 --method backtrack --checkpoint many").success();
    limited("merge many --output new");
    assert_eq!((here.read("old.svg"), here.names().join(" ")), (plot, "c kept many old old.svg".to_owned()));
}

#[test]
fn a_second_benchmark_into_one_folder_is_refused() {
    let line = format!(
        "queens bench 20 --output-dir out --progress always 2> told & trap 'kill $!' EXIT; \
         until grep -sq Benchmark told; do sleep 0.01; done; queens {BENCH} --output-dir out --overwrite"
    );
    Sandbox::new().bash(&line).code(2).stdout("").stderr(contains("another process is writing"));
}

#[test]
fn a_checkpoint_has_one_writer_under_any_link() {
    let here = Sandbox::new();
    let line = "ln -s real link; queens count 24 --checkpoint link 2> /dev/null & trap 'kill -KILL $!' EXIT; \
                until [ -s real ]; do sleep 0.01; done; ln real hard; \
                for name in link real hard; do queens count 24 --checkpoint $name --time-limit 1s || echo $?; done";
    here.bash(line).stdout("2\n2\n2\n").stderr(contains("another process is writing").count(3));
    assert_eq!(here.names(), ["hard", "link", "real"]);
}

#[test]
fn shards_that_start_at_once_make_their_folder() {
    let line = "for i in $(seq 0 7); do queens count 9 --method backtrack --shard $i/8 --checkpoint new/deep/$i.ckpt > /dev/null & done; \
                wait; queens merge new/deep/* -q";
    Sandbox::new().bash(line).success().stdout("352\n");
}
