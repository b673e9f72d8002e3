//! A job on the portable back end: this JVM holds all ranks, their board and their supervisor.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;

use super::output::Source;
use super::supervisor::Supervisor;
use super::supervisor_thread;
use crate::job::Board;

/// The standard output and error of rank 0, then those of rank 1, and so on.
static SOURCES: OnceLock<Vec<Source>> = OnceLock::new();

/// The supervisor keeps the board until the job's end. Java starts the ranks.
pub fn start(size: usize, tag_output: bool, timeout: Option<Duration>) -> Result<Arc<Board>> {
    let board = Board::create(size)?;
    let shared = board.clone();
    supervisor_thread::start(timeout, move || {
        let (mut supervisor, pipes) = Supervisor::new(shared, tag_output)?;
        supervisor.host(0..size);
        let sources = pipes.into_iter().flat_map(|it| [it.stdout, it.stderr]);
        SOURCES.get_or_init(|| sources.collect());
        Ok((supervisor, || ()))
    })?;
    Ok(board)
}

/// The streams count from 1, so that those of rank 0 have their usual numbers.
pub fn write(stream: i32, text: &[u8]) -> io::Result<()> {
    let source = (SOURCES.get()).and_then(|all| all.get((stream as usize).wrapping_sub(1)));
    source.ok_or(io::ErrorKind::NotFound)?.write(text);
    Ok(())
}
