//! The OEIS's b-files, which `count` and `merge` write.

use clap::ValueEnum;
use queens::{Report, Sequence};

use crate::cli::{
    args::Reporting,
    output::{Format, streams::say, words::ascii_command_line},
};

/// The formats of a command whose results may be the terms of a sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TermsFormat {
    Table,
    Json,
    Csv,
    Bfile,
}

/// How such a command reports.
pub enum TermsOutput {
    Usual(Reporting),
    Bfile(Bfile),
}

impl Reporting<TermsFormat> {
    /// A b-file is of the `sequence`, and for sizes up to the `largest`.
    pub fn output(
        &self,
        sequence: Result<Sequence, queens::Error>,
        largest: u32,
    ) -> anyhow::Result<TermsOutput> {
        let format = match self.format {
            TermsFormat::Table => Format::Table,
            TermsFormat::Json => Format::Json,
            TermsFormat::Csv => Format::Csv,
            TermsFormat::Bfile => {
                let sequence = sequence?;
                anyhow::ensure!(
                    largest >= sequence.offset,
                    "{} begins at N = {}",
                    sequence.name,
                    sequence.offset
                );
                return Ok(TermsOutput::Bfile(Bfile { sequence, has_begun: false, has_ended: false }));
            }
        };
        Ok(TermsOutput::Usual(Reporting { format, quiet: self.quiet }))
    }
}

pub struct Bfile {
    sequence: Sequence,
    has_begun: bool,
    has_ended: bool,
}

impl Bfile {
    /// Prints the terms of the next size. A b-file has no gaps, so it ends before one that is disputed.
    pub fn add(&mut self, report: &Report) {
        let terms = self.sequence.terms(report);
        self.has_ended |= terms.is_none();
        for (index, value) in terms.into_iter().flatten().filter(|_| !self.has_ended) {
            if !std::mem::replace(&mut self.has_begun, true) {
                self.write_comments(index);
            }
            say(format_args!("{index} {value}"));
        }
    }

    /// Prints what stands above the term with the `first` index. The OEIS allows only ASCII in a b-file.
    fn write_comments(&self, first: u32) {
        let Sequence { name, what, offset, .. } = self.sequence;
        say(format_args!(
            "# {name}: {what}\n# queens {}\n# {}",
            env!("CARGO_PKG_VERSION"),
            ascii_command_line()
        ));
        if first != offset {
            say(format_args!(
                "# This is not a whole b-file: it begins at index {first}, and the sequence begins at {offset}."
            ));
        }
    }
}
