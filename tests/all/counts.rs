//! Tests every method, kernel and split against the reference values in `tests/data/`, and against each
//! other.
//!
//! A *kernel* is the code for one set of vector instructions. A *split* divides the search at its first one
//! or two rows, and a *branch* is one way to fill those rows. A *position* is a board with given queens and
//! blocked squares. docs/methods.md describes the methods.

use crate::common::{
    MIB, kernels, listed, q, random_position, reference, reference_counts, seeded, with_queens,
};
use proptest::prelude::*;
use queens::{Board, Cancel, Count, ErrorKind, Event, Method, Split, Square, Variant, published};

/// Returns `count` as it is, and with each method or split on each kernel.
fn every_way(count: &Count, n: u32) -> Vec<Count> {
    let mut requests = vec![count.clone()];
    if n <= 10 {
        requests.push(count.clone().method(Method::Naive));
    }
    for kernel in kernels() {
        for method in [Method::Backtrack, Method::Parity, Method::Shapes] {
            requests.push(count.clone().kernel(kernel).method(method));
        }
        for split in [Split::OneRow, Split::TwoRows] {
            requests.push(count.clone().kernel(kernel).divide_at(split));
        }
    }
    requests
}

/// Returns the number that follows `phrase` in `message`.
fn number_after(phrase: &str, message: &str) -> u64 {
    let rest = message.split(phrase).nth(1).unwrap();
    rest.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn every_method_kernel_and_split_on_1_3_and_200_threads() {
    for threads in [1, 3, 200] {
        for n in 0..=13 {
            for request in every_way(&Count::new(n).threads(threads), n) {
                assert_eq!(request.run().unwrap().solutions, q(n), "{request:?}");
            }
        }
    }
}

#[test]
fn of_the_most_threads_a_few_hundred_start_and_fit_the_default_memory() {
    let worth_starting = std::thread::available_parallelism().unwrap().get().max(256);
    let most = |n| Count::new(n).threads(queens::MAX_THREADS);
    let report = most(15).method(Method::Backtrack).run().unwrap();
    assert_eq!(
        (report.solutions, report.this_run.threads, report.this_run.threads_started),
        (q(15), 4096, worth_starting)
    );
    assert!(report.this_run.worker_time.len() <= worth_starting);
    assert_eq!(Count::new(1).threads(100).run().unwrap().this_run.threads_started, 1);
    assert!(most(24).memory(4096 * MIB).forecast().is_ok());
}

#[test]
fn larger_boards_on_every_kernel() {
    for kernel in kernels() {
        for (method, sizes) in
            [(Method::Backtrack, 14..=15), (Method::Parity, 14..=17), (Method::Shapes, 14..=16)]
        {
            for n in sizes {
                assert_eq!(
                    Count::new(n).method(method).kernel(kernel).run().unwrap().solutions,
                    q(n),
                    "{method} {kernel}"
                );
            }
        }
    }
}

#[test]
fn branches_give_the_first_row_table() {
    for (kernel, n) in kernels().into_iter().flat_map(|kernel| (1..=12).map(move |n| (kernel, n))) {
        for split in [Split::OneRow, Split::TwoRows] {
            let mut by_first_row = vec![0; n as usize];
            let report = Count::new(n).kernel(kernel).branches(split).run().unwrap();
            for branch in report.answer.branches().unwrap() {
                by_first_row[branch.columns[0] as usize] += branch.solutions;
            }
            assert_eq!(by_first_row, reference_counts("first_row.csv", n), "{kernel} {split:?}");
        }
    }
}

#[test]
fn each_pair_is_a_branch_with_its_own_count() {
    let branches = Count::new(9).branches(Split::TwoRows).run().unwrap().answer.branches().unwrap().to_vec();
    // Two queens fit in the first two rows in (N - 1)(N - 2) ways, half of which mirror the others.
    assert_eq!((branches.len(), branches.iter().filter(|branch| branch.mirrored).count()), (56, 28));
    for branch in branches {
        let queens = (0..).zip(&branch.columns).map(|(row, &column)| Square::new(row, column));
        let board = with_queens(Board::new(9).unwrap(), queens);
        assert_eq!(
            branch.solutions,
            Count::new(9).method(Method::Naive).position(board).run().unwrap().solutions
        );
    }
}

/// Checks the reference row-set counts of these `sizes` on every kernel. A row-set count is the number of
/// solutions whose queens on white squares take exactly the rows of a mask.
fn check_row_sets(sizes: std::ops::RangeInclusive<u32>) {
    for (kernel, n) in kernels().into_iter().flat_map(|kernel| sizes.clone().map(move |n| (kernel, n))) {
        let rows = reference("rowsets.csv", n);
        assert!(!rows.is_empty());
        for row in rows {
            // A row has the mask, in hexadecimal after "0x", and its count.
            let mask = u32::from_str_radix(&row[0][2..], 16).unwrap();
            let counted =
                Count::new(n).kernel(kernel).goal(queens::Goal::RowSet(mask)).run().unwrap().solutions;
            assert_eq!(counted.to_string(), row[1], "N = {n} on {kernel}");
        }
    }
}

#[test]
fn row_sets() {
    check_row_sets(9..=24);
}

#[test]
#[ignore = "takes about a minute"]
fn large_row_sets() {
    check_row_sets(25..=28);
}

/// The other tests count by shapes only on small boards, where they ask for it. This is the smallest board
/// for which a user gets that method without asking.
#[test]
#[ignore = "takes over an hour of one core"]
fn the_whole_total_at_the_first_size_for_which_auto_takes_shapes() {
    let report = Count::new(24).run().unwrap();
    assert_eq!((report.method, report.solutions), (Method::Shapes, q(24)));
}

/// Summing over every mask uses no symmetry. Only row sets of impossible sizes are skipped, inside the count.
#[test]
fn all_row_sets_add_up() {
    for n in 0..=10 {
        let of_row_set =
            |mask| Count::new(n).threads(1).goal(queens::Goal::RowSet(mask)).run().unwrap().solutions;
        assert_eq!((0..1 << n).map(of_row_set).sum::<u128>(), q(n));
    }
}

#[test]
fn symmetric_and_unique_counts() {
    for n in 1..=19 {
        let symmetric = Count::new(n).symmetric().unwrap();
        let counted = [symmetric.unique(q(n)).unwrap(), symmetric.half_turn, symmetric.quarter_turn];
        assert_eq!(counted.map(|count| count.to_string()), reference("solutions.csv", n)[0][1..]);
    }
    assert_eq!(Count::new(0).symmetric().unwrap().unique(1).unwrap(), 1);
}

#[test]
fn levels_have_the_reference_numbers_of_nodes() {
    for kernel in kernels() {
        for n in 0..=12 {
            assert_eq!(
                Count::new(n).kernel(kernel).levels(|_| {}).unwrap(),
                reference_counts("levels.csv", n)
            );
        }
    }
    // The sum is the size of the whole backtracking tree.
    assert_eq!(Count::new(16).levels(|_| {}).unwrap().iter().sum::<u128>(), 1_141_190_303);
}

#[test]
fn the_published_tables_match_the_reference() {
    for n in 0..=32 {
        let all = published::solutions(Variant::Plain, n);
        let unique = published::unique(Variant::Plain, n);
        // The reference table has an empty cell where no value is published.
        let known = [all, unique, published::half_turn(n), published::quarter_turn(n)];
        let known = known.map(|known| known.map_or_else(String::new, |known| known.value.to_string()));
        assert_eq!(known[..], reference("solutions.csv", n)[0]);
        assert_eq!(
            published::first_row(n).map_or(&[][..], |known| known.value),
            reference_counts("first_row.csv", n)
        );
        assert_eq!(
            published::levels(n).map_or(&[][..], |known| known.value),
            reference_counts("levels.csv", n)
        );
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn positions_match_the_naive_search(n in 1u32..=11, seed: u64) {
        let count = Count::new(n).position(random_position(n, seed));
        let expected = count.clone().method(Method::Naive).run().unwrap().solutions;
        for kernel in kernels() {
            let report = count.clone().kernel(kernel).branches(Split::TwoRows).run().unwrap();
            prop_assert_eq!(report.solutions, expected);
            let branches = report.answer.branches().unwrap();
            prop_assert_eq!(branches.iter().map(|branch| branch.solutions).sum::<u128>(), expected);
        }
    }
}

/// These positions are large enough to be cut into units at their rows with the fewest open squares. Those of
/// N = 32 use the top bit of every mask.
#[test]
fn large_positions_match_their_lists() {
    let solution = queens::solve(32).unwrap().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let half_solved =
        (0..4).map(|_| with_queens(Board::new(32).unwrap(), random.choose_multiple(solution.queens(), 16)));
    for board in half_solved.chain((0..4).map(|seed| random_position(14, seed))) {
        let expected = listed(&queens::List::new(board.n()).position(board.clone())).len() as u128;
        for kernel in kernels() {
            assert_eq!(
                Count::new(board.n()).kernel(kernel).position(board.clone()).run().unwrap().solutions,
                expected
            );
        }
    }
}

#[test]
fn every_method_stops_when_cancelled() {
    for (method, n) in
        [(Method::Naive, 32), (Method::Backtrack, 26), (Method::Parity, 24), (Method::Shapes, 24)]
    {
        let cancel = Cancel::new();
        let stop_at_progress = |event| {
            if matches!(event, Event::Progress { .. }) {
                cancel.cancel();
            }
        };
        let error =
            Count::new(n).method(method).cancel(cancel.clone()).run_with(stop_at_progress).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn the_memory_that_a_refusal_names_is_enough() {
    let count = Count::new(17).threads(3);
    let error = count.clone().memory(MIB).run().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    let needed_mib = number_after("at least ", &error.to_string());
    assert_eq!(count.clone().memory(needed_mib * MIB).run().unwrap().solutions, q(17));
    assert!(count.memory((needed_mib - 1) * MIB).run().is_err());
}

#[test]
fn a_cap_that_costs_speed_names_one_that_does_not() {
    // An estimate with no time to spend gives the warnings of a count without running it.
    let warnings = |kernel, memory: u64| {
        let mut warnings = Vec::new();
        let note = |event| {
            if let Event::Warning(text) = event {
                warnings.push(text);
            }
        };
        Count::new(22)
            .kernel(kernel)
            .threads(4)
            .memory(memory)
            .estimate(Some(std::time::Duration::ZERO), 0, note)
            .unwrap();
        warnings
    };
    for kernel in kernels().into_iter().rev().take(2) {
        let [warning] = &warnings(kernel, 80 * MIB)[..] else { panic!("one warning") };
        let enough_mib = number_after("a cap of ", warning);
        assert_eq!(warnings(kernel, enough_mib * MIB), Vec::<String>::new());
    }
}

#[test]
fn a_tiny_count_starts_no_threads_unless_it_is_asked_to() {
    let started = |count: Count| {
        let report = count.run().unwrap();
        assert_eq!(report.solutions, q(report.n));
        (report.this_run.threads, report.this_run.threads_started)
    };
    let default_threads = queens::Machine::detect().default_threads;
    assert_eq!(started(Count::new(12)), (default_threads, 1));
    assert_eq!(started(Count::new(12).threads(3)), (3, 3));

    let cancel = Cancel::new();
    cancel.cancel();
    assert_eq!(Count::new(8).cancel(cancel).run().unwrap_err().kind(), ErrorKind::Cancelled);
}
