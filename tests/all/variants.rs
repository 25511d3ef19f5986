//! Tests the variants of the puzzle, and the symmetric solutions, which a half or quarter turn leaves
//! unchanged.
//!
//! On the *toroidal* board the diagonals wrap around the edges. *Superqueens* also attack as knights do. A
//! *position* is a board with given queens and blocked squares.

use crate::common::{kernels, listed, random_position, reference, seeded, with_queens};
use proptest::prelude::*;
use queens::{
    Audit, Board, Cancel, Checkpoints, Count, ErrorKind, List, Method, Shard, Solution, Split, Square, Turn,
    Variant, published,
};

const VARIANTS: [Variant; 2] = [Variant::Toroidal, Variant::Superqueens];

/// Returns the reference number of solutions of one of the `VARIANTS`, if it is known.
fn known(variant: Variant, n: u32) -> Option<u128> {
    let column = if variant == Variant::Superqueens { 1 } else { 0 };
    reference("variants.csv", n)[0][column].parse().ok()
}

/// Returns whether no two `queens` attack each other in one of the `VARIANTS`. It compares every pair, and so
/// shares nothing with the library.
fn is_peaceful(variant: Variant, n: u32, queens: &[Square]) -> bool {
    let attacks = |a: Square, b: Square| {
        let rows = a.row.abs_diff(b.row);
        let columns = a.column.abs_diff(b.column);
        // The variant adds a diagonal that wraps around, or a knight's move.
        let variant_attack =
            if variant == Variant::Toroidal { rows + columns == n } else { rows * columns == 2 };
        rows == 0 || columns == 0 || rows == columns || variant_attack
    };
    queens.iter().enumerate().all(|(index, &a)| queens[..index].iter().all(|&b| !attacks(a, b)))
}

#[test]
fn the_published_tables_are_those_of_the_reference() {
    for (variant, n) in VARIANTS.into_iter().flat_map(|variant| (1..=32).map(move |n| (variant, n))) {
        assert_eq!(published::solutions(variant, n).map(|found| found.value), known(variant, n));
        let unique = published::unique(Variant::Superqueens, n).map(|found| found.value);
        assert_eq!(unique, reference("variants.csv", n)[0][2].parse().ok());
    }
}

#[test]
fn every_kernel_and_split_gives_the_published_counts() {
    for (variant, largest) in [(Variant::Toroidal, 17), (Variant::Superqueens, 14)] {
        for (n, kernel) in (1..=largest).flat_map(|n| kernels().into_iter().map(move |kernel| (n, kernel))) {
            let count = Count::new(n).variant(variant).kernel(kernel).threads(3);
            for request in
                [count.clone(), count.clone().method(Method::Backtrack), count.divide_at(Split::TwoRows)]
            {
                let report = request.run().unwrap();
                assert_eq!(Some(report.solutions), known(variant, n), "{request:?}");
                assert_eq!(report.published().map(|found| found.value), known(variant, n));
            }
        }
    }
}

/// N = 25 is the first size that is not prime, so that some factors cannot be undone.
#[test]
fn the_triples_method_gives_the_published_counts_of_large_toruses() {
    for n in [19, 23, 25] {
        let report = Count::new(n).variant(Variant::Toroidal).run().unwrap();
        assert_eq!((report.method, Some(report.solutions)), (Method::Triples, known(Variant::Toroidal, n)));
    }
    assert_eq!(Count::new(34).variant(Variant::Toroidal).run().unwrap().solutions, 0);
}

/// By Pólya's theorem, a torus has a solution only if its size shares no factor with 6. The naive method does
/// not use the theorem, so it can test it.
#[test]
fn a_search_finds_a_toroidal_solution_exactly_where_the_theorem_allows() {
    for n in 0..=13 {
        let searched =
            Count::new(n).variant(Variant::Toroidal).method(Method::Naive).run().unwrap().solutions;
        assert_eq!(searched == 0, Variant::Toroidal.rules_out(n), "N = {n}");
    }
}

#[test]
fn the_theorem_settles_large_toroidal_boards_without_a_search() {
    assert_eq!(Count::new(30).variant(Variant::Toroidal).run().unwrap().solutions, 0);
    assert_eq!(listed(&List::new(30).variant(Variant::Toroidal)), []);
    for n in (0..200).chain([1_000_001]) {
        let solution =
            Board::new(n).unwrap().with_variant(Variant::Toroidal).complete(&Cancel::new()).unwrap();
        let is_right =
            |solution| Board::from(&solution).with_variant(Variant::Toroidal).check().is_solution();
        assert_eq!(solution.is_some_and(is_right), !Variant::Toroidal.rules_out(n), "N = {n}");
    }
}

