//! What a waiting thread needs of the scheduler and the clock. Under loom, `loom/sched.rs` takes
//! the place of this file.

pub(super) use std::sync::atomic;
pub(super) use std::time::Instant;

pub(super) use crate::os::thread::{can_fence_all, current as current_thread, fence_all};

pub(super) mod thread {
    pub use std::thread::sleep;

    pub use crate::os::thread::yield_now;
}

pub(super) mod hint {
    pub use crate::os::spin::pause as spin_loop;
}
