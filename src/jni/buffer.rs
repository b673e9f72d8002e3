//! A Java array or direct buffer as the bytes of a message.
//!
//! Java's `Buffers` has checked that every element lies inside the buffer. Each access is one
//! bounded copy, so the garbage collector never waits long for an array.

use std::ptr::{self, NonNull};
use std::slice;

use jni::sys::{JNI_ABORT, JNI_VERSION_1_6, JNIEnv, JavaVM, jint, jlong, jlongArray, jobject};

use super::arrays::longs;
use super::plan::Plan;
use crate::endpoint::{Capacity, Destination, Element, Sink, Source};
use crate::transport::copy::copy;

/// The flags of a form, as in `Buffers`. Its low four bits are the element.
const DIRECT: jint = 1 << 4;
const ADDRESS: jint = 1 << 5;
const SWAPPED: jint = 1 << 6;
/// The most that is copied in one critical region.
const MOST_AT_ONCE: usize = 256 << 10;

/// How Java describes a buffer.
#[derive(Clone, Copy)]
pub struct Description {
    pub base: jobject,
    pub start: jlong,
    pub bytes: jlong,
    pub form: jint,
    pub plan: jlongArray,
}

impl Description {
    #[inline(always)]
    pub fn new(base: jobject, start: jlong, bytes: jlong, form: jint, plan: jlongArray) -> Self {
        Description {
            base,
            start,
            bytes,
            form,
            plan,
        }
    }

    #[inline(always)]
    pub fn capacity(&self) -> Capacity {
        Capacity {
            element: Element::from_code(self.form as u8 & 15).unwrap_or_default(),
            bytes: self.bytes as usize,
        }
    }

    /// The payload itself, if it lies in the thread's mailbox.
    #[inline(always)]
    pub fn in_mailbox(&self) -> Option<Mailed> {
        (self.form & ADDRESS != 0).then_some(Mailed {
            address: self.start as usize,
            len: self.bytes as usize,
        })
    }
}

/// A few words in a thread's mailbox, which lives as long as the thread.
#[derive(Clone, Copy)]
pub struct Mailed {
    pub address: usize,
    pub len: usize,
}

impl Mailed {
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

/// A buffer, for the thread and the duration of one native call.
pub struct Buffer {
    env: *mut JNIEnv,
    base: jobject,
    /// Where `start` counts from, unless the base is an array, which can move.
    address: Option<usize>,
    pub start: isize,
    pub bytes: usize,
    pub element: Element,
    swapped: bool,
    plan: Option<Box<Plan>>,
}

impl Buffer {
    /// # Safety
    /// `env` is the calling thread's, and `description` is the work of `Buffers` in this call.
    #[inline(always)]
    pub unsafe fn new(env: *mut JNIEnv, description: Description) -> Buffer {
        let Description {
            base, form, plan, ..
        } = description;
        let address = match form & (DIRECT | ADDRESS) {
            0 => None,
            // SAFETY: the base is a direct buffer.
            DIRECT => Some(unsafe { direct_address(env, base) }),
            _ => Some(0),
        };
        Buffer {
            env,
            base,
            address,
            start: description.start as isize,
            bytes: description.bytes as usize,
            element: description.capacity().element,
            swapped: form & SWAPPED != 0,
            // SAFETY: a plan is a long[].
            plan: (!plan.is_null()).then(|| Box::new(Plan::new(&unsafe { longs(env, plan) }))),
        }
    }

    /// Whether two buffers may have bytes in common, given that Java suspects it.
    pub fn may_overlap(&self, other: &Buffer) -> bool {
        let span = |it: &Buffer| {
            // SAFETY: a base with an address is a direct buffer.
            let capacity = || unsafe { ((**it.env).v1_4.GetDirectBufferCapacity)(it.env, it.base) };
            let address = it.address.filter(|address| *address != 0)?;
            Some(address..address + capacity() as usize)
        };
        match (span(self), span(other)) {
            (Some(one), Some(other)) => one.start < other.end && other.start < one.end,
            _ => true,
        }
    }

    /// Runs `access` with the address of the base. It must be short, and call no Java.
    #[inline(always)]
    fn pinned(&self, writes: bool, access: impl FnOnce(*mut u8)) {
        if let Some(address) = self.address {
            return access(ptr::with_exposed_provenance_mut(address));
        }
        let (env, base) = (self.env, self.base);
        // SAFETY: the base is a primitive array.
        let elements =
            unsafe { ((**env).v1_2.GetPrimitiveArrayCritical)(env, base, ptr::null_mut()) };
        let elements = NonNull::new(elements).expect("the JVM has no memory to pin an array");
        let mode = if writes { 0 } else { JNI_ABORT };
        let _pin = Pin {
            env,
            base,
            elements,
            mode,
        };
        access(elements.as_ptr().cast());
    }

