//! Tests the CPU's back end for the shapes method, whose terms the glossary in `parity/mod.rs` defines.
//!
//! That method multiplies the counts of the queens on white and on black squares. The colour with more queens
//! has the even rows `p` and the odd rows `q`, which stand for all their *places*, or shifts, on the board.
//!
//! Its counts are compared with those of `PlaceByPlace`, a scalar search of every place of the rows. They
//! must agree on every kernel, under any tuning, and when cells overflow.

use std::{io::Write, sync::Arc};

use super::piles::add_to_piles;
use crate::{
    method::{
        backend::subtotals,
        parity::{
            cpu::{
                CpuJoin,
                table::cell::Width,
                tests::{LARGE_FOR_BLACK, LARGE_FOR_WHITE, plan_bytes_and_bound, resources, total},
                tuning::Tuning,
                widths::Widths,
            },
            reference::{PlaceByPlace, Way},
            shapes::Colours,
            streamed::{Builder, MAX_SLOTS, MAX_SUFFIX, PlanCache, PlanSpec, Stretch},
        },
    },
    platform::{
        clock::timed,
        pool::lock,
        simd::{Isa, Kernel, with_simd},
    },
    units::parity::{LineSet, Shapes, Tiles},
};

fn backend(shapes: &Arc<Shapes>, isa: Isa) -> CpuJoin<Shapes> {
    CpuJoin::for_shapes(shapes, &resources(isa)).unwrap()
}

/// Counts `units` with the scalar back end.
fn scalar_subtotals(shapes: &Arc<Shapes>, units: &[usize]) -> Vec<u128> {
    subtotals(&PlaceByPlace::new(shapes, Way::Search), units).unwrap()
}

/// Gives each part a random tuning and random cell widths, and gives `backend` a small cache.
fn retune(backend: &mut CpuJoin<Shapes>, random: &mut fastrand::Rng) {
    for (tuning, widths) in backend.budget.tunings.iter_mut().zip(&backend.widths) {
        *tuning = Tuning {
            sparse: random.u8(..4) == 0,
            suffix: random.usize(1..=MAX_SUFFIX),
            team: random.usize(1..6),
            vs: random.usize(1..=16),
            stretches: [(); 2].map(|()| if random.bool() { 1 } else { random.u32(2..12) }),
            ..tuning.clone()
        };
        let mut random_width = || [Width::Bits16, Width::Bits32][random.usize(..2)];
        *lock(widths) = Widths { tabled: random_width(), probing: random_width() };
    }
    backend.cache = PlanCache::new(random.u64(..1 << 20), random.u64(..1 << 20));
}

#[test]
fn no_kernel_or_tuning_changes_a_subtotal() {
    let mut random = fastrand::Rng::with_seed(8);
    for n in 0..=17 {
        let shapes = Arc::new(Shapes::for_board(n));
        let most_units = if n < 13 { 100 } else { 6 };
        let mut units = random.choose_multiple(0..shapes.list.len(), most_units);
        units.sort_unstable();
        let expected = scalar_subtotals(&shapes, &units);
        // Only the boards of size 2 and 3 have no solution.
        assert!(n == 2 || n == 3 || expected.iter().any(|&subtotal| subtotal > 0));
        for isa in Isa::available() {
            let mut backend = backend(&shapes, isa);
            assert_eq!(subtotals(&backend, &units).unwrap(), expected, "N = {n} on {isa:?}");
            retune(&mut backend, &mut random);
            let tunings = &backend.budget.tunings;
            assert_eq!(subtotals(&backend, &units).unwrap(), expected, "N = {n}: {tunings:?}");
        }
    }
}

/// The diagonals and columns of the largest boards use every bit of their masks. N = 32 also has no bit to
/// spare for the extra column that smaller even boards get.
#[test]
fn pieces_of_large_boards_match_the_scalar_search() {
    for (n, k) in [(29, 7), (30, 8), (31, 7), (32, 8)] {
        let piece = Arc::new(Shapes::for_board(n).piece(k, [1, 1, 1, 60]));
        let expected = scalar_subtotals(&piece, &[0]);
        assert!(expected[0] > 0);
        for isa in Isa::available() {
            assert_eq!(subtotals(&backend(&piece, isa), &[0]).unwrap(), expected, "N = {n} on {isa:?}");
        }
    }
}

/// Counts the first `p` of the first unit of `shapes` by the parity method, one place at a time.
fn count_by_parity(shapes: &Shapes, isa: Isa) -> u128 {
    let rows = shapes.get(0);
    let p = rows.ps[0];
    let parts = rows.places(p).into_iter().map(|place| rows.in_place(p, place)).collect();
    let tiles = Arc::new(Tiles::cut(shapes.n, parts, [1; 3]));
    total(&CpuJoin::for_tiles(&tiles, &resources(isa)).unwrap())
}

