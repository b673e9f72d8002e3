//! `java -Dsysvdev.np=4 Main`: this JVM is rank 0, and a thread in it is the launcher.
//!
//! The other ranks run this process's own command line again. At exit this process waits for them,
//! and takes the job's status as its own.

use std::os::fd::{AsFd, OwnedFd};
use std::process::Command;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::{env, io};

use anyhow::{Context, Result, ensure};

use super::debuggers::{remove_debuggers_from_environment, without_debuggers};
use super::event::Event;
use super::outcome::{REFUSED, signal_status};
use super::output::Pipes;
use super::properties::{job_properties, rank_property};
use super::supervisor::Supervisor;
use crate::job::Board;
use crate::os::exit::{exit_now, on_exit};
use crate::os::file::{named_descriptor, redirect_output};
use crate::os::mutex::lock;
use crate::os::{child, signal};
use crate::sysv;

struct SupervisorThread {
    events: Sender<Event>,
    /// Returns the job's status.
    thread: JoinHandle<i32>,
}

/// Taken when this process begins to exit.
static SUPERVISOR: Mutex<Option<SupervisorThread>> = Mutex::new(None);

/// Starts ranks 1 and up.
pub fn start(size: usize) -> Result<Arc<Board>> {
    let mut running = lock(&SUPERVISOR);
    ensure!(running.is_none(), "this JVM has started a job already");
    child::keep_statuses();
    sysv::reclaim_orphans();
    let board = Board::create(size)?;
    let (report, started) = mpsc::channel();
    let shared = board.clone();
    // The ranks are this thread's children, so they outlive the thread that called Init.
    let thread = thread::Builder::new().spawn(move || match spawn_ranks(&shared) {
        Ok((supervisor, streams)) => {
            let _ = report.send(Ok(supervisor.events()));
            supervise(supervisor, &streams)
        }
        Err(error) => {
            let _ = report.send(Err(error));
            REFUSED
        }
    })?;
    let events = started.recv()??;
    *running = Some(SupervisorThread { events, thread });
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
    supervisor.host_rank_zero();
    let streams = [
        io::stdout().as_fd().try_clone_to_owned()?,
        io::stderr().as_fd().try_clone_to_owned()?,
    ];
    let Pipes { stdout, stderr } = pipes.remove(0);
    redirect_output(&[stdout, stderr]);
    Ok((supervisor, streams))
}

fn supervise(mut supervisor: Supervisor, streams: &[impl AsFd; 2]) -> i32 {
    let outcome = supervisor.wait(None);
    redirect_output(streams);
    let status = supervisor.close(outcome);
    if lock(&SUPERVISOR).is_some() {
        // The job has failed and rank 0 is still running, so it is killed like the others.
        exit_now(status);
    }
    status
}

fn finish_job(status: i32) {
    let Some(SupervisorThread { events, thread }) = lock(&SUPERVISOR).take() else {
        return;
    };
    for signal in signal::TERMINATION {
        // The JVM has stopped, so its handler would no longer end the process.
        signal::restore_default(signal);
        // That is how a JVM exits on a signal.
        if status == signal_status(signal) {
            let _ = events.send(Event::Signal(signal));
        }
    }
    let _ = events.send(Event::Exiting(status));
    if let Ok(job_status) = thread.join()
        && job_status != status
    {
        exit_now(job_status);
    }
}
