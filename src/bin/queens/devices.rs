//! OpenCL devices in reports and messages.

use queens::{Device, DeviceTime};
use serde::Serialize;

use crate::output::words::{percent, printable, span};

/// The fields that say what counted.
#[derive(Clone, Serialize)]
pub struct DeviceFields {
    /// `cpu`, or the devices' names.
    pub device: String,
    /// Of all the devices together, in this run; null on the CPU.
    pub device_busy_seconds: Option<f64>,
    #[serde(skip)]
    times: Vec<DeviceTime>,
}

impl DeviceFields {
    pub fn new(times: &[DeviceTime]) -> DeviceFields {
        DeviceFields {
            device: names(times.iter().map(|time| &time.device)),
            device_busy_seconds: times.iter().map(|time| time.busy.as_secs_f64()).reduce(|a, b| a + b),
            times: times.to_vec(),
        }
    }

    /// A sentence for each device, with its share of this run's `wall` time if that is known.
    pub fn sentences(&self, wall_seconds: Option<f64>) -> impl Iterator<Item = String> {
        self.times.iter().map(move |DeviceTime { device, busy, .. }| {
            let share = wall_seconds.map_or_else(String::new, |wall| {
                format!(", {} of the time", percent(busy.as_secs_f64() / wall))
            });
            format!(
                "Device {}, {}, was busy for {}{share}.",
                device.index,
                printable(&device.name),
                span(busy.as_secs_f64())
            )
        })
    }
}

/// `cpu` if there are none.
pub fn names<'a>(devices: impl IntoIterator<Item = &'a Device>) -> String {
    let names: Vec<String> = devices.into_iter().map(|device| printable(&device.name)).collect();
    if names.is_empty() { "cpu".to_owned() } else { names.join("; ") }
}
