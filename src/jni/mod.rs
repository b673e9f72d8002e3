//! The exports of `libsysvdev.so`: argument checks and array access, and no logic.
//!
//! Every export runs its body in [`boundary::guard`].

mod arrays;
mod boundary;
mod buffer;
mod caller;
mod cluster;
mod collective;
mod endpoint;
mod exit;
mod inboxes;
mod job;
mod launch;
mod mailbox;
mod observe;
mod output;
mod pin;
mod plan;
mod region;
mod sysv;
