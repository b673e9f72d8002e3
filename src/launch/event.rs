//! What the launcher's other threads tell its supervisor.

use std::io;
use std::sync::Arc;

use crate::job::{self, Board};

pub enum Event {
    /// The process with this index has ended, and is not yet reaped.
    ChildExited(usize),
    /// This process holds ranks, and is exiting with this status.
    Exiting(i32),
    /// A signal that ends the job.
    Signal(i32),
    /// A signal that is only passed on.
    UserSignal(i32),
    CannotWrite(io::Error),
    /// One stream's output is all written.
    Relayed,
    /// The one rank of a cluster job has found its host's board.
    HostBoard(Result<Arc<Board>, job::Error>),
}
