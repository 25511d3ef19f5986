//! Saved benchmarks, for `bench`, `compare` and their plots.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, ensure};
use queens::benchmark::{Benchmark, Options, Series};

use crate::cli::{
    args,
    output::{
        files::is_folder,
        words::{distinct, printable},
    },
};

/// The name of the JSON in a benchmark's folder.
pub const FILE: &str = "bench.json";

/// From a benchmark's folder, or from its JSON file.
pub fn read(path: &Path) -> anyhow::Result<Benchmark> {
    const LARGEST: u64 = 256 << 20;
    let file = if is_folder(path)? { path.join(FILE) } else { path.to_owned() };
    let (name, mut bytes) = (file.display(), Vec::new());
    let read = File::open(&file).and_then(|opened| opened.take(LARGEST + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read {name}"))?;
    ensure!(length as u64 <= LARGEST, "{name} is over {} MiB, too large for a benchmark", LARGEST >> 20);
    let mut benchmark =
        Benchmark::from_json(&bytes).with_context(|| format!("{name} is not the JSON of `queens bench`"))?;
    benchmark.options.get_or_insert_with(|| options_in(&benchmark.command));
    Ok(benchmark)
}

/// Releases up to 1.1.0 saved them only within the `command`.
fn options_in(command: &str) -> Options {
    let words = shlex::split(command).unwrap_or_default();
    let value =
        |flag| words.iter().flat_map(|word| word.splitn(2, '=')).skip_while(|&word| word != flag).nth(1);
    let memory_bytes = value("--memory").and_then(|text| args::bytes(text).ok());
    Options { split: value("--split").and_then(|text| text.parse().ok()), memory_bytes }
}

/// The methods and kernels that ran.
pub fn algorithms(benchmark: &Benchmark) -> String {
    printable(&distinct(benchmark.results.iter().map(Series::algorithm)).join(", "))
}

/// The machine and the algorithms, on one line.
pub fn summary(benchmark: &Benchmark) -> String {
    let machine = &benchmark.machine.machine;
    let partial = if benchmark.partial { ", partial" } else { "" };
    format!(
        "{}, {} usable cores, {}{partial}",
        printable(&machine.cpu),
        machine.usable_cores,
        algorithms(benchmark)
    )
}
