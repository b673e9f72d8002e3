//! The launcher's side of `--stats` and `--trace`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path;
use std::process::Command;

use anyhow::{Context, Result};

use super::options::Options;
use super::outcome::Outcome;
use crate::observe::{Records, tables, write_trace};
use crate::os::file::Scratch;

pub struct Recording {
    records: Scratch,
    stats: bool,
    trace: Option<File>,
}

impl Recording {
    /// The trace is created now, so that a bad path does not cost a whole run.
    pub fn prepare(options: &Options) -> Result<Option<Recording>> {
        if !options.stats && options.trace.is_none() {
            return Ok(None);
        }
        let trace = options
            .trace
            .as_ref()
            .map(|path| File::create(path).with_context(|| format!("--trace {}", path.display())));
        Ok(Some(Recording {
            records: Scratch::new("sysvdev-records")
                .context("cannot make a file for the ranks' records")?,
            stats: options.stats,
            trace: trace.transpose()?,
        }))
    }

    pub fn pass_to(&self, command: &mut Command) {
        let path = self.records.pass_to(command);
        command.arg(format!("-Dsysvdev.record={}", path.display()));
        command.arg(format!("-Dsysvdev.recordEvents={}", self.trace.is_some()));
    }

    /// Writes the trace, and adds the tables to what the launcher will print.
    pub fn publish(self, ranks: usize, outcome: &mut Outcome) {
        if let Err(error) = self.try_publish(ranks, &mut outcome.lines) {
            let line = format!("sysvrun: cannot write the trace: {error}");
            outcome.lines.push(line);
            outcome.status = outcome.status.max(1);
        }
    }

    fn try_publish(self, ranks: usize, lines: &mut Vec<String>) -> io::Result<()> {
        let mut records = Vec::new();
        self.records.file().read_to_end(&mut records)?;
        let records = Records::new(&records, ranks);
        if self.stats {
            lines.insert(0, tables(&records));
        }
        (self.trace).map_or(Ok(()), |file| write_trace(file, &records))
    }
}

/// In a cluster job no launcher sees all ranks. These properties have rank 0 collect their records.
pub fn cluster_properties(options: &Options) -> Result<Vec<OsString>> {
    let mut properties = Vec::from_iter(options.stats.then(|| "-Dsysvdev.stats=true".into()));
    if let Some(trace) = &options.trace {
        let path = path::absolute(trace).with_context(|| format!("--trace {}", trace.display()))?;
        properties.push(OsString::from_iter([
            "-Dsysvdev.trace=".into(),
            path.into_os_string(),
        ]));
    }
    Ok(properties)
}
