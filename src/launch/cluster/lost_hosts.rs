//! Naming the host that a `-machinesfile` job has lost, since Hydra, MPICH's launcher, does not.
//!
//! Its `mpiexec` has a child for each host, in order: that host's proxy, or the `ssh` that runs it.
//! When a proxy hangs up, `mpiexec` exits at once. Each other proxy then kills its ranks and
//! prints an error to a pipe that nobody else reads any more. The lost one prints none.

use std::fs::File;
use std::io::Read;
use std::iter;
use std::time::{Duration, Instant};

use crate::os::poll;
use crate::os::process::{self, PidFd};
use crate::os::stderr::print;

const FIRST_INTERVAL: Duration = Duration::from_millis(20);
const LAST_INTERVAL: Duration = Duration::from_secs(1);
/// How long the proxies get to print their errors, and `mpiexec` to notice that a child has failed.
const TIMEOUT: Duration = Duration::from_secs(2);
const ERROR_PREFIX: &str = "[proxy:";

/// A child of `mpiexec`: a proxy, or the `ssh` that runs one.
struct Proxy<'a> {
    host: &'a str,
    pid: u32,
    stderr: Option<File>,
    failed_at: Option<Instant>,
}

impl Proxy<'_> {
    /// Whether it has failed and `mpiexec` goes on regardless, as when `ssh` cannot connect.
    fn is_overlooked(&mut self) -> bool {
        let has_failed = process::has_failed(self.pid);
        self.failed_at = has_failed.then(|| self.failed_at.unwrap_or_else(Instant::now));
        self.failed_at.is_some_and(|it| it.elapsed() >= TIMEOUT)
    }

    /// None if it has neither printed an error nor ended by the deadline.
    fn prints_error(&self, deadline: Instant) -> Option<bool> {
        let (mut pipe, mut words) = (self.stderr.as_ref()?, Vec::new());
        loop {
            let has_ended = pipe.read_to_end(&mut words).is_ok();
            let prints_error = String::from_utf8_lossy(&words).contains(ERROR_PREFIX);
            if prints_error || has_ended {
                return Some(prints_error);
            }
            let left = deadline.checked_duration_since(Instant::now())?;
            poll::is_readable(pipe, Some(left));
        }
    }
}

/// Empty unless there is a child for each host. Under Slurm there is one for all, which names them.
fn find_proxies<'a>(mpiexec: u32, hosts: &[&'a str]) -> Vec<Proxy<'a>> {
    let pids = process::children(mpiexec);
    let proxy = |(&host, &pid)| Proxy {
        host,
        pid,
        stderr: None,
        failed_at: None,
    };
    let pairs = iter::zip(hosts, &pids).filter(|_| pids.len() == hosts.len());
    pairs.map(proxy).collect()
}

/// Returns false when `mpiexec` has ended, and true as soon as it would wait for ever for a host
/// that it cannot reach.
pub fn watch(mpiexec: u32, hosts: &[&str]) -> bool {
    let Ok(Some(pidfd)) = PidFd::open(mpiexec) else {
        return false;
    };
    let (mut proxies, mut interval) = (Vec::new(), FIRST_INTERVAL);
    loop {
        if proxies.is_empty() {
            proxies = find_proxies(mpiexec, hosts);
        }
        for proxy in &mut proxies {
            proxy.stderr = proxy
                .stderr
                .take()
                .or_else(|| process::stderr_reader(proxy.pid, mpiexec));
            if proxy.is_overlooked() {
                report(proxy.host, "cannot be reached");
                return true;
            }
        }
        if pidfd.ends_within(interval) {
            break;
        }
        interval = LAST_INTERVAL.min(2 * interval);
    }
    let deadline = Instant::now() + TIMEOUT;
    let errors: Vec<_> = proxies.iter().map(|it| it.prints_error(deadline)).collect();
    let mut silent = iter::zip(&proxies, &errors).filter(|(_, it)| **it == Some(false));
    // At an orderly end all are silent. Several are also silent when `mpiexec` has ended the job
    // over a killed process, which it names itself. So only a single silent proxy means a loss.
    if let (Some((proxy, _)), None) = (silent.next(), silent.next())
        && errors.contains(&Some(true))
    {
        report(proxy.host, "was lost");
    }
    false
}

fn report(host: &str, what: &str) {
    print(&format!(
        "sysvrun: the host {host} {what}; check that it is up, or leave it out"
    ));
}
