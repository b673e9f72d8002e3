//! Message passing over System V shared memory. Each module imports only those listed after it:
//! `jni`, `launch`, `window`, `collective`, `endpoint`, `cluster`, `transport`, `datatype`, `job`,
//! `observe`, `sysv`, `os`, `protocol`.

// What serves only processes and clusters is left unused there.
#![cfg_attr(portable, allow(dead_code, unused_imports))]

mod cluster;
pub mod collective;
pub mod datatype;
pub mod endpoint;
mod jni;
pub mod job;
pub mod launch;
pub mod observe;
pub mod os;
mod protocol;
pub mod sysv;
pub mod transport;
pub mod window;
