//! This process's part in a job that `mpirun` or the like has started on several hosts.
//!
//! All ranks meet over the network at the start, in each `MPI.Init`, and when they exit. In any
//! other job [`join`] is never called, and the other functions do nothing.

mod bootstrap;
mod cpus;
mod keepalive;
mod life_cycle;

pub use cpus::Cpus;
pub use life_cycle::{connect, exchange, further_cpus, join};
