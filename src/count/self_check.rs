//! Before a long count, the kernel shows on small boards that it works on this CPU.

use super::request::{Resources, divide};
use crate::{Board, Cancel, Error, board::Position, checkpoint::Subject, method::Work, search};

/// An even and an odd board, since the parity method treats them differently.
const SIZES: [u32; 2] = [10, 11];

pub(super) fn self_check(subject: &Subject, resources: Resources) -> Result<(), Error> {
    SIZES.into_iter().try_for_each(|n| {
        let small = Subject { board: Board::new(n)?, ..subject.clone() };
        let work = divide(&small, None, Resources { threads: 1, memory: u64::MAX, ..resources })?;
        compare(&*work, n).map_err(|problem| {
            let kernel = resources.isa.kernel();
            Error::mismatch(format!("the {kernel} kernel failed its self-check: {problem}; do not trust it on this CPU, and try another"))
        })
    })
}

fn compare(work: &dyn Work, n: u32) -> Result<(), String> {
    let never = Cancel::new();
    let mut counter = work.counter(0);
    let tasks = (0..work.units()).flat_map(|unit| (0..work.tasks(unit)).map(move |task| (unit, task)));
    let counted: u128 = tasks.filter_map(|(unit, task)| counter.count(unit, task, &never)).sum();
    let expected = search::count(&Position::empty(n), &never).unwrap_or_default();
    if counted == expected {
        Ok(())
    } else {
        Err(format!("it counts {counted} for N = {n}, and a scalar search {expected}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::method::naive::Naive;

    #[test]
    fn a_wrong_count_fails() {
        let mut board = Board::new(8).unwrap();
        assert_eq!(compare(&Naive::new(&board).unwrap(), 8), Ok(()));
        board.block(crate::Square::new(0, 0)).unwrap();
        assert_eq!(
            compare(&Naive::new(&board).unwrap(), 8).unwrap_err(),
            "it counts 88 for N = 8, and a scalar search 92"
        );
    }
}
