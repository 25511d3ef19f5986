//! Tests the CPU's back end for the parity method, whose terms the glossary in `parity/mod.rs` defines.
//!
//! That method adds up the placements of the queens on white squares times those on black ones, over white's
//! row sets `u` and `v` and column sets `x` and `y`. A *tile* is a box of those terms, and a *cell* holds one
//! colour's count for one term.
//!
//! Its counts are compared with those of two plain searches: one here that tests every pair of placements,
//! and the scalar back end `ColourByColour`. They must agree on every kernel, under any tuning, and when
//! cells overflow. The last tests check the memory model.

use std::{
    collections::HashMap,
    slice::from_ref,
    sync::{Arc, Mutex},
};

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::{
    CpuJoin,
    budget::Budget,
    dense_join,
    sliced::{
        placements::{LANE_SHIFT, Placements},
        slots::Slots,
    },
    table::{
        cell::{Cell, Width},
        weights::Weights,
    },
    task::{JoinContext, Task},
    tuning::Tuning,
    widths::Widths,
};
use crate::{
    board::{Position, Square, all_lines, members},
    method::{
        backend::subtotals,
        parity::{
            cost,
            reference::{ColourByColour, Way},
            streamed::{Builder, Cut, MAX_SUFFIX, Plan, PlanCache, PlanSpec, Stretch},
        },
    },
    platform::{
        cancel::Cancel,
        pool::lock,
        resources::Resources,
        simd::{Isa, Kernel, Simd, with_simd},
    },
    units::{
        Split,
        cases::Case,
        parity::{LineSet, Part, Tile, Tiles, Unit},
    },
};

/// The sets u, v, x and y of a tuple of N = 32 on which white has 78,065 placements, too many for 16 bits.
pub(super) const LARGE_FOR_WHITE: [u16; 4] = [0xc663, 0xe907, 0xd01f, 0xc6a3];

/// The tuple [`LARGE_FOR_WHITE`] upside down, on which black has as many placements.
pub(super) const LARGE_FOR_BLACK: [u16; 4] = {
    let [u, v, x, y] = LARGE_FOR_WHITE;
    [!v.reverse_bits(), !u.reverse_bits(), !x, !y]
};

/// Returns one thread with no memory cap.
pub(super) fn resources(isa: Isa) -> Resources {
    Resources { isa, threads: 1, memory: u64::MAX, devices: Vec::new() }
}

/// Builds the whole plan of `spec`. Returns the bytes that it takes, and the model's bound on them.
pub(super) fn plan_bytes_and_bound(spec: PlanSpec, builder: &mut Builder) -> (u64, u64) {
    let isa = Isa::select(Kernel::Auto).unwrap();
    let bound = spec.bytes();
    let plan = Plan::new(spec);
    for prefix in 0..plan.prefixes() {
        with_simd!(isa, simd => { plan.programs(prefix, simd, builder); });
    }
    (plan.bytes(), bound)
}

/// Returns a back end that starts from the narrowest cells, whatever the size of the board.
fn backend(tiles: &Tiles, isa: Isa) -> CpuJoin<Tiles> {
    let backend = CpuJoin::for_tiles(&Arc::new(tiles.clone()), &resources(isa)).unwrap();
    for widths in &backend.widths {
        *lock(widths) = Widths::BOTH_8;
    }
    backend
}

/// Counts all the units of `backend`.
pub(super) fn total(backend: &CpuJoin<Tiles>) -> u128 {
    let units: Vec<usize> = (0..backend.units.list.len()).collect();
    subtotals(backend, &units).unwrap().into_iter().sum()
}

/// Counts `units` with the scalar back end.
fn scalar_subtotals(tiles: &Tiles, units: &[usize]) -> Vec<u128> {
    subtotals(&ColourByColour::new(&Arc::new(tiles.clone()), Way::Search), units).unwrap()
}

/// Returns a count that has `tile` as its only unit.
fn one_unit(part: Part, tile: Tile) -> Tiles {
    Tiles { n: part.n, parts: vec![part], list: vec![Unit { part: 0, tile, case: 0 }], tile_sizes: [1; 3] }
}

