//! Checksummed lines, and the record of one unit.

use std::time::Duration;

/// `text`, a space, the CRC-32 of `context` followed by `text`, and a newline.
pub(super) fn seal(context: &str, text: &str) -> String {
    format!("{text} {}\n", checksum(context, text))
}

/// The text of a sealed line, if its checksum is right.
pub(super) fn unseal<'a>(context: &str, line: &'a [u8]) -> Option<&'a str> {
    let (text, stated) = std::str::from_utf8(line).ok()?.trim_end().rsplit_once(' ')?;
    (stated == checksum(context, text)).then_some(text)
}

/// Whether `line` may be a record that was cut short, perhaps with the zeros that a power cut leaves.
/// Anything longer may hold records whose line ends were lost, and is never dropped.
pub(super) fn is_torn(line: &[u8]) -> bool {
    let written = &line[..line.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    !line.ends_with(b"\n")
        && written.len() <= 128
        && written.iter().filter(|&&byte| byte == b' ').count() <= 4
}

fn checksum(context: &str, text: &str) -> String {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(context.as_bytes());
    hasher.update(text.as_bytes());
    format!("{:08x}", hasher.finalize())
}

/// What a unit, or part of one, came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub subtotal: u128,
    pub cpu: Duration,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.subtotal += other.subtotal;
        self.cpu += other.cpu;
    }
}

/// A finished unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub unit: usize,
    pub tally: Tally,
    /// The wall time of all the runs on this file, up to the end of this unit.
    pub wall: Duration,
}

impl Record {
    /// Far above any real subtotal or time, and low enough that no sum of them can wrap.
    const MAX_SUBTOTAL: u128 = 1 << 100;
    const MAX_SECONDS: f64 = 1e12;

    pub(super) fn to_text(self) -> String {
        let Record { unit, tally: Tally { subtotal, cpu }, wall } = self;
        format!("{unit} {subtotal} {:.6} {:.3}", cpu.as_secs_f64(), wall.as_secs_f64())
    }

    pub(super) fn from_text(text: &str) -> Option<Record> {
        let [unit, subtotal, cpu, wall] = text.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let time = |text: &str| {
            let seconds = text.parse().ok().filter(|&seconds| seconds <= Self::MAX_SECONDS)?;
            Duration::try_from_secs_f64(seconds).ok()
        };
        let subtotal = subtotal.parse().ok().filter(|&subtotal| subtotal <= Self::MAX_SUBTOTAL)?;
        Some(Record {
            unit: unit.parse().ok()?,
            tally: Tally { subtotal, cpu: time(cpu)? },
            wall: time(wall)?,
        })
    }
}
