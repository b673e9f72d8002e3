//! What the kernel tells of any process, through `/proc` and pidfds.
//!
//! A process may end at any time. Its properties are then `None` or empty.

use std::fs::{self, File};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{io, iter, thread};

use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, test_kill_process};

use super::poll;

/// The fields of `/proc/PID/stat`, numbered as in proc(5).
#[derive(Clone, Copy)]
enum Field {
    Parent = 4,
    Group = 5,
    Session = 6,
    Terminal = 7,
    Threads = 20,
    StartTime = 22,
    IgnoredSignals = 33,
    ExitCode = 52,
}

/// How often a process is looked for where the kernel cannot tell of its end.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);

/// A handle to one process, which never passes to a later owner of its pid.
pub struct PidFd(Handle);

enum Handle {
    Descriptor(OwnedFd),
    /// Before Linux 5.3, or where a container forbids `pidfd_open`.
    Pid {
        pid: u32,
        started: Option<u64>,
    },
}

impl PidFd {
    /// `None` if there is no such process.
    pub fn open(pid: u32) -> io::Result<Option<PidFd>> {
        match to_pid(pid).map(|pid| pidfd_open(pid, PidfdFlags::empty())) {
            Some(Ok(fd)) => Ok(Some(PidFd(Handle::Descriptor(fd)))),
            None | Some(Err(Errno::SRCH | Errno::NOENT | Errno::INVAL)) => Ok(None),
            Some(Err(Errno::NOSYS | Errno::PERM)) => Ok(Some(PidFd::by_pid(pid))),
            Some(Err(errno)) => Err(errno.into()),
        }
    }

    fn by_pid(pid: u32) -> PidFd {
        let started = start_time(pid);
        PidFd(Handle::Pid { pid, started })
    }

    /// Whether the process ends within `timeout`. A signal may cut the wait short.
    pub fn ends_within(&self, timeout: Duration) -> bool {
        let (pid, started) = match self.0 {
            Handle::Descriptor(ref fd) => return poll::is_readable(fd, Some(timeout)),
            Handle::Pid { pid, started } => (pid, started),
        };
        let began = Instant::now();
        while !is_gone(pid) && start_time(pid).is_none_or(|it| Some(it) == started) {
            match timeout.saturating_sub(began.elapsed()) {
                Duration::ZERO => return false,
                left => thread::sleep(left.min(LOOK_INTERVAL)),
            }
        }
        true
    }

    pub fn await_exit(&self) {
        while !self.ends_within(Duration::MAX) {}
    }

    fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        match &self.0 {
            Handle::Descriptor(fd) => Some(fd.as_fd()),
            Handle::Pid { .. } => None,
        }
    }
}

/// For each entry, whether it is a process that has ended. It does not wait.
pub fn have_ended(processes: &[Option<PidFd>]) -> Vec<bool> {
    let fds = processes.iter().map(|it| it.as_ref()?.descriptor());
    let has_ended = |(process, is_readable): (&Option<PidFd>, bool)| match process {
        Some(process @ PidFd(Handle::Pid { .. })) => process.ends_within(Duration::ZERO),
        _ => is_readable,
    };
    let readable = poll::readable(fds, Some(Duration::ZERO));
    iter::zip(processes, readable).map(has_ended).collect()
}

/// Whether the process has ended, be it reaped or not.
pub fn is_gone(pid: u32) -> bool {
    if let Some(Err(errno)) = to_pid(pid).map(test_kill_process) {
        return errno == Errno::SRCH;
    }
    // A container's first process may never reap its children.
    let status = text(pid, "status");
    status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n")
}

/// Whether the process has ended with a status other than 0, and is not yet reaped.
pub fn has_failed(pid: u32) -> bool {
    stat(pid, Field::ExitCode).is_some_and(|code| code != 0)
}

/// The pids of all visible processes.
pub fn all() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

pub fn parent(pid: u32) -> Option<u32> {
    stat_pid(pid, Field::Parent).filter(|parent| *parent != 0)
}

/// A process's parent, that one's parent, and so on.
pub fn ancestors(pid: u32) -> impl Iterator<Item = u32> {
    iter::successors(parent(pid), |pid| parent(*pid))
}

/// The children of its main thread, oldest first.
pub fn children(pid: u32) -> Vec<u32> {
    let list = text(pid, &format!("task/{pid}/children"));
    list.split_whitespace().flat_map(str::parse).collect()
}

pub fn group(pid: u32) -> Option<u32> {
    stat_pid(pid, Field::Group)
}

pub fn session(pid: u32) -> Option<u32> {
    stat_pid(pid, Field::Session)
}

/// In clock ticks since the host started.
pub fn start_time(pid: u32) -> Option<u64> {
    // qemu-user makes up a process's own `stat`, but not that of its main thread.
    field_of(&text(pid, &format!("task/{pid}/stat")), Field::StartTime)
}

