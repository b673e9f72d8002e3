//! This process's open files.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::Command;

use tempfile::NamedTempFile;

pub use super::system::duplicate;

/// A file that child processes fill. It is deleted on drop.
pub struct Scratch(NamedTempFile);

impl Scratch {
    pub fn new(label: &str) -> io::Result<Scratch> {
        NamedTempFile::with_prefix(label).map(Scratch)
    }

    pub fn file(&self) -> &File {
        self.0.as_file()
    }

    /// Gives the path by which the command's process opens it.
    pub fn pass_to(&self, _: &mut Command) -> PathBuf {
        self.0.path().into()
    }
}

/// Only a terminal is recognised.
pub fn is_same(one: &File, other: &File) -> io::Result<bool> {
    Ok(one.is_terminal() && other.is_terminal())
}
