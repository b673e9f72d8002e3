//! `sysvrun -machinesfile`: running the `mpirun` that starts one `sysvrun` for each rank.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, ptr, thread};

use anyhow::{Context, Result, bail};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::jvm::{Jvm, launcher_command};
use super::options::Options;
use super::rank::find_shim;
use super::signals::{USER_SIGNALS, ending_signals};
use super::supervisor::{await_end, end_with_parent};
use super::witness;
use crate::job::print;
use crate::os::host::host_name;

/// A process that a rank has started may stay for good.
const ORPHAN_TIME: Duration = Duration::from_secs(1);

/// After this word, each word has a mark in front. `mpirun` would otherwise act on a `:` or an
/// `--mca` among the program's arguments.
const MARKED: &str = "--marked-words";
const MARK: &str = "+";

/// Open MPI passes on no variables by itself, and refuses its `-x` where the site has a list.
const PASSED_ON: [&str; 6] = [
    "JAVA_HOME",
    "CLASSPATH",
    "PATH",
    "LD_LIBRARY_PATH",
    "LANG",
    "LC_ALL",
];

/// Whether the command line is one that [`run`] has made.
pub fn is_marked(words: &[OsString]) -> bool {
    words.first().is_some_and(|first| first == MARKED)
}

/// The words of a command line as its user typed them.
pub fn unmark(words: Vec<OsString>) -> Vec<OsString> {
    let unmarked = |word: &OsString| {
        let bytes = word.as_bytes();
        OsStr::from_bytes(bytes.strip_prefix(MARK.as_bytes()).unwrap_or(bytes)).to_owned()
    };
    match is_marked(&words) {
        true => words[1..].iter().map(unmarked).collect(),
        false => words,
    }
}

pub fn is_this_host(name: &str) -> bool {
    let names = ["localhost", "127.0.0.1", &host_name()];
    names.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// Runs `words` again on each host, as many times as its share. It gives the status.
pub fn run(options: &Options, words: &[OsString], shares: &[(&str, usize)]) -> Result<i32> {
    // What is wrong here is wrong for every rank, and is best said once.
    find_shim(options)?;
    drop(Jvm::prepare(options)?);
    let mut rank = launcher_command()?;
    rank.push(MARKED.into());
    rank.extend((words.iter()).map(|word| OsString::from_iter([MARK.as_ref(), &**word])));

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
        for (index, share) in shares.iter().enumerate() {
            mpirun.args((index > 0).then_some(":"));
            mpirun.args(["--host", &slots(share), "-np", &share.1.to_string()]);
            mpirun
                .arg("/usr/bin/env")
                .args(PASSED_ON.iter().filter_map(setting));
            mpirun.args(&rank);
        }
    } else if version.contains("HYDRA") {
        let hosts: Vec<_> = shares.iter().map(slots).collect();
        unreported_hosts.extend(shares.iter().map(|share| share.0));
        let ranks: usize = shares.iter().map(|share| share.1).sum();
        mpirun.args(["-hosts", &hosts.join(","), "-np", &ranks.to_string()]);
        mpirun.args(&rank);
    } else {
        bail!(
            "{} is neither Open MPI's nor MPICH's; run it yourself, as in mpirun -np 8 sysvrun Main",
            name.display()
        );
    }
    see_through(mpirun, &unreported_hosts).with_context(missing)
}

/// MPICH's `mpirun` returns while the ranks that it has killed still hold their segments, so this
/// process adopts those of this host and waits for them. `unreported_hosts` are those whose loss
/// `mpirun` would not name.
fn see_through(mut mpirun: Command, unreported_hosts: &[&str]) -> io::Result<i32> {
    // SAFETY: the call takes no pointers.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) };
    end_with_parent(&mut mpirun, libc::SIGTERM);
    let mut child = mpirun.spawn()?;
    let pid = child.id();
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(ending_signals().chain(USER_SIGNALS))?;
    let is_hydra = !unreported_hosts.is_empty();
    let closer = signals.handle();
    let forwarder = thread::spawn(move || {
        // A terminal's signal has reached `mpirun` too, and a second would make it skip its cleanup.
        for signal in signals.forever().filter(|it| it.si_code != libc::SI_KERNEL) {
            if is_hydra && signal.si_signo == libc::SIGUSR2 {
                print("sysvrun: SIGUSR2 was ignored, since MPICH's mpirun dies of it; use SIGUSR1");
                continue;
            }
            // SAFETY: the call takes no pointers. The child is unreaped, so the pid is still its.
            unsafe { libc::kill(pid as i32, signal.si_signo) };
        }
    });
    let is_stuck = is_hydra && witness::watch(pid, unreported_hosts, true);
    if is_stuck {
        child.kill()?;
    }
    await_end(pid);
    closer.close();
    let _ = forwarder.join();
    let ending = child.wait()?;
    let status = (ending.code()).unwrap_or_else(|| 128 + ending.signal().unwrap_or_default());
    let status = if is_stuck { 1 } else { status };
    let deadline = Instant::now() + ORPHAN_TIME;
    // SAFETY: the call accepts a null pointer. It fails once there are no children.
    let has_orphans = || unsafe { libc::waitpid(-1, ptr::null_mut(), libc::WNOHANG) >= 0 };
    while status != 0 && has_orphans() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
    Ok(status)
}
