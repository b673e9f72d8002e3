//! This process's part in a job that `mpirun` or the like has started on several hosts.
//!
//! All ranks synchronise over the network at the start, in each `MPI.Init`, and when they exit.
//! In any other job [`join`] is never called, and the other functions add nothing.

#[cfg(not(portable))]
mod bootstrap;
#[cfg(not(portable))]
mod keepalive;
#[cfg(not(portable))]
mod life_cycle;
#[cfg(portable)]
mod one_host;

#[cfg(not(portable))]
pub use life_cycle::{connect, exchange, join};
#[cfg(portable)]
pub use one_host::{connect, exchange};
