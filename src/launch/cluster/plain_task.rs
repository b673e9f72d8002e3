//! `mpirun -np 4 java Main`: the JVM itself is a launcher's task, with no `sysvrun` around it.

use std::path::Path;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};

use super::binding::undo_default_binding;
use super::launcher::Launcher;
use super::task::Task;
use super::variables::text;
use super::{hydra, rank};
use crate::cluster;
use crate::job::{self, Board, RankHandle};
use crate::os::process::{ancestors, executable};
use crate::sysv;

/// None unless this process is a launcher's task. Only a job on several hosts needs the shim.
pub fn join(
    shim: &Path,
    start_timeout: Duration,
    host_timeout: Option<Duration>,
) -> Result<Option<(RankHandle, Task)>> {
    let Some(task @ Task { rank, size }) = Task::find()? else {
        return Ok(None);
    };
    undo_default_binding();
    if let Some(name) = name_on_one_host(size) {
        let board = job::discover(&name, rank, size, start_timeout)?;
        return Ok(Some((RankHandle::new(board, rank), task)));
    }
    ensure!(
        shim.is_file(),
        "rank {rank} is in a job that may span hosts, which needs the MPI shim {}; build it with \
         lib/sysvdev/shim/build.sh, or name another with -Dsysvdev.shim=FILE",
        shim.display()
    );
    for (name, value) in rank::mpi_defaults() {
        // SAFETY: the JVM's threads have read the variables that they need by now, and glibc
        // leaves an old value in place for a reader that has it.
        unsafe { env::set_var(name, value) };
    }
    sysv::reclaim_orphans();
    let board = Board::create(size)?;
    let handle = RankHandle::new(board.clone(), rank);
    thread::spawn(move || board.follow(drop));
    cluster::join(handle, shim, host_timeout).context("cannot join the job")?;
    Ok(Some((handle, task)))
}

/// A name that only this job's ranks have, if the launcher says that all are on this host.
fn name_on_one_host(size: usize) -> Option<String> {
    let is_all = |variable| text(variable) == size.to_string();
    let name = if size == 1 {
        std::process::id().to_string()
    } else if Launcher::find() == Some(Launcher::Slurm) {
        let step = [text("SLURM_JOB_ID"), text("SLURM_STEP_ID")].join(".");
        (text("SLURM_STEP_NUM_NODES") == "1").then_some(step)?
    } else if hydra::is_launcher() {
        let is_proxy = |pid: &u32| executable(*pid).is_some_and(|it| it.ends_with(hydra::PROXY));
        let proxy = ancestors(std::process::id()).find(is_proxy)?;
        is_all("MPI_LOCALNRANKS").then(|| proxy.to_string())?
    } else {
        // Open MPI 4 may give two jobs one namespace, but not one session folder.
        let job = [text("PMIX_NAMESPACE"), text("PMIX_SERVER_TMPDIR")].concat();
        (is_all("OMPI_COMM_WORLD_LOCAL_SIZE") && !job.is_empty()).then_some(job)?
    };
    Some(format!("task\0{name}"))
}
