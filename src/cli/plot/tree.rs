//! The tree of a traced search.

use anyhow::ensure;
use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};
use queens::{Action, Square, TraceStep};

use super::page::{COLOURS, FONT, page};

/// That is enough for the whole tree of N = 8.
const MOST_QUEENS: usize = 2500;
const RADIUS: i32 = 13;
const ACROSS: f64 = 30.0;
const DOWN: i32 = 56;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Passed,
    DeadEnd,
    OnTheWay,
    Solution,
}

/// Their names, and their outlines and fills.
const LOOKS: [(Fate, &str, RGBColor, RGBColor); 4] = [
    (Fate::Passed, "a queen", RGBColor(130, 130, 130), WHITE),
    (Fate::DeadEnd, "a dead end", COLOURS[3], RGBColor(250, 205, 170)),
    (Fate::OnTheWay, "leads to a solution", COLOURS[0], WHITE),
    (Fate::Solution, "a solution", COLOURS[0], COLOURS[5]),
];

struct TreeNode {
    /// `None` for the root.
    queen: Option<Square>,
    parent: usize,
    /// The first and the last of the leaves below it, counted from the left.
    leaves: [u32; 2],
    fate: Fate,
}

pub struct Tree {
    n: u32,
    /// Each comes after its parent.
    nodes: Vec<TreeNode>,
    /// From the root to the last queen that stands.
    path: Vec<usize>,
}

impl Tree {
    pub fn new(n: u32) -> Tree {
        Tree {
            n,
            nodes: vec![TreeNode { queen: None, parent: 0, leaves: [0; 2], fate: Fate::Passed }],
            path: vec![0],
        }
    }

    pub fn add(&mut self, step: &TraceStep) -> anyhow::Result<()> {
        let Tree { nodes, path, .. } = self;
        let last = path[path.len() - 1];
        let is_leaf = last + 1 == nodes.len();
        match step.action {
            Action::Reject => {}
            Action::Place => {
                ensure!(nodes.len() <= MOST_QUEENS, "a tree has at most {MOST_QUEENS} queens; lower --limit");
                let leaf = nodes[0].leaves[1] + u32::from(!is_leaf);
                path.iter().for_each(|&above| nodes[above].leaves[1] = leaf);
                path.push(nodes.len());
                nodes.push(TreeNode {
                    queen: step.square,
                    parent: last,
                    leaves: [leaf; 2],
                    fate: Fate::Passed,
                });
            }
            Action::Backtrack => {
                if is_leaf && nodes[last].fate == Fate::Passed {
                    nodes[last].fate = Fate::DeadEnd;
                }
                path.pop();
            }
            Action::Solution => {
                path.iter().for_each(|&above| nodes[above].fate = Fate::OnTheWay);
                nodes[last].fate = Fate::Solution;
            }
        }
        Ok(())
    }

    pub fn draw(&self, summary: &str) -> anyhow::Result<String> {
        let centre = |node: &TreeNode| {
            let middle = f64::from(node.leaves[0] + node.leaves[1]) / 2.0;
            (24 + (ACROSS * middle) as i32, 55 + DOWN * node.queen.map_or(0, |queen| queen.row as i32 + 1))
        };
        let wide = 85 + ACROSS as u32 * self.nodes[0].leaves[1];
        let size = (wide.max(620).max(40 + 7 * summary.len() as u32), 170 + DOWN as u32 * self.n);
        page(&format!("The search tree for N = {}", self.n), summary, size, |area| {
            let disc = |at: (i32, i32), radius: i32, fate: Fate| {
                let (.., outline, fill) = LOOKS[fate as usize];
                area.draw(&Circle::new(at, radius, fill.filled()))?;
                area.draw(&Circle::new(at, radius, outline.stroke_width(2)))
            };
            for ((fate, name, ..), left) in LOOKS.into_iter().zip([20, 130, 265, 455]) {
                disc((left, 12), 8, fate)?;
                area.draw_text(name, &(FONT, 15).into(), (left + 15, 6))?;
            }
            for node in &self.nodes[1..] {
                let solves = matches!(node.fate, Fate::OnTheWay | Fate::Solution);
                let line = if solves { COLOURS[0].stroke_width(3) } else { LOOKS[0].2.stroke_width(1) };
                area.draw(&PathElement::new([centre(&self.nodes[node.parent]), centre(node)], line))?;
            }
            let label = TextStyle::from((FONT, 15)).pos(Pos::new(HPos::Center, VPos::Center));
            for node in &self.nodes {
                disc(centre(node), if node.queen.is_some() { RADIUS } else { 5 }, node.fate)?;
                node.queen
                    .iter()
                    .try_for_each(|queen| area.draw_text(&queen.algebraic(self.n), &label, centre(node)))?;
            }
            Ok(())
        })
    }
}
