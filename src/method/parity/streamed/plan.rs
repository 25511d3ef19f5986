//! A plan: every placement of a tile's streamed quarter, as prefixes of central queens with the
//! programs that finish them.
//!
//! Joining two quarters pair by pair wastes nearly all its tests, since few pairs are compatible.
//! Each central queen rules out about two thirds of the sliced placements, so the plan drops those
//! first and runs its programs on the survivors alone.

use std::{ops::Range, sync::OnceLock};

use super::program::{Builder, Context, Program, Start};
use crate::{
    Cancel,
    board::bits,
    method::{
        parity::{
            cpu::sliced::placements::Placements,
            geometry::{Diagonals, Row, Streamed},
        },
        timed,
    },
    platform::simd::Simd,
    units::parity::part::Part,
};

/// All that a plan depends on within one part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    pub streamed: Streamed,
    /// Table cells from one row set to the next.
    pub stride: usize,
    /// The queens left to the programs.
    pub suffix: usize,
    pub slot_target: usize,
}

pub(crate) struct Plan {
    spec: Spec,
    /// The queens in each prefix.
    depth: usize,
    prefixes: Vec<Prefix>,
    /// `depth` queens for each prefix.
    queens: Vec<Diagonals>,
}

struct Prefix {
    start: Start,
    /// The row sets that begin with this prefix's rows.
    row_sets: Range<usize>,
    /// Built by the first thread that needs them.
    programs: OnceLock<Box<[Program]>>,
}

/// One thread's working space for running plans.
#[derive(Default)]
pub(crate) struct Runner {
    /// The survivors after each queen of the current prefix.
    survivors: Vec<Placements>,
    builder: Builder,
    /// The CPU seconds that this thread has spent building programs.
    pub building: f64,
    /// Where in a plan this thread starts, as a fraction. Threads that share a fresh plan start
    /// apart, so that each builds its own stretch instead of waiting for the others'.
    pub phase: f64,
}

impl Plan {
    pub fn new(spec: Spec) -> Plan {
        let depth = spec.streamed.queens().saturating_sub(spec.suffix);
        let (mut prefixes, mut queens) = (Vec::new(), Vec::new());
        let mut first = 0;
        for family in spec.streamed.row_sets.chunk_by(|a, b| a.rows[..depth] == b.rows[..depth]) {
            let row_sets = first..first + family.len();
            first = row_sets.end;
            let rows = &family[0].rows[..depth];
            place(rows, spec.streamed.all_columns, Start::default(), &mut Vec::new(), &mut |start, path| {
                queens.extend_from_slice(path);
                prefixes.push(Prefix { start, row_sets: row_sets.clone(), programs: OnceLock::new() });
            });
        }
        Plan { spec, depth, prefixes, queens }
    }

    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// For each prefix, gives `join` the placements of `sliced` that it leaves, and its programs.
    /// `None` if cancelled.
    pub fn run<S: Simd>(
        &self,
        simd: S,
        part: &Part,
        sliced: &Placements,
        runner: &mut Runner,
        cancel: &Cancel,
        join: &mut dyn FnMut(&Placements, &[Program]),
    ) -> Option<()> {
        let Runner { survivors, builder, building, phase } = runner;
        survivors.resize_with(survivors.len().max(self.depth), Placements::default);
        let first = (*phase * self.prefixes.len() as f64) as usize;
        let mut previous: &[Diagonals] = &[];
        for index in (first..self.prefixes.len()).chain(0..first) {
            cancel.check()?;
            let queens = &self.queens[index * self.depth..][..self.depth];
            let shared = queens.iter().zip(previous).take_while(|(a, b)| a == b).count();
            for (level, &queen) in queens.iter().enumerate().skip(shared) {
                let (before, rest) = survivors.split_at_mut(level);
                rest[0].keep_safe(simd, before.last().unwrap_or(sliced), queen);
            }
            previous = queens;
            let left = survivors[..self.depth].last().unwrap_or(sliced);
            if left.len == 0 {
                continue;
            }
            let prefix = &self.prefixes[index];
            let programs = prefix.programs.get_or_init(|| {
                let (programs, seconds) = timed(|| self.build(simd, part, prefix, builder));
                *building += seconds;
                programs
            });
            if !programs.is_empty() {
                join(left, programs);
            }
        }
        Some(())
    }

    fn build<S: Simd>(&self, simd: S, part: &Part, prefix: &Prefix, builder: &mut Builder) -> Box<[Program]> {
        let Spec { streamed, stride, slot_target, .. } = &self.spec;
        let context = Context { part, streamed, stride: *stride, slot_target: *slot_target };
        builder.build(simd, &context, prefix.start, &streamed.row_sets[prefix.row_sets.clone()])
    }

    /// The memory that the plan takes once it is all built.
    #[cfg(test)]
    pub fn bytes<S: Simd>(&self, simd: S, part: &Part) -> usize {
        let mut builder = Builder::default();
        let programs = self.prefixes.iter().flat_map(|prefix| self.build(simd, part, prefix, &mut builder));
        programs.map(|program| program.bytes()).sum::<usize>()
            + size_of_val(self.prefixes.as_slice())
            + size_of_val(self.queens.as_slice())
    }
}

/// Visits each way to add queens in `rows` to `start`, with the queens one by one in `path`.
fn place(
    rows: &[Row],
    all_columns: u32,
    start: Start,
    path: &mut Vec<Diagonals>,
    visit: &mut dyn FnMut(Start, &[Diagonals]),
) {
    let Some((row, later_rows)) = rows.split_first() else {
        return visit(start, path);
    };
    for column in bits(row.safe(all_columns & !start.columns, start.diagonals)) {
        let queen = row.queen(column);
        let next = Start {
            queens: start.queens + 1,
            columns: start.columns | column,
            diagonals: start.diagonals.with(queen),
        };
        path.push(queen);
        place(later_rows, all_columns, next, path, visit);
        path.pop();
    }
}
