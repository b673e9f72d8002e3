//! This process's open files.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Resource, getrlimit, setrlimit};
use rustix::stdio::{dup2_stderr, dup2_stdout};

use super::child;

/// A file that child processes fill. It has no name, so not even a kill leaves it behind.
pub struct Scratch(File);

impl Scratch {
    pub fn new(label: &str) -> io::Result<Scratch> {
        anonymous(label).map(Scratch)
    }

    pub fn file(&self) -> &File {
        &self.0
    }

    /// Gives the path by which the command's process opens it.
    pub fn pass_to(&self, command: &mut Command) -> PathBuf {
        child::inherit(command, vec![self.0.as_raw_fd()]);
        descriptor_path(self.0.as_raw_fd()).into()
    }
}

/// A file in memory, which is freed with its last descriptor. `label` shows only in listings.
pub fn anonymous(label: &str) -> io::Result<File> {
    Ok(memfd_create(label, MemfdFlags::CLOEXEC)?.into())
}

/// The path by which a process opens its descriptor `fd` again.
pub fn descriptor_path(fd: RawFd) -> String {
    format!("/proc/self/fd/{fd}")
}

/// The descriptor that text such as `/dev/fd/3` or `--input=/proc/self/fd/3` names.
pub fn named_descriptor(text: &str) -> Option<RawFd> {
    let (folder, number) = text.rsplit_once('/')?;
    let is_descriptor = folder.ends_with("/dev/fd") || folder.ends_with("/proc/self/fd");
    number.parse().ok().filter(|_| is_descriptor)
}

pub fn duplicate(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

pub fn is_same(one: &File, other: &File) -> io::Result<bool> {
    let identity = |file: &File| file.metadata().map(|it| (it.dev(), it.ino()));
    Ok(identity(one)? == identity(other)?)
}

/// Replaces the standard output and error of this process.
pub fn redirect_output([stdout, stderr]: &[impl AsFd; 2]) {
    let _ = dup2_stdout(stdout);
    let _ = dup2_stderr(stderr);
}

/// Lets this process open as many files as its hard limit allows.
pub fn raise_limit() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    let _ = setrlimit(Resource::Nofile, limit);
}
