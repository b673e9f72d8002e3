//! Moves fragments of messages between ranks, in order for each pair.
//!
//! The endpoint sees only [`Links`]: it pushes a [`Header`] and some bytes to a rank, or is told
//! that there is no room, and it peeks at and takes the next fragment from a rank. Nothing here
//! blocks, matches or buffers.

mod doorbell;
mod header;
mod inbox;
mod links;
mod pool;
mod receiver;
mod remote;
mod ring;
mod sender;

pub use doorbell::Alarm;
pub use header::{Fragment, Header, Kind, MAX_MESSAGE_BYTES};
pub use inbox::{Geometry, Inbox};
pub use links::{LONGEST_PIECE_BYTES, Links, Shared, Sleeper};
pub use remote::{Cluster, Cpus, Network, host_name, nap};
pub use ring::INLINE_BYTES;

#[cfg(loom)]
use loom::sync::atomic;
#[cfg(not(loom))]
use std::sync::atomic;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "the shared memory between this rank and rank {rank} is damaged: {what}; \
         look for a program that writes to this job's segments"
    )]
    Damaged { rank: usize, what: &'static str },
    #[error(
        "rank {rank} uses segment layout {found} and this rank layout {wanted}; \
         start all ranks with the same release of sysvdev"
    )]
    Version {
        rank: usize,
        found: u64,
        wanted: u64,
    },
    #[error(
        "rank {rank} on {host} has not answered for {seconds} s; check that host and the network, \
         or allow longer with -Dsysvdev.hostTimeout=SECONDS"
    )]
    Silent {
        rank: usize,
        host: String,
        seconds: u64,
    },
    #[error("{0}")]
    Cluster(String),
    #[error(transparent)]
    Job(#[from] crate::job::Error),
}

/// What is wrong with a value read from shared memory.
type Damage = &'static str;
