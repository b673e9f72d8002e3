//! A supervisor inside a JVM that holds ranks itself. At exit the JVM takes the job's status.

use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::event::Event;
use super::outcome::{REFUSED, signal_status};
use super::supervisor::Supervisor;
use crate::os::exit::exit_now;
use crate::os::mutex::lock;
use crate::os::signal;

struct SupervisorThread {
    events: Sender<Event>,
    /// Returns the job's status.
    thread: JoinHandle<i32>,
}

/// Taken when this process begins to exit.
static SUPERVISOR: Mutex<Option<SupervisorThread>> = Mutex::new(None);

/// `prepare` runs on the new thread. With the supervisor it gives what to do once the ranks have
/// ended, before the last of their output is written.
pub fn start<After: FnOnce()>(
    timeout: Option<Duration>,
    prepare: impl FnOnce() -> Result<(Supervisor, After)> + Send + 'static,
) -> Result<()> {
    let mut running = lock(&SUPERVISOR);
    ensure!(running.is_none(), "this JVM has started a job already");
    let (report, started) = mpsc::channel();
    let thread = thread::Builder::new().spawn(move || match prepare() {
        Ok((supervisor, after)) => {
            let _ = report.send(Ok(supervisor.events()));
            supervise(supervisor, timeout, after)
        }
        Err(error) => {
            let _ = report.send(Err(error));
            REFUSED
        }
    })?;
    let events = started.recv()??;
    *running = Some(SupervisorThread { events, thread });
    Ok(())
}

fn supervise(mut supervisor: Supervisor, timeout: Option<Duration>, after: impl FnOnce()) -> i32 {
    let outcome = supervisor.wait(timeout);
    after();
    let status = supervisor.close(outcome);
    if lock(&SUPERVISOR).is_some() {
        // The job has failed and ranks of this process still run, so it is killed like the others.
        exit_now(status);
    }
    status
}

/// Says that this process is exiting with `status`, waits for the job's end, and gives its status.
pub fn finish(status: i32) -> i32 {
    static JOB_STATUS: OnceLock<i32> = OnceLock::new();
    *JOB_STATUS.get_or_init(|| {
        let Some(SupervisorThread { events, thread }) = lock(&SUPERVISOR).take() else {
            return status;
        };
        // The JVM has stopped, so its handlers would no longer end the process.
        signal::die_on_termination();
        if let Some(signal) = ending_signal(status) {
            let _ = events.send(Event::Signal(signal));
        }
        let _ = events.send(Event::Exiting(status));
        thread.join().unwrap_or(status)
    })
}

/// The signal on which a JVM exits with `status`.
pub fn ending_signal(status: i32) -> Option<i32> {
    (signal::TERMINATION.into_iter()).find(|signal| status == signal_status(*signal))
}
