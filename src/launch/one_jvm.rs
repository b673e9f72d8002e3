//! `sysvrun` on the portable back end. It starts one JVM, which supervises its own ranks.

use std::env;
use std::ffi::OsString;

use anyhow::{Context, Result, bail};

use super::jvm::Jvm;
use super::options::Options;
use super::outcome::{Outcome, REFUSED, exit_reason};
use super::recording::Recording;
use super::request;
use crate::job::ExitReason;
use crate::os::stderr::print;
use crate::os::{child, needs_linux};

/// Carries out a command line, given without the command's name, and returns the exit status.
pub fn sysvrun(words: impl IntoIterator<Item = OsString>) -> i32 {
    child::keep_statuses();
    request::carry_out(words.into_iter().collect(), false, run).unwrap_or_else(|error| {
        print(&format!("sysvrun: {error:#}"));
        REFUSED
    })
}

fn run(mut options: Options) -> Result<i32> {
    if let Some(what) = need_for_processes(&options) {
        bail!(needs_linux(what));
    }
    options.multicore = true;
    let jvm = Jvm::prepare(&options)?;
    let recording = Recording::prepare(&options)?;
    // `sysvdev.engine.HostedJob` reads these.
    let mut command = jvm.command(0);
    command.arg(format!("-Dsysvdev.np={}", options.ranks));
    command.arg(format!("-Dsysvdev.tagOutput={}", options.tag_output));
    if let Some(timeout) = options.timeout {
        command.arg(format!("-Dsysvdev.timeout={}", timeout.as_secs_f64()));
    }
    if let Some(recording) = &recording {
        recording.pass_to(&mut command);
    }
    jvm.add_program(&mut command, "sysvdev.launch.Multicore");
    let mut outcome = match exit_reason(child::run(command).context("cannot start java")?) {
        ExitReason::Exited(status) => Outcome::new(status, None),
        reason => Outcome::new(reason.job_status(), format!("the ranks' JVM {reason}")),
    };
    if let Some(recording) = recording {
        recording.publish(options.ranks, &mut outcome);
    }
    outcome.lines.iter().for_each(|line| print(line));
    Ok(outcome.status)
}

fn need_for_processes(options: &Options) -> Option<&'static str> {
    if options.multicore {
        None
    } else if options.machines.is_some() || options.mpirun.is_some() || options.shim.is_some() {
        Some("a job on several hosts")
    } else {
        need_of_task().or(options.has_device.then_some("-dev sysvdev"))
    }
}

/// What to refuse if a parallel launcher has started this process as one of several.
pub fn need_of_task() -> Option<&'static str> {
    let is_many = |size| env::var_os(size).is_some_and(|it| it != "1");
    (is_many("OMPI_COMM_WORLD_SIZE") || is_many("PMI_SIZE")).then_some("a job of mpirun or mpiexec")
}
