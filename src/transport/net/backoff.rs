//! How often a waiting thread polls the network, which wakes no futex when a packet arrives.

use std::time::Duration;

/// How long to sleep before the next poll, when nothing has happened for `idle`.
pub fn poll_interval(idle: Duration) -> Duration {
    (idle / 8).clamp(Duration::from_micros(20), Duration::from_millis(10))
}
