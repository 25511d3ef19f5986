//! Which timings of two runs can be set against each other.

use crate::{
    output::words::shell_words,
    saved::{Run, Timing, distinct},
};

/// The timing of the `first` run that `timing`, of the `other`, is set against: one of the same board,
/// method and threads, by the same kernel if there is one, and otherwise by the fastest.
pub fn baseline<'a>(first: &'a Run, other: &Run, timing: &Timing) -> Option<&'a Timing> {
    // "All cores" is the same work on machines of any size.
    let both_standard = first.standard.is_some() && first.standard == other.standard;
    let same_work = first.results.iter().filter(|candidate| {
        (candidate.n, &candidate.method) == (timing.n, &timing.method)
            && (both_standard || candidate.threads == timing.threads)
    });
    let fastest = || same_work.clone().min_by(|a, b| a.median_seconds.total_cmp(&b.median_seconds));
    same_work.clone().find(|candidate| candidate.engine() == timing.engine()).or_else(fastest)
}

pub fn share_work(first: &Run, other: &Run) -> bool {
    other.results.iter().any(|timing| baseline(first, other, timing).is_some())
}

/// The command that does the work of `run`, on any machine.
pub fn comparable_command(run: &Run) -> String {
    if run.standard.is_some() {
        return "queens bench --standard".to_owned();
    }
    let list = |item: fn(&Timing) -> String| distinct(run.results.iter().map(item)).join(",");
    let (least, most) = run
        .results
        .iter()
        .fold((u32::MAX, 0), |(least, most), timing| (timing.n.min(least), timing.n.max(most)));
    let sizes = if least == most { most.to_string() } else { format!("{least}..{most}") };
    let (methods, threads) =
        (list(|timing| timing.method.clone()), list(|timing| timing.threads.to_string()));
    // A comma needs no quotes, and the rest comes from a file.
    let methods = methods.split(',').map(|method| shell_words([method])).collect::<Vec<_>>().join(",");
    format!("queens bench {sizes} --method {methods} --threads {threads}")
}
