//! The algorithms as plain functions, for a caller that may block. A future keeps its variables in
//! memory, which would cost a short call a quarter of its time.

#[expect(clippy::duplicate_mod)]
#[path = "algorithms/mod.rs"]
mod algorithms;

pub use algorithms::{
    barrier, barrier_as, barrier_on, combine, exchange, run, run_in_place, run_on,
};
use maybe_async::must_be_sync as resumable;

#[inline(always)]
fn boxed<T>(outcome: T) -> T {
    outcome
}

fn suspend<M>(_: &mut M) {
    unreachable!("a caller that may block is never suspended")
}
