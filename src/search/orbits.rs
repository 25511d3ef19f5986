//! A search of the solutions that a turn leaves unchanged, which places whole orbits of queens. Its
//! tree is about the square root of the full one, so scalar code will do.

use crate::{
    Cancel, MAX_N, Square, Variant,
    board::{Position, Symmetry, Taken, all_lines, knight_moves_down, members},
};

pub(crate) struct Orbits {
    n: u32,
    has_knights: bool,
    /// For each square, its orbit, unless that attacks itself or the position does not allow it.
    of_square: Vec<Option<Orbit>>,
}

#[derive(Clone, Copy)]
struct Orbit {
    taken: Taken,
    /// With repeats, if it has fewer than four.
    queens: [(u8, u8); 4],
}

/// Some whole orbits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    taken: Taken,
    /// Of the rows that are taken.
    columns: [u8; MAX_N as usize],
}

impl Node {
    pub fn columns(&self, n: u32) -> &[u8] {
        &self.columns[..n as usize]
    }

    pub fn queens(&self) -> u32 {
        self.taken.rows.count_ones()
    }

    fn has(&self, square: Square) -> bool {
        square.row < MAX_N
            && self.taken.rows >> square.row & 1 == 1
            && u32::from(self.columns[square.row as usize]) == square.column
    }
}

impl Orbits {
    /// `position` is not of a torus.
    pub fn new(position: &Position, turn: Symmetry) -> Orbits {
        let n = position.n;
        let orbit = |first: Square| {
            let next = |&square: &Square| Some(turn.apply(n, square)).filter(|&image| image != first);
            let squares: Vec<Square> = std::iter::successors(Some(first), next).collect();
            let add = |all: Taken, &queen: &Square| {
                all.beside(Taken::by(n, queen)).filter(|_| position.allows(queen))
            };
            let queens = std::array::from_fn(|at| squares[at % squares.len()])
                .map(|queen| (queen.row as u8, queen.column as u8));
            Some(Orbit { taken: squares.iter().try_fold(Taken::default(), add)?, queens })
        };
        let of_square = (0..n * n).map(|index| orbit(Square::new(index / n, index % n))).collect();
        Orbits { n, has_knights: position.variant == Variant::Superqueens, of_square }
    }

    /// Only the centre is its own image, so an odd board has a queen there. `None` if she may not stand there.
    pub fn root(&self) -> Option<Node> {
        if self.n % 2 == 1 {
            self.with_orbit(&Node::default(), self.n / 2, self.n / 2)
        } else {
            Some(Node::default())
        }
    }

    #[inline(always)]
    fn with_orbit(&self, node: &Node, row: u32, column: u32) -> Option<Node> {
        let orbit = self.of_square[(row * self.n + column) as usize].as_ref()?;
        let mut child = Node { taken: node.taken.beside(orbit.taken)?, ..*node };
        orbit
            .queens
            .iter()
            .for_each(|&(row, column)| child.columns[usize::from(row) % MAX_N as usize] = column);
        // A half turn makes every leap upwards one downwards.
        let leaps = |&(row, column): &(u8, u8)| {
            knight_moves_down(Square::new(row.into(), column.into())).any(|square| child.has(square))
        };
        (!(self.has_knights && orbit.queens.iter().any(leaps))).then_some(child)
    }

    /// The ways to give the first open row a queen, with her orbit, from the left.
    #[inline(always)]
    pub fn children(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        let row = node.taken.rows.trailing_ones();
        members(all_lines(self.n) & !node.taken.attacked_in(self.n, row))
            .filter_map(move |column| self.with_orbit(&node, row, column))
    }

    pub fn is_complete(&self, node: &Node) -> bool {
        node.taken.rows == all_lines(self.n)
    }

    /// The solutions below `node`; `None` if cancelled.
    pub fn count(&self, node: Node, cancel: &Cancel) -> Option<u128> {
        if self.is_complete(&node) {
            return Some(1);
        }
        cancel.check()?;
        self.children(node).map(|child| self.count(child, cancel)).sum()
    }

    /// Every solution, in lexicographic order. They end early if cancelled.
    pub fn in_order(self, cancel: Cancel) -> impl Iterator<Item = Node> + Send {
        let mut stack = Vec::from_iter(self.root());
        std::iter::from_fn(move || {
            loop {
                let node = stack.pop().filter(|_| !cancel.is_cancelled())?;
                if self.is_complete(&node) {
                    return Some(node);
                }
                let first = stack.len();
                stack.extend(self.children(node));
                stack[first..].reverse();
            }
        })
    }
}
