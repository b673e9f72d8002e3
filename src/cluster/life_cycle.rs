//! The process's part in a cluster job, from before `main` to its exit.

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::ptr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::job::{Board, print};
use crate::launch::embedded::on_exit;
use crate::transport::{Cluster, Error};

static JOINED: OnceLock<(Cluster, Arc<Board>, usize)> = OnceLock::new();

/// None unless a cluster's launcher has started this process.
pub fn cluster() -> Option<&'static Cluster> {
    JOINED.get().map(|(cluster, ..)| cluster)
}

/// Gives the board of this rank's host.
pub fn join(
    shim: &Path,
    own: &Board,
    rank: usize,
    host_timeout: Option<Duration>,
) -> Result<Arc<Board>, Error> {
    let (cluster, board) = Cluster::join(shim, own, rank, host_timeout)?;
    JOINED.get_or_init(|| (cluster, board.clone(), rank));
    // SAFETY: the JVM keeps this library loaded, and the hook ignores its argument.
    unsafe { on_exit(leave, ptr::null_mut()) };
    Ok(board)
}

/// It runs after Java's shutdown hooks, which may still call `MPI.Finalize`.
extern "C" fn leave(status: c_int, _: *mut c_void) {
    if let Some((cluster, board, rank)) = JOINED.get()
        && board.may_exit(*rank, status)
        // After any other error the launcher reports that the MPI library was not finalized.
        && let Err(error @ Error::Silent { .. }) = cluster.leave(status)
    {
        print(&format!("sysvdev: rank {rank}: at exit, {error}"));
        // SAFETY: it takes no pointers. An exit hook has no other way to change the status.
        unsafe { libc::_exit(status.max(1)) };
    }
}
