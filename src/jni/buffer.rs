//! A Java array, direct buffer or matrix as the bytes of a message.
//!
//! Java's `Buffers` has checked that every element lies inside the buffer. Each access is one
//! bounded copy, so the garbage collector never waits long for an array.

use std::cell::Cell;
use std::sync::Arc;
use std::{ptr, slice};

use jni::sys::{JNIEnv, jint, jlong, jobject};

use super::arena::ArenaHold;
use super::boundary::Throw;
use super::jvm::{GlobalRef, current_env};
use super::layout::layout_of;
use super::pin::{Pin, copy_region, element_of, pinning_copies};
use super::rows;
use super::upcalls::Upcalls;
use crate::datatype::copy::{Stores, copy_into};
use crate::datatype::{Element, Packing, STEP_BYTES, Step, relay};
use crate::endpoint::{Capacity, RecvBuffer, SendBuffer, SharedRecvBuffer};
use crate::protocol::{DIRECT, EMPTY, ROWS, SWAPPED, WIDTH_SHIFT, code_in};

/// How Java describes a buffer.
#[derive(Clone, Copy)]
pub struct Description {
    pub base: jobject,
    pub start: jlong,
    pub bytes: jlong,
    pub form: jint,
    pub plan: jlong,
}

impl Description {
    #[inline(always)]
    pub fn new(base: jobject, start: jlong, bytes: jlong, form: jint, plan: jlong) -> Self {
        Description {
            base,
            start,
            bytes,
            form,
            plan,
        }
    }
}

#[inline(always)]
pub fn capacity(bytes: jlong, form: jint) -> Capacity {
    Capacity {
        element: Element::from_code(code_in(form)).unwrap_or_default(),
        bytes: bytes as usize,
    }
}

/// How the bytes of a base are reached.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// By its address, or by pinning it.
    InPlace,
    /// By copies of regions of this element, since pinning would copy all of it.
    Regions(Element),
    /// By a call of Java.
    Rows,
}

/// A buffer, for the thread and the duration of one native call, unless it is retained.
pub struct Buffer {
    /// Null if retained; the base is then the global reference.
    env: *mut JNIEnv,
    base: jobject,
    _global: Option<GlobalRef>,
    arena: Option<Arc<ArenaHold>>,
    /// Where `start` counts from, unless the base is an array, which can move.
    address: Option<usize>,
    /// The elements of a direct base or of rows have `1 << width` bytes.
    width: u8,
    pub start: isize,
    pub bytes: usize,
    pub packing: Packing,
    reach: Reach,
    /// Whether the message is the very bytes of the buffer, and they can be pinned.
    pub is_plain: bool,
    /// Held from `read_start` to `finish_start`. Releasing it waits for the payload's stores.
    pin: Cell<Option<Pin>>,
}

impl Buffer {
    /// # Safety
    /// `env` is the calling thread's, and `description` is the work of `Buffers` in this call.
    #[inline(always)]
    pub unsafe fn new(env: *mut JNIEnv, description: Description) -> Result<Buffer, Throw> {
        let Description {
            base, form, plan, ..
        } = description;
        let address = match form & (DIRECT | EMPTY) {
            0 => None,
            // SAFETY: the base is a direct buffer.
            DIRECT => Some(unsafe { direct_address(env, base) }),
            _ => Some(0),
        };
        let element = capacity(description.bytes, form).element;
        let reach = if form & ROWS != 0 {
            Upcalls::look_up_once()?;
            Reach::Rows
        } else if address.is_none() && pinning_copies(env) {
            // SAFETY: any other base without an address is a primitive array.
            Reach::Regions(unsafe { element_of(env, base) })
        } else {
            Reach::InPlace
        };
        let arena = match form & (DIRECT | EMPTY) {
            // SAFETY: the base is a direct buffer.
            DIRECT => unsafe { ArenaHold::of(env, base) }?.map(Arc::new),
            _ => None,
        };
        // SAFETY: Java keeps the layout reachable during the call.
        let layout = (plan != 0).then(|| unsafe { layout_of(plan) });
        Ok(Buffer {
            env,
            base,
            _global: None,
            arena,
            address,
            width: (form >> WIDTH_SHIFT & 3) as u8,
            reach,
            pin: Cell::new(None),
            is_plain: reach == Reach::InPlace && form & SWAPPED == 0 && plan == 0,
            start: description.start as isize,
            bytes: description.bytes as usize,
            packing: Packing::new(element, form & SWAPPED != 0, layout),
        })
    }

