//! Turns a buffer's items into the bytes of a message and back, in bounded steps. The owner of the
//! buffer carries each step out, since only it knows how to reach the memory.

use std::borrow::Cow;
use std::ptr;
use std::sync::Arc;

use super::element::Element;
use super::layout::Layout;
use super::series::{Direction, Series};

/// The most that one step copies, and so the most for which a buffer is pinned.
pub const STEP_BYTES: usize = 256 << 10;
const RELAY_BYTES: usize = 32 << 10;

/// How a buffer holds its items.
#[derive(Clone)]
pub struct Packing {
    element: Element,
    /// Whether the byte order is not the machine's.
    swapped: bool,
    /// None if the elements lie in a row.
    layout: Option<Arc<Layout>>,
}

impl Packing {
    #[inline(always)]
    pub fn new(element: Element, swapped: bool, layout: Option<Arc<Layout>>) -> Packing {
        Packing {
            element,
            swapped,
            layout,
        }
    }

    #[inline(always)]
    pub fn element(&self) -> Element {
        self.element
    }

    #[inline(always)]
    pub fn is_scattered(&self) -> bool {
        self.layout.is_some()
    }

    /// Whether the same items of two buffers have the same bytes at the same offsets.
    pub fn is_like(&self, other: &Packing) -> bool {
        let layout = |it: &Packing| it.layout.as_ref().map(Arc::as_ptr);
        self.swapped == other.swapped && layout(self) == layout(other)
    }

    /// How far it is in the buffer from one item to the item `bytes` further on in the message.
    #[inline]
    pub fn distance(&self, bytes: usize) -> isize {
        (self.layout.as_ref()).map_or(bytes as isize, |it| it.distance(bytes))
    }

    /// Fills `into` with the message from byte `at` on.
    #[inline(always)]
    pub fn pack(&self, at: usize, into: &mut [u8], mut carry_out: impl FnMut(Step)) {
        for (part, at) in into.chunks_mut(STEP_BYTES).zip((at..).step_by(STEP_BYTES)) {
            carry_out(self.step(at, part, Direction::FromArray));
            if self.swapped {
                swap(part, self.element);
            }
        }
    }

    /// Stores `from`, which is the message from byte `at` on.
    #[inline(always)]
    pub fn unpack(&self, at: usize, from: &[u8], mut carry_out: impl FnMut(Step)) {
        for (part, at) in from.chunks(STEP_BYTES).zip((at..).step_by(STEP_BYTES)) {
            let mut part = Cow::from(part);
            if self.swapped {
                swap(part.to_mut(), self.element);
            }
            // In this direction the part is only read.
            carry_out(self.step(at, ptr::from_ref(&*part).cast_mut(), Direction::ToArray));
        }
    }

    #[inline(always)]
    fn step(&self, at: usize, part: *mut [u8], direction: Direction) -> Step<'_> {
        Step {
            layout: self.layout.as_deref(),
            at,
            part,
            direction,
        }
    }
}

/// A part of a message, which is valid for its direction, to copy from or to the buffer.
pub struct Step<'a> {
    layout: Option<&'a Layout>,
    at: usize,
    part: *mut [u8],
    direction: Direction,
}

impl Step<'_> {
    /// # Safety
    /// The first item lies at `origin`, in a buffer that holds every element of this step.
    #[inline(always)]
    pub unsafe fn copy(&self, origin: *mut u8) {
        let part = self.part.cast();
        // SAFETY: by this function's contract. Each direction gets a loop of its own.
        unsafe {
            match self.direction {
                Direction::FromArray => self.each_series(
                    #[inline(always)]
                    move |it| it.copy(origin, part, Direction::FromArray),
                ),
                Direction::ToArray => self.each_series(
                    #[inline(always)]
                    move |it| it.copy(origin, part, Direction::ToArray),
                ),
            }
        }
    }

    /// For a buffer that has no address: gives each block's offset from the first item, and its
    /// bytes in the message.
    pub fn each_block(&self, mut copy: impl FnMut(isize, *mut [u8], Direction)) {
        self.each_series(|series| {
            for (offset, done) in series.blocks() {
                let first = self.part.cast::<u8>().wrapping_add(done);
                copy(
                    offset,
                    ptr::slice_from_raw_parts_mut(first, series.len),
                    self.direction,
                );
            }
        });
    }

    /// The first byte of the part, and whether the part is filled or read.
    pub fn part(&self) -> (*mut u8, Direction) {
        (self.part.cast(), self.direction)
    }

    #[inline(always)]
    pub fn each_series(&self, mut visit: impl FnMut(Series)) {
        match self.layout {
            Some(layout) => layout.walk(self.at, self.part.len(), visit),
            None => visit(Series::single(self.at as isize, 0, self.part.len())),
        }
    }
}

/// Copies `part` from or to byte `offset` of a buffer that `copy` reaches only in whole elements of
/// `width` bytes. An untyped block may start or end inside one, whose other bytes are kept.
///
/// # Safety
/// `part` is valid for this direction.
pub unsafe fn in_whole_elements(
    width: usize,
    offset: usize,
    part: *mut [u8],
    direction: Direction,
    copy: impl Fn(usize, *mut [u8], Direction),
) {
    let mut done = 0;
    while done < part.len() {
        let (at, left) = (offset + done, part.len() - done);
        let (first, skip) = (part.cast::<u8>().wrapping_add(done), at % width);
        if skip == 0 && left >= width {
            let len = left - left % width;
            copy(at, ptr::slice_from_raw_parts_mut(first, len), direction);
            done += len;
            continue;
        }
        let (mut element, len) = (0u64, left.min(width - skip));
        let whole = ptr::slice_from_raw_parts_mut((&raw mut element).cast::<u8>(), width);
        copy(at - skip, whole, Direction::FromArray);
        let within = whole.cast::<u8>().wrapping_add(skip);
        match direction {
            // SAFETY: both `part` and the element hold these `len` bytes.
            Direction::FromArray => unsafe { first.copy_from(within, len) },
            Direction::ToArray => {
                // SAFETY: as above.
                unsafe { within.copy_from(first, len) };
                copy(at - skip, whole, direction);
            }
        }
        done += len;
    }
}

/// Copies `bytes` of a message from one buffer to another, through a small scratch area.
pub fn relay(bytes: usize, read: impl Fn(usize, &mut [u8]), mut write: impl FnMut(usize, &[u8])) {
    let mut scratch = vec![0; bytes.min(RELAY_BYTES)];
    for at in (0..bytes).step_by(RELAY_BYTES) {
        let part = &mut scratch[..RELAY_BYTES.min(bytes - at)];
        read(at, part);
        write(at, part);
    }
}

fn swap(bytes: &mut [u8], element: Element) {
    match element.bytes() {
        2 => bytes
            .as_chunks_mut::<2>()
            .0
            .iter_mut()
            .for_each(|it| it.reverse()),
        4 => bytes
            .as_chunks_mut::<4>()
            .0
            .iter_mut()
            .for_each(|it| it.reverse()),
        _ => bytes
            .as_chunks_mut::<8>()
            .0
            .iter_mut()
            .for_each(|it| it.reverse()),
    }
}
