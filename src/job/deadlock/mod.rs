//! The report of a deadlock: what blocked ranks show, when that is a deadlock, and its causes.

mod blocked_state;
mod detection;
mod diagnosis;
mod report;
#[cfg(test)]
pub(super) mod tests;

pub use blocked_state::{BlockedState, Collective, Unmatched, Wait};
pub(super) use detection::Meter;
