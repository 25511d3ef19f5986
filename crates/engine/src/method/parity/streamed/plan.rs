//! A *plan*: the list of the placements of a streamed quarter, or of one share of them, arranged for the
//! join.
//!
//! The parity method counts the queens on each colour of square apart. A colour's squares form two *quarters*
//! of the board, and a *placement* fills given rows and columns of one. The *sliced* quarter's placements are
//! bits of vectors, and the *streamed* one's are tested against those one by one. Here `y` is a set of
//! streamed columns, and a *stretch* is a share of a plan. The glossary is in `parity/mod.rs`.
//!
//! A join (docs/methods.md) counts the pairs of placements, from a colour's sliced and streamed quarters,
//! that share no diagonal. Testing pair by pair wastes nearly all its tests, since few pairs are compatible.
//! So a streamed placement is split into a *prefix* of its central queens and a *suffix* of the others. Each
//! central queen rules out about two thirds of the sliced placements. A join drops those first, once for each
//! prefix, and tries the suffixes on the survivors alone. The suffixes of one prefix are stored as its
//! [`Program`]s.
//!
//! [`Plan::new`] lists only the prefixes. Their programs, which are most of the work and the memory, are
//! built when a thread first needs them. This module also bounds that memory in advance, for the budgets.
//! Those bounds come from a model with a margin, and are not proved.

use std::{
    collections::BTreeSet,
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use super::{
    builder::{Builder, Context, Prefix},
    program::Program,
    stretch::Stretch,
};
use crate::{
    board::bits,
    method::parity::{
        colour::Colour,
        cost,
        geometry::{Diagonals, QuarterRow, Streamed},
    },
    platform::simd::Simd,
    units::parity::{Lines, Part},
};

/// Everything that a plan depends on. Tasks with equal specs can share one plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PlanSpec {
    /// The quarter whose placements are listed, with its row sets and its column sets `y`.
    pub streamed: Streamed,
    /// The distance in the join's table from one row set to the next, in vectors of cells.
    pub stride: usize,
    /// The number of queens that are left to the programs.
    pub suffix: usize,
    /// Row sets share a program as far as they fit in this many slots. One that needs more has a program to itself.
    pub slot_limit: usize,
    /// The share of the prefixes that the plan has.
    pub stretch: Stretch,
}

impl PlanSpec {
    /// Returns a bound on the bytes that the plan will take.
    pub fn bytes(&self) -> u64 {
        let streamed = &self.streamed;
        let queens = streamed.queens() as u32 - streamed.given;
        let whole =
            plan_bytes(streamed.columns, queens, self.suffix, streamed.row_sets.len(), streamed.ys.len());
        (whole as f64 * self.stretch.largest_share(streamed)) as u64
    }
}

/// The prefixes of a streamed quarter, with the programs of those that have been needed so far. Threads share
/// it.
pub(crate) struct Plan {
    spec: PlanSpec,
    /// The number of queens in each prefix.
    depth: usize,
    prefixes: Vec<PlannedPrefix>,
    /// The queens of all the prefixes, `depth` for each.
    queens: Vec<Diagonals>,
    /// The result of [`PlanSpec::bytes`].
    byte_bound: u64,
    /// How often [`Plan::claim`] was called, which may be more often than there are prefixes.
    claimed: AtomicUsize,
    /// The number of prefixes that have their programs.
    built: AtomicUsize,
    /// The bytes that those programs take.
    built_bytes: AtomicUsize,
}

/// A prefix, with the programs that complete it once they are built.
struct PlannedPrefix {
    prefix: Prefix,
    /// The range of the quarter's row sets that begin with this prefix's rows.
    row_sets: Range<usize>,
    programs: OnceLock<Box<[Program]>>,
}

