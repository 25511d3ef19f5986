//! Recounts the units of the triples method for an audit, by a plain search over lists of squares.
//!
//! It takes from the units only their queens and the anchors of their classes, which `units::torus` defines. It
//! finds the torus's symmetries by trying every matrix, and has its own arithmetic, classes and weights. So a fault
//! in the method's code cannot spoil both counts.

use std::sync::Arc;

use crate::{
    board::Square,
    error::Error,
    method::backend::{Backend, Batch, Counter, SecondRoute},
    platform::cancel::Cancel,
    units::torus::TorusUnits,
};

/// A square as its row and column.
type Point = [usize; 2];
/// A linear map, as the images of (1, 0) and (0, 1).
type Map = [Point; 2];

/// A free square, with the numbers of its four lines among all 4N.
#[derive(Clone, Copy)]
struct Free {
    point: Point,
    lines: [usize; 4],
}

/// The back end with which an audit recounts the units of a torus.
pub(crate) struct LineByLine {
    units: Arc<TorusUnits>,
    n: usize,
    maps: Vec<Map>,
    /// The class of each triple, at [`LineByLine::index_of`] it.
    class_of: Vec<u16>,
    /// The seconds that each unit takes the method itself, by the model.
    method_seconds: Vec<f64>,
}

fn point_of(square: Square) -> Point {
    [square.row as usize, square.column as usize]
}

impl LineByLine {
    pub fn new(units: &Arc<TorusUnits>) -> LineByLine {
        let n = units.classes.torus.n as usize;
        let mut route = LineByLine {
            units: Arc::clone(units),
            n,
            maps: Vec::new(),
            class_of: Vec::new(),
            method_seconds: super::seconds(units),
        };
        let candidates = route.points().flat_map(|first| route.points().map(move |second| [first, second]));
        route.maps = candidates.filter(|&map| route.takes_lines_to_lines(map)).collect();
        let mut class_of = vec![u16::MAX; n.pow(4)];
        for (class, anchor) in units.classes.anchors.iter().enumerate() {
            for &map in &route.maps {
                let [a, b, c] =
                    [[0, 0], point_of(anchor[0]), point_of(anchor[1])].map(|point| route.apply(map, point));
                for triple in [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]] {
                    class_of[route.index_of(triple)] = class as u16;
                }
            }
        }
        LineByLine { class_of, ..route }
    }

    fn points(&self) -> impl Iterator<Item = Point> + use<> {
        let n = self.n;
        (0..n * n).map(move |index| [index / n, index % n])
    }

    fn lines_through(&self, [row, column]: Point) -> [usize; 4] {
        let n = self.n;
        [row, n + column, 2 * n + (row + column) % n, 3 * n + (n + row - column) % n]
    }

    fn apply(&self, [down, across]: Map, [row, column]: Point) -> Point {
        [0, 1].map(|axis| (row * down[axis] + column * across[axis]) % self.n)
    }

    /// Returns `point` as it is seen from `origin`.
    fn relative(&self, origin: Point, point: Point) -> Point {
        [0, 1].map(|axis| {
            if point[axis] >= origin[axis] {
                point[axis] - origin[axis]
            } else {
                point[axis] + self.n - origin[axis]
            }
        })
    }

    fn index_of(&self, [first, second, third]: [Point; 3]) -> usize {
        let steps = [self.relative(first, second), self.relative(first, third)];
        steps.as_flattened().iter().fold(0, |index, coordinate| index * self.n + coordinate)
    }

    /// Returns whether `map` can be undone, and takes a step along any line to a step along some line.
    fn takes_lines_to_lines(&self, map: Map) -> bool {
        let is_along_a_line = |step: Point| {
            self.lines_through(step)
                .iter()
                .zip(self.lines_through([0, 0]))
                .any(|(&line, of_origin)| line == of_origin)
        };
        let directions = [[1, 0], [0, 1], [1, 1], [1, self.n - 1]];
        directions.into_iter().all(|direction| is_along_a_line(self.apply(map, direction)))
            && self.points().filter(|&point| self.apply(map, point) == [0, 0]).count() == 1
    }

    /// Returns those `free` squares that the last of the `queens` leaves free in a solution of this `class`.
    fn left_free(&self, class: usize, queens: &[Point], free: &[Free]) -> Vec<Free> {
        let (&last, others) = queens.split_last().expect("a queen");
        let taken = self.lines_through(last);
        let makes_earlier_class = |point: Point| {
            class > 0
                && others
                    .iter()
                    .any(|&other| usize::from(self.class_of[self.index_of([other, last, point])]) < class)
        };
        let mut left = Vec::with_capacity(free.len());
        left.extend(
            free.iter().filter(|square| (0..4).all(|direction| square.lines[direction] != taken[direction])),
        );
        left.retain(|square: &Free| !makes_earlier_class(square.point));
        left
    }

    /// Returns the `free` squares of the line that has the fewest. There are none if some line has neither a free
    /// square nor one of the `queens_placed`.
    fn choices(&self, queens_placed: usize, free: &[Free]) -> Vec<Point> {
        let mut counts = vec![0u8; 4 * self.n];
        for line in free.iter().flat_map(|square| square.lines) {
            counts[line] += 1;
        }
        let lines_with_squares = (0..counts.len()).filter(|&line| counts[line] > 0);
        if lines_with_squares.clone().count() < 4 * (self.n - queens_placed) {
            return Vec::new();
        }
        let tightest = lines_with_squares.min_by_key(|&line| counts[line]).expect("a line is open");
        free.iter().filter(|square| square.lines.contains(&tightest)).map(|square| square.point).collect()
    }

    /// Returns the total weight of the solutions of `class` that add some `free` squares to the `queens`.
    fn search(&self, class: usize, queens: &mut Vec<Point>, free: &[Free], cancel: &Cancel) -> Option<u128> {
        cancel.check()?;
        if queens.len() == self.n {
            return Some(self.weight(class, queens));
        }
        let choices = self.choices(queens.len(), free);
        choices.into_iter().map(|queen| self.search_with(queen, class, queens, free, cancel)).sum()
    }

    /// Does the work of [`LineByLine::search`] for the solutions that also have `queen`.
    fn search_with(
        &self,
        queen: Point,
        class: usize,
        queens: &mut Vec<Point>,
        free: &[Free],
        cancel: &Cancel,
    ) -> Option<u128> {
        queens.push(queen);
        let free = self.left_free(class, queens, free);
        let weight = self.search(class, queens, &free, cancel);
        queens.pop();
        weight
    }

    /// Returns the size of the orbit of a `solution` if no image of it that has the anchor of `class` is less, and
    /// otherwise 0.
    fn weight(&self, class: usize, solution: &[Point]) -> u128 {
        let Some(anchor) = self.units.classes.anchors.get(class) else {
            // A board of size 0 or 1 has no triples, and just one solution.
            return 1;
        };
        let mut own = solution.to_vec();
        own.sort_unstable();
        let mut unchanged_by = 0;
        for (first, second, third) in ordered_triples(solution) {
            if usize::from(self.class_of[self.index_of([first, second, third])]) != class {
                continue;
            }
            for &map in &self.maps {
                let image_of = |&queen: &Point| self.apply(map, self.relative(first, queen));
                if image_of(&second) == point_of(anchor[0]) && image_of(&third) == point_of(anchor[1]) {
                    let mut image: Vec<Point> = solution.iter().map(image_of).collect();
                    image.sort_unstable();
                    if image < own {
                        return 0;
                    }
                    unchanged_by += usize::from(image == own);
                }
            }
        }
        (self.n * self.n * self.maps.len() / unchanged_by) as u128
    }

    /// Returns the queens of `unit` and the squares that they leave free, or `None` if they have a triple of an
    /// earlier class.
    fn start_of(&self, unit: usize) -> Option<(Vec<Point>, Vec<Free>)> {
        let unit = &self.units.list[unit];
        let mut free: Vec<Free> =
            self.points().map(|point| Free { point, lines: self.lines_through(point) }).collect();
        let mut queens = Vec::new();
        for queen in unit.queens.iter().copied().map(point_of) {
            free.iter().find(|square| square.point == queen)?;
            queens.push(queen);
            free = self.left_free(unit.class, &queens, &free);
        }
        Some((queens, free))
    }

    /// Returns the next queen of each task of `unit`. There are none if the unit is best left whole.
    fn next_queens(&self, unit: usize) -> Vec<Point> {
        match self.start_of(unit) {
            Some((queens, free)) if queens.len() < self.n => self.choices(queens.len(), &free),
            _ => Vec::new(),
        }
    }
}

