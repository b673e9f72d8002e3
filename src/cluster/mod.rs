//! This process's part in a job that `mpirun` or the like has started on several hosts.
//!
//! All ranks synchronise over the network at the start, in each `MPI.Init`, and when they exit.
//! In any other job [`join`] is never called, and the other functions add nothing.

mod bootstrap;
mod keepalive;
mod life_cycle;

pub use life_cycle::{connect, exchange, join};
