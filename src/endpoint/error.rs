//! Why a call failed. The caller's front adds its own rank and the call's name.

use super::signature::Signature;
use crate::transport;

/// Boxed, so that a result stays in registers on the paths that succeed.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Fault>);

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("this rank has finalized; make all calls before MPI.Finalize")]
    Closed,
    #[error("there is no rank {rank}; the job's ranks are 0 to {}", size - 1)]
    NoSuchRank { rank: i32, size: usize },
    #[error("the communicator has been freed, or this rank is not in it")]
    NoTeam,
    #[error("rank {rank}, which this call needs, {how}")]
    Lost { rank: usize, how: String },
    #[error(
        "rank {rank}, which this call needs, has called MPI.Finalize; \
         check that every send has its receive and that all ranks make the same collective calls"
    )]
    Finalized { rank: usize },
    #[error(
        "no rank is left to send the message: {ranks} called MPI.Finalize; \
         check that every receive has its send"
    )]
    AllFinalized { ranks: String },
    #[error(
        "rank {rank} has called {signature} and then MPI.Finalize, and no receive matches a \
         collective; make that call on every rank"
    )]
    SentByCollective { rank: usize, signature: Signature },
    #[error("rank {rank} was given up for lost, so no message can reach it; start the job again")]
    Severed { rank: usize },
    #[error("the send of rank {rank} failed after this receive had matched it; see its error")]
    Aborted { rank: usize },
    #[error("the thread was interrupted; no message is lost, so the call may be repeated")]
    Interrupted,
    #[error("the thread's stack is too full to wait; recurse less deeply, or raise -Xss")]
    StackFull,
    /// A caller that may not block must park, and repeat the call after its wake.
    #[error("the call would block")]
    WouldBlock,
    #[error("no memory to buffer a message of {bytes} bytes; post its receive first or send less")]
    OutOfMemory { bytes: usize },
    /// A member is seen in another collective, which the layer above puts into words.
    #[error("rank {rank} is in another collective call")]
    OutOfStep {
        rank: usize,
        signature: Signature,
        ahead: bool,
    },
    #[error("{0}")]
    Collective(String),
    /// A block of a collective is longer than its receiver expects.
    #[error("{0}")]
    Truncated(String),
    /// A built-in operation is not defined on the datatype.
    #[error("{0}")]
    Unsuited(String),
    /// Another member has given the collective up, perhaps since a rank was lost.
    #[error("{text}")]
    Relayed { text: String, loss: bool },
    /// The caller's own code failed. Its exception is pending, and the text is for the others.
    #[error("the operation threw {0}")]
    Callback(String),
    #[error(transparent)]
    Transport(#[from] transport::Error),
}

impl Error {
    pub fn fault(&self) -> &Fault {
        &self.0
    }

    #[inline]
    pub fn would_block(&self) -> bool {
        matches!(*self.0, Fault::WouldBlock)
    }

    /// Whether the call has only stopped waiting, and its request goes on.
    pub fn is_pause(&self) -> bool {
        matches!(*self.0, Fault::WouldBlock | Fault::Interrupted)
    }

    /// Whether the cause is the death of another rank.
    pub fn is_loss(&self) -> bool {
        matches!(
            *self.0,
            Fault::Lost { .. }
                | Fault::Transport(transport::Error::Silent { .. })
                | Fault::Relayed { loss: true, .. }
        )
    }
}

impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Error {
        Error(Box::new(fault))
    }
}

impl From<transport::Error> for Error {
    #[cold]
    fn from(error: transport::Error) -> Error {
        Fault::from(error).into()
    }
}
