//! Holds the lists to the plain search, unit by unit. The tests of the joins hold that search to them in turn.

use super::{
    Way,
    lists::ListJoin,
    search::PlainSearch,
    tile_sum::{ColourCounter, ColourCounts},
};
use crate::{
    board::{Board, Position, Square, all_lines},
    method::{backend::subtotals, second_route},
    platform::{
        cancel::Cancel,
        simd::{Isa, with_simd},
    },
    units::{Scheme, Split, Subject, Units},
};

/// Compares about `most_units` of the units of a count on every kernel. Some of those must have solutions.
fn assert_ways_agree(board: Board, scheme: Scheme, most_units: usize) {
    let n = board.n();
    let units = Units::new(Subject { board, scheme }).unwrap();
    let chosen: Vec<usize> = (0..units.len()).step_by(units.len().div_ceil(most_units).max(1)).collect();
    let recount = |way| subtotals(&*second_route(&units, way).unwrap(), &chosen).unwrap();
    let expected = recount(Way::Search);
    assert!(matches!(n, 2 | 3) || expected.iter().any(|&subtotal| subtotal > 0), "{scheme:?} for N = {n}");
    for isa in Isa::available() {
        assert_eq!(recount(Way::Lists(isa)), expected, "{scheme:?} for N = {n} on {isa:?}");
    }
}

#[test]
fn lists_give_the_subtotals_of_the_search_on_empty_boards() {
    for n in 0..=14 {
        for scheme in [Scheme::BoardTiles, Scheme::BoardShapes] {
            assert_ways_agree(Board::new(n).unwrap(), scheme, usize::MAX);
        }
    }
}

#[test]
fn lists_give_the_subtotals_of_the_search_on_positions_and_tables() {
    let mut random = fastrand::Rng::with_seed(5);
    for n in 10..=13 {
        let mut board = Board::new(n).unwrap();
        for square in (n..n * n).filter(|_| random.u8(..10) == 0) {
            board.block(Square::new(square / n, square % n)).unwrap();
        }
        assert_ways_agree(board.clone(), Scheme::PositionTiles, usize::MAX);
        board.add_queen(Square::new(0, random.u32(2..n - 2))).unwrap();
        assert_ways_agree(board, Scheme::PositionTiles, usize::MAX);
        for scheme in
            [Scheme::BranchTiles(Split::OneRow), Scheme::BranchTiles(Split::TwoRows), Scheme::SquareTiles]
        {
            assert_ways_agree(Board::new(n).unwrap(), scheme, 50);
        }
    }
}

/// A small board never fills a chunk or uses the highest diagonals, so this takes single counts of large ones.
#[test]
fn lists_give_the_counts_of_the_search_on_the_largest_boards() {
    const EVEN: u32 = 0x5555_5555;
    for n in [31, 32] {
        let position = Position::from_board(&Board::new(n).unwrap()).unwrap();
        let sets: Vec<u32> = (0..1u32 << (n / 2)).filter(|set| set.count_ones() == 5).collect();
        let edge_row = 1 << (2 * (n / 2) - 1);
        let wanted = ColourCounts {
            position: &position,
            first_rows: 0x4101_0411,
            first_columns: 0x4410_1041,
            second_rows: &[0x0020_8802 | edge_row, 0x0020_8808 | edge_row, 0x0080_8222],
            second_columns: !EVEN & all_lines(n),
            sets: &sets,
        };
        let expected = PlainSearch.count(&wanted, &Cancel::new()).unwrap();
        let totals: Vec<u64> = expected.iter().map(|counts| counts.iter().sum()).collect();
        assert!(totals.iter().all(|&total| total > 10_000), "{totals:?}");
        for isa in Isa::available() {
            let counts = with_simd!(isa, simd => ListJoin::new(simd).count(&wanted, &Cancel::new()));
            assert!(counts.unwrap() == expected, "N = {n} on {isa:?}");
        }
    }
}
