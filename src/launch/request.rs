//! Answering a command line that only asks a question.

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Result;

use super::installation::library_class_path;
use super::options::{self, Options, Request};

/// Gives the exit status. A job is left to `run`. `is_counted` is that of [`options::parse`].
pub fn carry_out(
    words: Vec<OsString>,
    is_counted: bool,
    run: impl FnOnce(Options) -> Result<i32>,
) -> Result<i32> {
    match options::parse(words, is_counted)? {
        Request::Help => answer(include_str!("help.txt").trim_end().as_bytes()),
        Request::Version => answer(concat!("sysvrun ", env!("CARGO_PKG_VERSION")).as_bytes()),
        Request::ClassPath(options) => answer(library_class_path(&options)?.as_encoded_bytes()),
        Request::Run(options) => run(options),
    }
}

fn answer(line: &[u8]) -> Result<i32> {
    match io::stdout().write_all(&[line, b"\n"].concat()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(0),
    }
}
