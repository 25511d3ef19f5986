//! The parts of the sum: which row and column sets each ranges over, in which order, and with what
//! weights. All of this is fixed by the checkpoint format; docs/checkpoints.md defines it.
//!
//! The white queens stand on even rows `u`, odd rows `v`, even columns `x` and odd columns `y`.

use std::ops::Range;

/// Even or odd, of rows or columns counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parity {
    Even = 0,
    Odd = 1,
}

/// The rows, or the columns, of one parity. Bit i of a set of them stands for line `2i + parity`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lines {
    pub n: u32,
    pub parity: Parity,
}

impl Lines {
    pub fn len(self) -> u32 {
        (self.n + 1 - self.parity as u32) / 2
    }

    pub fn all(self) -> u32 {
        (1 << self.len()) - 1
    }

    /// The lines in `set`, nearest to the middle of the board first; of two as near, the lower.
    pub fn centre_first(self, set: u32) -> Vec<u32> {
        let mut lines: Vec<u32> = (0..self.len())
            .filter(|member| set >> member & 1 == 1)
            .map(|member| 2 * member + self.parity as u32)
            .collect();
        lines.sort_by_key(|line| (2 * line + 1).abs_diff(self.n));
        lines
    }

    /// The sets of `size` lines, in the lexicographic order of their lines taken centre first.
    /// Neighbours share their central lines, which is what lets them share work.
    fn subsets(self, size: u32) -> Vec<u32> {
        let order = self.centre_first(self.all());
        let to_set = |choice: u32| -> u32 {
            let chosen = order.iter().rev().enumerate();
            chosen.map(|(bit, line)| (choice >> bit & 1) << (line / 2)).sum()
        };
        let choices = (0..=self.all()).rev();
        choices.filter(|choice| choice.count_ones() == size).map(to_set).collect()
    }

    fn reversed(self, set: u32) -> u32 {
        set.reverse_bits().checked_shr(32 - self.len()).unwrap_or(0)
    }

    /// The lines of this parity in a mask of the whole board's lines.
    fn gather(self, mask: u32) -> u32 {
        (0..self.len()).map(|i| (mask >> (2 * i + self.parity as u32) & 1) << i).sum()
    }
}

/// One value of `u`, `v`, `x` or `y`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LineSet {
    pub members: u32,
    /// Where it stands in the symmetry rule. Keys never fall along a list; `FREE` is below all.
    pub key: u16,
    /// How many sets it stands for: 2 if its twin is left out of the list.
    pub weight: u8,
}

/// The key of a set that the symmetry rule does not restrict.
const FREE: u16 = 0;

/// The solutions with `k` queens on odd rows and odd columns.
#[derive(Debug)]
pub(crate) struct Part {
    pub n: u32,
    pub k: u32,
    pub us: Vec<LineSet>,
    pub vs: Vec<LineSet>,
    pub xs: Vec<LineSet>,
    pub ys: Vec<LineSet>,
    /// For each set of odd columns, its index in `ys`, or `u16::MAX`.
    pub y_index: Vec<u16>,
    symmetry: Symmetry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Symmetry {
    EvenBoard,
    OddBoard,
    Unused,
}

/// A box of tuples in one part, as ranges of indices into its lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tile {
    pub us: Range<usize>,
    pub vs: Range<usize>,
    pub xs: Range<usize>,
    pub ys: Range<usize>,
}

impl Tile {
    pub fn tuples(&self) -> u64 {
        let sides = [&self.us, &self.vs, &self.xs, &self.ys];
        sides.iter().map(|side| side.len() as u64).product()
    }
}

/// `range` in pieces of `size`, of which the last may be shorter.
pub(crate) fn pieces(range: &Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    let end = range.end;
    range.clone().step_by(size).map(move |start| start..end.min(start + size))
}

impl Part {
    /// Every part that Q(n) needs, by rising `k`.
    pub fn all(n: u32) -> Vec<Part> {
        let half = n / 2;
        let least = if n % 2 == 1 { 0 } else { half.div_ceil(2) };
        (least..=half).map(|k| Part::new(n, k)).collect()
    }

