//! This process's rank among the tasks that a parallel launcher has started.

use anyhow::{Context, Result, bail};

use super::launcher::Launcher;
use super::variables::text;
use super::{hydra, slurm};

#[derive(Clone, Copy)]
pub struct Task {
    pub rank: usize,
    pub size: usize,
}

impl Task {
    /// None unless this process is a launcher's task. Call it once.
    pub fn find() -> Result<Option<Task>> {
        let (rank, size) = match Launcher::find() {
            None => return Ok(None),
            Some(Launcher::HydraPort) => hydra::connect()
                .context("cannot ask MPICH's mpirun for this task's rank; leave out -pmi-port")?,
            Some(Launcher::Slurm) => read_rank_and_size(slurm::RANK_AND_SIZE)?,
            Some(Launcher::Other(variables)) => read_rank_and_size(variables)?,
        };
        Ok(Some(Task { rank, size }))
    }
}

fn read_rank_and_size([rank_name, size_name]: [&str; 2]) -> Result<(usize, usize)> {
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
