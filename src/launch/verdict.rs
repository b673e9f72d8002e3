//! A job's exit status, and the launcher's last words on it.

use std::io;

use super::rank::Place;
use crate::job::{Board, Ending};

#[derive(Default)]
pub struct Outcome {
    pub status: i32,
    /// For stderr, after all of the ranks' output.
    pub lines: Vec<String>,
}

impl Outcome {
    pub fn new(status: i32, message: impl Into<Option<String>>) -> Outcome {
        let lines = message.into().map(|message| format!("sysvrun: {message}"));
        let lines = lines.into_iter().collect();
        Outcome { status, lines }
    }

    pub fn unwritable(error: &io::Error) -> Outcome {
        match error.kind() {
            // The reader, such as head, has seen enough.
            io::ErrorKind::BrokenPipe => Outcome::new(128 + libc::SIGPIPE, None),
            _ => Outcome::new(1, format!("cannot write the job's output: {error}")),
        }
    }

    /// How a job whose processes have ended went. A `place` reports on that rank alone.
    pub fn of_job(board: &Board, place: Option<Place>) -> Outcome {
        let is_ours = |rank: &usize| place.is_none_or(|place| place.rank == *rank);
        let name = |rank| place.map_or_else(|| format!("rank {rank}"), Place::name);
        if let Some(failure) = board.failure() {
            if !is_ours(&failure.rank) {
                return Outcome::new(failure.ending.job_status(), None);
            }
            let message = match &failure.ending {
                Ending::Unstartable(why) if place.is_none() => why.clone(),
                _ => format!("{} {}", name(failure.rank), failure.why),
            };
            return Outcome::new(failure.ending.job_status(), message);
        }
        let complaint = |rank| {
            let ending = board.ending(rank)?;
            let message = format!("{} {ending} after MPI.Finalize", name(rank));
            (ending != Ending::Exited(0)).then(|| Outcome::new(ending.job_status(), message))
        };
        (0..board.size())
            .filter(is_ours)
            .find_map(complaint)
            .unwrap_or_default()
    }
}
