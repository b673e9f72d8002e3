//! `java -Dsysvdev.np=4 Main`: this JVM is rank 0, and a thread in it is the launcher.
//!
//! The other ranks run this process's own command line again. At exit this process waits for them,
//! and takes the job's status as its own.

use std::os::fd::{AsFd, OwnedFd};
use std::process::Command;
use std::sync::Arc;
use std::{env, io};

use anyhow::{Context, Result, ensure};

use super::debuggers::{remove_debuggers_from_environment, without_debuggers};
use super::output::Pipes;
use super::properties::{job_properties, rank_property};
use super::supervisor::Supervisor;
use super::supervisor_thread;
use crate::job::Board;
use crate::os::child;
use crate::os::exit::{exit_now, on_exit};
use crate::os::file::{named_descriptor, redirect_output};
use crate::sysv;

/// Starts ranks 1 and up.
pub fn start(size: usize) -> Result<Arc<Board>> {
    child::keep_statuses();
    sysv::reclaim_orphans();
    let board = Board::create(size)?;
    let shared = board.clone();
    // The ranks are the supervisor's children, so they outlive the thread that called Init.
    supervisor_thread::start(None, move || {
        let (supervisor, streams) = spawn_ranks(&shared)?;
        Ok((supervisor, move || redirect_output(&streams)))
    })?;
    on_exit(finish_job);
    Ok(board)
}

/// Also returns this process's real stdout and stderr, which now go through the relay.
fn spawn_ranks(board: &Arc<Board>) -> Result<(Supervisor, [OwnedFd; 2])> {
    let java = env::current_exe().context("cannot tell which java this is")?;
    ensure!(
        java.ends_with("java"),
        "-Dsysvdev.np needs a JVM that the java command started, not {}; use sysvrun",
        java.display()
    );
    let words = without_debuggers(env::args_os().skip(1));
    let (mut supervisor, mut pipes) = Supervisor::new(board.clone(), false)?;
    for (rank, pipes) in (1..).zip(pipes.drain(1..)) {
        let mut command = Command::new(&java);
        command.args(job_properties(board));
        command.arg(rank_property(rank)).args(&words);
        remove_debuggers_from_environment(&mut command);
        // Java opens files, pipes and sockets without `O_CLOEXEC`. A rank that inherited one would
        // keep its reader from seeing the end, or its port from being freed.
        let named = words.iter().filter_map(|it| named_descriptor(it.to_str()?));
        child::inherit_only(&mut command, named.collect());
        supervisor.spawn(command, rank..rank + 1, pipes)?;
    }
    supervisor.host(0..1);
    let streams = [
        io::stdout().as_fd().try_clone_to_owned()?,
        io::stderr().as_fd().try_clone_to_owned()?,
    ];
    let Pipes { stdout, stderr } = pipes.remove(0);
    redirect_output(&[stdout, stderr]);
    Ok((supervisor, streams))
}

fn finish_job(status: i32) {
    let job_status = supervisor_thread::finish(status);
    if job_status != status {
        exit_now(job_status);
    }
}
