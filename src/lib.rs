//! Message passing over System V shared memory. Each module imports only those listed after it:
//! `jni`, `launch`, `collective`, `endpoint`, `transport`, `observe`, `job`, `sysv`.

pub mod collective;
pub mod endpoint;
mod jni;
pub mod job;
pub mod launch;
pub mod observe;
pub mod sysv;
pub mod transport;
