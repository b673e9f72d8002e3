//! This process's open files.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, RawFd};
use std::os::unix::fs::MetadataExt;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Resource, getrlimit, setrlimit};
use rustix::stdio::{dup2_stderr, dup2_stdout};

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