/// The columns and the diagonals that some queens take, as masks.
#[derive(Clone, Copy, Default)]
struct Taken {
    columns: u32,
    diagonals: u128,
}

/// Lists every way to put a queen in each of the `rows`, on some of the `columns`, so that none attacks
/// another.
fn placements(rows: u32, columns: u32) -> Vec<Taken> {
    /// The bit of the diagonal with row - column = 0. Those with a constant row + column have the bits below
    /// 64.
    const MAIN_DIAGONAL: u32 = 96;
    let mut placements = vec![Taken::default()];
    for row in members(rows) {
        let mut longer = Vec::new();
        for before in placements {
            for column in members(columns & !before.columns) {
                let diagonals = 1 << (row + column) | 1 << (MAIN_DIAGONAL + row - column);
                if before.diagonals & diagonals == 0 {
                    let columns = before.columns | 1 << column;
                    longer.push(Taken { columns, diagonals: before.diagonals | diagonals });
                }
            }
        }
        placements = longer;
    }
    placements
}

/// Counts the pairs of placements from two quarters that share no diagonal, by the columns that they take.
fn pairs_by_columns(first: &[Taken], second: &[Taken]) -> HashMap<u32, u128> {
    let mut pairs = HashMap::new();
    for a in first {
        for b in second {
            if a.diagonals & b.diagonals == 0 {
                *pairs.entry(a.columns | b.columns).or_default() += 1;
            }
        }
    }
    pairs
}

/// Counts the solutions whose white queens stand in exactly the `white_rows`, by testing every pair of
/// placements.
fn count_pairwise(n: u32, white_rows: u32) -> u128 {
    let even = all_lines(n) & 0x5555_5555;
    let odd = all_lines(n) & 0xaaaa_aaaa;
    let white = pairs_by_columns(&placements(white_rows & even, even), &placements(white_rows & odd, odd));
    let black = pairs_by_columns(&placements(!white_rows & odd, even), &placements(!white_rows & even, odd));
    white.iter().map(|(columns, ways)| ways * black.get(&(all_lines(n) ^ columns)).unwrap_or(&0)).sum()
}

/// Returns a random set of white rows, with as many even and odd ones as a solution can have.
fn random_row_set(n: u32, random: &mut fastrand::Rng) -> u32 {
    let k = random.usize(..=n as usize / 2);
    let evens = random.choose_multiple((0..n).step_by(2), k + n as usize % 2);
    let odds = random.choose_multiple((1..n).step_by(2), k);
    evens.into_iter().chain(odds).map(|row| 1 << row).sum()
}

/// Gives each part a random tuning and random cell widths, and gives `backend` a small cache.
fn retune(backend: &mut CpuJoin<Tiles>, random: &mut fastrand::Rng) {
    for (tuning, widths) in backend.budget.tunings.iter_mut().zip(&mut backend.widths) {
        *tuning = Tuning {
            sparse: random.u8(..4) == 0,
            suffix: random.usize(1..=MAX_SUFFIX),
            slot_limit: random.usize(1..600),
            team: random.usize(1..6),
            us: random.usize(1..=16),
            vs: random.usize(1..=64),
            ys: random.usize(5..80),
            stretches: [(); 2].map(|()| if random.bool() { 1 } else { random.u32(2..30) }),
            only_stretch: None,
        };
        let mut random_width = || [Width::Bits8, Width::Bits16, Width::Bits32][random.usize(..3)];
        *widths = Mutex::new(Widths { tabled: random_width(), probing: random_width() });
    }
    backend.cache = PlanCache::new(random.u64(..1 << 20), random.u64(..1 << 20));
}