/// Returns every list of three of the `points`, even with repeats. Those have no class.
fn ordered_triples(points: &[Point]) -> impl Iterator<Item = (Point, Point, Point)> {
    let pairs = points.iter().flat_map(move |&first| points.iter().map(move |&second| (first, second)));
    pairs.flat_map(move |(first, second)| points.iter().map(move |&third| (first, second, third)))
}

impl SecondRoute for LineByLine {
    fn description(&self) -> &'static str {
        "a scalar search of the torus, line by line"
    }
}

impl Backend for LineByLine {
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        /// About how many times as long this takes as the method itself.
        const SLOWDOWN: f64 = 110.0;
        let batch = |&unit: &usize| {
            Batch::with_one_unit(
                unit,
                self.next_queens(unit).len().max(1),
                SLOWDOWN * self.method_seconds[unit],
            )
        };
        units.iter().map(batch).collect()
    }

    fn counter(&self) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(self))
    }
}

impl Counter for &LineByLine {
    fn count(&mut self, batch: &Batch, task: usize, stop: &Cancel) -> Result<Vec<u128>, Error> {
        let unit = batch.units[0];
        let Some((mut queens, free)) = self.start_of(unit) else { return Ok(vec![0]) };
        let class = self.units.list[unit].class;
        let weight = match self.next_queens(unit).get(task) {
            Some(&queen) => self.search_with(queen, class, &mut queens, &free, stop),
            None => self.search(class, &mut queens, &free, stop),
        };
        Ok(vec![weight.ok_or_else(Error::cancelled)?])
    }
}
