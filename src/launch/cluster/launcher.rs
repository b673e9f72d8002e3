//! Which parallel launcher has started this process, and as which task.
//!
//! Launchers tell that in variables, which all descendants inherit. So a process may also have
//! those of an outer launcher, or those of the interactive shell in which its command was typed.

use std::{env, process};

use anyhow::{Context, Result, bail};

use super::hydra;
use crate::job::{ancestors, stat_field};
use crate::os::host::host_name;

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
const SLURM: [&str; 2] = ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"];

/// The step in which `salloc` runs its shell.
const INTERACTIVE_STEP: u32 = 0xffff_fffa;

/// This process's place among those that a cluster's launcher has started.
#[derive(Clone, Copy)]
pub struct Place {
    pub rank: usize,
    pub size: usize,
}

impl Place {
    /// None unless this process is a launcher's task. Call it once.
    pub fn find() -> Result<Option<Place>> {
        let (rank, size) = match Launcher::find() {
            None => return Ok(None),
            Some(Launcher::HydraPort) => hydra::connect()
                .context("cannot ask MPICH's mpirun for this task's rank; leave out -pmi-port")?,
            Some(Launcher::Slurm) => read_place(SLURM)?,
            Some(Launcher::Other(variables)) => read_place(variables)?,
        };
        Ok(Some(Place { rank, size }))
    }

    /// How messages name this rank.
    pub fn name(self) -> String {
        format!("rank {} on {}", self.rank, host_name())
    }
}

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
        let is_step = SLURM.iter().all(|name| is_set(name));
        if is_step && number("SLURM_TASK_PID") == Some(process::id()) && !is_slurm_shell() {
            return Some(Launcher::Slurm);
        }
        if hydra::is_launcher() && is_set("PMI_PORT") && is_set("PMI_ID") {
            return Some(Launcher::HydraPort);
        }
        let is_used = |[rank, _]: &[&str; 2]| is_set(rank) && !is_from_slurm(rank);
        let mut used = RANK_AND_SIZE.into_iter().filter(is_used);
        let complete = used.clone().find(|[_, size]| is_set(size));
        let other = complete.or_else(|| used.next()).map(Launcher::Other);
        other.or_else(|| (is_step && !is_slurm_shell()).then_some(Launcher::Slurm))
    }
}

fn read_place([rank_name, size_name]: [&str; 2]) -> Result<(usize, usize)> {
    let (rank, size) = (text(rank_name), text(size_name));
    match (rank.parse(), size.parse()) {
        (Ok(rank), Ok(size)) if rank < size => Ok((rank, size)),
        _ => bail!(
            "{rank_name}={rank} makes this a task of a parallel launcher, but {}; set {size_name} \
             to the number of tasks, or unset {rank_name} to start a separate job",
            match size.is_empty() {
                true => "the number of tasks is unknown".into(),
                false => format!("does not fit {size_name}={size}"),
            }
        ),
    }
}

/// Whether one of Slurm's `--mpi` plugins has set this variable, for this step or an outer one.
fn is_from_slurm(variable: &str) -> bool {
    let is_cray = || text("SLURM_MPI_TYPE") == "cray_shasta";
    match variable {
        "PMI_RANK" => !hydra::is_launcher() && (pmi2_step().is_some() || is_cray()),
        "PMIX_RANK" => text("PMIX_NAMESPACE").starts_with("slurm.pmix."),
        "PALS_RANKID" => is_cray(),
        _ => false,
    }
}

/// The step that Slurm's `--mpi=pmi2` has set the PMI variables for.
fn pmi2_step() -> Option<String> {
    let id = text("PMI_JOBID");
    let (job, step) = id.split_once('.')?;
    (job == text("SLURM_JOB_ID")).then(|| step.into())
}

/// The variables of an outer step, which would make the MPI library write to a wrong descriptor.
pub fn stale_variables() -> &'static [&'static str] {
    let is_outer = pmi2_step().is_some_and(|step| step != text("SLURM_STEP_ID"));
    match is_outer && Launcher::find() == Some(Launcher::Slurm) {
        true => &["PMI_FD", "PMI_JOBID", "PMI_RANK", "PMI_SIZE"],
        false => &[],
    }
}

/// Whether the step's variables are those of a shell that a user types in. `SLURM_PTY_PORT` alone
/// does not tell: every task of `srun --pty` has it, and so has each step started from its shell.
fn is_slurm_shell() -> bool {
    if number("SLURM_STEP_ID") == Some(INTERACTIVE_STEP) {
        return true;
    }
    let task = number("SLURM_TASK_PID");
    let within_task = ancestors(process::id()).take_while(|pid| Some(*pid) != task);
    is_set("SLURM_PTY_PORT")
        && number("SLURM_PROCID") == Some(0)
        && task != Some(process::id())
        && within_task.chain(task).any(is_interactive_shell)
}

/// A shell with job control has a terminal, and ignores its Ctrl-Z.
fn is_interactive_shell(pid: u32) -> bool {
    const TERMINAL_FIELD: usize = 7;
    const IGNORED_SIGNALS_FIELD: usize = 33;
    let field = |number| stat_field(pid, number).unwrap_or(0);
    field(TERMINAL_FIELD) != 0 && field(IGNORED_SIGNALS_FIELD) & 1 << (libc::SIGTSTP - 1) != 0
}

fn text(variable: &str) -> String {
    env::var(variable).unwrap_or_default()
}

fn number(variable: &str) -> Option<u32> {
    text(variable).parse().ok()
}

pub fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}
