//! The signals that the launcher catches and passes on.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{mem, ptr, thread};

use anyhow::{Context, Result};
use signal_hook::iterator::Signals;

use super::supervisor::{Event, Supervisor};

fn is_ignored(signal: i32) -> bool {
    // SAFETY: this only reads the current action, into a value for which zeros are valid.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// A parent that ignores SIGCHLD passes that on, and the kernel would then discard every status.
pub fn keep_children_for_reaping() {
    if is_ignored(libc::SIGCHLD) {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    }
}

pub fn ending_signals() -> impl Iterator<Item = i32> {
    let hangup = (!is_ignored(libc::SIGHUP)).then_some(libc::SIGHUP);
    [libc::SIGINT, libc::SIGTERM].into_iter().chain(hangup)
}

/// Call it before making anything that needs removing.
pub fn catch_signals() -> Result<Signals> {
    // Ctrl-\ reaches the JVMs too, which print their threads' stacks and go on.
    let quit = signal_hook::flag::register(libc::SIGQUIT, Arc::<AtomicBool>::default());
    (quit.and_then(|_| Signals::new(ending_signals()))).context("cannot handle signals")
}

pub fn forward_signals(mut signals: Signals, supervisor: &Supervisor) {
    let events = supervisor.events();
    thread::spawn(move || (signals.forever()).try_for_each(|it| events.send(Event::Signal(it))));
}
