//! Counts a position past N = 32, which has one method and no tables or checkpoints.

use std::time::{Duration, Instant};

use super::{
    Count, Event, Report, Scope,
    progress::Meter,
    schedule::{Schedule, Step},
};
use crate::{
    Board, Devices, Error, Kernel, MAX_N, Method, Variant,
    checkpoint::Tally,
    method::{backend::Backend, backtrack::wide::WideSearch},
    search::wide::WideBoard,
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
        let schedule = Schedule { backend: &backend, batches: backend.batches(&backend.units()), began };
        observe(Event::Started { forecast: schedule.forecast(threads), method: Method::Backtrack });
        let seconds = schedule.cost() / backend.cores(threads);
        if seconds > SOON {
            observe(Event::Warning(format!(
                "this would take roughly {}, and nothing is saved if it is stopped: past N = {MAX_N} solutions are \
                 counted one by one, which suits only crowded positions",
                roughly(seconds)
            )));
        }
        let threads_started = schedule.workers(threads);
        let mut meter = Meter::new(schedule.cost(), 0.0, observe);
        let (mut sum, mut worker_time) = (Tally::default(), vec![Duration::ZERO; threads_started]);
        schedule.run(self.pool(threads_started), &mut meter, |Step { span, finished }| {
            span.into_iter().for_each(|span| worker_time[span.worker] += span.duration());
            finished.into_iter().for_each(|(_, tally)| sum += tally);
            Ok(Vec::new())
        })?;
        meter.finish();
        Ok(Report {
            n: self.n,
            scope: Scope::Position,
            solutions: sum.subtotal,
            method: Method::Backtrack,
            kernel: Kernel::Portable,
            threads: allowed.threads,
            wall: began.elapsed(),
            cpu: sum.cpu + own_cpu.elapsed(),
            resumed: false,
            branches: None,
            worker_time,
            threads_started,
            squares: None,
            devices: Vec::new(),
            variant: Variant::Plain,
            spans: Vec::new(),
        })
    }
}

fn roughly(seconds: f64) -> String {
    let (hours, years) = (seconds / 3600.0, seconds / 31_557_600.0);
    match () {
        () if hours < 2.0 => format!("{:.0} min", seconds / 60.0),
        () if hours < 100.0 => format!("{hours:.0} hours"),
        () if years < 2.0 => format!("{:.0} days", hours / 24.0),
        () if years < 1e4 => format!("{years:.0} years"),
        () => format!("{years:.0e} years"),
    }
}
