//! What the endpoint needs of a program's buffers. None of these methods may block.

use super::error::{Error, Fault};
use super::message::{Envelope, Outcome};
use crate::datatype::copy::{Stores, copy};

/// A payload to send. It is read in pieces that start on an element.
pub trait SendBuffer {
    fn read(&self, at: usize, into: &mut [u8]);

    /// As [`Self::read`]. A buffer that is one plain copy away heeds the kind of store.
    #[inline(always)]
    fn read_with(&self, at: usize, into: &mut [u8], _: Stores) {
        self.read(at, into);
    }

    /// Reads the start, and may leave tidying up to [`Self::finish_start`], which follows as soon as
    /// the fragment is in shared memory.
    #[inline(always)]
    fn read_start(&self, into: &mut [u8], stores: Stores) {
        self.read_with(0, into, stores);
    }

    #[inline(always)]
    fn finish_start(&self) {}

    /// Whether its bytes lie apart, so that reading them takes far longer than a plain copy.
    #[inline(always)]
    fn is_scattered(&self) -> bool {
        false
    }

    /// The same buffer for any thread to read until the send returns, if it can be lent.
    fn share(&self) -> Option<Box<dyn SendBuffer + Send>> {
        None
    }
}

/// Copies part of a buffer into native memory.
pub fn copy_out(
    buffer: &(impl SendBuffer + ?Sized),
    at: usize,
    bytes: usize,
) -> Result<Vec<u8>, Error> {
    let mut copy = Vec::new();
    (copy.try_reserve_exact(bytes)).map_err(|_| Fault::OutOfMemory { bytes })?;
    // In steps, so that each is still in the cache between being cleared and being filled.
    while copy.len() < bytes {
        let done = copy.len();
        copy.resize(bytes.min(done + (32 << 10)), 0);
        buffer.read(at + done, &mut copy[done..]);
    }
    Ok(copy)
}

/// A buffer to receive into, written like a [`SendBuffer`] is read.
pub trait RecvBuffer {
    fn write(&mut self, at: usize, from: &[u8]);
}

/// The buffer of a blocking receive.
pub trait SharedRecvBuffer: RecvBuffer {
    /// The same buffer for any thread to write, until the receive returns.
    fn share(&mut self) -> Box<dyn RecvBuffer + Send>;
}

/// Takes the result of a receive as soon as there is one, so that the endpoint need not keep it
/// for a wait that may never come. It gives back a result that it has no room for.
pub type RecvListener = Box<dyn FnOnce(&Envelope, Outcome) -> Result<(), Outcome> + Send>;

impl SendBuffer for [u8] {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        copy(into, &self[at..at + into.len()]);
    }

    #[inline(always)]
    fn read_with(&self, at: usize, into: &mut [u8], stores: Stores) {
        stores.copy(into, &self[at..at + into.len()]);
    }
}

/// A buffer that cannot be lent.
impl<F: Fn(usize, &mut [u8], Stores)> SendBuffer for F {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        self(at, into, Stores::Cached);
    }

    #[inline(always)]
    fn read_with(&self, at: usize, into: &mut [u8], stores: Stores) {
        self(at, into, stores);
    }
}
