//! The host's share of a count on a GPU: building its plans. This needs no device.

fn main() {
    const SAMPLES: usize = 40;
    println!(" N  card, GiB  core-hours  standard error");
    for (n, gibibytes) in [(24, 80), (26, 80), (28, 80), (28, 4)] {
        let hours: Vec<f64> = queens::benchmark::time_plans(n, gibibytes << 30, SAMPLES)
            .unwrap()
            .iter()
            .map(|seconds| seconds / 3600.0)
            .collect();
        let mean = hours.iter().sum::<f64>() / SAMPLES as f64;
        let variance = hours.iter().map(|hours| (hours - mean).powi(2)).sum::<f64>() / (SAMPLES - 1) as f64;
        println!("{n}  {gibibytes:9}  {mean:10.3}  {:14.3}", (variance / SAMPLES as f64).sqrt());
    }
}
