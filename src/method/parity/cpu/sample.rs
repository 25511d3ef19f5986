//! Times a task from a small piece of each colour's join, since a whole one can take minutes.

use super::{
    join::{Failure, Joiner, Widths},
    table::cell::{Width, with_cell},
    task::Task,
};
use crate::{
    method::parity::{
        cost,
        sides::Side,
        streamed::{Cut, Stretch},
    },
    platform::{clock::timed, simd::Simd},
};

/// A task that the model puts below this many seconds is timed whole.
const SHORT: f64 = 0.1;

/// What a task takes.
#[derive(Clone, Copy, Default)]
pub(super) struct TaskTime {
    /// For the plans of white and of black, which other tasks may share.
    pub building: [f64; 2],
    pub joining: f64,
}

type SampledJoin<'a, S> = dyn FnMut(&mut Joiner<S>, &Side, Stretch) -> Result<(), Failure> + 'a;

pub(super) fn time_task<S: Simd>(
    joiner: &mut Joiner<S>,
    task: &Task,
    widths: Widths,
    random: &mut fastrand::Rng,
) -> Result<TaskTime, Failure> {
    let modelled = task.tile.tuples() as f64 * cost::seconds_per_tuple(task.part);
    let (tabled, probing) = (&task.sides.tabled, &task.sides.probing);
    let mut sampler = Sampler { task, random, fineness: modelled / SHORT, time: TaskTime::default() };
    let mut room = std::mem::take(&mut joiner.table);
    let result = with_cell!(widths.tabled, Tabled => {
        // A count maps its table once, and clears it for every task.
        if room.grows_for::<Tabled>(task.tile.tuples() as usize / task.tile.xs.len() * S::BYTES) {
            Joiner::<S>::empty_table::<Tabled>(task, &mut room);
        }
        let (table, clearing) = timed(|| Joiner::<S>::empty_table::<Tabled>(task, &mut room));
        sampler
            .side(joiner, tabled, &mut |joiner, side, stretch| joiner.fill(task, side, vec![stretch], table))
            .and_then(|()| {
                let (weighed, weighing) = timed(|| joiner.weigh(task, table));
                sampler.time.joining += clearing + weighing;
                weighed
            })
            .and_then(|()| {
                sampler.side(joiner, probing, &mut |joiner, side, stretch| {
                    joiner.probe(task, side, vec![stretch], table, widths.probing).map(drop)
                })
            })
    });
    joiner.table = room;
    result.map(|()| sampler.time)
}

struct Sampler<'a> {
    task: &'a Task<'a>,
    random: &'a mut fastrand::Rng,
    /// How many short pieces the task makes.
    fineness: f64,
    time: TaskTime,
}

impl Sampler<'_> {
    /// Adds the time of one colour.
    fn side<S: Simd>(
        &mut self,
        joiner: &mut Joiner<S>,
        side: &Side,
        join: &mut SampledJoin<S>,
    ) -> Result<(), Failure> {
        let (task, mut piece) = (self.task, side.clone());
        let mut time = |joiner: &mut Joiner<S>, piece: &Side, stretch| {
            let (joined, seconds) = timed(|| join(joiner, piece, stretch));
            joined.map(|()| seconds)
        };
        if task.is_sparse(side) {
            let row_sets = self.keep_row_sets(&mut piece, self.fineness);
            let lanes = self.keep_lanes(&mut piece, self.fineness / row_sets);
            self.time.joining += row_sets * lanes * time(joiner, &piece, Stretch::WHOLE)?;
            return Ok(());
        }
        // Building a plan takes about as long as joining it with one row set.
        let mut finer = task.tuning.clone();
        let stretches = |tuning: &super::Tuning| tuning.stretches[side.colour as usize];
        while 4.0 * f64::from(stretches(&finer)) < self.fineness && finer.cut(task.part, side.colour) {}
        let (of, in_count) = (stretches(&finer), stretches(task.tuning));
        let row_sets = self.keep_row_sets(&mut piece, self.fineness / f64::from(of));

        let stretch = Stretch { index: self.random.u32(..of), of, cut: Cut::ByFirstQueens };
        let (lease, building) = timed(|| {
            let lease = task.cache.lease(task.specs(side, stretch), task.cancel)?;
            joiner.build(&lease, task.cancel).map(|()| lease)
        });
        let lease = lease.ok_or(Failure::Cancelled)?;
        self.time.building[side.colour as usize] = building * f64::from(of);
        let all = time(joiner, &piece, stretch)?;
        drop(lease);
        // What an empty stretch takes, for the lists and the table, is spent once for each stretch of the count.
        let fixed = if of == in_count {
            0.0
        } else {
            time(joiner, &piece, Stretch { index: of, ..stretch })?.min(all)
        };
        self.time.joining += row_sets * (f64::from(of) * (all - fixed) + f64::from(in_count) * fixed);
        Ok(())
    }

    /// Keeps about one in `fineness` of the sliced row sets, and gives the factor from those to all.
    fn keep_row_sets(&mut self, piece: &mut Side, fineness: f64) -> f64 {
        let mut row_sets: Vec<usize> = piece.sliced.with_lanes().collect();
        self.random.shuffle(&mut row_sets);
        let kept = kept_of(row_sets.len(), fineness);
        row_sets.iter().skip(kept).for_each(|&row_set| piece.sliced.lanes[row_set] = 0);
        row_sets.len() as f64 / kept as f64
    }

    /// The same for the lanes, where only one row set is left.
    fn keep_lanes(&mut self, piece: &mut Side, fineness: f64) -> f64 {
        let [row_set] = piece.sliced.with_lanes().collect::<Vec<_>>()[..] else { return 1.0 };
        let lanes = piece.sliced.lanes[row_set];
        self.random.shuffle(&mut piece.sliced.column_sets[..lanes]);
        piece.sliced.lanes[row_set] = kept_of(lanes, fineness);
        lanes as f64 / kept_of(lanes, fineness) as f64
    }
}

fn kept_of(all: usize, fineness: f64) -> usize {
    ((all as f64 / fineness.max(1.0)).ceil() as usize).max(1)
}
