//! The host's share of a count on a GPU: building its plans. This needs no device.

use queens::{Count, Method};

fn main() {
    const SAMPLES: usize = 40;
    println!(" N  method  card, GiB  core-hours  standard error");
    let cards = [(24, 80), (26, 80), (28, 80), (28, 4)].into_iter();
    for ((n, gibibytes), method) in cards.flat_map(|card| [(card, Method::Parity), (card, Method::Shapes)]) {
        let hours: Vec<f64> =
            queens::benchmark::time_plans(&Count::new(n).method(method), gibibytes << 30, SAMPLES)
                .unwrap()
                .iter()
                .map(|seconds| seconds / 3600.0)
                .collect();
        let mean = hours.iter().sum::<f64>() / SAMPLES as f64;
        let variance = hours.iter().map(|hours| (hours - mean).powi(2)).sum::<f64>() / (SAMPLES - 1) as f64;
        println!("{n}  {method}  {gibibytes:9}  {mean:10.3}  {:14.3}", (variance / SAMPLES as f64).sqrt());
    }
}
