//! The limit on the address space, `ulimit -v`. Past it an allocation aborts the process, so work is
//! fitted to it or refused beforehand.
//!
//! Threads take address space that is not memory: a stack each, and with glibc an arena of the
//! allocator, of which there are up to eight for each core.

use std::sync::LazyLock;

use crate::Error;

/// The variable that caps glibc's arenas. It is read once, as a process starts.
pub const ARENAS_VARIABLE: &str = "MALLOC_ARENA_MAX";
const ARENA: u64 = if cfg!(all(target_env = "gnu", target_pointer_width = "64")) { 64 << 20 } else { 0 };
/// Rust's default, with its guard and its stack for signals.
const STACK: u64 = (2 << 20) + (64 << 10);

/// `None` if there is none, or the system does not enforce it.
pub(crate) fn limit() -> Option<u64> {
    #[cfg(target_os = "linux")]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(target_os = "linux"))]
    None
}

/// Whether there is a limit.
pub fn is_limited() -> bool {
    limit().is_some()
}

/// What the process took before its first count. Later ones use that count's arenas and stacks again.
static TAKEN: LazyLock<u64> = LazyLock::new(|| {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let size =
        status.lines().find_map(|line| line.strip_prefix("VmSize:")?.strip_suffix("kB")?.trim().parse().ok());
    size.unwrap_or(0u64) << 10
});

fn arenas_allowed() -> u64 {
    let set = std::env::var(ARENAS_VARIABLE).ok().and_then(|text| text.parse().ok());
    set.filter(|&arenas| arenas > 0).unwrap_or(u64::MAX)
}

/// A cap on the arenas that leaves them an eighth of the limit, if there is a limit and no cap yet.
#[cfg(feature = "cli")]
pub fn arenas_to_allow() -> Option<u64> {
    let limit = limit().filter(|_| ARENA > 0 && std::env::var_os(ARENAS_VARIABLE).is_none())?;
    Some((limit / 8 / ARENA.max(1)).max(1))
}

/// The bytes that are left for work on these many `threads`; `None` if there is no limit.
///
/// # Errors
/// If they are fewer than `least`.
pub(crate) fn room(threads: usize, least: u64) -> Result<Option<u64>, Error> {
    let Some(limit) = limit() else { return Ok(None) };
    // The first arena is the main thread's heap. A new one is mapped at twice its size, to align it.
    let arenas = (threads as u64).min(arenas_allowed() - 1);
    let taken = *TAKEN + threads as u64 * STACK + (arenas + arenas.min(1)) * ARENA;
    if limit < taken + least {
        let fewer_arenas =
            if arenas * ARENA > 0 { format!(", set {ARENAS_VARIABLE}=1") } else { String::new() };
        return Err(Error::unsupported(format!(
            "this needs at least {} MiB of address space with {threads} thread(s), and the limit is {} MiB; \
             raise that limit (ulimit -v){fewer_arenas} or use fewer threads",
            (taken + least).div_ceil(1 << 20),
            limit >> 20
        )));
    }
    Ok(Some(limit - taken))
}
