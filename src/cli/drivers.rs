//! Keeps OpenCL drivers in child processes, since one that fails may abort, or exit with any status.

use std::{
    env,
    ffi::OsString,
    fs,
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, bail};
use queens::{Device, Survey};
use serde::de::DeserializeOwned;
use serde_json::json;
use tempfile::TempDir;

use crate::cli::{
    child::Errand,
    exit::Exit,
    output::streams::{say, tell},
    stop::Stop,
};

/// The drivers that can be loaded and asked for their devices.
pub struct Drivers {
    survey: Survey,
    /// Of the others, which end the process that loads them.
    crashes: Vec<String>,
    /// If there are such, a folder that registers the rest.
    registry: Option<TempDir>,
}

impl Drivers {
    pub fn find() -> Drivers {
        let mut drivers = Drivers { survey: Survey::default(), crashes: Vec::new(), registry: None };
        match drivers.ask(Errand::Survey) {
            Ok(survey) => drivers.survey = survey,
            Err(ending) => {
                if drivers.admit_one_by_one().is_err() || drivers.crashes.is_empty() {
                    drivers.crashes.push(format!("loading the OpenCL drivers {ending}"));
                }
            }
        }
        drivers
    }

    /// The loader starts every driver that is registered, so one is left out only by a registry without it.
    fn admit_one_by_one(&mut self) -> std::io::Result<()> {
        let named = env::var_os("OCL_ICD_VENDORS").or_else(|| env::var_os("OPENCL_VENDOR_PATH"));
        let entries = fs::read_dir(named.unwrap_or("/etc/OpenCL/vendors".into()))?;
        let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "icd"));
        files.sort();
        let registry = self.registry.insert(tempfile::tempdir()?).path().to_owned();
        for file in files {
            let copy = registry.join(file.file_name().unwrap_or_default());
            if fs::copy(&file, &copy).is_ok() {
                match self.ask(Errand::Survey) {
                    Ok(survey) => self.survey = survey,
                    Err(ending) => {
                        self.crashes.push(format!("loading the driver of {} {ending}", file.display()));
                        fs::remove_file(copy)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn child(&self, errand: Errand) -> Command {
        let mut command = errand.command();
        command.envs(self.registry.iter().map(|registry| ("OCL_ICD_VENDORS", registry.path())));
        command
    }

    /// A child's answer, or how it ended without one.
    fn ask<Answer: DeserializeOwned>(&self, errand: Errand) -> Result<Answer, String> {
        let ended = self.child(errand).stdin(Stdio::null()).output();
        let ended = ended.map_err(|cause| format!("needs a process, which cannot start: {cause}"))?;
        // A driver may write there too.
        let [out, err] = [&ended.stdout, &ended.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        out.lines().rev().find_map(|line| serde_json::from_str(line.strip_prefix(ANSWER)?).ok()).ok_or_else(
            || {
                let words = Vec::from_iter(err.lines().rev().filter(|line| !line.trim().is_empty()).take(3));
                words
                    .iter()
                    .rev()
                    .fold(format!("ended with {}", ended.status), |ending, line| format!("{ending}; {line}"))
            },
        )
    }

    /// With every device's kernels tried, and the crashes among the problems.
    pub fn tried(mut self) -> Survey {
        let mut survey = std::mem::take(&mut self.survey);
        for device in survey.devices.iter_mut().filter(|device| device.unusable.is_none()) {
            let failure = self.ask(Errand::TryKernels { device: device.index });
            device.unusable = failure.unwrap_or_else(|ending| Some(format!("trying the kernels {ending}")));
        }
        survey.problems.append(&mut self.crashes);
        survey
    }

    /// Runs the program with these `arguments` in a child, which gets this process's signals to stop.
    pub fn run(&self, arguments: &[OsString], stop: &Stop) -> anyhow::Result<Exit> {
        if self.survey.devices.is_empty() && !self.crashes.is_empty() {
            bail!(self.crashes.join("; "));
        }
        self.crashes
            .iter()
            .for_each(|crash| tell(format_args!("warning: {crash}; its devices are left out")));
        let started = self.child(Errand::Command).args(arguments).spawn();
        let status = stop.wait_for(started.context("cannot start a process for the devices")?)?;
        Exit::of_child(status).with_context(|| {
            format!(
                "the process that drove the devices ended with {status}, most likely by a fault of their driver; \
                 any checkpoint has the units that were finished"
            )
        })
    }
}

/// What a line begins with that is a child's answer.
const ANSWER: &str = "queens answers ";

/// Does a child's `errand`, other than a command.
pub fn answer(errand: Errand) -> Exit {
    let answer = match errand {
        Errand::TryKernels { device } => {
            let tried = queens::Devices::Indices(vec![device])
                .resolve()
                .and_then(|one| one.iter().try_for_each(Device::try_kernels));
            json!(tried.err().map(|error| error.to_string()))
        }
        _ => json!(Survey::take()),
    };
    say(format_args!("\n{ANSWER}{answer}"));
    Exit::Done
}
