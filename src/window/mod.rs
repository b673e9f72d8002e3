//! One-sided access to a rank's window: the copies and atomic updates, and what the ranks of a host
//! share to coordinate them. `java/comm` decides when they happen.

mod access;
mod control;
mod lock_queue;
mod mailbox;
mod spin_lock;

pub use access::{Operation, Target};
pub use control::Control;
pub use mailbox::Delivery;
