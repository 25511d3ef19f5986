//! `queens completions` and `queens man`.

use std::io::{self, Write};

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::cli::exit::Exit;

/// Print a completion script for a shell
#[derive(Args, Debug)]
#[command(
    after_help = "Examples:\n  queens completions bash > ~/.local/share/bash-completion/completions/queens"
)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> anyhow::Result<Exit> {
        // The generator panics if it cannot write, so it does not get stdout itself.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "queens", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Exit::Done)
    }
}

/// Print the man page, in roff
#[derive(Args, Debug)]
#[command(after_help = "Examples:\n  queens man | man -l -\n  queens man > ~/.local/share/man/man1/queens.1")]
pub struct Man {}

impl Man {
    /// One page has every command, so that there is one file to install.
    pub fn run(&self) -> anyhow::Result<Exit> {
        let mut program = Cli::command().disable_help_subcommand(true);
        program.build();
        let mut page = Vec::new();
        let top = clap_mangen::Man::new(program.clone());
        top.render_title(&mut page)?;
        top.render_name_section(&mut page)?;
        top.render_synopsis_section(&mut page)?;
        top.render_description_section(&mut page)?;
        write_examples(&program, &mut page)?;
        for command in program.get_subcommands() {
            writeln!(page, ".SH \"QUEENS {}\"", command.get_name().to_uppercase())?;
            let (man, mut sections) = (clap_mangen::Man::new(command.clone()), Vec::new());
            man.render_description_section(&mut sections)?;
            man.render_synopsis_section(&mut sections)?;
            man.render_options_section(&mut sections)?;
            page.extend(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").bytes());
            write_examples(command, &mut page)?;
        }
        io::stdout().write_all(&page)?;
        Ok(Exit::Done)
    }
}

fn write_examples(command: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    writeln!(page, ".PP\n.nf\n{}\n.fi", examples.replace('-', "\\-"))
}
