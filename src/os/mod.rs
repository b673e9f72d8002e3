//! The only code that knows the platform, apart from the System V calls themselves.
//!
//! There are two back ends. `portable` serves Windows and macOS, where the ranks are threads of one
//! process, and Linux under the cargo feature of that name. Code that needs more than it offers is
//! marked `#[cfg(not(portable))]`.

#[cfg(not(portable))]
mod linux;
pub mod mutex;
#[cfg(portable)]
mod portable;
pub mod spin;
pub mod stderr;
pub mod text;

#[cfg(portable)]
pub use portable::{
    child, clock, cpu, exit, file, futex, host, library, locale, memory, poll, signal, thread,
};

#[cfg(not(portable))]
pub use linux::{
    child, clock, cpu, exit, fault_handlers, file, futex, host, library, locale, memory, page,
    pipe, poll, process, signal, thread,
};

/// Whether ranks can be processes, which share System V segments.
pub const HAS_PROCESSES: bool = cfg!(not(portable));

/// The refusal of something that the portable back end lacks.
pub fn needs_linux(what: impl std::fmt::Display) -> String {
    format!("{what} needs System V shared memory between processes; use Linux, or WSL on Windows")
}
