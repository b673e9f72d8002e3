//! The exports of `libsysvdev.so`: argument checks and array access, and no logic.
//!
//! Every export runs its body in [`boundary::guard`].

mod arena;
mod arrays;
mod boundary;
mod buffer;
mod caller;
mod collective;
mod endpoint;
mod exit;
mod inboxes;
mod job;
mod jvm;
mod launch;
mod observe;
mod output;
mod pin;
mod region;
mod staging;
mod sysv;
mod task;
mod upcalls;
