//! The shared libraries of this process.

pub use libloading::os::unix::Library;
use libloading::os::unix::RTLD_LAZY;

/// Finds a library that is loaded already, and never loads one.
pub fn loaded(name: &str) -> Option<Library> {
    // SAFETY: nothing is loaded, so no initialiser runs.
    unsafe { Library::open(Some(name), RTLD_LAZY | libc::RTLD_NOLOAD) }.ok()
}
