//! The reports as data, in the fields that docs/reports.md lists.
//!
//! Counts are decimal strings, since they pass 2^53. With serde_json's `preserve_order`, which the program
//! turns on, the order here is that of the CSV columns, so a new field goes last.

use std::time::Duration;

use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::{
    AuditReport, Branch, Checkpoints, Comparison, Device, DeviceTime, Estimate, Goal, Kernel, Merge, Report,
    Run, Scope, Shard, ShardStatus, Status, Turn, Verification,
};

macro_rules! serialize_by {
    ($($type:ty => $fields:ident),+) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $fields(self).serialize(serializer)
            }
        }
    )+};
}

serialize_by!(
    Report => report, Estimate => estimate, Merge<'_> => merge, AuditReport<'_> => audit,
    Verification => verification, ShardStatus => shard
);

/// The fields of several objects in one.
fn joined<const PARTS: usize>(parts: [Value; PARTS]) -> Value {
    let fields = |part| if let Value::Object(fields) = part { fields } else { Default::default() };
    parts.into_iter().flat_map(fields).collect()
}

fn decimal(count: impl Into<Option<u128>>) -> Option<String> {
    count.into().map(|count| count.to_string())
}

fn hours(time: Duration) -> f64 {
    time.as_secs_f64() / 3600.0
}

fn share(part: u128, total: u128) -> f64 {
    part as f64 / total.max(1) as f64
}

fn report(report: &Report) -> Value {
    let (n, variant, wall_seconds) = (report.n, report.variant, report.wall.as_secs_f64());
    let (rowset, shard) = match report.scope {
        Scope::RowSet(rows) => (Some(format!("{rows:#x}")), None),
        Scope::Shard(shard) => (None, Some(shard.to_string())),
        _ => (None, None),
    };
    let solutions = json!({ "n": n, "solutions": decimal(report.solutions).filter(|_| shard.is_none()) });
    let how = json!({ "method": report.method, "kernel": report.kernel, "threads": report.threads, "scheme": report.scheme });
    match report.goal {
        Goal::Symmetric | Goal::Turn(_) => joined([
            json!({ "n": n }),
            turns(report),
            json!({ "wall_seconds": wall_seconds }),
            table(Some(report)),
            json!({ "variant": variant }),
            how,
            json!({ "cpu_seconds": report.cpu.as_secs_f64(), "subtotal": shard.as_ref().and(decimal(report.solutions)), "shard": shard }),
        ]),
        Goal::Levels => {
            let nodes = json!({ "nodes": decimal(report.levels.iter().flatten().sum::<u128>()) });
            joined([solutions, nodes, breakdown(report), total(Some(report)), table(Some(report)), how])
        }
        _ => {
            let run = json!({
                "method": report.method,
                "kernel": Some(report.kernel).filter(|&kernel| kernel != Kernel::Auto),
                "threads": report.threads,
                "wall_seconds": wall_seconds,
                "cpu_seconds": report.cpu.as_secs_f64(),
                "solutions_per_second": (wall_seconds > 0.0).then(|| (report.solutions as f64 / wall_seconds).round()),
                "resumed": report.resumed,
                "scope": <&str>::from(report.scope),
                "rowset": rowset,
                "subtotal": shard.as_ref().and(decimal(report.solutions)),
                "shard": shard,
            });
            let started = json!({ "threads_started": report.threads_started });
            let mut devices = device_times(&report.devices);
            if report.was_complete && report.kernel == Kernel::Auto {
                devices["device"] = report.runs.last().map(|run| run.counter.clone()).into();
            }
            let last = json!({ "variant": variant, "scheme": report.scheme, "was_complete": report.was_complete, "runs": Vec::from_iter(report.runs.iter().map(|one| run_fields(Some(one)))) });
            joined([
                solutions,
                run,
                total(Some(report)),
                breakdown(report),
                started,
                table(Some(report)),
                devices,
                last,
                position_size(report.given_queens, report.blocked_squares),
            ])
        }
    }
}

fn position_size(given_queens: usize, blocked_squares: usize) -> Value {
    json!({ "given_queens": given_queens, "blocked_squares": blocked_squares })
}

fn turns(report: &Report) -> Value {
    let [half, quarter] = [Turn::Half, Turn::Quarter].map(|turn| decimal(report.unchanged_by(turn)));
    json!({ "half_turn": half, "quarter_turn": quarter })
}

