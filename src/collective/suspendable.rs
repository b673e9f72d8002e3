//! The algorithms as futures, for a caller that may not block. A team may have any number under way.

#[path = "algorithms/mod.rs"]
mod algorithms;

use std::pin::Pin;

pub use algorithms::{
    barrier, barrier_as, barrier_on, combine, exchange, run, run_in_place, run_on,
};
use maybe_async::must_be_async as resumable;

use super::messenger::Messenger;

/// So that a call takes memory only for the algorithm that it runs.
fn boxed<F: Future>(algorithm: F) -> Pin<Box<F>> {
    Box::pin(algorithm)
}

fn suspend(messenger: &mut impl Messenger) -> impl Future<Output = ()> {
    messenger.suspend()
}
