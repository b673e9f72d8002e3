//! Starting a job and seeing it to its end: arguments, processes, output and the exit status.

mod binding;
pub mod embedded;
mod hydra;
mod jvm;
mod machines;
mod merger;
mod modules;
mod mpirun;
mod options;
mod output;
mod place;
mod rank;
mod recording;
mod signals;
mod source;
pub mod starter;
mod supervisor;
mod verdict;
mod witness;

use std::ffi::OsString;
use std::io::{self, Write};
use std::mem;
use std::os::unix::ffi::OsStrExt;

use anyhow::Result;

use self::jvm::Jvm;
use self::machines::Machines;
use self::options::{Options, Request};
use self::output::pass_pipes;
use self::place::Place;
use self::recording::Recording;
use self::signals::{catch_signals, forward_signals, keep_children_for_reaping};
use self::supervisor::Supervisor;
use self::witness::Witness;
use crate::job::{self, Board};
use crate::sysv;

/// The status when the job never started.
const REFUSED: i32 = 2;

/// Carries out a command line, given without the command's name, and returns the exit status.
pub fn sysvrun(words: impl IntoIterator<Item = OsString>) -> i32 {
    let words: Vec<_> = words.into_iter().collect();
    if words.first().is_some_and(|first| first == witness::WORD) {
        return Witness::run(&words[1..]).map_or(REFUSED, |()| 0);
    }
    keep_children_for_reaping();
    let is_watched = mpirun::is_marked(&words);
    let words = mpirun::unmark(words);
    let launched = match Place::find() {
        Ok(launched) => launched,
        Err(error) => {
            job::print(&format!("sysvrun: {error:#}"));
            return REFUSED;
        }
    };
    let place = launched.filter(|place| place.size > 1);
    // Marked words must mean what they meant to the `sysvrun` that marked them.
    let is_counted = place.is_some() && !is_watched;
    let outcome = options::parse(words.clone(), is_counted).and_then(|request| match request {
        Request::Help => print(include_str!("help.txt").trim_end().as_bytes()),
        Request::Version => print(concat!("sysvrun ", env!("CARGO_PKG_VERSION")).as_bytes()),
        Request::ClassPath(options) => print(jvm::library_class_path(&options)?.as_bytes()),
        Request::Run(options) => match place {
            Some(place) => place.run(&options, is_watched),
            None => start(options, &words, launched.is_some()),
        },
    });
    outcome.unwrap_or_else(|error| {
        let who = place.map_or(String::new(), |place| place.name() + ": ");
        job::print(&format!("sysvrun: {who}{error:#}"));
        if place.is_some() {
            rank::abort_job(REFUSED);
        }
        REFUSED
    })
}

/// Starts a whole job. A launcher's only task is one rank, unless `-np` asks for more.
fn start(mut options: Options, words: &[OsString], is_only_task: bool) -> Result<i32> {
    if is_only_task && !options.has_ranks {
        options.ranks = 1;
    }
    let is_single = is_only_task && options.ranks == 1;
    let Some(path) = (options.machines.as_ref()).filter(|_| !options.multicore && !is_single)
    else {
        return run(&options);
    };
    let machines = Machines::read(path)?;
    if !options.has_ranks {
        options.ranks = machines.slots().unwrap_or(options.ranks);
    }
    let shares = machines.deal(options.ranks);
    match shares.iter().all(|(host, _)| mpirun::is_this_host(host)) {
        true => run(&options),
        false => mpirun::run(&options, words, &shares),
    }
}

fn print(line: &[u8]) -> Result<i32> {
    match io::stdout().write_all(&[line, b"\n"].concat()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(0),
    }
}

fn run(options: &Options) -> Result<i32> {
    let mut signals = catch_signals()?;
    let jvm = Jvm::prepare(options);
    if let Some(signal) = signals.pending().next() {
        return Ok(128 + signal);
    }
    let jvm = jvm?;
    let recording = Recording::prepare(options)?;
    raise_descriptor_limit();
    sysv::reclaim_orphans();
    let board = Board::create(options.ranks)?;
    let (mut supervisor, pipes) = Supervisor::new(board.clone(), options.tag_output)?;
    forward_signals(signals, &supervisor);

    let command = |index: usize| {
        let mut command = jvm.command(index);
        command.args(job_properties(&board));
        if let Some(recording) = &recording {
            recording.pass_to(&mut command);
        }
        command
    };
    if options.multicore {
        let mut command = command(0);
        pass_pipes(&mut command, &pipes);
        jvm.add_program(&mut command, "sysvdev.launch.Multicore");
        let own_pipes = supervisor.untagged_pipes()?;
        supervisor.spawn(command, 0..options.ranks, own_pipes)?;
    } else {
        for (rank, pipes) in pipes.into_iter().enumerate() {
            let mut command = command(rank);
            command.arg(rank_property(rank));
            jvm.add_program(&mut command, "sysvdev.launch.Entry");
            supervisor.spawn(command, rank..rank + 1, pipes)?;
        }
    }

    let mut outcome = supervisor.wait(options.timeout);
    if let Some(recording) = recording {
        recording.publish(options.ranks, &mut outcome);
    }
    Ok(supervisor.close(outcome))
}

/// What tells a JVM which job it belongs to. `sysvdev.engine.RankHandle` reads them.
fn job_properties(board: &Board) -> [String; 2] {
    [
        format!("-Dsysvdev.board={}", board.id().0),
        format!("-Dsysvdev.np={}", board.size()),
    ]
}

fn rank_property(rank: usize) -> String {
    format!("-Dsysvdev.rank={rank}")
}

/// Each rank takes four descriptors here, and the usual soft limit is 1024.
fn raise_descriptor_limit() {
    // SAFETY: `limit` is a valid out-parameter, for which zeros are valid.
    unsafe {
        let mut limit: libc::rlimit = mem::zeroed();
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            limit.rlim_cur = limit.rlim_max;
            libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
        }
    }
}