impl Plan {
    /// Lists the prefixes of `spec`, without building any program.
    pub fn new(spec: PlanSpec) -> Plan {
        let streamed = &spec.streamed;
        let depth = streamed.queens().saturating_sub(spec.suffix);
        let all_columns = streamed.columns.all();
        let mut prefixes = Vec::new();
        let mut queens = Vec::new();
        let mut first_row_set = 0;
        // The row sets are sorted, so those that can share their prefixes are neighbours.
        for family in streamed.row_sets.chunk_by(|a, b| a.rows[..depth] == b.rows[..depth]) {
            let row_sets = first_row_set..first_row_set + family.len();
            first_row_set = row_sets.end;
            let mut add_prefix = |prefix, path: &[Diagonals]| {
                queens.extend_from_slice(path);
                prefixes.push(PlannedPrefix {
                    prefix,
                    row_sets: row_sets.clone(),
                    programs: OnceLock::new(),
                });
            };
            // The queens that decide the stretch are placed first, so that no other stretch is searched any
            // deeper.
            let rows = &family[0].rows[..depth];
            let (deciding_rows, later_rows) = rows.split_at(spec.stretch.deciding_queens(streamed));
            let mut go_on_if_in_stretch = |start, path: &[Diagonals]| {
                let columns = path.iter().zip(deciding_rows).map(|(queen, row)| queen.sums >> row.sum_shift);
                if spec.stretch.contains(streamed, columns) {
                    for_each_extension(later_rows, all_columns, start, &mut path.to_vec(), &mut add_prefix);
                }
            };
            let empty = Prefix::default();
            for_each_extension(deciding_rows, all_columns, empty, &mut Vec::new(), &mut go_on_if_in_stretch);
        }
        Plan {
            byte_bound: spec.bytes(),
            spec,
            depth,
            prefixes,
            queens,
            claimed: 0.into(),
            built: 0.into(),
            built_bytes: 0.into(),
        }
    }

    /// Returns the spec that this plan was made from.
    pub fn spec(&self) -> &PlanSpec {
        &self.spec
    }

    /// Returns the number of prefixes. The other methods name a prefix by an index below that.
    pub fn prefixes(&self) -> usize {
        self.prefixes.len()
    }

    /// Returns the number of queens in each prefix.
    #[cfg(feature = "opencl")]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Returns the diagonals of each queen of a prefix. Neighbouring prefixes share their first queens.
    pub fn queens(&self, prefix: usize) -> &[Diagonals] {
        &self.queens[prefix * self.depth..][..self.depth]
    }

    /// Returns a prefix that no thread has claimed yet, for the caller to build. Threads that share a fresh
    /// plan so build it together.
    pub fn claim(&self) -> Option<usize> {
        let prefix = self.claimed.fetch_add(1, Relaxed);
        (prefix < self.prefixes()).then_some(prefix)
    }

    /// Returns whether [`Plan::claim`] has any prefix left to give.
    pub fn has_unclaimed(&self) -> bool {
        self.claimed.load(Relaxed) < self.prefixes()
    }

    /// Returns the programs that complete a prefix. The first thread that needs them builds them, and they
    /// are kept.
    pub fn programs<S: Simd>(&self, prefix: usize, simd: S, builder: &mut Builder) -> &[Program] {
        self.prefixes[prefix].programs.get_or_init(|| {
            let programs = self.build(prefix, simd, builder);
            self.built_bytes.fetch_add(programs.iter().map(Program::bytes).sum(), Relaxed);
            self.built.fetch_add(1, Relaxed);
            programs
        })
    }

    /// Builds the programs that complete a prefix, and hands them over without keeping them in the plan.
    pub fn build<S: Simd>(&self, prefix: usize, simd: S, builder: &mut Builder) -> Box<[Program]> {
        let PlannedPrefix { prefix, row_sets, .. } = &self.prefixes[prefix];
        let PlanSpec { ref streamed, stride, slot_limit, .. } = self.spec;
        let context = Context { streamed, stride, slot_limit };
        builder.build(simd, &context, *prefix, &streamed.row_sets[row_sets.clone()])
    }

