//! Jobs on several hosts: machines files, and the MPI launchers that start one `sysvrun` per rank.

mod binding;
mod hydra;
pub mod launcher;
mod lost_hosts;
pub mod machines;
pub mod mpirun;
pub mod plain_task;
pub mod quoting;
pub mod rank;
mod shim;
mod slurm;
pub mod task;
mod variables;