    #[inline(always)]
    fn env(&self) -> *mut JNIEnv {
        match self.env.is_null() {
            true => current_env(),
            false => self.env,
        }
    }

    /// Whether each access calls Java, which must not happen while an array is pinned.
    pub fn is_matrix(&self) -> bool {
        self.reach == Reach::Rows
    }

    /// How far another buffer's first item lies past this one's, if that can be told. Java suspects
    /// that they have bytes in common.
    pub fn gap_to(&self, other: &Buffer) -> Option<isize> {
        let position = |it: &Buffer| it.address.unwrap_or(0) as isize + it.start;
        let can_compare = match (self.is_matrix(), other.is_matrix()) {
            // SAFETY: both bases are live.
            (true, true) => unsafe { Upcalls::get().are_alike(self.base, other.base) },
            (one, other) => one == other,
        };
        can_compare.then(|| position(other) - position(self))
    }

    /// Whether the bases of two buffers have bytes in common, given that Java suspects it.
    pub fn may_overlap(&self, other: &Buffer) -> bool {
        let span = |it: &Buffer| {
            // SAFETY: a base with an address is a direct buffer.
            let capacity =
                || unsafe { ((**it.env()).v1_4.GetDirectBufferCapacity)(it.env(), it.base) };
            let address = it.address.filter(|address| *address != 0)?;
            Some(address..address + ((capacity() as usize) << it.width))
        };
        match (span(self), span(other)) {
            (Some(one), Some(other)) => one.start < other.end && other.start < one.end,
            _ => true,
        }
    }

    /// Runs `access` with the address of the base. It must be short, and call no Java.
    #[inline(always)]
    fn pinned(&self, access: impl FnOnce(*mut u8)) {
        match self.address {
            Some(address) => access(ptr::with_exposed_provenance_mut(address)),
            // SAFETY: the base is a primitive array.
            None => access(unsafe { Pin::new(self.env(), self.base) }.address()),
        }
    }

    /// Lets `access` use part of the block whose first item lies at `start`, if that part is
    /// plain bytes in a row. It must be short, and call no Java.
    #[inline(always)]
    pub fn in_place(
        &self,
        start: isize,
        at: usize,
        len: usize,
        access: impl FnOnce(*mut [u8]),
    ) -> bool {
        let is_plain = self.is_plain && (1..=STEP_BYTES).contains(&len);
        if is_plain {
            self.pinned(|base| {
                let first = base.wrapping_offset(start).wrapping_add(at);
                access(ptr::slice_from_raw_parts_mut(first, len));
            });
        }
        is_plain
    }

    /// Reads part of the block whose first item lies at `start`.
    #[inline(always)]
    pub fn read_block(&self, start: isize, at: usize, into: &mut [u8], stores: Stores) {
        if !self.in_place(start, at, into.len(), |it| {
            // SAFETY: the callers stay inside the block, which Java has checked.
            stores.copy(into, unsafe { &*it })
        }) {
            self.read_in_steps(start, at, into, stores);
        }
    }

    /// Writes part of the block whose first item lies at `start`.
    #[inline(always)]
    pub fn write_block(&mut self, start: isize, at: usize, from: &[u8]) {
        if !self.in_place(start, at, from.len(), |part| {
            // SAFETY: as in `read_block`.
            copy_into(unsafe { &mut *part }, from, self.bytes)
        }) {
            self.write_in_steps(start, at, from);
        }
    }

    #[inline(never)]
    fn read_in_steps(&self, start: isize, at: usize, into: &mut [u8], stores: Stores) {
        if stores == Stores::Streaming && self.is_matrix() {
            // Java has no such stores.
            return relay(
                into.len(),
                |done, part| self.read_in_steps(start, at + done, part, Stores::Cached),
                |done, part| stores.copy(&mut into[done..][..part.len()], part),
            );
        }
        // SAFETY: as in `read_block`.
        (self.packing).pack(at, into, |step| unsafe { self.carry_out(start, step) });
    }

