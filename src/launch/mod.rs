//! Starting a job and seeing it to its end: arguments, processes, output and the exit status.

mod api;
mod cli;
mod cluster;
mod debuggers;
pub mod embedded;
mod event;
mod installation;
mod jdk;
mod jvm;
mod local;
mod modules;
mod options;
mod outcome;
mod output;
mod properties;
mod recording;
mod signals;
mod source;
pub mod starter;
mod supervisor;

pub use cli::sysvrun;
pub use cluster::plain_task;
