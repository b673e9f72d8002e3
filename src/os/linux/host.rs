//! Which host this process is on.

use std::os::unix::fs::MetadataExt;
use std::{fs, io};

/// The kernel's limit on a host's name.
pub const NAME_BYTES: usize = 64;

pub fn host_name() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().trim().to_owned()
}

/// The effective user, by which the kernel grants access to segments.
pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// A text that is the same for two processes exactly when they can attach each other's segments:
/// they have one running kernel, IPC namespace and user.
pub fn ipc_domain() -> io::Result<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id")?;
    let namespace = fs::metadata("/proc/self/ns/ipc")?.ino();
    let user = user_id();
    Ok(format!("{boot} {namespace} {user}"))
}
