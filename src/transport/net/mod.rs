//! The transport to ranks on other hosts, through the MPI library that started the job.
//!
//! The [`Library`] lasts as long as the process. For each Init..Finalize cycle it is lent to a
//! [`Network`], which carries the fragments. Outside a cycle it carries only [`Pings`].

mod backoff;
mod library;
mod loan;
mod network;
mod packet;
mod pings;
mod silence;

pub(super) use backoff::poll_interval;
pub use library::Library;
pub use loan::LibraryLoan;
pub(super) use network::Network;
pub use packet::FRAGMENT_BYTES;
pub use pings::Pings;
pub use silence::Silence;
