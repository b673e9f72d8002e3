//! The back end of Linux, where ranks are processes or threads.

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
pub mod page;
pub mod pipe;
pub mod poll;
pub mod process;
pub mod signal;
pub mod thread;