pub fn command_line(pid: u32) -> Vec<String> {
    words(pid, "cmdline")
}

/// The variables that it started with, each as `NAME=value`.
pub fn environment(pid: u32) -> Vec<String> {
    words(pid, "environ")
}

pub fn executable(pid: u32) -> Option<PathBuf> {
    fs::read_link(path(pid, "exe")).ok()
}

pub fn working_folder(pid: u32) -> Option<PathBuf> {
    fs::read_link(path(pid, "cwd")).ok()
}

/// The same for two processes of a host exactly when they see the same segments.
pub fn ipc_namespace(pid: u32) -> Option<u64> {
    Some(fs::metadata(path(pid, "ns/ipc")).ok()?.ino())
}

/// That of this process. Pids mean the same only within one.
pub fn pid_namespace() -> Option<u64> {
    Some(fs::metadata("/proc/self/ns/pid").ok()?.ino())
}

/// Whether it has one thread, which waits for its one child, as a subshell around a command does.
pub fn waits_for_only_child(pid: u32) -> bool {
    let has_one_child = || children(pid).len() == 1;
    // It may start another child between two of these reads.
    stat(pid, Field::Threads) == Some(1)
        && has_one_child()
        && text(pid, "wchan") == "do_wait"
        && has_one_child()
}

/// A shell with job control has a terminal, and ignores its Ctrl-Z.
pub fn is_interactive_shell(pid: u32) -> bool {
    let field = |field| stat(pid, field).unwrap_or(0);
    let ctrl_z = 1 << (Signal::TSTP.as_raw() - 1);
    field(Field::Terminal) != 0 && field(Field::IgnoredSignals) & ctrl_z != 0
}

/// Opens a process's standard error for writes that never block. The file outlives the process.
pub fn stderr_writer(pid: u32) -> Option<File> {
    let flags = OFlags::NOCTTY | OFlags::NONBLOCK;
    let mut options = File::options();
    options.append(true).custom_flags(flags.bits() as i32);
    options.open(path(pid, "fd/2")).ok()
}

/// Opens a child's standard error for reads that never block, once the child has redirected it
/// from its parent's to a pipe.
pub fn stderr_reader(child: u32, parent: u32) -> Option<File> {
    let stderr = path(child, "fd/2");
    let is_own = fs::read_link(&stderr).ok()? != fs::read_link(path(parent, "fd/2")).ok()?;
    let is_pipe = fs::metadata(&stderr).ok()?.file_type().is_fifo();
    let mut options = File::options();
    (options.read(true)).custom_flags(OFlags::NONBLOCK.bits() as i32);
    (is_own && is_pipe).then(|| options.open(stderr).ok())?
}

pub(super) fn to_pid(pid: u32) -> Option<Pid> {
    Pid::from_raw(pid.try_into().ok()?)
}

fn stat(pid: u32, field: Field) -> Option<u64> {
    field_of(&text(pid, "stat"), field)
}

fn field_of(stat: &str, field: Field) -> Option<u64> {
    // Field 2, the name, ends at the last bracket.
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields.nth(field as usize - 3)?.parse().ok()
}

fn stat_pid(pid: u32, field: Field) -> Option<u32> {
    stat(pid, field)?.try_into().ok()
}

fn words(pid: u32, name: &str) -> Vec<String> {
    let words = text(pid, name);
    words.split_terminator('\0').map(String::from).collect()
}

fn text(pid: u32, name: &str) -> String {
    String::from_utf8_lossy(&fs::read(path(pid, name)).unwrap_or_default()).into_owned()
}

fn path(pid: u32, name: &str) -> String {
    format!("/proc/{pid}/{name}")
}

#[cfg(test)]
mod tests {
    use std::process::{self, Command, Stdio};

    use super::*;

    #[test]
    fn a_child_is_followed_from_its_start_to_its_end() {
        let mut command = Command::new("sh");
        command.args(["-c", "read line; exit 3"]);
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let (pid, own) = (child.id(), process::id());
        let pidfds = [None, PidFd::open(pid).unwrap(), Some(PidFd::by_pid(pid))];
        assert_eq!(ancestors(pid).next(), Some(own));
        assert_eq!(session(pid).unwrap(), session(own).unwrap());
        assert!(start_time(pid).unwrap() >= start_time(own).unwrap());
        assert_eq!(have_ended(&pidfds), [false; 3]);
        assert!(!is_gone(pid) && !has_failed(pid));

        drop(child.stdin.take());
        for pidfd in pidfds.iter().flatten().rev() {
            assert!(pidfd.ends_within(Duration::from_secs(30)));
        }
        assert_eq!(have_ended(&pidfds), [false, true, true]);
        assert!(is_gone(pid) && command_line(pid).is_empty());
        child.wait().unwrap();
        assert!(PidFd::open(pid).unwrap().is_none());
    }
}