    /// Returns a bound on the slots that any one row set needs after any prefix.
    #[cfg(feature = "opencl")]
    pub fn most_slots(&self) -> usize {
        let streamed = &self.spec.streamed;
        let most_after = |PlannedPrefix { prefix, row_sets, .. }: &PlannedPrefix| {
            streamed.row_sets[row_sets.clone()]
                .iter()
                .map(|row_set| prefix.slots_for(streamed, row_set))
                .max()
        };
        self.prefixes.iter().filter_map(most_after).max().unwrap_or(0)
    }

    /// Returns the bytes that the whole plan will take: as measured for what is built, and by the bound for
    /// the rest.
    pub fn bytes(&self) -> u64 {
        let unbuilt = (self.prefixes() - self.built.load(Relaxed)) as u64;
        let lists = size_of_val(self.prefixes.as_slice()) + size_of_val(self.queens.as_slice());
        let bound_per_prefix = self.byte_bound / self.prefixes().max(1) as u64;
        (lists + self.built_bytes.load(Relaxed)) as u64 + bound_per_prefix * unbuilt
    }
}

/// Returns a bound on the bytes of one colour's plans for all the cases of `part`, with so many streamed
/// `row_sets` and `ys`.
///
/// A case is an entry of a table, which adds a queen. The colour of those queens needs a plan for each case.
pub(crate) fn colour_plan_bytes(
    part: &Part,
    colour: Colour,
    suffix: usize,
    row_sets: usize,
    ys: usize,
) -> u64 {
    let (_, columns) = part.lines();
    let (_, queens) = colour.queens(part);
    let case_rows: BTreeSet<u32> =
        part.cases.iter().filter_map(|case| Some(case.last_queen()?.row)).collect();
    if colour != Colour::probing(part) || case_rows.is_empty() || queens == 0 {
        return plan_bytes(columns, queens, suffix, row_sets, ys);
    }
    // A case's plan has only the row sets with her row, and the `y` with her column. A row set meets the
    // cases in at most `queens` rows, and a `y` has `queens` of the columns.
    let plans_per_row_set = case_rows.len().min(queens as usize) * columns.len() as usize;
    let ys_per_plan = (ys * queens as usize).div_ceil(columns.len() as usize);
    plan_bytes(columns, queens - 1, suffix, plans_per_row_set * row_sets, ys_per_plan)
}

/// Returns a bound on the bytes of a plan for `row_sets` sets of `queens` rows, and `ys` sets of `columns`.
/// Given queens are left out of `queens`, since they only take placements away.
pub(crate) fn plan_bytes(columns: Lines, queens: u32, suffix: usize, row_sets: usize, ys: usize) -> u64 {
    /// The bytes for an entry, its share of a group, and a margin for row sets that attack less than most.
    const BYTES_PER_ENTRY: f64 = 5.0;
    let side = columns.len();
    // These two are for one row set.
    let prefixes = cost::placements(columns.n, queens.saturating_sub(suffix as u32), side);
    let entries = cost::placements(columns.n, queens, queens) * ys as f64;
    // Apart from its entries, a prefix takes a fixed amount, and slots, which are pairs of columns.
    let bytes_per_prefix = f64::from(400 + 3 * side * side);
    (row_sets as f64 * (entries * BYTES_PER_ENTRY + prefixes * bytes_per_prefix)) as u64
}

/// Calls `visit` for each way to add a queen in each of `rows` to `start`.
///
/// `path` has the diagonals of each queen of `start`. `visit` gets the longer prefix, and `path` with its new
/// queens.
fn for_each_extension(
    rows: &[QuarterRow],
    all_columns: u32,
    start: Prefix,
    path: &mut Vec<Diagonals>,
    visit: &mut dyn FnMut(Prefix, &[Diagonals]),
) {
    let Some((row, later_rows)) = rows.split_first() else {
        return visit(start, path);
    };
    for column in bits(row.safe(all_columns & !start.columns, start.diagonals)) {
        let queen = row.queen(column);
        let longer = Prefix {
            queens: start.queens + 1,
            columns: start.columns | column,
            diagonals: start.diagonals.with(queen),
        };
        path.push(queen);
        for_each_extension(later_rows, all_columns, longer, path, visit);
        path.pop();
    }
}
