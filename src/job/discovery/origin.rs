//! What the kernel tells of ranks started by hand: who started them, and which are on their way.

use crate::os::process::{self, ancestors, command_line};

/// The shell or program that started a rank. Compare only values of the same moment, since the
/// ranks of a script that exits pass to another parent.
#[derive(PartialEq)]
pub struct Origin {
    starter: Option<u32>,
    session: Option<u32>,
}

impl Origin {
    pub fn of(pid: u32) -> Origin {
        let (session, words) = (process::session(pid), command_line(pid));
        let is_wrapper = |ancestor: u32| {
            let repeats_command = words.len() > 1 && command_line(ancestor).ends_with(&words[1..]);
            let is_within_session =
                session != Some(ancestor) && process::session(ancestor) == session;
            // A subshell around one rank can start no other rank while this one runs.
            repeats_command || is_within_session && process::waits_for_only_child(ancestor)
        };
        let starter = ancestors(pid).find(|it| !is_wrapper(*it));
        Origin { starter, session }
    }
}

/// A JVM whose command makes it a rank of a job with the same default name as this one's.
pub struct Candidate {
    pub pid: u32,
    pub rank: String,
}

/// Includes this process, and JVMs that have yet to call `MPI.Init`. It is empty if the rank and
/// the size are not on this process's command line.
pub fn candidates(rank: usize, size: usize) -> Vec<Candidate> {
    let own = command_line(std::process::id());
    let place = [rank.to_string(), size.to_string()];
    let Some(program) = own.windows(3).position(|words| words[1..] == place) else {
        return Vec::new();
    };
    let tail = &own[program..];
    let surroundings = |pid| {
        let program = process::executable(pid)?.file_name()?.to_owned();
        Some((
            program,
            process::working_folder(pid)?,
            process::ipc_namespace(pid)?,
        ))
    };
    let here = surroundings(std::process::id());
    let candidate = |pid: u32| {
        let words = command_line(pid);
        let theirs = &words[words.len().checked_sub(tail.len())?..];
        let is_alike = theirs[0] == tail[0] && theirs[2..] == tail[2..];
        let rank = theirs[1].clone();
        (is_alike && surroundings(pid) == here && !is_named(pid)).then_some(Candidate { pid, rank })
    };
    let mut found: Vec<_> = process::all().filter_map(candidate).collect();
    // Until its exec, a process that a rank starts looks like that rank.
    let pids: Vec<u32> = found.iter().map(|it| it.pid).collect();
    found.retain(|it| process::parent(it.pid).is_none_or(|parent| !pids.contains(&parent)));
    found
}

fn is_named(pid: u32) -> bool {
    let mut words = (command_line(pid).into_iter()).chain(process::environment(pid));
    words.any(|word| word.contains("-Dsysvdev.job="))
}
