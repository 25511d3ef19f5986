//! The fields of the reports that are made from checkpoints: a merge, an audit and a status.

use std::time::Duration;

use queens_engine::units::Shard;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{
    breakdown::breakdown_field,
    count::{approximation_fields, table_check_fields, total_check_fields, unique_fields},
    decimal, device_fields, joined, origin_fields, position_fields, run_fields,
};
use crate::{
    campaign::{AuditReport, Checkpoints, CrossMerge, Merge, PartTotals, ShardStatus, Status},
    checkpoint::Run,
};

impl Serialize for Merge<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        merge_fields(self).serialize(serializer)
    }
}

fn merge_fields(merge: &Merge) -> Value {
    let unfinished = Value::from_iter(merge.checkpoints.unfinished_shards().iter().map(Shard::to_string));
    joined([
        json!({ "results": [merge_row(merge)], "unfinished_shards": unfinished }),
        merge.report.as_ref().map_or(Value::Null, breakdown_field),
    ])
}

fn merge_row(Merge { checkpoints, report, evidence }: &Merge) -> Value {
    let board = checkpoints.board();
    let report = report.as_ref();
    let scope = match checkpoints.turn() {
        Some(_) => "symmetric",
        None if board.is_empty() => "board",
        None => "position",
    };
    joined([
        json!({
            "n": board.n(),
            "solutions": decimal(report.map(|report| report.solutions)),
            "method": checkpoints.method(),
            "scope": scope,
            "complete": report.is_some(),
            "share_done": checkpoints.share_done(),
            "units_done": checkpoints.units_done(),
            "units": checkpoints.units(),
            "cpu_seconds": checkpoints.cpu().as_secs_f64(),
        }),
        total_check_fields(report),
        report.map_or(Value::Null, unique_fields),
        table_check_fields(report),
        json!({
            "variant": board.variant(),
            "share_counted_twice": evidence.counted_twice,
            "share_counted_apart": evidence.counted_apart,
            "turn": checkpoints.turn(),
        }),
        position_fields(board.queens().len(), board.blocked().len()),
        approximation_fields(report),
        json!({ "digest": checkpoints.digest() }),
    ])
}

impl Serialize for CrossMerge<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let part_row = |part: &PartTotals| {
            let totals = Value::from_iter(part.totals.iter().map(|&total| decimal(total)));
            json!({ "k": part.k, "totals": totals, "agrees": part.agrees() })
        };
        let fields = json!({
            "results": Value::from_iter(self.merges.iter().map(merge_row)),
            "totals_agree": self.totals_agree(),
            "parts": Value::from_iter(self.parts.iter().map(part_row)),
        });
        fields.serialize(serializer)
    }
}

/// Returns the fields that say what the `checkpoints` are a count of.
fn subject_fields(checkpoints: &Checkpoints) -> Value {
    let board = checkpoints.board();
    json!({
        "n": board.n(),
        "method": checkpoints.method(),
        "variant": board.variant(),
        "queens": board.names(board.queens()),
        "blocked": board.names(board.blocked()),
        "turn": checkpoints.turn(),
    })
}

impl Serialize for AuditReport<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        audit_fields(self).serialize(serializer)
    }
}

fn audit_fields(audit: &AuditReport) -> Value {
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
        "identity_holds": audit.identity_holds,
        "differences": audit.differences,
        "finished": audit.interruption.is_none(),
        "passed": audit.passed(),
        "results": Value::from_iter(results),
    });
    let checkpoints = audit.checkpoints;
    let coverage = json!({
        "solutions": decimal(checkpoints.solutions()),
        "digest": checkpoints.digest(),
        "units": checkpoints.units(),
        "units_recounted": audit.units_recounted(),
        "share_of_units": audit.share_of_units(),
        "share_of_total": audit.share_of_total(),
    });
    let Run { host, version, started, .. } = &audit.run;
    let auditor = json!({ "date": humantime::format_rfc3339_seconds(*started).to_string(), "version": version, "host": host });
    joined([
        subject_fields(checkpoints),
        device_fields(&audit.devices),
        coverage,
        auditor,
        origin_fields(Some(&audit.run)),
        found,
    ])
}

impl Serialize for ShardStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        shard_row(self).serialize(serializer)
    }
}

fn shard_row(shard: &ShardStatus) -> Value {
    let state = json!({
        "n": shard.n,
        "shard": shard.shard.to_string(),
        "state": shard.state.to_string(),
        "share_done": shard.share_done,
        "core_hours": hours(shard.cpu),
        "core_hours_left": shard.cpu_left.map(hours),
        "last_record_age_seconds": shard.last_record.map(|time| time.elapsed().unwrap_or_default().as_secs_f64()),
    });
    let runs = shard.runs.iter().map(|(run, units)| {
        joined([run_fields(Some(run)), json!({ "units": units }), origin_fields(Some(run))])
    });
    joined([
        state,
        run_fields(shard.runs.last().map(|(run, _)| run)),
        json!({ "runs": Value::from_iter(runs), "units_skipped": shard.skipped }),
        origin_fields(shard.runs.last().map(|(run, _)| run)),
    ])
}

impl Serialize for Status<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            #[serde(flatten)]
            whole_count: Value,
            #[serde(serialize_with = "shard_rows")]
            results: &'a Status<'a>,
        }

        /// There may be a million shards, so their rows are made one by one as they are written.
        fn shard_rows<S: Serializer>(status: &Status, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(status.shards())
        }

        let checkpoints = self.checkpoints;
        let progress = json!({
            "complete": checkpoints.solutions().is_some(),
            "share_done": checkpoints.share_done(),
            "core_hours": hours(checkpoints.cpu()),
            "core_hours_left": self.cpu_left.map(hours),
            "seconds_left": self.time_left.map(|left| left.as_secs_f64()),
            "conflicting_units": Value::from_iter(checkpoints.conflicts().iter().map(|conflict| conflict.unit)),
        });
        Fields { whole_count: joined([subject_fields(checkpoints), progress]), results: self }
            .serialize(serializer)
    }
}

fn hours(time: Duration) -> f64 {
    time.as_secs_f64() / 3600.0
}