    /// Reads part of the block whose first item lies at `start`.
    #[inline(always)]
    pub fn read_block(&self, start: isize, mut at: usize, into: &mut [u8]) {
        for part in into.chunks_mut(MOST_AT_ONCE) {
            // SAFETY: the callers stay inside the block, which Java has checked.
            self.pinned(false, |base| unsafe {
                let origin = base.wrapping_offset(start);
                match &self.plan {
                    None => copy(part, slice::from_raw_parts(origin.add(at), part.len())),
                    Some(plan) => plan.gather(origin, at, part),
                }
            });
            if self.swapped {
                swap(part, self.element);
            }
            at += part.len();
        }
    }

    /// Writes part of the block whose first item lies at `start`.
    #[inline(always)]
    pub fn write_block(&mut self, start: isize, mut at: usize, from: &[u8]) {
        for mut part in from.chunks(MOST_AT_ONCE) {
            let mut swapped;
            if self.swapped {
                swapped = part.to_vec();
                swap(&mut swapped, self.element);
                part = &swapped;
            }
            // SAFETY: as in `read_block`.
            self.pinned(true, |base| unsafe {
                let origin = base.wrapping_offset(start);
                match &self.plan {
                    None => copy(slice::from_raw_parts_mut(origin.add(at), part.len()), part),
                    Some(plan) => plan.scatter(origin, at, part),
                }
            });
            at += part.len();
        }
    }

    /// How far it is in the buffer from one item to the item `bytes` further on in the message.
    pub fn distance(&self, bytes: usize) -> isize {
        (self.plan.as_ref()).map_or(bytes as isize, |plan| plan.distance(bytes))
    }

    /// Keeps the buffer alive beyond this call, for any Java thread to write.
    pub fn retain(&mut self) -> Box<dyn Sink + Send> {
        let mut vm = ptr::null_mut();
        // SAFETY: `env` is this thread's, and the base is a live reference or null.
        let base = unsafe {
            ((**self.env).v1_1.GetJavaVM)(self.env, &mut vm);
            ((**self.env).v1_1.NewGlobalRef)(self.env, self.base)
        };
        assert!(
            base.is_null() == self.base.is_null(),
            "the JVM has no memory for a reference"
        );
        let plan = self.plan.take();
        Box::new(Retained {
            vm,
            buffer: Buffer {
                base,
                plan,
                ..*self
            },
        })
    }
}

impl Source for Buffer {
    #[inline(always)]
    fn read(&self, at: usize, into: &mut [u8]) {
        assert!(at + into.len() <= self.bytes);
        self.read_block(self.start, at, into);
    }
}

impl Sink for Buffer {
    #[inline(always)]
    fn write(&mut self, at: usize, from: &[u8]) {
        assert!(at + from.len() <= self.bytes);
        self.write_block(self.start, at, from);
    }
}

impl Destination for Buffer {
    fn share(&mut self) -> Box<dyn Sink + Send> {
        self.retain()
    }
}

/// Ends a critical region, also when a panic unwinds.
struct Pin {
    env: *mut JNIEnv,
    base: jobject,
    elements: NonNull<std::ffi::c_void>,
    mode: jint,
}

impl Drop for Pin {
    #[inline(always)]
    fn drop(&mut self) {
        let Pin {
            env,
            base,
            elements,
            mode,
        } = *self;
        // SAFETY: these are the arguments and the result of the matching call.
        unsafe { ((**env).v1_2.ReleasePrimitiveArrayCritical)(env, base, elements.as_ptr(), mode) };
    }
}

/// A buffer whose base is a global reference.
struct Retained {
    vm: *mut JavaVM,
    buffer: Buffer,
}

// SAFETY: a global reference is valid on every thread, and each use fetches that thread's `env`.
unsafe impl Send for Retained {}

impl Retained {
    fn on_this_thread(&mut self) -> &mut Buffer {
        let mut env = ptr::null_mut();
        // SAFETY: the JVM outlives its native calls.
        unsafe { ((**self.vm).v1_2.GetEnv)(self.vm, &mut env, JNI_VERSION_1_6) };
        assert!(
            !env.is_null(),
            "only Java threads enter an endpoint of Java's"
        );
        self.buffer.env = env.cast();
        &mut self.buffer
    }
}

impl Sink for Retained {
    fn write(&mut self, at: usize, from: &[u8]) {
        self.on_this_thread().write(at, from);
    }
}

impl Drop for Retained {
    fn drop(&mut self) {
        let Buffer { env, base, .. } = *self.on_this_thread();
        // SAFETY: the reference is this value's own.
        unsafe { ((**env).v1_1.DeleteGlobalRef)(env, base) };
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

/// # Safety
/// `env` is the calling thread's, and `buffer` is a direct `ByteBuffer`.
pub unsafe fn direct_address(env: *mut JNIEnv, buffer: jobject) -> usize {
    // SAFETY: by this function's contract.
    unsafe { ((**env).v1_4.GetDirectBufferAddress)(env, buffer) }.expose_provenance()
}