proptest! {
    #![proptest_config(Config {
        cases: 60,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn the_tuned_join_equals_a_pairwise_one(n in 8u32..=18, seed: u64) {
        let rows = random_row_set(n, &mut fastrand::Rng::with_seed(seed));
        let expected = count_pairwise(n, rows);
        for isa in Isa::available() {
            let counted = total(&backend(&Tiles::for_row_set(n, rows), isa));
            prop_assert_eq!(counted, expected, "{:?} on {:#x}", isa, rows);
        }
    }

    #[test]
    fn no_tuning_changes_a_subtotal(n in 6u32..=15, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for isa in Isa::available() {
            let queen = Square::new(random.u32(..n), random.u32(..n));
            let tiles = match random.u8(..6) {
                0 => Tiles::for_position(Position::empty(n).with_queen(queen)),
                1 => Tiles::for_branches(Position::empty(n), Split::OneRow),
                2 => Tiles::for_squares(Position::empty(n)),
                _ => Tiles::for_board(n),
            };
            // We take two neighbouring units, since they may be cases of one tile and so form one batch.
            let first = random.usize(..tiles.list.len());
            let units: Vec<usize> = (first..tiles.list.len().min(first + 2)).collect();
            let expected = scalar_subtotals(&tiles, &units);

            let mut backend = backend(&tiles, isa);
            prop_assert_eq!(&subtotals(&backend, &units).unwrap(), &expected);
            retune(&mut backend, &mut random);
            prop_assert_eq!(subtotals(&backend, &units).unwrap(), expected, "{:?}", backend.budget.tunings);
        }
    }
}

/// The diagonals and columns of the largest boards use every bit of their masks.
#[test]
fn tiles_of_large_boards_match_the_scalar_search() {
    let mut random = fastrand::Rng::with_seed(8);
    let only = |index: usize| index..index + 1;
    for (n, k) in [(29, 7), (31, 7), (32, 8)] {
        let part = Part::new(n, k);
        let tile = Tile {
            us: only(part.us.len() - 1),
            vs: only(random.usize(..3000)),
            xs: only(random.usize(..3000)),
            ys: 0..100,
        };
        let tiles = one_unit(part, tile);
        let expected = scalar_subtotals(&tiles, &[0])[0];
        assert!(expected > 0);
        for isa in Isa::available() {
            for sparse in [false, true] {
                let mut backend = backend(&tiles, isa);
                backend.budget.tunings[0].sparse = sparse;
                backend.budget.tunings[0].stretches = if n == 29 { [14, 28] } else { [1; 2] };
                assert_eq!(total(&backend), expected, "N = {n} on {isa:?}");
            }
        }
    }
}

/// Runs the dense join on a random prefix of `plan`, with lanes of random sizes of which a few are far larger
/// than the rest. The table has this many `vectors`.
///
/// The sliced placements have no queens, so each is compatible with every streamed one. That makes every
/// count as large as it can be, and easy to predict.
fn check_random_lanes<S: Simd>(simd: S, plan: &Plan, vectors: usize, random: &mut fastrand::Rng) {
    let usual_size = random.u32(..40);
    let large_size = random.u32(1..250);
    let lanes_per_large_one = random.u8(1..20);
    let random_size = |lane| {
        // The first lane is never empty, since the join needs at least one survivor.
        let is_large = lane == 0 || random.u8(..lanes_per_large_one) == 0;
        if is_large { random.u32(1..=large_size) } else { random.u32(..=usual_size) }
    };
    let sizes: Vec<u32> = (0..S::BYTES).map(random_size).collect();
    let mut survivors = Placements::default();
    for (lane, &size) in (0..).zip(&sizes) {
        for _ in 0..size {
            survivors.push_empty(lane << LANE_SHIFT);
        }
    }

    let programs = plan.programs(random.usize(..plan.prefixes()), simd, &mut Builder::default());
    let mut table = vec![0u32; vectors * S::BYTES];
    dense_join::join(simd, &survivors, programs, &mut Vec::new(), &mut Slots::new(), &mut table);

    let mut expected = vec![0; vectors * S::BYTES];
    for (length, cells, entries) in programs.iter().flat_map(|program| program.groups()) {
        for &cell in &cells[..entries.len() / length] {
            for (count, size) in expected[cell as usize * S::BYTES..].iter_mut().zip(&sizes) {
                *count += length as u32 * size;
            }
        }
    }
    assert!(table == expected, "{sizes:?}");
    assert!(table.iter().any(|&count| count > 0), "{sizes:?}");
}

