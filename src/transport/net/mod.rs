//! The transport to ranks on other hosts, through the MPI library that started the job.
//!
//! [`Cluster`] lasts as long as the process. For each Init..Finalize cycle it lends the library to
//! a [`Network`], which [`super::Links`] uses for every rank that has no inbox here.

mod cluster;
mod cpus;
mod library;
mod lookout;
mod network;
mod packet;
mod silence;

pub use cluster::{Cluster, host_name};
pub use cpus::Cpus;
pub use network::Network;

use std::time::Duration;

/// How long to sleep when nothing has happened for `idle`. No futex is woken for news from the
/// network, so a sleeper looks again after a small share of the time that it has waited.
pub fn nap(idle: Duration) -> Duration {
    (idle / 8).clamp(Duration::from_micros(20), Duration::from_millis(10))
}
