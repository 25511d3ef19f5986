//! Records how the library is built: the compiler's version for the report of a benchmark, and the git commit for the
//! runs in a checkpoint. Cargo runs this again if the compiler changes.

use std::{env, ffi::OsStr, fs, process::Command};

fn main() {
    let compiler = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = output_of(compiler, &["--version"]);
    println!("cargo::rustc-env=QUEENS_COMPILER={}", version.as_deref().unwrap_or("unknown"));
    println!("cargo::rerun-if-changed=build.rs");

    let commit = match fs::read(".cargo_vcs_info.json") {
        Ok(package_info) => commit_of_package(&package_info),
        // Keeping the commit up to date rebuilds the library after any edit, which would slow development down.
        Err(_) if env::var("PROFILE").is_ok_and(|profile| profile == "release") => commit_of_checkout(),
        Err(_) => None,
    };
    if let Some(commit) = commit {
        println!("cargo::rustc-env=QUEENS_COMMIT={commit}");
    }
}

/// Returns the commit that `cargo package` has noted, unless the package had changes of its own.
fn commit_of_package(package_info: &[u8]) -> Option<String> {
    let info: serde_json::Value = serde_json::from_slice(package_info).ok()?;
    let commit = info["git"]["sha1"].as_str()?;
    (info["git"]["dirty"] != true).then(|| commit.to_owned())
}

/// Returns the commit of this project's checkout, unless the sources differ from it.
fn commit_of_checkout() -> Option<String> {
    /// All that goes into a build, from this crate's folder.
    const SOURCES: [&str; 4] = ["..", "../../src", "../../Cargo.toml", "../../Cargo.lock"];
    let git = |arguments: &[&str]| output_of("git", arguments);
    // A copy of the sources may lie inside another project's checkout.
    if git(&["rev-parse", "--show-prefix"])? != "crates/library/" {
        return None;
    }
    // Git adds to this log whenever the checkout moves to another commit.
    let log_of_head = git(&["rev-parse", "--git-path", "logs/HEAD"])?;
    for path in SOURCES.into_iter().chain([log_of_head.as_str()]) {
        println!("cargo::rerun-if-changed={path}");
    }
    let changes = git(&[&["--no-optional-locks", "status", "--porcelain", "--"], &SOURCES[..]].concat())?;
    if changes.is_empty() { git(&["rev-parse", "HEAD"]) } else { None }
}

/// Returns what `program` prints, without the space around it, if it succeeds.
fn output_of(program: impl AsRef<OsStr>, arguments: &[&str]) -> Option<String> {
    let output =
        Command::new(program).args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
