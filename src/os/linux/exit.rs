//! What happens when this process exits.

use std::ffi::{c_int, c_void};
use std::mem;

/// Has `exit` call `hook` with the status, as `atexit` would without it. Later hooks run first.
pub fn on_exit(hook: fn(i32)) {
    unsafe extern "C" {
        // The libc crate lacks it.
        fn on_exit(hook: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn run(status: c_int, hook: *mut c_void) {
        // SAFETY: the argument is the function that was registered with it below.
        let hook = unsafe { mem::transmute::<*mut c_void, fn(i32)>(hook) };
        hook(status);
    }
    // SAFETY: the JVM keeps this library loaded, so both functions last until the exit.
    unsafe { on_exit(run, hook as *mut c_void) };
}

/// Ends the process without running any further exit hook or destructor.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: it takes no pointers.
    unsafe { libc::_exit(status) }
}
