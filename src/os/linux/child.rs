//! Starting child processes, signalling them and waiting for them, where `std` falls short.

use std::os::fd::RawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

use rustix::io::{FdFlags, fcntl_setfd, retry_on_intr};
use rustix::process::{
    Signal, WaitId, WaitIdOptions, WaitOptions, getpid, getppid, kill_process, set_child_subreaper,
    set_parent_process_death_signal, wait, waitid,
};
use rustix::stdio::raw_stderr;

use super::exit::exit_now;
use super::pipe::Descriptor;
use super::process::to_pid;
use super::signal::{SIGCHLD, stop_ignoring};

/// Keeps these descriptors open, under their numbers, in the command's process.
pub fn inherit(command: &mut Command, fds: Vec<RawFd>) {
    let keep = |fd: &RawFd| Ok(fcntl_setfd(Descriptor(*fd).borrow()?, FdFlags::empty())?);
    // SAFETY: the closure makes only system calls.
    unsafe { command.pre_exec(move || fds.iter().try_for_each(keep)) };
}

/// Closes all other descriptors than these and the standard three in the command's process.
pub fn inherit_only(command: &mut Command, kept: Vec<RawFd>) {
    let close_at_exec = move || {
        close_fds::set_fds_cloexec(raw_stderr() + 1, &kept);
        Ok(())
    };
    // SAFETY: the function is async-signal-safe, and closes nothing before the exec.
    unsafe { command.pre_exec(close_at_exec) };
}

/// Has the kernel signal the command's process when the thread that starts it ends.
pub fn end_with_parent(command: &mut Command, signal: i32) {
    let (parent, signal) = (getpid(), Signal::from_named_raw(signal));
    let ask = move || {
        let _ = set_parent_process_death_signal(signal);
        // The parent may have died just before.
        if getppid() != Some(parent) {
            exit_now(1);
        }
        Ok(())
    };
    // SAFETY: the closure makes only system calls.
    unsafe { command.pre_exec(ask) };
}

/// A parent that ignores SIGCHLD passes that on, and the kernel would then discard every status.
pub fn keep_statuses() {
    stop_ignoring(SIGCHLD);
}

/// The child must not be reaped yet, or its pid may be another process's.
pub fn signal(child: u32, signal: i32) {
    if let (Some(pid), Some(signal)) = (to_pid(child), Signal::from_named_raw(signal)) {
        let _ = kill_process(pid, signal);
    }
}

/// Leaves the child unreaped, so that its pid cannot pass to another process meanwhile.
pub fn await_exit(child: u32) {
    if let Some(pid) = to_pid(child) {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = retry_on_intr(|| waitid(WaitId::Pid(pid), options));
    }
}

pub fn killing_signal(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// Makes this process the parent of each descendant whose own parent ends.
pub fn adopt_orphans() {
    let _ = set_child_subreaper(Some(getpid()));
}

/// Reaps one child that has ended, if there is one. False once there are no children at all.
pub fn reap_any() -> bool {
    wait(WaitOptions::NOHANG).is_ok()
}
