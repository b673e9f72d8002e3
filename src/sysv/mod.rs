//! System V shared memory: the four calls, an owning [`Segment`], the kernel's limits, and orphans.
//!
//! ```
//! use sysvdev::sysv::Segment;
//!
//! let mine = Segment::create(4096)?;
//! let same = Segment::attach(mine.id())?; // as another process would
//! assert_eq!(same.len(), 4096);
//! # Ok::<(), sysvdev::sysv::Error>(())
//! ```

mod calls;
mod error;
mod limits;
mod orphans;
mod segment;

pub use calls::{SegmentId, Status, list, remove, set, shmget, stat};
pub use error::Error;
pub use limits::Limits;
pub use orphans::{marked_key, reclaim_orphans};
pub use segment::Segment;
