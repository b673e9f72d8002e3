//! What tunes an endpoint.

use crate::os::memory::Memory;

/// What a rank buffers unasked for messages that no receive has matched.
const ALLOWANCE_BYTES: usize = 16 << 20;
/// The windows of all senders together, and the least and most of one.
const ALL_WINDOWS_BYTES: usize = 32 << 20;
const LEAST_WINDOW_BYTES: usize = 128 << 10;
const MOST_WINDOW_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How much a rank buffers in each direction before senders wait.
    pub(super) buffer_cap: usize,
    /// The user has set the cap, so it holds even where the job then stalls.
    pub(super) is_cap_hard: bool,
    /// The longest message that is taken in while the program is outside all calls.
    pub(super) eager_limit: usize,
    /// Whether the ranks outnumber the CPUs, so that spinning would keep a sender from running.
    pub(super) is_oversubscribed: bool,
    /// How many CPUs this host's ranks may use together.
    pub(super) cpus: usize,
}

impl Settings {
    /// `ranks` are those of this host, which may use `cpus` together.
    pub fn new(buffer_cap: Option<usize>, eager_limit: usize, ranks: usize, cpus: usize) -> Self {
        Settings {
            // The heaps need most of the memory.
            buffer_cap: buffer_cap.unwrap_or_else(|| Memory::read().total / 4 / ranks),
            is_cap_hard: buffer_cap.is_some(),
            eager_limit,
            is_oversubscribed: ranks > cpus,
            cpus,
        }
    }

    pub(super) fn allowance(&self) -> usize {
        ALLOWANCE_BYTES.min(self.buffer_cap)
    }

    /// How much one of `size` ranks may send to another without hearing from it.
    pub(super) fn window(&self, size: usize) -> usize {
        let usual = (ALL_WINDOWS_BYTES / size).clamp(LEAST_WINDOW_BYTES, MOST_WINDOW_BYTES);
        match self.is_cap_hard {
            true => usual.min(self.buffer_cap / size),
            false => usual,
        }
    }
}
