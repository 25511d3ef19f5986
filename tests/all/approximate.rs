//! Approximate counts and random samples, through the library and the program. The engine's own tests hold the
//! method to exact frequencies on small boards.

use std::ops::ControlFlow;

use queens::{Approximate, Board, Cancel, Count, ErrorKind, Interval, List, Solution, Square, Turn, Variant};

use crate::common::{listed, q, random_position, reference_counts};

/// An error so large that a run stops as soon as it has an interval at all, which is when that is least safe.
const ANY_ERROR: f64 = 0.5;

fn drawn(list: &List, size: u64, seed: u64) -> Vec<Solution> {
    let mut solutions = Vec::new();
    let keep = |solution: &Solution| {
        solutions.push(solution.clone());
        ControlFlow::Continue(())
    };
    list.sample(size, seed, keep).unwrap();
    solutions
}

/// Asserts that the intervals of many seeds hold `log10_truth` 92 to 98% of the time, and prints that share.
fn assert_honest(name: &str, request: &Approximate, log10_truth: f64) {
    /// With only 200 seeds, a perfect interval would miss those bounds in one case of 25.
    const SEEDS: u64 = 400;
    let interval_of = |seed| request.clone().seed(seed).run().unwrap().interval.unwrap();
    let intervals: Vec<Interval> = (0..SEEDS).map(interval_of).collect();
    let holding =
        intervals.iter().filter(|interval| (interval.log10_low..=interval.log10_high).contains(&log10_truth));
    let percent = 100.0 * holding.count() as f64 / intervals.len() as f64;
    println!("{name}: {percent:.1}% of {} intervals hold the truth", intervals.len());
    assert!((92.0..=98.0).contains(&percent), "{name}: {percent}");
}

/// Returns a position with about this share of its squares blocked at random.
fn blocked_board(n: u32, share: f64, seed: u64) -> Board {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut board = Board::new(n).unwrap();
    for square in (0..n * n).filter(|_| random.f64() < share) {
        board.block(Square::new(square / n, square % n)).unwrap();
    }
    board
}

fn assert_honest_on_position(name: &str, board: Board, error: f64) {
    let exact = Count::new(board.n()).position(board.clone()).run().unwrap().solutions;
    assert_honest(name, &Approximate::new(board.n()).position(board).error(error), (exact as f64).log10());
}

#[test]
fn the_interval_holds_the_truth_as_often_as_it_claims() {
    for n in [20, 27, 29] {
        assert_honest(&format!("N = {n}"), &Approximate::new(n).error(ANY_ERROR), (q(n) as f64).log10());
    }
    assert_honest_on_position("a position of N = 17", random_position(17, 1), ANY_ERROR);
}

/// No count is known for the large boards, so the truth is taken from one far longer run.
#[test]
#[ignore = "takes about an hour of one core"]
fn the_interval_is_honest_on_long_runs_on_crowded_positions_and_on_the_largest_boards() {
    for n in [20, 27, 29] {
        assert_honest(&format!("N = {n}, to 2%"), &Approximate::new(n).error(0.02), (q(n) as f64).log10());
    }
    for (n, share) in [(20, 0.3), (24, 0.55), (30, 0.72)] {
        assert_honest_on_position(&format!("N = {n}, {share} blocked"), blocked_board(n, share, 1), 0.1);
    }
    for n in [64, 100, 128] {
        let truth = Approximate::new(n).seed(1000).error(0.008).run().unwrap().interval.unwrap();
        assert_honest(&format!("N = {n}"), &Approximate::new(n).error(ANY_ERROR), truth.log10_solutions);
    }
}

#[test]
fn a_seed_and_a_number_of_trials_give_one_result_on_any_number_of_threads() {
    let request = Approximate::new(45).seed(3);
    let first = request.clone().error(0.05).threads(1).run().unwrap();
    assert!(first.interval.is_some_and(|interval| (0.04..=0.05).contains(&interval.error)));
    for threads in [2, 7] {
        assert_eq!(
            request.clone().trials(first.trials).threads(threads).run().unwrap().interval,
            first.interval
        );
    }
    assert_ne!(request.seed(4).trials(first.trials).run().unwrap().interval, first.interval);
}

