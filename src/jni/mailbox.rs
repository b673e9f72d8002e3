//! A thread's `sysvdev.Mailbox`, through which results and short payloads cross JNI.

use std::ptr;

use jni::sys::{JNIEnv, jbyteArray, jlong};

use super::arrays::new_bytes;
use super::boundary::Throw;
use crate::endpoint::{Destination, Envelope, Outcome, Sink, Source, Ticket};
use crate::transport::copy::copy;

/// These are as in `Mailbox`.
const PAYLOAD_BYTES: usize = 4096;
const FIRST_RESULT: usize = PAYLOAD_BYTES + 2304;
const RESULT_PAYLOAD_BYTES: usize = 64;
const TICKET: usize = 24;
const INCOMING: usize = 64;
pub const RESULT_BYTES: jlong = 128;

/// Fills the calling thread's mailbox in, and gives the payload of a message that was kept.
#[inline(always)]
pub fn report(
    env: *mut JNIEnv,
    mailbox: jlong,
    envelope: &Envelope,
    outcome: Outcome,
) -> Result<Held, Throw> {
    let code = match outcome {
        Outcome::Delivered => 0,
        Outcome::Diverted(_) => 1,
        Outcome::Cancelled => 2,
    };
    let summary = code
        | (envelope.element as u64) << 8
        | (envelope.source as u64) << 16
        | (envelope.tag as u64) << 32;
    let report = [summary, envelope.bytes as u64, envelope.note];
    // SAFETY: Java passes the address of this thread's mailbox, which is aligned and long enough.
    unsafe { ptr::with_exposed_provenance_mut::<[u64; 3]>(mailbox as usize).write(report) };
    match outcome {
        // SAFETY: `env` is this thread's.
        Outcome::Diverted(Some(payload)) => unsafe { new_bytes(env, &payload) },
        _ => Ok(ptr::null_mut()),
    }
}

/// The ticket that Java has put in a result of the calling thread's mailbox.
#[inline(always)]
pub fn ticket_at(result: jlong) -> Ticket {
    // SAFETY: Java passes the address of a result, which is aligned and long enough.
    Ticket(unsafe { ptr::with_exposed_provenance::<u64>(result as usize + TICKET).read() })
}

/// The payload of a message that was kept, or null.
pub type Held = jbyteArray;

/// A payload in a thread's mailbox, which lives as long as the thread.
#[derive(Clone, Copy)]
pub struct Mailed {
    pub address: usize,
    pub len: usize,
}

impl Mailed {
    #[inline(always)]
    pub fn incoming(mailbox: jlong) -> Mailed {
        Mailed {
            address: mailbox as usize + INCOMING,
            len: PAYLOAD_BYTES,
        }
    }

    /// The payload of a result that is one of several.
    #[inline(always)]
    pub fn of_result(result: jlong) -> Mailed {
        Mailed {
            len: RESULT_PAYLOAD_BYTES,
            ..Mailed::incoming(result)
        }
    }

    #[inline(always)]
    pub fn outgoing(mailbox: jlong) -> Mailed {
        Mailed {
            address: mailbox as usize - FIRST_RESULT,
            len: PAYLOAD_BYTES,
        }
    }

    #[inline(always)]
    fn range(&self, at: usize, len: usize) -> *mut [u8] {
        assert!(at + len <= self.len);
        ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut(self.address + at), len)
    }

    #[inline(always)]
    pub fn part(&self, at: usize, len: usize) -> &[u8] {
        // SAFETY: the range is in the mailbox of a thread that is in a call.
        unsafe { &*self.range(at, len) }
    }

    #[inline(always)]
    pub fn part_mut(&mut self, at: usize, len: usize) -> &mut [u8] {
        // SAFETY: as above, and that thread waits for this write.
        unsafe { &mut *self.range(at, len) }
    }
}

impl Source for Mailed {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        copy(into, self.part(at, into.len()));
    }
}

impl Sink for Mailed {
    #[inline(always)]
    fn write(&mut self, at: usize, from: &[u8]) {
        copy(self.part_mut(at, from.len()), from);
    }
}

impl Destination for Mailed {
    fn share(&mut self) -> Box<dyn Sink + Send> {
        Box::new(*self)
    }
}
