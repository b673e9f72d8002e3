//! The exports of `libsysvdev.so`: argument checks and array access, and no logic.
//!
//! Every export runs its body in [`boundary::guard`].

mod boundary;
mod job;
mod observe;
mod sysv;
