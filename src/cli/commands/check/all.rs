//! Whether some boards are every solution, or one of every class, each once.

use std::ops::ControlFlow;

use anyhow::{bail, ensure};
use queens::{Board, List, MAX_N, Solution, Variant, plumbing::require_address_space};

/// The solutions among some boards of one size.
pub struct Collection {
    n: Option<u32>,
    variant: Variant,
    /// Whether a solution stands for its class.
    by_class: bool,
    /// The number of each one's board, and all their columns end to end.
    boards: Vec<u64>,
    columns: Vec<u8>,
}

/// How a collection differs from the list of all solutions.
pub struct Coverage {
    n: u32,
    by_class: bool,
    solutions: usize,
    /// The least solution that stands twice, with the numbers of two boards that have it.
    pub repeated: Option<(Solution, [u64; 2])>,
    /// The least solution that is not there.
    pub missing: Option<Solution>,
}

impl Collection {
    pub fn new(n: Option<u32>, variant: Variant, by_class: bool) -> Collection {
        Collection { n, variant, by_class, boards: Vec::new(), columns: Vec::new() }
    }

    /// Notes the `board` with this `number`.
    pub fn add(&mut self, number: u64, board: &Board, is_solution: bool) -> anyhow::Result<()> {
        let n = board.n();
        let first = *self.n.get_or_insert(n);
        ensure!(n <= MAX_N, "--all is for boards up to N = {MAX_N}, not {n}");
        if n != first {
            bail!(
                "--all is for boards of one size, but board 1 has N = {first} and board {number} has N = {n}"
            );
        }
        if is_solution {
            if self.boards.len() == self.boards.capacity() {
                // Both lists double, and sorting them takes two more numbers for each board.
                let bytes = 2 * self.boards.len() as u64 * (u64::from(n) + 3 * size_of::<u64>() as u64);
                require_address_space(bytes, "keeping these solutions for --all")?;
                self.boards.reserve(1);
                self.columns.reserve_exact((self.boards.capacity() - self.boards.len()) * n as usize);
            }
            self.boards.push(number);
            match self.by_class {
                true => self.columns.extend(
                    Solution::try_from(board)?.canonical().columns().iter().map(|&column| column as u8),
                ),
                false => self.columns.extend(board.queens().iter().map(|queen| queen.column as u8)),
            }
        }
        Ok(())
    }

    /// Sets them beside a new list of the solutions. That stops at the first one missing, so it is never
    /// much longer than the collection.
    pub fn coverage(self) -> anyhow::Result<Coverage> {
        let n = self.n.unwrap_or_default();
        let columns = |index: usize| {
            self.columns[index * n as usize..][..n as usize].iter().map(|&column| u32::from(column))
        };
        let mut order: Vec<usize> = (0..self.boards.len()).collect();
        order.sort_by(|&a, &b| columns(a).cmp(columns(b)));
        let twins = order.windows(2).find(|pair| columns(pair[0]).eq(columns(pair[1])));
        let repeated = match twins {
            Some(pair) => Some((
                Solution::from_columns(Vec::from_iter(columns(pair[0])))?,
                [self.boards[pair[0]], self.boards[pair[1]]],
            )),
            None => None,
        };
        order.dedup_by(|a, b| columns(*a).eq(columns(*b)));
        let (mut held, mut missing) = (order.iter(), None);
        List::new(n).variant(self.variant).unique(self.by_class).run(|solution| {
            if held.next().is_some_and(|&index| columns(index).eq(solution.columns().iter().copied())) {
                return ControlFlow::Continue(());
            }
            missing = Some(solution.clone());
            ControlFlow::Break(())
        })?;
        Ok(Coverage { n, by_class: self.by_class, solutions: order.len(), repeated, missing })
    }
}

impl Coverage {
    pub fn is_exact(&self) -> bool {
        self.repeated.is_none() && self.missing.is_none()
    }

    pub fn sentences(&self) -> Vec<String> {
        let Coverage { n, solutions, .. } = self;
        let (what, of) =
            if self.by_class { ("class of solutions", "the class of ") } else { ("solution", "") };
        let verdict = match self.is_exact() {
            true => format!("every {what} for N = {n} is there exactly once: {solutions} in all"),
            false => format!(
                "not every {what} for N = {n} is there exactly once: {solutions} different {}",
                if *solutions == 1 { "one is" } else { "ones are" }
            ),
        };
        let repeated = self.repeated.iter().map(|(solution, [first, again])| {
            format!("repeated: {of}{solution}, as boards {first} and {again}")
        });
        [verdict]
            .into_iter()
            .chain(repeated)
            .chain(self.missing.iter().map(|solution| format!("missing: {of}{solution}")))
            .collect()
    }
}
