//! Times a count at several thread counts, in rounds, so that drift hits all of them alike.

use crate::{
    Count, DeviceTime, Error, Kernel, Method,
    count::{Benchmark, Span},
    platform::pool::Pinning,
    published,
};

/// One timed count.
#[derive(Clone, Debug)]
pub struct Sample {
    pub solutions: u128,
    pub method: Method,
    pub kernel: Kernel,
    pub devices: Vec<DeviceTime>,
    pub seconds: f64,
    /// Every task, in queue order.
    pub spans: Vec<Span>,
}

/// The timed runs at one thread count.
#[derive(Clone, Debug)]
pub struct Series {
    pub threads: usize,
    pub samples: Vec<Sample>,
}

/// Runs real counts.
pub struct Stopwatch {
    pub count: Count,
    /// The CPUs to pin the workers to, in turn; none to leave them free.
    pub cpus: Vec<usize>,
}

impl Stopwatch {
    pub fn time(&self, threads: usize) -> Result<Sample, Error> {
        self.time_cut_for(threads, None)
    }

    /// Runs on `threads` the tasks that `cut_for` threads would get.
    pub fn time_cut_for(&self, threads: usize, cut_for: Option<usize>) -> Result<Sample, Error> {
        let mut count = self.count.clone().threads(threads);
        let pinning = (!self.cpus.is_empty()).then(|| Pinning { cpus: self.cpus.clone(), pin });
        count.benchmark = Benchmark { pinning, cut_for, timing: true };
        let mut report = count.run()?;
        report.spans.sort_by_key(|span| span.order);
        Ok(Sample {
            solutions: report.solutions,
            method: report.method,
            kernel: report.kernel,
            devices: report.devices,
            seconds: report.wall.as_secs_f64(),
            spans: report.spans,
        })
    }
}

fn pin(cpu: usize) -> bool {
    core_affinity::set_for_current(core_affinity::CoreId { id: cpu })
}

/// The runs for one board size, method and kernel.
pub struct Sweep {
    pub n: u32,
    pub warmup: usize,
    pub runs: usize,
    pub series: Vec<Series>,
}

impl Sweep {
    /// `threads` are in rising order.
    pub fn new(n: u32, threads: &[usize], warmup: usize, runs: usize) -> Sweep {
        Sweep {
            n,
            warmup,
            runs,
            series: threads.iter().map(|&threads| Series { threads, samples: Vec::new() }).collect(),
        }
    }

    /// Takes every sample of `sweeps`, which differ only in how they count, in rounds that go through
    /// them all. `time` is given a sweep's index and the threads. On an error, the samples taken stay.
    pub fn run(
        sweeps: &mut [Sweep],
        mut time: impl FnMut(usize, usize) -> Result<Sample, Error>,
    ) -> Result<(), Error> {
        let Some(&Sweep { n, warmup, runs, .. }) = sweeps.first() else { return Ok(()) };
        let mut expected = published::solutions(n).map(|known| known.value);
        for round in 0..warmup + runs {
            for (index, sweep) in sweeps.iter_mut().enumerate() {
                for series in &mut sweep.series {
                    let sample = time(index, series.threads)?;
                    check_total(n, &sample, *expected.get_or_insert(sample.solutions))?;
                    if round >= warmup {
                        series.samples.push(sample);
                    }
                }
            }
        }
        Ok(())
    }

    /// The series that have all their runs.
    pub fn complete(&self) -> impl Iterator<Item = &Series> {
        self.series.iter().filter(|series| series.samples.len() == self.runs)
    }
}

pub(super) fn check_total(n: u32, sample: &Sample, expected: u128) -> Result<(), Error> {
    if sample.solutions == expected {
        return Ok(());
    }
    Err(Error::mismatch(format!(
        "a run counted {} for N = {n}, not {expected}; this machine's results cannot be trusted",
        sample.solutions
    )))
}
