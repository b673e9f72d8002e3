//! Names the hosts that a job of Hydra, MPICH's launcher, has lost. Hydra does not.
//!
//! Its `mpiexec` has a child for each host, in order: that host's proxy, or the `ssh` that runs it.
//! When a proxy hangs up, `mpiexec` exits at once. Each other proxy then kills its ranks and
//! complains on its standard error, a pipe that nobody else reads any more. The lost one is silent.
//!
//! Hydra could spawn a witness where `mpiexec` runs no rank. That is not done, since it would hang
//! or end a healthy job under Hydra 4.2, or where that host cannot resolve its own name.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::iter;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::hydra::stderr_of;
use super::jvm::launcher_command;
use super::output::poll;
use crate::job::{ancestors, open_pidfd, print, stat_field};

/// The first word of the command line of a [`Witness`].
pub const WORD: &str = "--witness-of";

const FIRST_INTERVAL: Duration = Duration::from_millis(20);
const LAST_INTERVAL: Duration = Duration::from_secs(1);
/// How long the proxies get to complain, and `mpiexec` to notice that a child has failed.
const PATIENCE: Duration = Duration::from_secs(2);
const COMPLAINT: &str = "[proxy:";

/// It is numbered as in proc(5).
const EXIT_CODE_FIELD: usize = 52;

/// A child of `mpiexec`.
struct Agent<'a> {
    host: &'a str,
    pid: u32,
    stderr: Option<File>,
    failed_at: Option<Instant>,
}

impl Agent<'_> {
    /// Until the child has redirected it, its standard error is its parent's.
    fn open_stderr(&self, mpiexec: u32) -> Option<File> {
        let path = |pid| format!("/proc/{pid}/fd/2");
        let is_own = fs::read_link(path(self.pid)).ok()? != fs::read_link(path(mpiexec)).ok()?;
        let is_pipe = fs::metadata(path(self.pid)).ok()?.file_type().is_fifo();
        let mut options = File::options();
        options.read(true).custom_flags(libc::O_NONBLOCK);
        (is_own && is_pipe).then(|| options.open(path(self.pid)).ok())?
    }

    /// Whether it has failed and `mpiexec` goes on regardless, as when `ssh` cannot connect.
    fn is_overlooked(&mut self) -> bool {
        match stat_field(self.pid, EXIT_CODE_FIELD) {
            Some(1..) => self.failed_at.get_or_insert_with(Instant::now).elapsed() >= PATIENCE,
            _ => {
                self.failed_at = None;
                false
            }
        }
    }

    /// None if it has neither complained nor ended in time.
    fn complains(&self, deadline: Instant) -> Option<bool> {
        let (mut pipe, mut words) = (self.stderr.as_ref()?, Vec::new());
        loop {
            let has_ended = pipe.read_to_end(&mut words).is_ok();
            let complains = String::from_utf8_lossy(&words).contains(COMPLAINT);
            if complains || has_ended {
                return Some(complains);
            }
            let left = deadline.checked_duration_since(Instant::now())?;
            poll([pipe.as_raw_fd()], libc::POLLIN, Some(left));
        }
    }
}

/// Empty unless there is a child for each host. Under Slurm there is one for all, which names them.
fn find_agents<'a>(mpiexec: u32, hosts: &[&'a str]) -> Vec<Agent<'a>> {
    let children = fs::read_to_string(format!("/proc/{mpiexec}/task/{mpiexec}/children"));
    let children = children.unwrap_or_default();
    let pids: Vec<u32> = children.split(' ').flat_map(str::parse).collect();
    let agent = |(&host, &pid)| Agent {
        host,
        pid,
        stderr: None,
        failed_at: None,
    };
    let pairs = iter::zip(hosts, &pids).filter(|_| pids.len() == hosts.len());
    pairs.map(agent).collect()
}

/// Returns when `mpiexec` has ended. If it `may_give_up`, it also returns, with true, when `mpiexec`
/// would wait for ever for a host that it cannot reach.
pub fn watch(mpiexec: u32, hosts: &[&str], may_give_up: bool) -> bool {
    let Ok(pidfd) = open_pidfd(mpiexec) else {
        return false;
    };
    let (mut agents, mut interval) = (Vec::new(), FIRST_INTERVAL);
    loop {
        if agents.is_empty() {
            agents = find_agents(mpiexec, hosts);
        }
        for agent in &mut agents {
            agent.stderr = agent.stderr.take().or_else(|| agent.open_stderr(mpiexec));
            if may_give_up && agent.is_overlooked() {
                report(agent.host, "cannot be reached");
                return true;
            }
        }
        if poll([pidfd.as_raw_fd()], libc::POLLIN, Some(interval))[0] {
            break;
        }
        interval = LAST_INTERVAL.min(2 * interval);
    }
    let deadline = Instant::now() + PATIENCE;
    let complaints: Vec<_> = agents.iter().map(|it| it.complains(deadline)).collect();
    let mut silent = iter::zip(&agents, &complaints).filter(|(_, it)| **it == Some(false));
    // At an orderly end all are silent. If `mpiexec` has ended the job over a killed process, which
    // it names itself, so are that one's proxy and those whose complaints `mpiexec` has read.
    if let (Some((agent, _)), None) = (silent.next(), silent.next())
        && complaints.contains(&Some(true))
    {
        report(agent.host, "was lost");
    }
    false
}

fn report(host: &str, what: &str) {
    print(&format!(
        "sysvrun: the host {host} {what}; check that it is up, or leave it out"
    ));
}

/// A process that runs [`watch`] for a rank whose `mpiexec` the user has started. It is outside the
/// rank's process group, so it outlives the rank only if Hydra kills that.
pub struct Witness(Child);

impl Witness {
    /// None unless `mpiexec` runs on this host, where its standard error is within reach.
    pub fn start(hosts: &[String]) -> Option<Witness> {
        let link = |pid: u32, name| fs::read_link(format!("/proc/{pid}/{name}")).ok();
        let is_mpiexec = |path: PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            name.starts_with("mpiexec")
        };
        let mpiexec = ancestors(process::id())
            .find(|pid| link(*pid, "exe").is_some_and(is_mpiexec))
            .filter(|pid| link(*pid, "ns/ipc") == link(process::id(), "ns/ipc"))?;
        let words = launcher_command().ok()?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command.arg(WORD).arg(mpiexec.to_string()).args(hosts);
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command.stderr(stderr_of(mpiexec)?);
        command.process_group(0).spawn().ok().map(Witness)
    }

    /// The process itself. `words` follow [`WORD`].
    pub fn run(words: &[OsString]) -> Option<()> {
        // Hydra takes a rank or a proxy for alive while anyone holds its descriptors.
        // SAFETY: the call takes no pointers, and this process has opened nothing yet.
        unsafe { libc::syscall(libc::SYS_close_range, 3, RawFd::MAX, 0) };
        let words: Vec<&str> = words.iter().flat_map(|it| it.to_str()).collect();
        let (mpiexec, hosts) = words.split_first()?;
        watch(mpiexec.parse().ok()?, hosts, false);
        Some(())
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
