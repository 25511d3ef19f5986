//! What long work tells its caller as it goes.

use std::time::{Duration, Instant};

use crate::{Method, platform::pool::TICK};

/// News of work under way. It is delivered on the thread that started the work.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The request is accepted, and the work is about to begin.
    #[non_exhaustive]
    Started {
        /// The wall time by a model, good to a factor of a few.
        forecast: Duration,
        /// The method that does the work.
        method: Method,
    },
    /// Sent several times a second, and once at the end.
    #[non_exhaustive]
    Progress {
        /// The share done, from 0 to 1, weighted by cost. It includes earlier runs on a checkpoint.
        done: f64,
        /// The time left at this run's pace, once there is a pace.
        left: Option<Duration>,
    },
    /// Something that the user should hear of, such as a damaged line in a checkpoint.
    Warning(String),
    /// Another method would be much faster. It was not chosen, because a count with a checkpoint
    /// keeps the units that earlier releases gave it, so that their shards still merge.
    #[non_exhaustive]
    FasterMethod {
        /// That method.
        method: Method,
        /// How many times as fast it would be, by a model.
        factor: f64,
    },
}

/// Turns finished cost into [`Event::Progress`].
pub(super) struct Meter<'a> {
    observe: &'a mut dyn FnMut(Event),
    total: f64,
    earlier: f64,
    done: f64,
    began: Instant,
    told: Instant,
}

impl<'a> Meter<'a> {
    /// Of the `total` cost, `earlier` was done before this run.
    pub fn new(total: f64, earlier: f64, observe: &'a mut dyn FnMut(Event)) -> Self {
        Meter { observe, total, earlier, done: 0.0, began: Instant::now(), told: Instant::now() }
    }

    pub fn advance(&mut self, cost: f64) {
        self.reach(self.done + cost);
    }

    /// Notes that this run has done `done` of the cost in all.
    pub fn reach(&mut self, done: f64) {
        self.done = done;
        if self.told.elapsed() >= TICK {
            self.told = Instant::now();
            let to_do = (self.total - self.earlier - done).max(0.0);
            let left = Duration::try_from_secs_f64(self.began.elapsed().as_secs_f64() * to_do / done).ok();
            (self.observe)(Event::Progress { done: ((self.earlier + done) / self.total).min(1.0), left });
        }
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        warnings.into_iter().map(Event::Warning).for_each(&mut *self.observe);
    }

    pub fn finish(self) {
        (self.observe)(Event::Progress { done: 1.0, left: Some(Duration::ZERO) });
    }
}

/// A duration that saturates, since a forecast can be astronomical.
pub(super) fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}
