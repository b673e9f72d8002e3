//! Why a rank cannot take its place in a job.

use crate::sysv;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    System(#[from] sysv::Error),
    #[error("rank {rank} cannot start, because rank {lost} {why}")]
    Lost {
        rank: usize,
        lost: usize,
        why: String,
    },
    #[error("{0}")]
    Refused(String),
}
