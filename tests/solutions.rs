//! Listing, constructing, completing and checking.

mod common;

use std::ops::ControlFlow;

use common::{listed, q, random_position, reference, seeded};
use proptest::prelude::*;
use queens::{Board, Cancel, Count, ErrorKind, List, Method, Square};

fn attacks(a: Square, b: Square) -> bool {
    let (rows, columns) = (a.row.abs_diff(b.row), a.column.abs_diff(b.column));
    rows == 0 || columns == 0 || rows == columns
}

/// By comparing every pair, which shares nothing with `Board::check`.
fn is_peaceful(queens: &[Square]) -> bool {
    queens.iter().enumerate().all(|(index, &a)| queens[..index].iter().all(|&b| !attacks(a, b)))
}

#[test]
fn lists_are_complete_and_in_order_on_any_threads() {
    for (n, threads) in (0..=11).flat_map(|n| [(n, 1), (n, 3), (n, 200)]).chain([(13, 3)]) {
        let solutions = listed(&List::new(n).threads(threads));
        assert_eq!(solutions.len() as u128, q(n));
        assert!(solutions.is_sorted_by(|a, b| a < b));
        assert!(
            solutions.iter().all(|solution| solution.n() == n && is_peaceful(Board::from(solution).queens()))
        );
    }
}

#[test]
fn unique_lists_have_the_least_of_each_class() {
    for n in 1..=11 {
        assert_eq!(listed(&List::new(n).unique(true)).len().to_string(), reference("solutions.csv", n)[0][1]);
    }
    let five: Vec<_> =
        listed(&List::new(5).unique(true)).iter().map(|solution| solution.columns().to_vec()).collect();
    assert_eq!(five, [[0, 2, 4, 1, 3], [1, 4, 2, 0, 3]]);
}

#[test]
fn a_list_stops_early_and_can_be_cancelled() {
    let mut first = Vec::new();
    let keep = |solution: &queens::Solution| {
        first = solution.columns().to_vec();
        ControlFlow::Break(())
    };
    List::new(20).threads(5).run(keep).unwrap();
    assert_eq!(first, [0, 2, 4, 1, 3, 12, 14, 11, 17, 19, 16, 8, 15, 18, 7, 9, 6, 13, 5, 10]);

    let cancel = Cancel::new();
    let stop = |_: &queens::Solution| {
        cancel.cancel();
        ControlFlow::Continue(())
    };
    assert_eq!(List::new(20).cancel(cancel.clone()).run(stop).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn the_construction_works_for_every_size() {
    for n in (0..400).chain(100_000..100_006) {
        let board = queens::solve(n).unwrap().map(|solution| Board::from(&solution));
        assert_eq!(board.is_some(), n != 2 && n != 3);
        assert!(
            board.is_none_or(|board| board.n() == n
                && board.check().is_solution()
                && (n > 400 || is_peaceful(board.queens()))),
            "N = {n}"
        );
    }
    assert!(queens::solve(queens::MAX_BOARD_N + 1).is_err());
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn positions_list_and_complete_as_the_naive_search_counts(n in 1u32..=9, seed: u64) {
        let board = random_position(n, seed);
        let fits = |solution: &queens::Solution| {
            let queens: Vec<Square> = solution.queens().collect();
            board.queens().iter().all(|queen| queens.contains(queen)) && !board.blocked().iter().any(|square| queens.contains(square))
        };
        let expected: Vec<_> = listed(&List::new(n)).into_iter().filter(fits).collect();
        prop_assert_eq!(expected.len() as u128, Count::new(n).method(Method::Naive).position(board.clone()).run().unwrap().solutions);
        prop_assert_eq!(&listed(&List::new(n).position(board.clone())), &expected);
        let completed = board.complete(&Cancel::new()).unwrap();
        prop_assert!(completed.map_or(expected.is_empty(), |solution| expected.contains(&solution)));
    }

    #[test]
    fn a_check_names_real_attacks_and_misses_none(n in 1u32..40, squares in prop::collection::vec((0u32..40, 0u32..40), 0..12)) {
        let mut board = Board::new(n).unwrap();
        squares.iter().for_each(|&(row, column)| board.add_queen(Square::new(row % n, column % n)).unwrap());
        let verdict = board.check();
        prop_assert_eq!(verdict.attacks.is_empty(), is_peaceful(board.queens()));
        prop_assert!(verdict.attacks.iter().all(|&(a, b)| a != b && attacks(a, b)));
        prop_assert_eq!(verdict.missing, n.saturating_sub(board.queens().len() as u32));
    }
}
