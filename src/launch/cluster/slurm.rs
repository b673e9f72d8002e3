//! What Slurm's variables say of this process, and how to end its job step.

use std::env;
use std::process::{self, Command};

use super::hydra;
use super::variables::{is_set, number, text};
use crate::os::process::{ancestors, is_interactive_shell};

pub const RANK_AND_SIZE: [&str; 2] = ["SLURM_PROCID", "SLURM_STEP_NUM_TASKS"];

/// The step in which `salloc` runs its shell.
const INTERACTIVE_STEP: u32 = 0xffff_fffa;

/// Whether this process is a task of `srun`, or descends from one that is no interactive shell.
pub fn is_within_task() -> bool {
    RANK_AND_SIZE.iter().all(|name| is_set(name)) && !is_shell_step()
}

/// Whether `srun` has started this very process.
pub fn is_task() -> bool {
    number("SLURM_TASK_PID") == Some(process::id()) && is_within_task()
}

/// Whether the PMI variables were set for a step that this one runs within.
pub fn has_outer_pmi_variables() -> bool {
    pmi2_step().is_some_and(|step| step != text("SLURM_STEP_ID"))
}

/// Ends all tasks of this step. By default `srun` lets a step outlive a failed task.
pub fn cancel_step() {
    if let (Ok(job), Ok(step)) = (env::var("SLURM_JOB_ID"), env::var("SLURM_STEP_ID")) {
        let _ = Command::new("scancel")
            .args(["--signal=TERM", &format!("{job}.{step}")])
            .status();
    }
}

/// Whether one of Slurm's `--mpi` plugins has set this variable, for this step or an outer one.
pub fn has_set(variable: &str) -> bool {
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

/// Whether the step's variables are those of a shell that a user types in. `SLURM_PTY_PORT` alone
/// does not tell: every task of `srun --pty` has it, and so has each step started from its shell.
fn is_shell_step() -> bool {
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
