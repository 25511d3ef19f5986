//! CPU time.

/// A busy thread that has a CPU for less of the time than this shares it with other work.
#[cfg(feature = "serde")]
pub(crate) const OWN_CORE: f64 = 0.9;

/// The result of `work`, and the CPU seconds that this thread spent on it.
pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = cpu_time::ThreadTime::now();
    let result = work();
    (result, began.elapsed().as_secs_f64())
}
