//! A thread's `sysvdev.Mailbox`, through which results and short payloads cross JNI.

use std::ptr;

use jni::sys::{JNIEnv, jbyteArray, jint, jlong};

use super::arrays::new_bytes;
use super::boundary::Throw;
use crate::endpoint::{Destination, Envelope, Outcome, Sink, Source, Ticket};
use crate::transport::copy::copy;

/// These are as in `Mailbox`.
const SMALL_BYTES: usize = 64;
const TICKET: usize = 32;
const INCOMING: usize = 64;
pub const RESULT_BYTES: jlong = 128;

/// The start of a result.
#[repr(C)]
struct Report {
    outcome: jint,
    source: jint,
    tag: jint,
    element: jint,
    bytes: jlong,
    note: jlong,
}

/// Fills the calling thread's mailbox in, and gives the payload of a message that was kept.
#[inline(always)]
pub fn report(
    env: *mut JNIEnv,
    mailbox: jlong,
    envelope: &Envelope,
    outcome: Outcome,
) -> Result<Held, Throw> {
    let report = Report {
        outcome: match outcome {
            Outcome::Delivered => 0,
            Outcome::Diverted(_) => 1,
            Outcome::Cancelled => 2,
        },
        source: envelope.source as jint,
        tag: envelope.tag,
        element: envelope.element as jint,
        bytes: envelope.bytes as jlong,
        note: envelope.note as jlong,
    };
    // SAFETY: Java passes the address of this thread's mailbox, which is aligned and long enough.
    unsafe { ptr::with_exposed_provenance_mut::<Report>(mailbox as usize).write(report) };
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

/// A few words in a thread's mailbox, which lives as long as the thread.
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
            len: SMALL_BYTES,
        }
    }

    #[inline(always)]
    pub fn outgoing(mailbox: jlong) -> Mailed {
        Mailed {
            address: mailbox as usize - SMALL_BYTES,
            len: SMALL_BYTES,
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
