//! `sysvrun -machinesfile`: running the `mpirun` that starts one `sysvrun` for each rank.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use anyhow::{Context, Result, bail};

use super::lost_hosts;
use super::quoting::quote;
use super::shim::find_shim;
use crate::launch::installation::launcher_command;
use crate::launch::jvm::Jvm;
use crate::launch::options::Options;
use crate::launch::outcome::signal_status;
use crate::launch::signals::{USER_SIGNALS, termination_signals};
use crate::os::child;
use crate::os::host::host_name;
use crate::os::signal::{SIGTERM, SIGUSR2, Signals};
use crate::os::stderr::print;

/// How long to wait for killed ranks. A process that a rank has started may never end.
const ORPHAN_TIMEOUT: Duration = Duration::from_secs(1);

/// Open MPI passes on no variables by itself, and refuses its `-x` where the site has a list.
const PASSED_ON: [&str; 6] = [
    "JAVA_HOME",
    "CLASSPATH",
    "PATH",
    "LD_LIBRARY_PATH",
    "LANG",
    "LC_ALL",
];

pub fn is_this_host(name: &str) -> bool {
    let names = ["localhost", "127.0.0.1", &host_name()];
    names.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// Runs `words` again on each host, once for each of its ranks. Returns the exit status.
pub fn run(options: &Options, words: &[OsString], counts: &[(&str, usize)]) -> Result<i32> {
    // What is wrong here is wrong for every rank, and is best said once.
    find_shim(options)?;
    drop(Jvm::prepare(options)?);
    let mut rank = launcher_command()?;
    rank.extend(quote(words));

    let name = options.mpirun.as_deref().unwrap_or("mpirun".as_ref());
    let missing = || {
        let name = name.display();
        format!("cannot run {name}; load your MPI module, or name it with --mpirun COMMAND")
    };
    let mut mpirun = Command::new(name);
    let version = (Command::new(name).arg("--version").stdin(Stdio::null())).output();
    let version = String::from_utf8_lossy(&version.with_context(missing)?.stdout).into_owned();
    let mut unreported_hosts = Vec::new();
    let slots = |(host, count): &(&str, usize)| format!("{host}:{count}");
    if version.contains("open-mpi") || version.contains("Open MPI") {
        mpirun.args(["--bind-to", "none"]);
        let setting = |name| {
            Some(OsString::from_iter([
                format!("{name}=").into(),
                env::var_os(name)?,
            ]))
        };
        // From one list of hosts, it would give rank 0 to this host wherever that stands.
        for (index, host) in counts.iter().enumerate() {
            mpirun.args((index > 0).then_some(":"));
            mpirun.args(["--host", &slots(host), "-np", &host.1.to_string()]);
            mpirun
                .arg("/usr/bin/env")
                .args(PASSED_ON.iter().filter_map(setting));
            mpirun.args(&rank);
        }
    } else if version.contains("HYDRA") {
        let hosts: Vec<_> = counts.iter().map(slots).collect();
        unreported_hosts.extend(counts.iter().map(|host| host.0));
        let ranks: usize = counts.iter().map(|host| host.1).sum();
        mpirun.args(["-hosts", &hosts.join(","), "-np", &ranks.to_string()]);
        mpirun.args(&rank);
    } else {
        bail!(
            "{} is neither Open MPI's nor MPICH's; run it yourself, as in mpirun -np 8 sysvrun Main",
            name.display()
        );
    }
    supervise(mpirun, &unreported_hosts).with_context(missing)
}

/// MPICH's `mpirun` returns while the ranks that it has killed still hold their segments, so this
/// process adopts those of this host and waits for them. `unreported_hosts` are those whose loss
/// `mpirun` would not name.
fn supervise(mut mpirun: Command, unreported_hosts: &[&str]) -> io::Result<i32> {
    child::adopt_orphans();
    child::end_with_parent(&mut mpirun, SIGTERM);
    let mut process = mpirun.spawn()?;
    let pid = process.id();
    let mut signals = Signals::catch(termination_signals().chain(USER_SIGNALS))?;
    let is_hydra = !unreported_hosts.is_empty();
    let closer = signals.handle();
    let forwarder = thread::spawn(move || {
        // A terminal's signal has reached `mpirun` too, and after a second it skips its cleanup.
        for signal in signals.forever().filter(|it| it.sender.is_some()) {
            if is_hydra && signal.number == SIGUSR2 {
                print("sysvrun: SIGUSR2 was ignored, since MPICH's mpirun dies of it; use SIGUSR1");
                continue;
            }
            child::signal(pid, signal.number);
        }
    });
    let is_stuck = is_hydra && lost_hosts::watch(pid, unreported_hosts);
    if is_stuck {
        process.kill()?;
    }
    child::await_exit(pid);
    closer.close();
    let _ = forwarder.join();
    let exit = process.wait()?;
    let status = (exit.code()).unwrap_or_else(|| signal_status(exit.signal().unwrap_or_default()));
    let status = if is_stuck { 1 } else { status };
    let deadline = Instant::now() + ORPHAN_TIMEOUT;
    while status != 0 && child::reap_any() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
    Ok(status)
}
