//! The tuned join against a plain pairwise one, under every tuning, and with cells that overflow.

use std::collections::HashMap;

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{
    table::{
        cell::{self, Width},
        weights,
    },
    *,
};
use crate::{
    board::{all_lines, members},
    method::parity::streamed::{plan::Plan, program},
};

fn work(n: u32, row_set: Option<u32>, isa: Isa) -> Parity {
    Parity::new(n, row_set, isa, 1, u64::MAX).unwrap()
}

fn subtotal(work: &Parity, unit: usize) -> u128 {
    let mut counter = work.counter(unit);
    (0..work.tasks(unit)).map(|task| counter.count(unit, task, &Cancel::new()).unwrap()).sum()
}

fn total(work: &Parity) -> u128 {
    (0..work.units()).map(|unit| subtotal(work, unit)).sum()
}

/// Every placement on `rows` and `columns`, as its columns and its diagonals.
fn placements(rows: u32, columns: u32) -> Vec<(u32, u128)> {
    members(rows).fold(vec![(0, 0)], |partial, row| {
        let queens =
            || members(columns).map(|column| (1 << column, 1 << (row + column) | 1 << (96 + row - column)));
        let pairs = partial.into_iter().flat_map(|before| queens().map(move |queen| (before, queen)));
        pairs.filter(|(a, b)| a.0 & b.0 == 0 && a.1 & b.1 == 0).map(|(a, b)| (a.0 | b.0, a.1 | b.1)).collect()
    })
}

/// A row set's count, by testing every pair of quarter placements.
fn pairwise(n: u32, white_rows: u32) -> u128 {
    let (even, odd) = (all_lines(n) & 0x5555_5555, all_lines(n) & 0xaaaa_aaaa);
    let colour = |first: Vec<(u32, u128)>, second: Vec<(u32, u128)>| {
        let mut by_columns: HashMap<u32, u128> = HashMap::new();
        for (a, b) in
            first.iter().flat_map(|a| second.iter().map(move |b| (a, b))).filter(|(a, b)| a.1 & b.1 == 0)
        {
            *by_columns.entry(a.0 | b.0).or_default() += 1;
        }
        by_columns
    };
    let white = colour(placements(white_rows & even, even), placements(white_rows & odd, odd));
    let black = colour(placements(!white_rows & odd, even), placements(!white_rows & even, odd));
    white.iter().map(|(columns, ways)| ways * black.get(&(all_lines(n) ^ columns)).unwrap_or(&0)).sum()
}

fn random_row_set(n: u32, random: &mut fastrand::Rng) -> u32 {
    let k = random.usize(..=n as usize / 2);
    let evens = random.choose_multiple((0..n).step_by(2), k + n as usize % 2);
    evens.into_iter().chain(random.choose_multiple((1..n).step_by(2), k)).map(|row| 1 << row).sum()
}

fn retune(work: &mut Parity, random: &mut fastrand::Rng) {
    for (tuning, widths) in work.tunings.iter_mut().zip(&mut work.widths) {
        *tuning = Tuning {
            search: random.u8(..4) == 0,
            suffix: random.usize(1..=program::MAX_SUFFIX),
            slot_target: random.usize(1..600),
            us: random.usize(1..=16),
            vs: random.usize(1..=64),
            ys: random.usize(5..80),
        };
        let [light, heavy] =
            [(); 2].map(|()| [Width::Bits8, Width::Bits16, Width::Bits32][random.usize(..3)]);
        *widths = Mutex::new(Widths { light, heavy });
    }
    work.shelf = Shelf::new(random.u64(..1 << 20), random.u64(..1 << 20));
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_tuned_join_equals_a_pairwise_one(n in 8u32..=18, seed: u64) {
        let rows = random_row_set(n, &mut fastrand::Rng::with_seed(seed));
        let expected = pairwise(n, rows);
        for isa in Isa::available() {
            prop_assert_eq!(total(&work(n, Some(rows), isa)), expected, "{:?} on {:#x}", isa, rows);
        }
    }

    #[test]
    fn no_tuning_changes_a_subtotal(n in 6u32..=15, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for isa in Isa::available() {
            let mut work = work(n, None, isa);
            let unit = random.usize(..work.units());
            let expected: u128 = (0..work.recount_pieces(unit)).map(|piece| work.recount(unit, piece, &Cancel::new()).unwrap()).sum();
            prop_assert_eq!(subtotal(&work, unit), expected);
            retune(&mut work, &mut random);
            prop_assert_eq!(subtotal(&work, unit), expected, "{:?}", work.tunings);
        }
    }
}

