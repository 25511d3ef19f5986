//! The statistics, on a clock that says what it is told to.

use super::{
    Projection, Sample, Sweep,
    machine_record::{physical_cores, physical_first},
};
use crate::{Error, ErrorKind, Kernel, Method, count::Span};

fn sample(seconds: f64, tasks: &[(f64, f64)]) -> Sample {
    let spans =
        (0..).zip(tasks).map(|(order, &(start, end))| Span { order, worker: 0, start, end }).collect();
    Sample {
        solutions: 92,
        method: Method::Parity,
        kernel: Kernel::Portable,
        devices: Vec::new(),
        seconds,
        spans,
    }
}

/// A sweep whose runs take these times in turn, and which is cancelled when they run out.
fn sweep(threads: &[usize], warmup: usize, runs: usize, times: &[f64]) -> (Sweep, Vec<usize>) {
    let (mut sweep, mut order) = (Sweep::new(8, threads, warmup, runs), Vec::new());
    let outcome = sweep.run(|threads| {
        let seconds = *times.get(order.len()).ok_or_else(Error::cancelled)?;
        order.push(threads);
        Ok(sample(seconds, &[(0.0, 8.0)]))
    });
    assert_eq!(outcome.is_ok(), times.len() == threads.len() * (warmup + runs));
    (sweep, order)
}

#[test]
fn thread_counts_are_interleaved_and_warm_ups_dropped() {
    let (sweep, order) = sweep(&[1, 4], 1, 3, &[99.0, 99.0, 9.0, 4.0, 10.0, 4.0, 11.0, 4.0]);
    assert_eq!(order, [1, 4, 1, 4, 1, 4, 1, 4]);
    let [one, four] = &sweep.rows()[..] else { panic!("two rows") };
    assert_eq!(
        (one.min_seconds, one.median_seconds, one.max_seconds, one.stddev_seconds),
        (9.0, 10.0, 11.0, Some(1.0))
    );
    assert_eq!((one.speedup, one.serial_fraction), (1.0, None));
    assert_eq!((four.speedup, four.efficiency, four.idle_share), (2.5, 0.625, 0.5));
    // By Amdahl's law, 10 s that are one fifth serial take 4 s on four threads.
    assert!((four.serial_fraction.unwrap() - 0.2).abs() < 1e-12);
    assert_eq!(sweep.warnings(), [""; 0]);
}

#[test]
fn the_fewest_threads_are_the_baseline() {
    let rows = sweep(&[2, 8], 0, 2, &[5.0, 2.0, 7.0, 2.0]).0.rows();
    assert_eq!((rows[1].baseline_threads, rows[1].speedup, rows[1].efficiency), (2, 3.0, 0.75));
}

#[test]
fn outliers_and_short_runs_are_warned_of() {
    assert!(
        sweep(&[1], 0, 5, &[1.0, 1.01, 3.0, 0.99, 1.0]).0.warnings()[0].contains("1 of 5 runs are outliers")
    );
    assert!(sweep(&[1], 0, 1, &[0.01]).0.warnings()[0].contains("too short"));
}

#[test]
fn an_interrupted_sweep_keeps_its_complete_rows() {
    assert_eq!(
        sweep(&[1, 2], 0, 2, &[2.0, 1.0, 2.0]).0.rows().iter().map(|row| row.threads).collect::<Vec<_>>(),
        [1]
    );
}

#[test]
fn a_wrong_total_stops_a_sweep() {
    let error = Sweep::new(9, &[1], 1, 1).run(|_| Ok(sample(1.0, &[]))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
}

#[test]
fn a_projection_replays_the_queue_and_keeps_the_serial_part() {
    let measured = sample(10.0, &[(1.0, 5.0), (5.0, 7.0), (7.0, 8.0), (8.0, 10.0)]);
    let seconds = [1, 2, 100].map(|threads| Projection::replay(8, &measured, threads).seconds);
    assert_eq!(seconds, [10.0, 6.0, 5.0]);
    assert_eq!(Projection::replay(8, &measured, 100).efficiency, 0.02);
}

#[test]
fn physical_cores_are_the_whole_machines() {
    assert_eq!(physical_cores(64, |cpu| Some((cpu / 2).to_string())), Some(32));
    assert_eq!(physical_cores(64, |_| None), None);
}

#[test]
fn physical_cores_are_pinned_first() {
    assert_eq!(physical_first(0..6, |cpu| Some((cpu / 2).to_string())), (vec![0, 2, 4, 1, 3, 5], 3));
    assert_eq!(physical_first(0..2, |_| None), (vec![0, 1], 2));
}