#[test]
fn tables_are_those_of_the_lists() {
    for (variant, n) in VARIANTS.into_iter().flat_map(|variant| [1, 4, 11, 12, 13].map(|n| (variant, n))) {
        let all = listed(&List::new(n).variant(variant));
        let count = Count::new(n).variant(variant);
        assert_eq!(Some(all.len() as u128), known(variant, n));
        for split in [Split::OneRow, Split::TwoRows] {
            let branches = count.clone().branches(split).run().unwrap().answer.branches().unwrap().to_vec();
            assert_eq!(branches.iter().map(|branch| branch.solutions).sum::<u128>(), all.len() as u128);
            for branch in branches {
                let within = all.iter().filter(|solution| solution.columns().starts_with(&branch.columns));
                assert_eq!(branch.solutions, within.count() as u128, "{variant} {n}: {branch:?}");
            }
        }
        let squares = count.squares().run().unwrap().answer.squares().unwrap().clone();
        let square = Square::new(n / 3, n / 2);
        let on_it = all.iter().filter(|solution| solution.queens().any(|queen| queen == square));
        assert_eq!(squares.solutions(square), Some(on_it.count() as u128));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn positions_agree_with_the_naive_search(toroidal: bool, size in 0usize..4, seed: u64) {
        let (variant, n) = if toroidal {
            (Variant::Toroidal, [7, 9, 11, 13][size])
        } else {
            (Variant::Superqueens, [10, 11, 12, 13][size])
        };
        let board = random_position(n, seed).with_variant(variant);
        let count = Count::new(n).position(board.clone());
        prop_assert_eq!(board.check().attacks.is_empty(), is_peaceful(variant, n, board.queens()));
        // Queens that are at peace on the plain board may attack each other in the variant.
        if !board.check().attacks.is_empty() {
            prop_assert_eq!(count.run().unwrap_err().kind(), ErrorKind::Invalid);
            return Ok(());
        }
        let expected = count.clone().method(Method::Naive).run().unwrap().solutions;
        for kernel in kernels() {
            prop_assert_eq!(count.clone().kernel(kernel).run().unwrap().solutions, expected);
        }
        let found = listed(&List::new(n).position(board.clone()));
        prop_assert_eq!(found.len() as u128, expected);
        prop_assert!(found.iter().all(|solution| is_peaceful(variant, n, Board::from(solution).queens())));
        let completed = board.complete(&Cancel::new()).unwrap();
        prop_assert!(completed.map_or(found.is_empty(), |solution| found.contains(&solution)));
    }

    #[test]
    fn a_check_misses_no_attack(
        toroidal: bool,
        n in 1u32..12,
        squares in prop::collection::vec((0u32..12, 0u32..12), 0..4),
    ) {
        let variant = if toroidal { Variant::Toroidal } else { Variant::Superqueens };
        let queens = squares.iter().map(|&(row, column)| Square::new(row % n, column % n));
        let board = with_queens(Board::new(n).unwrap().with_variant(variant), queens);
        let attacks = board.check().attacks;
        prop_assert_eq!(attacks.is_empty(), is_peaceful(variant, n, board.queens()));
        prop_assert!(attacks.iter().all(|&(a, b)| !is_peaceful(variant, n, &[a, b])));
    }
}

/// The masks of these boards use every bit. Each position has 14 queens of a known solution.
#[test]
fn the_largest_boards_agree_with_the_scalar_search() {
    // With a step, each queen of the solution is that many columns on from the last. Otherwise it is searched
    // for.
    for (variant, n, step) in [
        (Variant::Toroidal, 31, Some(2)),
        (Variant::Superqueens, 31, Some(3)),
        (Variant::Superqueens, 32, None),
    ] {
        let empty = Board::new(n).unwrap().with_variant(variant);
        let solution = match step {
            Some(step) => Solution::from_columns(Vec::from_iter((0..n).map(|row| step * row % n))).unwrap(),
            None => empty.complete(&Cancel::new()).unwrap().unwrap(),
        };
        let board = with_queens(empty, fastrand::Rng::with_seed(8).choose_multiple(solution.queens(), 14));
        let found = listed(&List::new(n).position(board.clone()));
        assert!(found.contains(&solution));
        assert!(found.iter().all(|other| is_peaceful(variant, n, Board::from(other).queens())));
        for kernel in kernels() {
            assert_eq!(
                Count::new(n).position(board.clone()).kernel(kernel).run().unwrap().solutions,
                found.len() as u128
            );
        }
    }
}

#[test]
fn a_checkpoint_serves_its_own_variant_alone() {
    let folder = tempfile::tempdir().unwrap();
    for variant in VARIANTS {
        let paths = [0, 1].map(|shard| folder.path().join(format!("{variant}{shard}")));
        let count = |variant, shard: u32| {
            Count::new(13)
                .variant(variant)
                .shard(Shard::new(shard, 2).unwrap())
                .checkpoint(&paths[shard as usize])
        };
        for shard in 0..2 {
            count(variant, shard).run().unwrap();
        }
        let merged = Checkpoints::read(&paths).unwrap();
        assert_eq!((merged.solutions(), merged.board().variant()), (known(variant, 13), variant));
        assert!(Audit::new(usize::MAX).run(&merged, |_| {}).unwrap().passed());
        for &other in <Variant as strum::VariantArray>::VARIANTS.iter().filter(|&&other| other != variant) {
            assert_eq!(count(other, 0).run().unwrap_err().kind(), ErrorKind::Checkpoint);
        }
    }
    let plain = Count::new(13).checkpoint(folder.path().join("plain"));
    plain.run().unwrap();
    assert_eq!(plain.variant(Variant::Toroidal).run().unwrap_err().kind(), ErrorKind::Checkpoint);
    // The shards of two variants do not merge.
    assert!(Checkpoints::read(&["toroidal0", "superqueens1"].map(|name| folder.path().join(name))).is_err());
}

#[test]
fn symmetric_solutions_are_those_of_the_whole_list() {
    for (variant, n) in
        (0..=12).map(|n| (Variant::Plain, n)).chain((10..=14).map(|n| (Variant::Superqueens, n)))
    {
        let list = List::new(n).variant(variant);
        let counted = Count::new(n).variant(variant).threads(3).symmetric().unwrap();
        for (turn, count) in [(Turn::Half, counted.half_turn), (Turn::Quarter, counted.quarter_turn)] {
            let turned = |queen: Square| match turn {
                Turn::Half => Square::new(n - 1 - queen.row, n - 1 - queen.column),
                _ => Square::new(queen.column, n - 1 - queen.row),
            };
            let is_unchanged = |solution: &Solution| {
                solution
                    .queens()
                    .map(turned)
                    .all(|image| solution.columns()[image.row as usize] == image.column)
            };
            let unchanged = |list: &List| Vec::from_iter(listed(list).into_iter().filter(is_unchanged));
            assert_eq!(unchanged(&list).len() as u128, count, "{variant} {n} {turn}");
            let mut lists = vec![list.clone(), list.clone().unique(true)];
            if n > 0 && variant == Variant::Plain {
                lists.push(list.clone().position(random_position(n, 3)));
            }
            for list in lists {
                assert_eq!(listed(&list.clone().symmetric(turn)), unchanged(&list));
            }
        }
    }
}

#[test]
fn the_symmetric_counts_of_superqueens_give_the_reference_unique_counts() {
    for n in 10..=20 {
        let symmetric = Count::new(n).variant(Variant::Superqueens).symmetric().unwrap();
        let unique = symmetric.unique(known(Variant::Superqueens, n).unwrap()).unwrap();
        assert_eq!(unique.to_string(), reference("variants.csv", n)[0][2]);
    }
}

#[test]
fn the_manual_derives_the_distinct_counts_rightly() {
    let manual = include_str!("../../docs/published.md");
    for n in [28, 29] {
        let unique = queens::Symmetric::published(n)
            .unwrap()
            .unique(published::solutions(Variant::Plain, n).unwrap().value)
            .unwrap();
        assert!(manual.contains(&format!("{unique} for N = {n}")), "{unique}");
    }
}

/// The variants and the symmetric counts on the command line.
#[cfg(feature = "cli")]
mod program {
    use crate::common::{json, queens, stdout};
    use predicates::str::contains;

    #[test]
    fn a_count_names_its_variant_and_its_sources() {
        let row = &json(&mut queens("count 12 --variant superqueens --unique"))["results"][0];
        assert!(
            row["variant"] == "superqueens" && row["unique"] == "22" && row["table_source"] == "OEIS A051224",
            "{row}"
        );
        assert!(row["agrees"] == true && row["published_source"] == "OEIS A051223", "{row}");
        queens("count 11 --variant toroidal --branches 1")
            .assert()
            .success()
            .stdout(contains("agrees (OEIS A051906)"));
        queens("count 24 --variant toroidal -q").assert().success().stdout("0\n").stderr(contains("Pólya"));
    }

    #[test]
    fn symmetric_solutions_are_counted_stopped_and_estimated() {
        assert_eq!(stdout(&mut queens("count 12..13 --symmetric -q")), "12 80 8\n13 136 8\n");
        queens("count 36 --symmetric --time-limit 1s --progress always")
            .assert()
            .code(3)
            .stdout("")
            .stderr(contains("nothing is saved\n"));
        assert!(
            json(&mut queens("estimate 24 --symmetric --budget 0.1s"))["results"][0]["core_seconds"].as_f64()
                > Some(0.0)
        );
    }

    #[test]
    fn a_job_script_keeps_the_variant() {
        let estimate = json(&mut queens("estimate 17 --variant toroidal --shards 2 --budget 0.01s"));
        assert!(
            estimate["results"][0]["sbatch"].as_str().unwrap().ends_with("--variant toroidal"),
            "{estimate}"
        );
    }

    #[test]
    fn check_judges_by_the_variant() {
        let torus = stdout(&mut queens("list 7 --variant toroidal"));
        queens("check - --all --variant toroidal -q")
            .write_stdin(torus.clone())
            .assert()
            .success()
            .stdout("28\n");
        queens("check - --variant superqueens --draw")
            .write_stdin(torus)
            .assert()
            .code(1)
            .stdout(contains("not a superqueens solution"));
    }

    #[test]
    fn what_a_variant_or_a_symmetric_count_lacks_is_refused() {
        for (arguments, reason) in [
            ("count 13 --variant toroidal --method parity", "white and black queens attack"),
            ("count 13 --variant superqueens --rowset 0x33", "white and black queens attack"),
            ("count 13 --variant superqueens --levels", "plain tree"),
            ("count 29 --variant toroidal --unique", "shifts are symmetries too"),
            ("list 13 --variant toroidal --symmetric half", "shifts are symmetries too"),
            ("solve 40 --variant superqueens", "up to N = 32"),
            ("list 40 --variant superqueens --queen a1", "up to N = 32"),
            ("count 41 --variant toroidal --queen a1", "plain variant only"),
            ("count 36 --variant toroidal", "a torus is counted up to N = 35"),
            ("count 35 --variant toroidal --split 1", "up to N = 32"),
            ("count 13 --method triples", "total of an empty torus"),
            ("count 13 --method triples --variant toroidal --squares", "total of an empty torus"),
            ("count 8 --symmetric --queen a1", "whole empty board"),
        ] {
            queens(arguments).assert().code(2).stdout("").stderr(contains(reason));
        }
    }

    #[test]
    fn verify_names_the_checks_that_it_skips() {
        let skipped = &json(&mut queens("verify 13"))["skipped"];
        assert!(
            skipped.as_array().unwrap().iter().any(|row| row["check"] == "levels" && row["sizes"][0] == 13),
            "{skipped}"
        );
    }
}

/// Past N = 32 only a position can be counted. A refusal should suggest one only if that would help.
#[test]
fn a_position_is_advised_only_where_it_would_be_taken() {
    let advises = |count: Count| count.run().unwrap_err().to_string().contains("given queens");
    assert!(advises(Count::new(35)));
    assert!(!advises(Count::new(35).squares()) && !advises(Count::new(35).checkpoint("never made")));
    for variant in [Variant::Toroidal, Variant::Superqueens] {
        let counted = Count::new(35).variant(variant).method(Method::Backtrack).run().map(drop);
        let listed = List::new(35).variant(variant).run(|_| std::ops::ControlFlow::Break(())).map(drop);
        for refusal in [counted, listed].map(|refused| refused.unwrap_err().to_string()) {
            assert_eq!(refusal, format!("the {variant} variant is searched up to N = 32, not 35"));
        }
    }
}
