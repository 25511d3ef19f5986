//! Counts one task on a device, in as many pieces as its memory needs.
//!
//! The table is made for a few blocks of `x` at a time, and each colour's lists of sliced placements
//! for a few sheets at a time. A list that is too long even alone is cut by its openings.

use std::ops::Range;

use super::{
    card::{Card, ROW_BYTES},
    kernels::{Join, LANES, LEVELS, MAX_TAGS, Mode, Place, PlanPlaces, UNIT_BLOCKS, tally},
    layout::Layout,
    planner::{Prepared, Share},
    room::takes_sparse_join,
};
use crate::{
    Cancel, Error,
    method::parity::{cost, sides::Side},
    units::parity::pieces,
};

/// What overflows have taught about a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Caution {
    /// Whether cells need 32 bits.
    pub wide: bool,
    /// The longest list whose survivors are trusted to fit the scratch.
    pub longest_list: usize,
}

impl Caution {
    /// The kernels count a lane's placements in 32 bits.
    pub const NONE: Caution = Caution { wide: false, longest_list: 1 << 26 };

    pub fn and(self, other: Caution) -> Caution {
        Caution { wide: self.wide || other.wide, longest_list: self.longest_list.min(other.longest_list) }
    }
}

/// Some sheets and some of their openings, and about how long their longest list is.
struct Piece {
    sheets: Range<usize>,
    openings: Range<usize>,
    expected: usize,
}

/// A task that is loaded on a device.
pub(super) struct Loaded<'a> {
    pub card: &'a mut Card,
    task: &'a Prepared,
    pub layout: Layout,
    plans: Vec<PlanPlaces>,
    pub caution: Caution,
    /// The longest list of the attempt under way.
    longest: usize,
    stop: &'a Cancel,
}

impl<'a> Loaded<'a> {
    pub fn new(
        card: &'a mut Card,
        task: &'a Prepared,
        caution: Caution,
        stop: &'a Cancel,
    ) -> Result<Self, Error> {
        let layout = Layout::new(task);
        let plans = card.load(&layout, &task.plans)?;
        Ok(Loaded { card, task, layout, plans, caution, longest: 0, stop })
    }

    /// The table's vectors for one block of `x`.
    pub fn block_stride(&self) -> usize {
        (self.layout.weigh.plane_count * self.layout.weigh.y_count) as usize
    }

    /// The sums of these `blocks` of `x`.
    pub fn count(&mut self, mut blocks: Range<usize>) -> Result<Vec<Share>, Error> {
        let mut shares = Vec::new();
        while !blocks.is_empty() {
            let block_bytes = self.block_stride() * LANES * if self.caution.wide { 4 } else { 2 };
            let fitting = (self.card.room.table / block_bytes as u64).max(1) as usize;
            // Whole sheets of tags, where there is room for one.
            let fitting = if fitting > MAX_TAGS { fitting - fitting % MAX_TAGS } else { fitting };
            let now = blocks.start..blocks.end.min(blocks.start.saturating_add(fitting));
            if let Some(found) = self.attempt(now.clone())? {
                shares.extend(found);
                blocks.start = now.end;
            }
        }
        Ok(shares)
    }

    /// `None` after an overflow, with more caution for the next attempt.
    fn attempt(&mut self, blocks: Range<usize>) -> Result<Option<Vec<Share>>, Error> {
        let task = self.task;
        let row_sets = task.sides.probing.sliced.row_sets.len();
        let sums_per_case = blocks.len() * row_sets * UNIT_BLOCKS;
        let sums = task.cases.len() * sums_per_case;
        self.longest = 0;
        self.card.begin(self.caution.wide, blocks.len() * self.block_stride(), sums)?;
        self.join_colour(Mode::Fill, blocks.clone())?;
        if !self.weigh(blocks.clone())? {
            return Ok(None);
        }
        self.join_colour(
            if takes_sparse_join(&task.part) { Mode::Sparse } else { Mode::Probe },
            blocks.clone(),
        )?;
        let words = self.card.tally(sums)?;
        if !self.lists_held(&words) {
            return Ok(None);
        }
        let streamed_blocks = task.streamed_blocks();
        assert!(streamed_blocks.len() <= if takes_sparse_join(&task.part) { UNIT_BLOCKS } else { 1 });
        let share = |index: usize| {
            let (case, sheet) = (index / sums_per_case, index % sums_per_case / UNIT_BLOCKS);
            let streamed = streamed_blocks.get(index % UNIT_BLOCKS)?.clone();
            let tile = task.tile(blocks.start + sheet / row_sets, sheet % row_sets, streamed);
            Some(Share { case: task.cases[case], tile, sum: sum_at(&words, tally::SUMS + 2 * index) })
        };
        Ok(Some((0..sums).filter_map(share).collect()))
    }

