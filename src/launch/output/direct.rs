//! What takes the place of pipes and their relay when the ranks are threads of this process.
//!
//! A rank's thread passes its text to the merger itself, so it is in order without stamps.

use std::fs::File;
use std::io;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use super::merger::PROMPT_DELAY;
use super::sink::Sink;
use crate::launch::event::Event;
use crate::os::mutex::lock;

/// What one rank writes to.
pub struct Pipes {
    pub stdout: Source,
    pub stderr: Source,
}

#[derive(Clone)]
pub struct Source {
    sink: Arc<Mutex<Sink>>,
    index: usize,
}

impl Source {
    pub fn write(&self, text: &[u8]) {
        let mut sink = lock(&self.sink);
        sink.merger.push(self.index, text, Instant::now());
        sink.write();
    }

    pub fn try_clone(&self) -> io::Result<Source> {
        Ok(self.clone())
    }
}

/// Giving it the summary, or dropping it, makes the relay finish.
pub struct RelayHandle(Sender<String>);

impl RelayHandle {
    pub fn append(&self, summary: String) {
        let _ = self.0.send(summary);
    }
}

/// The thread that shows prompts, and the summary.
pub struct Relay;

impl Relay {
    /// Also returns a source for each tag.
    pub fn start(
        file: File,
        tags: &[String],
        events: Sender<Event>,
    ) -> io::Result<(RelayHandle, Vec<Source>)> {
        let sink = Arc::new(Mutex::new(Sink::new(file, tags, events)));
        let source = |index| Source {
            sink: sink.clone(),
            index,
        };
        let sources = (0..tags.len()).map(source).collect();
        let (handle, summaries) = mpsc::channel::<String>();
        thread::Builder::new().spawn(move || {
            loop {
                let summary = summaries.recv_timeout(PROMPT_DELAY / 2);
                let mut sink = lock(&sink);
                if summary != Err(RecvTimeoutError::Timeout) {
                    return sink.finish(&summary.unwrap_or_default());
                }
                sink.merger.tick(Instant::now());
                sink.write();
            }
        })?;
        Ok((RelayHandle(handle), sources))
    }
}