/// The comparison of a total, and its classes if it has them.
fn total(report: Option<&Report>) -> Value {
    let compared = report.and_then(Report::total_comparison);
    let fields = json!({
        "published": compared.as_ref().and_then(|total| decimal(total.published[0])),
        "published_source": compared.as_ref().map(|total| &total.source),
        "agrees": compared.as_ref().and(report).map(|report| report.differences().is_empty()),
    });
    let classes =
        report.and_then(|report| Some(joined([json!({ "unique": decimal(report.unique?) }), turns(report)])));
    joined([fields, classes.into()])
}

fn table(report: Option<&Report>) -> Value {
    let compared = Comparison::join(report.into_iter().flat_map(Report::table_comparisons));
    json!({ "table_source": compared.as_ref().map(|table| &table.source), "table_agrees": compared.as_ref().map(Comparison::agrees) })
}

/// The list of branches, squares or levels, if there is one.
fn breakdown(Report { n, goal, solutions: total, branches, squares, levels, .. }: &Report) -> Value {
    let branch = |Branch { columns, solutions, cpu, mirrored }: &Branch| {
        let column = |row: usize| columns.get(row).map(|column| column + 1);
        let second = (*goal == Goal::Branches(crate::Split::TwoRows)).then(|| json!({ "col2": column(1) }));
        let figures = json!({ "solutions": decimal(*solutions), "share": share(*solutions, *total), "seconds": cpu.as_secs_f64(), "mirrored": mirrored });
        joined([json!({ "n": n, "col1": column(0) }), second.into(), figures])
    };
    let square = |row: u32, (col, &count): (u32, &u128)| json!({ "n": n, "row": row, "col": col, "solutions": decimal(count), "share": share(count, *total) });
    let level = |(level, &nodes): (usize, &u128)| json!({ "n": n, "level": level, "nodes": decimal(nodes) });
    match (branches, squares, levels) {
        (Some(branches), ..) => json!({ "branches": Value::from_iter(branches.iter().map(branch)) }),
        (_, Some(squares), _) => {
            let squares = (1..)
                .zip(squares.rows())
                .flat_map(|(row, counts)| (1..).zip(counts).map(move |at| square(row, at)));
            json!({ "squares": Value::from_iter(squares) })
        }
        (.., Some(levels)) => json!({ "levels": Value::from_iter(levels.iter().enumerate().map(level)) }),
        _ => Value::Null,
    }
}

fn device_times(times: &[DeviceTime]) -> Value {
    json!({ "device": Device::names(times.iter().map(|time| &time.device)), "device_busy_seconds": DeviceTime::seconds(times) })
}

fn run_fields(run: Option<&Run>) -> Value {
    json!({
        "host": run.map(|run| &run.host),
        "version": run.map(|run| &run.version),
        "counter": run.map(|run| &run.counter),
        "started": run.map(|run| humantime::format_rfc3339_seconds(run.started).to_string()),
    })
}

fn estimate(estimate: &Estimate) -> Value {
    let if_devices = |seconds| (!estimate.devices.is_empty()).then_some(seconds);
    json!({
        "n": estimate.n,
        "core_seconds": estimate.core_seconds,
        "core_seconds_low": estimate.core_seconds_low,
        "core_seconds_high": estimate.core_seconds_high,
        "threads": estimate.threads,
        "wall_seconds": estimate.wall_seconds,
        "memory_bytes": estimate.memory,
        "method": estimate.method,
        "kernel": estimate.kernel,
        "samples": estimate.samples,
        "device": Device::names(&estimate.devices),
        "device_seconds": if_devices(estimate.device_seconds),
        "device_seconds_low": if_devices(estimate.device_seconds_low),
        "device_seconds_high": if_devices(estimate.device_seconds_high),
        "shards": estimate.largest_shard.map(Shard::of),
        "variant": estimate.variant,
        "unit_seconds": estimate.unit_seconds,
        "scheme": estimate.scheme,
    })
}

fn merge(Merge { checkpoints, report, evidence }: &Merge) -> Value {
    let state = json!({
        "n": checkpoints.board().n(),
        "solutions": decimal(report.as_ref().map(|report| report.solutions)),
        "method": checkpoints.method(),
        "scope": if checkpoints.turn().is_some() { "symmetric" } else if checkpoints.board().is_empty() { "board" } else { "position" },
        "complete": report.is_some(),
        "share_done": checkpoints.share_done(),
        "units_done": checkpoints.units_done(),
        "units": checkpoints.units(),
        "cpu_seconds": checkpoints.cpu().as_secs_f64(),
    });
    let last = json!({ "variant": checkpoints.board().variant(), "share_counted_twice": evidence.counted_twice, "share_counted_apart": evidence.counted_apart, "turn": checkpoints.turn() });
    let position = position_size(checkpoints.board().queens().len(), checkpoints.board().blocked().len());
    let row = joined([state, total(report.as_ref()), table(report.as_ref()), last, position]);
    let unfinished = Value::from_iter(checkpoints.unfinished_shards().iter().map(Shard::to_string));
    joined([
        json!({ "results": [row], "unfinished_shards": unfinished }),
        report.as_ref().map(breakdown).into(),
    ])
}

