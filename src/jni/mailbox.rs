//! A thread's `sysvdev.Mailbox`, through which results and short payloads cross JNI.

use std::{ptr, slice};

use jni::sys::{JNIEnv, jbyteArray, jint, jlong};

use super::arrays::new_bytes;
use super::boundary::Throw;
use crate::endpoint::{Destination, Envelope, Outcome, Sink, Source};
use crate::transport::copy::copy;

/// These are as in `Mailbox`.
const INCOMING: usize = 128;
const SMALL_BYTES: usize = 64;

/// The start of a mailbox.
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
    (envelope, outcome): (Envelope, Outcome),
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
    fn range(&self, at: usize, len: usize) -> *mut u8 {
        assert!(at + len <= self.len);
        ptr::with_exposed_provenance_mut(self.address + at)
    }
}

impl Source for Mailed {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        if !into.is_empty() {
            // SAFETY: the range is in the mailbox of this thread, which is in a call.
            copy(into, unsafe {
                slice::from_raw_parts(self.range(at, into.len()), into.len())
            });
        }
    }
}

impl Sink for Mailed {
    #[inline(always)]
    fn write(&mut self, at: usize, from: &[u8]) {
        if !from.is_empty() {
            // SAFETY: the range is in the mailbox of a thread that waits for this write.
            copy(
                unsafe { slice::from_raw_parts_mut(self.range(at, from.len()), from.len()) },
                from,
            );
        }
    }
}

impl Destination for Mailed {
    fn share(&mut self) -> Box<dyn Sink + Send> {
        Box::new(*self)
    }
}
