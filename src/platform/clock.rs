//! CPU time.

/// The result of `work`, and the CPU seconds that this thread spent on it.
pub(crate) fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = cpu_time::ThreadTime::now();
    let result = work();
    (result, began.elapsed().as_secs_f64())
}
