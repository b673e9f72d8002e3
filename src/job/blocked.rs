//! Whom a rank waits for, in one word, so that a rank which holds a sender back can find a cycle.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::os;

/// A word that has not been renewed for this long shows nothing.
pub(super) const LAPSE: Duration = Duration::from_millis(1500);
const ANY: u64 = 0xffff;
const CERTAIN: u64 = 1 << 16;
const TIME_SHIFT: u32 = 17;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Blocked {
    /// None if any of several ranks could end the wait.
    pub peer: Option<usize>,
    /// False if the rank only polls, or has other threads that call.
    pub is_certain: bool,
}

/// Bits 0-15 the peer, 16 certain, and from 17 on the milliseconds at which it was shown; or 0.
#[repr(transparent)]
pub(super) struct BlockedWord(AtomicU64);

impl BlockedWord {
    pub fn write(&self, blocked: Option<Blocked>) {
        let encode = |Blocked { peer, is_certain }| {
            let time = os::clock::coarse().as_millis() as u64;
            time << TIME_SHIFT
                | if is_certain { CERTAIN } else { 0 }
                | peer.map_or(ANY, |it| it as u64)
        };
        self.0.store(blocked.map_or(0, encode), SeqCst);
    }

    pub fn read(&self) -> Option<Blocked> {
        let word = self.0.load(SeqCst);
        let is_fresh = os::clock::coarse() < Duration::from_millis(word >> TIME_SHIFT) + LAPSE;
        (word != 0 && is_fresh).then(|| Blocked {
            peer: (word & ANY != ANY).then_some((word & ANY) as usize),
            is_certain: word & CERTAIN != 0,
        })
    }
}