#[test]
fn the_dense_join_counts_lanes_of_any_sizes() {
    let part = Part::new(20, 5);
    let tile = Tile { us: 0..1, vs: 100..104, ..part.whole() };
    let tuning = Tuning::fastest(&part, 64, f64::INFINITY);
    let cache = PlanCache::new(0, 0);
    let context = JoinContext { part: &part, tuning: &tuning, cache: &cache, cancel: &Cancel::new() };
    let task = Task::new(context, &tile, &[&Case::WHOLE]);
    let plan =
        Plan::new(context.plan_specs(from_ref(&task.sides.probing), Stretch::WHOLE).remove(0).unwrap());

    let vectors = tile.vs.len() * tile.ys.len();
    let mut random = fastrand::Rng::with_seed(8);
    for isa in Isa::available() {
        for _ in 0..300 {
            with_simd!(isa, simd => check_random_lanes(simd, &plan, vectors, &mut random));
        }
    }
}

#[test]
fn cells_that_overflow_sixteen_bits_are_widened_again() {
    let set = |members: u16, key| LineSet { members: members.into(), key, weight: 1 };
    for ([u, v, x, y], expected_widths) in [
        (LARGE_FOR_WHITE, Widths { tabled: Width::Bits8, probing: Width::Bits32 }),
        (LARGE_FOR_BLACK, Widths { tabled: Width::Bits32, probing: Width::Bits8 }),
    ] {
        let mut part = Part::new(32, 8);
        part.us = vec![set(u, 2)];
        part.vs = vec![set(v, 1)];
        part.xs = vec![set(x, 1)];
        // That `y` leaves the other colour no room, so others are needed for a sum that can be wrong.
        part.ys = part.ys.iter().step_by(400).map(|other| set(other.members as u16, 1)).collect();
        part.ys.push(set(y, 1));
        let whole = part.whole();
        let tiles = one_unit(part, whole);
        let expected = scalar_subtotals(&tiles, &[0])[0];
        assert!(expected > 0);
        for isa in Isa::available() {
            let backend = backend(&tiles, isa);
            assert_eq!(total(&backend), expected);
            assert_eq!(*lock(&backend.widths[0]), expected_widths);
        }
    }
}

/// Cases that add a queen are multiplied by code of their own, which must also notice an overflow.
#[test]
fn the_cells_of_cases_are_widened() {
    let mut tiles = Tiles::for_branches(Position::empty(28), Split::OneRow);
    let part = tiles.parts.swap_remove(tiles.parts.iter().position(|part| part.k == 7).unwrap());
    let middle_two = |sets: &[LineSet]| sets.len() / 2 - 1..sets.len() / 2 + 1;
    let tile =
        Tile { us: 700..701, vs: middle_two(&part.vs), xs: middle_two(&part.xs), ys: 0..part.ys.len() };
    let list = (0..part.cases.len()).map(|case| Unit { part: 0, tile: tile.clone(), case }).collect();
    let tiles = Tiles { parts: vec![part], list, ..tiles };
    let expected = scalar_subtotals(&tiles, &[3]);
    for isa in Isa::available() {
        let backend = backend(&tiles, isa);
        assert_eq!(subtotals(&backend, &[3]).unwrap(), expected);
        assert_eq!(*lock(&backend.widths[0]), Widths::BOTH_16);
    }
}

/// Both colours of this row set have cells past 255, so the narrowest cells overflow.
#[test]
fn cells_that_overflow_are_widened() {
    let tiles = Tiles::for_row_set(25, 0x00e6_e591);
    for isa in Isa::available() {
        for sparse in [false, true] {
            let mut backend = backend(&tiles, isa);
            backend.budget.tunings[0].sparse = sparse;
            assert_eq!(total(&backend), 936_712_240);
            // The sparse join probes the table directly, so it has no cells that could overflow.
            let probing = if sparse { Width::Bits8 } else { Width::Bits16 };
            assert_eq!(*lock(&backend.widths[0]), Widths { tabled: Width::Bits16, probing });
        }
    }
}