/// Small tiles of the largest boards, whose diagonals and columns use every bit of their masks.
#[test]
fn tiles_of_large_boards_match_the_scalar_search() {
    let mut random = fastrand::Rng::with_seed(8);
    for (n, k) in [(29, 7), (31, 7), (32, 8)] {
        let part = Part::new(n, k);
        let [u, v, x] =
            [part.us.len() - 1, random.usize(..3000), random.usize(..3000)].map(|index| index..index + 1);
        let tile = Tile { us: u, vs: v, xs: x, ys: 0..300 };
        let expected = scalar::count(&part, &tile, &Cancel::new()).unwrap();
        assert!(expected > 0);
        for (isa, search) in Isa::available().flat_map(|isa| [(isa, false), (isa, true)]) {
            let tuning = Tuning { search, suffix: 4, slot_target: 400, us: 1, vs: 1, ys: 300 };
            let job = Job::new(&part, &tile, &tuning);
            let shelf = Shelf::new(u64::MAX, 0);
            let loan = shelf.borrow(&part, job.specs(), &Cancel::new()).unwrap();
            let counted = with_simd!(isa, simd => Joiner::new(simd).count(&job, &loan.plans(), &mut { Widths::NARROWEST }, &Cancel::new()));
            assert_eq!(counted, Some(expected), "N = {n} on {isa:?}");
        }
    }
}

/// Both colours of this row set have cells past 255, so the narrowest cells overflow.
#[test]
fn cells_that_overflow_are_widened() {
    for (isa, search) in Isa::available().flat_map(|isa| [(isa, false), (isa, true)]) {
        let mut work = work(25, Some(0x00e6_e591), isa);
        work.tunings[0].search = search;
        assert_eq!(total(&work), 936_712_240);
        let heavy = if search { Width::Bits8 } else { Width::Bits16 };
        assert_eq!(*lock(&work.widths[0]), Widths { light: Width::Bits16, heavy });
    }
}

#[test]
fn sixteen_bit_cells_saturate_and_wide_products_are_exact() {
    use cell::Cell;
    assert_eq!([65_530u16.plus(4), 65_530u16.plus(200)], [65_534, u16::FULL]);
    let part = Part::new(20, 6);
    let weights = weights::Weights::new(&part, &Tile { us: 100..101, vs: 0..1, xs: 0..16, ys: 0..100 }, 16);
    for isa in Isa::available() {
        with_simd!(isa, simd => {
            // Every weight here is 8.
            assert!(weights.apply(simd, &mut [8191u16; 1600]) && !weights.apply(simd, &mut [8192u16; 1600]));
            for cell in [700, 65_534, u32::MAX - 1] {
                assert_eq!(weights.dot(simd, 0, &[cell; 1600], &[cell; 1600]).0, 8 * 1600 * u128::from(cell).pow(2));
            }
        });
    }
}

#[test]
fn the_model_bounds_a_plan() {
    let isa = Isa::select(crate::Kernel::Auto).unwrap();
    for n in [12, 17, 20, 23] {
        let work = work(n, None, isa);
        for (part, tuning) in work.parts.iter().zip(&work.tunings) {
            for index in [0, 1, 2, 3] {
                let [us, vs] =
                    [&part.us, &part.vs].map(|sets| (sets.len() - 1) * index / 3).map(|at| at..at + 1);
                let tile = Tile { us, vs, xs: 0..1, ..part.whole() };
                for spec in Job::new(part, &tile, tuning).specs().into_iter().flatten() {
                    let bound =
                        model::plan_bytes(part, spec.streamed.queens() as u32, spec.suffix, 1, part.ys.len());
                    let real = with_simd!(isa, simd => Plan::new(spec).bytes(simd, part)) as u64;
                    assert!(real <= bound, "N = {n}, k = {}: {real} > {bound}", part.k);
                }
            }
        }
    }
}