/// What checkpoints are of.
fn subject(checkpoints: &Checkpoints) -> Value {
    let board = checkpoints.board();
    let [queens, blocked] = [board.queens(), board.blocked()].map(|squares| board.names(squares));
    json!({ "n": board.n(), "method": checkpoints.method(), "variant": board.variant(), "queens": queens, "blocked": blocked, "turn": checkpoints.turn() })
}

fn audit(audit: &AuditReport) -> Value {
    let results = audit.recounts.iter().map(|recount| {
        let run = recount.recorded.run.as_ref();
        json!({
            "n": audit.checkpoints.board().n(),
            "unit": recount.unit,
            "recorded": decimal(recount.recorded.subtotal),
            "recounted": decimal(recount.recounted),
            "agrees": recount.agrees(),
            "host": run.map(|run| &run.host),
            "counter": run.map(|run| &run.counter),
        })
    });
    let found = json!({
        "route": audit.route,
        "seed": audit.seed.to_string(),
        "identity_holds": audit.symmetry.map(|check| check.holds),
        "differences": audit.differences,
        "finished": audit.interruption.is_none(),
        "passed": audit.passed(),
        "results": Value::from_iter(results),
    });
    joined([subject(audit.checkpoints), device_times(&audit.devices), found])
}

fn verification(verification: &Verification) -> Value {
    let results = verification.results.iter().map(|(trial, comparison)| {
        let [counted, published] = comparison.texts();
        json!({
            "check": trial.check(),
            "n": comparison.n,
            "method": trial.method,
            "kernel": trial.kernel,
            "counted": counted,
            "published": published,
            "published_source": comparison.source,
            "agrees": comparison.agrees(),
            "device": Device::names(&trial.device),
        })
    });
    let skipped = verification.skipped.iter().map(|(trial, sizes, reason)| {
        json!({ "check": trial.check(), "method": trial.method, "kernel": trial.counter(), "sizes": sizes, "reason": reason })
    });
    json!({
        "passed": verification.passed(),
        "finished": verification.interruption.is_none(),
        "results": Value::from_iter(results),
        "skipped": Value::from_iter(skipped),
        "skipped_kernels": Vec::from_iter(Kernel::VARIANTS.iter().filter(|kernel| kernel.resolve().is_err())),
    })
}

fn shard(shard: &ShardStatus) -> Value {
    let state = json!({
        "n": shard.n,
        "shard": shard.shard.to_string(),
        "state": shard.state.to_string(),
        "share_done": shard.share_done,
        "core_hours": hours(shard.cpu),
        "core_hours_left": shard.cpu_left.map(hours),
        "last_record_age_seconds": shard.last_record.map(|time| time.elapsed().unwrap_or_default().as_secs_f64()),
    });
    let runs =
        shard.runs.iter().map(|(run, units)| joined([run_fields(Some(run)), json!({ "units": units })]));
    joined([
        state,
        run_fields(shard.runs.last().map(|(run, _)| run)),
        json!({ "runs": Value::from_iter(runs), "units_skipped": shard.skipped }),
    ])
}

/// There may be a million shards, so their rows are made as they are written.
impl Serialize for Status<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Shards<'a>(&'a Status<'a>);
        impl Serialize for Shards<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_seq(self.0.shards())
            }
        }
        let whole = json!({
            "complete": self.checkpoints.solutions().is_some(),
            "share_done": self.checkpoints.share_done(),
            "core_hours": hours(self.checkpoints.cpu()),
            "core_hours_left": self.cpu_left.map(hours),
            "seconds_left": self.time_left.map(|left| left.as_secs_f64()),
            "conflicting_units": Value::from_iter(self.checkpoints.conflicts().iter().map(|conflict| conflict.unit)),
        });
        let (mut map, fields) = (serializer.serialize_map(None)?, joined([subject(self.checkpoints), whole]));
        fields
            .as_object()
            .into_iter()
            .flatten()
            .try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        map.serialize_entry("results", &Shards(self))?;
        map.end()
    }
}
