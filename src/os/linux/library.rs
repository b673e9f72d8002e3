//! The shared libraries of this process.

use std::path::Path;

pub use libloading::Error;
pub use libloading::os::unix::Library;
use libloading::os::unix::{RTLD_GLOBAL, RTLD_LAZY, RTLD_NOW};

/// Loads a library whose symbols those loaded later can use.
///
/// # Safety
/// Its initialisers run, and must be sound.
pub unsafe fn load_global(path: &Path) -> Result<Library, Error> {
    // SAFETY: by this function's contract.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) }
}

/// The library of this process's JVM.
pub fn jvm() -> Option<Library> {
    // SAFETY: nothing is loaded, so no initialiser runs.
    unsafe { Library::open(Some("libjvm.so"), RTLD_LAZY | libc::RTLD_NOLOAD) }.ok()
}
