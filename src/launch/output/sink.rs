//! One output stream of the launcher, with the merger that fills it.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::merger::Merger;
use crate::launch::event::Event;
use crate::os::poll;

/// How long lines queue behind an unfinished one. In a file, whole lines matter more than delay.
const TERMINAL_QUEUE_TIMEOUT: Duration = Duration::from_secs(1);
const FILE_QUEUE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Sink {
    pub merger: Merger,
    file: File,
    events: Sender<Event>,
    /// Once it has failed or finished, text is dropped.
    is_closed: bool,
}

impl Sink {
    /// The merger has a source for each tag.
    pub fn new(file: File, tags: &[String], events: Sender<Event>) -> Sink {
        let queue_timeout = match file.is_terminal() {
            true => TERMINAL_QUEUE_TIMEOUT,
            false => FILE_QUEUE_TIMEOUT,
        };
        Sink {
            merger: Merger::new(tags.to_vec(), queue_timeout),
            file,
            events,
            is_closed: false,
        }
    }

    /// Writes what the merger has ready.
    pub fn write(&mut self) {
        let bytes = self.merger.take();
        let mut rest = &bytes[..];
        while !rest.is_empty() && !self.is_closed {
            match self.file.write(rest) {
                Ok(count) => rest = &rest[count..],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                // Whoever shares the stream may have made it non-blocking.
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    poll::await_writable(&self.file);
                }
                Err(error) => {
                    self.is_closed = true;
                    let _ = self.events.send(Event::CannotWrite(error));
                }
            }
        }
    }

    /// Writes everything, with `summary` last, and tells the supervisor.
    pub fn finish(&mut self, summary: &str) {
        self.merger.finish(summary);
        self.write();
        self.is_closed = true;
        let _ = self.events.send(Event::Relayed);
    }
}
