//! OpenCL devices in reports and messages.

use std::time::Duration;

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

/// What to say of a parity count on the CPU that will take this long, if a GPU could take it over.
/// OpenCL is loaded, through `gpus`, only for a count that is long enough.
pub fn gpu_hint(n: u32, forecast: Duration, gpus: impl FnOnce() -> Vec<String>) -> Option<String> {
    const LONG: Duration = Duration::from_secs(300);
    let gpus = (forecast >= LONG && n <= Device::MAX_N).then(gpus)?;
    let name = printable(gpus.first()?);
    Some(format!(
        "note: this machine has a GPU, {name}, which --device gpu would count on; a checkpoint carries over"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_count_hears_of_a_gpu() {
        let (hour, card) = (Duration::from_secs(3600), || vec!["Card 9000".to_owned()]);
        assert!(gpu_hint(26, hour, card).unwrap().contains("Card 9000, which --device gpu"));
        assert_eq!(gpu_hint(26, hour, Vec::new), None);
        assert_eq!(gpu_hint(31, hour, card), None);
        assert_eq!(gpu_hint(20, Duration::from_secs(5), || unreachable!("OpenCL was loaded")), None);
    }
}
