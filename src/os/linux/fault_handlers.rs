//! The handlers of the signals that a faulting instruction raises.

use std::ffi::c_int;
use std::{mem, ptr};

const SIGNALS: [c_int; 4] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL];

/// A copy of them, to undo what a foreign library installs.
pub struct FaultHandlers([(c_int, libc::sigaction); SIGNALS.len()]);

impl FaultHandlers {
    pub fn save() -> FaultHandlers {
        // SAFETY: zeros are a valid action, and the call only reads the current one.
        FaultHandlers(SIGNALS.map(|signal| unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            (signal, action)
        }))
    }

    pub fn restore(self) {
        for (signal, action) in self.0 {
            // SAFETY: the kernel gave this action for this signal.
            unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
        }
    }
}
