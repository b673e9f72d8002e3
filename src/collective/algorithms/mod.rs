//! The algorithms. Both `blocking` and `suspendable` compile them, each with its own idea of the
//! three names imported here.

mod along_edges;
mod barrier;
mod broadcast;
mod call;
mod combined;
mod dispatch;
mod entry;
mod exchange;
mod hierarchy;
mod reduce;
mod reduce_across;
mod reduce_scatter;
mod reducer;
mod scan;
mod values;

pub use dispatch::{barrier_on, run_on};
pub use entry::{barrier, barrier_as, combine, exchange, run, run_in_place};

use super::{boxed, resumable, suspend};
