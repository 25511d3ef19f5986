//! A complete placement.

use super::{Board, MAX_N, Square, Symmetry};

/// N queens, none of which attacks another. Solutions order by their columns from the top row down.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Solution {
    columns: Vec<u32>,
}

impl Solution {
    pub(crate) fn new(columns: Vec<u32>) -> Solution {
        Solution { columns }
    }

    /// Reuses the allocation for another solution.
    pub(crate) fn set(&mut self, columns: &[u8]) {
        self.columns.clear();
        self.columns.extend(columns.iter().map(|&column| u32::from(column)));
    }

    /// The number of rows, columns and queens.
    pub fn n(&self) -> u32 {
        self.columns.len() as u32
    }

    /// The column of each row's queen, counted from 0, from the top row down.
    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// The queens, from the top row down.
    pub fn queens(&self) -> impl Iterator<Item = Square> + '_ {
        (0..).zip(&self.columns).map(|(row, &column)| Square::new(row, column))
    }

    /// Whether the solution with these `columns` is the least of its eight images.
    pub(crate) fn is_least_of_class(columns: &[u8]) -> bool {
        let n = columns.len();
        Symmetry::all().all(|symmetry| {
            let mut image = [0; MAX_N as usize];
            for (row, &column) in (0..).zip(columns) {
                let square = symmetry.apply(n as u32, Square::new(row, column.into()));
                image[square.row as usize] = square.column as u8;
            }
            columns <= &image[..n]
        })
    }
}

impl From<&Solution> for Board {
    fn from(solution: &Solution) -> Board {
        Board { n: solution.n(), queens: solution.queens().collect(), blocked: Vec::new() }
    }
}
