//! `queens check --all` finds out whether a file holds every solution exactly once.
//!
//! With `--unique`, it should instead hold one solution of each *class*: a set of solutions that the eight
//! symmetries of the board turn into each other. A [`Collection`] keeps the file's solutions, and then sorts
//! them and compares them with the library's own list.

use std::ops::ControlFlow;

use anyhow::ensure;
use queens::{Board, List, MAX_N, Solution, Variant, plumbing::require_address_space};

/// The solutions among some boards of one size. There may be millions, so each takes only a byte for each
/// queen and the number of its board.
pub struct Collection {
    /// The size of the boards, once it is known.
    n: Option<u32>,
    variant: Variant,
    /// Whether a solution stands for its whole class. It is then kept as the least solution of that class.
    by_class: bool,
    /// For each solution, the number of its board in the file, from 1.
    board_numbers: Vec<u64>,
    /// The columns of the queens, from the top row down, of one solution after another.
    columns: Vec<u8>,
}

impl Collection {
    /// Returns an empty collection. If `n` is not given, the first board sets it.
    pub fn new(n: Option<u32>, variant: Variant, by_class: bool) -> Collection {
        Collection { n, variant, by_class, board_numbers: Vec::new(), columns: Vec::new() }
    }

    /// Takes in the `board` with this `number`, and keeps it if it is a solution.
    ///
    /// # Errors
    /// Fails if the board is too large or differs in size from the first, or if there is no room to keep it.
    pub fn add(&mut self, number: u64, board: &Board, is_solution: bool) -> anyhow::Result<()> {
        let n = board.n();
        let first_n = *self.n.get_or_insert(n);
        ensure!(n <= MAX_N, "--all is for boards up to N = {MAX_N}, not {n}");
        ensure!(
            n == first_n,
            "--all is for boards of one size, but board 1 has N = {first_n} and board {number} has N = {n}"
        );
        if !is_solution {
            return Ok(());
        }
        if self.board_numbers.len() == self.board_numbers.capacity() {
            self.grow(n)?;
        }
        self.board_numbers.push(number);
        if self.by_class {
            let least = Solution::try_from(board)?.canonical();
            self.columns.extend(least.columns().iter().map(|&column| column as u8));
        } else {
            self.columns.extend(board.queens().iter().map(|queen| queen.column as u8));
        }
        Ok(())
    }

    /// Doubles the room in both lists, unless a limit on the address space forbids it.
    fn grow(&mut self, n: u32) -> anyhow::Result<()> {
        // A solution takes its columns and its board's number, and sorting takes two more numbers for each.
        let bytes_per_solution = u64::from(n) + 3 * size_of::<u64>() as u64;
        let solutions = self.board_numbers.len();
        require_address_space(
            2 * solutions as u64 * bytes_per_solution,
            "keeping these solutions for --all",
        )?;
        self.board_numbers.reserve(1);
        self.columns.reserve_exact((self.board_numbers.capacity() - solutions) * n as usize);
        Ok(())
    }

    /// Compares the collection with the list of all solutions, or of all classes.
    pub fn coverage(self) -> anyhow::Result<Coverage> {
        let n = self.n.unwrap_or_default();
        // The sort is stable, so equal solutions stay in the order of their boards.
        let mut sorted: Vec<usize> = (0..self.board_numbers.len()).collect();
        sorted.sort_by(|&a, &b| self.columns_at(a).cmp(self.columns_at(b)));
        let repeated = self.first_repeat(&sorted)?;
        sorted.dedup_by(|a, b| self.columns_at(*a) == self.columns_at(*b));
        let missing = self.first_missing(n, &sorted)?;
        Ok(Coverage { n, by_class: self.by_class, different_solutions: sorted.len(), repeated, missing })
    }

    /// Returns the columns of the solution that was kept at this `index`.
    fn columns_at(&self, index: usize) -> &[u8] {
        let n = self.n.unwrap_or_default() as usize;
        &self.columns[index * n..][..n]
    }

    /// Returns the least solution that was kept twice. `sorted` has the indices of the solutions, least
    /// first.
    fn first_repeat(&self, sorted: &[usize]) -> anyhow::Result<Option<Repeat>> {
        for pair in sorted.windows(2) {
            if self.columns_at(pair[0]) == self.columns_at(pair[1]) {
                let columns = self.columns_at(pair[0]).iter().map(|&column| u32::from(column));
                return Ok(Some(Repeat {
                    solution: Solution::from_columns(Vec::from_iter(columns))?,
                    first_board: self.board_numbers[pair[0]],
                    second_board: self.board_numbers[pair[1]],
                }));
            }
        }
        Ok(None)
    }

    /// Returns the least solution that was not kept. `sorted` has the indices of the different solutions,
    /// least first.
    ///
    /// The library lists solutions in that same order, so the two lists are walked side by side. That stops
    /// at the first difference, so the library's list is never much longer than the collection.
    fn first_missing(&self, n: u32, sorted: &[usize]) -> anyhow::Result<Option<Solution>> {
        let mut kept = sorted.iter();
        let mut missing = None;
        List::new(n).variant(self.variant).unique(self.by_class).run(|solution| {
            let is_expected = |columns: &[u8]| {
                columns.iter().map(|&column| u32::from(column)).eq(solution.columns().iter().copied())
            };
            if kept.next().is_some_and(|&index| is_expected(self.columns_at(index))) {
                return ControlFlow::Continue(());
            }
            missing = Some(solution.clone());
            ControlFlow::Break(())
        })?;
        Ok(missing)
    }
}

/// A solution, or a class of them, that a file holds more than once.
pub struct Repeat {
    /// The solution, or the least one of the class.
    pub solution: Solution,
    /// The number of the first board that has it.
    first_board: u64,
    /// The number of the next board that has it.
    second_board: u64,
}

/// How a [`Collection`] differs from the list of all solutions.
pub struct Coverage {
    n: u32,
    /// Whether each solution stands for its whole class.
    by_class: bool,
    /// The number of solutions in the collection, without the repeats.
    different_solutions: usize,
    /// The least solution that is there twice.
    pub repeated: Option<Repeat>,
    /// The least solution that is not there.
    pub missing: Option<Solution>,
}

impl Coverage {
    /// Returns whether every solution is there exactly once.
    pub fn is_exact(&self) -> bool {
        self.repeated.is_none() && self.missing.is_none()
    }

    /// Returns the verdict for people, followed by an example of a repeated and of a missing solution, if
    /// any.
    pub fn sentences(&self) -> Vec<String> {
        let what = if self.by_class { "class of solutions" } else { "solution" };
        let claim = format!("every {what} for N = {} is there exactly once", self.n);
        let found = self.different_solutions;
        let verdict = if self.is_exact() {
            format!("{claim}: {found} in all")
        } else {
            format!(
                "not {claim}: the boards have {found} different {}",
                if found == 1 { "one" } else { "ones" }
            )
        };

        let mut sentences = vec![verdict];
        let prefix = if self.by_class { "the class of " } else { "" };
        if let Some(Repeat { solution, first_board, second_board }) = &self.repeated {
            sentences
                .push(format!("repeated: {prefix}{solution}, as boards {first_board} and {second_board}"));
        }
        if let Some(solution) = &self.missing {
            sentences.push(format!("missing: {prefix}{solution}"));
        }
        sentences
    }
}
