//! Catching signals, and what they do when nobody catches them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{io, mem, ptr};

pub use signal_hook::consts::signal::*;
pub use signal_hook::iterator::Handle;
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

/// The signals that ask a process to end.
pub const TERMINATION: [i32; 3] = [SIGHUP, SIGINT, SIGTERM];

pub struct Caught {
    pub number: i32,
    /// `None` if the kernel raised it, as it does for a terminal's keys.
    pub sender: Option<u32>,
}

impl Caught {
    fn from(info: libc::siginfo_t) -> Caught {
        // SAFETY: the field is a plain number, whatever the signal.
        let pid = unsafe { info.si_pid() } as u32;
        Caught {
            number: info.si_signo,
            sender: (info.si_code != libc::SI_KERNEL).then_some(pid),
        }
    }
}

/// A queue of caught signals. Every queue that asks for a signal gets it.
pub struct Signals(SignalsInfo<WithRawSiginfo>);

impl Signals {
    pub fn catch(signals: impl IntoIterator<Item = i32>) -> io::Result<Signals> {
        SignalsInfo::new(signals).map(Signals)
    }

    pub fn pending(&mut self) -> impl Iterator<Item = Caught> {
        self.0.pending().map(Caught::from)
    }

    /// Waits for each signal, until the [`Signals::handle`] is closed.
    pub fn forever(&mut self) -> impl Iterator<Item = Caught> {
        self.0.forever().map(Caught::from)
    }

    pub fn handle(&self) -> Handle {
        self.0.handle()
    }
}

/// Makes a signal do nothing in this process. Unlike an ignored one, it still acts on children.
pub fn discard(signal: i32) -> io::Result<()> {
    signal_hook::flag::register(signal, Arc::<AtomicBool>::default()).map(drop)
}

pub fn is_ignored(signal: i32) -> bool {
    action(signal).sa_sigaction == libc::SIG_IGN
}

/// Removes a signal's handler. An ignored signal stays ignored, as `nohup` expects.
pub fn restore_default(signal: i32) {
    if !is_ignored(signal) {
        set_default(signal);
    }
}

/// Takes Ctrl-C and its like from the JVM.
pub fn die_on_termination() {
    TERMINATION.into_iter().for_each(restore_default);
}

/// Gives an ignored signal its default action. A handler stays.
pub fn stop_ignoring(signal: i32) {
    if is_ignored(signal) {
        set_default(signal);
    }
}

/// The number of `SIGRTMIN + offset`.
pub fn real_time(offset: i32) -> i32 {
    libc::SIGRTMIN() + offset
}

fn set_default(signal: i32) {
    // SAFETY: the default action runs no code of ours.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

fn action(signal: i32) -> libc::sigaction {
    // SAFETY: this only reads the current action, into a value for which zeros are valid.
    unsafe {
        let mut action = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action
    }
}
