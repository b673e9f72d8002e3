//! What can go wrong between two ranks.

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
pub(super) type Damage = &'static str;