#[test]
fn a_board_with_no_solution_gets_no_estimate_and_no_sample() {
    let mut row_blocked = Board::new(40).unwrap();
    // Two rows have only the same column, which no single row or column shows.
    let mut two_rows_one_column = Board::new(40).unwrap();
    for column in 0..40 {
        row_blocked.block(Square::new(9, column)).unwrap();
        for row in [3, 30].into_iter().filter(|_| column != 5) {
            two_rows_one_column.block(Square::new(row, column)).unwrap();
        }
    }
    for board in [Board::new(3).unwrap(), row_blocked, two_rows_one_column] {
        let found = Approximate::new(board.n()).position(board.clone()).error(0.1).run().unwrap();
        assert!(
            found.interval.is_none() && found.doubt().unwrap().contains("does not show that there is none")
        );
        assert_eq!(drawn(&List::new(board.n()).position(board), 5, 0), []);
    }
}

#[test]
fn a_wholly_blocked_row_settles_a_board_that_is_too_large_to_search() {
    let mut board = Board::new(100).unwrap();
    for column in 0..100 {
        board.block(Square::new(70, column)).unwrap();
    }
    assert_eq!(drawn(&List::new(100).position(board), 5, 0), []);
}

#[test]
fn what_trials_cannot_serve_is_refused() {
    let attacking = Board::from_columns(&[0, 1]).unwrap();
    let torus = Board::new(7).unwrap().with_variant(Variant::Toroidal);
    let request = Approximate::new;
    for bad in [
        request(129),
        request(2).position(attacking),
        request(7).position(torus),
        request(9).error(0.0),
        request(9).trials(0),
    ] {
        assert_eq!(bad.run().unwrap_err().kind(), ErrorKind::Invalid, "{bad:?}");
    }
    let cancel = Cancel::new();
    cancel.cancel();
    assert_eq!(request(50).cancel(cancel).run().unwrap_err().kind(), ErrorKind::Cancelled);
    let too_long = List::new(25).unique(true).sample(1, 0, |_| ControlFlow::Continue(()));
    assert!(too_long.unwrap_err().to_string().contains("whole list"));
    // The random paths find no solution of this torus, so only the size of its search can tell against it.
    let too_slow = List::new(31).variant(Variant::Toroidal).sample(1, 0, |_| ControlFlow::Continue(()));
    assert!(too_slow.unwrap_err().to_string().contains("whole list"));
}

#[test]
fn a_sample_of_twenty_queens_fits_the_exact_table_of_the_first_row() {
    const DRAWS: u64 = 3000;
    let table = reference_counts("own_first_row.csv", 20);
    assert_eq!(table.iter().sum::<u128>(), q(20));
    // By the board's symmetries, each of its four edges has that table.
    let mut frequencies = [[0.0f64; 20]; 4];
    for solution in drawn(&List::new(20), DRAWS, 1) {
        let columns = solution.columns();
        let row_of = |column| columns.iter().position(|&other| other == column).unwrap();
        for (edge, place) in
            [columns[0] as usize, columns[19] as usize, row_of(0), row_of(19)].into_iter().enumerate()
        {
            frequencies[edge][place] += 1.0;
        }
    }
    for of_edge in frequencies {
        let expected = table.iter().map(|&count| DRAWS as f64 * count as f64 / q(20) as f64);
        let chi_square: f64 =
            of_edge.iter().zip(expected).map(|(seen, due)| (seen - due).powi(2) / due).sum();
        // With 19 degrees of freedom, chance passes this once in a thousand times.
        assert!(chi_square < 43.8, "{chi_square}");
    }
}

