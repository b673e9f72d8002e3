//! A job whose ranks all run on this host.

use anyhow::Result;

use super::cluster::launcher::is_sent_to_whole_task;
use super::jvm::Jvm;
use super::options::Options;
use super::outcome::signal_status;
use super::output::pass_pipes;
use super::properties::{job_properties, rank_property};
use super::recording::Recording;
use super::signals::{catch_signals, forward_signals};
use super::supervisor::Supervisor;
use crate::job::Board;
use crate::os::file;
use crate::sysv;

/// Returns the exit status.
pub fn run(options: &Options) -> Result<i32> {
    let mut signals = catch_signals()?;
    let jvm = Jvm::prepare(options);
    if let Some(signal) = signals.pending().next() {
        return Ok(signal_status(signal.number));
    }
    let jvm = jvm?;
    let recording = Recording::prepare(options)?;
    // Each rank takes four descriptors here, and the usual soft limit is 1024.
    file::raise_limit();
    sysv::reclaim_orphans();
    let board = Board::create(options.ranks)?;
    let (mut supervisor, pipes) = Supervisor::new(board.clone(), options.tag_output)?;
    forward_signals(signals, supervisor.events(), is_sent_to_whole_task);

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
