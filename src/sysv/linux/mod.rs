//! The kernel's segments.

pub mod calls;
pub mod limits;
pub mod orphans;
pub mod segment;
