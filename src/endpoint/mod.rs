//! Point-to-point messages for one rank: matching, requests and progress.
//!
//! ```no_run
//! # use sysvdev::endpoint::*;
//! # fn example(endpoint: &Endpoint) -> Result<(), Error> {
//! let mut session = endpoint.enter(&Anonymous)?;
//! let message = Message::of_bytes(1, 7, 0, 5);
//! session.send(&message, &b"hello"[..])?;
//! # Ok(()) }
//! ```
//!
//! One lock guards all [`state::State`]. A [`Session`] holds it for a call, and lets go whenever
//! it would wait. There is no thread in the data path: whoever calls moves the messages.

mod abroad;
mod attendant;
mod close;
mod error;
mod intake;
mod lock;
mod matching;
mod message;
mod outbox;
mod polling;
mod receipts;
mod receive;
mod request;
mod review;
mod send;
mod session;
mod state;
mod team;
mod wait;

pub use close::Leftovers;
pub use error::{Error, Fault};
pub use message::{
    Capacity, Context, Destination, Element, Envelope, Message, Mode, Outcome, Pattern, Sink,
    Source,
};
pub use request::Ticket;
pub use review::{Anonymous, CallSite, Caller};
pub use session::{Endpoint, Session, Settings};
pub use team::{FAILURE, Seat, Team};
