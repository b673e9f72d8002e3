//! Which parallel launcher has started this process, and what depends on that.
//!
//! Launchers tell that in variables, which all descendants inherit. So a process may also have
//! those of an outer launcher, or those of the interactive shell in which its command was typed.

use std::time::Duration;
use std::{process, thread};

use super::variables::is_set;
use super::{hydra, slurm};
use crate::os::process::{ancestors, group};
use crate::os::signal::Caught;

/// The variables for a task's rank and for the number of tasks. Slurm's are not here, since the
/// daemons of these launchers may be its tasks.
const RANK_AND_SIZE: [[&str; 2]; 9] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["FLUX_TASK_RANK", "FLUX_JOB_SIZE"],
    ["JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"],
    // These launchers tell the size to the MPI library alone, so the user has to set it.
    ["PALS_RANKID", "PMI_SIZE"],
    ["ALPS_APP_PE", "PMI_SIZE"],
    ["PMIX_RANK", "PMI_SIZE"],
    ["PMI_ID", "PMI_SIZE"],
];

/// Lets the launcher pass on the last output before it kills the job.
const OUTPUT_DELAY: Duration = Duration::from_millis(200);

#[derive(PartialEq)]
pub enum Launcher {
    Slurm,
    /// MPICH's `mpirun -pmi-port`, which has to be asked.
    HydraPort,
    Other([&'static str; 2]),
}

impl Launcher {
    /// The innermost one.
    pub fn find() -> Option<Launcher> {
        if slurm::is_task() {
            return Some(Launcher::Slurm);
        }
        if hydra::is_launcher() && is_set("PMI_PORT") && is_set("PMI_ID") {
            return Some(Launcher::HydraPort);
        }
        let is_used = |[rank, _]: &[&str; 2]| is_set(rank) && !slurm::has_set(rank);
        let mut used = RANK_AND_SIZE.into_iter().filter(is_used);
        let complete = used.clone().find(|[_, size]| is_set(size));
        let other = complete.or_else(|| used.next()).map(Launcher::Other);
        other.or_else(|| slurm::is_within_task().then_some(Launcher::Slurm))
    }
}

/// The variables of an outer step, which would make the MPI library write to a wrong descriptor.
pub fn stale_variables() -> &'static [&'static str] {
    match slurm::has_outer_pmi_variables() && Launcher::find() == Some(Launcher::Slurm) {
        true => &["PMI_FD", "PMI_JOBID", "PMI_RANK", "PMI_SIZE"],
        false => &[],
    }
}

/// `mpirun` and Slurm signal all processes of a task, the JVMs included. Their daemons are outside
/// the task's process group, unlike a script around this process.
pub fn is_sent_to_whole_task(signal: &Caught) -> bool {
    let own = process::id();
    let is_daemon = |sender| ancestors(own).any(|pid| pid == sender) && group(sender) != group(own);
    Launcher::find().is_some() && signal.sender.is_some_and(is_daemon)
}

/// Has the launcher end the other ranks, if this process's exit with `status` would not.
pub fn abort_job(status: i32) {
    thread::sleep(OUTPUT_DELAY);
    if hydra::is_launcher() {
        hydra::abort(status);
    } else if Launcher::find() == Some(Launcher::Slurm) {
        slurm::cancel_step();
    }
}
