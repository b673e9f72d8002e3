//! `--stats` and `--trace`. Each rank appends batches of records to a file that the launcher
//! holds, and the launcher turns them into a table or a timeline when the job is over.

mod batch;
mod recorder;
mod stats;
#[cfg(test)]
mod tests;
mod trace;

pub use batch::{Batch, batches};
pub use recorder::Recorder;
pub use stats::table;
pub use trace::write_trace;
