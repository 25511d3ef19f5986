//! Positions, branches and squares by the parity method, against backtracking and the list of solutions.

mod common;

use common::{kernels, listed, q, random_position, reference_counts, seeded};
use proptest::prelude::*;
use queens::{Audit, Board, Checkpoints, Count, ErrorKind, Event, List, Method, Route, Shard, Split, Square};

const METHODS: [Method; 2] = [Method::Backtrack, Method::Parity];

/// Each branch without its time.
fn branches(count: &Count, split: Split) -> Vec<(Vec<u32>, u128, bool)> {
    let report = count.clone().branches(split).run().unwrap();
    let branches = report.branches.unwrap();
    assert_eq!(branches.iter().map(|branch| branch.solutions).sum::<u128>(), report.solutions);
    assert!(branches.iter().all(|branch| !branch.mirrored || branch.cpu.is_zero()));
    branches.into_iter().map(|branch| (branch.columns, branch.solutions, branch.mirrored)).collect()
}

/// The total, both tables of branches and the squares of `board`, on every kernel.
fn check_tables(board: &Board) {
    let n = board.n();
    let solutions = listed(&List::new(n).position(board.clone()));
    let mut squares = vec![vec![0; n as usize]; n as usize];
    solutions
        .iter()
        .flat_map(|solution| solution.queens())
        .for_each(|queen| squares[queen.row as usize][queen.column as usize] += 1);
    let count = Count::new(n).position(board.clone());
    for kernel in kernels() {
        let [backtrack, parity] = METHODS.map(|method| count.clone().method(method).kernel(kernel));
        assert_eq!(parity.run().unwrap().solutions, solutions.len() as u128, "{kernel} {board:?}");
        for split in [Split::OneRow, Split::TwoRows] {
            assert_eq!(branches(&parity, split), branches(&backtrack, split), "{kernel} {split:?} {board:?}");
        }
        for count in [backtrack, parity] {
            let report = count.squares().run().unwrap();
            assert_eq!(report.solutions, solutions.len() as u128);
            assert_eq!(
                report.squares.unwrap().rows().collect::<Vec<_>>(),
                squares,
                "{} {kernel} {board:?}",
                report.method
            );
        }
    }
}

fn board(n: u32, queens: &[(u32, u32)], blocked: impl IntoIterator<Item = (u32, u32)>) -> Board {
    let mut board = Board::new(n).unwrap();
    queens.iter().for_each(|&(row, column)| board.add_queen(Square::new(row, column)).unwrap());
    blocked.into_iter().for_each(|(row, column)| board.block(Square::new(row, column)).unwrap());
    board
}

#[test]
fn tables_of_empty_boards() {
    (0..=12).for_each(|n| check_tables(&Board::new(n).unwrap()));
}

#[test]
fn corners_full_lines_and_symmetric_positions() {
    for n in [1, 4, 5, 10, 11] {
        let last = n - 1;
        for corner in [(0, 0), (0, last), (last, 0), (last, last)] {
            check_tables(&board(n, &[corner], []));
        }
        for line in [0, n / 2, last] {
            check_tables(&board(n, &[], (0..n).map(|column| (line, column))));
            check_tables(&board(n, &[], (0..n).map(|row| (row, line))));
        }
        check_tables(&board(n, &[(n / 2, n / 2)], []));
        check_tables(&board(n, &[], (0..n).map(|line| (line, line))));
    }
    let solution = queens::solve(9).unwrap().unwrap();
    check_tables(&Board::from(&solution));
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn tables_of_positions(n in 1u32..=11, seed: u64) {
        check_tables(&random_position(n, seed));
    }

    /// From here the streamed quarters have prefixes, and the lopsided parts take the sparse join.
    #[test]
    fn larger_positions_match_the_backtracker(n in 12u32..=16, seed: u64) {
        let count = Count::new(n).position(random_position(n, seed));
        let expected = count.clone().method(Method::Backtrack).run().unwrap().solutions;
        for kernel in kernels() {
            prop_assert_eq!(count.clone().method(Method::Parity).kernel(kernel).run().unwrap().solutions, expected);
        }
    }
}

/// These use the top bit of every mask, with either parity of column streamed.
#[test]
fn positions_on_the_largest_boards() {
    let mut random = fastrand::Rng::with_seed(8);
    for n in [31, 32, 31, 32, 29, 30] {
        let solution = queens::solve(n).unwrap().unwrap();
        let mut position = Board::new(n).unwrap();
        random
            .choose_multiple(solution.queens(), n as usize - 14)
            .into_iter()
            .for_each(|queen| position.add_queen(queen).unwrap());
        let count = Count::new(n).position(position);
        let expected = branches(&count.clone().method(Method::Backtrack), Split::OneRow);
        for kernel in kernels() {
            assert_eq!(
                branches(&count.clone().method(Method::Parity).kernel(kernel), Split::OneRow),
                expected
            );
        }
    }
}

