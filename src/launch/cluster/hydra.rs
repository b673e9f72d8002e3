//! What a rank asks and tells Hydra, MPICH's launcher, when its MPI library has not.

use std::env;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::os::child;
use crate::os::pipe::Descriptor;

/// The program that starts a host's ranks.
pub const PROXY: &str = "hydra_pmi_proxy";

const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);
/// The proxy answers only when it has started all its ranks.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(60);

static CONNECTION: OnceLock<TcpStream> = OnceLock::new();

/// Under `-pmi-port`, opens the connection that is otherwise inherited. Gives the rank and size.
pub fn connect() -> Result<(usize, usize)> {
    let address = env::var("PMI_PORT")?;
    let mut socket = TcpStream::connect(&address).context(address)?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(CONNECT_TIMEOUT))?;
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

/// Has the command's MPI library use what [`connect`] has opened, as if `mpirun` had opened it.
pub fn pass_connection(command: &mut Command, rank: usize, size: usize) {
    if let Some(socket) = CONNECTION.get().map(AsRawFd::as_raw_fd) {
        child::inherit(command, vec![socket]);
        command.env_remove("PMI_PORT").env_remove("PMI_ID");
        command.env("PMI_FD", socket.to_string());
        command.env("PMI_RANK", rank.to_string());
        command.env("PMI_SIZE", size.to_string());
    }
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
    send_command(&format!("cmd=abort exitcode={status}\n"));
}

/// Makes this rank's exit a proper one. If the library has done so, Hydra has hung up.
pub fn finalize() {
    send_command("cmd=finalize\n");
}

/// Sends a PMI command, and waits briefly for its answer.
fn send_command(line: &str) -> Option<usize> {
    let inherited = || env::var("PMI_FD").ok()?.parse().ok();
    let fd = CONNECTION
        .get()
        .map(AsRawFd::as_raw_fd)
        .or_else(inherited)?;
    let mut socket = UnixStream::from(Descriptor(fd).try_clone().ok()?);
    socket.set_read_timeout(Some(ANSWER_TIMEOUT)).ok()?;
    socket.write_all(line.as_bytes()).ok()?;
    socket.read(&mut [0; 256]).ok()
}