#[test]
fn sixteen_bit_cells_saturate_and_wide_products_are_exact() {
    assert_eq!(65_530u16.plus(4), 65_534);
    assert_eq!(65_530u16.plus(200), u16::FULL);

    // This tile has 16 x 100 tuples, and each has a weight of 8.
    const CELLS: usize = 1600;
    let tile = Tile { us: 100..101, vs: 0..1, xs: 0..16, ys: 0..100 };
    let weights = Weights::new(&Part::new(20, 6), &tile, 16);
    for isa in Isa::available() {
        with_simd!(isa, simd => {
            assert!(weights.apply(simd, &mut [8191u16; CELLS]));
            assert!(!weights.apply(simd, &mut [8192u16; CELLS]));
            // These need sums of 32, 64 and 128 bits.
            for cell in [1, 255, 362, 363, 700, 8191, 8192, 65_534, u32::MAX - 1] {
                let (sum, _) = weights.take_sum(simd, 0, &mut [cell; CELLS], &[cell; CELLS], CELLS);
                assert_eq!(sum, 8 * CELLS as u128 * u128::from(cell).pow(2));
            }
        });
    }
}

/// Describes both colours' plans for `task`: whole, in a stretch for each column, and in two for each column.
fn specs_of_every_stretch(task: &Task) -> Vec<PlanSpec> {
    let columns = task.context.part.lines().1.len();
    let mut specs = Vec::new();
    for count in [1, columns, 2 * columns] {
        for index in 0..count {
            let stretch = Stretch { index, count, cut: Cut::ByFirstQueens };
            for side in [&task.sides.tabled, &task.sides.probing] {
                specs.extend(task.context.plan_specs(from_ref(side), stretch).into_iter().flatten());
            }
        }
    }
    specs
}

#[test]
fn the_model_bounds_a_plan() {
    let isa = Isa::select(Kernel::Auto).unwrap();
    let cache = PlanCache::new(0, 0);
    let never = Cancel::new();
    let mut builder = Builder::default();
    for n in [12, 17, 20, 23] {
        let tiles = Tiles::for_board(n);
        for (part, tuning) in tiles.parts.iter().zip(&backend(&tiles, isa).budget.tunings) {
            let context = JoinContext { part, tuning, cache: &cache, cancel: &never };
            // We try the first row sets, the last ones, and two in between.
            for thirds in 0..=3 {
                let one_of = |sets: &[LineSet]| {
                    let index = (sets.len() - 1) * thirds / 3;
                    index..index + 1
                };
                let tile = Tile { us: one_of(&part.us), vs: one_of(&part.vs), xs: 0..1, ..part.whole() };
                for spec in specs_of_every_stretch(&Task::new(context, &tile, &[&Case::WHOLE])) {
                    let stretch = spec.stretch;
                    let (bytes, bound) = plan_bytes_and_bound(spec, &mut builder);
                    assert!(bytes <= bound, "N = {n}, k = {}, {stretch:?}: {bytes} > {bound}", part.k);
                }
            }
        }
    }
}

/// A budget is only arithmetic, so any CPU can check it for vectors that it does not have. We leave out those
/// of 16 bytes, with which this cap is not tight at N = 28.
#[test]
fn a_tight_cap_cuts_plans_before_it_shrinks_tasks() {
    /// The default cap of a machine with 24 GiB.
    const TIGHT_CAP: u64 = 12 << 30;
    let isa = Isa::select(Kernel::Auto).unwrap();
    for (n, threads) in [(28, 64), (30, 16)] {
        let tiles = Tiles::for_board(n);
        let seconds = cost::seconds(&tiles);
        for lanes in [32, 64] {
            let budget = |memory| {
                let resources = Resources { threads, memory, ..resources(isa) };
                Budget::for_tiles(&tiles, &seconds, lanes, &resources).unwrap()
            };
            let tight = budget(TIGHT_CAP);
            let what = format!("N = {n} with {lanes} lanes: {:?}", tight.tunings);
            assert!(tight.total <= TIGHT_CAP, "{what}");
            assert!(tight.tunings[..3].iter().all(|tuning| tuning.us == 16 && tuning.vs == 16), "{what}");
            assert!(tight.tunings[1].stretches[0] > 1, "{what}");

            let ample = budget(tight.cap_for_full_speed.unwrap());
            assert_eq!(ample.tunings, budget(u64::MAX).tunings);
            assert_eq!(ample.cap_for_full_speed, None);
        }
    }
}
