//! Signals and time limits.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Context;
use queens::Cancel;
use signal_hook::{consts, flag, low_level};

use crate::{
    output::streams::{is_writing, tell},
    status::Status,
};

const POLL: Duration = Duration::from_millis(20);
/// How long a write may take, once a signal has come.
const PATIENCE: Duration = Duration::from_secs(1);

/// The signals that this process was started to ignore, as bits from signal 1. A shell does that to
/// SIGINT for a command in the background. Only Linux tells without a call that is unsafe.
fn ignored_signals() -> u128 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok())
        .unwrap_or(0)
}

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
        let ignored = ignored_signals();
        for (signal, raised) in signals.into_iter().filter(|(signal, _)| ignored >> (signal - 1) & 1 == 0) {
            flag::register(signal, Arc::clone(raised)).context("cannot handle signals")?;
        }
        let watcher = stop.clone();
        thread::Builder::new().spawn(move || watcher.wait_for_signal()).context("cannot start a thread")?;
        Ok(stop)
    }

    fn wait_for_signal(&self) {
        while !self.interrupted.load(Ordering::Relaxed) && !self.terminated.load(Ordering::Relaxed) {
            thread::sleep(POLL);
        }
        if let Some(cancel) = self.graceful.get() {
            cancel.cancel();
            // The command now ends by itself, unless a reader that does not read holds it up.
            let mut held_up = Instant::now();
            while held_up.elapsed() < PATIENCE {
                thread::sleep(POLL);
                held_up = if is_writing() { held_up } else { Instant::now() };
            }
        }
        self.end_if_interrupted();
        // Stderr may be held up too.
        let telling = thread::Builder::new().spawn(|| tell("incomplete: stopped by a signal"));
        let began = Instant::now();
        while telling.as_ref().is_ok_and(|telling| !telling.is_finished()) && began.elapsed() < PATIENCE {
            thread::sleep(POLL);
        }
        low_level::exit(Status::Incomplete as i32);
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
            // Process 1, as in a container, cannot die by its own signal, so it gives the status that a shell would.
            if std::process::id() != 1 {
                let _ = low_level::emulate_default_handler(consts::SIGINT);
            }
            low_level::exit(128 + consts::SIGINT);
        }
    }
}
