//! The signals that the launcher catches and passes on.

use std::sync::mpsc::Sender;
use std::thread;

use anyhow::{Context, Result};

use super::event::Event;
use crate::os::signal::{self, Caught, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, Signals};

/// These mean what the program makes of them, such as "write a checkpoint".
pub const USER_SIGNALS: [i32; 2] = [SIGUSR1, SIGUSR2];

/// The signals that end the job. Under `nohup`, SIGHUP is not one.
pub fn termination_signals() -> impl Iterator<Item = i32> {
    (signal::TERMINATION.into_iter()).filter(|it| *it != SIGHUP || !signal::is_ignored(SIGHUP))
}

/// Call it before making anything that needs removing.
pub fn catch_signals() -> Result<Signals> {
    // Ctrl-\ reaches the JVMs too, which print their threads' stacks and go on.
    signal::discard(SIGQUIT)
        .and_then(|()| Signals::catch(termination_signals().chain(USER_SIGNALS)))
        .context("cannot handle signals")
}

/// Turns signals into events, except for user signals that have reached the JVMs already.
pub fn forward_signals(
    mut signals: Signals,
    events: Sender<Event>,
    has_reached_jvms: fn(&Caught) -> bool,
) {
    let event = move |signal: Caught| match USER_SIGNALS.contains(&signal.number) {
        true => (!has_reached_jvms(&signal)).then_some(Event::UserSignal(signal.number)),
        false => Some(Event::Signal(signal.number)),
    };
    thread::spawn(move || (signals.forever().filter_map(event)).try_for_each(|it| events.send(it)));
}
