//! Before a long count, the back end shows on small boards that it works on this machine.

use crate::{
    Board, Cancel, Error, Square,
    board::Position,
    method::backend::{MakeBackend, Resources, subtotals},
    search,
    units::{Scheme, Subject, Units},
};

/// An even and an odd board, since the parity method treats them differently.
const SIZES: [u32; 2] = [10, 11];

pub(super) fn self_check(
    subject: &Subject,
    resources: Resources,
    make_backend: MakeBackend,
) -> Result<(), Error> {
    // A row set of a large board has no small likeness, and it runs the code of the whole board.
    let scheme =
        if let Scheme::RowSetTiles(_) = subject.scheme { Scheme::BoardTiles } else { subject.scheme };
    SIZES.into_iter().try_for_each(|n| {
        let mut board = Board::new(n)?;
        if !subject.board.is_empty() {
            board.add_queen(Square::new(2, 3))?;
            board.block(Square::new(5, 5))?;
        }
        let (position, small) = (Position::of(&board)?, Subject { board, scheme });
        let units = Units::of(&small)?;
        let backend = make_backend(&units, Resources { threads: 1, memory: u64::MAX, ..resources })?;
        let counted = small.solutions(subtotals(&*backend, &units.all())?.into_iter().sum());
        let expected = search::count(&position, &Cancel::new()).unwrap_or_default();
        if counted == expected {
            return Ok(());
        }
        Err(Error::mismatch(format!(
            "the {} kernel failed its self-check: it counts {counted} for N = {n}, and a scalar search {expected}; \
             do not trust it on this CPU, and try another",
            resources.isa.kernel()
        )))
    })
}
