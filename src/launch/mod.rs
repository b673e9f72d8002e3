//! Starting a job and seeing it to its end: arguments, processes, output and the exit status.

mod api;
#[cfg(not(portable))]
mod cli;
#[cfg(not(portable))]
mod cluster;
#[cfg(not(portable))]
mod debuggers;
#[cfg(not(portable))]
pub mod embedded;
mod event;
#[cfg(portable)]
pub mod hosted;
mod installation;
mod jdk;
mod jvm;
#[cfg(not(portable))]
mod local;
mod modules;
#[cfg(portable)]
mod one_jvm;
mod options;
mod outcome;
mod output;
mod properties;
mod recording;
mod request;
#[cfg(not(portable))]
mod signals;
mod source;
pub mod starter;
mod supervisor;
pub mod supervisor_thread;

#[cfg(not(portable))]
pub use cli::sysvrun;
#[cfg(not(portable))]
pub use cluster::plain_task;
#[cfg(portable)]
pub use one_jvm::{need_of_task, sysvrun};
