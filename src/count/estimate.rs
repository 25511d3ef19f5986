//! What a count would cost, from timing a sample of its real tasks on this CPU.

use std::time::Duration;

use super::{
    Count, Event, Symmetric,
    choice::Choice,
    sampling::{Estimate, LEAST_BY_DEFAULT, Sampling},
    spread::Spread,
    strata::Strata,
};
use crate::{
    Cancel, Error, Kernel, Method, Shard,
    checkpoint::{Contents, Header, Ledger},
    method::{
        self,
        backend::{MakeBackend, Timing},
        backtrack,
    },
};

/// What a request is to be used for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// [`Count::run`].
    #[default]
    Solutions,
    /// That and [`Count::symmetric`], which together give the distinct solutions.
    Unique,
    /// [`Count::levels`].
    Levels,
    /// [`Count::run`] for this shard and all its siblings. The times are of them all, but the wall time
    /// is that of the largest on the request's threads or devices. No checkpoint is needed or read.
    Shards(Shard),
    /// [`Count::symmetric`] alone.
    Symmetric,
}

impl Count {
    /// Times pieces of work drawn by `seed`, on as many of the request's threads as there are cores, for
    /// about `budget`. Without one it takes up to 5 s, rising to 45 s for the largest boards, and at least
    /// 30 pieces on a CPU.
    /// It is of the whole count, even if the request has a checkpoint or a shard. The file is not
    /// read, but asking for one bears on the method and on what is refused, as it does in a run.
    ///
    /// # Errors
    /// If the request is refused or cancelled.
    pub fn estimate(
        &self,
        budget: Option<Duration>,
        seed: u64,
        mut observe: impl FnMut(Event),
    ) -> Result<Estimate, Error> {
        self.estimate_on(method::backend_for, budget, seed, &mut observe)
    }

    /// As [`Count::estimate`], but of what is left to do for `goal`: a shard's units alone, and not
    /// those that the checkpoint already has. The file is only read, and need not exist.
    ///
    /// # Errors
    /// If the request is refused or cancelled, or the checkpoint is of another count.
    pub fn estimate_for(
        &self,
        goal: Goal,
        budget: Option<Duration>,
        seed: u64,
        mut observe: impl FnMut(Event),
    ) -> Result<Estimate, Error> {
        let resources = self.resources_to_sample()?;
        let mut sampling = Sampling {
            budget,
            random: fastrand::Rng::with_seed(seed),
            cancel: &self.cancel,
            observe: &mut observe,
        };
        if goal == Goal::Levels {
            self.check_levels()?;
            let sample = |_, random: &mut fastrand::Rng, stop: &Cancel| {
                backtrack::sample_levels(self.n, resources.isa, random, stop).map(Timing::on_cpu)
            };
            let whole = Strata::new([(0, backtrack::cost::of_levels(self.n))].into_iter());
            let totals = sampling.run(whole, Method::Backtrack, (1, LEAST_BY_DEFAULT), |_| Ok(sample))?;
            return Ok(Estimate::of(self.n, Method::Backtrack, &resources, resources.threads, 0, &totals));
        }
        if goal == Goal::Symmetric {
            let searches = Symmetric::searches(&self.symmetric_board()?)?;
            let sample = |turn: usize, random: &mut fastrand::Rng, stop: &Cancel| {
                searches[turn].sample(random, stop).map(Timing::on_cpu)
            };
            let turns =
                Strata::new(searches.each_ref().map(|search| search.seconds()).into_iter().enumerate());
            let totals = sampling.run(turns, Method::Backtrack, (1, LEAST_BY_DEFAULT), |_| Ok(sample))?;
            let estimate = Estimate::of(self.n, Method::Backtrack, &resources, resources.threads, 0, &totals);
            return Ok(Estimate { kernel: Kernel::Portable, ..estimate });
        }
        if let Goal::Shards(shard) = goal {
            // Shards have checkpoints, and so the method that those call for.
            let choice = self.clone().shard(shard).checkpoint("").choose(None)?;
            let spread = Spread::of(&choice.units, shard)?;
            spread.warning(self.n).into_iter().map(Event::Warning).for_each(&mut *sampling.observe);
            // The largest shard's batches, and not the whole count's, show what a device shares.
            let mut estimate = sampling.of_units(
                &choice,
                &choice.units.of_shard(spread.largest),
                &resources,
                method::backend_for,
            )?;
            let to_whole = |seconds: &mut f64| *seconds /= spread.share.max(f64::MIN_POSITIVE);
            estimate.core_range().into_iter().for_each(to_whole);
            estimate.device_range().into_iter().for_each(to_whole);
            return Ok(estimate);
        }
        // A shard leaves the symmetric counts to the merge.
        let mut symmetric = 0.0;
        if goal == Goal::Unique {
            const PATHS: u32 = 64;
            for search in
                Symmetric::searches(&self.symmetric_board()?)?.iter().filter(|_| self.shard.is_none())
            {
                for _ in 0..PATHS {
                    symmetric += search.sample(&mut sampling.random, &self.cancel)? / f64::from(PATHS);
                }
            }
        }
        let (choice, to_do) = self.left_to_do()?;
        let mut estimate = sampling.of_units(&choice, &to_do, &resources, method::backend_for)?;
        estimate.core_range().into_iter().for_each(|seconds| *seconds += symmetric);
        estimate.wall_seconds += symmetric / resources.threads as f64;
        Ok(estimate)
    }

    pub(super) fn estimate_on(
        &self,
        make_backend: MakeBackend,
        budget: Option<Duration>,
        seed: u64,
        observe: &mut dyn FnMut(Event),
    ) -> Result<Estimate, Error> {
        let (resources, choice) = (self.resources_to_sample()?, self.choose(None)?);
        let mut sampling =
            Sampling { budget, random: fastrand::Rng::with_seed(seed), cancel: &self.cancel, observe };
        sampling.of_units(&choice, &choice.units.all(), &resources, make_backend)
    }

    /// The units that a run would count now.
    fn left_to_do(&self) -> Result<(Choice, Vec<usize>), Error> {
        let path = self.checkpoint.as_deref();
        let contents = path.map(Contents::if_any).transpose()?.unwrap_or_default();
        let choice = self.choose(contents.header.as_ref().map(|header| header.subject.scheme))?;
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let mut earlier = Ledger::default();
        if let Some(path) = path {
            contents.opening(&Header::new(choice.subject.clone(), choice.units.len(), shard)?, path)?;
            earlier.add(path, &contents)?;
        }
        let to_do =
            choice.units.of_shard(shard).into_iter().filter(|&unit| earlier.get(unit).is_none()).collect();
        Ok((choice, to_do))
    }
}
