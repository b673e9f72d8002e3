//! What `/proc` tells of ranks started by hand: who started them, and which are on their way.

use std::{fs, process};

use crate::job::watch::{ancestors, command_line, stat_field};

const SESSION_FIELD: usize = 6;

/// The shell or program that started a rank. Compare only values of the same moment, since the
/// ranks of a script that exits pass to another parent.
#[derive(PartialEq)]
pub struct Origin {
    starter: Option<u32>,
    session: Option<u64>,
}

impl Origin {
    pub fn of(pid: u32) -> Origin {
        let (session, words) = (stat_field(pid, SESSION_FIELD), command_line(pid));
        let is_wrapper = |ancestor: u32| {
            let repeats_command = words.len() > 1 && command_line(ancestor).ends_with(&words[1..]);
            let is_within_session =
                session != Some(ancestor.into()) && stat_field(ancestor, SESSION_FIELD) == session;
            repeats_command || is_within_session && waits_for_only_child(ancestor)
        };
        let starter = ancestors(pid).find(|it| !is_wrapper(*it));
        Origin { starter, session }
    }
}

/// Such a process, as a subshell around one rank, can start no other rank while this one runs.
fn waits_for_only_child(pid: u32) -> bool {
    let read = |name: &str| fs::read_to_string(format!("/proc/{pid}/{name}")).unwrap_or_default();
    let has_one = |name: &str| read(name).split_whitespace().count() == 1;
    let children = format!("task/{pid}/children");
    const THREADS_FIELD: usize = 20;
    stat_field(pid, THREADS_FIELD) == Some(1)
        && has_one(&children)
        && read("wchan") == "do_wait"
        && has_one(&children)
}

/// A JVM whose command makes it a rank of a job with the same default name as this one's.
pub struct Candidate {
    pub pid: u32,
    pub rank: String,
}

/// Includes this process, and JVMs that have yet to call `MPI.Init`. It is empty if the rank and
/// the size are not on this process's command line.
pub fn candidates(rank: usize, size: usize) -> Vec<Candidate> {
    let own = command_line(process::id());
    let place = [rank.to_string(), size.to_string()];
    let Some(program) = own.windows(3).position(|words| words[1..] == place) else {
        return Vec::new();
    };
    let tail = &own[program..];
    let link = |pid: u32, name| fs::read_link(format!("/proc/{pid}/{name}")).ok();
    let surroundings = |pid| {
        let program = link(pid, "exe")?.file_name()?.to_owned();
        Some((program, link(pid, "cwd")?, link(pid, "ns/ipc")?))
    };
    let here = surroundings(process::id());
    let candidate = |pid: u32| {
        let words = command_line(pid);
        let theirs = &words[words.len().checked_sub(tail.len())?..];
        let is_alike = theirs[0] == tail[0] && theirs[2..] == tail[2..];
        let rank = theirs[1].clone();
        (is_alike && surroundings(pid) == here && !is_named(pid)).then_some(Candidate { pid, rank })
    };
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let mut found: Vec<_> = pids.filter_map(candidate).collect();
    // Until its exec, a process that a rank starts looks like that rank.
    let pids: Vec<u32> = found.iter().map(|it| it.pid).collect();
    found.retain(|it| !ancestors(it.pid).take(1).any(|up| pids.contains(&up)));
    found
}

fn is_named(pid: u32) -> bool {
    ["cmdline", "environ"].iter().any(|file| {
        let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
        String::from_utf8_lossy(&bytes).contains("-Dsysvdev.job=")
    })
}
