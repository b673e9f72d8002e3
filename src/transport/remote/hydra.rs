//! Two words to Hydra, MPICH's launcher, for when the MPI library will not say them.

use std::env;

/// Returns false if Hydra did not start this process.
fn say(line: &str) -> bool {
    let socket = env::var("PMI_FD").ok().and_then(|it| it.parse().ok());
    // SAFETY: the pointer and the length are those of `line`.
    let send = |socket| unsafe { libc::send(socket, line.as_ptr().cast(), line.len(), 0) > 0 };
    socket.filter(|_| is_launcher()).is_some_and(send)
}

pub fn is_launcher() -> bool {
    env::var_os("MPI_LOCALNRANKS").is_some()
}

/// Ends the job with this status. Hydra would leave the other ranks waiting for one that has
/// failed before it started the library.
pub fn abort(status: i32) -> bool {
    say(&format!("cmd=abort exitcode={status}\n"))
}

/// Makes this process's exit a proper one.
pub(super) fn finalize() -> bool {
    say("cmd=finalize\n")
}
