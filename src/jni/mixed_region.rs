//! A buffer of an Alltoallw, in which each block has a layout of its own.

use jni::sys::{JNIEnv, jint, jlongArray, jobjectArray};

use super::boundary::Throw;
use super::buffer::{Buffer, Description};
use super::values::longs;
use crate::collective::Blocks;
use crate::datatype::Element;
use crate::endpoint::{RecvBuffer, SendBuffer};
use crate::protocol::{BLOCK_BYTES, BLOCK_FORM, BLOCK_PLAN, BLOCK_START, MIXED_BLOCK_WORDS};

/// It is retained. Its blocks are untyped, and an empty one has no buffer.
pub struct MixedRegion(Vec<Option<Buffer>>);

impl MixedRegion {
    /// # Safety
    /// As for [`Buffer::new`], for each of `bases` with the words of its block in `table`.
    pub unsafe fn new(
        env: *mut JNIEnv,
        bases: jobjectArray,
        table: jlongArray,
    ) -> Result<MixedRegion, Throw> {
        let block = |(words, nth): (&[i64], jint)| {
            let [start, bytes, form, plan] =
                [BLOCK_START, BLOCK_BYTES, BLOCK_FORM, BLOCK_PLAN].map(|it| words[it as usize]);
            // SAFETY: by this function's contract.
            let retained = || unsafe {
                let base = ((**env).v1_1.GetObjectArrayElement)(env, bases, nth);
                let description = Description::new(base, start, bytes, form as jint, plan);
                let buffer = Buffer::new(env, description)?.retain().0;
                ((**env).v1_1.DeleteLocalRef)(env, base);
                Ok(buffer)
            };
            (bytes > 0).then(retained).transpose()
        };
        // SAFETY: by this function's contract.
        let words = unsafe { longs(env, table) };
        let blocks = words
            .chunks_exact(MIXED_BLOCK_WORDS as usize)
            .zip(0..)
            .map(block);
        Ok(MixedRegion(blocks.collect::<Result<_, Throw>>()?))
    }
}

impl Blocks for MixedRegion {
    fn element(&self) -> Element {
        Element::Byte
    }

    fn count(&self) -> usize {
        self.0.len()
    }

    fn bytes(&self, block: usize) -> usize {
        self.0[block].as_ref().map_or(0, |it| it.bytes)
    }

    fn read(&self, block: usize, at: usize, into: &mut [u8]) {
        if let Some(buffer) = &self.0[block] {
            buffer.read(at, into);
        }
    }

    fn write(&mut self, block: usize, at: usize, from: &[u8]) {
        if let Some(buffer) = &mut self.0[block] {
            buffer.write(at, from);
        }
    }

    /// So that a block is never seen in place while one of the same buffer is written.
    fn is_plain(&self) -> bool {
        false
    }

    fn view(&self, _: usize, _: usize, _: usize, _: impl FnOnce(&[u8])) {
        unreachable!("the region is not plain")
    }

    fn edit(&mut self, _: usize, _: usize, _: usize, _: impl FnOnce(&mut [u8])) {
        unreachable!("the region is not plain")
    }
}
