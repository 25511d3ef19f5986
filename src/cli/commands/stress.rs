//! `queens stress`.

use std::{path::PathBuf, time::Duration};

use clap::Args;
use queens::{
    Kernel, Method,
    stress::{CpuFindings, Fault, Findings, Load, Stress},
};

use crate::cli::{
    args::{self, Reporting, Watching, choice},
    exit::Exit,
    output::{
        Block, Format, Printout, csv,
        files::{Folder, Protection},
        json,
        streams::tell,
        words::{outcome, percent, printable, span},
    },
    plot,
    stop::Stop,
};

const FILES: [&str; 3] = ["stress.csv", "stress.json", "stress.svg"];

/// Look for a bad core, by repeating checked counts on every CPU
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens stress
  queens stress --time-limit 8h --output-dir burn-in
  queens stress --cpus 3 --method parity --kernel avx2

The status is 1 if any result is wrong. A CPU that is slow is named, and does not change the status.")]
pub struct StressCommand {
    /// How long to run, as in 30s or 8h
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = args::duration)]
    time_limit: Duration,
    /// The CPUs to test, as in 0,4-7 [default: all that this process may use]
    #[arg(long, value_name = "LIST", value_parser = cpus)]
    cpus: Option<CpuList>,
    /// Of backtrack, parity and shapes [default: backtrack,parity]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, hide_possible_values = true)]
    #[arg(value_parser = choice::<Method>())]
    method: Vec<Method>,
    /// The instruction sets [default: all that this CPU has]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = choice::<Kernel>())]
    kernel: Vec<Kernel>,
    /// Write the report to this folder as CSV and JSON, with a plot of speed against time
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Replace earlier results in that folder
    #[arg(long, requires = "output_dir")]
    overwrite: bool,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    watching: Watching,
}

/// Under another name, clap takes it for one value.
type CpuList = Vec<usize>;

fn cpus(text: &str) -> Result<CpuList, String> {
    let cpu = |text: &str| args::whole_number(text, "a CPU", 0..=u16::MAX.into()).map(|cpu| cpu as usize);
    let ranges: Result<Vec<_>, _> =
        text.split(',').map(|item| args::inclusive_range(&item.replace('-', ".."), cpu)).collect();
    Ok(ranges?.into_iter().flatten().collect())
}

impl StressCommand {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Exit> {
        let protection = Protection { overwrite: self.overwrite, inputs: Vec::new() };
        let folder =
            self.output_dir.as_deref().map(|path| protection.claim_folder(path, &FILES)).transpose()?;
        let stress = Stress {
            methods: self.method.clone(),
            kernels: self.kernel.clone(),
            cpus: self.cpus.clone().unwrap_or_default(),
            time_limit: self.time_limit,
            cancel: stop.graceful(),
        };
        let mut progress = self.watching.start(self.reporting.quiet);
        progress.begin("Stress".to_owned());
        let found = stress.run(|done, fault| match fault {
            Some(fault) => tell(format_args!("error: {}", describe(fault))),
            None => progress.show_share(done),
        });
        progress.end();
        let found = found?;
        let saved = folder.map_or(Ok(()), |folder| save(&folder, &found));
        // The table says this itself, and so does the JSON.
        if self.reporting.quiet || self.reporting.format == Format::Csv {
            for sentence in &found.not_tested {
                tell(format_args!("note: {sentence}"));
            }
        }
        let has_failed = !found.faults.is_empty();
        self.reporting.print(&found, outcome(has_failed, found.finished));
        let exit = Exit::of_checks(has_failed, saved.err())?;
        if exit == Exit::Done && !found.finished {
            tell(if stress.cancel.is_cancelled() {
                "incomplete: stopped before the time limit"
            } else if found.results.iter().any(|row| row.rounds == 0) {
                "incomplete: some CPU finished no round in that time"
            } else {
                "incomplete: this system does not list all its CPUs, so not all could be tested"
            });
            return Ok(Exit::Incomplete);
        }
        Ok(exit)
    }
}

fn describe(Fault { cpu, load: Load { method, kernel, .. }, seconds, problem, .. }: &Fault) -> String {
    let (who, only) = cpu.map_or(("a worker".to_owned(), String::new()), |cpu| {
        (format!("CPU {cpu}"), format!(" --cpus {cpu}"))
    });
    format!(
        "{who} went wrong by {method} on {kernel} after {}: {problem}; to repeat it: queens stress{only} --method {method} --kernel {kernel}",
        span(seconds.round())
    )
}

fn save(folder: &Folder, found: &Findings) -> anyhow::Result<()> {
    let [mut sheet, mut data] = [const { Vec::new() }; 2];
    csv::write(found, &mut sheet)?;
    json::write(found, &mut data)?;
    // No fault in a plot may lose the figures.
    let plot = plot::stress::draw(found);
    let page = plot.as_ref().ok().cloned().flatten().map(String::into_bytes);
    folder.save(FILES.into_iter().zip([Some(sheet), Some(data), page]))?;
    plot.map(drop)
}

fn verdict(row: &CpuFindings) -> String {
    let signs = [
        (row.errors > 0, "WRONG"),
        (row.is_slow, "slow"),
        (row.slows_down, "slows down"),
        (row.is_shared, "shared with other work"),
        (row.rounds == 0, "untested"),
    ];
    let signs = Vec::from_iter(signs.into_iter().filter_map(|(holds, sign)| holds.then_some(sign)));
    if signs.is_empty() { "ok".to_owned() } else { signs.join(", ") }
}

impl Printout for Findings {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let cells = |row: &CpuFindings| {
            let figures = [
                ("CPU", row.cpu.map(|cpu| cpu.to_string())),
                ("core", row.core.map(|core| core.to_string())),
                ("package", row.package.map(|package| package.to_string())),
                ("rounds", Some(row.rounds.to_string())),
                ("errors", Some(row.errors.to_string())),
                ("speed", row.speed.map(percent)),
                ("end/start", row.end_over_start.map(percent)),
                ("verdict", Some(verdict(row))),
            ];
            figures.map(|(name, figure)| (name, figure.unwrap_or("-".to_owned()))).into()
        };
        let (rounds, errors) = self
            .results
            .iter()
            .fold((0, 0), |(rounds, errors), row| (rounds + row.rounds, errors + row.errors));
        let summary = format!(
            "{}: {errors} of {rounds} rounds were wrong, in {} on {}. Speed is against the median CPU.",
            outcome(errors > 0, self.finished),
            span(self.seconds.round()),
            printable(&self.machine.cpu)
        );
        let faults = self.faults.iter().map(|fault| Block::Line(describe(fault)));
        [Block::headed(self.results.iter().map(cells)), Block::Gap, Block::Line(summary)]
            .into_iter()
            .chain(self.not_tested.iter().cloned().map(Block::Line))
            .chain(faults)
    }
}
