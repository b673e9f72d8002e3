//! The ranks' output on its way to stdout and stderr: in order, and in whole lines.

mod merger;
mod pipes;
mod relay;
mod sequencer;
mod streams;

pub use pipes::{Pipes, pass_pipes};
pub use streams::Output;