#[test]
fn a_sample_keeps_to_its_position_and_its_seed_at_any_size() {
    for n in [16, 33, 64, 100] {
        let board = random_position(n, 5);
        let list = List::new(n).position(board.clone());
        let solutions = drawn(&list.clone().threads(1), 4, 9);
        assert_eq!(solutions.len(), 4);
        for solution in &solutions {
            let found = Board::from(solution);
            assert!(found.check().is_solution());
            assert!(board.queens().iter().all(|queen| found.queens().contains(queen)));
            assert!(board.blocked().iter().all(|square| !found.queens().contains(square)));
        }
        assert_eq!(drawn(&list.threads(3), 2, 9), solutions[..2]);
    }
}

#[test]
fn a_sample_of_a_short_list_has_all_of_it_and_nothing_else() {
    let lists = [
        List::new(8),
        List::new(9).unique(true),
        List::new(12).symmetric(Turn::Half),
        List::new(11).variant(Variant::Toroidal),
    ];
    for list in lists {
        let mut solutions = drawn(&list, 2000, 1);
        solutions.sort();
        solutions.dedup();
        assert_eq!(solutions, listed(&list));
    }
}

#[cfg(feature = "cli")]
mod program {
    use predicates::str::contains;

    use crate::common::{Sandbox, with_checksum};

    #[test]
    fn an_estimate_cannot_be_taken_for_a_count() {
        let here = Sandbox::new();
        let command = "approximate 27 --seed 1 --trials 3000";
        here.run(&format!("{command} -q"))
            .success()
            .stdout(predicates::str::is_match(r"^~2\.\d\de17\n$").unwrap());
        let row = &here.json(command)["results"][0];
        assert!(row.get("solutions").is_none() && row["holds_published"].is_boolean());
        assert!((row["log10_solutions"].as_f64().unwrap() - 17.371).abs() < 0.03);
    }

    #[test]
    fn a_sample_without_a_seed_says_how_to_draw_it_again() {
        let here = Sandbox::new();
        let first = here.run("list 12 --sample 5").success().get_output().clone();
        let message = String::from_utf8(first.stderr).unwrap();
        let seed_option = message.strip_suffix(" draws this sample again\n").unwrap();
        here.run(&format!("list 12 --sample 5 {seed_option}")).stdout(first.stdout).stderr("");
    }

    #[test]
    fn trials_that_cannot_tell_give_status_3_and_no_number() {
        let here = Sandbox::new();
        here.run("approximate 128 --trials 400 -q").code(3).stdout("").stderr(contains("carry the sum"));
        here.run("approximate 20 --trials 200 -q").code(3).stdout("").stderr(contains("at least 300 trials"));
        here.run("approximate 3..4 --trials 1000 -q")
            .code(3)
            .stdout("4 ~2.000e0\n")
            .stderr(contains("cannot tell for N = 3"));
        assert!(here.json("approximate 3 --trials 10")["results"][0]["log10_solutions"].is_null());
    }

    /// Nobody has counted N = 30, so the records are made up. Their total passes the multiple-of-8 check.
    #[test]
    fn a_total_of_thirty_queens_is_held_against_the_approximation() {
        let here = Sandbox::new();
        here.run("count 30 --split 1 --checkpoint empty --time-limit 0.01").code(3);
        let header = here.read("empty").lines().next().unwrap().to_owned();
        let units = u128::from(here.json("merge empty")["results"][0]["units"].as_u64().unwrap());
        let write_records = |total: u128| {
            let subtotal = total / (8 * units) * 8;
            let record = |unit| with_checksum(&header, &format!("{unit} {subtotal} 1.0 1.0 -")) + "\n";
            let records = (0..units).map(record);
            here.write("made-up", &format!("{header}\n{}", String::from_iter(records)));
        };
        write_records(339 * 10u128.pow(18));
        here.run("merge made-up").success().stdout(contains("check against ~3.3"));
        write_records(344 * 10u128.pow(18));
        here.run("merge made-up").code(1).stderr(contains("standard errors away"));
        here.run("count 30 --split 1 --checkpoint made-up").code(1).stderr(contains("standard errors away"));
    }
}
