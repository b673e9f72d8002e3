//! The ranks' output on its way to stdout and stderr: in order, and in whole lines.

#[cfg(portable)]
mod direct;
mod merger;
#[cfg(not(portable))]
mod pipes;
#[cfg(not(portable))]
mod relay;
#[cfg(not(portable))]
mod sequencer;
mod sink;
mod streams;

#[cfg(portable)]
pub use direct::{Pipes, Source};
#[cfg(not(portable))]
pub use pipes::{Pipes, pass_pipes};
pub use streams::Output;
