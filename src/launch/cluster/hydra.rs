//! What a rank asks and tells Hydra, MPICH's launcher, when its MPI library has not.

use std::env;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

const ANSWER_TIME: Duration = Duration::from_secs(1);
/// The proxy answers only when it has started all its ranks.
const GREETING_TIME: Duration = Duration::from_secs(60);

static CONNECTION: OnceLock<TcpStream> = OnceLock::new();

/// Under `-pmi-port`, opens the connection that is otherwise inherited. Gives the rank and size.
pub fn connect() -> Result<(usize, usize)> {
    let address = env::var("PMI_PORT")?;
    let mut socket = TcpStream::connect(&address).context(address)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(GREETING_TIME))?;
    socket.write_all(format!("cmd=initack pmiid={}\n", env::var("PMI_ID")?).as_bytes())?;
    // An acknowledgement, then a line each for the size, the rank and a debug flag.
    let lines = BufReader::new(&socket).lines().take(4);
    let answer = lines.collect::<Result<Vec<_>, _>>()?.join(" ");
    let value = |key| {
        let text = answer.split(' ').find_map(|it| it.strip_prefix(key));
        text.and_then(|it| it.parse().ok())
            .with_context(|| format!("it answered {answer:?}"))
    };
    let (rank, size) = (value("rank=")?, value("size=")?);
    ensure!(rank < size, "it answered {answer:?}");
    socket.set_read_timeout(None)?;
    let _ = CONNECTION.set(socket);
    if size == 1 {
        // An only task starts no MPI library.
        finalize();
    }
    Ok((rank, size))
}

/// The socket that [`connect`] has opened.
pub fn connection() -> Option<RawFd> {
    CONNECTION.get().map(AsRawFd::as_raw_fd)
}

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
    let inherited = || {
        env::var("PMI_FD")
            .ok()?
            .parse::<u16>()
            .ok()
            .map(RawFd::from)
    };
    // SAFETY: the launcher or `connect` has opened this descriptor, and nothing closes it.
    let socket = unsafe { BorrowedFd::borrow_raw(connection().or_else(inherited)?) };
    let mut socket = UnixStream::from(socket.try_clone_to_owned().ok()?);
    socket.set_read_timeout(Some(ANSWER_TIME)).ok()?;
    socket.write_all(line.as_bytes()).ok()?;
    socket.read(&mut [0; 256]).ok()
}
