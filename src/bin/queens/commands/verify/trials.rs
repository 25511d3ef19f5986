//! What `queens verify` recounts, and how each recount came out.

use queens::{
    Device, Kernel, Method, Variant,
    published::{self, Published},
};

use crate::status::Status;

/// A published table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Solutions,
    FirstRow,
    Levels,
    Unique,
    Symmetric,
    Toroidal,
    Superqueens,
    UniqueSuperqueens,
}

impl Check {
    pub fn name(self) -> &'static str {
        match self {
            Check::Solutions => "solutions",
            Check::FirstRow => "first_row",
            Check::Levels => "levels",
            Check::Unique => "unique",
            Check::Symmetric => "symmetric",
            Check::Toroidal => "toroidal",
            Check::Superqueens => "superqueens",
            Check::UniqueSuperqueens => "superqueens_unique",
        }
    }

    pub fn variant(self) -> Variant {
        match self {
            Check::Toroidal => Variant::Toroidal,
            Check::Superqueens | Check::UniqueSuperqueens => Variant::Superqueens,
            _ => Variant::Plain,
        }
    }

    /// The check of the totals that this one's values follow from.
    pub fn total(self) -> Option<Check> {
        match self {
            Check::Unique => Some(Check::Solutions),
            Check::UniqueSuperqueens => Some(Check::Superqueens),
            _ => None,
        }
    }

    pub fn published(self, n: u32) -> Option<(Vec<u128>, String)> {
        let one = |known: Published| (vec![known.value], known.source.to_owned());
        let many = |known: Published<&[u128]>| (known.value.to_vec(), known.source.to_owned());
        match self {
            Check::Solutions | Check::Toroidal | Check::Superqueens => {
                published::solutions_of(self.variant(), n).map(one)
            }
            Check::FirstRow => published::first_row(n).map(many),
            Check::Levels => published::levels(n).map(many),
            Check::Unique | Check::UniqueSuperqueens => published::unique_of(self.variant(), n).map(one),
            Check::Symmetric => {
                let (half, quarter) = published::half_turn(n).zip(published::quarter_turn(n))?;
                Some((vec![half.value, quarter.value], format!("{}, {}", half.source, quarter.source)))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial<'a> {
    /// `None` for the CPU.
    pub device: Option<&'a Device>,
    pub check: Check,
    pub method: Method,
    pub kernel: Kernel,
}

impl Trial<'_> {
    /// The device, or else the kernel.
    pub fn counter(&self) -> String {
        self.device.map_or_else(|| self.kernel.to_string(), |device| format!("device {}", device.index))
    }
}

pub struct Comparison<'a> {
    pub trial: Trial<'a>,
    pub n: u32,
    pub counted: Vec<u128>,
    pub published: Vec<u128>,
    pub source: String,
}

impl Comparison<'_> {
    pub fn agrees(&self) -> bool {
        self.counted == self.published
    }
}

pub fn trials<'a>(fastest: Trial<'a>, devices: &'a [Device]) -> Vec<Trial<'a>> {
    let mut trials = vec![Trial {
        device: None,
        check: Check::Solutions,
        method: Method::Naive,
        kernel: Kernel::Portable,
    }];
    let on_each_kernel = [
        (Check::Solutions, Method::Backtrack),
        (Check::Solutions, Method::Parity),
        (Check::FirstRow, Method::Backtrack),
        (Check::FirstRow, Method::Parity),
        (Check::Levels, Method::Backtrack),
    ];
    for (check, method) in on_each_kernel {
        trials.extend(Kernel::available().into_iter().map(|kernel| Trial {
            device: None,
            check,
            method,
            kernel,
        }));
    }
    for check in [Check::Solutions, Check::FirstRow] {
        trials.extend(devices.iter().map(|device| Trial { device: Some(device), check, ..fastest }));
    }
    trials.push(Trial { check: Check::Unique, ..fastest });
    trials.push(Trial {
        device: None,
        check: Check::Symmetric,
        method: Method::Backtrack,
        kernel: Kernel::Portable,
    });
    let on_cpu = |check, method, kernel| Trial { device: None, check, method, kernel };
    for check in [Check::Toroidal, Check::Superqueens] {
        trials.push(on_cpu(check, Method::Naive, Kernel::Portable));
        trials.extend(Kernel::available().into_iter().map(|kernel| on_cpu(check, Method::Backtrack, kernel)));
    }
    trials.push(on_cpu(Check::UniqueSuperqueens, Method::Backtrack, fastest.kernel));
    trials
}

/// A size that a trial left out.
pub struct Omission<'a> {
    pub trial: Trial<'a>,
    pub n: u32,
    pub reason: &'static str,
}

pub fn status(comparisons: &[Comparison]) -> Status {
    Status::of_check(comparisons.iter().all(Comparison::agrees))
}
