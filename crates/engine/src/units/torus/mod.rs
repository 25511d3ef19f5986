//! The units of the triples method, which counts an empty torus by its symmetries.
//!
//! The solutions that the symmetries take to each other form an *orbit*. One solution of each orbit is its
//! *representative*, and stands for all of it. To find that one, take the first class of triples that the
//! orbit's solutions contain. Among those solutions that contain this class's anchor, the least is the
//! representative. `classes` defines those terms, and "The triples method" in docs/methods.md has an example.
//!
//! A unit is a class, with its anchor and a few more queens. Its subtotal is the number of solutions in the orbits
//! whose representatives are of that class and have those queens. The units are frozen, and "Units of triples" in
//! docs/checkpoints.md defines them.

pub(crate) mod classes;
pub(crate) mod partial;
pub(crate) mod symmetry;

use classes::TripleClasses;
use partial::PartialTorus;
use symmetry::{ORIGIN, Torus};

use crate::board::{Square, Variant};

/// The units of one empty torus.
pub struct TorusUnits {
    pub(crate) classes: TripleClasses,
    pub(crate) list: Vec<TorusUnit>,
}

/// One unit of a torus.
#[derive(Clone, Debug)]
pub(crate) struct TorusUnit {
    /// The number of its class of triples.
    pub class: usize,
    /// The anchor of that class, and then any other queens. A board of size 0 or 1 has no triples, and its one unit
    /// has just its one solution.
    pub queens: Vec<Square>,
}

impl TorusUnits {
    /// Lists the units of the torus of size `n`, which is at most [`MAX_TORUS_N`](crate::board::MAX_TORUS_N).
    pub(crate) fn new(n: u32) -> TorusUnits {
        let torus = Torus { n };
        if n <= 1 || Variant::Toroidal.rules_out(n) {
            let list =
                Vec::from_iter((n <= 1).then(|| TorusUnit { class: 0, queens: torus.squares().collect() }));
            return TorusUnits { classes: TripleClasses { torus, anchors: Vec::new() }, list };
        }
        let classes = TripleClasses::new(torus);
        let mut list = Vec::new();
        for (class, &[second, third]) in classes.anchors.iter().enumerate() {
            let mut seeds = vec![vec![ORIGIN, second, third]];
            for _ in 0..more_queens(n, class) {
                seeds = seeds.iter().flat_map(|queens| children(torus, queens)).collect();
            }
            list.extend(seeds.into_iter().map(|queens| TorusUnit { class, queens }));
        }
        TorusUnits { classes, list }
    }
}

/// Returns how many queens the units of a `class` have beside its anchor. Each class has less work than the one before
/// it, so the later ones are cut less finely.
fn more_queens(n: u32, class: usize) -> usize {
    /// Over this many classes the work falls by about as much as one more queen would divide it.
    const CLASSES_FOR_EACH_QUEEN: usize = 3;
    let in_first_classes: usize = match n {
        ..13 => 0,
        13..29 => 1,
        29..31 => 2,
        31.. => 3,
    };
    in_first_classes.saturating_sub(class / CLASSES_FOR_EACH_QUEEN)
}

/// Returns the ways to add to these `queens` one in the tightest line.
fn children(torus: Torus, queens: &[Square]) -> Vec<Vec<Square>> {
    let choices =
        PartialTorus::new(torus, queens).choices().expect("a unit has fewer queens than a solution");
    choices.into_iter().map(|queen| [queens, &[queen]].concat()).collect()
}
