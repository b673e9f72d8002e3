//! The only code that knows the platform, apart from the System V calls themselves.

pub mod child;
pub mod clock;
pub mod cpu;
pub mod exit;
pub mod fault_handlers;
pub mod file;
pub mod futex;
pub mod host;
pub mod library;
pub mod locale;
pub mod memory;
pub mod mutex;
pub mod page;
pub mod pipe;
pub mod poll;
pub mod process;
pub mod signal;
pub mod stderr;
pub mod thread;
