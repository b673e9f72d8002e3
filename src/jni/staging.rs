//! A thread's `sysvdev.engine.Staging`, through which results and short payloads cross JNI.

use std::ptr;

use jni::sys::{JNIEnv, jbyteArray, jclass, jlong, jobject};

use super::boundary::{Throw, guard};
use super::buffer::direct_address;
use super::jvm::{GlobalRef, aside};
use super::upcalls::Upcalls;
use super::values::new_bytes;
use crate::datatype::copy::copy;
use crate::endpoint::{
    Envelope, Outcome, RecvBuffer, RecvListener, SendBuffer, SharedRecvBuffer, Ticket,
};
use crate::job::MAX_RANKS;
use crate::protocol::{
    BOUNDS_BYTES, BYTES_WORD, CANCELLED, DELIVERED, DIVERTED, FIRST_RESULT, IMMEDIATE_WORD,
    PAYLOAD_BYTES, RESULT_PAYLOAD_BYTES, RESULT_PAYLOAD_OFFSET, SEE_WORDS, SUMMARY_BYTES_SHIFT,
    SUMMARY_ELEMENT_SHIFT, SUMMARY_SOURCE_SHIFT, SUMMARY_TAG_SHIFT, SUMMARY_WORD, TICKET_WORD,
    WOULD_BLOCK,
};

const _: () = assert!(MAX_RANKS <= 1 << (SUMMARY_BYTES_SHIFT - SUMMARY_SOURCE_SHIFT));

/// The summary, the bytes and the immediate of a `sysvdev.engine.Envelope`.
#[inline(always)]
fn words(envelope: &Envelope, outcome: &Outcome) -> [u64; 3] {
    let code = match outcome {
        Outcome::Delivered => DELIVERED,
        Outcome::Diverted(_) => DIVERTED,
        Outcome::Cancelled => CANCELLED,
    };
    let short = match envelope.immediate {
        0 => envelope.bytes.min(SEE_WORDS as usize),
        _ => SEE_WORDS as usize,
    };
    let summary = code as u64
        | (short as u64) << SUMMARY_BYTES_SHIFT
        | (envelope.element as u64) << SUMMARY_ELEMENT_SHIFT
        | (envelope.source as u64) << SUMMARY_SOURCE_SHIFT
        | (envelope.tag as u64) << SUMMARY_TAG_SHIFT;
    [summary, envelope.bytes as u64, envelope.immediate]
}

#[inline(always)]
fn word_at(result: jlong, word: i32) -> *mut u64 {
    ptr::with_exposed_provenance_mut::<u64>(result as usize).wrapping_add(word as usize)
}

#[inline(always)]
fn write_result(result: jlong, [summary, bytes, immediate]: [u64; 3]) {
    // SAFETY: Java passes the address of a result of this thread's, which is aligned and this long.
    unsafe {
        word_at(result, SUMMARY_WORD).write(summary);
        word_at(result, BYTES_WORD).write(bytes);
        word_at(result, IMMEDIATE_WORD).write(immediate);
    }
}

#[inline(always)]
fn kept(outcome: &Outcome) -> Option<&[u8]> {
    match outcome {
        Outcome::Diverted(Some(payload)) => Some(payload),
        _ => None,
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
    match kept(&outcome) {
        // SAFETY: `env` is this thread's.
        Some(payload) => unsafe { new_bytes(env, payload) },
        None => Ok(ptr::null_mut()),
    }
}

pub fn report_blocked(staging: jlong) -> Held {
    write_result(staging, [WOULD_BLOCK as u64, 0, 0]);
    ptr::null_mut()
}

/// Reports to a `sysvdev.engine.Envelope` instead, whenever the receive ends.
pub fn listener(result: GlobalRef) -> RecvListener {
    Box::new(move |envelope, outcome| {
        let words = words(envelope, &outcome);
        aside(|env| Upcalls::get().complete(env, &result, words, kept(&outcome))).ok_or(outcome)
    })
}

/// The ticket that Java has put in a result of the calling thread's staging.
#[inline(always)]
pub fn ticket_at(result: jlong) -> Ticket {
    // SAFETY: Java passes the address of a result, which is aligned and long enough.
    Ticket(unsafe { word_at(result, TICKET_WORD).read() })
}

/// The payload of a message that was kept, or null.
pub type Held = jbyteArray;

/// A payload in a thread's staging, which lives as long as the thread, or in a task's own memory.
#[derive(Clone, Copy)]
pub struct Staged {
    pub address: usize,
    pub len: usize,
}

impl Staged {
    #[inline(always)]
    pub fn incoming(staging: jlong) -> Staged {
        Staged {
            address: staging as usize + RESULT_PAYLOAD_OFFSET as usize,
            len: PAYLOAD_BYTES as usize,
        }
    }

    /// The payload of a result that is one of several.
    #[inline(always)]
    pub fn of_result(result: jlong) -> Staged {
        Staged {
            len: RESULT_PAYLOAD_BYTES as usize,
            ..Staged::incoming(result)
        }
    }

    #[inline(always)]
    pub fn outgoing(staging: jlong) -> Staged {
        Staged {
            address: staging as usize - FIRST_RESULT as usize,
            len: PAYLOAD_BYTES as usize,
        }
    }

    /// `table` is the offset of the bounds of the blocks to send or to receive.
    #[inline(always)]
    pub fn bounds(staging: jlong, table: i32) -> Staged {
        Staged {
            address: Staged::outgoing(staging).address + table as usize,
            len: BOUNDS_BYTES as usize,
        }
    }

    #[inline(always)]
    fn range(&self, at: usize, len: usize) -> *mut [u8] {
        assert!(at + len <= self.len);
        ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut(self.address + at), len)
    }

    #[inline(always)]
    pub fn part(&self, at: usize, len: usize) -> &[u8] {
        // SAFETY: the range is in the staging of a thread that is in a call, or is the task's.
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

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_NativeViews_addressOf(
    env: *mut JNIEnv,
    _: jclass,
    direct: jobject,
) -> jlong {
    // SAFETY: Java passes a direct buffer.
    guard(env, || Ok(unsafe { direct_address(env, direct) } as jlong))
}
