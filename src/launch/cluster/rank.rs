//! `sysvrun` under `mpirun`, `mpiexec` or `srun`: it runs one rank, and tells how that ended.

use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::process::parent_id;
use std::path::{self, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::binding::undo_default_binding;
use super::jvm::{Jvm, library_folder};
use super::options::Options;
use super::output::poll;
use super::place::{Launcher, Place, stale_variables};
use super::signals::{catch_signals, ending_signals, forward_signals};
use super::supervisor::{Event, Supervisor, inherit};
use super::witness::Witness;
use super::{hydra, job_properties, rank_property};
use crate::job::{Board, REPORTER, open_pidfd};
use crate::os::host::host_name;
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

/// Lets the launcher pass on the last output before it kills the job.
const OUTPUT_DELAY: Duration = Duration::from_millis(200);

impl Place {
    /// `is_watched` if a `sysvrun` has started the launcher, and will name a lost host.
    pub fn run(self, options: &Options, is_watched: bool) -> Result<i32> {
        let Place { rank, size } = self;
        ensure!(
            !options.has_ranks || options.ranks == size,
            "-np {} contradicts the launcher, which started {size} ranks; leave it out",
            options.ranks
        );
        let launcher = parent_id();
        let shim = find_shim(options)?;
        undo_default_binding();
        let signals = catch_signals()?;
        let mut senders = SignalsInfo::<WithRawSiginfo>::new(ending_signals())?;
        let jvm = Jvm::prepare(options)?;
        sysv::reclaim_orphans();
        let board = Board::create(size)?;
        let (mut supervisor, pipes) = Supervisor::of_rank(board.clone(), self, options.tag_output)?;
        forward_signals(signals, &supervisor);

        let mut command = jvm.command(rank);
        command
            .args(job_properties(&board))
            .arg(rank_property(rank));
        command.arg(format!("-Dsysvdev.shim={}", shim.display()));
        command.envs((MPI_DEFAULTS.into_iter()).filter(|(name, _)| env::var_os(name).is_none()));
        for name in stale_variables() {
            command.env_remove(name);
        }
        if let Some(socket) = hydra::connection() {
            // The library goes on with this connection, as if mpirun had opened it.
            inherit(&mut command, vec![socket]);
            command.env_remove("PMI_PORT").env_remove("PMI_ID");
            command.env("PMI_FD", socket.to_string());
            command.env("PMI_RANK", rank.to_string());
            command.env("PMI_SIZE", size.to_string());
        }
        jvm.add_program(&mut command, "sysvdev.launch.Entry");
        supervisor.spawn(command, rank..rank + 1, pipes)?;
        let events = supervisor.events();
        let (keep_witness, witness) = mpsc::channel();
        thread::spawn(move || {
            board.follow(|host| {
                if let Ok(host) = &host
                    && !is_watched
                    && hydra::is_first_on_host()
                {
                    let _ = keep_witness.send(Witness::start(&host_names(host)));
                }
                let _ = events.send(Event::Moved(host));
            });
        });
        end_with_launcher(launcher, supervisor.events());

        let mut outcome = supervisor.wait(options.timeout.filter(|_| rank == REPORTER));
        drop(witness);
        if outcome.lines.is_empty()
            && let Some(info) = senders.pending().find(|it| is_news(it, launcher))
        {
            let (name, signal) = (self.name(), info.si_signo);
            (outcome.lines).push(format!("sysvrun: {name} was ended by signal {signal}"));
        }
        // After Abort(0) the status alone would pass for a success.
        let has_last_words = !outcome.lines.is_empty();
        let status = supervisor.close(outcome);
        if status != 0 || has_last_words {
            abort_job(status);
        } else if hydra::is_launcher() {
            hydra::finalize();
        }
        Ok(status)
    }
}

/// Whether a signal may be this host's alone, as when it shuts down. Those of a launcher or a
/// terminal go to the whole job.
fn is_news(signal: &libc::siginfo_t, launcher: u32) -> bool {
    // SAFETY: the field is a plain number, whatever the signal.
    signal.si_code != libc::SI_KERNEL && unsafe { signal.si_pid() } as u32 != launcher
}

/// Each host's name once, in the order of their first ranks.
fn host_names(board: &Board) -> Vec<String> {
    let mut names = Vec::new();
    for name in (0..board.size()).map(|rank| board.host_name(rank)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// Nobody else would end a rank whose launcher's daemon has died. `PR_SET_PDEATHSIG` does not
/// serve, since Open MPI starts ranks from threads that end early.
fn end_with_launcher(launcher: u32, events: Sender<Event>) {
    if let Ok(pidfd) = open_pidfd(launcher) {
        // Hydra's `mpiexec` reads this until the ranks, which inherit their proxy's socket, are gone.
        let report = hydra::is_first_on_host().then(|| hydra::stderr_of(launcher));
        thread::spawn(move || {
            while !poll([pidfd.as_raw_fd()], libc::POLLIN, None)[0] {}
            if let Some(mut report) = report.flatten() {
                let line = format!("sysvrun: MPICH's daemon on {} has died\n", host_name());
                let _ = report.write_all(line.as_bytes());
            }
            events.send(Event::Signal(libc::SIGHUP))
        });
    }
}

/// Also refuses what a cluster job cannot do.
pub fn find_shim(options: &Options) -> Result<PathBuf> {
    for (flag, is_given) in [
        ("-dev multicore", options.multicore),
        ("--stats", options.stats),
        ("--trace", options.trace.is_some()),
    ] {
        ensure!(!is_given, "{flag} is not supported in a cluster job");
    }
    let folder = library_folder()?;
    let shim = (options.shim.clone()).unwrap_or_else(|| folder.join("libsysvdev-mpi.so"));
    ensure!(
        shim.is_file(),
        "a cluster job needs the MPI shim {}; build it once with {}",
        shim.display(),
        folder.join("shim/build.sh").display()
    );
    path::absolute(shim).context("cannot tell where the shim is")
}

/// Has the launcher end the other ranks, if this process's exit with `status` would not.
pub fn abort_job(status: i32) {
    thread::sleep(OUTPUT_DELAY);
    if hydra::is_launcher() {
        hydra::abort(status);
    } else if let Some(step) = own_slurm_step() {
        let _ = Command::new("scancel")
            .args(["--signal=TERM", &step])
            .status();
    }
}

/// None unless `srun` started this rank itself. By default it lets a step outlive a failed task.
fn own_slurm_step() -> Option<String> {
    let (job, step) = (env::var("SLURM_JOB_ID"), env::var("SLURM_STEP_ID"));
    let step = format!("{}.{}", job.ok()?, step.ok()?);
    (Launcher::find()? == Launcher::Slurm).then_some(step)
}
