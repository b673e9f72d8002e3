//! The pipes that ranks write their output to.

use std::io::PipeWriter;
use std::os::fd::{AsRawFd, RawFd};
use std::process::Command;

use crate::job::PIPES_VARIABLE;
use crate::os::{child, pipe};

/// The ends that one rank writes to.
pub struct Pipes {
    pub stdout: PipeWriter,
    pub stderr: PipeWriter,
}

impl Pipes {
    pub fn connect(self, command: &mut Command) {
        ask_for_stamps(command, &[self.stdout.as_raw_fd(), self.stderr.as_raw_fd()]);
        command.stdout(self.stdout).stderr(self.stderr);
    }
}

/// Adds to the pipes that the command's process stamps its writes to.
fn ask_for_stamps(command: &mut Command, ends: &[RawFd]) {
    let earlier = command.get_envs().find(|(name, _)| *name == PIPES_VARIABLE);
    let earlier = earlier.and_then(|(_, list)| Some(list?.to_str()?.to_owned()));
    let inodes = ends.iter().filter_map(|fd| pipe::inode(*fd));
    let list: Vec<_> = inodes.map(|it| it.to_string()).chain(earlier).collect();
    command.env(PIPES_VARIABLE, list.join(","));
}

/// Gives one JVM the pipes of all its ranks, so that their lines are kept apart as usual.
pub fn pass_pipes(command: &mut Command, pipes: &[Pipes]) {
    let ends = pipes.iter().flat_map(|it| [&it.stdout, &it.stderr]);
    let ends: Vec<_> = ends.map(AsRawFd::as_raw_fd).collect();
    let numbers: Vec<_> = ends.iter().map(i32::to_string).collect();
    command.arg(format!("-Dsysvdev.pipes={}", numbers.join(",")));
    ask_for_stamps(command, &ends);
    child::inherit(command, ends);
}
