//! A job's exit status, and the lines in which the launcher explains it.

use std::io;
use std::mem::discriminant;
use std::process::ExitStatus;

use crate::job::{Alike, Board, ExitReason, Failure, name_ranks};
use crate::os::child::killing_signal;
use crate::os::host::host_name;
use crate::os::signal::SIGPIPE;

/// The status when the job never started.
pub const REFUSED: i32 = 2;

/// The status of timeout(1).
pub const TIMED_OUT: i32 = 124;

/// The status by which shells and JVMs show that a signal ended a process.
pub fn signal_status(signal: i32) -> i32 {
    128 + signal
}

pub fn exit_reason(status: ExitStatus) -> ExitReason {
    match (status.code(), killing_signal(status)) {
        (Some(status), _) => ExitReason::Exited(status),
        (_, Some(signal)) => ExitReason::Killed(signal),
        _ => ExitReason::Vanished,
    }
}

/// How messages name a rank of a cluster job.
pub fn rank_on_this_host(rank: usize) -> String {
    format!("rank {rank} on {}", host_name())
}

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
            io::ErrorKind::BrokenPipe => Outcome::new(signal_status(SIGPIPE), None),
            _ => Outcome::new(1, format!("cannot write the job's output: {error}")),
        }
    }

    /// Call it when the processes have ended. A `cluster_rank` reports on itself alone.
    pub fn of_job(board: &Board, cluster_rank: Option<usize>) -> Outcome {
        let is_ours = |rank: &usize| cluster_rank.is_none_or(|own| own == *rank);
        let name = |rank| match cluster_rank {
            Some(_) => rank_on_this_host(rank),
            None => format!("rank {rank}"),
        };
        if let Some(failure) = board.failure() {
            let status = failure.exit_reason.job_status();
            if !is_ours(&failure.rank) {
                return Outcome::new(status, None);
            }
            let (rank, why) = first_alike(board, &failure).unwrap_or((failure.rank, failure.why));
            let message = match failure.exit_reason {
                ExitReason::Unstartable(why) if cluster_rank.is_none() => why,
                _ => format!("{} {why}", name(rank)),
            };
            return Outcome::of_failure(board, rank, status, message);
        }
        let late_failure = |rank| {
            let reason = board
                .exit_reason(rank)
                .filter(|it| *it != ExitReason::Exited(0))?;
            let message = format!("{} {reason} after MPI.Finalize", name(rank));
            Some(Outcome::of_failure(
                board,
                rank,
                reason.job_status(),
                message,
            ))
        };
        (0..board.size())
            .filter(is_ours)
            .find_map(late_failure)
            .unwrap_or_default()
    }

    /// The message comes last, after what there is to say of the other ranks.
    fn of_failure(board: &Board, failed_rank: usize, status: i32, message: String) -> Outcome {
        let groups = board.failures_alike();
        let mut lines = Vec::new();
        for Alike {
            first,
            others,
            is_peer_lost,
        } in &groups
        {
            // A stack trace does not name its rank.
            if let Some(threw @ ExitReason::Threw(_)) = board.exit_reason(*first)
                && *first != failed_rank
                && !is_peer_lost
            {
                lines.push(format!("rank {first} {threw}"));
            }
            if !others.is_empty() {
                let others = name_ranks(others);
                lines.push(format!("{others} failed in the same way as rank {first}"));
            }
        }
        lines.extend(input_advice(board, failed_rank, &groups));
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
    let reason = board.exit_reason(first)?;
    (discriminant(&reason) == discriminant(&failure.exit_reason))
        .then(|| (first, reason.to_string()))
}

/// For the ranks that failed by themselves after they had read their empty input.
fn input_advice(board: &Board, failed_rank: usize, groups: &[Alike]) -> Option<String> {
    let is_at_fault = |rank: &usize| {
        let is_member = |it: &&Alike| it.first == *rank || it.others.contains(rank);
        match groups.iter().find(is_member) {
            Some(group) => !group.is_peer_lost,
            None => {
                *rank == failed_rank
                    && !matches!(board.exit_reason(failed_rank), Some(ExitReason::Killed(_)))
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
