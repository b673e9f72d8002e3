//! A thread's `sysvdev.engine.Staging`, through which results and short payloads cross JNI.

use std::ptr;

use jni::sys::{JNIEnv, jbyteArray, jlong};

use super::arrays::new_bytes;
use super::boundary::Throw;
use super::jvm::{GlobalRef, aside};
use super::upcalls::upcall;
use crate::datatype::copy::copy;
use crate::endpoint::{
    Envelope, Outcome, RecvBuffer, RecvListener, SendBuffer, SharedRecvBuffer, Ticket,
};

/// These are as in `Staging`.
const PAYLOAD_BYTES: usize = 4096;
const FIRST_RESULT: usize = PAYLOAD_BYTES + 2304;
const RESULT_PAYLOAD_BYTES: usize = 64;
const TICKET: usize = 24;
const INCOMING: usize = 64;
pub const RESULT_BYTES: jlong = 128;

/// The outcome of a wait after which a virtual thread must park.
const WOULD_BLOCK: u64 = 3;

/// The summary, the bytes and the immediate of a `sysvdev.engine.Envelope`.
#[inline(always)]
fn words(envelope: &Envelope, outcome: &Outcome) -> [u64; 3] {
    let code = match outcome {
        Outcome::Delivered => 0,
        Outcome::Diverted(_) => 1,
        Outcome::Cancelled => 2,
    };
    let summary = code
        | (envelope.element as u64) << 8
        | (envelope.source as u64) << 16
        | (envelope.tag as u64) << 32;
    [summary, envelope.bytes as u64, envelope.immediate]
}

#[inline(always)]
fn write_result(staging: jlong, words: [u64; 3]) {
    // SAFETY: Java passes the address of a result of this thread's, which is aligned and this long.
    unsafe { ptr::with_exposed_provenance_mut::<[u64; 3]>(staging as usize).write(words) };
}

#[inline(always)]
fn held(env: *mut JNIEnv, outcome: &Outcome) -> Result<Held, Throw> {
    match outcome {
        // SAFETY: `env` is this thread's.
        Outcome::Diverted(Some(payload)) => unsafe { new_bytes(env, payload) },
        _ => Ok(ptr::null_mut()),
    }
}

/// Fills a result in, and gives the payload of a message that was kept.
#[inline(always)]
pub fn report(
    env: *mut JNIEnv,
    staging: jlong,
    envelope: &Envelope,
    outcome: Outcome,
) -> Result<Held, Throw> {
    write_result(staging, words(envelope, &outcome));
    held(env, &outcome)
}

pub fn report_blocked(staging: jlong) -> Held {
    write_result(staging, [WOULD_BLOCK, 0, 0]);
    ptr::null_mut()
}

/// Reports to a `sysvdev.engine.Envelope` instead, whenever the receive ends.
pub fn listener(result: GlobalRef) -> RecvListener {
    Box::new(move |envelope, outcome| {
        let [summary, bytes, immediate] = words(envelope, &outcome).map(|word| word as jlong);
        let told = aside(|env| {
            let payload = held(env, &outcome).ok()?;
            // SAFETY: these are the method's arguments.
            unsafe {
                upcall!(env, CallStaticVoidMethodA, complete, l: result.get(), j: summary, j: bytes, j: immediate, l: payload)
            };
            Some(())
        });
        told.flatten().ok_or(outcome)
    })
}

/// The ticket that Java has put in a result of the calling thread's staging.
#[inline(always)]
pub fn ticket_at(result: jlong) -> Ticket {
    // SAFETY: Java passes the address of a result, which is aligned and long enough.
    Ticket(unsafe { ptr::with_exposed_provenance::<u64>(result as usize + TICKET).read() })
}

/// The payload of a message that was kept, or null.
pub type Held = jbyteArray;

/// A payload in a thread's staging, which lives as long as the thread.
#[derive(Clone, Copy)]
pub struct Staged {
    pub address: usize,
    pub len: usize,
}

impl Staged {
    #[inline(always)]
    pub fn incoming(staging: jlong) -> Staged {
        Staged {
            address: staging as usize + INCOMING,
            len: PAYLOAD_BYTES,
        }
    }

    /// The payload of a result that is one of several.
    #[inline(always)]
    pub fn of_result(result: jlong) -> Staged {
        Staged {
            len: RESULT_PAYLOAD_BYTES,
            ..Staged::incoming(result)
        }
    }

    #[inline(always)]
    pub fn outgoing(staging: jlong) -> Staged {
        Staged {
            address: staging as usize - FIRST_RESULT,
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
        // SAFETY: the range is in the staging of a thread that is in a call.
        unsafe { &*self.range(at, len) }
    }

    #[inline(always)]
    pub fn part_mut(&mut self, at: usize, len: usize) -> &mut [u8] {
        // SAFETY: as above, and that thread waits for this write.
        unsafe { &mut *self.range(at, len) }
    }
}

impl SendBuffer for Staged {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        copy(into, self.part(at, into.len()));
    }

    fn share(&self) -> Option<Box<dyn SendBuffer + Send>> {
        Some(Box::new(*self))
    }
}

impl RecvBuffer for Staged {
    #[inline(always)]
    fn write(&mut self, at: usize, from: &[u8]) {
        copy(self.part_mut(at, from.len()), from);
    }
}

impl SharedRecvBuffer for Staged {
    fn share(&mut self) -> Box<dyn RecvBuffer + Send> {
        Box::new(*self)
    }
}
