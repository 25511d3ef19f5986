//! Signals and time limits.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::Context;
use queens::Cancel;
use signal_hook::{consts, flag, low_level::emulate_default_handler};

use crate::{output::tell, status::Status};

/// Turns signals into a stop: a graceful one for work that asks, and otherwise an immediate one.
#[derive(Clone, Default)]
pub struct Stop {
    interrupted: Arc<AtomicBool>,
    terminated: Arc<AtomicBool>,
    graceful: Arc<OnceLock<Cancel>>,
}

impl Stop {
    pub fn watch() -> anyhow::Result<Stop> {
        let stop = Stop::default();
        let signals = [
            (consts::SIGINT, &stop.interrupted),
            (consts::SIGTERM, &stop.terminated),
            #[cfg(unix)]
            (consts::SIGUSR1, &stop.terminated),
            // Catching it makes a file size limit an ordinary write error, as a full disk is.
            #[cfg(unix)]
            (consts::SIGXFSZ, &Arc::default()),
        ];
        for (signal, raised) in signals {
            flag::register(signal, Arc::clone(raised)).context("cannot handle signals")?;
        }
        let watcher = stop.clone();
        thread::Builder::new().spawn(move || watcher.wait_for_signal()).context("cannot start a thread")?;
        Ok(stop)
    }

    fn wait_for_signal(&self) {
        while !self.interrupted.load(Ordering::Relaxed) && !self.terminated.load(Ordering::Relaxed) {
            thread::sleep(Duration::from_millis(20));
        }
        if let Some(cancel) = self.graceful.get() {
            return cancel.cancel();
        }
        self.end_if_interrupted();
        tell("incomplete: stopped by a signal");
        std::process::exit(Status::Incomplete as i32);
    }

    /// From now on a signal raises this flag, and the command must end by itself.
    pub fn graceful(&self) -> Cancel {
        self.graceful.get_or_init(Cancel::new).clone()
    }

    /// Raises the flag after `limit`.
    pub fn after(&self, limit: Duration) -> anyhow::Result<()> {
        let cancel = self.graceful();
        let wait = move || {
            thread::sleep(limit);
            cancel.cancel();
        };
        thread::Builder::new().spawn(wait).context("cannot start a thread")?;
        Ok(())
    }

    /// After Ctrl-C, dies by SIGINT, so that a shell loop stops too.
    pub fn end_if_interrupted(&self) {
        if self.interrupted.load(Ordering::Relaxed) {
            let _ = emulate_default_handler(consts::SIGINT);
        }
    }
}
