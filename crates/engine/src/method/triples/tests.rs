//! Holds the triples method to its scalar route, unit by unit, and to backtracking.

use super::{
    cover::CoverSearch,
    search::{CarefulBoard, UnitSearch},
    tables::Tables,
};
use crate::{
    board::{Board, MAX_TORUS_N, Position, Square, Variant},
    method::{backend::subtotals, backend_for, scalar_route},
    platform::{
        cancel::Cancel,
        resources::{Resources, Setup},
        simd::{Isa, with_simd},
    },
    search,
    units::{
        Listing, Scheme, Subject, Units,
        torus::{TorusUnit, TorusUnits, partial::PartialTorus, symmetry::Torus},
    },
};

fn torus_board(n: u32) -> Board {
    Board::new(n).unwrap().with_variant(Variant::Toroidal)
}

fn units_of(n: u32) -> Units {
    Units::new(Subject { board: torus_board(n), scheme: Scheme::TorusTriples }).unwrap()
}

#[test]
fn a_unit_with_nothing_to_search_is_forecast_to_take_no_time() {
    let units = TorusUnits::new(31);
    let tables = Tables::new(&units.classes);
    let seconds = super::seconds(&units);
    let is_empty = |unit: &usize| CarefulBoard::of_unit(&tables, &units.list[*unit]).is_none();
    let (empty, others): (Vec<usize>, Vec<usize>) = (0..units.list.len()).partition(is_empty);
    let sum = |chosen: &[usize]| chosen.iter().map(|&unit| seconds[unit]).sum::<f64>();
    assert!(empty.len() > 100 && sum(&empty) < 1.0 && sum(&others) > 3600.0);
}

#[test]
fn every_unit_has_the_subtotal_of_the_scalar_route_on_every_kernel() {
    for n in [0, 1, 4, 5, 7, 11, 13, 17, 19] {
        let units = units_of(n);
        let all = Vec::from_iter(0..units.len());
        let expected = subtotals(&*scalar_route(&units).unwrap(), &all).unwrap();
        for isa in Isa::available() {
            let resources =
                Resources::from_setup(&Setup { kernel: isa.kernel(), ..Setup::default() }, 0).unwrap();
            assert_eq!(
                subtotals(&*backend_for(&units, &resources).unwrap(), &all).unwrap(),
                expected,
                "N = {n}"
            );
        }
        if n <= 13 {
            let searched = search::count(&Position::from_board(&torus_board(n)).unwrap(), &Cancel::new());
            assert_eq!(Some(expected.iter().sum()), searched, "N = {n}");
        }
    }
}

/// No count is published for N = 35, and a whole unit takes minutes. So this gives each of the first classes more
/// queens at random, until what is left is small enough for the scalar route.
#[test]
fn pieces_of_the_largest_boards_have_the_subtotals_of_the_scalar_route() {
    let mut random = fastrand::Rng::with_seed(1);
    for n in [25, 31, MAX_TORUS_N] {
        let Listing::Triples(whole) = units_of(n).listing else { panic!("the units of triples") };
        let mut pieces = std::sync::Arc::into_inner(whole).unwrap();
        let mut list = Vec::new();
        for class in 0..3 {
            let of_class = Vec::from_iter(pieces.list.iter().filter(|unit| unit.class == class));
            for _ in 0..60 {
                let mut unit: TorusUnit = (**random.choice(&of_class).unwrap()).clone();
                while unit.queens.len() as u32 + n / 2 + 5 < n
                    && let Some(queen) =
                        random.choice(PartialTorus::new(Torus { n }, &unit.queens).choices().unwrap())
                {
                    unit.queens.push(queen);
                }
                list.push(unit);
            }
        }
        pieces.list = list;
        let pieces = std::sync::Arc::new(pieces);
        let all = Vec::from_iter(0..pieces.list.len());
        let expected = subtotals(&super::LineByLine::new(&pieces), &all).unwrap();
        assert!(expected.iter().any(|&subtotal| subtotal > 0), "N = {n}");
        let tables = Tables::new(&pieces.classes);
        for isa in Isa::available() {
            let counted: Vec<u128> = with_simd!(isa, simd => {
                let mut search = UnitSearch::new(simd, &tables);
                let starts = pieces.list.iter().map(|unit| CarefulBoard::of_unit(&tables, unit));
                starts.map(|start| start.map_or(0, |start| search.count(&start, &Cancel::new()).unwrap())).collect()
            });
            assert_eq!(counted, expected, "N = {n}");
        }
    }
}

#[test]
fn the_inner_loop_refuses_a_line_that_is_too_long_for_its_word() {
    let longest_lines_fit =
        |n| CoverSearch::new().set_up(&PartialTorus::new(Torus { n }, &[Square::new(0, 0)]));
    // One queen leaves N - 3 squares in every other line.
    assert_eq!([17, 19].map(longest_lines_fit), [true, false]);
}