#[test]
fn cells_of_either_colour_that_overflow_are_widened() {
    let isa = Isa::select(Kernel::Auto).unwrap();
    let set = |members: u32, key| LineSet { members, key, weight: 1 };
    let whole = Shapes::for_board(32);
    for (tuple, expected_widths) in [
        (LARGE_FOR_WHITE, Widths { tabled: Width::Bits32, probing: Width::Bits16 }),
        (LARGE_FOR_BLACK, Widths { tabled: Width::Bits16, probing: Width::Bits32 }),
    ] {
        let [u, v, x, y] = tuple.map(u32::from);
        // That `y` leaves the other colour no room, so others are needed for a sum that can be wrong.
        let mut ys: Vec<LineSet> = whole.parts[0].ys.iter().step_by(40).map(|y| set(y.members, 1)).collect();
        ys.push(set(y, 1));
        let part = whole.parts[0].with_lists([vec![], vec![], vec![set(x, 1)], ys]);
        // In the frame, `q` has one more line before the board's first.
        let shapes = Arc::new(Shapes::with_one_unit(part, vec![set(u, 2)], vec![set(v << 1, 1)]));

        // The scalar search would take a minute. The parity method's own tests compare it with that on these
        // tuples.
        let expected = count_by_parity(&shapes, isa);
        assert!(expected > 0);
        let backend = backend(&shapes, isa);
        assert_eq!(subtotals(&backend, &[0]).unwrap(), [expected]);
        assert_eq!(*lock(&backend.widths[0]), expected_widths);
    }
}

#[test]
fn a_pile_that_overflows_only_as_a_sum_is_noticed() {
    const PILE_LEN: usize = 4;
    const Q: usize = 2;
    const LANE: usize = 5;
    for isa in Isa::available() {
        let lanes = isa.bytes();
        let mut piles = vec![0u16; lanes * PILE_LEN];
        let mut add = |count: u16| {
            let mut slab = vec![0; PILE_LEN * lanes];
            slab[Q * lanes + LANE] = count;
            let piles_by_set = [&mut piles[..]].into_iter();
            with_simd!(isa, simd => add_to_piles(simd, &mut slab, PILE_LEN, lanes, piles_by_set))
        };
        assert_eq!(add(40_000), Some(()));
        assert_eq!(add(25_534), Some(()));
        assert_eq!(add(2), None);
        assert_eq!(piles[LANE * PILE_LEN + Q], u16::MAX);
    }
}

#[test]
fn the_model_bounds_a_plan() {
    const UNITS_PER_BOARD: usize = 12;
    const LANES: usize = 64;
    let mut builder = Builder::default();
    for n in [12, 17, 20] {
        let shapes = Shapes::for_board(n);
        for unit in (0..shapes.list.len()).step_by(shapes.list.len() / UNITS_PER_BOARD) {
            let rows = shapes.get(unit);
            let colours = Colours::new(rows.part, rows.columns());
            let mut sides = colours.heavy_sides(rows, rows.ps[0], 0, LANES);
            sides.extend(colours.light_sides(rows, rows.ps[0], 0, LANES));
            for side in sides {
                let (_, streamed_queens) = side.colour.queens(rows.part);
                if !(1..8).contains(&streamed_queens) {
                    continue;
                }
                let streamed = side.streamed[0].clone().unwrap();
                let spec = PlanSpec {
                    stride: streamed.y_count(),
                    streamed,
                    suffix: MAX_SUFFIX,
                    slot_limit: MAX_SLOTS,
                    stretch: Stretch::WHOLE,
                };
                let (bytes, bound) = plan_bytes_and_bound(spec, &mut builder);
                assert!(bytes <= bound, "N = {n}, k = {}: {bytes} > {bound}", rows.part.k);
            }
        }
    }
}

/// Compares a piece of each part of a large board with the scalar search, and prints what it covered.
///
/// A piece has two `p` and four `q`, which are enough to share a plan, and every `y`. Random `x` are added to
/// it until their scalar searches have taken `QUEENS_PIECE_SECONDS`, or five seconds if that is not set.
fn check_a_piece_of_each_part(n: u32) {
    let time_limit: f64 = std::env::var("QUEENS_PIECE_SECONDS").map_or(5.0, |text| text.parse().unwrap());
    let shapes = Shapes::for_board(n);
    let mut random = fastrand::Rng::with_seed(8);
    for k in shapes.parts.iter().map(|part| part.k) {
        let with_all_columns = shapes.piece(k, [2, 4, usize::MAX, usize::MAX]);
        let rows = with_all_columns.get(0);
        let [mut unused_xs, ys] = rows.columns().map(<[_]>::to_vec);
        let piece_with = |xs: Vec<LineSet>| {
            let part = rows.part.with_lists([vec![], vec![], xs, ys.clone()]);
            Arc::new(Shapes::with_one_unit(part, rows.ps.to_vec(), rows.qs.to_vec()))
        };

        random.shuffle(&mut unused_xs);
        let mut xs = Vec::new();
        let mut expected = 0;
        let mut elapsed = 0.0;
        while elapsed < time_limit
            && let Some(x) = unused_xs.pop()
        {
            let (sum, seconds) = timed(|| scalar_subtotals(&piece_with(vec![x]), &[0])[0]);
            expected += sum;
            elapsed += seconds;
            xs.push(x);
        }
        xs.sort_by_key(|x| x.key);

        let [p, q, x, y] = [rows.ps, rows.qs, &xs, &ys].map(<[_]>::len);
        let backend = backend(&piece_with(xs), Isa::select(Kernel::Auto).unwrap());
        assert_eq!(subtotals(&backend, &[0]).unwrap(), [expected]);
        // Unlike `eprintln!`, this gets past the test harness, which hides the output of a test that passes.
        let line =
            format!("N = {n}, k = {k}: {p} p, {q} q, {x} x and {y} y have {expected}, in {elapsed:.0} s");
        writeln!(std::io::stderr(), "{line}").unwrap();
    }
}

#[test]
#[ignore = "takes minutes"]
fn a_piece_of_each_part_of_n_28() {
    check_a_piece_of_each_part(28);
}

#[test]
#[ignore = "takes minutes"]
fn a_piece_of_each_part_of_n_30() {
    check_a_piece_of_each_part(30);
}
