//! Signals and time limits.

use std::{
    process::{Child, ExitStatus},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Context;
use queens::Cancel;
use signal_hook::{consts::SIGINT, low_level};

use crate::cli::{
    exit::Exit,
    output::streams::{is_writing, tell},
};

const POLL: Duration = Duration::from_millis(20);
/// How long a write may take, once a signal has come.
const PATIENCE: Duration = Duration::from_secs(1);

/// Gives a function that waits for a signal to stop, and gives its number.
///
/// The signals are blocked, here and so in every later thread, and taken from the queue. A handler would
/// not do: an OpenCL driver that is built on LLVM replaces it with its own.
#[cfg(unix)]
fn listen() -> std::io::Result<impl FnOnce() -> i32> {
    use nix::sys::signal::{SigSet, Signal};

    // A shell starts a background command with SIGINT ignored, and nohup does so with SIGHUP. Only Linux
    // tells without a call that is unsafe.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let stops = Signal::SIGINT | Signal::SIGTERM | Signal::SIGHUP | Signal::SIGUSR1;
    // That makes a file size limit an ordinary write error, as a full disk is.
    (stops | Signal::SIGXFSZ).thread_block()?;
    let is_heeded = move |signal: &Signal| ignored.unwrap_or(0) >> (*signal as i32 - 1) & 1 == 0;
    Ok(move || {
        std::iter::from_fn(|| SigSet::wait(&stops).ok()).find(is_heeded).map_or(0, |signal| signal as i32)
    })
}

#[cfg(not(unix))]
fn listen() -> std::io::Result<impl FnOnce() -> i32> {
    let raised = Arc::<AtomicBool>::default();
    signal_hook::flag::register(SIGINT, Arc::clone(&raised))?;
    Ok(move || {
        while !raised.load(Ordering::Relaxed) {
            thread::sleep(POLL);
        }
        SIGINT
    })
}

/// Returns once the thread has allocated. Its arena is first mapped at twice its size, which a count under a limit on
/// the address space would take for room that is gone.
fn start(work: impl FnOnce() + Send + 'static) -> anyhow::Result<()> {
    let (started, has_started) = mpsc::channel();
    thread::Builder::new()
        .spawn(move || started.send(()).map(|()| work()))
        .context("cannot start a thread")?;
    Ok(has_started.recv()?)
}

/// Turns signals into a stop: a graceful one for work that asks, and otherwise an immediate one.
#[derive(Clone, Default)]
pub struct Stop {
    interrupted: Arc<AtomicBool>,
    graceful: Arc<OnceLock<Cancel>>,
    /// The id of the process that does the work, if that is another.
    child: Arc<OnceLock<u32>>,
}

impl Stop {
    /// It must come before any other thread is started.
    pub fn watch() -> anyhow::Result<Stop> {
        let (stop, wait) = (Stop::default(), listen().context("cannot handle signals")?);
        let watcher = stop.clone();
        start(move || watcher.obey(wait())).map(|()| stop)
    }

    fn obey(&self, signal: i32) {
        self.interrupted.store(signal == SIGINT, Ordering::Relaxed);
        if let Some(&_child) = self.child.get() {
            // Elsewhere the one signal is Ctrl-C, which the console gives to both.
            #[cfg(unix)]
            let _ = nix::sys::signal::kill(
                nix::unistd::Pid::from_raw(_child as i32),
                nix::sys::signal::Signal::try_from(signal).ok(),
            );
            return;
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
        Exit::Incomplete.now();
    }

    /// Passes a signal on to the `child`. If Ctrl-C ends that, it ends this process too.
    pub fn wait_for(&self, mut child: Child) -> std::io::Result<ExitStatus> {
        self.child.get_or_init(|| child.id());
        let status = child.wait()?;
        #[cfg(unix)]
        self.interrupted.fetch_or(
            std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGINT),
            Ordering::Relaxed,
        );
        self.end_if_interrupted();
        Ok(status)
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
        start(wait)
    }

    /// After Ctrl-C, dies by SIGINT, so that a shell loop stops too.
    pub fn end_if_interrupted(&self) {
        if self.interrupted.load(Ordering::Relaxed) {
            // Process 1, as in a container, cannot die by its own signal, so it gives the status that a shell would.
            if std::process::id() != 1 {
                let _ = low_level::emulate_default_handler(SIGINT);
            }
            low_level::exit(128 + SIGINT);
        }
    }
}