#[test]
fn larger_tables_agree_between_the_methods_and_with_each_other() {
    for n in [14, 15] {
        let [backtrack, parity] = METHODS.map(|method| Count::new(n).method(method));
        assert_eq!(branches(&parity, Split::TwoRows), branches(&backtrack, Split::TwoRows));
        let first_row = branches(&backtrack, Split::OneRow);
        assert_eq!(branches(&parity, Split::OneRow), first_row);
        // So little memory cuts the tiles small, and leaves some without a case's row or column.
        let squares = parity.threads(3).memory(24 << 20).squares().run().unwrap().squares.unwrap();
        assert!(
            squares.rows().next().unwrap().iter().eq(first_row.iter().map(|(_, solutions, _)| solutions))
        );
    }
}

#[test]
fn auto_takes_parity_for_open_boards_and_backtracks_crowded_ones() {
    let method = |count: Count| count.estimate(Some(std::time::Duration::ZERO), 0, |_| {}).unwrap().method;
    let solution = queens::solve(18).unwrap().unwrap();
    let mut crowded = Board::new(18).unwrap();
    solution.queens().take(9).for_each(|queen| crowded.add_queen(queen).unwrap());
    let sparse = board(18, &[(3, 4)], [(9, 9), (10, 2)]);
    assert_eq!(
        [sparse, crowded].map(|board| method(Count::new(18).position(board))),
        [Method::Parity, Method::Backtrack]
    );
    assert_eq!([8, 17].map(|n| method(Count::new(n).branches(Split::OneRow))), METHODS);
    assert_eq!([8, 17].map(|n| method(Count::new(n).squares())), METHODS);
    assert_eq!(method(Count::new(17).split(Split::OneRow)), Method::Backtrack);
}

#[test]
fn a_checkpoint_keeps_the_method_of_release_1_0_and_says_what_is_faster() {
    let folder = tempfile::tempdir().unwrap();
    let position = Count::new(20).position(board(20, &[(0, 0)], []));
    for (name, count) in [("branches", Count::new(20).branches(Split::OneRow)), ("position", position)] {
        let (path, mut faster) = (folder.path().join(name), None);
        let hear = |event| {
            if let Event::FasterMethod { method, factor, .. } = event {
                faster = Some((method, factor > 3.0));
            }
        };
        count.shard(Shard::new(4000, 100_000).unwrap()).checkpoint(&path).run_with(hear).unwrap();
        assert!(
            std::fs::read_to_string(&path).unwrap().contains("format=1 n=20 method=backtrack split=rows")
        );
        assert_eq!(faster, Some((Method::Parity, true)));
    }
}

#[test]
fn tables_merge_from_shards_and_pass_an_audit() {
    let (n, folder) = (11, tempfile::tempdir().unwrap());
    let parity = Count::new(n).method(Method::Parity);
    let counts = [
        parity.clone().branches(Split::OneRow),
        parity.clone().branches(Split::TwoRows),
        parity.squares(),
        Count::new(n).method(Method::Backtrack).squares(),
    ];
    for (kind, count) in counts.into_iter().enumerate() {
        let files = [0, 1, 2].map(|index| folder.path().join(format!("{kind}-{index}")));
        for (index, file) in (0..).zip(&files) {
            let report = count.clone().shard(Shard::new(index, 3).unwrap()).checkpoint(file).run().unwrap();
            assert!(report.branches.is_none() && report.squares.is_none());
        }
        let merged = Checkpoints::read(&files).unwrap();
        let first_row: Vec<u128> = if merged.has_squares() {
            assert_eq!(Checkpoints::read(&files[1..]).unwrap().squares().unwrap(), None);
            merged.squares().unwrap().unwrap().rows().next().unwrap().to_vec()
        } else {
            assert_eq!(merged.squares().unwrap_err().kind(), ErrorKind::Invalid);
            merged.branches(Split::OneRow).unwrap().unwrap().iter().map(|branch| branch.solutions).collect()
        };
        assert_eq!((merged.solutions(), first_row), (Some(q(n)), reference_counts("first_row.csv", n)));
        assert_eq!(merged.branches(Split::TwoRows).is_ok(), kind == 1);
        for route in [Route::Scalar, Route::Kernel(queens::Kernel::Portable)] {
            assert!(Audit::new(60).route(route).run(&merged, |_| {}).unwrap().passed());
        }
    }
}

#[test]
fn a_wrong_square_fails_the_check_of_rows_and_columns() {
    let folder = tempfile::tempdir().unwrap();
    for method in METHODS {
        let path = folder.path().join(method.name());
        let count = Count::new(8).method(method).squares().threads(1).checkpoint(&path);
        count.run().unwrap();
        std::fs::write(&path, common::with_wrong_subtotal(&std::fs::read_to_string(&path).unwrap(), 8))
            .unwrap();
        assert_eq!(count.run().unwrap_err().kind(), ErrorKind::Mismatch);
        assert_eq!(Checkpoints::read(&[&path]).unwrap().squares().unwrap_err().kind(), ErrorKind::Mismatch);
    }
}
