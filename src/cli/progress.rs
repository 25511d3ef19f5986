//! Shows the library's events on stderr.

use std::{
    io::IsTerminal,
    time::{Duration, Instant},
};

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use queens::Event;

use crate::cli::output::{
    streams::tell,
    words::{percent, span},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum When {
    Auto,
    Always,
    Never,
}

const BAR_STEPS: u64 = 1000;
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

/// The progress of one piece of work after another.
pub struct Progress {
    when: When,
    label: String,
    began: Instant,
    /// When, from the start, there is next something to show.
    next: Duration,
    bar: Option<ProgressBar>,
    /// From what forecast to warn, once, and what to add to the warning.
    pub long_work: Option<(Duration, String)>,
    /// The last share done that was heard of.
    pub done: f64,
}

impl Progress {
    pub fn new(when: When) -> Progress {
        Progress {
            when,
            label: String::new(),
            began: Instant::now(),
            next: Duration::ZERO,
            bar: None,
            long_work: Some((Duration::from_secs(12 * 3600), String::new())),
            done: 0.0,
        }
    }

    /// Runs `work` with an observer that shows its events, and clears the bar afterwards.
    pub fn watch<T>(&mut self, label: String, work: impl FnOnce(&mut dyn FnMut(Event)) -> T) -> T {
        self.begin(label);
        let result = work(&mut |event| self.observe(event));
        self.end();
        result
    }

    pub fn observe(&mut self, event: Event) {
        match event {
            Event::Started { forecast, .. } => self.warn_if_long(forecast),
            Event::Progress { done, left, .. } => self.show(done, left),
            Event::Warning(warning) => tell(format_args!("warning: {warning}")),
            _ => {}
        }
    }

    pub fn begin(&mut self, label: String) {
        self.end();
        (self.label, self.began, self.done) = (label, Instant::now(), 0.0);
        self.next = Duration::from_secs((self.when == When::Auto).into());
    }

    /// Shows progress of work that sends no events, and goes at an even pace.
    pub fn show_share(&mut self, done: f64) {
        self.show(
            done,
            Duration::try_from_secs_f64(self.began.elapsed().as_secs_f64() * (1.0 - done) / done).ok(),
        );
    }

    pub fn end(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    pub fn warn_if_long(&mut self, forecast: Duration) {
        if let Some((_, advice)) = self.long_work.take_if(|(from, _)| forecast > *from) {
            tell(format_args!(
                "warning: this would take roughly {}{advice}",
                span(forecast.as_secs_f64().round())
            ));
        }
    }

    fn show(&mut self, done: f64, left: Option<Duration>) {
        self.done = done;
        let elapsed = self.began.elapsed();
        if self.when == When::Never || elapsed < self.next {
            return;
        }
        let left =
            left.map_or_else(String::new, |left| format!(", about {} left", span(left.as_secs_f64().ceil())));
        let state = format!("{} after {}{left}", percent(done), span(elapsed.as_secs_f64().floor()));
        if std::io::stderr().is_terminal() {
            let bar = self.bar.get_or_insert_with(|| {
                let style =
                    ProgressStyle::with_template("{prefix} [{bar:25}] {wide_msg}").expect("a valid template");
                ProgressBar::new(BAR_STEPS)
                    .with_style(style.progress_chars("=> "))
                    .with_prefix(self.label.clone())
            });
            bar.set_message(state);
            bar.set_position((done * BAR_STEPS as f64) as u64);
        } else {
            tell(format_args!("{}: {state}", self.label));
            self.next = elapsed + elapsed.clamp(Duration::from_secs(5), LONGEST_SILENCE);
        }
    }
}
