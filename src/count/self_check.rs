//! Before a long count, the back end shows on small boards that it works on this machine.

use std::time::Duration;

use super::request::Count;
use crate::{
    Board, Cancel, Device, Devices, Error, Square,
    board::{Position, all_lines},
    method::backend::{MakeBackend, Resources, subtotals},
    search,
    units::{Scheme, Subject, Units},
};

/// An even and an odd board, since the parity method treats them differently.
const SIZES: [u32; 2] = [10, 11];

pub(super) fn self_check(
    subject: &Subject,
    resources: &Resources,
    make_backend: MakeBackend,
) -> Result<(), Error> {
    // A row set of a large board has no small likeness, and it runs the code of the whole board.
    let scheme =
        if let Scheme::RowSetTiles(_) = subject.scheme { Scheme::BoardTiles } else { subject.scheme };
    let alone = |device: &Device| vec![device.clone()];
    let each: Vec<Vec<Device>> = if resources.devices.is_empty() {
        vec![Vec::new()]
    } else {
        resources.devices.iter().map(alone).collect()
    };
    each.iter().flat_map(|devices| SIZES.map(|n| (devices, n))).try_for_each(|(devices, n)| {
        let mut board = Board::new(n)?.with_variant(subject.board.variant());
        if !subject.board.is_empty() {
            board.add_queen(Square::new(2, 3))?;
            board.block(Square::new(5, 5))?;
        }
        let (position, small) = (Position::of(&board)?, Subject { board, scheme });
        let units = Units::of(&small)?;
        let backend = make_backend(
            &units,
            &Resources { isa: resources.isa, threads: 1, memory: u64::MAX, devices: devices.clone() },
        )?;
        let counted = small.solutions(subtotals(&*backend, &units.all())?.into_iter().sum());
        let expected = search::count(&position, &Cancel::new()).unwrap_or_default();
        if counted == expected {
            return Ok(());
        }
        let counter =
            devices.first().map_or_else(|| format!("the {} kernel", resources.isa.kernel()), describe);
        Err(failure(&counter, &format!("it counts {counted} for N = {n}, and a scalar search {expected}")))
    })
}

/// Before a count that takes this long, each device counts a row set of the real board, as the CPU does.
/// Small boards have no prefixes and no long lists, so they leave much of the kernels untried.
pub(super) fn check_devices_at_size(
    count: &Count,
    forecast: Duration,
    resources: &Resources,
) -> Result<(), Error> {
    /// The row set takes the CPU seconds, or at N = 30 a minute or two.
    const LONG: Duration = Duration::from_secs(60);
    if resources.devices.is_empty() || forecast < LONG {
        return Ok(());
    }
    let (n, rows) = (count.n, spread_row_set(count.n));
    // Marked as timed, so that these counts make no checks of their own.
    let mut row_set = Count::new(n)
        .row_set(rows)
        .kernel(resources.isa.kernel())
        .threads(resources.threads)
        .memory(resources.memory)
        .cancel(count.cancel.clone());
    row_set.benchmark.timing = true;
    let expected = row_set.run()?.solutions;
    resources.devices.iter().try_for_each(|device| {
        let counted = row_set.clone().devices(Devices::Indices(vec![device.index])).run()?.solutions;
        let problem =
            format!("it counts {counted} for the row set {rows:#x} of N = {n}, and the CPU {expected}");
        if counted == expected { Ok(()) } else { Err(failure(&describe(device), &problem)) }
    })
}

/// Every other pair of rows, which gives both colours about as many queens, spread evenly: many solutions have it.
fn spread_row_set(n: u32) -> u32 {
    let pairs = 0x6666_6666 & all_lines(n - n % 4);
    // White has one more even row than odd ones on an odd board.
    if n % 2 == 1 { pairs | 1 << (n - 1) } else { pairs }
}

fn describe(device: &Device) -> String {
    format!("device {} ({})", device.index, device.name)
}

fn failure(counter: &str, problem: &str) -> Error {
    Error::mismatch(format!(
        "{counter} failed its self-check: {problem}; do not trust it on this machine, and try another"
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_row_set_of_a_check_has_solutions() {
        for n in 16..=23 {
            assert!(
                crate::Count::new(n).row_set(super::spread_row_set(n)).run().unwrap().solutions > 1000,
                "N = {n}"
            );
        }
    }
}
