//! `--stats` and `--trace`. Each rank writes batches of records, which become tables or a timeline
//! once they are all in one place: in a file that the launcher holds, or else at rank 0.

mod batch;
mod blame;
mod grid;
mod log;
mod names;
mod recorder;
mod records;
mod spans;
mod stats;
#[cfg(test)]
mod tests;
mod trace;
mod track;

pub use batch::{Awaited, Name};
pub use log::Transfer;
pub use names::name;
pub use recorder::Recorder;
pub use records::Records;
pub use stats::tables;
pub use trace::write_trace;
