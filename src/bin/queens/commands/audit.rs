//! `queens audit`.

use std::{io, path::PathBuf};

use clap::Args;
use queens::{Audit, Checkpoints, Devices, Event, Kernel, Method, Route};
use serde::Serialize;

use crate::{
    args::{self, Maybe, OnDevices, Reporting, Threads, Watching, choice},
    devices::DeviceFields,
    output::{
        Block, Decimal, Report, Rows,
        streams::tell,
        words::{agreement, date, outcome, span},
    },
    status::Status,
    stop::Stop,
};

/// Recount some units of checkpoints by another route, and compare
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  queens audit shards/*.ckpt --sample 8
  queens audit all.ckpt --sample 100 --kernel portable --seed 7
  queens audit all.ckpt --sample 100 --device gpu

The status is 1 if anything differs.")]
pub struct Command {
    /// Checkpoints of one count, finished or not
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How many units to recount
    #[arg(long, value_name = "K", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..))]
    sample: u32,
    /// Draw the sample with this seed [default: a random one, which is reported]
    #[arg(long)]
    seed: Option<u64>,
    /// Recount with this kernel instead of a scalar search: much faster, but it shares the method's code
    #[arg(long, ignore_case = true, value_parser = choice(Kernel::ALL, Kernel::name))]
    kernel: Option<Kernel>,
    /// Use the scalar search even if it would take over an hour
    #[arg(long, conflicts_with = "kernel")]
    scalar: bool,
    #[command(flatten)]
    on: OnDevices,
    /// Cap the memory of a recount by a kernel or a device, as in 512M
    #[arg(long, value_name = "BYTES", value_parser = args::bytes)]
    memory: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    watching: Watching,
}

impl Command {
    pub fn run(&self, stop: &Stop) -> anyhow::Result<Status> {
        let checkpoints = super::merge::read(&self.files)?;
        if checkpoints.units_done() == 0 && checkpoints.units() > 0 {
            tell("incomplete: no unit is finished yet, so there is nothing to audit");
            return Ok(Status::Incomplete);
        }
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let route = self.kernel.map_or(if self.scalar { Route::Scalar } else { Route::Auto }, Route::Kernel);
        let audit = Audit::new(self.sample as usize).seed(seed).route(route).cancel(stop.graceful());
        let audit = audit.maybe(self.threads.threads, Audit::threads).maybe(self.memory, Audit::memory);
        let audit = match &self.on.devices {
            Devices::Cpu => audit,
            _ if route != Route::Auto => {
                anyhow::bail!("--device is a route of its own; leave out --kernel and --scalar")
            }
            devices => audit.devices(devices.clone()),
        };
        let report = self.watching.start(self.reporting.quiet).watch("Audit".to_owned(), |observe| {
            audit.run(&checkpoints, |event| {
                if let (Event::Started { forecast, .. }, false) = (&event, self.reporting.quiet) {
                    let units = checkpoints.units_done().min(self.sample as usize);
                    tell(format_args!(
                        "recounting {units} of {} units will take roughly {}",
                        checkpoints.units_done(),
                        span(forecast.as_secs_f64().ceil())
                    ));
                }
                observe(event);
            })
        });
        let report = report.map_err(|error| match (route, error.kind()) {
            (Route::Auto, queens::ErrorKind::Unsupported) if self.on.devices == Devices::Cpu => {
                anyhow::anyhow!("{error} (--sample, --scalar, --kernel portable)")
            }
            _ => error.into(),
        })?;

        self.reporting.print(&AuditReport::new(&report, &checkpoints, seed), outcome(report.passed()));
        for wrong in report.recounts.iter().filter(|recount| recount.recorded != recount.recounted) {
            let origin = wrong.run.as_ref().map_or_else(
                || "no list of runs says where it was counted".to_owned(),
                |run| {
                    format!(
                        "it was counted on {} by {}, with queens {}, in a run of {}",
                        run.host,
                        run.counter,
                        run.version,
                        date(run.started)
                    )
                },
            );
            let (path, line) = (wrong.path.display(), wrong.line);
            tell(format_args!(
                "error: {path}, line {line}: unit {} is recorded as {}, but recounts as {}; {origin}",
                wrong.unit, wrong.recorded, wrong.recounted
            ));
        }
        if report.symmetry.is_some_and(|check| !check.holds) {
            tell("error: the total fails the multiple-of-8 identity, so some subtotal is wrong");
        }
        Ok(Status::of_check(report.passed()))
    }
}

#[derive(Serialize)]
struct AuditReport {
    n: u32,
    method: &'static str,
    route: String,
    seed: Decimal,
    identity_holds: Option<bool>,
    passed: bool,
    results: Vec<Recounted>,
    #[serde(flatten)]
    devices: DeviceFields,
    variant: queens::Variant,
    /// Whether the identity's symmetric counts were recounted, or else are the published ones.
    #[serde(skip)]
    counted_symmetric: bool,
}

#[derive(Serialize)]
struct Recounted {
    n: u32,
    unit: usize,
    recorded: Decimal,
    recounted: Decimal,
    agrees: bool,
    /// Where it was counted, if that is known.
    host: Option<String>,
}

impl AuditReport {
    fn new(report: &queens::AuditReport, checkpoints: &Checkpoints, seed: u64) -> AuditReport {
        let (n, method) = (checkpoints.board().n(), checkpoints.method());
        let recounted = |&queens::Recount { unit, recorded, recounted, ref run, .. }: &_| Recounted {
            n,
            unit,
            recorded: Decimal(recorded),
            recounted: Decimal(recounted),
            agrees: recorded == recounted,
            host: run.as_ref().map(|run| run.host.clone()),
        };
        let devices = DeviceFields::new(&report.devices);
        AuditReport {
            n,
            method: method.name(),
            route: match (report.route, method) {
                (Route::Kernel(kernel), _) => format!("the {method} method on the {kernel} kernel"),
                (Route::Devices, _) => format!("the {method} method on {}", devices.device),
                (_, Method::Parity) => "a scalar search of each colour".to_owned(),
                _ => "a scalar row-by-row search".to_owned(),
            },
            seed: Decimal(seed.into()),
            identity_holds: report.symmetry.map(|check| check.holds),
            passed: report.passed(),
            results: report.recounts.iter().map(recounted).collect(),
            devices,
            variant: checkpoints.board().variant(),
            counted_symmetric: report.symmetry.is_some_and(|check| check.counted),
        }
    }
}

impl Report for AuditReport {
    fn blocks(&self) -> impl IntoIterator<Item = Block> {
        let cells = |Recounted { unit, recorded, recounted, agrees, .. }: &Recounted| {
            vec![unit.to_string(), recorded.to_string(), recounted.to_string(), agreement(*agrees).to_owned()]
        };
        let origin = if self.counted_symmetric { "recounted" } else { "published" };
        let identity = self.identity_holds.map_or_else(
            || "not checked: it needs a complete count of an empty board, and not of a torus".to_owned(),
            |holds| format!("{}, with the {origin} symmetric counts", outcome(holds)),
        );
        let facts = vec![
            ("N", self.n.to_string()),
            ("route", self.route.clone()),
            ("seed", self.seed.to_string()),
            ("multiple of 8", identity),
            ("audit", outcome(self.passed).to_owned()),
        ];
        [
            Block::table(&["unit", "recorded", "recounted", "result"], self.results.iter().map(cells)),
            Block::Gap,
            Block::Facts(facts),
        ]
        .into_iter()
        .chain(self.devices.sentences(None).map(Block::Line))
    }

    fn rows(&self, rows: &mut impl Rows) -> io::Result<()> {
        rows.add(&self.results)
    }
}