    #[inline(never)]
    fn write_in_steps(&mut self, start: isize, at: usize, from: &[u8]) {
        // SAFETY: as in `read_block`.
        (self.packing).unpack(at, from, |step| unsafe { self.carry_out(start, step) });
    }

    /// # Safety
    /// The step lies in a block that Java has checked, whose first item is at `start`.
    unsafe fn carry_out(&self, start: isize, step: Step) {
        match self.reach {
            // SAFETY: by this function's contract.
            Reach::Regions(stored) => step.each_block(|offset, block, direction| unsafe {
                copy_region(
                    self.env(),
                    self.base,
                    stored,
                    start + offset,
                    block,
                    direction,
                )
            }),
            // SAFETY: by this function's contract.
            Reach::Rows => unsafe {
                rows::carry_out(self.env(), self.base, 1 << self.width, start, step)
            },
            // SAFETY: by this function's contract.
            Reach::InPlace => self.pinned(|base| unsafe { step.copy(base.wrapping_offset(start)) }),
        }
    }

    /// The same buffer beyond this call, for any Java thread.
    pub fn retain(&self) -> Retained {
        // SAFETY: the `env` is this thread's, and the base is a live reference or null.
        let global = unsafe { GlobalRef::new(self.env(), self.base) };
        Retained(Buffer {
            env: ptr::null_mut(),
            base: global.get(),
            _global: Some(global),
            arena: self.arena.clone(),
            packing: self.packing.clone(),
            pin: Cell::new(None),
            ..*self
        })
    }
}

impl SendBuffer for Buffer {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        self.read_with(at, into, Stores::Cached);
    }

    #[inline(always)]
    fn read_with(&self, at: usize, into: &mut [u8], stores: Stores) {
        assert!(at + into.len() <= self.bytes);
        self.read_block(self.start, at, into, stores);
    }

    #[inline(always)]
    fn read_start(&self, into: &mut [u8], stores: Stores) {
        if !self.is_plain || self.address.is_some() {
            return self.read_with(0, into, stores);
        }
        assert!(into.len() <= self.bytes);
        // SAFETY: the base is a primitive array that holds these bytes, and `finish_start` follows.
        unsafe {
            let pin = Pin::new(self.env(), self.base);
            let first = pin.address().wrapping_offset(self.start);
            stores.copy(into, slice::from_raw_parts(first, into.len()));
            self.pin.set(Some(pin));
        }
    }

    #[inline(always)]
    fn finish_start(&self) {
        self.pin.take();
    }

    #[inline(always)]
    fn is_scattered(&self) -> bool {
        self.packing.is_scattered()
    }

    fn share(&self) -> Option<Box<dyn SendBuffer + Send>> {
        Some(Box::new(self.retain()))
    }
}

impl RecvBuffer for Buffer {
    #[inline(always)]
    fn write(&mut self, at: usize, from: &[u8]) {
        assert!(at + from.len() <= self.bytes);
        self.write_block(self.start, at, from);
    }
}

impl SharedRecvBuffer for Buffer {
    fn share(&mut self) -> Box<dyn RecvBuffer + Send> {
        Box::new(self.retain())
    }
}

pub struct Retained(pub Buffer);

// SAFETY: a global reference is valid on every thread, and each use fetches that thread's `env`.
unsafe impl Send for Retained {}

impl SendBuffer for Retained {
    fn read(&self, at: usize, into: &mut [u8]) {
        self.0.read(at, into);
    }

    fn read_with(&self, at: usize, into: &mut [u8], stores: Stores) {
        self.0.read_with(at, into, stores);
    }
}

impl RecvBuffer for Retained {
    fn write(&mut self, at: usize, from: &[u8]) {
        self.0.write(at, from);
    }
}

/// # Safety
/// `env` is the calling thread's, and `buffer` is a direct NIO buffer.
pub unsafe fn direct_address(env: *mut JNIEnv, buffer: jobject) -> usize {
    // SAFETY: by this function's contract.
    unsafe { ((**env).v1_4.GetDirectBufferAddress)(env, buffer) }.expose_provenance()
}
