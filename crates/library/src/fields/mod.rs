//! Gives every report as data, in the fields that docs/reports.md lists.
//!
//! Counts are decimal strings, since they pass 2^53, where JSON's numbers stop being exact in most readers.
//! The program turns on serde_json's `preserve_order`, and takes its CSV columns from these fields. So their
//! order here is part of the documented interface, and a new field goes last.

mod approximation;
mod breakdown;
mod campaign;
mod count;
mod estimate;
mod verification;

pub use breakdown::Breakdown;
use queens_engine::platform::device::{Device, DeviceTime};
use serde_json::{Map, Value, json};

use crate::checkpoint::Run;

/// Returns one object with the fields of all the `objects`, in order. A null among them adds no field.
fn joined(objects: impl IntoIterator<Item = Value>) -> Value {
    let mut all = Map::new();
    for object in objects {
        if let Value::Object(fields) = object {
            all.extend(fields);
        }
    }
    Value::Object(all)
}

/// Returns a count as a decimal string, or `None` if there is no count.
fn decimal(count: impl Into<Option<u128>>) -> Option<String> {
    count.into().map(|count| count.to_string())
}

/// Returns the fields that say how many queens and blocked squares a position was read to have.
fn position_fields(given_queens: usize, blocked_squares: usize) -> Value {
    json!({ "given_queens": given_queens, "blocked_squares": blocked_squares })
}

/// Returns the fields that name the devices and give their busy time.
fn device_fields(times: &[DeviceTime]) -> Value {
    json!({
        "device": Device::names(times.iter().map(|time| &time.device)),
        "device_busy_seconds": DeviceTime::seconds(times),
    })
}

/// Returns the fields that describe a run. They are all null if there is none.
fn run_fields(run: Option<&Run>) -> Value {
    json!({
        "host": run.map(|run| &run.host),
        "version": run.map(|run| &run.version),
        "counter": run.map(|run| &run.counter),
        "started": run.map(|run| humantime::format_rfc3339_seconds(run.started).to_string()),
    })
}

/// Returns the further fields of a run, which it may not know. They are apart so that they can go last in a row.
fn origin_fields(run: Option<&Run>) -> Value {
    json!({ "cpu": run.map(|run| &run.cpu), "commit": run.map(|run| &run.commit) })
}
