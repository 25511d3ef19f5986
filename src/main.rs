//! The `queens` program.

use std::{env, path::PathBuf, process::ExitCode};

fn main() -> ExitCode {
    let mut words = env::args_os();
    let called = words.next().unwrap_or_default();
    let program = env::current_exe().map_or(called, PathBuf::into_os_string);
    queens::cli::main(vec![program], words.collect()).into()
}
