//! The back end of Windows and macOS, where all ranks are threads of one process.
//!
//! Its modules offer what their namesakes for Linux do, as far as threads need it. Only `system`
//! differs between platforms.

pub mod file;
pub mod futex;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use self::unix as system;
#[cfg(windows)]
use self::windows as system;

pub mod child {
    pub use super::system::{keep_statuses, killing_signal, run};
}

pub mod clock {
    use std::time::Duration;

    pub use super::system::{monotonic_nanos, own_cpu_nanos};

    #[inline]
    pub fn coarse() -> Duration {
        Duration::from_nanos(monotonic_nanos())
    }

    /// Every rank is in this process.
    pub fn cpu_time_of(_pid: u32) -> Option<Duration> {
        Some(Duration::from_nanos(own_cpu_nanos()))
    }
}

pub mod cpu {
    pub fn count_usable(_pids: impl IntoIterator<Item = u32>) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// The system alone places threads.
    pub fn allowed() -> Vec<usize> {
        Vec::new()
    }

    pub fn move_to(_cpu: usize) -> bool {
        false
    }

    /// All CPUs count as equally near.
    pub fn node_and_cache() -> (u32, u32) {
        (0, 0)
    }
}

pub mod exit {
    pub use super::system::exit_now;
}

pub mod host {
    pub use super::system::host_name;
}

pub mod library {
    pub use super::system::{Library, jvm};
}

pub mod locale {
    /// A JVM takes its arguments as UTF-8 on macOS, and in the system's code page on Windows.
    pub fn is_ascii() -> bool {
        false
    }
}

pub mod memory {
    /// In bytes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Memory {
        pub total: usize,
        pub available: usize,
    }

    impl Memory {
        pub fn read() -> Memory {
            let (total, available) = super::system::memory().unwrap_or((usize::MAX, usize::MAX));
            Memory { total, available }
        }
    }
}

pub mod poll {
    pub fn await_writable(_: &std::fs::File) {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

/// The numbers are those by which a JVM's exit status shows a signal, on Windows too.
pub mod signal {
    pub use super::system::die_on_termination;

    pub const SIGKILL: i32 = 9;
    pub const SIGPIPE: i32 = 13;
    /// SIGHUP, SIGINT and SIGTERM.
    pub const TERMINATION: [i32; 3] = [1, 2, 15];
}

pub mod thread {
    use std::sync::atomic::AtomicI32;
    use std::sync::atomic::Ordering::Relaxed;

    pub use std::thread::yield_now;

    pub use super::system::current_thread as current;

    /// A small number for the calling thread.
    pub fn kernel_id() -> i32 {
        static NEXT: AtomicI32 = AtomicI32::new(1);
        thread_local! {
            static ID: i32 = NEXT.fetch_add(1, Relaxed);
        }
        ID.with(|id| *id)
    }

    /// macOS has no such fence.
    pub fn can_fence_all() -> bool {
        false
    }

    pub fn fence_all() -> bool {
        false
    }
}
