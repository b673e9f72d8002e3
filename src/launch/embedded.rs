//! `java -Dsysvdev.np=4 Main`: this JVM is rank 0, and a thread in it is the launcher.
//!
//! The other ranks run this process's own command line again. At exit this process waits for them,
//! and takes the job's status as its own.

use std::env;
use std::ffi::{OsStr, OsString, c_int, c_void};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, ensure};

use super::options::{JAVA_OPTIONS_WITH_VALUE, OPTION_VARIABLES, has_prefix};
use super::output::Pipes;
use super::signals::keep_children_for_reaping;
use super::supervisor::{Event, Supervisor};
use super::{REFUSED, job_properties, rank_property};
use crate::job::{Board, lock};
use crate::sysv;

/// Parts of the names of the agents that IntelliJ IDEA, Eclipse and NetBeans add to a run.
const IDE_AGENTS: [&str; 8] = [
    "idea_rt",
    "debugger-agent",
    "captureAgent",
    "intellij",
    "javaagent-shaded",
    "org.eclipse.osgi",
    "org.eclipse.jdt",
    "netbeans",
];

const ENDING_SIGNALS: [i32; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

struct Launcher {
    events: Sender<Event>,
    /// Returns the job's status.
    thread: JoinHandle<i32>,
}

/// Taken when this process begins to exit.
static LAUNCHER: Mutex<Option<Launcher>> = Mutex::new(None);

unsafe extern "C" {
    /// Like `atexit`, but the hook learns the status. The libc crate lacks it.
    pub fn on_exit(hook: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Starts ranks 1 and up.
pub fn start(size: usize) -> Result<Arc<Board>> {
    let mut launcher = lock(&LAUNCHER);
    ensure!(launcher.is_none(), "this JVM has started a job already");
    keep_children_for_reaping();
    sysv::reclaim_orphans();
    let board = Board::create(size)?;
    let (report, started) = mpsc::channel();
    let shared = board.clone();
    // The ranks are this thread's children, so they outlive the thread that called Init.
    let thread = thread::Builder::new().spawn(move || match spawn_ranks(&shared) {
        Ok((supervisor, streams)) => {
            let _ = report.send(Ok(supervisor.events()));
            supervise(supervisor, &streams)
        }
        Err(error) => {
            let _ = report.send(Err(error));
            REFUSED
        }
    })?;
    let events = started.recv()??;
    *launcher = Some(Launcher { events, thread });
    // SAFETY: the JVM keeps this library loaded, and the hook ignores its argument.
    unsafe { on_exit(finish_job, std::ptr::null_mut()) };
    Ok(board)
}

/// Also returns this process's real stdout and stderr, which now go through the relay.
fn spawn_ranks(board: &Arc<Board>) -> Result<(Supervisor, [OwnedFd; 2])> {
    let java = env::current_exe().context("cannot tell which java this is")?;
    ensure!(
        java.ends_with("java"),
        "-Dsysvdev.np needs a JVM that the java command started, not {}; use sysvrun",
        java.display()
    );
    let words = without_debuggers(env::args_os().skip(1));
    let (mut supervisor, mut pipes) = Supervisor::new(board.clone(), false)?;
    for (rank, pipes) in (1..).zip(pipes.drain(1..)) {
        let mut command = Command::new(&java);
        command.args(job_properties(board));
        command.arg(rank_property(rank)).args(&words);
        remove_debuggers_from_environment(&mut command);
        withhold_descriptors(&mut command, named_descriptors(&words));
        supervisor.spawn(command, rank..rank + 1, pipes)?;
    }
    supervisor.host_rank_zero();
    let streams = [
        io::stdout().as_fd().try_clone_to_owned()?,
        io::stderr().as_fd().try_clone_to_owned()?,
    ];
    let Pipes { stdout, stderr } = pipes.remove(0);
    redirect(&[stdout, stderr]);
    Ok((supervisor, streams))
}

/// Java opens files, pipes and sockets without `O_CLOEXEC`. A rank that inherited one would keep
/// its reader from seeing the end, or its port from being freed.
fn withhold_descriptors(command: &mut Command, kept: Vec<RawFd>) {
    // SAFETY: the function is async-signal-safe, and closes nothing before the exec.
    unsafe {
        command.pre_exec(move || {
            close_fds::set_fds_cloexec(libc::STDERR_FILENO + 1, &kept);
            Ok(())
        })
    };
}

/// Those that the command line names, as in `/dev/fd/3`, which every rank may open.
fn named_descriptors(words: &[OsString]) -> Vec<RawFd> {
    let number = |word: &OsString| {
        let (folder, number) = word.to_str()?.rsplit_once('/')?;
        let is_descriptor = folder.ends_with("/dev/fd") || folder.ends_with("/proc/self/fd");
        number.parse().ok().filter(|_| is_descriptor)
    };
    words.iter().filter_map(number).collect()
}

fn supervise(mut supervisor: Supervisor, streams: &[impl AsFd; 2]) -> i32 {
    let outcome = supervisor.wait(None);
    redirect(streams);
    let status = supervisor.close(outcome);
    if lock(&LAUNCHER).is_some() {
        // SAFETY: the job has failed and rank 0 goes on regardless; this stands for its kill.
        unsafe { libc::_exit(status) };
    }
    status
}

extern "C" fn finish_job(status: c_int, _: *mut c_void) {
    let Some(Launcher { events, thread }) = lock(&LAUNCHER).take() else {
        return;
    };
    for signal in ENDING_SIGNALS {
        // SAFETY: the JVM has stopped and would no longer act on the signal, so the kernel must.
        unsafe {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
        // That is how a JVM exits on a signal.
        if status == 128 + signal {
            let _ = events.send(Event::Signal(signal));
        }
    }
    let _ = events.send(Event::Exiting(status));
    if let Ok(job_status) = thread.join()
        && job_status != status
    {
        // SAFETY: the process is exiting already, and only its status changes.
        unsafe { libc::_exit(job_status) };
    }
}

fn redirect(streams: &[impl AsFd; 2]) {
    let standard = [libc::STDOUT_FILENO, libc::STDERR_FILENO];
    for (stream, standard) in streams.iter().zip(standard) {
        // SAFETY: both descriptors are open, and the standard one stays so.
        unsafe { libc::dup2(stream.as_fd().as_raw_fd(), standard) };
    }
}

/// A debugger's port, or an IDE's connection, serves one JVM only.
fn is_for_one_jvm(option: &OsStr) -> bool {
    let prefixes = [
        "-agentlib:jdwp",
        "-Xrunjdwp",
        "-Dcom.sun.management.jmxremote",
    ];
    let is_agent = has_prefix(option, "-javaagent:") || has_prefix(option, "-agentpath:");
    let text = option.to_string_lossy();
    prefixes.iter().any(|prefix| has_prefix(option, prefix))
        || is_agent && IDE_AGENTS.iter().any(|name| text.contains(name))
}

/// Filters the options of a `java` command line, and leaves the program and its arguments alone.
fn without_debuggers(mut words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let is_option =
            has_prefix(&word, "-") && !has_prefix(&word, "--module=") || has_prefix(&word, "@");
        let has_value = JAVA_OPTIONS_WITH_VALUE.iter().any(|name| word == *name);
        if !is_option {
            kept.push(word);
            kept.extend(&mut words);
        } else if has_value {
            kept.push(word);
            kept.extend(words.next());
        } else if !is_for_one_jvm(&word) {
            kept.push(word);
        }
    }
    kept
}

fn remove_debuggers_from_environment(command: &mut Command) {
    for name in OPTION_VARIABLES {
        if let Ok(options) = env::var(name) {
            let words = options.split(' ');
            let kept: Vec<_> = words.filter(|it| !is_for_one_jvm(it.as_ref())).collect();
            match kept.join(" ").as_str() {
                "" => command.env_remove(name),
                kept => command.env(name, kept),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_debuggers_and_ide_agents_among_the_options_are_dropped() {
        let line = "-agentlib:jdwp=x -cp lib -javaagent:/ide/idea_rt.jar=5:/ide \
                    -javaagent:weaver.jar -Xmx1g Main -agentlib:jdwp=y";
        assert_eq!(
            without_debuggers(line.split(' ').map(OsString::from)).join(OsStr::new(" ")),
            "-cp lib -javaagent:weaver.jar -Xmx1g Main -agentlib:jdwp=y"
        );
    }
}
