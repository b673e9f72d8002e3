//! The only code that knows the platform, apart from the System V calls themselves.

pub mod clock;
pub mod exit;
pub mod fault_handlers;
pub mod host;
pub mod memory;
pub mod thread;
