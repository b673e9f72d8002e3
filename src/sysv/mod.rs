//! System V shared memory: the four calls, an owning [`Segment`], the kernel's limits, and orphans.
//! The portable back end has only [`Segment`], in the process's own memory.
//!
//! ```
//! use sysvdev::sysv::Segment;
//!
//! let mine = Segment::create(4096)?;
//! let same = Segment::attach(mine.id())?; // as another process would
//! assert_eq!(same.len(), 4096);
//! # Ok::<(), sysvdev::sysv::Error>(())
//! ```

mod error;
mod id;
#[cfg(not(portable))]
mod linux;
#[cfg(portable)]
mod portable;

pub use error::Error;
pub use id::SegmentId;
#[cfg(portable)]
pub use portable::{Limits, Segment, reclaim_orphans};

#[cfg(not(portable))]
pub use linux::{
    calls::{Status, list, remove, set, shmget, stat},
    limits::Limits,
    orphans::{marked_key, reclaim_orphans},
    segment::Segment,
};
