//! What a blocked rank shows the others.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::job::seq_lock::{SeqLock, shorten};

/// Identifies one collective call. `team` is the same on all members of a communicator.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Collective {
    pub team: u64,
    pub sequence: u32,
    pub signature: u64,
}

/// One blocked thread.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Wait {
    pub call: String,
    /// The user's source line.
    pub site: String,
    pub communicator: String,
    /// A world rank; `None` is any.
    pub peer: Option<usize>,
    pub tag: Option<i32>,
    pub collective: Option<Collective>,
    pub sending: bool,
    pub in_finalize: bool,
}

/// A message that has arrived and that no receive matches.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Unmatched {
    pub source: usize,
    pub tag: i32,
    pub communicator: String,
    pub bytes: u64,
    /// The call that sent it, if that is a collective.
    pub collective: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct BlockedState {
    /// The time since anything last moved on this rank.
    pub idle: Duration,
    pub waits: Vec<Wait>,
    /// The first few.
    pub unmatched: Vec<Unmatched>,
    /// The buffer cap in bytes, if it is reached.
    pub at_cap: Option<u64>,
}

impl BlockedState {
    /// Writes as much as fits, keeping the first entries of each list.
    pub(in crate::job) fn write_to<const WORDS: usize>(&self, cell: &SeqLock<WORDS>) {
        if cell.write(self) {
            return;
        }
        let mut less = self.clone();
        for wait in &mut less.waits {
            wait.site = shorten(&wait.site, 200);
        }
        let mut kept = less.waits.len().max(less.unmatched.len());
        while !cell.write(&less) && kept > 0 {
            kept = kept * 3 / 4;
            less.waits.truncate(kept);
            less.unmatched.truncate(kept);
        }
    }
}

impl Wait {
    pub(super) fn is_point_to_point(&self) -> bool {
        self.collective.is_none() && !self.in_finalize
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.call)?;
        if self.is_point_to_point() {
            f.write_str(if self.sending { " to " } else { " from " })?;
            match self.peer {
                Some(peer) => write!(f, "rank {peer}")?,
                None => f.write_str("any rank")?,
            }
            match self.tag {
                Some(tag) => write!(f, ", tag {tag},")?,
                None => f.write_str(", any tag,")?,
            }
        }
        if !self.communicator.is_empty() && !self.in_finalize {
            write!(f, " on {}", self.communicator)?;
        }
        if let (Some(peer), false) = (self.peer, self.is_point_to_point()) {
            write!(f, ", waiting for rank {peer},")?;
        }
        if !self.site.is_empty() {
            write!(f, " at {}", self.site)?;
        }
        Ok(())
    }
}
