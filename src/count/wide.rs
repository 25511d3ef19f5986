//! Counts a position past N = 32, which has one method and no tables or checkpoints.

use std::time::{Duration, Instant};

use super::{Count, Event, Report, Scope, schedule::Schedule, work::Books};
use crate::{
    Board, Devices, Error, Kernel, MAX_N, Method, Variant,
    checkpoint::Tally,
    method::{backend::Backend, backtrack::wide::WideSearch},
    search::wide::WideBoard,
    time_span::span,
};

impl Count {
    pub(super) fn wide_position(&self) -> Option<&Board> {
        self.position.as_ref().filter(|board| board.is_wide() && board.n() == self.n)
    }

    fn wide_search(&self, board: &Board) -> Result<WideSearch, Error> {
        let lacking = [
            (![Method::Auto, Method::Backtrack].contains(&self.method), "by backtracking only"),
            (self.board()?.variant() != Variant::Plain, "in the plain variant only"),
            (self.devices != Devices::Cpu, "on the CPU only"),
            (
                self.branch_table().is_some() || self.squares || self.row_set.is_some(),
                "as one total, with no split or table",
            ),
            (self.checkpoint.is_some() || self.shard.is_some(), "with no checkpoint or shards"),
        ];
        match lacking.into_iter().find(|&(is_asked, _)| is_asked) {
            Some((_, how)) => Err(Error::invalid(format!("past N = {MAX_N} a position is counted {how}"))),
            None => Ok(WideSearch::new(WideBoard::of(board)?)),
        }
    }

    pub(super) fn forecast_wide(&self, board: &Board) -> Result<Duration, Error> {
        let backend = self.wide_search(board)?;
        let schedule =
            Schedule { backend: &backend, batches: backend.batches(&backend.units()), began: Instant::now() };
        Ok(schedule.forecast(self.resources_for_any_size()?.threads))
    }

    pub(super) fn run_wide(&self, board: &Board, observe: &mut dyn FnMut(Event)) -> Result<Report, Error> {
        const SOON: f64 = 60.0;
        let (began, own_cpu) = (Instant::now(), cpu_time::ThreadTime::now());
        let (backend, allowed) = (self.wide_search(board)?, self.resources_for_any_size()?);
        let threads = allowed.clone().on_this_machine(backend.memory() + (8 << 20))?.threads;
        let units = backend.units();
        let schedule = Schedule { backend: &backend, batches: backend.batches(&units), began };
        observe(Event::Started { forecast: schedule.forecast(threads), method: Method::Backtrack });
        let seconds = schedule.cost() / backend.cores(threads);
        if seconds > SOON {
            observe(Event::Warning(format!(
                "this would take roughly {}, and nothing is saved if it is stopped: past N = {MAX_N} solutions are \
                 counted one by one, which suits only crowded positions",
                span(seconds.round())
            )));
        }
        let mut books = Books::blank(units.len());
        let shift = self.work(schedule, threads, &mut books, observe)?;
        let mut sum = Tally { subtotal: 0, cpu: own_cpu.elapsed() };
        books.tallies.into_iter().for_each(|tally| sum += tally);
        let route = (Method::Backtrack, Kernel::Portable, allowed.threads);
        Ok(Report::of_sum(self.n, Scope::Position, route, sum, began.elapsed(), shift))
    }
}
