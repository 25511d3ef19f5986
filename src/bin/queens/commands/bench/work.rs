//! What a benchmark times.

use queens::{Kernel, Method, scaling::Machine};

/// The version of [`standard`]. Scores compare only within a version, so any change to it makes a new one.
pub const STANDARD: u32 = 1;

/// One board, timed in rounds by each algorithm on each number of threads.
#[derive(Clone, Debug)]
pub struct Job {
    pub n: u32,
    pub algorithms: Vec<(Method, Kernel)>,
    /// In rising order.
    pub threads: Vec<usize>,
    pub warmup: usize,
    pub runs: usize,
    /// Which score of the standard work it gives.
    pub score: Option<Cores>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cores {
    Single,
    All,
}

impl Job {
    /// The time of one run on `threads`, in runs on one thread.
    pub fn share(threads: usize, machine: &Machine) -> f64 {
        1.0 / threads.min(machine.usable_cores) as f64
    }

    /// The time of all the runs by one algorithm, in the same unit.
    pub fn single_runs(&self, machine: &Machine) -> f64 {
        let round: f64 = self.threads.iter().map(|&threads| Job::share(threads, machine)).sum();
        round * (self.warmup + self.runs) as f64
    }
}

/// The work of `--standard`. One board cannot be both quick on one core and enough for 256.
pub fn standard(kernels: &[Kernel], all_threads: usize) -> Vec<Job> {
    const BOARDS: [(Method, Cores, u32); 4] = [
        (Method::Backtrack, Cores::Single, 17),
        (Method::Backtrack, Cores::All, 19),
        (Method::Parity, Cores::Single, 19),
        (Method::Parity, Cores::All, 21),
    ];
    let job = |(method, cores, n)| {
        let (threads, warmup, runs) = if cores == Cores::Single { (1, 1, 5) } else { (all_threads, 0, 3) };
        let algorithms = kernels.iter().map(|&kernel| (method, kernel)).collect();
        Job { n, algorithms, threads: vec![threads], warmup, runs, score: Some(cores) }
    };
    BOARDS.map(job).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_work_changes_only_with_its_version() {
        let describe = |job: Job| {
            format!("{} {} {:?} {}+{}", job.algorithms[0].0, job.n, job.threads, job.warmup, job.runs)
        };
        let jobs: Vec<String> = standard(&[Kernel::Auto], 64).into_iter().map(describe).collect();
        assert_eq!(
            (STANDARD, &*jobs.join(", ")),
            (1, "backtrack 17 [1] 1+5, backtrack 19 [64] 0+3, parity 19 [1] 1+5, parity 21 [64] 0+3")
        );
    }
}
