//! `sysvrun` under `mpirun`, `mpiexec` or `srun`: it runs one rank, and tells how that ended.

use std::io::Write;
use std::os::unix::process::parent_id;
use std::sync::mpsc::Sender;
use std::{env, thread};

use anyhow::{Result, ensure};

use super::binding::undo_default_binding;
use super::hydra;
use super::launcher::{abort_job, is_sent_to_whole_task, stale_variables};
use super::shim::find_shim;
use super::task::Task;
use crate::job::{Board, REPORTER};
use crate::launch::event::Event;
use crate::launch::jvm::Jvm;
use crate::launch::options::Options;
use crate::launch::outcome::rank_on_this_host;
use crate::launch::properties::{job_properties, rank_property};
use crate::launch::recording::cluster_properties;
use crate::launch::signals::{catch_signals, forward_signals, termination_signals};
use crate::launch::supervisor::Supervisor;
use crate::os::host::host_name;
use crate::os::process::{PidFd, stderr_writer};
use crate::os::signal::{Caught, SIGHUP, Signals};
use crate::sysv;

/// Settings for the MPI library, unless the user has made them.
const MPI_DEFAULTS: [(&str, &str); 5] = [
    // These would take over signals that the JVM needs.
    ("UCX_ERROR_SIGNALS", ""),
    ("UCX_DEBUG_SIGNO", "0"),
    ("HFI_NO_BACKTRACE", "1"),
    ("IPATH_NO_BACKTRACE", "1"),
    // The endpoint yields and sleeps by itself, and polls with its lock held.
    ("OMPI_MCA_mpi_yield_when_idle", "0"),
];

pub fn mpi_defaults() -> impl Iterator<Item = (&'static str, &'static str)> {
    (MPI_DEFAULTS.into_iter()).filter(|(name, _)| env::var_os(name).is_none())
}

/// Returns the exit status.
pub fn run(Task { rank, size }: Task, options: &Options) -> Result<i32> {
    ensure!(
        !options.has_ranks || options.ranks == size,
        "-np {} contradicts the launcher, which started {size} ranks; leave it out",
        options.ranks
    );
    let launcher = parent_id();
    let shim = find_shim(options)?;
    undo_default_binding();
    let signals = catch_signals()?;
    let mut terminations = Signals::catch(termination_signals())?;
    let jvm = Jvm::prepare(options)?;
    sysv::reclaim_orphans();
    let board = Board::create(size)?;
    let (mut supervisor, pipes) = Supervisor::of_rank(board.clone(), rank, options.tag_output)?;
    forward_signals(signals, supervisor.events(), is_sent_to_whole_task);

    let mut command = jvm.command(rank);
    command
        .args(job_properties(&board))
        .arg(rank_property(rank));
    command.arg(format!("-Dsysvdev.shim={}", shim.display()));
    command.envs(mpi_defaults());
    command.args(cluster_properties(options)?);
    for name in stale_variables() {
        command.env_remove(name);
    }
    hydra::pass_connection(&mut command, rank, size);
    jvm.add_program(&mut command, "sysvdev.launch.Entry");
    supervisor.spawn(command, rank..rank + 1, pipes)?;
    let events = supervisor.events();
    thread::spawn(move || board.follow(|host| drop(events.send(Event::HostBoard(host)))));
    end_with_launcher(launcher, supervisor.events());

    let mut outcome = supervisor.wait(options.timeout.filter(|_| rank == REPORTER));
    if outcome.lines.is_empty()
        && let Some(signal) = terminations.pending().find(|it| may_be_local(it, launcher))
    {
        let (name, signal) = (rank_on_this_host(rank), signal.number);
        (outcome.lines).push(format!("sysvrun: {name} was ended by signal {signal}"));
    }
    // After Abort(0) the status alone would pass for a success.
    let has_summary = !outcome.lines.is_empty();
    let status = supervisor.close(outcome);
    if status != 0 || has_summary {
        abort_job(status);
    } else if hydra::is_launcher() {
        hydra::finalize();
    }
    Ok(status)
}

/// Whether a signal may be this host's alone, as when it shuts down. Those of a launcher or a
/// terminal go to the whole job.
fn may_be_local(signal: &Caught, launcher: u32) -> bool {
    signal.sender.is_some_and(|sender| sender != launcher)
}

/// Nobody else would end a rank whose launcher's daemon has died. `PR_SET_PDEATHSIG` does not
/// serve, since Open MPI starts ranks from threads that end early.
fn end_with_launcher(launcher: u32, events: Sender<Event>) {
    if let Ok(Some(pidfd)) = PidFd::open(launcher) {
        // Hydra's `mpiexec` reads this for as long as a rank holds its proxy's socket.
        let report = hydra::is_first_on_host().then(|| stderr_writer(launcher));
        thread::spawn(move || {
            pidfd.await_exit();
            if let Some(mut report) = report.flatten() {
                let line = format!("sysvrun: MPICH's daemon on {} has died\n", host_name());
                let _ = report.write_all(line.as_bytes());
            }
            events.send(Event::Signal(SIGHUP))
        });
    }
}