    /// Applies the weights. False if a cell or a list has overflowed.
    pub fn weigh(&mut self, blocks: Range<usize>) -> Result<bool, Error> {
        self.layout.weigh.first_block = blocks.start as u32;
        self.card.weigh(&self.layout.weigh, blocks.len())?;
        let words = self.card.tally(0)?;
        if !self.lists_held(&words) {
            return Ok(false);
        }
        // A cell that wraps takes at least 65,535 from the sum of them all.
        if words[tally::FAULTS] == 0
            && sum_at(&words, tally::CELLS_ADDED) == sum_at(&words, tally::CELLS_FOUND)
        {
            return Ok(true);
        }
        if std::mem::replace(&mut self.caution.wide, true) {
            let name = self.card.time().device.name;
            return Err(Error::mismatch(format!(
                "the table on {name} does not hold what was added to it, even in cells of 32 bits; do not trust that device"
            )));
        }
        Ok(false)
    }

    /// Whether all survivors fitted the scratch. If not, lists get shorter: at worst so short that they must.
    fn lists_held(&mut self, words: &[u32]) -> bool {
        let held = words[tally::FAULTS] & tally::LIST_OVERFLOW == 0;
        if !held {
            self.caution.longest_list = (self.longest / 2).max(self.card.list_capacity(LEVELS));
        }
        held
    }

    /// Joins the tabled colour or the probing one, as `mode` says, for these `blocks`.
    pub fn join_colour(&mut self, mode: Mode, blocks: Range<usize>) -> Result<(), Error> {
        /// The longest of a sheet's lists, over their modelled mean.
        const SPREAD: f64 = 2.5;
        /// Keeps a launch of `place` short, however many of its openings come to nothing.
        const MOST_GROUPS: usize = 1 << 20;
        let task = self.task;
        let (side, place, plans) = match mode {
            Mode::Fill => (&task.sides.tabled, self.layout.tabled, 0..1),
            Mode::Probe | Mode::Sparse => (&task.sides.probing, self.layout.probing, 1..task.plans.len()),
        };
        let tags = if mode == Mode::Sparse { MAX_TAGS.min(blocks.len()) } else { 1 };
        let mut place = Place {
            first_block: blocks.start as u32,
            end_block: blocks.end as u32,
            tags: tags as u32,
            ..place
        };
        let mut waiting = vec![Piece {
            sheets: 0..blocks.len().div_ceil(tags) * place.row_sets as usize,
            openings: 0..tags * place.openings_per_tag as usize,
            expected: (SPREAD * tags as f64 * cost::placements(task.part.n, place.queens, place.queens))
                as usize,
        }];
        while let Some(piece) = waiting.pop() {
            self.stop.check().ok_or_else(Error::cancelled)?;
            let Piece { sheets, openings, expected } = &piece;
            let (arena_rows, expected) = ((self.card.room.arena / ROW_BYTES) as usize, *expected);
            let most_rows = arena_rows.min(self.caution.longest_list);
            if openings.len() > 1 && (expected > most_rows || openings.len() > MOST_GROUPS) {
                let halves = pieces(openings, openings.len().div_ceil(2));
                waiting.extend(halves.map(|openings| Piece {
                    sheets: sheets.clone(),
                    openings,
                    expected: expected * 5 / 8,
                }));
                continue;
            }
            let rows = expected.min(most_rows).max(1);
            let most_sheets = (arena_rows / rows).min(MOST_GROUPS / openings.len()).max(1);
            if sheets.len() > most_sheets {
                let even = pieces(sheets, sheets.len().div_ceil(sheets.len().div_ceil(most_sheets)));
                waiting.extend(even.map(|sheets| Piece { sheets, openings: openings.clone(), expected }));
                continue;
            }
            (place.first_sheet, place.sheet_rows) = (sheets.start as u32, rows as u32);
            (place.first_opening, place.openings) = (openings.start as u32, openings.len() as u32);
            let longest = self.card.place(&place, sheets.len())?;
            if longest > most_rows && openings.len() == 1 {
                return Err(Error::unsupported(format!(
                    "{} has too little memory for N = {}",
                    self.card.time().device.name,
                    task.part.n
                )));
            } else if longest > rows {
                waiting.push(Piece { expected: longest, ..piece });
            } else if longest > 0 {
                self.longest = self.longest.max(longest);
                plans.clone().try_for_each(|plan| self.join_plan(mode, side, &place, sheets.len(), plan))?;
            }
        }
        Ok(())
    }

    /// Joins the `sheets` that were just placed with one of the task's plans.
    fn join_plan(
        &mut self,
        mode: Mode,
        side: &Side,
        place: &Place,
        sheets: usize,
        plan: usize,
    ) -> Result<(), Error> {
        let Some(packed) = &self.task.plans[plan] else { return Ok(()) };
        let sums_per_case = (place.end_block - place.first_block) * place.row_sets * UNIT_BLOCKS as u32;
        let join = Join {
            plan: self.plans[plan],
            row_sets: place.row_sets,
            tags: place.tags,
            first_sheet: place.first_sheet,
            sheet_rows: place.sheet_rows,
            sliced_stride: side.strides[0] as u32,
            streamed_stride: side.strides[1] as u32,
            block_stride: self.block_stride() as u32,
            unit_blocks: self.layout.unit_blocks,
            sums: tally::SUMS as u32 + 2 * plan.saturating_sub(1) as u32 * sums_per_case,
            ..Join::default()
        };
        self.card.join(mode, join, sheets, packed.entries, self.task.part_index, self.stop)
    }
}

fn sum_at(words: &[u32], at: usize) -> u64 {
    u64::from(words[at]) | u64::from(words[at + 1]) << 32
}
