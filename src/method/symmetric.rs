//! Counts the solutions that a half or a quarter turn leaves unchanged, by placing whole orbits of
//! queens. These trees are about the square root of the full one, so scalar code will do.

use crate::{
    Cancel, Error, Square,
    board::{Symmetry, Taken, all_lines, members},
    platform::{clock::timed, pool::Pool},
};

struct Orbits {
    n: u32,
    /// For each square, what its orbit takes, unless the orbit attacks itself.
    of_square: Vec<Option<Taken>>,
}

impl Orbits {
    fn new(n: u32, turn: Symmetry) -> Orbits {
        let orbit = |first: Square| {
            let next = |&square: &Square| Some(turn.apply(n, square)).filter(|&image| image != first);
            std::iter::successors(Some(first), next)
                .try_fold(Taken::default(), |all, queen| all.beside(Taken::by(n, queen)))
        };
        Orbits { n, of_square: (0..n * n).map(|index| orbit(Square::new(index / n, index % n))).collect() }
    }

    /// Only the centre is its own image, so an odd board has a queen there.
    fn root(&self) -> Taken {
        let n = self.n;
        if n % 2 == 1 { Taken::by(n, Square::new(n / 2, n / 2)) } else { Taken::default() }
    }

    /// The ways to give the first open row a queen, with her orbit.
    #[inline]
    fn children(&self, taken: Taken) -> impl Iterator<Item = Taken> + '_ {
        let (n, row) = (self.n, taken.rows.trailing_ones());

        members(all_lines(n) & !taken.attacked_in(n, row))
            .filter_map(move |column| taken.beside(self.of_square[(row * n + column) as usize]?))
    }

    fn is_complete(&self, taken: Taken) -> bool {
        taken.rows == all_lines(self.n)
    }

    fn count(&self, taken: Taken, cancel: &Cancel) -> Option<u128> {
        if self.is_complete(taken) {
            return Some(1);
        }
        cancel.check()?;
        self.children(taken).map(|child| self.count(child, cancel)).sum()
    }
}

/// The solutions of the `n` x `n` board that `turn` maps to themselves.
pub(crate) fn count(n: u32, turn: Symmetry, pool: &Pool) -> Result<u128, Error> {
    const SPLIT_ROWS: usize = 3;
    let orbits = Orbits::new(n, turn);
    let mut tasks = vec![orbits.root()];
    for _ in 0..SPLIT_ROWS {
        if !tasks.iter().any(|&taken| orbits.is_complete(taken)) {
            tasks = tasks.into_iter().flat_map(|taken| orbits.children(taken)).collect();
        }
    }
    let mut total = 0;
    let add = |found: Option<u128>| {
        total += found.unwrap_or(0);
        Ok(())
    };
    let solve = |taken, stop: &Cancel| orbits.count(taken, stop).ok_or_else(Error::cancelled);
    pool.for_at_most(tasks.len()).for_each(tasks.into_iter(), |_| Ok(solve), add)?;
    Ok(total)
}

/// The core-seconds that [`count`] takes, from timing the ends of some random paths.
pub(crate) fn estimate(
    n: u32,
    turn: Symmetry,
    random: &mut fastrand::Rng,
    stop: &Cancel,
) -> Result<f64, Error> {
    const PATHS: u32 = 64;
    const ROWS_TO_TIME: u32 = 16;
    let orbits = Orbits::new(n, turn);
    let path = |_| {
        let (mut taken, mut weight) = (orbits.root(), 1.0);
        while n - taken.rows.count_ones() > ROWS_TO_TIME {
            let children: Vec<Taken> = orbits.children(taken).collect();
            weight *= children.len() as f64;
            let Some(child) = random.choice(children) else { return Ok(0.0) };
            taken = child;
        }
        let (counted, seconds) = timed(|| orbits.count(taken, stop));
        counted.map(|_| seconds * weight / f64::from(PATHS)).ok_or_else(Error::cancelled)
    };
    (0..PATHS).map(path).sum()
}
