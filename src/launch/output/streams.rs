//! The launcher's stdout and stderr, each fed by a relay.

use std::io;
use std::sync::mpsc::Sender;

#[cfg(portable)]
use super::direct::{Pipes, Relay, RelayHandle};
#[cfg(not(portable))]
use super::{
    pipes::Pipes,
    relay::{Relay, RelayHandle},
};
use crate::launch::event::Event;
use crate::os::file;

pub struct Output {
    /// Of stdout, then of stderr; or one for both.
    relays: Vec<RelayHandle>,
}

impl Output {
    /// Starts relaying one source per tag.
    pub fn start(tags: &[String], events: &Sender<Event>) -> io::Result<(Output, Vec<Pipes>)> {
        let stdout = file::duplicate(io::stdout())?;
        let stderr = file::duplicate(io::stderr())?;
        let is_one_stream = file::is_same(&stdout, &stderr)?;

        let (relay, stdouts) = Relay::start(stdout, tags, events.clone())?;
        let mut relays = vec![relay];
        // On a terminal, or after 2>&1, one pipe keeps a rank's two streams in order.
        let stderrs = if is_one_stream {
            let copies = stdouts.iter().map(|it| it.try_clone());
            copies.collect::<io::Result<_>>()?
        } else {
            let (relay, stderrs) = Relay::start(stderr, tags, events.clone())?;
            relays.push(relay);
            stderrs
        };
        let pairs = stdouts.into_iter().zip(stderrs);
        let pipes = pairs.map(|(stdout, stderr)| Pipes { stdout, stderr });
        Ok((Output { relays }, pipes.collect()))
    }

    /// Has what is in the pipes written, then `summary` to stderr. Returns how many
    /// [`Event::Relayed`] will tell that it is done.
    pub fn finish(self, summary: String) -> usize {
        if let Some(stderr) = self.relays.last() {
            stderr.append(summary);
        }
        self.relays.len()
    }
}
