//! A job's exit status, and the launcher's last words on it.

use std::io;
use std::mem::discriminant;

use super::place::Place;
use crate::job::{Alike, Board, ExitReason, Failure, name_ranks};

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
        let name = |rank| match place {
            Some(place) => Place { rank, ..place }.name(),
            None => format!("rank {rank}"),
        };
        if let Some(failure) = board.failure() {
            let status = failure.ending.job_status();
            if !is_ours(&failure.rank) {
                return Outcome::new(status, None);
            }
            let (rank, why) = first_alike(board, &failure).unwrap_or((failure.rank, failure.why));
            let message = match failure.ending {
                ExitReason::Unstartable(why) if place.is_none() => why,
                _ => format!("{} {why}", name(rank)),
            };
            return Outcome::of_failure(board, rank, status, message);
        }
        let complaint = |rank| {
            let ending = board
                .ending(rank)
                .filter(|it| *it != ExitReason::Exited(0))?;
            let message = format!("{} {ending} after MPI.Finalize", name(rank));
            Some(Outcome::of_failure(
                board,
                rank,
                ending.job_status(),
                message,
            ))
        };
        (0..board.size())
            .filter(is_ours)
            .find_map(complaint)
            .unwrap_or_default()
    }

    /// The message comes last, after what there is to say of the other ranks.
    fn of_failure(board: &Board, culprit: usize, status: i32, message: String) -> Outcome {
        let groups = board.failures_alike();
        let mut lines = Vec::new();
        for Alike {
            first,
            others,
            is_peer_lost,
        } in &groups
        {
            // A trace does not tell whose it is.
            if let Some(threw @ ExitReason::Threw(_)) = board.ending(*first)
                && *first != culprit
                && !is_peer_lost
            {
                lines.push(format!("rank {first} {threw}"));
            }
            if !others.is_empty() {
                let others = name_ranks(others);
                lines.push(format!("{others} failed in the same way as rank {first}"));
            }
        }
        lines.extend(input_advice(board, culprit, &groups));
        lines.push(message);
        let lines = lines.iter().map(|it| format!("sysvrun: {it}")).collect();
        Outcome { status, lines }
    }
}

/// The rank that printed its trace in place of the one that failed first, and how it ended.
fn first_alike(board: &Board, failure: &Failure) -> Option<(usize, String)> {
    let mut groups = board
        .failures_alike()
        .into_iter()
        .filter(|it| !it.is_peer_lost);
    let first = groups.find(|it| it.others.contains(&failure.rank))?.first;
    let ending = board.ending(first)?;
    (discriminant(&ending) == discriminant(&failure.ending)).then(|| (first, ending.to_string()))
}

/// For the ranks that failed by themselves after they had read their empty input.
fn input_advice(board: &Board, culprit: usize, groups: &[Alike]) -> Option<String> {
    let is_at_fault = |rank: &usize| {
        let is_member = |it: &&Alike| it.first == *rank || it.others.contains(rank);
        match groups.iter().find(is_member) {
            Some(group) => !group.is_peer_lost,
            None => {
                *rank == culprit && !matches!(board.ending(culprit), Some(ExitReason::Killed(_)))
            }
        }
    };
    let readers = (0..board.size()).filter(|rank| board.has_read_empty_input(*rank));
    let readers: Vec<_> = readers.filter(is_at_fault).collect();
    (!readers.is_empty()).then(|| {
        format!(
            "{} read an empty System.in: only rank 0 has the standard input; read it there, and \
             Bcast the values",
            name_ranks(&readers)
        )
    })
}
