//! What a rank tells Hydra, MPICH's launcher, when its MPI library has not.

use std::env;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::time::Duration;

const ANSWER_TIME: Duration = Duration::from_secs(1);

pub fn is_launcher() -> bool {
    env::var_os("MPI_LOCALNRANKS").is_some()
}

pub fn is_first_on_host() -> bool {
    env::var_os("MPI_LOCALRANKID").is_some_and(|position| position == "0")
}

/// Ends the job with this status. Hydra would leave the other ranks waiting for one that has
/// failed before it started the library.
pub fn abort(status: i32) {
    say(&format!("cmd=abort exitcode={status}\n"));
}

/// Makes this rank's exit a proper one. If the library has done so, Hydra has hung up.
pub fn finalize() {
    say("cmd=finalize\n");
}

/// The standard error of `mpiexec` or of a proxy, which stays open when that process dies.
pub fn stderr_of(pid: u32) -> Option<File> {
    let mut options = File::options();
    options
        .append(true)
        .custom_flags(libc::O_NOCTTY | libc::O_NONBLOCK);
    options.open(format!("/proc/{pid}/fd/2")).ok()
}

fn say(line: &str) -> Option<usize> {
    let number: u16 = env::var("PMI_FD").ok()?.parse().ok()?;
    // SAFETY: the launcher has opened this descriptor for this process, and nothing closes it.
    let socket = unsafe { BorrowedFd::borrow_raw(number.into()) };
    let mut socket = UnixStream::from(socket.try_clone_to_owned().ok()?);
    socket.set_read_timeout(Some(ANSWER_TIME)).ok()?;
    socket.write_all(line.as_bytes()).ok()?;
    socket.read(&mut [0; 256]).ok()
}