    pub fn new(n: u32, k: u32) -> Part {
        let (even, odd) = lines(n);
        let sets = even.subsets(k + n % 2);
        if n % 2 == 1 {
            let us = one_of_each_pair(even, &sets, |set| even.reversed(set));
            let free = unrestricted(odd.subsets(k));
            return Part::from_lists(n, k, [us.clone(), free.clone(), us, free], Symmetry::OddBoard);
        }
        // With 2k = n / 2 the flip maps this part to itself, and each set to its complement.
        let self_paired = 4 * k == n && n > 0;
        let mut us = one_of_each_pair(even, &sets, |set| if self_paired { even.all() ^ set } else { set });
        let mut xs = Vec::new();
        for u in &mut us {
            u.weight = if n == 0 { 1 } else { 2 };
            xs.push(LineSet { weight: 1, ..*u });
            if self_paired {
                xs.push(LineSet { members: even.all() ^ u.members, key: u.key, weight: 1 });
            }
        }
        let turned = |x: &LineSet| LineSet { members: odd.reversed(x.members), ..*x };
        let ys: Vec<LineSet> = xs.iter().map(turned).collect();
        Part::from_lists(n, k, [us, ys.clone(), xs, ys], Symmetry::EvenBoard)
    }

    /// The solutions whose white queens are in exactly the rows of `mask`, each counted once.
    /// `None` if the numbers of even and odd rows allow no solution.
    pub fn of_row_set(n: u32, mask: u32) -> Option<Part> {
        let (even, odd) = lines(n);
        let (u, v) = (even.gather(mask), odd.gather(mask));
        let k = v.count_ones();
        (u.count_ones() == k + n % 2).then(|| {
            let lists = [vec![u], vec![v], even.subsets(k + n % 2), odd.subsets(k)];
            Part::from_lists(n, k, lists.map(unrestricted), Symmetry::Unused)
        })
    }

    fn from_lists(n: u32, k: u32, lists: [Vec<LineSet>; 4], symmetry: Symmetry) -> Part {
        let [us, vs, xs, ys] = lists;
        let mut y_index = vec![u16::MAX; lines(n).1.all() as usize + 1];
        for (index, y) in ys.iter().enumerate() {
            y_index[y.members as usize] = index as u16;
        }
        Part { n, k, us, vs, xs, ys, y_index, symmetry }
    }

    pub fn white_queens(&self) -> u32 {
        2 * self.k + self.n % 2
    }

    /// How many more queens one colour has than the other.
    pub fn imbalance(&self) -> u32 {
        (2 * self.white_queens()).abs_diff(self.n)
    }

    pub fn whole(&self) -> Tile {
        Tile { us: 0..self.us.len(), vs: 0..self.vs.len(), xs: 0..self.xs.len(), ys: 0..self.ys.len() }
    }

    /// `tile` without the ends of its ranges where every weight is zero; `None` if that is all.
    pub fn trim(&self, tile: &Tile) -> Option<Tile> {
        let top = self.us[tile.us.clone()].last()?.key;
        let clip = |sets: &[LineSet], range: &Range<usize>| {
            range.start..range.start + sets[range.clone()].partition_point(|set| set.key <= top)
        };
        let (vs, xs, ys) = (clip(&self.vs, &tile.vs), clip(&self.xs, &tile.xs), clip(&self.ys, &tile.ys));
        let trimmed = Tile { us: tile.us.clone(), vs, xs, ys };
        (trimmed.tuples() > 0).then_some(trimmed)
    }

    /// A tuple's weight is this times its [`Part::column_weight`].
    pub fn row_weight(&self, u: LineSet, v: LineSet) -> u8 {
        match self.symmetry {
            Symmetry::EvenBoard => u.weight * weight_below(v.key, u.key),
            Symmetry::OddBoard | Symmetry::Unused => u.weight,
        }
    }

    pub fn column_weight(&self, u: LineSet, x: LineSet, y: LineSet) -> u8 {
        match self.symmetry {
            Symmetry::EvenBoard | Symmetry::OddBoard => x.weight * weight_below(x.key.max(y.key), u.key),
            Symmetry::Unused => 1,
        }
    }
}

/// The even and the odd lines of a board.
pub(crate) fn lines(n: u32) -> (Lines, Lines) {
    (Lines { n, parity: Parity::Even }, Lines { n, parity: Parity::Odd })
}

/// A symmetry swaps the two keys: the tuple with the lower one first stands for both.
fn weight_below(key: u16, limit: u16) -> u8 {
    u8::from(key < limit) + u8::from(key <= limit)
}

fn unrestricted(sets: Vec<u32>) -> Vec<LineSet> {
    sets.into_iter().map(|members| LineSet { members, key: FREE, weight: 1 }).collect()
}

/// The earlier of each set and its twin, with keys from 1.
fn one_of_each_pair(lines: Lines, sets: &[u32], twin: impl Fn(u32) -> u32) -> Vec<LineSet> {
    let mut covered = vec![false; lines.all() as usize + 1];
    let mut chosen = Vec::new();
    for &members in sets {
        if !covered[members as usize] {
            covered[twin(members) as usize] = true;
            let weight = 1 + u8::from(twin(members) != members);
            chosen.push(LineSet { members, key: chosen.len() as u16 + 1, weight });
        }
    }
    chosen
}
