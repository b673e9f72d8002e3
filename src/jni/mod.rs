//! The exports of `libsysvdev.so`: argument checks and array access, and no logic.
//!
//! An export on the message path uses raw JNI, and runs its body in [`boundary::guard`]. The others
//! use the safe API of the crate `jni`, in [`boundary::with_env`].

mod arena;
mod attachments;
mod boundary;
mod buffer;
mod caller;
mod collective;
mod endpoint;
mod exit;
mod exposed;
mod function;
#[cfg(portable)]
mod hosted;
mod inboxes;
mod job;
mod jvm;
mod launch;
mod layout;
mod library;
mod mapping;
mod mixed_region;
#[cfg(portable)]
mod needs_linux;
mod nio;
mod non_blocking;
mod observe;
mod operation;
mod output;
mod pin;
#[cfg(not(portable))]
mod processes;
mod receive;
mod region;
mod request;
mod rows;
mod send;
mod staged_region;
mod staging;
#[cfg(not(portable))]
mod sysv;
mod task;
mod team;
mod upcalls;
mod user_op;
mod values;
mod window;
