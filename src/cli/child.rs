//! This program as a child of itself.

use std::{ffi::OsString, process::Command, sync::OnceLock};

use serde::{Deserialize, Serialize};

/// The words that start this program.
pub static PROGRAM: OnceLock<Vec<OsString>> = OnceLock::new();
/// A child's status is this much more than the program's, so that a driver's own `exit` is told from it.
pub const STATUS_OFFSET: i32 = 64;
/// The variable that holds a child's parent and its errand.
const VARIABLE: &str = "QUEENS_ERRAND";

/// What a child is started for.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Errand {
    Survey,
    TryKernels {
        device: usize,
    },
    /// The command that its arguments give.
    Command,
}

impl Errand {
    pub fn command(self) -> Command {
        let (program, arguments) =
            PROGRAM.get().and_then(|words| words.split_first()).expect("this program's name");
        let mut command = Command::new(program);
        command.args(arguments).env(VARIABLE, serde_json::json!((std::process::id(), self)).to_string());
        command
    }

    /// With its parent's id; `None` if this process is no child.
    pub fn own() -> Option<(u32, Errand)> {
        serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()
    }
}

/// Makes this process end when its `parent` is killed. Only Linux offers that.
pub fn end_with(parent: u32) {
    #[cfg(target_os = "linux")]
    if nix::sys::prctl::set_pdeathsig(nix::sys::signal::SIGKILL).is_ok()
        && std::os::unix::process::parent_id() != parent
    {
        signal_hook::low_level::exit(1);
    }
    let _ = parent;
}
