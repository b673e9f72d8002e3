//! Point-to-point messages for one rank: matching, flow control, requests and waiting.
//!
//! ```no_run
//! # use sysvdev::endpoint::*;
//! # fn example(endpoint: &Endpoint) -> Result<(), Error> {
//! let mut guard = endpoint.enter(&NativeThread)?;
//! guard.send(&Message::of_bytes(1, 7, 0, 5), &b"hello"[..])?;
//! # Ok(()) }
//! ```
//!
//! One lock guards the owners of all state. An [`EndpointGuard`] holds it for a call, and lets go
//! whenever it would wait. There is no thread in the data path: whoever calls moves the messages.

// The calls.
mod finalize;
mod guard;
mod progress_thread;
mod receive;
mod request;
mod resume;
mod review;
mod send;
mod wait;

// The owners, and the step that moves them all.
mod allowance;
mod arrival;
mod awaited;
mod backlog;
mod credit;
mod incoming;
mod leftovers;
mod liveness;
mod matching;
mod observer;
mod outgoing;
mod polls;
mod published;
mod recv_request;
mod relief;
mod send_queue;
mod state;
mod tasks;
mod teams;
mod turns;
mod waiters;

// Their vocabulary.
mod buffer;
mod caller;
mod error;
#[cfg_attr(loom, path = "loom/lock.rs")]
mod lock;
mod message;
mod peers;
#[cfg_attr(loom, path = "loom/sched.rs")]
mod sched;
mod settings;
mod signature;
mod ticket;
mod wait_reason;

#[cfg(all(test, loom))]
mod loom;

pub use buffer::{RecvBuffer, RecvListener, SendBuffer, SharedRecvBuffer, copy_out};
pub use caller::{CallSite, Caller, NativeThread, Task};
pub use error::{Error, Fault};
pub use guard::{Endpoint, EndpointGuard};
pub use message::{Address, Capacity, Context, Envelope, Message, Mode, Outcome, Pattern};
pub use peers::{Edge, Peers};
pub use request::Tested;
pub use send::Until;
pub use settings::Settings;
pub use signature::{Call, Signature, basic_constant, constant};
pub use teams::{Scope, Team, TeamLoan};
pub use ticket::Ticket;
