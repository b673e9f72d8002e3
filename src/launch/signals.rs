//! The signals that the launcher catches and passes on.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{mem, process, ptr, thread};

use anyhow::{Context, Result};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::place::Launcher;
use super::supervisor::{Event, Supervisor};
use crate::job::{ancestors, stat_field};

/// These mean what the program makes of them, such as "write a checkpoint".
pub const USER_SIGNALS: [i32; 2] = [libc::SIGUSR1, libc::SIGUSR2];

pub struct Signals(SignalsInfo<WithRawSiginfo>);

impl Signals {
    pub fn pending(&mut self) -> impl Iterator<Item = i32> {
        self.0.pending().map(|info| info.si_signo)
    }
}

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
    let signals = quit.and_then(|_| SignalsInfo::new(ending_signals().chain(USER_SIGNALS)));
    signals.map(Signals).context("cannot handle signals")
}

pub fn forward_signals(mut signals: Signals, supervisor: &Supervisor) {
    let events = supervisor.events();
    let event = |info: libc::siginfo_t| match USER_SIGNALS.contains(&info.si_signo) {
        true => (!is_from_launcher(&info)).then_some(Event::UserSignal(info.si_signo)),
        false => Some(Event::Signal(info.si_signo)),
    };
    thread::spawn(move || {
        (signals.0.forever().filter_map(event)).try_for_each(|it| events.send(it))
    });
}

/// `mpirun` and Slurm signal all processes of a task, so the JVMs have had this signal already.
/// Their daemons are outside the task's process group, unlike a script around this process.
fn is_from_launcher(signal: &libc::siginfo_t) -> bool {
    const GROUP_FIELD: usize = 5;
    // SAFETY: the field is a plain number, whatever the signal.
    let sender = unsafe { signal.si_pid() } as u32;
    Launcher::find().is_some()
        && ancestors(process::id()).any(|pid| pid == sender)
        && stat_field(sender, GROUP_FIELD) != stat_field(process::id(), GROUP_FIELD)
}
