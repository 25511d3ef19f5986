//! The nodes at each level of the plain row-by-row tree.

use super::vector_search::{Pruning, VectorSearch};
use crate::{
    Cancel, Error,
    board::Position,
    platform::{
        clock::timed,
        pool::Pool,
        simd::{Isa, Simd, with_simd},
    },
    search,
};

/// The nodes of levels 0 to `n`. `progress` gets the share done.
pub(crate) fn levels(
    n: u32,
    isa: Isa,
    pool: &Pool,
    progress: &mut dyn FnMut(f64),
) -> Result<Vec<u128>, Error> {
    with_simd!(isa, simd => levels_with(simd, n, pool, progress))
}

fn levels_with<S: Simd>(
    simd: S,
    n: u32,
    pool: &Pool,
    progress: &mut dyn FnMut(f64),
) -> Result<Vec<u128>, Error> {
    const SPLIT_ROWS: u32 = 4;
    const LEAST_OPEN_ROWS: u32 = 12;
    let mut nodes = vec![0; n as usize + 1];
    nodes[0] = 1;
    // Each task stands for itself and, unless its first queen is in the middle, its mirror image.
    let mut tasks = vec![(Position::empty(n), 1)];
    let split_rows = n.saturating_sub(LEAST_OPEN_ROWS).clamp(1, SPLIT_ROWS).min(n);
    for row in 0..split_rows {
        let children = |(position, weight): (Position, u128)| {
            position.choices(row).filter(move |queen| row > 0 || 2 * queen.column < n).map(move |queen| {
                (position.with_queen(queen), if row == 0 && 2 * queen.column + 1 < n { 2 } else { weight })
            })
        };
        tasks = tasks.into_iter().flat_map(children).collect();
        nodes[row as usize + 1] = tasks.iter().map(|(_, weight)| weight).sum();
    }
    let (all, mut done) = (tasks.len(), 0);
    pool.for_at_most(all).for_each(
        tasks.into_iter(),
        |_| {
            let mut search = VectorSearch::new(simd);
            Ok(move |(position, weight): (Position, u128), stop: &Cancel| {
                search.count(&position, Pruning::Off, stop).ok_or_else(Error::cancelled)?;
                Ok(search.nodes.map(|found| found * weight))
            })
        },
        |found| {
            if let Some(found) = found {
                nodes[split_rows as usize + 1..]
                    .iter_mut()
                    .zip(found)
                    .for_each(|(total, found)| *total += found);
                done += 1;
            }
            progress(f64::from(done) / all as f64);
            Ok(())
        },
    )?;
    Ok(nodes)
}

/// Times a random piece of [`levels`], and scales that to the core-seconds of all of it.
pub(crate) fn sample_levels(
    n: u32,
    isa: Isa,
    random: &mut fastrand::Rng,
    stop: &Cancel,
) -> Result<f64, Error> {
    const ROWS_TO_TIME: u32 = 15;
    // The mirror symmetry halves the work.
    let (mut position, mut weight) = (Position::empty(n), 0.5);
    for row in 0..n.saturating_sub(ROWS_TO_TIME) {
        let Some(choices) = search::place_at_random(&mut position, row, random) else { return Ok(0.0) };
        weight *= choices;
    }
    let (counted, seconds) = with_simd!(isa, simd => {
        let mut search = VectorSearch::new(simd);
        timed(|| search.count(&position, Pruning::Off, stop))
    });
    counted.map(|_| seconds * weight).ok_or_else(Error::cancelled)
}
