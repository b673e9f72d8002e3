//! Java's regions as the buffers of a collective.

use jni::sys::{JNIEnv, jclass, jint, jlong, jlongArray, jobject};

use super::boundary::{Throw, guard};
use super::buffer::{Buffer, Description};
use super::pin::while_viewing;
use super::values::longs;
use crate::collective::{Blocks, Overlap};
use crate::datatype::copy::Stores;
use crate::datatype::{BlockTable, Element, relay};
use crate::endpoint::{RecvBuffer, SendBuffer};
use crate::protocol::FORM_BITS;

/// A `sysvdev.engine.Region`.
pub struct Region {
    pub buffer: Buffer,
    blocks: BlockTable,
    is_plain: bool,
}

impl Region {
    /// # Safety
    /// As for [`Buffer::new`], and `table` is the region's.
    #[inline(always)]
    pub unsafe fn new(
        env: *mut JNIEnv,
        description: Description,
        table: jlongArray,
    ) -> Result<Region, Throw> {
        // SAFETY: by this function's contract.
        let buffer = unsafe { Buffer::new(env, description) }?;
        let words = match table.is_null() {
            true => Vec::new(),
            // SAFETY: as above.
            false => unsafe { longs(env, table) },
        };
        let count = (description.form >> FORM_BITS) as usize;
        let blocks = BlockTable::new(count, (buffer.start, buffer.bytes), words);
        let is_plain = buffer.is_plain;
        Ok(Region {
            buffer,
            blocks,
            is_plain,
        })
    }

    /// This send region in a call with that receive region. A collective writes the one while it
    /// views the other, and Java cannot fill a matrix while an array is pinned.
    #[inline(always)]
    pub fn beside(mut self, receive: &Region) -> Region {
        self.is_plain &= !receive.buffer.is_matrix();
        self
    }

    /// Call this only if Java suspects that the regions have bytes in common.
    pub fn overlap(&self, other: &Region) -> Overlap {
        let (one, two) = (&self.buffer, &other.buffer);
        if let (Some(length), Some(others)) = (self.blocks.even_bytes(), other.blocks.even_bytes())
            && let Some(gap) = one.gap_to(two)
        {
            let are_dense = !one.packing.is_scattered() && !two.packing.is_scattered();
            let are_single = self.count() == 1 && other.count() == 1;
            if gap == 0 && length == others && are_single && one.packing.is_like(&two.packing) {
                return Overlap::Whole;
            } else if are_dense && (gap >= length as isize || -gap >= others as isize) {
                return Overlap::None;
            }
        }
        match one.may_overlap(two) {
            true => Overlap::Unknown,
            false => Overlap::None,
        }
    }

    /// The same region beyond this call.
    pub fn retain(self) -> Region {
        Region {
            buffer: self.buffer.retain().0,
            ..self
        }
    }

    /// Where a block starts, after checking that it holds `end` bytes.
    #[inline(always)]
    fn start(&self, block: usize, end: usize) -> isize {
        self.blocks.start(block, end, &self.buffer.packing)
    }
}

impl Blocks for Region {
    fn element(&self) -> Element {
        self.buffer.packing.element()
    }

    fn count(&self) -> usize {
        self.blocks.count()
    }

    #[inline(always)]
    fn bytes(&self, block: usize) -> usize {
        self.blocks.bytes(block)
    }

    fn read(&self, block: usize, at: usize, into: &mut [u8]) {
        self.read_with(block, at, into, Stores::Cached);
    }

    #[inline(always)]
    fn read_with(&self, block: usize, at: usize, into: &mut [u8], stores: Stores) {
        (self.buffer).read_block(self.start(block, at + into.len()), at, into, stores);
    }

    fn write(&mut self, block: usize, at: usize, from: &[u8]) {
        (self.buffer).write_block(self.start(block, at + from.len()), at, from);
    }

    fn is_plain(&self) -> bool {
        self.is_plain
    }

    fn view(&self, block: usize, at: usize, len: usize, access: impl FnOnce(&[u8])) {
        (self.buffer).in_place(self.start(block, at + len), at, len, |it| {
            // SAFETY: `start` has checked the piece, and `access` cannot write this region.
            while_viewing(|| access(unsafe { &*it }))
        });
    }

    fn edit(&mut self, block: usize, at: usize, len: usize, access: impl FnOnce(&mut [u8])) {
        (self.buffer).in_place(self.start(block, at + len), at, len, |it| {
            // SAFETY: as above, and a send region that overlaps this one has been copied, or is
            // the same block, which `Reducer` then does not view during an edit.
            while_viewing(|| access(unsafe { &mut *it }))
        });
    }
}

#[unsafe(no_mangle)]
extern "system" fn Java_sysvdev_engine_Region_copy(
    env: *mut JNIEnv,
    _: jclass,
    from: jobject,
    from_start: jlong,
    from_form: jint,
    from_plan: jlong,
    from_skip: jlong,
    to: jobject,
    to_start: jlong,
    to_form: jint,
    to_plan: jlong,
    to_skip: jlong,
    bytes: jlong,
) {
    let from = Description::new(from, from_start, from_skip + bytes, from_form, from_plan);
    let to = Description::new(to, to_start, to_skip + bytes, to_form, to_plan);
    guard(env, || {
        // SAFETY: `Region` has made the descriptions, and both hold `bytes` past their skip.
        let (from, mut to) = unsafe { (Buffer::new(env, from)?, Buffer::new(env, to)?) };
        relay(
            bytes as usize,
            |at, part| from.read(from_skip as usize + at, part),
            |at, part| to.write(to_skip as usize + at, part),
        );
        Ok(())
    })
}
