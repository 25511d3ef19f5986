//! Draws random solutions from a list: by [trials](crate::approximate) if it is long, and otherwise by making the
//! whole list and picking from it.

use std::ops::ControlFlow;

use super::{List, length};
use crate::{
    approximate::Trials,
    board::{Board, MAX_N, Solution, Variant},
    error::Error,
    platform::{address_space, threads::resolve_threads},
};

/// The most solutions that are listed in order to pick from them. That covers all those of N = 15.
const MOST_LISTED: usize = 3_000_000;

/// A search with no more nodes than this takes some tens of milliseconds, which is about what trials take to
/// begin. It covers the empty board up to N = 14.
const QUICK_SEARCH_NODES: f64 = 2e7;

/// A search with more nodes than this takes an hour or so, which is too long to wait for a sample.
const MOST_SEARCH_NODES: f64 = 1e12;

/// About how many times as long a node takes past [`MAX_N`] rows, where the search is scalar.
const WIDE_NODE_COST: f64 = 100.0;

impl List {
    /// Gives `visit` this many independent, uniformly random solutions of the list, or fewer if it breaks. The same
    /// solution may come more than once, and if the list is empty none comes. The same `seed` gives the same
    /// solutions on any number of threads, and a larger `size` only adds to them.
    ///
    /// For plain queens, the board or position may have up to
    /// [`MAX_APPROXIMATE_N`](crate::approximate::MAX_APPROXIMATE_N) rows. A list of any other variant, or of
    /// distinct or symmetric solutions, has to be made whole, and may have up to three million.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let mut drawn = Vec::new();
    /// queens::List::new(40).sample(3, 7, |solution| {
    ///     drawn.push(queens::Board::from(solution));
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert!(drawn.len() == 3 && drawn.iter().all(|board| board.check().is_solution()));
    /// # Ok::<(), queens::Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails if the request is invalid or is cancelled, or if the solutions are too rare to find at random and
    /// yet too many to list.
    pub fn sample(
        &self,
        size: u64,
        seed: u64,
        mut visit: impl FnMut(&Solution) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let trials = self.trials()?;
        if trials.is_none() && self.position.is_none() && self.n > MAX_N {
            return Err(Error::invalid(format!(
                "N runs from 0 to {MAX_N} for a sample of a variant's solutions, or of distinct or symmetric ones, \
                 not {}",
                self.n
            )));
        }
        let list_size = self.checked_board().and_then(|board| length::estimate(&board, self.symmetric));
        // Trials reach further than lists do, so the list's refusal counts only where there are no trials.
        let list_size = if trials.is_some() { list_size.ok() } else { Some(list_size?) };
        if size == 0 || self.position.as_ref().and_then(Board::wholly_blocked_row).is_some() {
            return Ok(());
        }
        let mut draws_left = size;
        let visit_until_enough = |solution: &Solution| {
            visit(solution)?;
            draws_left -= 1;
            if draws_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };

        let mut random = fastrand::Rng::with_seed(seed);
        let node_cost = if self.n > MAX_N { WIDE_NODE_COST } else { 1.0 };
        let is_quick_to_list = list_size.as_ref().is_some_and(|list| {
            list.nodes * node_cost <= QUICK_SEARCH_NODES && list.solutions <= MOST_LISTED as f64 / 5.0
        });
        if !is_quick_to_list
            && let Some(trials) = &trials
            && let Some(log_cap) = trials.find_cap(random.u64(..))?
        {
            return trials.draw(random.u64(..), log_cap, visit_until_enough);
        }

        // The estimate is rough, so only a list that is far too long is refused without being tried.
        let may_fit = list_size.is_some_and(|list| list.nodes * node_cost <= MOST_SEARCH_NODES)
            && self.rough_length()? <= 10.0 * MOST_LISTED as f64;
        if may_fit && let Some((solutions, columns)) = self.whole_list()? {
            return self.pick_from(solutions, &columns, random, visit_until_enough);
        }
        Err(Error::unsupported(if trials.is_some() {
            "cannot draw from this position: random trials find its solutions too rarely, and they cannot all be listed".to_owned()
        } else {
            format!(
                "a sample of a variant's solutions, or of distinct or symmetric ones, is drawn from their whole list, \
                 and this one has over {MOST_LISTED}, or would take hours to make"
            )
        }))
    }

    /// Returns the trials for the request, or `None` if it is of a kind that trials do not serve.
    fn trials(&self) -> Result<Option<Trials>, Error> {
        let threads = resolve_threads(self.threads)?;
        let board = Board::from_request(self.n, self.position.as_ref(), self.variant)?;
        if self.unique || self.symmetric.is_some() || board.variant() != Variant::Plain {
            return Ok(None);
        }
        Trials::new(&board, threads, self.cancel.clone()).map(Some)
    }

    /// Returns the number of solutions, and a byte for each of their queens, or `None` if they are too many.
    fn whole_list(&self) -> Result<Option<(usize, Vec<u8>)>, Error> {
        let mut solutions = 0;
        let mut columns = Vec::new();
        let mut room = Ok(());
        self.run(|solution| {
            if columns.len() + solution.columns().len() > columns.capacity() {
                room = address_space::require(2 * columns.capacity() as u64, "the list to draw from");
            }
            solutions += 1;
            if room.is_err() || solutions > MOST_LISTED {
                return ControlFlow::Break(());
            }
            columns.extend(solution.columns().iter().map(|&column| column as u8));
            ControlFlow::Continue(())
        })?;
        room?;
        Ok((solutions <= MOST_LISTED).then_some((solutions, columns)))
    }

    /// Gives `visit` random ones of the [whole list's](List::whole_list) `solutions`, until it breaks.
    fn pick_from(
        &self,
        solutions: usize,
        columns: &[u8],
        mut random: fastrand::Rng,
        mut visit: impl FnMut(&Solution) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        if solutions == 0 {
            return Ok(());
        }
        let n = self.n as usize;
        let mut solution = Solution::new(Vec::new());
        while !self.cancel.is_cancelled() {
            let index = random.u64(..solutions as u64) as usize;
            solution.overwrite(&columns[index * n..][..n]);
            if visit(&solution).is_break() {
                return Ok(());
            }
        }
        Err(Error::cancelled())
    }
}
