//! The scheduler's side of the seam, with back ends that misbehave.

use std::{
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use super::{Checkpoints, Count};
use crate::{
    Cancel, Error, ErrorKind, Method,
    method::{
        self,
        backend::{Backend, Batch, Counter, Resources, Timing},
    },
    platform::pool::Pinning,
    units::Units,
};

/// The real back end, but with batches of two units, which `change` may spoil.
struct Altered<'a> {
    real: Box<dyn Backend + 'a>,
    change: fn(usize, u128) -> Result<u128, Error>,
}

fn altered<'a>(
    units: &'a Units,
    resources: &Resources,
    change: fn(usize, u128) -> Result<u128, Error>,
) -> Result<Box<dyn Backend + 'a>, Error> {
    Ok(Box::new(Altered { real: method::backend_for(units, resources)?, change }))
}

impl Backend for Altered<'_> {
    fn batches(&self, units: &[usize]) -> Vec<Batch> {
        units.chunks(2).map(|pair| Batch::new(pair, 1, Batch::cost_of(&self.real.batches(pair)))).collect()
    }

    fn memory(&self) -> u64 {
        0
    }

    fn counter(&self, _worker: usize) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(self))
    }
}

impl Counter for &Altered<'_> {
    fn count(&mut self, batch: &Batch, _task: usize, _stop: &Cancel) -> Result<Vec<u128>, Error> {
        let subtotals = method::backend::subtotals(&*self.real, &batch.units)?;
        batch.units.iter().zip(subtotals).map(|(&unit, subtotal)| (self.change)(unit, subtotal)).collect()
    }
}

#[test]
fn a_batch_records_each_of_its_units() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let count = Count::new(10).method(Method::Backtrack).checkpoint(&path);
    let report =
        count.run_on(|units, on| altered(units, on, |_, subtotal| Ok(subtotal)), &mut |_| {}).unwrap();
    let audit = super::Audit::new(usize::MAX).run(&Checkpoints::read(&[&path]).unwrap(), |_| {}).unwrap();
    assert!(report.solutions == 724 && audit.passed() && audit.recounts.len() > 100);
}

#[test]
fn a_failing_back_end_is_an_error_and_keeps_what_was_counted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    let count = Count::new(10).method(Method::Backtrack).threads(3).checkpoint(&path);
    const FAILS: fn(usize, u128) -> Result<u128, Error> = |unit, subtotal| {
        if unit == 100 { Err(Error::unsupported("the device is gone")) } else { Ok(subtotal) }
    };
    let error = count.run_on(|units, on| altered(units, on, FAILS), &mut |_| {}).unwrap_err();
    assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Unsupported, "the device is gone"));
    let saved = Checkpoints::read(&[&path]).unwrap();
    assert!(saved.units_done() > 0 && saved.solutions().is_none());
    assert_eq!(count.run().unwrap().solutions, 724);
}

#[test]
fn a_failing_self_check_stops_a_count_before_its_first_unit() {
    for method in [Method::Parity, Method::Backtrack] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let count = Count::new(19).method(method).checkpoint(&path);
        let error = count
            .run_on(
                |units, on| altered(units, on, |unit, subtotal| Ok(subtotal + u128::from(unit == 0))),
                &mut |_| {},
            )
            .unwrap_err();
        assert!(
            error.kind() == ErrorKind::Mismatch && error.to_string().contains("counts 725 for N = 10"),
            "{error}"
        );
        assert_eq!(Checkpoints::read(&[&path]).unwrap().units_done(), 0);
    }
}

#[test]
fn a_total_that_differs_from_a_confirmed_one_is_an_error() {
    let mut report = Count::new(8).run().unwrap();
    assert_eq!(report.checked_solutions().unwrap(), 92);
    report.solutions = 93;
    assert_eq!(report.checked_solutions().unwrap_err().kind(), ErrorKind::Mismatch);
    report.n = 29;
    assert_eq!(report.checked_solutions().unwrap(), 93);
}

/// A back end whose samples are known: its one batch takes 8 s, or with `SPREAD` 6, 8 and 10 s.
struct Scripted<const SPREAD: bool>(AtomicU32);

impl<const SPREAD: bool> Backend for Scripted<SPREAD> {
    fn batches(&self, _units: &[usize]) -> Vec<Batch> {
        vec![Batch::of_one(0, 4, 1000.0)]
    }

    fn memory(&self) -> u64 {
        0
    }

    fn counter(&self, _worker: usize) -> Result<Box<dyn Counter + '_>, Error> {
        Ok(Box::new(self))
    }
}

impl<const SPREAD: bool> Counter for &Scripted<SPREAD> {
    fn count(&mut self, _: &Batch, _: usize, _: &Cancel) -> Result<Vec<u128>, Error> {
        unreachable!("an estimate only samples")
    }

    fn sample(&mut self, _: &Batch, _: &mut fastrand::Rng, _: &Cancel) -> Result<Timing, Error> {
        let taken = self.0.fetch_add(1, Ordering::Relaxed) + 1;
        Ok(Timing::on_cpu(if SPREAD { 4.0 + 2.0 * f64::from(taken) } else { 8.0 }))
    }
}

#[test]
fn an_estimate_is_the_mean_of_its_samples_and_widens_with_their_spread() {
    let estimate = |backend| {
        Count::new(8).threads(16).estimate_on(backend, Some(Duration::ZERO), 0, &mut |_| {}).unwrap()
    };
    let steady = estimate(|_, _| Ok(Box::new(Scripted::<false>(0.into()))));
    let figures =
        (steady.core_seconds_low, steady.core_seconds, steady.core_seconds_high, steady.wall_seconds);
    assert_eq!((figures, steady.samples), ((7.2, 8.0, 8.8, 2.0), 3));
    let spread = estimate(|_, _| Ok(Box::new(Scripted::<true>(0.into()))));
    let margin = 0.8 + 4.302_652_729_7 * 2.0 / 3f64.sqrt();
    assert!(spread.core_seconds == 8.0 && (spread.core_seconds_high - 8.0 - margin).abs() < 1e-3);
}

#[test]
fn workers_are_pinned_in_turn_and_a_failure_to_pin_is_an_error() {
    static PINNED: std::sync::Mutex<Vec<usize>> = std::sync::Mutex::new(Vec::new());
    let pin = |cpu| {
        PINNED.lock().unwrap().push(cpu);
        cpu != 9
    };
    let mut count = Count::new(12).threads(3);
    count.benchmark.pinning = Some(Pinning { cpus: vec![5, 7], pin });
    assert_eq!(count.run().unwrap().solutions, 14_200);
    PINNED.lock().unwrap().sort_unstable();
    assert_eq!(*PINNED.lock().unwrap(), [5, 5, 7]);
    count.benchmark.pinning = Some(Pinning { cpus: vec![5, 9], pin });
    assert_eq!(count.run().unwrap_err().kind(), ErrorKind::Unsupported);
}
